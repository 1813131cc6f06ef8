"""What is asked for (cohorts), what simulates it (a simulator), and the unit of work between them (a chunk)."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import xarray as xr

from infantlib.population.streams import Streams
from infantlib.running.fingerprint import fingerprint, is_ours, versions
from infantlib.settings import Settings, classes_in, describe

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Cohort(Generic[S]):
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


@dataclass(frozen=True)
class Chunk(Generic[S]):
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


@dataclass(frozen=True)
class Simulator(Generic[S]):
    """A model, as the runner sees it."""

    simulate: Callable[[Chunk[S]], xr.Dataset]
    """A module-level function. Its variables have the dimension ``agent``, then time if they vary in time."""
    shape: Callable[[S], Hashable]
    """Agents with equal shapes can share a chunk."""
    chunk_size: Callable[[S], int]
    """The most agents in a chunk. It must not depend on the machine, because it affects rounding."""
    result_bytes: Callable[[S], float]
    working_bytes: Callable[[S], float]
    """Memory that one agent needs while it is simulated."""


@dataclass(frozen=True)
class Job(Generic[S]):
    """A chunk with the function to run on it, and its agents' places in the request."""

    simulate: Callable[[Chunk[S]], xr.Dataset]
    chunk: Chunk[S]
    places: tuple[int, ...]

    @cached_property
    def modules(self) -> frozenset[str]:
        distinct = tuple({id(settings): settings for settings in self.chunk.settings}.values())
        return frozenset({self.simulate.__module__} | {cls.__module__ for cls in classes_in(distinct)})

    @cached_property
    def key(self) -> str | None:
        """The cache key, or None when a user's own code takes part, since its edits cannot be seen."""
        if not all(map(is_ours, self.modules)):
            return None
        chunk = self.chunk
        request = [self.simulate.__qualname__, describe(chunk.settings), chunk.identities, chunk.seed, chunk.device]
        return hashlib.sha256(json.dumps([request, fingerprint(self.modules), versions()]).encode()).hexdigest()


def plan(simulator: Simulator[S], cohorts: Sequence[Cohort[S]], seed: int, device: str) -> list[Job[S]]:
    """Group the agents by shape, and cut each group into chunks of nearly equal size."""
    groups: dict[Hashable, list[tuple[S, str, int]]] = defaultdict(list)
    place = 0
    for cohort in cohorts:
        groups[simulator.shape(cohort.settings)].extend(
            (cohort.settings, f"{cohort.family}/{replicate}", place + offset)
            for offset, replicate in enumerate(cohort.replicates)
        )
        place += cohort.size
    jobs = []
    for agents in groups.values():
        count = math.ceil(len(agents) / simulator.chunk_size(agents[0][0]))
        for part in range(count):
            members = agents[part * len(agents) // count : (part + 1) * len(agents) // count]
            settings, identities, places = zip(*members, strict=True)
            jobs.append(Job(simulator.simulate, Chunk(settings, identities, seed, device), places))
    return jobs
