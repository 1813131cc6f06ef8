"""The paper's early-indicator analysis: does early gaze (ATT) or early loss (PERF) predict the final class?

Everything is scored on held-out seeds. Class boundaries, scaling and the number of buckets come from the training
folds alone, and no feature reads anything after the diagnostic age.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from infantlib.attention.measures import Loss, behaviours, grouped, label_names, over_time, summary
from infantlib.settings import SettingError, unknown_name

CLASSES = 3  # low, medium and high final performance, within each behaviour [paper]
FOLDS = 5  # [ours]
BUCKETS = (1, 2, 5)  # the paper's B is not given; each training set chooses among these [ours]

Predictor = Literal["ATT", "PERF", "signal", "signal + ATT", "behaviour"]
Target = Callable[[np.ndarray], np.ndarray]
"""From a mask of the training runs to every run's class."""


def bucketed(shares: np.ndarray, buckets: int) -> np.ndarray:
    """``(runs, bins)`` to ``(runs, buckets)``: the mean over each of ``buckets`` equal spans."""
    return shares.repeat(buckets, axis=1).reshape(len(shares), buckets, -1).mean(2)


def performance_classes(loss: np.ndarray, strata: np.ndarray) -> Target:
    """Equal-sized classes within each stratum: 0 for the lowest performance. The training runs set the boundaries."""

    def classes(training: np.ndarray) -> np.ndarray:
        result = np.zeros(len(loss), int)
        for stratum in np.unique(strata):
            here = strata == stratum
            bounds = np.quantile(-loss[here & training], np.arange(1, CLASSES) / CLASSES)
            result[here] = np.digitize(-loss[here], bounds)
        return result

    return classes


def held_out(
    candidates: Sequence[np.ndarray],
    target: Target,
    groups: np.ndarray,
    seeds: np.ndarray,
    classifier: BaseEstimator | None = None,
) -> pd.DataFrame:
    """Each run's ``predicted`` and ``actual`` class, from a classifier that never saw its group.

    ``candidates`` are alternative ``(runs, features)`` arrays. An inner split of the training seeds picks one.
    """
    classifier = LogisticRegression(max_iter=1000) if classifier is None else classifier
    if not isinstance(classifier, BaseEstimator) or not is_classifier(classifier):
        raise SettingError(f"classifier = {classifier!r}. Allowed: a scikit-learn classifier, such as SVC().")
    predicted, actual = np.full((2, len(groups)), np.nan)
    with threadpool_limits(1):
        for training, testing in _folds(groups, np.ones(len(groups), bool), len(np.unique(groups))):
            classes = target(training)
            inner = list(_folds(seeds, training, 2)) if len(candidates) > 1 else []
            hits = [
                sum((_classify(classifier, features, classes, fit) == classes)[check].sum() for fit, check in inner)
                for features in candidates
            ]
            predicted[testing] = _classify(classifier, candidates[int(np.argmax(hits))], classes, training)[testing]
            actual[testing] = classes[testing]
    correct = np.where(np.isnan(actual), np.nan, predicted == actual)
    return pd.DataFrame({"predicted": predicted, "actual": actual, "correct": correct})


