"""What a request will need, against what this machine or container has."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

from infantlib.running.chunks import Cohort, Simulator
from infantlib.settings import SettingError, Settings

_WORKER_BYTES = 400e6  # a worker with its libraries loaded
_BOOKKEEPING_BYTES = 500  # an agent's identity and labels
_MEMBERSHIP = Path("/proc/self/cgroup")
_CONTROL_GROUPS = Path("/sys/fs/cgroup")


def workers_that_fit[S: Settings](
    simulator: Simulator[S], cohorts: Sequence[Cohort[S]], *, on_cluster: bool = False
) -> int:
    """How many chunks can be simulated at once. A request that cannot fit at all is refused."""
    agents = sum(cohort.size for cohort in cohorts)
    results = sum(c.size * (simulator.result_bytes(c.settings) + _BOOKKEEPING_BYTES) for c in cohorts)
    chunk = max(min(agents, simulator.chunk_size(c.settings)) * simulator.working_bytes(c.settings) for c in cohorts)
    needed = 2 * results + (0 if on_cluster else chunk)  # results are held twice while the chunks are joined
    free = free_bytes()
    if needed > free:
        raise SettingError(
            f"{agents:,} runs need about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Ask for fewer infants, seeds or steps."
        )
    return max(1, int((free - 2 * results) // (chunk + _WORKER_BYTES)))


def free_bytes() -> int:
    """The machine's available memory, or what a container's or a batch job's limit leaves, if that is less."""
    in_use = psutil.Process().memory_info().rss
    return max(0, min([psutil.virtual_memory().available, *(limit - in_use for limit in _limits())]))


def _limits() -> Iterator[int]:
    """The limits of this process's Linux control group and of those above it."""
    if not _MEMBERSHIP.exists():
        return
    for line in _MEMBERSHIP.read_text().splitlines():
        _, controller, group = line.split(":", 2)
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):  # versions 2 and 1
            innermost = PurePosixPath(group.lstrip("/"))
            for level in (innermost, *innermost.parents):
                with suppress(OSError, ValueError):  # hidden from a container, or "max"
                    yield int((_CONTROL_GROUPS / controller / level / name).read_text())
