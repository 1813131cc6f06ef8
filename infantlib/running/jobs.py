"""Cutting a request into jobs, and naming each job by everything that decides its numbers."""

import hashlib
import json
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

import xarray as xr

from infantlib.running import threads
from infantlib.running.chunks import Chunk, Cohort, S, Simulator
from infantlib.running.fingerprint import fingerprint, is_ours, reached
from infantlib.settings import Settings, as_json, classes_in

_NEED_TORCH = {"torch", "stable_baselines3"}


@dataclass(frozen=True)
class Job(Generic[S]):
    """A chunk with the function to run on it, and its agents' places in the request."""

    simulate: Callable[[Chunk[S]], xr.Dataset]
    chunk: Chunk[S]
    places: tuple[int, ...]

    def run(self) -> xr.Dataset:
        with threads.one_thread(self._with_torch):
            runs = self.simulate(self.chunk)
        if not isinstance(runs, xr.Dataset) or runs.sizes.get("agent") != len(self.chunk):
            raise TypeError(f"A simulator must return a Dataset with the chunk's {len(self.chunk)} runs along 'agent'.")
        return runs

    @cached_property
    def modules(self) -> frozenset[str]:
        """Where the code that takes part is defined."""
        return frozenset({self.simulate.__module__, threads.__name__, Chunk.__module__}).union(
            cls.__module__ for cls in self._classes
        )

    @cached_property
    def is_library_code(self) -> bool:
        """False if a user's own code takes part, or a function that carries values of its own, such as a closure."""
        home, name = sys.modules.get(self.simulate.__module__), getattr(self.simulate, "__qualname__", "")
        return (
            getattr(home, name, None) is self.simulate
            and all(map(is_ours, self.modules))
            and all(issubclass(cls, Settings) for cls in self._classes)
        )

    @cached_property
    def key(self) -> str | None:
        """The cache key, or None for code whose edits cannot be seen."""
        if not self.is_library_code:
            return None
        chunk, function = self.chunk, f"{self.simulate.__module__}.{self.simulate.__qualname__}"
        digests = {address: _digest(as_json(settings)) for address, settings in self._distinct_settings().items()}
        agents = [digests[id(settings)] for settings in chunk.settings]
        return _digest(
            json.dumps([function, agents, chunk.identities, int(chunk.seed), chunk.device, fingerprint(self.modules)])
        )

    @property
    def _with_torch(self) -> bool:
        """Decided by the code, not by what a process happens to have loaded, so that every process agrees."""
        return not self.is_library_code or any(name.partition(".")[0] in _NEED_TORCH for name in reached(self.modules))

    @cached_property
    def _classes(self) -> set[type]:
        return classes_in(list(self._distinct_settings().values()))

    def _distinct_settings(self) -> dict[int, S]:
        return {id(settings): settings for settings in self.chunk.settings}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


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
        if 1 < count < len(agents):
            count += count % 2  # so that the last chunk does not leave one of two cores idle
        for part in range(count):
            members = agents[part * len(agents) // count : (part + 1) * len(agents) // count]
            settings, identities, places = zip(*members, strict=True)
            jobs.append(Job(simulator.simulate, Chunk(settings, identities, seed, device), places))
    return jobs
