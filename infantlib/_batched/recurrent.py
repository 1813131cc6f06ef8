"""An LSTM with a ReLU head, for many small networks that each get a different number of sequences."""

import numpy as np
import torch
from torch import Tensor

from infantlib._batched import recurrent_kernel
from infantlib._batched.layers import KERNEL_LIMIT, Layers


class Recurrent(Layers):
    """Reads a sequence, then maps its last state and some extra inputs to outputs.

    A layer's matrix has rows for a bias, its inputs and its state, and columns for PyTorch's gates (i, f, g, o).
    The head's matrix has rows for a bias, the last state and the extras. The output matrix is stored transposed.
    """

    def __init__(self, inputs: int, hidden: int, layers: int, extras: int, head: int, outputs: int) -> None:
        self.hidden, self.layers, self.head, self.outputs = hidden, layers, head, outputs
        self.units = hidden, head, outputs
        lstm = [(1 + width + hidden, 4 * hidden, hidden) for width in [inputs] + [hidden] * (layers - 1)]
        super().__init__(
            [*lstm, (1 + hidden + extras, head, hidden + extras), (outputs, head, head), (1, outputs, head)]
        )

    def __call__(self, weights: Tensor, sequences: Tensor, extras: Tensor, counts: np.ndarray) -> Tensor:
        """``(sequences, time, inputs)`` to ``(sequences, outputs)``.

        The first ``counts[0]`` sequences go to the first row of ``weights``, the next ``counts[1]`` to the second, …
        """
        if weights.shape != (len(counts), self.size):
            raise ValueError(f"The weights have shape {tuple(weights.shape)}. Allowed: {(len(counts), self.size)}.")
        if self.compiles(weights):
            arrays = (np.ascontiguousarray(each.numpy(), np.float32) for each in (weights, sequences, extras))
            return torch.from_numpy(recurrent_kernel.predict(*arrays, counts, self.units))
        if not weights.is_cpu or self.compiles(weights.detach()):
            return self.padded(weights, sequences, extras, counts)
        # One network at a time: padding would quadruple the work once an observer watches only one group.
        shares = (rows[None].split(counts.tolist(), dim=1) for rows in (sequences, extras))
        return torch.cat([self._evenly(*each)[0] for each in zip(weights.split(1), *shares, strict=True)])

    def compiles(self, weights: Tensor) -> bool:
        """Whether these weights take the compiled path, which autograd cannot follow."""
        return weights.is_cpu and not weights.requires_grad and self.layers == 1 and self.hidden <= KERNEL_LIMIT

    def padded(self, weights: Tensor, sequences: Tensor, extras: Tensor, counts: np.ndarray) -> Tensor:
        """The same in the fewest calls, which suits a GPU or small networks: each batch is padded to the longest."""
        used = np.arange(counts.max()) < counts[:, None]
        places = torch.from_numpy(np.flatnonzero(used)).to(weights.device)

        def pad(rows: Tensor) -> Tensor:
            return rows.new_zeros(used.size, *rows.shape[1:]).index_copy_(0, places, rows).unflatten(0, used.shape)

        return self._evenly(weights, pad(sequences), pad(extras)).flatten(0, 1).index_select(0, places)

    def _evenly(self, weights: Tensor, sequences: Tensor, extras: Tensor) -> Tensor:
        """``(networks, batch, time, inputs)`` to ``(networks, batch, outputs)``."""
        *lstm, head, output, output_bias = self.matrices(weights)
        states = sequences.unbind(2)
        for matrix in lstm:
            bias, from_inputs, from_state = matrix.split([1, states[0].shape[-1], self.hidden], dim=1)
            driven = torch.baddbmm(bias, torch.cat(states, 1), from_inputs).unflatten(1, (len(states), extras.shape[1]))
            states, cell = (), weights.new_zeros(())
            for gates in driven.unbind(1):
                if states:  # the first state is zero
                    gates = torch.baddbmm(gates, states[-1], from_state)
                admit, keep, candidate, emit = gates.chunk(4, -1)
                cell = torch.addcmul(keep.sigmoid() * cell, admit.sigmoid(), candidate.tanh())
                states += (emit.sigmoid() * cell.tanh(),)
        active = (torch.cat([weights.new_ones(*extras.shape[:2], 1), states[-1], extras], -1) @ head).relu()
        return torch.baddbmm(output_bias, active, output.mT)

    def narrow_(self, weights: Tensor, units: int) -> None:
        """Make one network's fresh weights those of an LSTM with only ``units`` hidden units.

        The other units lose their inputs and outputs, so they get no gradient and stay silent.
        """
        *lstm, head, _, _ = (matrix[0] for matrix in self.matrices(weights[None]))
        for layer, matrix in enumerate(lstm):
            matrix *= (self.hidden / units) ** 0.5
            matrix.view(-1, 4, self.hidden)[:, :, units:] = 0
            matrix[len(matrix) - self.hidden + units :] = 0
            if layer:
                matrix[1 + units : 1 + self.hidden] = 0
        head[1 + units : 1 + self.hidden] = 0
