"""The per-infant bootstrap of Tables I and II, against ``scipy.stats.bootstrap``."""

from time import process_time

import numpy as np
import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

from infantlib.pacifier.bootstrap import RESAMPLES, infant_tests
from infantlib.pacifier.measures import COMPARISONS, Session
from infantlib.pacifier.protocol import STEP_SECONDS, THRESHOLD


def _session(infants: int) -> Session:
    """Six phases of 900 steps. Uniform pressures leave no measure constant, which is the slowest case."""
    phase = np.arange(6).repeat(900)
    pressure = np.random.default_rng(0).random((infants, len(phase)))
    time, condition = np.arange(len(phase)) * STEP_SECONDS, np.array([0, 1, 2, 1, 2, 0])[phase]
    return Session(pd.DataFrame(index=range(infants)), time, phase, condition, pressure, "model units", THRESHOLD)


def _scipy_seconds() -> float:
    """One infant's six tests."""
    session, start = _session(1), process_time()
    for comparison in COMPARISONS.values():
        sides = [session.values(comparison, span)[0] for span in (comparison.plus, comparison.minus)]
        stats.bootstrap(
            [side[~np.isnan(side)] for side in sides],
            lambda plus, minus, axis: plus.mean(axis) - minus.mean(axis),
            n_resamples=RESAMPLES,
            batch=100,
            method="percentile",
        )
    return process_time() - start


def bootstrap(sizes: tuple[int, ...] = (40, 160)) -> list[dict]:
    rows = []
    with threadpool_limits(1):
        peer = _scipy_seconds()
        for infants in sizes:
            session, start = _session(infants), process_time()
            infant_tests([session])
            rows.append(
                {
                    "job": "bootstrap",
                    "size": f"{infants} infants × 6 tests × {RESAMPLES:,} resamples",
                    "seconds": process_time() - start,
                    "peer": "scipy.stats.bootstrap",
                    "peer_seconds": peer * infants,
                    "method": "CPU time on one core. SciPy was timed on one infant's six tests, and multiplied.",
                }
            )
    return rows


JOBS = [bootstrap]
