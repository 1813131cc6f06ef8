"""What the fit sees of an infant: a few numbers for each bin of about 10 s, simulated or recorded alike."""

import numpy as np

from infantlib.pacifier.protocol import STEP_SECONDS, Protocol
from infantlib.recordings.gaps import breaks

LAGS = (1, 2, 3, 4, 6, 15)  # steps
FEATURES = ("mean", "variance", "skew", "above", *(f"change_{lag}" for lag in LAGS))
"""``above`` is the share of time above the threshold. A ``change`` is half the mean squared change over so many steps,
which is the variance if the two ends are unrelated."""
BIN_STEPS, MOST_BINS = 100, 60
FLOOR = 1e-6
"""Added to variances, in model units squared, so that a flat trace has a logarithm."""


def on_steps(time: np.ndarray, pressure: np.ndarray, steps: int) -> np.ndarray:
    """One trace at the model's rate, from its first sample on. A step in a gap, or beyond the end, is NaN."""
    elapsed, wanted = (time - time[0]).round(6), (STEP_SECONDS * np.arange(steps)).round(6)
    after_jump = np.flatnonzero(breaks(time)) + 1
    middles = (elapsed[after_jump - 1] + elapsed[after_jump]) / 2
    elapsed, pressure = np.insert(elapsed, after_jump, middles), np.insert(pressure, after_jump, np.nan)
    return np.interp(wanted, elapsed, pressure, right=np.nan)


def bin_starts(protocol: Protocol) -> np.ndarray:
    """The first step of each bin. No bin spans two phases.

    The first half of the opening phase is in none. A new network is still settling then, in a way that gives its memory
    away and that no real infant shares.
    """
    ends, width = np.cumsum(protocol.lengths), max(BIN_STEPS, protocol.steps / MOST_BINS)
    return np.concatenate(
        [
            np.linspace(start, end, max(1, round((end - start) / width)), endpoint=False).astype(int)
            for start, end in zip([ends[0] // 2, *ends[:-1]], ends, strict=True)
        ]
    )


def bin_conditions(protocol: Protocol) -> np.ndarray:
    """Each bin's condition, as a place in ``CONDITIONS``."""
    return np.array(protocol.codes)[protocol.phase_of_step()[bin_starts(protocol)]]


def features(traces: np.ndarray, protocol: Protocol) -> np.ndarray:
    """From ``(infants, steps)`` in model units to ``(infants, bins, FEATURES)``. A bin over half empty is NaN."""
    starts = bin_starts(protocol)
    traces, starts = traces[:, starts[0] :].astype(np.float32), starts - starts[0]
    widths = np.diff(starts, append=traces.shape[1])

    def binned(values: np.ndarray) -> np.ndarray:
        present = ~np.isnan(values)
        total = np.add.reduceat(np.where(present, values, 0), starts, axis=1)
        with np.errstate(invalid="ignore"):
            return total / np.add.reduceat(present, starts, axis=1, dtype=np.float32)

    mean = binned(traces)
    centred = traces - mean.repeat(widths, axis=1)
    variance = binned(centred**2) + FLOOR
    columns = [mean, variance, binned(centred**2 * centred) / variance**1.5]
    columns.append(binned(np.heaviside(traces - protocol.threshold, 0)))
    for lag in LAGS:
        earlier = np.pad(traces, ((0, 0), (lag, 0)), constant_values=np.nan)[:, :-lag]
        columns.append(binned((traces - earlier) ** 2) / 2 + FLOOR)
    table = np.stack(columns, axis=-1)
    table[(binned(np.isnan(traces).astype(np.float32)) > 0.5) | np.isnan(table).any(axis=-1)] = np.nan
    return table
