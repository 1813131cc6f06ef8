"""The attention paper's claims. Each test is a pure function of a study's measures."""

import math
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import pairwise

import numpy as np
import pandas as pd

from infantlib import statistics, style
from infantlib.attention import measures, reference
from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.measures import LOSSES, Loss, paired, per_seed, summary
from infantlib.attention.signals import SIGNALS
from infantlib.attention.studies import Architectures, GammaSweep, JointAgents, Population
from infantlib.claims import Basis, Claim, Finding, above, agreed, all_of, below, negligible
from infantlib.statistics import Estimate
from infantlib.study import Study

GAMMA = "gamma-progress"
BASELINES = tuple(name for name in SIGNALS if name != GAMMA)
SHARE_MARGIN = 0.05  # of gaze share: a smaller difference counts as none
EARLY, LATE = 1 / 8, 7 / 8  # diagnostic ages, as shares of a life
_claims: list[Claim] = []

Test = Callable[[pd.DataFrame], Finding]


def _claim(
    id: str,
    text: str,
    where: str,
    basis: Basis,
    criterion: str,
    chapter: str,
    study: type[Study] = Population,
    needs: Iterable[str] = (GAMMA,),
) -> Callable[[Test], Test]:
    """Register a test. A reader may leave out a signal that it ``needs``; the claim is then inconclusive."""

    def register(test: Test) -> Test:
        @wraps(test)
        def guarded(table: pd.DataFrame) -> Finding:
            if absent := [style.label(signal) for signal in needs if signal not in set(table["signal"])]:
                return Finding(statistics.mean([]), "inconclusive", detail=f"Not run: {', '.join(absent)}.")
            return test(table)

        _claims.append(Claim(id, text, where, basis, criterion, f"social-attention/{chapter}", (study,), guarded))
        return test

    return register


def _every(parts: dict[str, Finding]) -> Finding:
    """The weakest part, with a count of the others."""
    weakest = all_of(*parts.values())
    name = next(name for name, part in parts.items() if part is weakest)
    counts = pd.Series([part.verdict for part in parts.values()]).value_counts()
    tally = ", ".join(f"{verdict}: {count}" for verdict, count in counts.items())
    return weakest.explained(f"Shown: {name}. Of {len(parts)} parts, {tally}.")


def _closest_first(parts: dict[str, Finding]) -> dict[str, Finding]:
    return dict(sorted(parts.items(), key=lambda item: item[1].ours.value))


def _on_both_losses(test: Callable[[Loss], Finding]) -> Finding:
    lead, other = map(test, LOSSES)
    readings = f"Animate loss: {lead.verdict}. Mean loss: {other.verdict}, {other.ours}."
    return agreed(lead, other).explained(f"{lead.detail} {readings}".strip())


def _of(table: pd.DataFrame, signal: str) -> pd.DataFrame:
    return summary(table[table["signal"] == signal])


def _share_of_runs(runs: pd.DataFrame, *styles: str) -> Estimate:
    return statistics.proportion(runs["style"].isin(styles))


@_claim(
    "A1",
    "The model learns to predict every animate behaviour.",
    "Section 2",
    "calibrated",
    "On each behaviour, the loss of the better of “stays put” and “keeps its velocity” over γ-Progress's is above 1.",
    "attention",
)
def _learns(table: pd.DataFrame) -> Finding:
    runs = _of(table, GAMMA)
    gain = runs[["stays_put_loss", "keeps_velocity_loss"]].min(axis=1) / runs["animate_loss"]
    parts = {str(name): above(statistics.geometric_mean(each), 1) for name, each in gain.groupby(runs["behaviour"])}
    return _every(_closest_first(parts))


