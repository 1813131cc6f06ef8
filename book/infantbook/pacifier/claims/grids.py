"""The claims of section II-E, on which factors correlate with threshold hits over a grid of settings."""

import math
from collections.abc import Callable
from functools import partial

import pandas as pd

from infantbook.claims import Claim, Finding, above, below, every, under, untested
from infantbook.pacifier.claims.rules import in_both_learners, jointly
from infantbook.pacifier.hits import hits_by_setting
from infantbook.pacifier.sweeps import CORRELATED, ReinforcementGrid, SelfSupervisedGrid
from infantbook.pacifier.tables import published_correlations
from infantlib.pacifier.protocol import Measured
from infantlib.statistics import Estimate, correlation

CHAPTER, UNIT = "self-exploration/factors", "as Pearson's r"
SESSION_STEPS = 6 * 900
"""One of the paper's sessions."""
READINGS: dict[str, tuple[Measured, str]] = {
    "as in the authors' script": ("pressure", "just_at_threshold"),
    "on the command": ("command", "just_at_threshold"),
    "any step above the threshold": ("pressure", "above_threshold"),
    "any command above the threshold": ("command", "above_threshold"),
}
_AS_IN_THE_SCRIPT = (
    " As in the authors' analysis script, each setting counts once, and a hit is a step of the mouth's pressure just "
    "at the threshold. Other readings take the command, or any step above the threshold."
)


def _in_each_reading(test: Callable[..., Finding], *grids: pd.DataFrame) -> dict[str, Finding]:
    rested = [grid[grid["fatigue"] == 0] for grid in grids]
    return {name: test(*(hits_by_setting(grid, *reading) for grid in rested)) for name, reading in READINGS.items()}


def _with_rl(test: Callable[..., Finding], rl: pd.DataFrame, *others: pd.DataFrame) -> Finding:
    """A grid has many infants however short their lives, so their number does not show that it was cut short."""
    if (lived := rl["steps_lived"].min()) < SESSION_STEPS:
        return untested(f"These RL infants lived for {lived:,} steps, and one session has {SESSION_STEPS:,}.")
    return under(_in_each_reading(test, rl, *others))


def _lead(one: Estimate, other: Estimate) -> Estimate:
    """How much stronger one correlation is than another. In a full grid the two are nearly independent."""
    value = abs(one.value) - abs(other.value)
    half_width = math.hypot(one.high - one.low, other.high - other.low) / 2
    return Estimate(value, value - half_width, value + half_width, one.n)


def named_factors_lead(learner: str, rows: pd.DataFrame, signed: bool = True) -> Finding:
    ours = {factor: correlation(rows[factor], rows["analog_minus_non_analog"]) for factor in CORRELATED}
    if not signed:
        ours = {factor: r.map(lambda x: -x) if r.value < 0 else r for factor, r in ours.items()}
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


def ssl_factors_lead(ssl: pd.DataFrame) -> Finding:
    unsigned = named_factors_lead("SSL", hits_by_setting(ssl[ssl["fatigue"] == 0]), signed=False)
    return under(_in_each_reading(partial(named_factors_lead, "SSL"), ssl) | {"without the signs": unsigned})


_STRONGEST = (
    "Each named factor is a part. Over the grid at fatigue 0, its correlation has the published sign and about its "
    "size, and is stronger than that of any factor not named." + _AS_IN_THE_SCRIPT
)
S12 = Claim(
    "S12",
    "SSL: motor noise and memory correlate most with the difference in threshold hits.",
    where="II-E",
    basis="released program",
    criterion=_STRONGEST + " One more supposes that the paper left out the signs.",
    chapter=CHAPTER,
    needs=(SelfSupervisedGrid,),
    test=ssl_factors_lead,
    unit=UNIT,
    figure="correlations",
)
S13 = Claim(
    "S13",
    "RL: novelty (negatively), memory and sensory noise correlate most with the difference in threshold hits.",
    where="II-E",
    basis="calibrated",
    criterion=_STRONGEST,
    chapter=CHAPTER,
    needs=(ReinforcementGrid,),
    test=partial(_with_rl, partial(named_factors_lead, "RL")),
    unit=UNIT,
    figure="correlations",
)


def changes_total_hits(factor: str, in_ssl: Callable[..., Finding], ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    """The factor lowers the total in the reinforcement learner, and ``in_ssl`` judges the other's correlation."""

    def test(*grids: pd.DataFrame) -> Finding:
        rl_r, ssl_r = (correlation(rows[factor], rows["all_hits"]) for rows in grids)
        return in_both_learners({"SSL": in_ssl(ssl_r, unit=UNIT), "RL": below(rl_r, unit=UNIT)})

    return _with_rl(test, rl, ssl)


S14 = Claim(
    "S14",
    "Novelty raises the total of threshold hits in SSL and lowers it in RL.",
    where="II-E",
    basis="our reconstruction",
    criterion="Over the grids at fatigue 0, novelty's correlation with the total is above 0 in SSL and below 0 in RL."
    + _AS_IN_THE_SCRIPT,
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
    "learners." + _AS_IN_THE_SCRIPT,
    chapter=CHAPTER,
    needs=(SelfSupervisedGrid, ReinforcementGrid),
    test=partial(changes_total_hits, "motor_noise", below),
    unit=UNIT,
    figure="total-hits",
)

CLAIMS = (S12, S13, S14, S23)
