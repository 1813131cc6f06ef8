"""Claims that compare the curiosity signals."""

import math

import numpy as np
import pandas as pd

from infantbook.attention import reference
from infantbook.attention.claims.rules import (
    BASELINES,
    GAMMA,
    claim,
    closest_first,
    every,
    on_both_losses,
    runs_of,
)
from infantbook.attention.studies import GammaSweep
from infantbook.claims import Finding, above, below, negligible
from infantlib import statistics, style
from infantlib.attention import measures
from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.measures import Loss, paired, summary
from infantlib.attention.signals import SIGNALS
from infantlib.statistics import Estimate


def _share_of_runs(runs: pd.DataFrame, *styles: str) -> Estimate:
    return statistics.proportion(runs["style"].isin(styles), runs["replicate"])


@claim(
    "A6",
    "γ-Progress has the highest end performance on every behaviour.",
    "Fig. 3b",
    "calibrated",
    "On each behaviour, its performance over each baseline's is above 1, on both the animate and the mean loss. "
    "The size is compared for its lead over Random.",
    "curiosity",
    needs=SIGNALS,
)
def _best_everywhere(table: pd.DataFrame) -> Finding:
    runs, theirs = summary(table), reference.grid("3b")[GAMMA]

    def test(loss: Loss) -> Finding:
        parts = {}
        for behaviour, losses in paired(runs, loss).groupby("behaviour"):
            for other in BASELINES:
                size = theirs.get(str(behaviour).split()[0]) if other == "random" and behaviour in ANIMATE else None
                lead = statistics.geometric_mean(losses[other] / losses[GAMMA])
                parts[f"over {style.label(other)} on {behaviour}"] = above(lead, 1, published=size, ratio=True)
        return every(closest_first(parts))

    return on_both_losses(test)


@claim(
    "A7",
    "γ-Progress needs fewer samples than every baseline, but for a tie on stochastic chasing.",
    "Fig. 3b",
    "calibrated",
    "On each behaviour, each baseline's steps to reach Random's final loss over γ-Progress's is above 1, on both "
    "losses. RND and δ-Progress on stochastic chasing are left out. A behaviour on which most untrained models already "
    "reach that loss decides nothing.",
    "curiosity",
    needs=SIGNALS,
)
def _fewest_samples(table: pd.DataFrame) -> Finding:
    def test(loss: Loss) -> Finding:
        runs, parts = measures.samples_needed(table, loss), {}
        met_at_birth = measures.met_at_birth(table, runs)
        for behaviour, steps in paired(runs, "samples").groupby("behaviour"):
            for other in BASELINES:
                if not (behaviour == "chasing stochastic" and other in ("rnd", "delta-progress")):
                    ratio = statistics.geometric_mean(steps[other] / steps[GAMMA])
                    finding = (
                        Finding(ratio, "inconclusive") if behaviour in met_at_birth else above(ratio, 1, ratio=True)
                    )
                    parts[f"{style.label(other)} on {behaviour}"] = finding
        return every(closest_first(parts))

    return on_both_losses(test)


@claim(
    "A8",
    "γ-Progress has the most animate attention.",
    "Fig. 3d",
    "calibrated",
    "Its steps on the animate agent for each step on noise, over each baseline's, is above 1.",
    "curiosity",
    needs=SIGNALS,
)
def _most_attention(table: pd.DataFrame) -> Finding:
    logs = paired(summary(table), "attention_ratio").map(math.log).groupby("replicate").mean()
    theirs = reference.by_series("3d")
    parts = {
        f"over {style.label(other)}": above(
            statistics.mean(logs[GAMMA] - logs[other]).map(np.exp),
            1,
            published=theirs[GAMMA] / theirs[other],
            ratio=True,
        )
        for other in BASELINES
    }
    return every(closest_first(parts))


