"""Results by group. The mean of one or two people gives their own values away, so by default it is withheld."""

from collections.abc import Sequence

import pandas as pd

from infantlib.recordings.pressure import EVERYONE
from infantlib.statistics import estimates

FEWEST_PEOPLE = 3
"""The fewest behind any value that is shown. Our choice: of two, each could work out the other's."""


def with_group(table: pd.DataFrame) -> pd.DataFrame:
    """A table whose ``group`` is "all", if it had none."""
    return table if "group" in table else table.assign(group=pd.Series(EVERYONE, table.index, "category"))


def large_enough(measures: pd.DataFrame, columns: Sequence[str], fewest: int = FEWEST_PEOPLE) -> pd.DataFrame:
    """From a row for each person, the values of ``columns`` that at least ``fewest`` of a group have.

    Infants are counted within their order of phases too. Other values become NaN, and a row with none left goes.
    """
    table, columns = with_group(measures).copy(), list(columns)
    alike = table.groupby(["group", "first"] if "first" in table else "group", observed=True)
    table[columns] = table[columns].where(alike[columns].transform("count") >= fewest)
    return table.dropna(subset=columns, how="all").astype({"group": str})


def group_means(table: pd.DataFrame, column: str, by: Sequence[str] = (), fewest: int = FEWEST_PEOPLE) -> pd.DataFrame:
    """For each ``group`` and level of ``by``, the mean of a gaze measure: ``value``, ``low``, ``high`` and ``n``.

    A participant's rows, such as their trials, are averaged first. A mean of fewer than ``fewest`` has no row.
    """
    means = estimates(with_group(table).dropna(subset=column), ["group", *by], column, across="participant")
    return means[means["n"] >= fewest].reset_index(drop=True)
