"""What several of the attention paper's claims have in common."""

from collections.abc import Callable, Mapping
from functools import wraps

import pandas as pd

from infantbook.claims import Finding, under, untested
from infantbook.words import listed
from infantlib.attention.measures import LOSSES, Loss, summary
from infantlib.attention.signals import SIGNALS
from infantlib.text import title

GAMMA = "gamma-progress"
BASELINES = tuple(name for name in SIGNALS if name != GAMMA)
SHARE_MARGIN = 0.05  # of gaze share: a smaller difference counts as none
ANIMATE_DECIDES = "The loss on the animate agent decides; the mean loss is a second reading."


def needing(*signals: str) -> Callable[[Callable[..., Finding]], Callable[..., Finding]]:
    """A reader may leave out signals. A test whose first table lacks one of these is then inconclusive."""

    def guard(test: Callable[..., Finding]) -> Callable[..., Finding]:
        @wraps(test)
        def guarded(table: pd.DataFrame, *others: pd.DataFrame) -> Finding:
            if absent := [title(signal) for signal in signals if signal not in set(table["signal"])]:
                return untested(f"This needs {listed(absent)}, which {'were' if absent[1:] else 'was'} not run.")
            return test(table, *others)

        return guarded

    return guard


def closest_first(parts: Mapping[str, Finding]) -> dict[str, Finding]:
    return dict(sorted(parts.items(), key=lambda item: item[1].ours.value))


def on_both_losses(test: Callable[[Loss], Finding]) -> Finding:
    return under({f"on the {loss.replace('_', ' ')}": test(loss) for loss in LOSSES})


def runs_of(table: pd.DataFrame, signal: str) -> pd.DataFrame:
    return summary(table[table["signal"] == signal])
