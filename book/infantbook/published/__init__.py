"""The papers' own values, for showing beside ours. ``README.md`` in this folder gives their sources."""

from importlib.resources import files
from typing import Literal

import pandas as pd


def published(paper: Literal["pacifier", "pacifier-grid", "attention"]) -> pd.DataFrame:
    """Every value taken from one paper, a row each."""
    return _read(f"{paper}-published.csv")


def released_correlations() -> pd.DataFrame:
    """The result that the first paper's analysis script holds: a row for each factor, a column for each outcome."""
    return _read("released-grid-correlations.csv").set_index("factor")


def _read(name: str) -> pd.DataFrame:
    with (files(__name__) / name).open("rb") as file:
        return pd.read_csv(file)
