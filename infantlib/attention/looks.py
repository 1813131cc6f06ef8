"""Where gaze went. These measures take area codes, so they serve recordings and simulations alike."""

from typing import Literal

import numpy as np

Stimulus = Literal["static", "periodic", "noise", "animate"]
STIMULI: tuple[Stimulus, ...] = ("static", "periodic", "noise", "animate")
QUADRANTS = 4

NEITHER = -1
"""Tracked, but on no area of interest."""
LOST = -2
"""Not tracked. It counts in no numerator and no denominator."""


def shares(looked_at: np.ndarray, areas: int) -> np.ndarray:
    """The share of tracked samples on each area: ``(..., samples)`` to ``(..., areas)``. NaN if none was tracked.

    A sample is an area's index, ``NEITHER`` or ``LOST``. For windows, reshape to ``(..., windows, samples)`` first.
    """
    counts = np.stack([np.count_nonzero(looked_at == area, axis=-1) for area in range(areas)], axis=-1)
    tracked = np.count_nonzero(looked_at != LOST, axis=-1, keepdims=True)
    return np.divide(counts, tracked, out=np.full(counts.shape, np.nan), where=tracked > 0)


def differential(area_shares: np.ndarray, animate: np.ndarray) -> np.ndarray:
    """Share on the animate areas minus share on the others. ``animate`` is a flag for each area."""
    return area_shares @ np.where(animate, 1.0, -1.0)
