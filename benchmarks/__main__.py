"""``python -m benchmarks [part ...]``: time each job beside its peer, and each chapter through each interface."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd

from benchmarks import attention, bootstrap, chapters, environments, files, pacifier
from infantlib.running.threads import one_thread

JOBS = {job.__name__: job for module in (pacifier, attention, bootstrap, files, environments) for job in module.JOBS}
INTERFACES = {"readme": chapters.readme, "build": chapters.build, "papermill": chapters.papermill}


def report(table: pd.DataFrame, name: str) -> None:
    path = chapters.ROOT / "_build" / name
    path.parent.mkdir(exist_ok=True)
    table.to_csv(path, index=False, float_format="%.4f")
    print(table.round(2).to_string(index=False), f"Written to _build/{name}\n", sep="\n", flush=True)


def time_jobs(names: list[str], scratch: str) -> None:
    cold_on_one_core = {"INFANTLIB_WORKERS": "1", "INFANTLIB_REUSE": "0", "INFANTLIB_CACHE": scratch}
    with patch.dict(os.environ, cold_on_one_core), one_thread(with_torch=True):
        table = pd.DataFrame([row for name in names for row in JOBS[name]()])
    for job, method in table[["job", "method"]].drop_duplicates().to_numpy():
        print(f"{job}: {method}")
    table = table[["job", "size", "seconds", "peer", "peer_seconds"]]
    report(table.assign(ratio=table["peer_seconds"] / table["seconds"]), "bench.csv")


def main() -> None:
    known = [*JOBS, *INTERFACES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--scale", default="quick", help="the scale at which chapters are timed")
    options = parser.parse_args()
    parts = options.parts or known
    if unknown := set(parts) - set(known):
        parser.error(f"unknown part {unknown.pop()!r}. Allowed: {', '.join(known)}.")
    with one_thread(with_torch=True):
        print(f"Stable-Baselines3's SAC takes {pacifier.pace():.2f} ms a step on this machine.", flush=True)
    with TemporaryDirectory() as scratch:
        if jobs := [name for name in parts if name in JOBS]:
            time_jobs(jobs, scratch)
        interfaces = [INTERFACES[name] for name in parts if name in INTERFACES]
        if rows := [row for through in interfaces for row in through(options.scale, Path(scratch))]:
            report(pd.DataFrame(rows), "bench-chapters.csv")


if __name__ == "__main__":
    main()
