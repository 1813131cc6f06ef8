"""Words that follow from an estimate."""

from infantlib.claims import FEWEST_UNITS, above, below
from infantlib.statistics import Estimate

TOO_FEW = f"**The target cannot be judged** on fewer than {FEWEST_UNITS} learners."


def side(estimate: Estimate, higher: str, lower: str, unclear: str, null: float = 0) -> str:
    """Too few learners, or an interval that holds ``null``, give ``unclear``."""
    if above(estimate, null).verdict == "holds":
        return higher
    return lower if below(estimate, null).verdict == "holds" else unclear


def percent(share: Estimate) -> str:
    return format(share, ".0%")
