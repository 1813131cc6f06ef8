"""Cutting a request into jobs, and naming each job by everything that decides its numbers."""

import hashlib
import json
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import xarray as xr

from infantlib.running import threads
from infantlib.running.chunks import Chunk, Cohort, Simulator
from infantlib.running.fingerprint import fingerprint, is_ours, reached
from infantlib.settings import Settings, classes_in, describe

_NEED_TORCH = {"torch", "stable_baselines3"}


@dataclass(frozen=True)
class Job[S: Settings]:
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
            base.__module__
            for cls in self._classes
            for base in cls.__mro__
            if issubclass(base, Settings) or base is cls
        )

    @cached_property
    def is_library_code(self) -> bool:
        """False if a user's own code takes part, or a function that carries values of its own, such as a closure."""
        all_settings = all(issubclass(cls, Settings) for cls in self._classes)
        return all_settings and all(map(_is_known_by_its_name, [self.simulate, *self._classes]))

    @cached_property
    def key(self) -> str | None:
        """The cache key, or None for code whose edits cannot be seen."""
        if not self.is_library_code:
            return None
        chunk, function = self.chunk, _full_name(self.simulate)
        digests = {
            address: _digest(json.dumps(describe(settings, _full_name)))
            for address, settings in self._distinct_settings().items()
        }
        agents = [digests[id(settings)] for settings in chunk.settings]
        return _digest(
            json.dumps([function, agents, chunk.identities, int(chunk.seed), chunk.device, fingerprint(self.modules)])
        )

    @property
    def _with_torch(self) -> bool:
        """Decided by the code, not by what a process happens to have loaded, so that every process agrees."""
        packages = {name.partition(".")[0] for name in reached(self.modules - {threads.__name__})}
        return not self.is_library_code or bool(packages & _NEED_TORCH)

    @cached_property
    def _classes(self) -> set[type]:
        return classes_in(list(self._distinct_settings().values()))

    def _distinct_settings(self) -> dict[int, S]:
        return {id(settings): settings for settings in self.chunk.settings}


def _full_name(code: Any) -> str:
    return f"{code.__module__}.{code.__qualname__}"


def _is_known_by_its_name(code: Any) -> bool:
    """Whether a function or class is the one that the library has under its name."""
    home, name = sys.modules.get(code.__module__), getattr(code, "__qualname__", "")
    return is_ours(code.__module__) and getattr(home, name, None) is code


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def plan[S: Settings](simulator: Simulator[S], cohorts: Sequence[Cohort[S]], seed: int, device: str) -> list[Job[S]]:
    """Group the agents by shape, and cut each group into chunks of nearly equal size."""
    groups: dict[Hashable, list[tuple[S, str, int]]] = defaultdict(list)
    place = 0
    for cohort in cohorts:
        groups[simulator.shape(cohort.settings)].extend(
            (cohort.settings, identity, place + offset) for offset, identity in enumerate(cohort.identities)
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
