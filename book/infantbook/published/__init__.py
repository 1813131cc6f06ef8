"""The papers' own values, for showing beside ours. ``README.md`` in this folder gives their sources."""

from importlib.resources import files
from typing import Literal

import pandas as pd


def published(paper: Literal["pacifier", "pacifier-grid", "attention"]) -> pd.DataFrame:
    """Every value taken from one paper, a row each."""
    with (files(__name__) / f"{paper}-published.csv").open("rb") as file:
        return pd.read_csv(file)
