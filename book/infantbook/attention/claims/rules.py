"""How a test becomes a claim, and how a claim with several parts or readings is decided."""

from collections.abc import Callable, Iterable

import pandas as pd

from infantbook.claims import Basis, Claim, Finding, under, untested
from infantbook.claims import every as every
from infantlib import style
from infantlib.attention.measures import LOSSES, Loss, summary
from infantlib.attention.signals import SIGNALS
from infantlib.attention.studies import Population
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
                return untested(f"Not run: {', '.join(absent)}.")
            return test(table)

        return Claim(id, text, where, basis, criterion, f"social-attention/{chapter}", (study,), guarded)

    return register


def closest_first(parts: dict[str, Finding]) -> dict[str, Finding]:
    return dict(sorted(parts.items(), key=lambda item: item[1].ours.value))


def on_both_losses(test: Callable[[Loss], Finding]) -> Finding:
    return under({f"on the {loss.replace('_', ' ')}": test(loss) for loss in LOSSES})


def runs_of(table: pd.DataFrame, signal: str) -> pd.DataFrame:
    return summary(table[table["signal"] == signal])
