"""Tests across infants, on the table of per-infant measures.

Each measure is already a difference between two conditions within an infant, so the effect of age on it is the
age × condition interaction. Order is a factor: each order has equal weight, and its own spread. An infant who lacks a
measure (no amplitude without crossing the threshold) is left out of that measure alone.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from infantlib.pacifier import infant
from infantlib.pacifier.measures import COMPARISONS
from infantlib.statistics import Estimate, contrast, difference

AGES = tuple(infant.AGES)
NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan, 0)


def _scores(measures: pd.DataFrame, column: str, size: bool, by: str) -> pd.DataFrame:
    score = measures[column].abs() if size else measures[column]
    return pd.DataFrame({"group": measures[by], "first": measures["first"], "score": score}).dropna()


def _over_orders(scores: pd.DataFrame, weights: dict[str, float]) -> Estimate:
    """A weighted sum of groups' means, averaged over the orders that they all have. ``n`` is the smallest group."""
    cells = {key: cell["score"] for key, cell in scores.groupby(["group", "first"], observed=True)}
    orders = [order for order in scores["first"].unique() if all((group, order) in cells for group in weights)]
    if not orders:
        return NO_ESTIMATE
    keys = [(group, order) for group in weights for order in orders]
    result = contrast([cells[key] for key in keys], [weights[group] / len(orders) for group, _ in keys])
    infants = min(sum(len(cells[group, order]) for order in orders) for group in weights)
    return Estimate(result.value, result.low, result.high, infants)


def interaction(
    measures: pd.DataFrame, column: str, size: bool = False, *, by: str = "age", groups: Sequence[str] = AGES
) -> Estimate:
    """The second group's mean minus the first's. ``size`` compares absolute values, whatever their direction."""
    return _over_orders(_scores(measures, column, size, by), {groups[1]: 1, groups[0]: -1})


def in_age(measures: pd.DataFrame, column: str, age: str, size: bool = False, *, by: str = "age") -> Estimate:
    """The mean in one group."""
    return _over_orders(_scores(measures, column, size, by), {age: 1})


def order_effect(measures: pd.DataFrame, column: str, age: str, *, by: str = "age") -> Estimate:
    """In one group, infants who heard analog first minus those who heard non-analog first."""
    scores = _scores(measures[measures[by] == age], column, False, by)
    return difference(*(scores.loc[scores["first"] == order, "score"] for order in ("analog", "non-analog")))


def effect_size(
    measures: pd.DataFrame, column: str, size: bool = False, *, by: str = "age", groups: Sequence[str] = AGES
) -> Estimate:
    """Hedges' g for the second group against the first: their difference, in standard deviations between infants."""
    import pingouin

    scores = _scores(measures, column, size, by)
    first, second = (scores.loc[scores["group"] == group, "score"].to_numpy() for group in groups)
    if min(len(first), len(second)) < 2 or np.ptp(first) + np.ptp(second) == 0:
        return NO_ESTIMATE
    g = pingouin.compute_effsize(second, first, eftype="hedges")
    low, high = pingouin.compute_esci(g, nx=len(second), ny=len(first), eftype="cohen", decimals=12)
    return Estimate(float(g), float(low), float(high), min(len(first), len(second)))


def anova(measures: pd.DataFrame, column: str, size: bool = False, *, by: str = "age") -> pd.DataFrame:
    """Group × order analysis of variance: ``F``, ``p`` and ``eta_squared`` (partial) for each term.

    Order is dropped unless every group has every order. Terms that the data cannot support are NaN.
    """
    import pingouin

    terms = {"group": "group", "first": "order", "group * first": "group × order"}
    table = pd.DataFrame(index=list(terms), columns=["F", "p_unc", "np2"], dtype=float)
    scores = _scores(measures, column, size, by).astype({"group": str, "first": str})
    counts = pd.crosstab(scores["group"], scores["first"])
    factors = ["group", "first"] if counts.shape[1] > 1 and counts.all(axis=None) else ["group"]
    if len(counts) > 1 and scores.groupby(factors)["score"].nunique().max() > 1:
        fitted = pingouin.anova(scores, dv="score", between=factors, ss_type=3, detailed=True)
        table = fitted.rename(columns={"p-unc": "p_unc"}).set_index("Source").reindex_like(table)
    return table.rename(index=terms, columns={"p_unc": "p", "np2": "eta_squared"})


def across_infants(
    measures: pd.DataFrame,
    sizes: Iterable[str] = ("e1_minus_b1", "n_minus_a"),
    *,
    by: str = "age",
    groups: Sequence[str] = AGES,
) -> pd.DataFrame:
    """Every comparison between two groups, a row each. Those in ``sizes`` are also tested as absolute values.

    ``p``, ``p_order`` and ``p_group_by_order`` are the three terms of :func:`anova`. Each has Holm's correction for
    the rows of this table, and ``p_uncorrected`` has none. An order that only one group has is left out, since it
    would pass for a difference between the groups.
    """
    import pingouin

    measures = measures[measures[by].isin(groups)]
    rows = []
    for name, size in [(name, size) for name in COMPARISONS for size in (False, True) if not size or name in sizes]:
        shared = measures.dropna(subset=name).groupby("first").filter(lambda order: order[by].nunique() == 2)
        terms, shown = anova(shared, name, size, by=by), shared if len(shared) else measures
        rows.append(
            {
                "comparison": name,
                "size": size,
                "first_group": in_age(shown, name, groups[0], size, by=by),
                "second_group": in_age(shown, name, groups[1], size, by=by),
                "interaction": interaction(shared, name, size, by=by, groups=groups),
                "hedges_g": effect_size(shared, name, size, by=by, groups=groups),
                **terms.loc["group"].to_dict(),
                "p_uncorrected": terms.loc["group", "p"],
                "p_order": terms.loc["order", "p"],
                "p_group_by_order": terms.loc["group × order", "p"],
            }
        )
    table = pd.DataFrame(rows)
    for column in ("p", "p_order", "p_group_by_order"):
        table[column] = pingouin.multicomp(table[column].to_numpy(float), method="holm")[1]
    return table
