"""Networks that are trained by handing them a loss's slope at their output, for learners with many tiny updates.

There, autograd's bookkeeping costs more than the arithmetic, so small networks on a CPU use compiled passes instead.
Values are NumPy arrays of shape ``(agents, copies, units, batch)``, whichever device holds the weights.
"""

import numpy as np
import torch
from numpy import ndarray as Array
from numpy.typing import ArrayLike
from torch import Tensor

from infantlib._batched import dense_kernel
from infantlib._batched.layers import KERNEL_LIMIT, MLP
from infantlib._batched.optimiser import Adam


def network(mlp: MLP, weights: Tensor, rate: ArrayLike = 0, copies: int = 1) -> Network:
    """The quicker kind of network for this size and device."""
    compiles = weights.is_cpu and max(mlp.widths) <= KERNEL_LIMIT
    return (CompiledNetwork if compiles else Network)(mlp, weights, rate, copies)


class Network:
    """An :class:`MLP` with its weights and optimiser. An agent's ``copies`` share their inputs."""

    def __init__(self, mlp: MLP, weights: Tensor, rate: ArrayLike, copies: int) -> None:
        self.weights, self.optimiser, self._mlp, self._copies = weights, Adam(weights, rate), mlp, copies

    def __call__(self, *inputs: Array, keep: bool = True) -> Array:
        """The output for inputs that are stacked along ``units``.

        The other methods refer to the latest call, which must ``keep`` its work for them.
        """
        self._weights = self.weights.detach().requires_grad_(keep)
        self._inputs = self.weights.new_tensor(np.concatenate(inputs, axis=2), requires_grad=keep)
        outputs = self._mlp(self._weights, self._inputs.expand(-1, self._copies, -1, -1).flatten(0, 1).mT)
        self._outputs = outputs.mT.unflatten(0, (-1, self._copies))
        return self._outputs.numpy(force=True)

    def descend(self, slope: Array) -> None:
        """One Adam step, given the loss's slope at the output."""
        self.optimiser.step(self._slope_at(self._weights, slope))

    def slope_at_last_input(self, slope: Array) -> Array:
        """The loss's slope at the last input, summed over copies, given its slope at the output."""
        return self._slope_at(self._inputs, slope)[:, :, -1:].numpy(force=True)

    def _slope_at(self, leaf: Tensor, slope: Array) -> Tensor:
        return torch.autograd.grad(self._outputs, leaf, leaf.new_tensor(slope))[0]


class CompiledNetwork(Network):
    """The same, with no autograd."""

    def __init__(self, mlp: MLP, weights: Tensor, rate: ArrayLike, copies: int) -> None:
        super().__init__(mlp, weights, rate, copies)
        self._rows, self._widths = weights.numpy(), np.array(mlp.widths)
        self._gradient = np.empty_like(self._rows)
        self._spaces: dict[int, list[Array]] = {}

    def __call__(self, *inputs: Array, keep: bool = True) -> Array:
        batch, count = inputs[0].shape[-1], len(self._rows)
        if batch not in self._spaces:
            hidden = (self._widths[1:-1] + 1).sum()
            shapes = [(count // self._copies, self._widths[0] + 1), (count, hidden), (hidden,)]
            # PyTorch aligns its memory for vectors, and NumPy does not.
            self._spaces[batch] = [self.weights.new_ones(*shape, batch).numpy() for shape in shapes]
        self._given, self._hidden, self._scratch = self._spaces[batch]
        np.concatenate(inputs, axis=2, out=self._given[:, None, :-1])
        outputs = np.empty((count, self._mlp.widths[-1], batch), np.float32)
        dense_kernel.forward(self._rows, self._widths, self._given, self._hidden if keep else self._hidden[:1], outputs)
        return outputs.reshape(len(self._given), self._copies, -1, batch)

    def descend(self, slope: Array) -> None:
        self.optimiser.step(self._backward(slope, self._gradient))

    def slope_at_last_input(self, slope: Array) -> Array:
        found = self._backward(slope, np.empty((len(self._rows), slope.shape[-1]), np.float32))
        return found.reshape(len(slope), self._copies, 1, -1).sum(axis=1, keepdims=True)

    def _backward(self, slope: Array, found: Array) -> Array:
        slopes = np.ascontiguousarray(slope, np.float32).reshape(len(self._rows), *slope.shape[2:])
        own = found is self._gradient
        dense_kernel.backward(self._rows, self._widths, self._given, self._hidden, slopes, self._scratch, found, own)
        return found
