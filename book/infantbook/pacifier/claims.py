"""What the self-exploration paper claims, and the criterion that decides each claim."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from infantbook.claims import Basis, Claim, Finding, above, below
from infantbook.pacifier import findings
from infantbook.pacifier.studies import Clusters, Mouth
from infantbook.pacifier.sweeps import (
    MAIN_EFFECT,
    FatigueOnMouth,
    MemoryAndNovelty,
    ReinforcementGrid,
    ReinforcementMemory,
    SelfSupervisedGrid,
)
from infantlib.pacifier.studies import Reinforcement, SelfSupervised

_PART = "self-exploration/"
_RELEASED: Basis = "released program"
_READINGS = " The mouth's pressure, the command, and a model with fatigue on the mouth must agree."
_ALL_INFANTS = " The published size counts as 0 the infants whom the table leaves out."
_HITS = " Hits just at the threshold and hits anywhere above it must agree."
_BOTH_GRIDS = (SelfSupervisedGrid, ReinforcementGrid)


def _for_each_learner(
    number: str, text: str, where: str, criterion: str, test: Callable[[str, pd.DataFrame], Finding]
) -> tuple[Claim, Claim]:
    chapter = _PART + "comparisons"
    return (
        Claim(
            f"{number}-SSL",
            f"SSL: {text}",
            where,
            _RELEASED,
            criterion,
            chapter,
            (SelfSupervised,),
            partial(test, "SSL"),
        ),
        _about_rl(f"{number}-RL", f"RL: {text}", where, criterion, partial(test, "RL")),
    )


def _about_rl(number: str, text: str, where: str, criterion: str, test: Callable[[pd.DataFrame], Finding]) -> Claim:
    studies, agreed = (Reinforcement, FatigueOnMouth), partial(findings.in_each_reading, test)
    return Claim(number, text, where, "calibrated", criterion + _READINGS, _PART + "comparisons", studies, agreed)


def _between_learners(
    number: str, text: str, criterion: str, test: Callable[[pd.DataFrame, pd.DataFrame], Finding]
) -> Claim:
    def agreed(ssl: pd.DataFrame, rl: pd.DataFrame, on_mouth: pd.DataFrame) -> Finding:
        return findings.in_each_reading(partial(test, ssl), rl, on_mouth)

    studies = (SelfSupervised, Reinforcement, FatigueOnMouth)
    return Claim(number, text, "III-C", "calibrated", criterion + _READINGS, _PART + "comparisons", studies, agreed)


_MEMORY = "memory, with novelty held fixed, produces the age difference in just-at-threshold pressures."
_MEMORY_CRITERION = (
    "At novelty 0 and again at novelty 1, memory 5 gives a larger just-at-threshold A − N than memory 1, "
    "by about the published age difference."
)
_STRONGEST = (
    "Over the grid at fatigue 0, each named correlation has the published sign and about its size, "
    "and is stronger than every other." + _HITS
)

# fmt: off
CLAIMS: tuple[Claim, ...] = (
    Claim(
        "S1", "The mouth turns stepped commands into smooth sucks that reach the command.", "Fig. 1b", _RELEASED,
        "A mouth's peaks are on average within 10% of their commands, and no change within 0.1 s is half as large as "
        "the command's step.",
        _PART + "mouth", (Mouth,), findings.mouth_follows, "of the command", "fig-1b",
    ),
    *_for_each_learner(
        "S2", "activity changes from B1 to E1 more in two-month-olds.", "Table I",
        "The size of E1 − B1 is larger in two-month-olds than in newborns, with order as a factor.",
        partial(findings.larger_at_two_months, "e1_minus_b1"),
    ),
    *_for_each_learner(
        "S3", "activity differs between analog and non-analog more in two-month-olds.", "Table I",
        "The size of N − A is larger in two-month-olds than in newborns, with order as a factor.",
        partial(findings.larger_at_two_months, "n_minus_a"),
    ),
    *_for_each_learner(
        "S4", "in two-month-olds, whether analog or non-analog activity is higher depends on the order.", "III-A",
        "N − A is above 0 in one order and below 0 in the other.",
        lambda _, table: findings.direction_depends_on_order(table),
    ),
    *_for_each_learner(
        "S5", "two-month-olds show an extinction burst, larger than newborns'.", "Table I",
        "Activity after the sound stops minus before is above 0 in two-month-olds, and above newborns'." + _ALL_INFANTS,
        partial(findings.present_and_larger, findings.BURST),
    ),
    *_for_each_learner(
        "S6", "high-amplitude pressures rise from B1 to E1, more in two-month-olds.", "Table II",
        "High-amplitude steps per 90 s, E1 − B1, are above 0 in two-month-olds, and above newborns'." + _ALL_INFANTS,
        partial(findings.present_and_larger, "high_e1_minus_b1"),
    ),
    *_for_each_learner(
        "S7", "just-at-threshold pressures are more frequent in analog, more so in two-month-olds.", "Table II",
        "Just-at-threshold steps per 180 s, A − N, are above 0 in two-month-olds, and above newborns'." + _ALL_INFANTS,
        partial(findings.present_and_larger, MAIN_EFFECT),
    ),
    *_for_each_learner(
        "S8", "two-month-olds' amplitude above threshold is lower in analog.", "Table II",
        "Mean pressure above the threshold, N − A, is above 0 over all two-month-olds." + _ALL_INFANTS,
        partial(findings.present_at_two_months, "amplitude_n_minus_a"),
    ),
    Claim(
        "S9-SSL", f"SSL: {_MEMORY}", "II-E, IV", _RELEASED, _MEMORY_CRITERION,
        _PART + "audit", (MemoryAndNovelty,), partial(findings.memory_makes_the_difference, "SSL"),
    ),
    Claim(
        "S9-RL", f"RL: {_MEMORY}", "II-E, IV", "our reconstruction",
        _MEMORY_CRITERION + " The mouth's pressure and the command must agree.",
        _PART + "audit", (ReinforcementMemory,),
        lambda rl: findings.under(findings.on_both_signals(partial(findings.memory_makes_the_difference, "RL"), rl)),
    ),
    Claim(
        "S10", "SSL newborns show no change from B1 to E1, nor between conditions.", "III-A", _RELEASED,
        "The sizes of E1 − B1 and of N − A are each under a quarter of the published two-month size.",
        _PART + "comparisons", (SelfSupervised,), findings.newborns_do_not_change,
    ),
    Claim(
        "S11", "SSL two-month-olds who start with analog fall into three clusters.", "Fig. 4a", _RELEASED,
        "Over many groups of the paper's size, the mean number of clusters that our rule finds is within a half of "
        "three. Counting atypical runs as clusters and leaving them out must agree.",
        _PART + "self-supervised", (Clusters,), findings.three_clusters,
    ),
    Claim(
        "S12", "SSL: motor noise and memory correlate most with the difference in threshold hits.", "II-E", _RELEASED,
        _STRONGEST, _PART + "factors", (SelfSupervisedGrid,), partial(findings.strongest_correlations, "SSL"),
    ),
    Claim(
        "S13",
        "RL: novelty (negatively), memory and sensory noise correlate most with the difference in threshold hits.",
        "II-E",
        "calibrated", _STRONGEST + " So must the mouth's pressure and the command.",
        _PART + "factors", (ReinforcementGrid,), partial(findings.strongest_correlations, "RL"),
    ),
    Claim(
        "S14", "Novelty raises the total of threshold hits in SSL and lowers it in RL.", "II-E", "our reconstruction",
        "Over the grids at fatigue 0, novelty's correlation with the total is above 0 in SSL and below 0 in RL."
        + _HITS + " So must RL's pressure and command.",
        _PART + "factors", _BOTH_GRIDS, partial(findings.changes_total_hits, "novelty", above),
    ),
    Claim(
        "S15", "RL learns more slowly than SSL over equal steps.", "II-D", "our reconstruction",
        "RL newborns take longer than SSL newborns to come within twice the best constant command's distance from "
        "their habit: the ratio is above 1, counted in updates and in steps.",
        _PART + "reinforcement", (SelfSupervised, Reinforcement), findings.rl_is_slower,
    ),
    _between_learners(
        "S16", "SSL separates the ages better than RL.",
        "The age difference in standard deviations, whatever its direction, averaged over the six comparisons, is "
        "larger in SSL (bootstrap over infants).",
        findings.ssl_separates_better,
    ),
    _between_learners(
        "S17", "RL's extinction burst is larger and more reliable than SSL's.",
        "In two-month-olds, the mean burst and the share of infants with one are both larger in RL, and RL's "
        "burst is above 0." + _ALL_INFANTS,
        findings.rl_bursts_more,
    ),
    Claim(
        "S18", "SSL: the clusters appear mostly in runs that start with analog.", "III-A", _RELEASED,
        "Over many groups of the paper's size, more clusters are found in those that start with analog.",
        _PART + "self-supervised", (Clusters,), findings.more_clusters_after_analog,
    ),
    Claim(
        "S19", "SSL: two-month-olds show a burst when the last sound phase is analog.", "III-A", _RELEASED,
        "The burst is above 0 after an analog phase, and larger than after a non-analog one.",
        _PART + "comparisons", (SelfSupervised,), findings.burst_follows_analog,
    ),
    _about_rl(
        "S20", "RL newborns also change from B1 to E1, and between conditions.", "III-A",
        "In newborns, E1 − B1 and N − A each have the published sign and about its size.", findings.newborns_change,
    ),
    _about_rl(
        "S21", "RL: the difference in amplitude above threshold is larger in newborns.", "III-B",
        "The size of N − A in mean pressure above the threshold, whatever its sign, is smaller in two-month-olds than "
        "in newborns." + _ALL_INFANTS,
        findings.amplitude_differs_more_in_newborns,
    ),
    Claim(
        "S22", "A preference for novelty is needed in SSL but not in RL.", "IV", "our reconstruction",
        "In SSL at memory 5, novelty adds to the just-at-threshold A − N. In RL, memory adds to it without novelty. "
        "RL's pressure and command must agree.",
        _PART + "audit", (MemoryAndNovelty, ReinforcementMemory), findings.only_ssl_needs_novelty,
    ),
    Claim(
        "S23", "Noise hinders both learners from approaching the threshold.", "II-E", "our reconstruction",
        "Over the grids at fatigue 0, motor noise's correlation with the total of hits is below 0 in both learners."
        + _HITS + " So must RL's pressure and command.",
        _PART + "factors", _BOTH_GRIDS, partial(findings.changes_total_hits, "motor_noise", below),
    ),
)
# fmt: on
BY_ID = {claim.id: claim for claim in CLAIMS}


def in_chapter(name: str) -> tuple[Claim, ...]:
    """The claims that one chapter decides, such as ``"audit"``."""
    return tuple(claim for claim in CLAIMS if claim.chapter == _PART + name)
