"""How a population's weights lie in one array of shape ``(agents, size)``.

A target network is then a copy, a moving average is one interpolation, and an optimiser's step is one call.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from infantlib._batched.streams import Streams

Block = tuple[int, int, int]
"""A matrix's rows, columns and fan-in."""


def linear_layers(*widths: int) -> list[Block]:
    """Each layer's matrix, then its bias."""
    return [(rows, out, fan_in) for fan_in, out in pairwise(widths) for rows in (fan_in, 1)]


class Layout:
    """Where each matrix lies in an agent's row of weights."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = list(blocks)
        self.sizes = [rows * columns for rows, columns, _ in blocks]
        self.size = sum(self.sizes)

    def drawn(self, streams: Streams, copies: int = 1) -> np.ndarray:
        """Weights uniform in ±1/√fan_in, as PyTorch draws them. An agent's ``copies`` are consecutive rows."""
        bounds = np.repeat([1 / math.sqrt(fan_in) for *_, fan_in in self.blocks], self.sizes)
        return ((2 * streams.uniform(copies, self.size) - 1) * bounds).reshape(-1, self.size).astype(np.float32)

    def views(self, weights: np.ndarray) -> list[np.ndarray]:
        """The matrices, each of shape ``(agents, rows, columns)``."""
        parts = np.split(weights, np.cumsum(self.sizes)[:-1], axis=1)
        return [part.reshape(-1, *block[:2]) for part, block in zip(parts, self.blocks, strict=True)]
