"""The paper's Tables I and II, for any groups of infants."""

from collections.abc import Sequence

import pandas as pd
import xarray as xr

from infantlib.pacifier.bootstrap import RESAMPLES, infant_tests
from infantlib.pacifier.effects import groups_in
from infantlib.pacifier.measures import COMPARISONS, FINDINGS, Session, sessions
from infantlib.settings import unknown_name

_BOTH_SIGNS = ("e1_minus_b1", "n_minus_a")


def paper_tables(
    runs: xr.Dataset | Sequence[Session], by: str = "age", *, resamples: int = RESAMPLES, seed: int = 0
) -> pd.DataFrame:
    """Tables I and II, from runs or sessions: a row for each cell, and for each level of the label ``by``.

    ``table``, ``comparison``, ``kept`` and ``by`` say which cell. ``kept`` is "all", or the sign of the differences
    that were averaged: "positive" or "negative". Where the paper has only a row for one sign, the row for all infants
    is added. Of the ``n`` infants kept, ``mean`` and ``sd`` sum up their differences, and ``significant`` counts those
    who pass the paper's bootstrap, which treats steps as independent and so passes too many.
    """
    own = sessions(runs) if isinstance(runs, xr.Dataset) else runs
    if by not in own[0].infants:
        raise unknown_name("label", by, map(str, own[0].infants))
    tests = infant_tests(own, resamples, seed).reset_index(drop=True)
    subsets = {"all": tests, "positive": tests.query("difference > 0"), "negative": tests.query("difference < 0")}
    kept = pd.concat(subsets, names=["kept", "place"]).groupby(["comparison", "kept", by], observed=True)
    cells = kept["difference"].agg(mean="mean", sd="std", n="count").assign(significant=kept["significant"].sum())
    rows = [
        (name, sign, group)
        for name in COMPARISONS
        for sign in subsets
        if sign != "negative" or name in _BOTH_SIGNS
        for group in groups_in(tests, by)
    ]
    table = cells.reindex(pd.MultiIndex.from_tuples(rows, names=cells.index.names)).reset_index()
    table.insert(0, "table", ["II" if name in FINDINGS else "I" for name in table["comparison"]])
    return table.fillna({"n": 0, "significant": 0}).astype({"n": int, "significant": int})
