"""How a job is timed, and the row that it reports."""

import math
from collections.abc import Callable
from time import process_time

SEED = 100


def seconds(work: Callable[[], object]) -> float:
    """CPU time."""
    start = process_time()
    work()
    return process_time() - start


def row(job: str, size: str, ours: float, method: str, peer: str = "", theirs: float = math.nan) -> dict:
    return {"job": job, "size": size, "seconds": ours, "peer": peer, "peer_seconds": theirs, "method": method}
