"""Reading the grid of factors: the paper's correlations, and the interactions that they hide."""

import math
from itertools import combinations, product

import numpy as np
import pandas as pd

from infantbook.pacifier.sweeps import GRID, MAIN_EFFECT
from infantbook.published import published
from infantlib.pacifier.summary import on_other_signal
from infantlib.statistics import Estimate, correlation

HITS = ("just_at_threshold", "above_threshold")
"""Two readings of the paper's "threshold hits". The first is the measure of its Table II."""
LEARNING_FACTORS = tuple(name for name in GRID if name not in ("fatigue", "strength"))
"""The factors that the paper correlates."""


def words(name: str) -> str:
    return name.replace("_", " ")


def without_fatigue(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["fatigue"] == 0]


def correlations(table: pd.DataFrame, column: str = MAIN_EFFECT) -> dict[str, Estimate]:
    """Pearson's r between each factor and a measure, over the cells with no fatigue, as the paper takes it."""
    rested = without_fatigue(table)
    return {factor: correlation(rested[factor], rested[column]) for factor in LEARNING_FACTORS}


def other_outcomes(table: pd.DataFrame) -> pd.DataFrame:
    """The correlations at fatigue 0 for every outcome that "the difference of threshold hits" might mean."""
    rows = {}
    for own, hit, size in product((table, on_other_signal(table)), HITS, (False, True)):
        outcome = own[f"{hit}_a_minus_n"]
        name = f"{own['measured'].iloc[0].capitalize()} {words(hit)}, {'size of ' * size}A − N"
        rows[name] = correlations(own.assign(outcome=outcome.abs() if size else outcome), "outcome")
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Outcome")


def published_correlations(learner: str) -> dict[str, float]:
    own = published("pacifier-grid").query("model == @learner")
    return dict(zip(own["factor"], own["correlation"], strict=True))


def lead(one: Estimate, other: Estimate) -> Estimate:
    """How much stronger one correlation is than another. In a full grid the two are nearly independent."""
    value = abs(one.value) - abs(other.value)
    half_width = math.hypot(one.high - one.low, other.high - other.low) / 2
    return Estimate(value, value - half_width, value + half_width, one.n)


def variance_shares(table: pd.DataFrame, column: str = MAIN_EFFECT) -> pd.DataFrame:
    """The share of a measure's variance due to each factor, and to each pair beyond the two alone, largest first.

    ``chance`` is the share that a term with as many levels would get from noise. The grid must be full.
    """
    factors = [name for name in GRID if table[name].nunique() > 1]
    centred = table[column] - table[column].mean()
    total = centred.pow(2).sum() or np.nan
    explained = {
        names: centred.groupby([table[name] for name in names]).transform("mean").pow(2).sum() / total
        for size in (1, 2)
        for names in combinations(factors, size)
    }
    rows = [
        {
            "term": " × ".join(map(words, names)),
            "factors": names,
            "share": share - sum(explained[(name,)] for name in names if len(names) > 1),
            "chance": math.prod(table[name].nunique() - 1 for name in names) / (len(table) - 1),
        }
        for names, share in explained.items()
    ]
    return pd.DataFrame(rows).sort_values("share", ascending=False, ignore_index=True)
