"""Claims that compare the curiosity signals."""

import math

import numpy as np
import pandas as pd

from infantbook.attention import reference
from infantbook.attention.claims.shared import (
    ANIMATE_DECIDES,
    BASELINES,
    GAMMA,
    closest_first,
    needing,
    on_both_losses,
    runs_of,
)
from infantbook.attention.studies import GammaSweep
from infantbook.claims import Claim, Finding, above, below, every, negligible, untested
from infantlib import statistics
from infantlib.attention import measures
from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.measures import Loss, paired, summary
from infantlib.attention.signals import SIGNALS
from infantlib.attention.studies import Population
from infantlib.statistics import Estimate
from infantlib.text import title


def met_at_birth(table: pd.DataFrame, samples: pd.DataFrame) -> list[str]:
    """The behaviours on which most runs reach Random's final loss at their first validation, so that all tie."""
    at_once = (samples["samples"] == table["age"].min()).groupby(samples["behaviour"]).mean()
    return at_once.index[at_once > 0.5].tolist()


def _share_of_runs(runs: pd.DataFrame, *styles: str) -> Estimate:
    return statistics.proportion(runs["style"].isin(styles), runs["replicate"])


@needing(*SIGNALS)
def _best_everywhere(table: pd.DataFrame) -> Finding:
    runs, theirs = summary(table), reference.grid("3b")[GAMMA]

    def test(loss: Loss) -> Finding:
        parts = {}
        for behaviour, losses in paired(runs, loss).groupby("behaviour"):
            for other in BASELINES:
                size = theirs.get(str(behaviour).split()[0]) if other == "random" and behaviour in ANIMATE else None
                lead = statistics.geometric_mean(losses[other] / losses[GAMMA])
                parts[f"over {title(other)} on {behaviour}"] = above(lead, 1, published=size, ratio=True)
        return every(closest_first(parts))

    return on_both_losses(test)


@needing(*SIGNALS)
def _fewest_samples(table: pd.DataFrame) -> Finding:
    def test(loss: Loss) -> Finding:
        runs, parts = measures.samples_needed(table, loss), {}
        tied = met_at_birth(table, runs)
        for behaviour, steps in paired(runs, "samples").groupby("behaviour"):
            for other in BASELINES:
                if not (behaviour == "chasing stochastic" and other in ("rnd", "delta-progress")):
                    ratio = statistics.geometric_mean(steps[other] / steps[GAMMA])
                    why = "Most untrained models already reach Random's final loss there."
                    finding = untested(why, ratio) if behaviour in tied else above(ratio, 1, ratio=True)
                    parts[f"{title(other)} on {behaviour}"] = finding
        return every(closest_first(parts))

    return on_both_losses(test)


@needing(*SIGNALS)
def _most_attention(table: pd.DataFrame) -> Finding:
    logs = paired(summary(table), "attention_ratio").map(math.log).groupby("replicate").mean()
    theirs = reference.by_series("3d")
    parts = {
        f"over {title(other)}": above(
            statistics.mean(logs[GAMMA] - logs[other]).map(np.exp),
            1,
            published=theirs[GAMMA] / theirs[other],
            ratio=True,
        )
        for other in BASELINES
    }
    return every(closest_first(parts))


@needing("adversarial", "disagreement")
def _noise_fixation(table: pd.DataFrame) -> Finding:
    signals = ("disagreement", "adversarial")
    return every({title(s): above(_share_of_runs(runs_of(table, s), "noise-fixated"), 0.5) for s in signals})


@needing("rnd", "adversarial", "disagreement")
def _rnd_fails(table: pd.DataFrame) -> Finding:
    runs = summary(table)
    failed = (
        paired(runs.assign(failed=1.0 * (runs["style"] != "animate-attending")), "failed").groupby("replicate").mean()
    )
    parts = {
        f"share {s}": above(_share_of_runs(runs_of(table, "rnd"), s), 0.05) for s in ("noise-fixated", "indifferent")
    }
    for other in ("adversarial", "disagreement"):
        parts[f"share failing, minus {title(other)}'s"] = below(
            statistics.mean(failed["rnd"] - failed[other]), unit="difference in the share of runs"
        )
    return every(parts)


@needing("delta-progress")
def _delta_indifferent(table: pd.DataFrame) -> Finding:
    styles = runs_of(table, "delta-progress")["style"]
    return every(
        {
            "share indifferent": above(statistics.proportion(styles == "indifferent"), 0.25),
            "share noise-fixated": negligible(statistics.proportion(styles == "noise-fixated"), 0.05),
        }
    )