@_claim(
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

    runs, theirs = _of(table, GAMMA), lead(reference.gaze_shares("model")[["value"]].T).item()
    shares = measures.on_any_stimulus(runs).groupby(runs["replicate"]).mean()
    return above(statistics.mean(lead(shares)), published=theirs, margin=SHARE_MARGIN)


@_claim(
    "A3",
    "γ-Progress ranks the four stimuli as people do.",
    "Figs. 2c, 2d",
    "calibrated",
    "Each stimulus gets a larger share than the next in the human order. A gap within 0.05 counts as none.",
    "attention",
)
def _human_order(table: pd.DataFrame) -> Finding:
    runs = _of(table, GAMMA)
    shares, order = measures.on_any_stimulus(runs), reference.gaze_shares("human")["value"].sort_values().index
    gaps = {
        f"{more} minus {less}": above(statistics.mean(per_seed(runs, shares[more] - shares[less])), margin=SHARE_MARGIN)
        for less, more in pairwise(order)
    }
    return _every(_closest_first(gaps))


@_claim(
    "A4",
    "γ-Progress's animate attention rises early, then falls.",
    "Fig. 3c",
    "calibrated",
    "The animate share in the third to fifth eighths of life is above that in the first eighth, and in the last.",
    "attention",
)
def _bump(table: pd.DataFrame) -> Finding:
    runs, eighths = _of(table, GAMMA), measures.life_parts(table[table["signal"] == GAMMA], "animate")
    middle = eighths[[2, 3, 4]].mean(axis=1)
    changes = {"the fall": middle - eighths[7], "the rise": middle - eighths[0]}
    return _every({name: above(statistics.mean(per_seed(runs, x)), margin=SHARE_MARGIN) for name, x in changes.items()})


@_claim(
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
    gaps = measures.architecture_gaps(table)
    theirs = statistics.geometric_mean(reference.architecture_gap()).value
    return above(statistics.geometric_mean(gaps.loc[gaps["condition"] == "main", "gap"]), 1, published=theirs)


@_claim(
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
                parts[f"over {style.label(other)} on {behaviour}"] = above(lead, 1, published=size)
        return _every(_closest_first(parts))

    return _on_both_losses(test)


@_claim(
    "A7",
    "γ-Progress needs fewer samples than every baseline, but for a tie on stochastic chasing.",
    "Fig. 3b",
    "calibrated",
    "On each behaviour, each baseline's steps to reach Random's final loss over γ-Progress's is above 1, on both "
    "losses. RND and δ-Progress on stochastic chasing are left out.",
    "curiosity",
    needs=SIGNALS,
)
def _fewest_samples(table: pd.DataFrame) -> Finding:
    def test(loss: Loss) -> Finding:
        parts = {
            f"{style.label(other)} on {behaviour}": above(statistics.geometric_mean(steps[other] / steps[GAMMA]), 1)
            for behaviour, steps in paired(measures.samples_needed(table, loss), "samples").groupby("behaviour")
            for other in BASELINES
            if not (behaviour == "chasing stochastic" and other in ("rnd", "delta-progress"))
        }
        return _every(_closest_first(parts))

    return _on_both_losses(test)


@_claim(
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
            statistics.mean(logs[GAMMA] - logs[other]).map(np.exp), 1, published=theirs[GAMMA] / theirs[other]
        )
        for other in BASELINES
    }
    return _every(_closest_first(parts))


@_claim(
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
    return _every({style.label(s): above(_share_of_runs(_of(table, s), "noise-fixated"), 0.5) for s in signals})


@_claim(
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
    parts = {f"share {s}": above(_share_of_runs(_of(table, "rnd"), s), 0.05) for s in ("noise-fixated", "indifferent")}
    for other in ("adversarial", "disagreement"):
        parts[f"share failing, minus {style.label(other)}'s"] = below(statistics.mean(failed["rnd"] - failed[other]))
    return _every(parts)


@_claim(
    "A11",
    "δ-Progress is often indifferent and never fixates on noise.",
    "Section 3",
    "our reconstruction",
    "Over a quarter of its runs are indifferent, and under 5% are noise-fixated.",
    "curiosity",
    needs=("delta-progress",),
)
def _delta_indifferent(table: pd.DataFrame) -> Finding:
    runs = _of(table, "delta-progress")
    return _every(
        {
            "share indifferent": above(_share_of_runs(runs, "indifferent"), 0.25),
            "share noise-fixated": negligible(_share_of_runs(runs, "noise-fixated"), 0.05),
        }
    )


@_claim(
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
    finding = _every(
        {
            "share attending at the largest γ": attending,
            "share indifferent at the smallest γ": above(_share_of_runs(small, "indifferent"), 0.5),
        }
    )
    return finding.explained(
        f"{finding.detail} Behaviours with an attending run: {succeeded.sum()} of {len(succeeded)}."
    )


@_claim(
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
    return _on_both_losses(lambda loss: above(statistics.correlation(runs["animate"], measures.skill(runs, loss)), 0.5))


def _accuracy(table: pd.DataFrame, share_of_life: float, predictor: str, **options: str) -> pd.Series:
    from infantlib.attention import diagnosis  # slow to import

    return diagnosis.accuracy(table, diagnosis.age_at(table, share_of_life), predictor, **options)  # type: ignore[arg-type]


@_claim(
    "A14",
    "Early attention predicts final performance.",
    "Fig. 4a",
    "our reconstruction",
    "At an eighth of life, ATT's held-out accuracy is above the chance of 1/3, on both losses.",
    "diagnosis",
    needs=(),
)
def _early_attention_predicts(table: pd.DataFrame) -> Finding:
    theirs = reference.accuracy_at(EARLY)["ATT"]
    return _on_both_losses(
        lambda loss: above(statistics.mean(_accuracy(table, EARLY, "ATT", loss=loss)), 1 / 3, published=theirs)
    )


@_claim(
    "A15",
    "Early attention predicts better than early performance at first, and is then overtaken.",
    "Fig. 4a",
    "our reconstruction",
    "ATT's accuracy minus PERF's is above 0 at an eighth of life and below 0 at seven eighths, on both losses.",
    "diagnosis",
    needs=(),
)
def _crossover(table: pd.DataFrame) -> Finding:
    def test(loss: Loss) -> Finding:
        parts = {}
        for name, share, side in (("the early lead", EARLY, above), ("the late deficit", LATE, below)):
            lead = _accuracy(table, share, "ATT", loss=loss) - _accuracy(table, share, "PERF", loss=loss)
            theirs = reference.accuracy_at(share)
            parts[name] = side(statistics.mean(lead), published=theirs["ATT"] - theirs["PERF"])
        return _every(parts)

    return _on_both_losses(test)


@_claim(
    "A16",
    "Early attention identifies the curiosity signal.",
    "Fig. 4b, appendix",
    "our reconstruction",
    "At an eighth of life, gaze names the signal of held-out runs more often than the chance of 1/6.",
    "diagnosis",
    needs=SIGNALS,
)
def _identifies_signal(table: pd.DataFrame) -> Finding:
    return above(statistics.mean(_accuracy(table, EARLY, "ATT", target="signal")), 1 / table["signal"].nunique())


@_claim(
    "A17",
    "The signal drives attention, and the architecture does not.",
    "The sister paper's regression",
    "our reconstruction",
    "γ-Progress's attention ratio is above Random's, and the architecture changes the animate share by under 0.05, "
    "both over all signals and for γ-Progress alone.",
    "diagnosis",
    JointAgents,
    needs=(GAMMA, "random"),
)
def _signal_not_architecture(table: pd.DataFrame) -> Finding:
    runs = summary(table)
    ratios = paired(runs[runs["architecture"] == "joint"], "attention_ratio")
    shares = runs.pivot(index=["behaviour", "replicate"], columns=["architecture", "signal"], values="animate")
    change = pd.DataFrame(shares["per-group"] - shares["joint"])
    overall, alone = (negligible(statistics.mean(x), SHARE_MARGIN) for x in (change.mean(axis=1), change[GAMMA]))
    signal = above(
        statistics.mean(ratios[GAMMA] - ratios["random"]), published=reference.by_series("regression")[GAMMA]
    )
    finding = _every({"the signal's effect": signal, "the architecture's effect": agreed(overall, alone)})
    return finding.explained(f"{finding.detail} For γ-Progress alone the architecture's effect is {alone.ours}.")


CLAIMS = tuple(_claims)
BY_ID = {claim.id: claim for claim in CLAIMS}


def in_chapter(chapter: str) -> list[Claim]:
    return [claim for claim in CLAIMS if claim.chapter == f"social-attention/{chapter}"]
