"""Small networks whose backward pass is written out, for learners that take tens of thousands of tiny updates.

There, autograd's bookkeeping and fresh memory cost more than the arithmetic. The same lines run on NumPy arrays on the
CPU, where a call is cheaper than PyTorch's, and on tensors on a GPU. Values are ``(agents, copies, units, batch)``.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from infantlib._batched.layers import MLP, Layout
from infantlib._batched.optimiser import Adam

Array = Any  # a NumPy array on the CPU, a tensor on a GPU


def working(tensor: Tensor) -> Array:
    """The same memory, as the kind of array that is quickest on its device."""
    return tensor.numpy() if tensor.is_cpu else tensor


def library(array: Array) -> Any:
    """The module whose functions take this array."""
    return np if isinstance(array, np.ndarray) else torch


class Network:
    """An :class:`MLP` with its weights and optimiser. An agent's ``copies`` share their inputs."""

    def __init__(self, mlp: MLP, weights: Tensor, rate: float = 0, copies: int = 1) -> None:
        self.weights, self._gradient, self._adam = weights, torch.zeros_like(weights), Adam(weights, rate)
        # A bias follows its matrix, so it is one more row, met by an input that is always 1.
        layout = Layout([(rows + 1, columns, fan_in) for rows, columns, fan_in in mlp.blocks[::2]])
        self._layers, self._gradients = (
            [working(matrix.unflatten(0, (-1, copies))) for matrix in layout.matrices(flat)]
            for flat in (weights, self._gradient)
        )
        self._xp = library(self._layers[0])
        self._spaces: dict[int, list[list[Array]]] = {}

    def __call__(self, *inputs: Array) -> Array:
        """The output for inputs that are stacked along ``units``. :meth:`descend` refers to the latest call."""
        xp = self._xp
        self._values, self._slopes, zeros = self._space(inputs[0].shape[-1])
        xp.concatenate(inputs, axis=2, out=self._values[0][:, :, :-1])
        for layer, before, after, zero in zip(self._layers, self._values, self._values[1:], zeros, strict=False):
            xp.matmul(layer.mT, before, out=after[:, :, :-1])
            xp.maximum(after, zero, out=after)
        return self._layers[-1].mT @ self._values[-1]

    def descend(self, slope: Array) -> None:
        """One Adam step, given the loss's slope at the output."""
        for before, after, gradient in zip(self._values, self._backward(slope), self._gradients, strict=True):
            self._xp.matmul(before, after.mT, out=gradient)
        self._adam.step(self._gradient)

    def slope_at_last_input(self, slope: Array) -> Array:
        """The loss's slope at the last input, summed over copies, given its slope at the output."""
        return (self._layers[0][:, :, -2:-1] @ self._backward(slope)[0]).sum(axis=1, keepdims=True)

    def _backward(self, slope: Array) -> list[Array]:
        """The loss's slope at each layer's output, before its ReLU."""
        slopes = [*self._slopes, slope]
        for index in range(len(self._slopes), 0, -1):
            product = self._xp.multiply if slopes[index].shape[2] == 1 else self._xp.matmul
            product(self._layers[index][:, :, :-1], slopes[index], out=slopes[index - 1])
            slopes[index - 1] *= self._values[index][:, :, :-1] > 0
        return slopes

    def _space(self, batch: int) -> list[list[Array]]:
        """Each layer's inputs, the hidden layers' slopes, and zeros for their ReLUs. Made once for a batch size."""
        if batch not in self._spaces:
            shapes = [layer.shape[:3] for layer in self._layers]
            shapes[0] = (shapes[0][0], 1, shapes[0][2])
            values = [self.weights.new_ones(*shape, batch) for shape in shapes]
            slopes = [torch.empty_like(value[:, :, :-1]) for value in values[1:]]
            zeros = [torch.zeros_like(value[0]) for value in values[1:]]
            self._spaces[batch] = [list(map(working, tensors)) for tensors in (values, slopes, zeros)]
        return self._spaces[batch]
