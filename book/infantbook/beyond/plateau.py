"""The search's target: the accuracy of the paper's room at its plateau, reached in half the age.

A ``table`` has a row for each ``room``, ``age`` and learner (``replicate``), which says if its class was ``correct``.
"""

import numpy as np
import pandas as pd

from infantbook.beyond.prediction import PAPER
from infantlib import statistics
from infantlib.attention.diagnosis import CLASSES
from infantlib.statistics import CONFIDENCE, Estimate

CHANCE = 1 / CLASSES
NEAR = 0.9  # of the way from chance to the plateau, since a noisy curve only hovers around its own mean [ours]
TARGET = 0.5  # of the age at which the paper's room gets there
RESAMPLES = 2000


def _hits(table: pd.DataFrame, room: str) -> pd.DataFrame:
    """A row for each learner and a column for each age: whether its class was predicted."""
    own = table[table["room"] == room]
    return own.pivot(index="replicate", columns="age", values="correct")


def plateau(table: pd.DataFrame) -> Estimate:
    """The accuracy of the paper's room over the later half of life."""
    late = _later_half(_hits(table, PAPER).to_numpy())
    return statistics.proportion(late.ravel(), units=np.indices(late.shape)[0].ravel())


def level(plateau: float | np.ndarray) -> float | np.ndarray:
    """The accuracy at which a room counts as having reached the plateau."""
    return CHANCE + NEAR * (plateau - CHANCE)


def age_reached(table: pd.DataFrame, room: str, seed: int = 0) -> Estimate:
    """The first of two successive ages at which a room's accuracy is at the level: infinite if there is none."""
    return _estimate(_ages(table, room, seed), table)


def age_ratio(table: pd.DataFrame, room: str, seed: int = 0) -> Estimate:
    """A room's age of reaching the level over that of the paper's room. ``TARGET`` or less meets the target."""
    ours, papers = _ages(table, room, seed), _ages(table, PAPER, seed)
    return _estimate(ours / papers.clip(max=table["age"].max()), table)


def _later_half(curves: np.ndarray) -> np.ndarray:
    return curves[..., curves.shape[-1] // 2 :]


def _ages(table: pd.DataFrame, room: str, seed: int) -> np.ndarray:
    """The age reached by the learners as they are, then by each bootstrap resample of them."""
    own, papers = _hits(table, room), _hits(table, PAPER).to_numpy()
    n = len(own)
    counts = np.vstack([np.ones(n), np.random.default_rng(seed).multinomial(n, np.full(n, 1 / n), RESAMPLES)])
    there = counts @ own.to_numpy() / n >= level(_later_half(counts @ papers / n).mean(1, keepdims=True)) - 1e-9
    stays = there[:, :-1] & there[:, 1:]
    return np.where(stays.any(1), own.columns.to_numpy()[stays.argmax(1)], np.inf)


def _estimate(values: np.ndarray, table: pd.DataFrame) -> Estimate:
    low, high = np.quantile(values[1:], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], method="nearest")
    return Estimate(float(values[0]), float(low), float(high), table["replicate"].nunique())
