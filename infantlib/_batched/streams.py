"""Random numbers keyed by seed, agent and purpose, never by place in a batch."""

import hashlib
import math
from collections.abc import Callable, Sequence

import numpy as np

_BLOCK = 512  # draws fetched at once for each agent


def generator(seed: int, identity: str, purpose: str) -> np.random.Generator:
    """One agent's stream for one purpose."""
    name = hashlib.sha256(repr((int(seed), identity, purpose)).encode()).digest()
    return np.random.default_rng(int.from_bytes(name))


class Streams:
    """A stream for each agent of a batch. Every draw has shape ``(agents, *shape)``."""

    def __init__(self, seed: int, identities: Sequence[str], purpose: str) -> None:
        self.generators = [generator(seed, identity, purpose) for identity in identities]
        self._uniform = _Buffer([each.random for each in self.generators])
        self._normal = _Buffer([each.standard_normal for each in self.generators])

    def __len__(self) -> int:
        return len(self.generators)

    def uniform(self, *shape: int) -> np.ndarray:
        """Uniform on [0, 1)."""
        return self._uniform.take(shape)

    def normal(self, *shape: int) -> np.ndarray:
        return self._normal.take(shape)

    def integers(self, low: int, high: int, *shape: int) -> np.ndarray:
        """Uniform on ``low``, …, ``high − 1``."""
        return low + (self.uniform(*shape) * (high - low)).astype(np.int64)

    def exchange(self, swap: Callable[[str, np.ndarray], np.ndarray]) -> None:
        """Hand ``swap`` each named part of the state, with a row for each agent, and go on from what it returns."""
        places = np.array([_place(each) for each in self.generators], np.uint64)
        for each, (high, low, has_half, half) in zip(self.generators, swap("place", places).tolist(), strict=True):
            state = dict(each.bit_generator.state)
            state["state"]["state"], state["has_uint32"], state["uinteger"] = high << 64 | low, has_half, half
            each.bit_generator.state = state
        self._uniform.ahead = swap("uniform", self._uniform.ahead)
        self._normal.ahead = swap("normal", self._normal.ahead)


def _place(random: np.random.Generator) -> list[int]:
    """How far a PCG64 generator has got. Its increment never changes, and follows from its name."""
    state = random.bit_generator.state
    return [*divmod(state["state"]["state"], 2**64), state["has_uint32"], state["uinteger"]]


class _Buffer:
    """Draws ahead in blocks, so that a step costs one slice and no loop over agents."""

    def __init__(self, sources: Sequence[Callable[[int], np.ndarray]]) -> None:
        self._sources = sources
        self.ahead = np.empty((len(sources), 0))

    def take(self, shape: tuple[int, ...]) -> np.ndarray:
        count = math.prod(shape)
        if count > self.ahead.shape[1]:
            block = max(_BLOCK, count * 16 if count <= _BLOCK else count)
            self.ahead = np.hstack([self.ahead, np.array([source(block) for source in self._sources])])
        taken, self.ahead = self.ahead[:, :count], self.ahead[:, count:]
        return taken.reshape(len(taken), *shape)
