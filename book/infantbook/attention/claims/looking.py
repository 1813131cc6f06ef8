"""Claims about what γ-Progress learns and looks at."""

from itertools import pairwise

import pandas as pd

from infantbook.attention import reference
from infantbook.attention.claims.shared import (
    GAMMA,
    SHARE_MARGIN,
    closest_first,
    needing,
    runs_of,
)
from infantbook.claims import Claim, Finding, above, every
from infantlib import statistics
from infantlib.attention import measures
from infantlib.attention.studies import Population


@needing(GAMMA)
def _learns(table: pd.DataFrame) -> Finding:
    runs = runs_of(table, GAMMA)
    gain = runs[["stays_put_loss", "keeps_velocity_loss"]].min(axis=1) / runs["animate_loss"]
    gains = statistics.estimates(runs.assign(gain=gain), ["behaviour"], "gain", log=True)
    parts = {str(name): above(x, 1, ratio=True) for name, x in statistics.as_estimates(gains, "behaviour").items()}
    return every(closest_first(parts))


@needing(GAMMA)
def _looks_at_animate(table: pd.DataFrame) -> Finding:
    def lead(shares: pd.DataFrame) -> pd.Series:
        return shares["animate"] - shares.drop(columns="animate").max(axis=1)

    runs, theirs = runs_of(table, GAMMA), lead(reference.gaze_shares("model")[["value"]].T).item()
    shares = measures.on_any_stimulus(runs).groupby(runs["replicate"]).mean()
    return above(statistics.mean(lead(shares)), published=theirs, margin=SHARE_MARGIN)


@needing(GAMMA)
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


@needing(GAMMA)
def _bump(table: pd.DataFrame) -> Finding:
    runs, eighths = runs_of(table, GAMMA), measures.life_parts(table[table["signal"] == GAMMA], "animate")
    middle = eighths[[2, 3, 4]].mean(axis=1)
    changes = {"the fall": middle - eighths[7], "the rise": middle - eighths[0]}
    return every(
        {name: above(statistics.mean(x, runs["replicate"]), margin=SHARE_MARGIN) for name, x in changes.items()}
    )


CLAIMS = (
    Claim(
        "A1",
        "The model learns to predict every animate behaviour.",
        "Section 2",
        "calibrated",
        "On each behaviour, the loss of the better of “stays put” and “keeps its velocity” over γ-Progress's is "
        "above 1.",
        "social-attention/attention",
        (Population,),
        _learns,
        unit="times γ-Progress's error, for the better rule of thumb",
        figure="against-naive",
    ),
    Claim(
        "A2",
        "γ-Progress looks most at the animate agent.",
        "Fig. 2c",
        "calibrated",
        "Of its time on any stimulus, the animate share minus the largest other share is above 0.",
        "social-attention/attention",
        (Population,),
        _looks_at_animate,
        unit="of the time on any stimulus, more than the runner-up",
        figure="fig-2c-2d",
    ),
    Claim(
        "A3",
        "γ-Progress ranks the four stimuli as people do.",
        "Figs. 2c, 2d",
        "calibrated",
        "Each stimulus gets a larger share than the next in the human order. A gap within 0.05 counts as none.",
        "social-attention/attention",
        (Population,),
        _human_order,
        unit="of the time on any stimulus, more than the next",
        figure="fig-2c-2d",
    ),
    Claim(
        "A4",
        "γ-Progress's animate attention rises early, then falls.",
        "Fig. 3c",
        "calibrated",
        "The animate share in the third to fifth eighths of life is above that in the first eighth, and in the last.",
        "social-attention/attention",
        (Population,),
        _bump,
        unit="difference in the animate share",
        figure="bump",
    ),
)
