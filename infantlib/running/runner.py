"""From cohorts to one dataset of runs."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd
import psutil
import xarray as xr
from tqdm import tqdm

from infantlib.running import cache
from infantlib.running.chunks import Cohort, S, Simulator, plan
from infantlib.running.fingerprint import versions
from infantlib.running.workers import available_workers, finished
from infantlib.settings import SettingError, describe

_PROCESS_BYTES = 400e6  # a worker with its libraries loaded
_BOOKKEEPING_BYTES = 500  # an agent's identity and labels


class DivergedError(ArithmeticError):
    """Some runs stopped being finite. ``runs`` holds all of them, for inspection."""

    def __init__(self, message: str, runs: xr.Dataset | None = None) -> None:
        super().__init__(message)
        self.runs = runs


def run(
    simulator: Simulator[S],
    cohorts: Sequence[Cohort[S]],
    *,
    seed: int = 0,
    device: str = "cpu",
    scheduler: str | None = None,
    name: str = "simulating",
) -> xr.Dataset:
    """Simulate every agent of every cohort, and return their runs in that order along ``agent``.

    The coordinates are the cohorts' labels, ``replicate``, and each agent's ``settings`` as JSON.
    """
    if not cohorts or min(cohort.size for cohort in cohorts) < 1:
        raise SettingError("A cohort is empty. Allowed: at least one cohort, each of at least 1 agent.")
    check_device(device)
    workers = _workers_that_fit(simulator, cohorts)
    jobs = plan(simulator, cohorts, seed, device)
    results = {i: hit for i, job in enumerate(jobs) if job.key and (hit := cache.read(job.key)) is not None}
    if missing := [i for i in range(len(jobs)) if i not in results]:
        cache.trim()
        with tqdm(total=sum(len(jobs[i].chunk) for i in missing), desc=name, unit="run", leave=False) as progress:
            for done, result in finished([jobs[i] for i in missing], workers if device == "cpu" else 1, scheduler):
                job = jobs[missing[done]]
                results[missing[done]] = result
                if job.key:
                    cache.write(job.key, result)
                progress.update(len(job.chunk))
    runs = xr.concat([results.pop(i) for i in range(len(jobs))], "agent", data_vars="minimal", join="exact")
    runs = runs.isel(agent=np.argsort(np.concatenate([job.places for job in jobs])))
    runs = runs.assign_coords(_coordinates(cohorts))
    runs = runs.assign_attrs(seed=seed, device=device, versions=json.dumps(versions()))
    _check_finite(runs, list(cohorts[0].labels))
    return runs


def check_device(device: str) -> None:
    if device not in ("cpu", "cuda"):
        raise SettingError(f"device = {device!r}. Allowed: 'cpu' or 'cuda'.")
    if device == "cuda":
        import torch

        if not torch.cuda.is_available():
            raise SettingError("device = 'cuda', but PyTorch finds no GPU on this machine. Allowed here: 'cpu'.")


def _workers_that_fit(simulator: Simulator[S], cohorts: Sequence[Cohort[S]]) -> int:
    agents = sum(cohort.size for cohort in cohorts)
    # Results are held twice while the chunks are joined.
    results = 2 * sum(c.size * (simulator.result_bytes(c.settings) + _BOOKKEEPING_BYTES) for c in cohorts)
    chunk = max(min(agents, simulator.chunk_size(c.settings)) * simulator.working_bytes(c.settings) for c in cohorts)
    free = psutil.virtual_memory().available
    if results + chunk > free:
        raise SettingError(
            f"{agents:,} runs need about {(results + chunk) / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Ask for fewer agents or steps."
        )
    return max(1, min(available_workers(), int((free - results) // (chunk + _PROCESS_BYTES))))


def _coordinates(cohorts: Sequence[Cohort[S]]) -> dict[str, tuple[str, np.ndarray]]:
    table = pd.DataFrame([{**c.labels, "settings": json.dumps(describe(c.settings), default=repr)} for c in cohorts])
    sizes = [cohort.size for cohort in cohorts]
    columns = {str(name): np.repeat(column.to_numpy(), sizes) for name, column in table.items()}
    columns["replicate"] = np.concatenate([cohort.replicates for cohort in cohorts])
    columns["agent"] = np.arange(sum(sizes))
    return {name: ("agent", column) for name, column in columns.items()}


def _check_finite(runs: xr.Dataset, labels: list[str]) -> None:
    for name, variable in runs.data_vars.items():
        if variable.dtype.kind != "f" or "agent" not in variable.dims:
            continue
        broken = ~xr.ufuncs.isfinite(variable.transpose("agent", ...))
        if not broken.any():
            continue
        agents = np.flatnonzero(broken.values.reshape(len(broken), -1).any(1))
        reports = []
        for agent in agents[:5]:
            who = ", ".join(f"{label} {runs[label].values[agent]}" for label in [*labels, "replicate"])
            when = ""
            if broken.ndim > 1:
                time = broken[broken.dims[1]]
                when = f" at {time.name} {time.values[np.argwhere(broken.values[agent])[0, 0]]}"
            reports.append(f"agent {agent} ({who}){when}")
        raise DivergedError(f"{name} is not finite in {len(agents)} of {len(broken)} runs: {'; '.join(reports)}.", runs)