@claim(
    "A9",
    "Adversarial and Disagreement fail mostly by fixating on noise.",
    "Section 3",
    "our reconstruction",
    "For each of the two, the share of runs that are noise-fixated is above a half.",
    "curiosity",
    needs=("adversarial", "disagreement"),
)
def _noise_fixation(table: pd.DataFrame) -> Finding:
    signals = ("disagreement", "adversarial")
    return every({style.label(s): above(_share_of_runs(runs_of(table, s), "noise-fixated"), 0.5) for s in signals})


@claim(
    "A10",
    "RND fails by both indifference and noise fixation, but less often than Adversarial and Disagreement.",
    "Section 3",
    "our reconstruction",
    "Over 5% of its runs are indifferent, over 5% are noise-fixated, and it fails in a smaller share of runs than "
    "Adversarial and than Disagreement.",
    "curiosity",
    needs=("rnd", "adversarial", "disagreement"),
)
def _rnd_fails(table: pd.DataFrame) -> Finding:
    runs = summary(table)
    failed = (
        paired(runs.assign(failed=1.0 * (runs["style"] != "animate-attending")), "failed").groupby("replicate").mean()
    )
    parts = {
        f"share {s}": above(_share_of_runs(runs_of(table, "rnd"), s), 0.05) for s in ("noise-fixated", "indifferent")
    }
    for other in ("adversarial", "disagreement"):
        parts[f"share failing, minus {style.label(other)}'s"] = below(statistics.mean(failed["rnd"] - failed[other]))
    return every(parts)


@claim(
    "A11",
    "δ-Progress is often indifferent and never fixates on noise.",
    "Section 3",
    "our reconstruction",
    "Over a quarter of its runs are indifferent, and under 5% are noise-fixated.",
    "curiosity",
    needs=("delta-progress",),
)
def _delta_indifferent(table: pd.DataFrame) -> Finding:
    runs = runs_of(table, "delta-progress")
    return every(
        {
            "share indifferent": above(_share_of_runs(runs, "indifferent"), 0.25),
            "share noise-fixated": negligible(_share_of_runs(runs, "noise-fixated"), 0.05),
        }
    )


@claim(
    "A12",
    "A small γ gives indifference; a large one succeeds on every behaviour.",
    "Section 3",
    "calibrated",
    "At the smallest γ over half of the runs are indifferent. At the largest, over half are animate-attending, and "
    "every behaviour has such a run.",
    "curiosity",
    GammaSweep,
)
def _gamma_matters(table: pd.DataFrame) -> Finding:
    runs = summary(table)
    small, large = (runs[runs["gamma"] == gamma] for gamma in (runs["gamma"].min(), runs["gamma"].max()))
    attending = above(_share_of_runs(large, "animate-attending"), 0.5)
    succeeded = (large["style"] == "animate-attending").groupby(large["behaviour"]).any()
    if attending.verdict == "holds" and not succeeded.all():
        attending = Finding(attending.ours, "inconclusive")
    finding = every(
        {
            "share attending at the largest γ": attending,
            "share indifferent at the smallest γ": above(_share_of_runs(small, "indifferent"), 0.5),
        }
    )
    return finding


@claim(
    "A13",
    "Animate attention is highly correlated with performance.",
    "Section 3",
    "our reconstruction",
    "Across runs, the animate share and log performance, standardised within each behaviour, correlate above 0.5, "
    "on both losses.",
    "curiosity",
    needs=(),
)
def _attention_pays(table: pd.DataFrame) -> Finding:
    runs = summary(table)

    def test(loss: Loss) -> Finding:
        return above(statistics.correlation(runs["animate"], measures.skill(runs, loss), runs["replicate"]), 0.5)

    return on_both_losses(test)


CLAIMS = (
    _best_everywhere,
    _fewest_samples,
    _most_attention,
    _noise_fixation,
    _rnd_fails,
    _delta_indifferent,
    _gamma_matters,
    _attention_pays,
)
