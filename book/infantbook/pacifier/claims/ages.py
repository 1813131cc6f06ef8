"""The claims of Tables I and II, on how the two ages differ. Most are made of each learner."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from infantbook.claims import Claim, Finding, above, below, every
from infantbook.pacifier.claims.rules import (
    BURST,
    FROM_ONE_ROW,
    FROM_SUB_ROWS,
    SIZES,
    THREE_READINGS,
    in_each_reading,
    jointly,
    margin,
    published_age_gap,
    unit_of,
)
from infantbook.pacifier.sweeps import MAIN_EFFECT, FatigueOnMouth
from infantbook.pacifier.tables import published_size
from infantlib.pacifier.effects import AGES, in_age, interaction
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.protocol import ORDERS
from infantlib.pacifier.studies import Reinforcement, SelfSupervised

CHAPTER = "self-exploration/comparisons"


def _about_rl(
    id: str, text: str, where: str, criterion: str, test: Callable[[pd.DataFrame], Finding], unit: str, figure: str
) -> Claim:
    needs, decide = (Reinforcement, FatigueOnMouth), partial(in_each_reading, test)
    return Claim(id, text, where, "calibrated", criterion + THREE_READINGS, CHAPTER, needs, decide, unit, figure)


def _for_each_learner(
    id: str,
    text: str,
    where: str,
    criterion: str,
    test: Callable[[str, str, pd.DataFrame], Finding],
    comparison: str,
    figure: str,
) -> tuple[Claim, Claim]:
    unit, (ssl, rl) = unit_of(comparison), (partial(test, comparison, learner) for learner in ("SSL", "RL"))
    needs = (SelfSupervised,)
    return (
        Claim(f"{id}-SSL", f"SSL: {text}", where, "released program", criterion, CHAPTER, needs, ssl, unit, figure),
        _about_rl(f"{id}-RL", f"RL: {text}", where, criterion, rl, unit, figure),
    )


def larger_at_two_months(comparison: str, learner: str, table: pd.DataFrame) -> Finding:
    ours = interaction(table, comparison, size=comparison in SIZES, groups=AGES)
    published = published_age_gap(comparison, learner)
    return above(ours, published=published, margin=margin(comparison, learner), unit=unit_of(comparison))


S2 = _for_each_learner(
    "S2",
    "activity changes from B1 to E1 more in two-month-olds.",
    where="Table I",
    criterion="The size of E1 − B1 is larger in two-month-olds than in newborns, with order as a factor."
    + FROM_SUB_ROWS,
    test=larger_at_two_months,
    comparison="e1_minus_b1",
    figure="across-infants",
)
S3 = _for_each_learner(
    "S3",
    "activity differs between analog and non-analog more in two-month-olds.",
    where="Table I",
    criterion="The size of N − A is larger in two-month-olds than in newborns, with order as a factor." + FROM_SUB_ROWS,
    test=larger_at_two_months,
    comparison="n_minus_a",
    figure="across-infants",
)


def direction_depends_on_order(comparison: str, _learner: str, table: pd.DataFrame) -> Finding:
    means = {first: in_age(table[table["first"] == first], comparison, "2mo") for first in ORDERS}
    lower, higher = sorted(means, key=lambda first: means[first].value)
    return jointly(
        {
            f"below 0 with {lower} first": below(means[lower], unit=unit_of(comparison)),
            f"above 0 with {higher} first": above(means[higher], unit=unit_of(comparison)),
        }
    )


S4 = _for_each_learner(
    "S4",
    "in two-month-olds, whether analog or non-analog activity is higher depends on the order.",
    where="III-A",
    criterion="N − A is above 0 in one order and below 0 in the other. It takes both.",
    test=direction_depends_on_order,
    comparison="n_minus_a",
    figure="activity",
)


def present_at_two_months(comparison: str, learner: str, table: pd.DataFrame) -> Finding:
    ours, published = in_age(table, comparison, "2mo"), published_size(comparison, learner, "2mo")
    return above(ours, published=published, margin=margin(comparison, learner), unit=unit_of(comparison))


def present_and_larger(comparison: str, learner: str, table: pd.DataFrame) -> Finding:
    return every(
        {
            "two-month-olds minus newborns": larger_at_two_months(comparison, learner, table),
            "two-month-olds": present_at_two_months(comparison, learner, table),
        }
    )


S5 = _for_each_learner(
    "S5",
    "two-month-olds show an extinction burst, larger than newborns'.",
    where="Table I",
    criterion="Activity after the sound stops minus before is above 0 in two-month-olds, and above newborns'."
    + FROM_ONE_ROW,
    test=present_and_larger,
    comparison=BURST,
    figure="extinction-burst",
)
S6 = _for_each_learner(
    "S6",
    "high-amplitude pressures rise from B1 to E1, more in two-month-olds.",
    where="Table II",
    criterion="High-amplitude steps, E1 − B1, are above 0 in two-month-olds, and above newborns'." + FROM_ONE_ROW,
    test=present_and_larger,
    comparison="high_e1_minus_b1",
    figure="three-findings",
)
S7 = _for_each_learner(
    "S7",
    "just-at-threshold pressures are more frequent in analog, more so in two-month-olds.",
    where="Table II",
    criterion="Just-at-threshold steps, A − N, are above 0 in two-month-olds, and above newborns'." + FROM_ONE_ROW,
    test=present_and_larger,
    comparison=MAIN_EFFECT,
    figure="three-findings",
)
S8 = _for_each_learner(
    "S8",
    "two-month-olds' amplitude above threshold is lower in analog.",
    where="Table II",
    criterion="Mean pressure above the threshold, N − A, is above 0 over all two-month-olds." + FROM_ONE_ROW,
    test=present_at_two_months,
    comparison="amplitude_n_minus_a",
    figure="three-findings",
)


def newborns_change(table: pd.DataFrame) -> Finding:
    parts = {}
    for name in SIZES:
        published = published_size(name, "RL", "0mo", signed=True)
        side = above if published > 0 else below
        parts[COMPARISONS[name].title] = side(in_age(table, name, "0mo"), published=published, unit=unit_of(name))
    return every(parts)


S20 = _about_rl(
    "S20",
    "RL newborns also change from B1 to E1, and between conditions.",
    where="III-A",
    criterion="In newborns, E1 − B1 and N − A each have the published sign and about its size. "
    "The published means are worked out from the table's rows for each sign.",
    test=newborns_change,
    unit="model units",
    figure="activity",
)


def amplitude_differs_more_in_newborns(table: pd.DataFrame) -> Finding:
    name = "amplitude_n_minus_a"
    ours = interaction(table, name, size=True, groups=AGES)
    return below(ours, published=published_age_gap(name, "RL"), margin=margin(name, "RL"), unit=unit_of(name))


S21 = _about_rl(
    "S21",
    "RL: the difference in amplitude above threshold is larger in newborns.",
    where="III-B",
    criterion="The size of N − A in mean pressure above the threshold, whatever its sign, is smaller in "
    "two-month-olds than in newborns." + FROM_ONE_ROW,
    test=amplitude_differs_more_in_newborns,
    unit="model units",
    figure="three-findings",
)

CLAIMS = (*S2, *S3, *S4, *S5, *S6, *S7, *S8, S20, S21)
