"""The paper's test within one infant: a percentile bootstrap over steps, for every infant at once.

A resample is a count of how often each step was drawn, so one matrix of counts times the infants' values gives every
infant's resampled mean. The test treats steps as independent, which they are not: use it to compare with the paper,
and draw conclusions from :mod:`infantlib.pacifier.effects`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from infantlib._batched.compiling import compiled
from infantlib.pacifier.measures import COMPARISONS, Comparison, Session, present_mean
from infantlib.pacifier.protocol import STEP_SECONDS
from infantlib.settings import SettingError, unknown_name
from infantlib.statistics import CONFIDENCE

RESAMPLES = 100_000
FEWEST_RESAMPLES, MOST_RESAMPLES = 40, 10_000_000
_MEANS_HELD = 20_000_000  # resampled means per array: 80 MB
_COUNTS_HELD = 250_000  # entries of the count matrix made at a time, so that it stays in the processor's cache


@compiled()
def _tally(bits: np.ndarray, counts: np.ndarray) -> None:
    """Turn rows of 32-bit random numbers into how often each step was drawn."""
    steps = np.uint64(counts.shape[1])
    counts[:] = 0
    for row in range(counts.shape[0]):
        for draw in range(counts.shape[1]):
            counts[row, (np.uint64(bits[row, draw]) * steps) >> np.uint64(32)] += np.float32(1)


def _resampled_errors(values: np.ndarray, weights: np.ndarray, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's resampled mean minus its own mean: ``(rows, resamples)``. ``values`` are centred and weighted."""
    rows, steps = values.shape
    varying = np.flatnonzero(values.any(axis=1))
    errors = np.zeros((rows, resamples), np.float32)
    if not varying.size:
        return errors
    # A row with gaps divides by the weight that was drawn, which is a second product.
    uneven = np.ptp(weights[varying], axis=1) > 0
    varying = np.concatenate([varying[uneven], varying[~uneven]])
    totals = weights[varying].sum(axis=1, keepdims=True)
    matrix = np.concatenate([values[varying] / totals, (weights[varying] / totals)[: uneven.sum()]], dtype=np.float32)
    block = 2 * max(1, _COUNTS_HELD // (2 * steps))
    counts = np.empty((block, steps), np.float32)
    for start in range(0, resamples, block):
        _tally(rng.bit_generator.random_raw(counts.size // 2).view(np.uint32).reshape(counts.shape), counts)
        means, drawn = np.split(matrix @ counts[: resamples - start].T, [len(varying)])
        with np.errstate(invalid="ignore"):
            means[: len(drawn)] /= drawn
        errors[varying, start : start + block] = means
    return errors


def _side(samples: np.ndarray, per_step: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's mean, and for each step the sum of its samples' deviations and their number."""
    present = ~np.isnan(samples)
    mean = present_mean(samples)
    deviations = np.where(present, samples - mean[:, None], 0).round(12)
    starts = np.arange(0, samples.shape[1], per_step)
    return mean, np.add.reduceat(deviations, starts, axis=1), np.add.reduceat(present, starts, axis=1, dtype=float)


def check_resamples(resamples: int) -> None:
    """Refuse too few resamples to find a 95% interval, or too many to hold."""
    if not FEWEST_RESAMPLES <= resamples <= MOST_RESAMPLES:
        raise SettingError(f"resamples = {resamples}. Allowed: {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,}.")


def difference_intervals(
    plus: np.ndarray, minus: np.ndarray, resamples: int = RESAMPLES, seed: int = 0, samples_per_step: int = 1
) -> np.ndarray:
    """For each row, the mean of ``plus`` minus the mean of ``minus``, and its 95% limits: ``(rows, 3)``.

    NaN samples take no part. The limits are NaN unless each side has two steps with data. All rows share the same
    resamples, so a row's result does not depend on the others.
    """
    check_resamples(resamples)
    result = np.full((len(plus), 3), np.nan)
    if not plus.size or not minus.size:
        return result
    tail = (1 - CONFIDENCE) / 2
    batch = _MEANS_HELD // resamples
    for start in range(0, len(plus), batch):
        rng, out = np.random.default_rng(seed), result[start : start + batch]
        (mean, *added), (other, *taken) = (_side(x[start : start + batch], samples_per_step) for x in (plus, minus))
        for_plus, for_minus = rng.spawn(2)
        errors = _resampled_errors(added[0], added[1], resamples, for_plus)
        errors -= _resampled_errors(taken[0], taken[1], resamples, for_minus)
        errors.sort(axis=1)  # resamples that drew only gaps are NaN, and sort last
        out[:, 0] = (mean - other).round(12)
        enough = np.minimum(np.count_nonzero(added[1], axis=1), np.count_nonzero(taken[1], axis=1)) >= 2
        for row in np.flatnonzero(enough):
            last = np.searchsorted(errors[row], np.float32(np.nan)) - 1
            limits = out[row, 0] + errors[row, [round(tail * last), round((1 - tail) * last)]].astype(float)
            # A count's limit is often exactly 0, and single precision must not tip it into significance.
            out[row, 1:] = np.where(abs(limits) < 1e-5 * np.ptp(limits), 0, limits)
    return result


def infant_tests(
    sessions: Sequence[Session], resamples: int = RESAMPLES, seed: int = 0, comparisons: Iterable[str] = COMPARISONS
) -> pd.DataFrame:
    """A row for each infant and comparison: labels, ``difference``, ``low``, ``high`` and ``significant``.

    Recordings faster than 10 Hz are resampled in steps of 0.1 s, so a faster sensor does not narrow the interval.
    """
    # Comparisons and sessions with equally long spans share their resamples.
    alike: dict[tuple[int, int, int], list[tuple[Session, Comparison]]] = defaultdict(list)
    for name in comparisons:
        if name not in COMPARISONS:
            raise unknown_name("comparison", name, COMPARISONS)
        for session in sessions:
            comparison, per_step = COMPARISONS[name], max(1, round(STEP_SECONDS / session.interval))
            lengths = len(session.spans[comparison.plus]), len(session.spans[comparison.minus])
            alike[*lengths, per_step].append((session, comparison))
    tables = []
    for (_, _, per_step), members in alike.items():
        plus = np.concatenate([session.values(comparison, comparison.plus) for session, comparison in members])
        minus = np.concatenate([session.values(comparison, comparison.minus) for session, comparison in members])
        table = pd.concat([session.infants.assign(comparison=comparison.name) for session, comparison in members])
        table[["difference", "low", "high"]] = difference_intervals(plus, minus, resamples, seed, per_step)
        tables.append(table)
    tests = pd.concat(tables).sort_index(kind="stable")
    return tests.assign(significant=(tests["low"] > 0) | (tests["high"] < 0))
