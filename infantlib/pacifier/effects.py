"""Tests across infants, on the table of per-infant measures.

Each measure is already a difference between two conditions within an infant, so the effect of age on it is the
age × condition interaction. Order is a factor: each order has equal weight, and its own spread. An infant who lacks a
measure (no amplitude without crossing the threshold) is left out of that measure alone.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from infantlib.pacifier.measures import COMPARISONS
from infantlib.settings import SettingError, unknown_name
from infantlib.statistics import Estimate, contrast, difference

AGES = ("0mo", "2mo")
NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan, 0)
_DAYS_IN = {"d|days?": 1, "w|wks?|weeks?": 7, "m|mos?|months?": 365.25 / 12, "y|yrs?|years?": 365.25}


def _scores(measures: pd.DataFrame, column: str, size: bool, by: str) -> pd.DataFrame:
    score = measures[column].abs() if size else measures[column]
    return pd.DataFrame({"group": measures[by], "first": measures["first"], "score": score}).dropna()


def _age(group: Any) -> Any:
    """A number as it is, and a name such as "6wk" or "2 months" in days. None for any other name."""
    if not isinstance(group, str):
        return group
    for unit, days in {"": 1, **_DAYS_IN}.items():
        if found := re.fullmatch(rf"(\d+(?:\.\d+)?) ?(?:{unit})", group):
            return days * float(found[1])
    return None


def is_series(groups: Iterable[Any]) -> bool:
    """Whether these groups' names say which is older: all are numbers, or ages such as "6wk" and "2mo"."""
    return all(_age(group) is not None for group in groups)


def groups_in(table: pd.DataFrame, by: str = "age") -> list[Any]:
    """The groups that a label makes, in natural order: "6wk" comes before "2mo", and "2mo" before "10mo"."""

    def natural(group: Any) -> list[Any]:
        if (age := _age(group)) is not None:
            return ["", age, str(group)]
        return [float(part) if odd % 2 else part for odd, part in enumerate(re.split(r"(\d+(?:\.\d+)?)", group))]

    return sorted(table[by].dropna().unique().tolist(), key=natural)


def _pair(measures: pd.DataFrame, by: str, groups: Sequence[Any] | None) -> Sequence[Any]:
    if groups is not None:
        return groups
    present = groups_in(measures, by)
    if len(present) < 2 or set(AGES) <= set(present):
        return AGES
    if len(present) > 2:
        raise SettingError(f"{by} has {len(present)} groups. Name two with groups=, from {present}.")
    return present


def weighted_sum(
    measures: pd.DataFrame, column: str, weights: Mapping[Any, float], size: bool = False, *, by: str = "age"
) -> Estimate:
    """A weighted sum of groups' means, averaged over the orders that they all have. ``n`` is the smallest group."""
    scores = _scores(measures, column, size, by)
    cells = {key: cell["score"] for key, cell in scores.groupby(["group", "first"], observed=True)}
    orders = [order for order in scores["first"].unique() if all((group, order) in cells for group in weights)]
    if not orders:
        return NO_ESTIMATE
    keys = [(group, order) for group in weights for order in orders]
    result = contrast([cells[key] for key in keys], [weights[group] / len(orders) for group, _ in keys])
    infants = min(sum(len(cells[group, order]) for order in orders) for group in weights)
    return Estimate(result.value, result.low, result.high, infants)


def interaction(
    measures: pd.DataFrame, column: str, size: bool = False, *, by: str = "age", groups: Sequence[Any] | None = None
) -> Estimate:
    """The second group's mean minus the first's. ``size`` compares absolute values, whatever their direction.

    The groups default to the paper's two ages if the table has both, and otherwise to the two that it has.
    """
    first, second = _pair(measures, by, groups)
    return weighted_sum(measures, column, {second: 1, first: -1}, size, by=by)


def in_age(measures: pd.DataFrame, column: str, age: Any, size: bool = False, *, by: str = "age") -> Estimate:
    """The mean in one group."""
    return weighted_sum(measures, column, {age: 1}, size, by=by)


def overall(measures: pd.DataFrame, column: str, sign: int = 0) -> Estimate:
    """The mean of all these infants or, as in the paper's tables, of those whose difference has ``sign``.

    An order's weight is the share of its infants that are kept, so keeping them all gives :func:`in_age`'s estimate.
    """
    orders = [own for _, own in measures.dropna(subset=column).groupby("first", observed=True)[column]]
    kept = [(own[sign * own > 0] if sign else own, len(own)) for own in orders]
    kept = [(values, total) for values, total in kept if len(values)]
    if not kept:
        return NO_ESTIMATE
    shares = np.array([len(values) / total for values, total in kept])
    result = contrast([values for values, _ in kept], list(shares / shares.sum()))
    return Estimate(result.value, result.low, result.high, sum(len(values) for values, _ in kept))


