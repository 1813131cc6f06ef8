"""An LSTM with a ReLU head, for many small networks that each get a different number of sequences."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from infantlib._batched import recurrent_kernel
from infantlib._batched.layers import Layout

_KERNEL_LIMIT = 128  # hidden units; beyond this, BLAS beats the kernel


class Recurrent(Layout):
    """Reads a sequence, then maps its last state and some extra inputs to outputs.

    A layer's matrix has rows for a bias, its inputs and its state, and columns for PyTorch's gates (i, f, g, o).
    The head's matrix has rows for a bias, the last state and the extras. The output matrix is stored transposed.
    """

    def __init__(self, inputs: int, hidden: int, layers: int, extras: int, head: int, outputs: int) -> None:
        self.hidden, self.layers, self.head, self.outputs = hidden, layers, head, outputs
        lstm = [(1 + width + hidden, 4 * hidden, hidden) for width in [inputs] + [hidden] * (layers - 1)]
        super().__init__(
            [*lstm, (1 + hidden + extras, head, hidden + extras), (outputs, head, head), (1, outputs, head)]
        )

    def __call__(self, weights: Tensor, sequences: Tensor, extras: Tensor, counts: np.ndarray) -> Tensor:
        """``(sequences, time, inputs)`` to ``(sequences, outputs)``.

        The first ``counts[0]`` sequences go to the first row of ``weights``, the next ``counts[1]`` to the second, …
        """
        if weights.is_cpu and self.layers == 1 and self.hidden <= _KERNEL_LIMIT:
            return _Compiled.apply(weights, sequences.contiguous(), extras.contiguous(), counts, self)
        return self.padded(weights, sequences, extras, counts)

    def padded(self, weights: Tensor, sequences: Tensor, extras: Tensor, counts: np.ndarray) -> Tensor:
        """The same in plain tensor calls, for any size and device: every network's batch is padded to the longest."""
        used = torch.as_tensor(np.arange(counts.max()) < counts[:, None], device=weights.device)

        def pad(rows: Tensor) -> Tensor:
            return rows.new_zeros(*used.shape, *rows.shape[1:]).index_put_((used,), rows)

        *lstm, head, output, output_bias = self.matrices(weights)
        ones, states = weights.new_ones(*used.shape, 1), list(pad(sequences).unbind(2))
        for matrix in lstm:
            state = cell = weights.new_zeros(*used.shape, self.hidden)
            for time, inputs in enumerate(states):
                admit, keep, candidate, emit = (torch.cat([ones, inputs, state], -1) @ matrix).chunk(4, -1)
                cell = keep.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
                states[time] = state = emit.sigmoid() * cell.tanh()
        active = (torch.cat([ones, states[-1], pad(extras)], -1) @ head).relu()
        return (active @ output.mT + output_bias)[used]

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


class _Compiled(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, weights: Tensor, sequences: Tensor, extras: Tensor, counts: np.ndarray, net: Recurrent
    ) -> Any:
        forward, ctx.kernel = recurrent_kernel.kernels(net.hidden)
        ctx.weights, ctx.counts = weights.detach().contiguous().numpy(), counts
        keep = ctx.needs_input_grad[0]
        outputs, ctx.trace = forward(
            ctx.weights, sequences.numpy(), extras.numpy(), counts, net.head, net.outputs, keep
        )
        return torch.from_numpy(outputs)

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> Any:
        gradient = ctx.kernel(ctx.weights, ctx.counts, slopes[0].contiguous().numpy(), *ctx.trace)
        del ctx.trace  # the kernel has overwritten it
        return torch.from_numpy(gradient), None, None, None, None
