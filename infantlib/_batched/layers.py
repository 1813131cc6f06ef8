"""Networks in PyTorch, with a leading agent axis. An architecture holds no weights."""

import torch
from torch import Tensor

from infantlib._batched.layout import Layout, linear_layers
from infantlib._batched.streams import Streams

KERNEL_LIMIT = 128  # units in a layer; beyond this, BLAS beats the compiled kernels


class Layers(Layout):
    """A layout whose weights are a tensor."""

    def initial(self, streams: Streams, device: str = "cpu", copies: int = 1) -> Tensor:
        return torch.tensor(self.drawn(streams, copies), device=device)

    def matrices(self, weights: Tensor) -> list[Tensor]:
        """Views of shape ``(agents, rows, columns)``."""
        parts = weights.split(self.sizes, dim=1)
        return [part.view(-1, rows, columns) for part, (rows, columns, _) in zip(parts, self.blocks, strict=True)]


class MLP(Layers):
    """Linear layers of the given widths, with a ReLU between them."""

    def __init__(self, *widths: int) -> None:
        super().__init__(linear_layers(*widths))
        self.widths = widths

    def __call__(self, weights: Tensor, inputs: Tensor) -> Tensor:
        """``(agents, batch, inputs)`` to ``(agents, batch, outputs)``."""
        matrices = self.matrices(weights)
        for layer in range(0, len(matrices) - 2, 2):
            inputs = torch.baddbmm(matrices[layer + 1], inputs, matrices[layer]).relu_()
        return torch.baddbmm(matrices[-1], inputs, matrices[-2])
