"""The per-infant bootstrap of Tables I and II, against ``scipy.stats.bootstrap``."""

from functools import partial
from time import process_time

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.timing import row, seconds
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
    each, method = _scipy_seconds(), "SciPy was timed on one infant's six tests, and multiplied."
    rows = []
    for infants in sizes:
        size, ours = f"{infants} infants, {RESAMPLES:,} resamples", seconds(partial(infant_tests, [_session(infants)]))
        rows.append(row("bootstrap", size, ours, method, "scipy.stats.bootstrap", each * infants))
    return rows


JOBS = [bootstrap]
