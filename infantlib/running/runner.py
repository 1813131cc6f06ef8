"""From cohorts to one dataset of runs."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

import numpy as np
import pandas as pd
import xarray as xr

from infantlib._batched.streams import generator
from infantlib.running import cache, live_edits
from infantlib.running.chunks import Cohort, Simulator
from infantlib.running.divergence import DivergedError as DivergedError
from infantlib.running.divergence import check_finite
from infantlib.running.fingerprint import edited, reached, versions
from infantlib.running.jobs import Job, plan
from infantlib.running.memory import workers_that_fit
from infantlib.running.progress import progress
from infantlib.running.workers import available_workers, finished
from infantlib.settings import SettingError, Settings, as_json

_OWN_COORDINATES = ("agent", "identity", "replicate", "settings")


def run[S: Settings](
    simulator: Simulator[S],
    cohorts: Sequence[Cohort[S]],
    *,
    seed: int = 0,
    device: str = "cpu",
    scheduler: str | None = None,
    name: str = "simulating",
) -> xr.Dataset:
    """Simulate every agent of every cohort, and return their runs in that order along ``agent``.

    The coordinates are the cohorts' labels, ``replicate``, and each agent's ``identity`` and ``settings`` (as JSON).
    """
    if not cohorts or min(cohort.size for cohort in cohorts) < 1:
        raise SettingError("A cohort is empty. Allowed: at least one cohort, each of at least 1 agent.")
    labels = list(dict.fromkeys(label for cohort in cohorts for label in cohort.labels))
    _check_labels(labels, _OWN_COORDINATES)
    check_device(device, scheduler)
    workers = min(available_workers(), workers_that_fit(simulator, cohorts, on_cluster=bool(scheduler)))
    jobs = plan(simulator, cohorts, seed, device)
    runs = _join(_results(jobs, workers if device == "cpu" else 1, scheduler, name))
    runs = runs.isel(agent=np.argsort(np.concatenate([job.places for job in jobs])))
    _check_labels(labels, [*map(str, runs.data_vars), *map(str, runs.dims)])
    runs = runs.assign_coords(_coordinates(cohorts))
    runs = runs.assign_attrs(seed=seed, device=device, versions=json.dumps(versions()))
    check_finite(runs, labels)
    return runs


def stream(runs: xr.Dataset, agent: int, purpose: str) -> np.random.Generator:
    """The random numbers that the agent in one place of ``runs`` drew for one purpose, from their start."""
    return generator(runs.attrs["seed"], runs["identity"].values[agent], purpose)


def check_device(device: str, scheduler: str | None = None) -> None:
    """Refuse a device that is not there. With a cluster, the GPUs are the workers' affair."""
    if device not in ("cpu", "cuda"):
        raise SettingError(f"device = {device!r}. Allowed: 'cpu' or 'cuda'.")
    if device == "cuda" and not scheduler:
        import torch

        if not torch.cuda.is_available():
            raise SettingError("device = 'cuda', but PyTorch finds no GPU on this machine. Allowed here: 'cpu'.")


def _check_labels(labels: Sequence[str], taken: Sequence[str]) -> None:
    for label in labels:
        if label in taken:
            raise SettingError(f"A label cannot be called {label!r}. The runs already use: {', '.join(taken)}.")


def _results(jobs: Sequence[Job], workers: int, scheduler: str | None, name: str) -> list[xr.Dataset]:
    """Each job's runs, from the cache or simulated now."""
    keys = [job.key for job in jobs]
    if not _matches_its_files(jobs, scheduler):
        keys, workers = [None] * len(jobs), 1
    results = _stored(dict(enumerate(keys)))
    if missing := {i: key for i, key in enumerate(keys) if i not in results}:
        cache.trim()
        with progress(name, sum(len(jobs[i].chunk) for i in missing)) as advance:
            while missing:
                with cache.claimed(missing, len(jobs) if scheduler else workers) as ours:
                    for i, result in _made({i: jobs[i] for i in ours}, keys, workers, scheduler):
                        results[i] = result
                        del missing[i]
                        advance(result.sizes["agent"])
    return [results[i] for i in range(len(jobs))]


def _stored(keys: Mapping[int, str | None]) -> dict[int, xr.Dataset]:
    return {i: hit for i, key in keys.items() if key and (hit := cache.read(key)) is not None}


def _made(
    jobs: Mapping[int, Job], keys: Sequence[str | None], workers: int, scheduler: str | None
) -> Iterator[tuple[int, xr.Dataset]]:
    """Each job's number and runs, as soon as they are in the cache. Another process may have put them there."""
    yield from (stored := _stored({i: keys[i] for i in jobs})).items()
    if numbers := [i for i in jobs if i not in stored]:
        with closing(finished([jobs[i] for i in numbers], workers, scheduler)) as arrivals:
            for done, result in arrivals:
                if key := keys[numbers[done]]:
                    cache.write(key, result)
                yield numbers[done], result


def _matches_its_files(jobs: Sequence[Job], scheduler: str | None) -> bool:
    """Whether this process holds the code that is on disk, which is what keys name and workers run."""
    modules = frozenset().union(*(job.modules for job in jobs))
    live_edits.check_effective(reached(modules))
    # A user's own code may call on any part of the library.
    changed = live_edits.changed(reached(modules) if all(job.is_library_code for job in jobs) else None)
    if changed and scheduler:
        raise SettingError(f"{changed[0]} was changed after import, which a cluster cannot see. Run without scheduler.")
    if changed := changed or edited(modules):
        logging.getLogger(__name__).warning(
            "%s changed after Python started. Until that is undone, runs use one core and no cache.", changed[0]
        )
    return not changed


def _join(parts: Sequence[xr.Dataset]) -> xr.Dataset:
    first = parts[0]
    for part in parts:
        for dimension, size in part.sizes.items():
            if dimension != "agent" and size != first.sizes.get(dimension, size):
                raise SettingError(
                    f"These cohorts differ in their length along {dimension!r} ({first.sizes[dimension]} and {size}), "
                    "so their runs cannot share a dataset. Run each length on its own."
                )
    try:
        return xr.concat(
            parts,
            "agent",
            data_vars="minimal",
            coords="minimal",
            compat="equals",
            join="exact",
            combine_attrs="no_conflicts",
        )
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise SettingError(f"These cohorts' runs cannot share a dataset, so run each on its own: {cause}") from None


def _coordinates[S: Settings](cohorts: Sequence[Cohort[S]]) -> dict[str, tuple[str, np.ndarray]]:
    table = pd.DataFrame([{**cohort.labels, "settings": as_json(cohort.settings)} for cohort in cohorts])
    sizes = [cohort.size for cohort in cohorts]
    columns = {str(name): np.repeat(column.to_numpy(), sizes) for name, column in table.items()}
    columns["replicate"] = np.concatenate([cohort.replicates for cohort in cohorts])
    columns["identity"] = np.array([name for cohort in cohorts for name in cohort.identities], object)
    columns["agent"] = np.arange(sum(sizes))
    return {name: ("agent", column) for name, column in columns.items()}
