"""A simulator that keeps each infant's measures, and a histogram of its commands."""

import numpy as np
import xarray as xr

from infantlib.pacifier import life
from infantlib.pacifier.infant import Infant
from infantlib.pacifier.measures import KEPT, band_top
from infantlib.pacifier.protocol import CONDITIONS, ORDERS, THRESHOLD
from infantlib.pacifier.summary import summarise
from infantlib.running.chunks import Chunk

BINS = THRESHOLD + np.arange(-11, 44) * (band_top(THRESHOLD) - THRESHOLD) / 2
"""Edges, in model units. Two bins make up the just-at-threshold band."""


def _with_histograms(chunk: Chunk[Infant]) -> xr.Dataset:
    """The measures, and the share of each sound condition's steps that the command spends in each of ``BINS``."""
    runs = life.last_pass(chunk)
    shares = np.zeros((len(chunk), len(ORDERS), len(BINS) - 1), np.float32)
    for own, command, condition in zip(shares, runs["command"].values, runs["condition"].values, strict=True):
        for share, name in zip(own, ORDERS, strict=True):
            heard = command[condition == CONDITIONS.index(name)].clip(BINS[0], BINS[-1])
            share[:] = np.histogram(heard, BINS)[0] / max(len(heard), 1)
    labels = {"heard": list(ORDERS), "command": (BINS[1:] + BINS[:-1]) / 2}
    return summarise(runs).assign(share=xr.DataArray(shares, labels, ("agent", *labels)))


WITH_HISTOGRAMS = life.simulator(_with_histograms, lambda _: 20 * len(KEPT) + 8 * len(BINS))
