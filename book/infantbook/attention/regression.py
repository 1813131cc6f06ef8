"""The sister paper's regression of total animate attention on signal, architecture and behaviour."""

import numpy as np
import pandas as pd

from infantlib.attention.measures import has_baseline
from infantlib.statistics import Estimate, jackknife


def design(runs: pd.DataFrame) -> pd.DataFrame:
    """Indicator columns named as in the published table, which has one for both forms of mimicry.

    The references are Random, the joint model, and deterministic reaching or else the first behaviour.
    """
    if not has_baseline(runs):
        raise ValueError("Random was not run, and the regression compares every signal with it. Add 'random'.")

    def indicators(levels: pd.Series, reference: str) -> pd.DataFrame:
        order = list(dict.fromkeys(levels))
        order.remove(reference if reference in order else order[0])
        return pd.get_dummies(levels, dtype=float)[order]

    signals = indicators(runs["signal"], "random")
    behaviours = indicators(
        runs["behaviour"].str.replace(r"^mimicry .*", "mimicry", regex=True), "reaching deterministic"
    )
    per_group = (runs["architecture"] == "per-group").astype(float).rename("per-group architecture")
    crossed = signals.mul(per_group, axis=0).add_prefix("per-group x ")
    return pd.concat([pd.Series(1.0, runs.index, name="constant"), signals, per_group, behaviours, crossed], axis=1)


def attention_regression(runs: pd.DataFrame, *, log: bool = False) -> dict[str, Estimate]:
    """Each least-squares coefficient, with its interval across seeds, then ``adjusted R2`` and ``runs``."""
    terms, ratio = design(runs), runs["attention_ratio"].to_numpy()
    x, y = terms.to_numpy(), np.log(ratio) if log else ratio
    coefficients = jackknife(lambda kept: np.linalg.lstsq(x[kept], y[kept])[0], runs["replicate"])
    residuals, freedom = y - x @ [each.value for each in coefficients], len(y) - np.linalg.matrix_rank(x)
    explained = 1 - residuals @ residuals / freedom / y.var(ddof=1) if freedom else np.nan
    totals = [Estimate(value, np.nan, np.nan, coefficients[0].n) for value in (explained, len(runs))]
    return dict(zip([*terms.columns, "adjusted R2", "runs"], [*coefficients, *totals], strict=True))
