"""The sister paper's regression of total animate attention on signal, architecture and behaviour."""

import numpy as np
import pandas as pd

from infantlib.statistics import Estimate


def design(runs: pd.DataFrame) -> pd.DataFrame:
    """Indicator columns named as in the published table, which has one for both forms of mimicry.

    The references are Random, the joint model and deterministic reaching, or the first level where those are absent.
    """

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
    """Each coefficient, then ``adjusted R2`` and ``runs``. Intervals allow for unequal variances (HC3)."""
    from statsmodels.regression.linear_model import OLS  # slow to import

    with np.errstate(divide="ignore", invalid="ignore"):  # too few runs leave no residual, and so no interval
        ratio = runs["attention_ratio"]
        fit = OLS(np.log(ratio) if log else ratio, design(runs)).fit(cov_type="HC3", use_t=True)
        bounds, explained = fit.conf_int(), fit.rsquared_adj
    terms = {name: Estimate(value, *bounds.loc[name], len(runs)) for name, value in fit.params.items()}  # type: ignore[call-arg]
    totals = {"adjusted R2": explained, "runs": len(runs)}
    return terms | {name: Estimate(value, np.nan, np.nan, len(runs)) for name, value in totals.items()}