def diagnose(
    table: pd.DataFrame,
    age: int,
    predictor: Predictor,
    *,
    loss: Loss = "animate_loss",
    target: str | ArrayLike = "performance",
    leave_out: Literal["seeds", "signal"] = "seeds",
    by: str | None = None,
    classifier: BaseEstimator | None = None,
) -> pd.DataFrame:
    """A row for each run of a timeline, with the held-out prediction made from what was known at ``age``.

    ``target`` is the class to predict: the third of final ``"performance"``, any label such as ``"signal"``, or a
    class for each run, as a list or a Series indexed by ``agent``. ``classifier`` is any of scikit-learn's, and a
    logistic regression by default. It gets standardised features, and is copied for each fit.

    ``correct`` is NaN where nothing is left to train on, as with a single seed. Wherever an option says "signal", the
    label ``by`` takes its place, or the groups of :func:`~.measures.grouped` if the runs have no ``signal``.
    """
    runs, by = grouped(summary(table), by or ("signal" if "signal" in table else None))
    seeds = runs["replicate"].to_numpy()
    signals = pd.factorize(runs[by], use_na_sentinel=False)[0]
    if age < table["age"].min():
        raise SettingError(f"age = {age}. Allowed: at least {table['age'].min()}, the first validation.")
    features = _features(table[table["age"] <= age], behaviours(runs), runs[by], predictor, loss)
    groups = seeds % FOLDS if leave_out == "seeds" else signals
    if isinstance(target, str) and target == "performance":
        thirds = performance_classes(runs[loss].to_numpy(), behaviours(runs).to_numpy(str))
        scored = held_out(features, thirds, groups, seeds, classifier)
    else:
        codes, names = pd.factorize(_classes(runs, target, by))
        scored = held_out(features, lambda _: codes, groups, seeds, classifier)
        scored = scored.assign(**{each: scored[each].map(dict(enumerate(names))) for each in ("predicted", "actual")})
    return runs[[*label_names(runs), "replicate"]].join(scored.set_index(runs.index))


def accuracy(table: pd.DataFrame, age: int, predictor: Predictor, **options: Any) -> pd.Series:
    """The share of each seed's runs that were classed correctly."""
    return diagnose(table, age, predictor, **options).groupby("replicate")["correct"].mean()


def age_at(table: pd.DataFrame, share_of_life: float) -> int:
    """The validation nearest to a given share of the life."""
    ages = table["age"].unique()
    return int(ages[np.abs(ages - share_of_life * ages.max()).argmin()])


def _classes(runs: pd.DataFrame, target: Any, by: str) -> pd.Series:
    """Each run's class, from a label's name or from the classes themselves."""
    if isinstance(target, str):
        if (name := by if target == "signal" else target) not in runs:
            raise unknown_name("target", target, ["performance", "style", *label_names(runs)])
        target = runs[name]
    if not isinstance(target, pd.Series) and np.shape(target) != (len(runs),):
        raise SettingError(f"target has shape {np.shape(target)}. Allowed: a class for each of the {len(runs)} runs.")
    classes = pd.Series(target, runs.index)
    if classes.isna().any():
        raise SettingError(f"target has no class for run {classes.isna().idxmax()}. Leave such runs out of the table.")
    if classes.nunique() == len(classes) > 2:
        raise SettingError("target differs in every run. Allowed: a few classes, such as pandas.qcut makes.")
    return classes


def _features(
    early: pd.DataFrame, behaviour: pd.Series, signal: pd.Series, predictor: Predictor, loss: Loss
) -> list[np.ndarray]:
    told = [behaviour, signal] if "signal" in predictor else [behaviour]
    known = np.hstack([pd.get_dummies(label).to_numpy(float) for label in told])
    if predictor == "PERF":
        return [np.hstack([known, np.log(over_time(early, loss).to_numpy())])]
    if "ATT" not in predictor:
        return [known]
    gaze = [over_time(early, stimulus).to_numpy() for stimulus in ("animate", "noise")]
    return [np.hstack([known, *(bucketed(shares, buckets) for shares in gaze)]) for buckets in BUCKETS]


def _folds(groups: np.ndarray, among: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    levels = np.unique(groups[among])
    for fold in range(min(count, len(levels)) if len(levels) > 1 else 0):
        testing = among & np.isin(groups, levels[fold::count])
        yield among & ~testing, testing


def _classify(classifier: BaseEstimator, features: np.ndarray, classes: np.ndarray, training: np.ndarray) -> np.ndarray:
    if len(np.unique(classes[training])) == 1:
        return np.full(len(classes), classes[training][0])
    spread = features[training].std(0)
    scaled = (features - features[training].mean(0)) / np.where(spread > 1e-12, spread, 1)
    return clone(classifier).fit(scaled[training], classes[training]).predict(scaled)
