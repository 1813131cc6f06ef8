"""What the first paper's claims share: units, margins, and the readings that its text leaves open."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import pandas as pd

from infantbook.claims import FEWEST_UNITS, Finding, every, under, untested
from infantbook.pacifier.tables import published_size
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.summary import on_other_signal

BURST = "post_minus_pre"
SIZES = ("e1_minus_b1", "n_minus_a")
"""The comparisons that the paper treats as changes in either direction."""

FROM_SUB_ROWS = " The published size is printed nowhere: we work it out from the table's rows for each sign."
FROM_ONE_ROW = (
    " The published size is printed nowhere: we work it out from the table's row for one sign, "
    "and count the infants whom that leaves out as 0."
)
TWO_SIGNALS = " RL is measured on the mouth's pressure, as the text has it. Its command is another reading."
THREE_READINGS = (
    " The reading closest to the text decides: RL's fatigue is on its command, and the mouth's pressure is measured. "
    "The others have both on the command, or both on the pressure."
)


def unit_of(comparison: str) -> str:
    return COMPARISONS[comparison].unit("model units")


def margin(comparison: str, learner: str) -> float:
    """A difference under a quarter of the published two-month effect counts as none."""
    return published_size(comparison, learner, "2mo") / 4


def published_age_gap(comparison: str, learner: str) -> float:
    return published_size(comparison, learner, "2mo") - published_size(comparison, learner, "0mo")


def on_both_signals(test: Callable[[pd.DataFrame], Finding], table: pd.DataFrame) -> dict[str, Finding]:
    return {f"measured on the {own['measured'].iloc[0]}": test(own) for own in (table, on_other_signal(table))}


def in_each_reading(test: Callable[[pd.DataFrame], Finding], rl: pd.DataFrame, on_mouth: pd.DataFrame) -> Finding:
    """A claim about the reinforcement learner, under ``THREE_READINGS``."""
    return under(on_both_signals(test, rl) | {"with fatigue on the mouth": test(on_mouth)})


def with_shortfall(finding: Finding, units: str, *bounds: float) -> Finding:
    """Where only a wide interval is in the way, say how many ``units`` it would take to clear the nearest bound."""
    ours = finding.ours
    if finding.verdict != "inconclusive" or ours.n < FEWEST_UNITS or not ours.low < ours.high:
        return finding
    bound = min(bounds, key=lambda each: abs(each - ours.value))
    reach, gap = ours.high - ours.value if bound > ours.value else ours.value - ours.low, abs(bound - ours.value)
    needed = f"about {math.ceil(ours.n * (reach / gap) ** 2):,}" if reach < 10 * gap else f"over {100 * ours.n:,}"
    lack = f"There are too few {units}: {ours.n}. If the estimate stayed where it is, a verdict would take {needed}."
    return replace(finding, why=lack)


def jointly(conditions: Mapping[str, Finding]) -> Finding:
    """Conditions that mean nothing apart. The weakest decides, so their claim never holds in part."""
    found = every(conditions)
    if found.verdict != "in part":
        return found
    return replace(found, verdict="fails" if any(x.verdict == "fails" for x in conditions.values()) else "inconclusive")


def in_both_learners(parts: Mapping[str, Finding]) -> Finding:
    """A claim that contrasts the learners, which one learner's runs cannot decide even in part."""
    for name, part in parts.items():
        if part.ours.n < FEWEST_UNITS:
            return replace(untested(f"Shown: {name}. {part.why}", part.ours), parts=parts)
    return every(parts)
