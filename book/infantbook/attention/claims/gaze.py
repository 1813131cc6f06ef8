"""Claims about what γ-Progress learns and looks at, and about its world model."""

from itertools import pairwise

import pandas as pd

from infantbook.attention import reference
from infantbook.attention.claims.rules import GAMMA, SHARE_MARGIN, claim, closest_first, every, runs_of
from infantbook.attention.studies import Architectures
from infantbook.claims import Finding, above
from infantlib import statistics
from infantlib.attention import measures


@claim(
    "A1",
    "The model learns to predict every animate behaviour.",
    "Section 2",
    "calibrated",
    "On each behaviour, the loss of the better of “stays put” and “keeps its velocity” over γ-Progress's is above 1.",
    "attention",
)
def _learns(table: pd.DataFrame) -> Finding:
    runs = runs_of(table, GAMMA)
    gain = runs[["stays_put_loss", "keeps_velocity_loss"]].min(axis=1) / runs["animate_loss"]
    gains = statistics.estimates(runs.assign(gain=gain), ["behaviour"], "gain", log=True)
    parts = {str(name): above(x, 1, ratio=True) for name, x in statistics.as_estimates(gains, "behaviour").items()}
    return every(closest_first(parts))


@claim(
    "A2",
    "γ-Progress looks most at the animate agent.",
    "Fig. 2c",
    "calibrated",
    "Of its time on any stimulus, the animate share minus the largest other share is above 0.",
    "attention",
)
def _looks_at_animate(table: pd.DataFrame) -> Finding:
    def lead(shares: pd.DataFrame) -> pd.Series:
        return shares["animate"] - shares.drop(columns="animate").max(axis=1)

    runs, theirs = runs_of(table, GAMMA), lead(reference.gaze_shares("model")[["value"]].T).item()
    shares = measures.on_any_stimulus(runs).groupby(runs["replicate"]).mean()
    return above(statistics.mean(lead(shares)), published=theirs, margin=SHARE_MARGIN)


@claim(
    "A3",
    "γ-Progress ranks the four stimuli as people do.",
    "Figs. 2c, 2d",
    "calibrated",
    "Each stimulus gets a larger share than the next in the human order. A gap within 0.05 counts as none.",
    "attention",
)
def _human_order(table: pd.DataFrame) -> Finding:
    runs = runs_of(table, GAMMA)
    shares, order = measures.on_any_stimulus(runs), reference.gaze_shares("human")["value"].sort_values().index
    gaps = {
        f"{more} minus {less}": above(
            statistics.mean(shares[more] - shares[less], runs["replicate"]), margin=SHARE_MARGIN
        )
        for less, more in pairwise(order)
    }
    return every(closest_first(gaps))


@claim(
    "A4",
    "γ-Progress's animate attention rises early, then falls.",
    "Fig. 3c",
    "calibrated",
    "The animate share in the third to fifth eighths of life is above that in the first eighth, and in the last.",
    "attention",
)
def _bump(table: pd.DataFrame) -> Finding:
    runs, eighths = runs_of(table, GAMMA), measures.life_parts(table[table["signal"] == GAMMA], "animate")
    middle = eighths[[2, 3, 4]].mean(axis=1)
    changes = {"the fall": middle - eighths[7], "the rise": middle - eighths[0]}
    return every(
        {name: above(statistics.mean(x, runs["replicate"]), margin=SHARE_MARGIN) for name, x in changes.items()}
    )


@claim(
    "A5",
    "The per-group world model beats the joint one.",
    "Fig. 3a",
    "our reconstruction",
    "Joint error over per-group error, on the same recording, has a geometric mean above 1.",
    "architecture",
    Architectures,
    needs=(),
)
def _per_group_wins(table: pd.DataFrame) -> Finding:
    gaps = measures.architecture_gaps(table).query("condition == 'main'")
    theirs = statistics.geometric_mean(reference.architecture_gap()).value
    return above(statistics.geometric_mean(gaps["gap"], gaps["replicate"]), 1, published=theirs, ratio=True)


CLAIMS = (_learns, _looks_at_animate, _human_order, _bump, _per_group_wins)
