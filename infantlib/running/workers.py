"""Spreading jobs over this machine's cores or a Dask cluster."""

import os
import threading
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, suppress

import joblib
import psutil
import xarray as xr

from infantlib.running import users_code
from infantlib.running.fingerprint import fingerprint, versions
from infantlib.running.jobs import Job
from infantlib.settings import SettingError

_IDLE_SECONDS = 600  # how long a worker waits for the next study
_widest_request = 1
# Thread counts and global random generators belong to the process, and a Dask worker may have several threads.
_ONE_CHUNK_AT_A_TIME = threading.RLock()


def available_workers() -> int:
    """``INFANTLIB_WORKERS``, or else the number of cores that this process may use."""
    requested = os.environ.get("INFANTLIB_WORKERS") or str(joblib.cpu_count())
    if not requested.isdecimal() or int(requested) < 1:
        raise SettingError(f"INFANTLIB_WORKERS = {requested!r}. Allowed: a whole number, at least 1.")
    return int(requested)


def finished(jobs: Sequence[Job], workers: int, scheduler: str | None) -> Generator[tuple[int, xr.Dataset]]:
    """Yield each job's index and result as soon as it is done."""
    backend: AbstractContextManager
    if scheduler:
        from infantlib.running.cluster import cluster

        backend = cluster(scheduler)
    else:
        backend = _local_pool(workers, len(jobs))
    with backend:
        parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch="all", max_nbytes=None)
        own = {} if all(job.is_library_code for job in jobs) else users_code.values()
        tasks = (joblib.delayed(_work)(i, job, fingerprint(job.modules), versions(), own) for i, job in enumerate(jobs))
        for index, runs in parallel(tasks):
            if isinstance(runs, str) and scheduler:
                raise SettingError(f"{runs} is not the same on the cluster. Set it in its file, or make it a setting.")
            yield index, jobs[index].run() if isinstance(runs, str) else runs


def _work(
    index: int, job: Job, code: str, libraries: dict[str, str], own: users_code.Values
) -> tuple[int, xr.Dataset | str]:
    """A job's runs, or else the name of a value in the user's modules that this worker has otherwise."""
    for name, version in versions().items():
        if version != libraries[name]:
            raise RuntimeError(f"A worker has {name} {version}, and this process {libraries[name]}. They must match.")
    with _ONE_CHUNK_AT_A_TIME:
        if fingerprint(job.modules) != code:
            raise RuntimeError("A worker has other infantlib code than this process. Restart the kernel or cluster.")
        if differing := users_code.first_difference(own):
            return index, differing
        return index, job.run()


def _local_pool(workers: int, jobs: int) -> AbstractContextManager:
    """joblib keeps its workers for as long as these arguments stay the same, so the pool grows but does not shrink."""
    global _widest_request
    if min(workers, jobs) == 1:
        return joblib.parallel_config("sequential", n_jobs=1)
    _widest_request = max(_widest_request, jobs)
    return joblib.parallel_config(
        "loky",
        n_jobs=min(workers, _widest_request),
        inner_max_num_threads=1,
        idle_worker_timeout=_IDLE_SECONDS,
        initializer=_start_worker,
        initargs=(os.getpid(), users_code.saved_at()),
    )


def _start_worker(parent: int, _users_files: object) -> None:
    """Have this worker exit with its parent, even if that is killed outright."""

    def exit_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
