"""The claims of section II-E, on which factors correlate with threshold hits over a grid of settings."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from infantbook.claims import Claim, Finding, above, below, every, under, untested
from infantbook.pacifier.claims.rules import TWO_SIGNALS, in_both_learners, jointly
from infantbook.pacifier.sweeps import CORRELATED, ReinforcementGrid, SelfSupervisedGrid
from infantbook.pacifier.tables import published_correlations
from infantlib.pacifier.summary import on_other_signal
from infantlib.statistics import Estimate, correlation

CHAPTER, UNIT = "self-exploration/factors", "as Pearson's r"
SESSION_STEPS = 6 * 900
"""One of the paper's sessions."""
HITS = ("just_at_threshold", "above_threshold")
_TWO_HITS = " A hit is a step just at the threshold, as in Table II. Another reading counts any step above it."


def _correlation(table: pd.DataFrame, factor: str, outcome: str) -> Estimate:
    rested = table[table["fatigue"] == 0]
    return correlation(rested[factor], rested[outcome])


def _for_each_hit(test: Callable[[pd.DataFrame, str], Finding], tables: Sequence[pd.DataFrame]) -> Finding:
    return under(
        {f"{own['measured'].iloc[0]}, {hit.replace('_', ' ')}": test(own, hit) for own in tables for hit in HITS}
    )


def _in_rl(test: Callable[[pd.DataFrame, str], Finding], rl: pd.DataFrame) -> Finding:
    """A grid has many infants however short their lives, so their number does not show that it was cut short."""
    if (lived := rl["steps_lived"].min()) < SESSION_STEPS:
        return untested(f"These RL infants lived for {lived:,} steps, and one session has {SESSION_STEPS:,}.")
    return _for_each_hit(test, (rl, on_other_signal(rl)))


def _lead(one: Estimate, other: Estimate) -> Estimate:
    """How much stronger one correlation is than another. In a full grid the two are nearly independent."""
    value = abs(one.value) - abs(other.value)
    half_width = math.hypot(one.high - one.low, other.high - other.low) / 2
    return Estimate(value, value - half_width, value + half_width, one.n)


def named_factors_lead(learner: str, table: pd.DataFrame, hit: str) -> Finding:
    ours = {factor: _correlation(table, factor, f"{hit}_a_minus_n") for factor in CORRELATED}
    named, parts = published_correlations(learner), {}
    rival = max((ours[factor] for factor in ours if factor not in named), key=lambda r: abs(r.value))
    for factor, published in named.items():
        side = above if published > 0 else below
        parts[factor.replace("_", " ")] = jointly(
            {
                "its correlation": side(ours[factor], published=published, unit=UNIT),
                "its lead": above(_lead(ours[factor], rival), unit="of lead in |r| over the factors not named"),
            }
        )
    return every(parts)


_STRONGEST = (
    "Each named factor is a part. Over the grid at fatigue 0, its correlation has the published sign and about its "
    "size, and is stronger than that of any factor not named." + _TWO_HITS
)
S12 = Claim(
    "S12",
    "SSL: motor noise and memory correlate most with the difference in threshold hits.",
    where="II-E",
    basis="released program",
    criterion=_STRONGEST,
    chapter=CHAPTER,
    needs=(SelfSupervisedGrid,),
    test=lambda ssl: _for_each_hit(partial(named_factors_lead, "SSL"), [ssl]),
    unit=UNIT,
    figure="correlations",
)
S13 = Claim(
    "S13",
    "RL: novelty (negatively), memory and sensory noise correlate most with the difference in threshold hits.",
    where="II-E",
    basis="calibrated",
    criterion=_STRONGEST + TWO_SIGNALS,
    chapter=CHAPTER,
    needs=(ReinforcementGrid,),
    test=partial(_in_rl, partial(named_factors_lead, "RL")),
    unit=UNIT,
    figure="correlations",
)


def changes_total_hits(factor: str, in_ssl: Callable[..., Finding], ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    """The factor lowers the total in the reinforcement learner, and ``in_ssl`` judges the other's correlation."""

    def test(own: pd.DataFrame, hit: str) -> Finding:
        ssl_r, rl_r = (_correlation(table, factor, f"{hit}_total") for table in (ssl, own))
        return in_both_learners({"SSL": in_ssl(ssl_r, unit=UNIT), "RL": below(rl_r, unit=UNIT)})

    return _in_rl(test, rl)


S14 = Claim(
    "S14",
    "Novelty raises the total of threshold hits in SSL and lowers it in RL.",
    where="II-E",
    basis="our reconstruction",
    criterion="Over the grids at fatigue 0, novelty's correlation with the total is above 0 in SSL and below 0 in RL."
    + _TWO_HITS
    + TWO_SIGNALS,
    chapter=CHAPTER,
    needs=(SelfSupervisedGrid, ReinforcementGrid),
    test=partial(changes_total_hits, "novelty", above),
    unit=UNIT,
    figure="total-hits",
)
S23 = Claim(
    "S23",
    "Noise hinders both learners from approaching the threshold.",
    where="II-E",
    basis="our reconstruction",
    criterion="Over the grids at fatigue 0, motor noise's correlation with the total of hits is below 0 in both "
    "learners." + _TWO_HITS + TWO_SIGNALS,
    chapter=CHAPTER,
    needs=(SelfSupervisedGrid, ReinforcementGrid),
    test=partial(changes_total_hits, "motor_noise", below),
    unit=UNIT,
    figure="total-hits",
)

CLAIMS = (S12, S13, S14, S23)
