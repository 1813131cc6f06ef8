"""Networks with a leading agent axis.

An architecture holds no weights. A population's weights are one tensor of shape ``(agents, size)``, so that a
target network is a ``clone``, a moving average is a ``lerp_``, and an optimiser step is one call.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from infantlib._batched.streams import Streams


class Layout:
    """Where each matrix lies in an agent's row of weights. A block is ``(rows, columns, fan_in)``."""

    def __init__(self, blocks: Sequence[tuple[int, int, int]]) -> None:
        self.blocks = list(blocks)
        self._sizes = [rows * columns for rows, columns, _ in blocks]
        self.size = sum(self._sizes)

    def initial(self, streams: Streams, device: str = "cpu", copies: int = 1) -> Tensor:
        """Weights uniform in ±1/√fan_in, as PyTorch draws them. An agent's ``copies`` are consecutive rows."""
        bounds = np.repeat([1 / math.sqrt(fan_in) for *_, fan_in in self.blocks], self._sizes)
        weights = (2 * streams.uniform(copies, self.size) - 1) * bounds
        return torch.tensor(weights.reshape(-1, self.size), dtype=torch.float32, device=device)

    def matrices(self, weights: Tensor) -> list[Tensor]:
        """Views of shape ``(agents, rows, columns)``."""
        parts = weights.split(self._sizes, dim=1)
        return [part.view(-1, rows, columns) for part, (rows, columns, _) in zip(parts, self.blocks, strict=True)]


class MLP(Layout):
    """Linear layers of the given widths, with a ReLU between them."""

    def __init__(self, *widths: int) -> None:
        super().__init__([(rows, out, fan_in) for fan_in, out in pairwise(widths) for rows in (fan_in, 1)])

    def __call__(self, weights: Tensor, inputs: Tensor) -> Tensor:
        """``(agents, batch, inputs)`` to ``(agents, batch, outputs)``."""
        return self.apply(self.matrices(weights), inputs)

    @staticmethod
    def apply(matrices: Sequence[Tensor], inputs: Tensor) -> Tensor:
        """The same, from views made once by :meth:`matrices`."""
        for layer in range(0, len(matrices) - 2, 2):
            inputs = torch.baddbmm(matrices[layer + 1], inputs, matrices[layer]).relu_()
        return torch.baddbmm(matrices[-1], inputs, matrices[-2])
