"""Planning a study: how often each of Rochat and Striano's three comparisons would be found.

Studies are drawn from a pool of simulated infants. Those are far more alike than real ones, so each drawn infant's
effect gets an extra, normal deviation whose size the planner chooses. The curves are only as good as the model.
"""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from infantlib.pacifier.effects import overall
from infantlib.pacifier.measures import FINDINGS
from infantlib.pacifier.protocol import STEP_SECONDS
from infantlib.settings import SettingError, unknown_name
from infantlib.statistics import CONFIDENCE
from infantlib.study import Study

USUAL_TARGET = 0.8


def pools(study: Study, phase_seconds: Sequence[float] = (30, 60, 90)) -> dict[float, pd.DataFrame]:
    """A pacifier study's measures, rerun with each length of phase."""
    studies = {seconds: study.replace(phase_steps=round(seconds / STEP_SECONDS)) for seconds in phase_seconds}
    return {seconds: each.measures() for seconds, each in studies.items()}


def power(
    measures: Mapping[float, pd.DataFrame],
    spreads: Sequence[float] = (0, 1, 2),
    infants: Sequence[int] = (8, 12, 16, 20, 30, 40, 60, 80),
    *,
    age: str = "2mo",
    by: str = "age",
    studies: int = 2000,
    seed: int = 0,
) -> pd.DataFrame:
    """The share of ``studies`` that find each comparison above 0, for each phase length, spread and group size.

    ``measures`` maps a phase's length in seconds to a pool, as :func:`pools` gives. A spread is the standard deviation
    added between infants, as a multiple of that pool's mean effect, so the standardised effect is at most its inverse.
    ``added_sd`` is the same in the measure's unit. A study shares its infants evenly among the pool's orders, and its
    test is that of ``effects.in_age``. Power is NaN for a comparison that the pool has no values of.
    """
    if not all(0 <= spread < np.inf for spread in spreads) or not len(spreads):
        raise SettingError(f"spreads = {list(spreads)}. Allowed: one or more numbers, each at least 0.")
    if not all(4 <= count <= 2000 and count % 2 == 0 for count in infants) or not len(infants):
        raise SettingError(f"infants = {list(infants)}. Allowed: even numbers from 4 to 2,000, half for each order.")
    if not measures or not 1 <= studies <= 10_000:
        raise SettingError("Power needs at least one pool of infants, and 1 to 10,000 studies.")
    rows = []
    for name, (seconds, pool) in product(FINDINGS, measures.items()):
        group = pool[pool[by] == age]
        if group.empty:
            raise unknown_name(by, age, map(str, pool[by].unique()))
        cells = [cell.dropna() for _, cell in group.groupby("first", observed=True)[name]]
        effect = overall(group, name).value
        about = {"comparison": name, "phase_seconds": seconds, "effect": effect}
        # The same draws for every curve, so that curves differ only by what they are meant to.
        rng, shape = np.random.default_rng(seed), (len(cells), studies, max(infants) // len(cells))
        drawn = np.array([rng.choice(cell if len(cell) > 1 else [np.nan], shape[1:]) for cell in cells])
        deviations = rng.standard_normal(shape)
        for spread in spreads:
            added = spread * abs(effect)
            effects = drawn + added * deviations
            rows += [
                about
                | {"spread": spread, "added_sd": added, "infants": n, "power": _found(effects[..., : n // len(cells)])}
                for n in infants
            ]
    return pd.DataFrame(rows)


def _found(effects: np.ndarray) -> float:
    """The share of studies, ``(orders, studies, infants)``, whose mean over the orders is significantly above 0."""
    if np.isnan(effects).any():
        return np.nan
    count = effects.shape[2]
    variances = effects.var(axis=2, ddof=1) / count
    with np.errstate(invalid="ignore", divide="ignore"):
        t = effects.mean(axis=2).sum(axis=0) / np.sqrt(variances.sum(axis=0))
        freedom = (count - 1) * variances.sum(axis=0) ** 2 / (variances**2).sum(axis=0)  # Welch's
    return float(np.mean(np.isposinf(t) | (stats.t.sf(t, freedom) < (1 - CONFIDENCE) / 2)))


def infants_needed(curves: pd.DataFrame, target: float = USUAL_TARGET) -> pd.DataFrame:
    """For each curve of :func:`power`, the smallest group tried that reaches ``target``, or NaN if none does.

    ``advice`` says the same in words, and tells a group too large to try from an effect that is absent or unmeasured.
    """
    rows = []
    for _, curve in curves.groupby(["comparison", "phase_seconds", "spread"], sort=False):
        row = curve.iloc[0].drop("power").to_dict()
        fewest = curve["infants"].where(curve["power"] >= target).min()
        if curve["power"].isna().any():
            advice = "not measured"
        elif row["effect"] <= 0:
            advice = "no such effect"
        else:
            advice = f"over {curve['infants'].max()}" if np.isnan(fewest) else f"{fewest:.0f}"
        rows.append(row | {"infants": fewest, "advice": advice})
    return pd.DataFrame(rows)