@needing(GAMMA)
def _gamma_matters(table: pd.DataFrame) -> Finding:
    runs = summary(table)
    small, large = (runs[runs["gamma"] == gamma] for gamma in (runs["gamma"].min(), runs["gamma"].max()))
    parts = {
        f"share attending to {behaviour} at the largest γ": above(_share_of_runs(own, "animate-attending"), 0.5)
        for behaviour, own in large.groupby("behaviour")
    }
    parts["share indifferent at the smallest γ"] = above(_share_of_runs(small, "indifferent"), 0.5)
    return every(closest_first(parts))


def _attention_pays(table: pd.DataFrame) -> Finding:
    runs = summary(table)

    def test(loss: Loss) -> Finding:
        return above(statistics.correlation(runs["animate"], measures.skill(runs, loss), runs["replicate"]), 0.5)

    return on_both_losses(test)


CLAIMS = (
    Claim(
        "A6",
        "γ-Progress has the highest end performance on every behaviour.",
        "Fig. 3b",
        "calibrated",
        "On each behaviour, its performance over each baseline's is above 1. The size is compared for its lead "
        "over Random. "
        f"{ANIMATE_DECIDES}",
        "social-attention/curiosity",
        (Population,),
        _best_everywhere,
        unit="times the baseline's performance",
        figure="fig-3b-performance",
    ),
    Claim(
        "A7",
        "γ-Progress needs fewer samples than every baseline, but for a tie on stochastic chasing.",
        "Fig. 3b",
        "calibrated",
        "On each behaviour, each baseline's steps to reach Random's final loss over γ-Progress's is above 1. RND "
        "and δ-Progress on stochastic chasing are left out. A behaviour on which most untrained models already "
        "reach that loss decides nothing. "
        f"{ANIMATE_DECIDES}",
        "social-attention/curiosity",
        (Population,),
        _fewest_samples,
        unit="times γ-Progress's steps",
        figure="samples",
    ),
    Claim(
        "A8",
        "γ-Progress has the most animate attention.",
        "Fig. 3d",
        "calibrated",
        "Its steps on the animate agent for each step on noise, over each baseline's, is above 1.",
        "social-attention/curiosity",
        (Population,),
        _most_attention,
        unit="times the baseline's attention ratio",
        figure="fig-3d",
    ),
    Claim(
        "A9",
        "Adversarial and Disagreement fail mostly by fixating on noise.",
        "Section 3",
        "our reconstruction",
        "For each of the two, the share of runs that are noise-fixated is above a half.",
        "social-attention/curiosity",
        (Population,),
        _noise_fixation,
        unit="of runs",
        figure="styles",
    ),
    Claim(
        "A10",
        "RND fails by both indifference and noise fixation, but less often than Adversarial and Disagreement.",
        "Section 3",
        "our reconstruction",
        "Over 5% of its runs are indifferent, over 5% are noise-fixated, and it fails in a smaller share of runs "
        "than Adversarial and than Disagreement.",
        "social-attention/curiosity",
        (Population,),
        _rnd_fails,
        unit="of runs",
        figure="styles",
    ),
    Claim(
        "A11",
        "δ-Progress is often indifferent and never fixates on noise.",
        "Section 3",
        "our reconstruction",
        "Over a quarter of its runs are indifferent, and under 5% are noise-fixated. Here each run is a unit, since "
        "runs of one signal on different behaviours share no random numbers. We made that change after the first "
        "results: with ten seeds as the units, no outcome could show a share under 5%.",
        "social-attention/curiosity",
        (Population,),
        _delta_indifferent,
        unit="of runs",
        figure="styles",
    ),
    Claim(
        "A12",
        "A small γ gives indifference; a large one succeeds on every behaviour.",
        "Section 3",
        "calibrated",
        "At the smallest γ over half of the runs are indifferent. At the largest, over half are animate-attending, "
        "on each behaviour taken alone.",
        "social-attention/robustness",
        (GammaSweep,),
        _gamma_matters,
        unit="of runs",
        figure="gamma-behaviours",
    ),
    Claim(
        "A13",
        "Animate attention is highly correlated with performance.",
        "Section 3",
        "our reconstruction",
        "Across runs, the animate share and log performance, standardised within each behaviour, correlate above "
        "0.5. "
        f"{ANIMATE_DECIDES}",
        "social-attention/curiosity",
        (Population,),
        _attention_pays,
        unit="as Pearson's r",
        figure="attention-and-performance",
    ),
)
