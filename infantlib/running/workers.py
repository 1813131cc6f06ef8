"""Spreading jobs over this machine's cores or a Dask cluster, one thread each."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import joblib
import xarray as xr
from threadpoolctl import threadpool_limits

from infantlib.running.chunks import Job
from infantlib.running.fingerprint import fingerprint
from infantlib.settings import SettingError


def available_workers() -> int:
    """``INFANTLIB_WORKERS``, or else the number of cores that this process may use."""
    requested = os.environ.get("INFANTLIB_WORKERS") or str(joblib.cpu_count())
    if not requested.isdecimal() or int(requested) < 1:
        raise SettingError(f"INFANTLIB_WORKERS = {requested!r}. Allowed: a whole number, at least 1.")
    return int(requested)


def finished(jobs: Sequence[Job], workers: int, scheduler: str | None) -> Iterator[tuple[int, xr.Dataset]]:
    """Yield each job's index and result as soon as it is done."""
    with ExitStack() as stack:
        if scheduler:
            from distributed import Client

            stack.enter_context(Client(scheduler))
            stack.enter_context(joblib.parallel_config("dask"))
            workers = -1
        else:
            stack.enter_context(joblib.parallel_config("loky", inner_max_num_threads=1))
        parallel = joblib.Parallel(
            workers if scheduler or len(jobs) > 1 else 1,
            return_as="generator_unordered",
            batch_size=1,
            pre_dispatch="all",
        )
        yield from parallel(joblib.delayed(_work)(i, job, fingerprint(job.modules)) for i, job in enumerate(jobs))


def _work(index: int, job: Job, expected_code: str) -> tuple[int, xr.Dataset]:
    if fingerprint(job.modules) != expected_code:
        raise RuntimeError("A worker has other infantlib code than this process. Restart the kernel or the cluster.")
    with _one_thread():
        return index, job.simulate(job.chunk)


@contextmanager
def _one_thread() -> Iterator[None]:
    """The number of threads changes rounding, and these runs are chaotic."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):  # not imported here: some models do without it
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
            stack.callback(torch.set_flush_denormal, False)
            torch.set_flush_denormal(True)  # Adam's moments decay into denormals, which are slow
        stack.enter_context(threadpool_limits(1))
        yield
