"""How well early gaze predicts later performance. Gaze is counted by quadrant, so any room can be scored."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import zscore
from sklearn.linear_model import RidgeCV

from infantlib.attention import looks
from infantlib.attention.diagnosis import FOLDS, held_out, performance_classes
from infantlib.attention.measures import summary, timeline
from infantlib.attention.room import QUADRANTS

PAPER = "paper"
RIDGE_PENALTY = 10.0  # on standardised features [ours]


def outcomes(runs: xr.Dataset) -> pd.DataFrame:
    """A row for each life: its labels, and ``animate_loss`` over its last four validations."""
    return summary(timeline(runs))


def gaze_at(runs: xr.Dataset, age: int) -> np.ndarray:
    """``(lives, quadrants)``: the share of the later half of life so far that went to each quadrant."""
    return looks.shares(runs.gaze.values[:, age // 2 : age], QUADRANTS)


def standing(outcome: pd.DataFrame) -> np.ndarray:
    """Each learner's rank in final performance among those with its animate behaviour, standardised."""
    ranks = outcome.groupby("behaviour")["animate_loss"].rank(ascending=False, pct=True)
    return zscore(ranks.to_numpy())


def explained(shares: np.ndarray, outcome: pd.DataFrame) -> np.ndarray:
    """For each learner, 1 minus the squared error of a ridge regression of ``standing`` that left that learner out.

    The mean is a cross-validated R²: 1 is perfect, and about 0 is no better than guessing the average.
    """
    centred = pd.DataFrame(shares) - pd.DataFrame(shares).groupby(outcome["behaviour"].to_numpy()).transform("mean")
    features = centred / centred.std(ddof=0).clip(lower=1e-9)
    return 1 - RidgeCV([RIDGE_PENALTY], store_cv_results=True).fit(features, standing(outcome)).cv_results_[:, 0]


def correct(shares: np.ndarray, outcome: pd.DataFrame) -> np.ndarray:
    """For each learner, whether a classifier that never saw it gets its third of final performance right."""
    behaviours = outcome["behaviour"].to_numpy(str)
    features = np.hstack([pd.get_dummies(behaviours).to_numpy(float), shares])
    folds = outcome.groupby("behaviour").cumcount().to_numpy() % FOLDS
    classes = performance_classes(outcome["animate_loss"].to_numpy(), behaviours)
    return held_out([features], classes, folds, folds)["correct"].to_numpy()
