"""What is asked for (cohorts), what simulates it (a simulator), and the unit of work between them (a chunk)."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr

from infantlib._batched.streams import Streams
from infantlib.settings import Settings


@dataclass(frozen=True)
class Cohort[S: Settings]:
    """``size`` agents with the same settings. ``labels`` become coordinates of their runs.

    An agent's random streams depend on the seed, its ``family`` and its replicate number, which counts from
    ``first``. So cohorts of one family are twins, and cohorts of different families are independent.
    """

    settings: S
    size: int
    labels: Mapping[str, str | float] = field(default_factory=dict)
    family: str = ""
    first: int = 0

    @property
    def replicates(self) -> range:
        return range(self.first, self.first + self.size)

    @property
    def identities(self) -> list[str]:
        """The names of the agents' random streams."""
        return [f"{self.family}/{replicate}" for replicate in self.replicates]


@dataclass(frozen=True)
class Chunk[S: Settings]:
    """Same-shaped agents that are stepped together."""

    settings: tuple[S, ...]
    identities: tuple[str, ...]
    seed: int = 0
    device: str = "cpu"

    def __len__(self) -> int:
        return len(self.settings)

    def streams(self, purpose: str) -> Streams:
        """Each agent's own random stream for one purpose."""
        return Streams(self.seed, self.identities, purpose)

    def each(self, read: Callable[[S], Any], dtype: Any = np.float32) -> np.ndarray:
        """One setting, as an array over agents."""
        return np.array([read(settings) for settings in self.settings], dtype)


def shared(settings: Settings | tuple[Settings, ...]) -> Hashable:
    """What agents must have in common to share a batch: their class, and every field that it does not exempt.

    Only a class's own ``per_agent`` and ``batched_parts`` count. A subclass's code may read any field as one value.
    """
    if isinstance(settings, tuple):
        return tuple(map(shared, settings))
    free, parts = (vars(type(settings)).get(promise, ()) for promise in ("per_agent", "batched_parts"))
    fields = {**dict(settings), **(settings.__pydantic_private__ or {})}
    return type(settings), *(
        shared(value) if name in parts else _hashable(value) for name, value in fields.items() if name not in free
    )


def _hashable(value: Any) -> Hashable:
    """The value, or its identity if it is something like a list or an array."""
    try:
        hash(value)
    except TypeError:
        return id(value)
    return value


@dataclass(frozen=True)
class Simulator[S: Settings]:
    """A model, as the runner sees it."""

    simulate: Callable[[Chunk[S]], xr.Dataset]
    """A module-level function. Its variables have the dimension ``agent``, then time if they vary in time."""
    shape: Callable[[S], Hashable]
    """Agents with equal shapes can share a chunk. :func:`shared` is the usual choice."""
    chunk_size: Callable[[S], int]
    """The most agents in a chunk. It must not depend on the machine, because it affects rounding."""
    result_bytes: Callable[[S], float]
    working_bytes: Callable[[S], float]
    """Memory that one agent needs while it is simulated."""
