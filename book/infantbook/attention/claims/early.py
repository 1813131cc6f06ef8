"""Claims about what early attention foretells, and what drives it."""

import pandas as pd

from infantbook.attention import reference
from infantbook.attention.claims.rules import EARLY, GAMMA, LATE, SHARE_MARGIN, claim, every, on_both_losses
from infantbook.attention.studies import JointAgents
from infantbook.claims import Finding, above, below, negligible
from infantlib import statistics
from infantlib.attention.measures import Loss, paired, summary
from infantlib.attention.signals import SIGNALS


def _accuracy(table: pd.DataFrame, share_of_life: float, predictor: str, **options: str) -> pd.Series:
    from infantlib.attention import diagnosis  # slow to import

    return diagnosis.accuracy(table, diagnosis.age_at(table, share_of_life), predictor, **options)  # type: ignore[arg-type]


@claim(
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
    return on_both_losses(
        lambda loss: above(statistics.mean(_accuracy(table, EARLY, "ATT", loss=loss)), 1 / 3, published=theirs)
    )


@claim(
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
        return every(parts)

    return on_both_losses(test)


@claim(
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


@claim(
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
    ratios = paired(runs[runs["architecture"] == "joint"], "attention_ratio").groupby("replicate").mean()
    shares = runs.pivot(index=["behaviour", "replicate"], columns=["architecture", "signal"], values="animate")
    change = pd.DataFrame(shares["per-group"] - shares["joint"]).groupby("replicate").mean()
    overall, alone = (negligible(statistics.mean(x), SHARE_MARGIN) for x in (change.mean(axis=1), change[GAMMA]))
    signal = above(
        statistics.mean(ratios[GAMMA] - ratios["random"]), published=reference.by_series("regression")[GAMMA]
    )
    finding = every(
        {"the signal's effect": signal, "the architecture's effect": every({"overall": overall, "alone": alone})}
    )
    return finding


CLAIMS = (_early_attention_predicts, _crossover, _identifies_signal, _signal_not_architecture)
