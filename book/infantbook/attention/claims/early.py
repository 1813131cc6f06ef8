"""Claims about what early attention foretells, and what drives it."""

from itertools import product

import pandas as pd

from infantbook.attention import reference
from infantbook.attention.claims.shared import (
    ANIMATE_DECIDES,
    GAMMA,
    SHARE_MARGIN,
    needing,
    on_both_losses,
)
from infantbook.attention.studies import JointAgents
from infantbook.claims import Claim, Derived, Finding, above, below, every, negligible, under
from infantlib import statistics
from infantlib.attention.measures import LOSSES, Loss, paired, summary
from infantlib.attention.signals import SIGNALS
from infantlib.attention.studies import Population

EARLY, LATE = 1 / 8, 7 / 8  # diagnostic ages, as shares of a life


def accuracies(table: pd.DataFrame) -> pd.DataFrame:
    """Each seed's share of runs ``correct``, for each ``outcome``, ``predictor`` and share of ``life``."""
    from infantlib.attention import diagnosis  # slow to import

    asked = [*product(LOSSES, ("ATT", "PERF"), (EARLY, LATE)), ("signal", "ATT", EARLY)]
    scores = {}
    for outcome, predictor, life in asked:
        option = {"target" if outcome == "signal" else "loss": outcome}
        scores[outcome, predictor, life] = diagnosis.accuracy(table, diagnosis.age_at(table, life), predictor, **option)  # type: ignore[arg-type]
    return pd.concat(scores, names=["outcome", "predictor", "life"]).reset_index()


ACCURACIES = Derived("accuracies", Population, accuracies)


def _accuracy(scores: pd.DataFrame, outcome: str, predictor: str, life: float) -> pd.Series:
    chosen = (scores[["outcome", "predictor", "life"]] == [outcome, predictor, life]).all(axis=1)
    return scores[chosen].set_index("replicate")["correct"]


def _early_attention_predicts(scores: pd.DataFrame) -> Finding:
    theirs = reference.accuracy_at(EARLY)["ATT"]
    return on_both_losses(
        lambda loss: above(statistics.mean(_accuracy(scores, loss, "ATT", EARLY)), 1 / 3, published=theirs)
    )


def _crossover(scores: pd.DataFrame) -> Finding:
    def test(loss: Loss) -> Finding:
        parts = {}
        for name, share, side in (("the early lead", EARLY, above), ("the late deficit", LATE, below)):
            lead = _accuracy(scores, loss, "ATT", share) - _accuracy(scores, loss, "PERF", share)
            theirs = reference.accuracy_at(share)
            parts[name] = side(statistics.mean(lead), published=theirs["ATT"] - theirs["PERF"])
        return every(parts)

    return on_both_losses(test)


@needing(*SIGNALS)
def _identifies_signal(table: pd.DataFrame, scores: pd.DataFrame) -> Finding:
    return above(statistics.mean(_accuracy(scores, "signal", "ATT", EARLY)), 1 / table["signal"].nunique())


@needing(GAMMA, "random")
def _signal_not_architecture(table: pd.DataFrame) -> Finding:
    runs = summary(table)
    ratios = paired(runs[runs["architecture"] == "joint"], "attention_ratio").groupby("replicate").mean()
    shares = runs.pivot(index=["behaviour", "replicate"], columns=["architecture", "signal"], values="animate")
    change = pd.DataFrame(shares["per-group"] - shares["joint"]).groupby("replicate").mean()
    signal = above(
        statistics.mean(ratios[GAMMA] - ratios["random"]),
        published=reference.by_series("regression")[GAMMA],
        unit="more steps on the animate agent for each step on noise",
    )

    def test(changes: pd.Series) -> Finding:
        architecture = negligible(statistics.mean(changes), SHARE_MARGIN, unit="difference in the animate share")
        return every({"the signal's effect": signal, "the architecture's effect": architecture})

    return under({"over all signals": test(change.mean(axis=1)), "for γ-Progress alone": test(change[GAMMA])})


CLAIMS = (
    Claim(
        "A14",
        "Early attention predicts final performance.",
        "Fig. 4a",
        "our reconstruction",
        "At an eighth of life, the classifier that reads gaze (ATT) is right on more held-out runs than the "
        "chance of 1/3. "
        f"{ANIMATE_DECIDES}",
        "social-attention/diagnosis",
        (ACCURACIES,),
        _early_attention_predicts,
        unit="of held-out runs classed correctly",
        figure="fig-4a",
    ),
    Claim(
        "A15",
        "Early attention predicts better than early performance at first, and is then overtaken.",
        "Fig. 4a",
        "our reconstruction",
        "The accuracy from gaze (ATT) minus that from early performance (PERF) is above 0 at an eighth of life, "
        "and below 0 at seven eighths. "
        f"{ANIMATE_DECIDES}",
        "social-attention/diagnosis",
        (ACCURACIES,),
        _crossover,
        unit="in accuracy, gaze minus early performance",
        figure="fig-4a",
    ),
    Claim(
        "A16",
        "Early attention identifies the curiosity signal.",
        "Fig. 4b, appendix",
        "our reconstruction",
        "At an eighth of life, gaze names the signal of held-out runs more often than the chance of 1/6.",
        "social-attention/diagnosis",
        (Population, ACCURACIES),
        _identifies_signal,
        unit="of held-out runs named correctly",
        figure="fig-4b",
    ),
    Claim(
        "A17",
        "The signal drives attention, and the architecture does not.",
        "The sister paper's regression",
        "our reconstruction",
        "γ-Progress's attention ratio is above Random's, and the architecture changes the animate share by under "
        "0.05. The change over all signals decides; that for γ-Progress alone is a second reading.",
        "social-attention/diagnosis",
        (JointAgents,),
        _signal_not_architecture,
        unit="difference in the animate share",
        figure="regression",
    ),
)
