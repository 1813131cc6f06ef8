"""Words that follow from an estimate."""

from infantbook.claims import FEWEST_UNITS
from infantlib.statistics import Estimate

TOO_FEW = f"**The target cannot be judged** on fewer than {FEWEST_UNITS} learners."


def percent(share: Estimate) -> str:
    return format(share, ".0%")
