"""How a test becomes a claim, and how a claim with several parts or readings is decided."""

from collections.abc import Callable, Iterable

import pandas as pd

from infantlib import statistics, style
from infantlib.attention.measures import LOSSES, Loss, summary
from infantlib.attention.signals import SIGNALS
from infantlib.attention.studies import Population
from infantbook.claims import Basis, Claim, Finding, agreed, weakest
from infantlib.study import Study

GAMMA = "gamma-progress"
BASELINES = tuple(name for name in SIGNALS if name != GAMMA)
SHARE_MARGIN = 0.05  # of gaze share: a smaller difference counts as none
EARLY, LATE = 1 / 8, 7 / 8  # diagnostic ages, as shares of a life

Test = Callable[[pd.DataFrame], Finding]


def claim(
    id: str,
    text: str,
    where: str,
    basis: Basis,
    criterion: str,
    chapter: str,
    study: type[Study] = Population,
    needs: Iterable[str] = (GAMMA,),
) -> Callable[[Test], Claim]:
    """Make a test into a claim. A reader may leave out a signal that it ``needs``; the claim is then inconclusive."""

    def register(test: Test) -> Claim:
        def guarded(table: pd.DataFrame) -> Finding:
            if absent := [style.label(signal) for signal in needs if signal not in set(table["signal"])]:
                return Finding(statistics.mean([]), "inconclusive", detail=f"Not run: {', '.join(absent)}.")
            return test(table)

        return Claim(id, text, where, basis, criterion, f"social-attention/{chapter}", (study,), guarded)

    return register


def every(parts: dict[str, Finding]) -> Finding:
    """The weakest part, with a count of the others."""
    name, found = weakest(parts)
    counts = pd.Series([part.verdict for part in parts.values()]).value_counts()
    tally = ", ".join(f"{verdict}: {count}" for verdict, count in counts.items())
    return found.explained(f"Shown: {name}. Of {len(parts)} parts, {tally}.")


def closest_first(parts: dict[str, Finding]) -> dict[str, Finding]:
    return dict(sorted(parts.items(), key=lambda item: item[1].ours.value))


def on_both_losses(test: Callable[[Loss], Finding]) -> Finding:
    lead, other = map(test, LOSSES)
    readings = f"Animate loss: {lead.verdict}. Mean loss: {other.verdict}, {other.ours}."
    return agreed(lead, other).explained(f"{lead.detail} {readings}".strip())


def runs_of(table: pd.DataFrame, signal: str) -> pd.DataFrame:
    return summary(table[table["signal"] == signal])