def larger_change(
    measures: pd.DataFrame, column: str, start: Any, groups: Sequence[Any], size: bool = False, *, by: str = "age"
) -> Estimate:
    """How much further the second group's mean is from ``start``'s than the first group's is, in either direction.

    For two changes a and b, ``|a| − |b|`` is set by ``a − b`` and ``a + b``. The interval covers both of theirs.
    """
    first, second = groups
    apart = weighted_sum(measures, column, {second: 1, first: -1, start: 0}, size, by=by)
    total = weighted_sum(measures, column, {second: 1, first: 1, start: -2}, size, by=by)

    def lead(apart: float, total: float) -> float:
        return (abs(total + apart) - abs(total - apart)) / 2

    ends = [lead(*corner) for corner in product((apart.low, apart.high), (total.low, total.high))]
    return Estimate(lead(apart.value, total.value), float(np.min(ends)), float(np.max(ends)), total.n)


def order_effect(measures: pd.DataFrame, column: str, age: str, *, by: str = "age") -> Estimate:
    """In one group, infants who heard analog first minus those who heard non-analog first."""
    scores = _scores(measures[measures[by] == age], column, False, by)
    return difference(*(scores.loc[scores["first"] == order, "score"] for order in ("analog", "non-analog")))


def effect_size(
    measures: pd.DataFrame, column: str, size: bool = False, *, by: str = "age", groups: Sequence[Any] | None = None
) -> Estimate:
    """Hedges' g for the second group against the first: their difference, in standard deviations between infants."""
    import pingouin

    scores = _scores(measures, column, size, by)
    first, second = (scores.loc[scores["group"] == group, "score"].to_numpy() for group in _pair(measures, by, groups))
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
        table = fitted.set_index("Source").reindex_like(table)
    return table.rename(index=terms, columns={"p_unc": "p", "np2": "eta_squared"})


def _scored(sizes: Iterable[str]) -> list[tuple[str, bool]]:
    """Each comparison, and each of ``sizes`` again as an absolute value."""
    return [(name, size) for name in COMPARISONS for size in (False, True) if not size or name in sizes]


def across_ages(
    measures: pd.DataFrame,
    sizes: Iterable[str] = ("e1_minus_b1", "n_minus_a"),
    *,
    by: str = "age",
    groups: Iterable[Any] | None = None,
) -> pd.DataFrame:
    """A row for every comparison, and a column for each of one or more groups, with its :func:`in_age` estimate.

    Comparisons in ``sizes`` get a second row, as absolute values. The last column, ``trend``, is the rise of a straight
    line through the means from the first group to the last, taken as equally spaced. For two groups it is their
    :func:`interaction`. It needs their order, from names such as "6wk" and "2mo" or else from ``groups``, which may be
    a study's ``ages``. The intervals are not corrected for their number.
    """
    present = groups_in(measures, by)
    order = present if groups is None else list(groups)
    if absent := [group for group in order if group not in present]:
        raise unknown_name(by, absent[0], map(str, present))
    tests = _scored(sizes)
    columns = [pd.Series([in_age(measures, name, group, size, by=by) for name, size in tests]) for group in order]
    table = pd.concat(columns, axis=1, keys=order)
    if len(order) > 1 and (groups is not None or is_series(order)):
        places = np.linspace(-0.5, 0.5, len(order))
        weights = dict(zip(order, places / (places @ places), strict=True))
        trend = [weighted_sum(measures, name, weights, size, by=by) for name, size in tests]
        table.insert(len(order), "trend", pd.Series(trend), allow_duplicates=True)
    return table.set_axis(pd.MultiIndex.from_tuples(tests, names=["comparison", "size"]))


def across_infants(
    measures: pd.DataFrame,
    sizes: Iterable[str] = ("e1_minus_b1", "n_minus_a"),
    *,
    by: str = "age",
    groups: Sequence[Any] | None = None,
) -> pd.DataFrame:
    """A row for every comparison and every pair of ``groups``, which default to all that the table has.

    Comparisons in ``sizes`` are also tested as absolute values. ``pair`` names a row's first and second group.
    ``p``, ``p_order`` and ``p_group_by_order`` are the three terms of :func:`anova`. Each has Holm's correction for
    the rows of this table, and ``p_uncorrected`` has none. An order that only one group has is left out, since it
    would pass for a difference between the groups.
    """
    import pingouin

    groups = groups_in(measures, by) if groups is None else groups
    alone = AGES if set(groups) <= set(AGES) else (groups[0], None)  # one group, with nobody to compare it with
    rows = []
    for pair, (name, size) in product(list(combinations(groups, 2)) or [alone], _scored(sizes)):
        both = measures[measures[by].isin(pair)]
        shared = both.dropna(subset=name).groupby("first").filter(lambda order: order[by].nunique() == 2)
        terms, shown = anova(shared, name, size, by=by), shared if len(shared) else both
        rows.append(
            {
                "pair": pair,
                "comparison": name,
                "size": size,
                "first_group": in_age(shown, name, pair[0], size, by=by),
                "second_group": in_age(shown, name, pair[1], size, by=by),
                "interaction": interaction(shared, name, size, by=by, groups=pair),
                "hedges_g": effect_size(shared, name, size, by=by, groups=pair),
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
