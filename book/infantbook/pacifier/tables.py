"""The first paper's published values, under the names that we give its measures."""

from functools import cache

import numpy as np
import pandas as pd

from infantbook.published import published

INFANTS = 20
"""Of each age and learner, in the paper."""
_COMPARISONS = {
    "E1-B1": "e1_minus_b1",
    "N-A": "n_minus_a",
    "post-pre extinction": "post_minus_pre",
    "high-amplitude count E1-B1": "high_e1_minus_b1",
    "just-at-threshold count A-N": "just_at_threshold_a_minus_n",
    "amplitude above threshold N-A": "amplitude_n_minus_a",
}


def published_cells() -> pd.DataFrame:
    """A row for each cell of Tables I and II.

    ``table``, ``comparison``, ``learner``, ``age`` and ``kept`` say which. ``kept`` is "all", or the sign of the
    infants who were averaged: "positive" or "negative". The cell's numbers are ``mean``, ``sd``, ``n`` and
    ``significant``. One mean is misprinted without its minus sign, and has it here.
    """
    cells = published("pacifier").rename(columns={"model": "learner"})
    cells["comparison"] = cells["comparison"].map(_COMPARISONS)
    on_all, which = cells["subset"] == "all", ["comparison", "learner", "age"]
    sub_rows = (cells["n"] * cells["mean"]).mask(on_all).groupby([cells[name] for name in which]).transform("sum")
    cells["mean"] = cells["mean"].mask(on_all, np.copysign(cells["mean"], sub_rows))
    cells["kept"] = np.select([on_all, cells["mean"] > 0], ["all", "positive"], "negative")
    return cells[["table", *which, "kept", "mean", "sd", "n", "significant"]]


@cache
def published_size(comparison: str, learner: str, age: str, signed: bool = False) -> float:
    """A difference's mean size over all infants, from the rows for one sign. Infants in no such row count as 0."""
    cells = published_cells().set_index(["comparison", "learner", "age"]).sort_index().loc[[(comparison, learner, age)]]
    rows = cells[cells["kept"] != "all"]
    return float((rows["n"] * (rows["mean"] if signed else rows["mean"].abs())).sum() / INFANTS)


def published_correlations(learner: str) -> dict[str, float]:
    """The correlations of section II-E, by factor."""
    own = published("pacifier-grid").query("model == @learner")
    return dict(zip(own["factor"], own["correlation"], strict=True))
