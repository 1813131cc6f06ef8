"""A grid's threshold hits, gathered as the authors' analysis script gathers them."""

import pandas as pd

from infantbook.pacifier.sweeps import GRID
from infantlib.pacifier.protocol import Measured


def hits_by_setting(
    infants: pd.DataFrame, signal: Measured = "pressure", hit: str = "just_at_threshold"
) -> pd.DataFrame:
    """A row for each setting of the factors: the median infant of each order, summed over the orders.

    The defaults are the script's. The other ``hit`` is "above_threshold".
    """
    total, gap = (infants[f"{hit}_{outcome}_on_{signal}"] for outcome in ("total", "a_minus_n"))
    counts = infants.assign(analog_hits=(total + gap) / 2, non_analog_hits=(total - gap) / 2)
    medians = counts.groupby([*GRID, "first"])[["analog_hits", "non_analog_hits"]].median()
    rows = medians.groupby(list(GRID)).sum().reset_index()
    gap = (rows["analog_hits"] - rows["non_analog_hits"]).round(6)  # so that equal counts differ by exactly 0
    return rows.assign(
        analog_minus_non_analog=gap, more_in_analog=gap > 0, all_hits=rows["analog_hits"] + rows["non_analog_hits"]
    )
