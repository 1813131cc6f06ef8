"""How close a group of reinforcement infants comes to the paper's twelve means."""

from collections.abc import Mapping

import pandas as pd

from infantbook.claims import same_size
from infantbook.pacifier.tables import published_cells
from infantlib.pacifier import effects

TARGETS = published_cells().query("learner == 'RL'").drop_duplicates(["comparison", "age"])
"""The first row that the paper prints for each comparison and age."""
TARGETS.index = pd.Index(TARGETS["comparison"] + " " + TARGETS["age"])


def means(infants: pd.DataFrame) -> dict[str, float]:
    """Our value for each of ``TARGETS``, from a row of measures for each infant."""
    ours = {
        name: effects.overall(infants[infants["age"] == age], comparison, int(kept == "positive")).value
        for name, comparison, age, kept in TARGETS[["comparison", "age", "kept"]].itertuples()
    }
    return {name: 0.0 if pd.isna(value) else float(f"{value:.3g}") for name, value in ours.items()}


def fit(ours: Mapping[str, float]) -> pd.DataFrame:
    """For each table, the ``distance`` of these means, and how many are ``close``: within a factor of two."""
    cells = TARGETS.assign(
        distance=(pd.Series(ours) - TARGETS["mean"]).abs() / TARGETS["sd"],
        close=[same_size(ours[name], mean) for name, mean in zip(TARGETS.index, TARGETS["mean"], strict=True)],
    )
    return cells.groupby("table").agg({"distance": "mean", "close": "sum"})


def distance(ours: Mapping[str, float]) -> float:
    """What the search makes small."""
    return float(fit(ours)["distance"]["I"])


def improves(ours: Mapping[str, float], on: Mapping[str, float]) -> bool:
    """The rule for adopting a winner."""
    new, old = fit(ours), fit(on)
    return bool(((new["distance"] < old["distance"]) & (new["close"] >= old["close"])).all())
