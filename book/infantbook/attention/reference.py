"""The attention paper's own values, in the shapes that claims and figures compare with."""

import pandas as pd

from infantbook.published import published

APPROXIMATE = "Published values were read from the paper's plots by a model, and are approximate."


def values(figure: str) -> pd.DataFrame:
    """One figure's rows: ``series``, ``at``, ``value`` and ``error_bar``."""
    table = published("attention")
    return table[table["figure"] == figure].fillna({"at": ""})


def gaze_shares(who: str) -> pd.DataFrame:
    """The ``human`` or ``model`` shares by stimulus, rescaled to the time spent on any stimulus."""
    shares = values("2d" if who == "human" else "2c").set_index("at")[["value", "error_bar"]]
    return shares / shares["value"].sum()


def grid(figure: str) -> pd.DataFrame:
    """A figure's values, with a row for each ``at`` and a column for each series."""
    return values(figure).pivot(index="at", columns="series", values="value")


def by_series(figure: str) -> pd.Series:
    """The values of a figure that has one for each series."""
    return values(figure).set_index("series")["value"]


def accuracy() -> pd.DataFrame:
    """Fig. 4a, indexed by the share of its age axis."""
    table = grid("4a").rename(index=float).sort_index()
    return table.set_axis(table.index / table.index.max())


def accuracy_at(share: float) -> pd.Series:
    table = accuracy()
    return table.iloc[int(abs(table.index.to_numpy() - share).argmin())]


def architecture_gap() -> pd.Series:
    """Fig. 3a's joint error over its per-group error, by behaviour."""
    errors = grid("3a")
    return errors["joint"] / errors["per-group"]
