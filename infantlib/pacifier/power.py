"""Planning a study: how often each of Rochat and Striano's three comparisons would be found.

Studies are drawn from a pool of simulated infants. Those are far more alike than real ones, so each drawn infant's
effect gets an extra, normal deviation whose size comes from a pilot or from the planner. The curves are only as good as
the model.
"""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from infantlib.pacifier.effects import in_age, weighted_sum
from infantlib.pacifier.measures import COMPARISONS, FINDINGS, PSI_PER
from infantlib.pacifier.protocol import STEP_SECONDS
from infantlib.settings import SettingError, unknown_name
from infantlib.statistics import CONFIDENCE, Estimate
from infantlib.study import Study

USUAL_TARGET = 0.8


def pools(study: Study, phase_seconds: Sequence[float] = (30, 60, 90)) -> dict[float, pd.DataFrame]:
    """A pacifier study's measures, rerun with each length of phase."""
    studies = {seconds: study.replace(phase_steps=round(seconds / STEP_SECONDS)) for seconds in phase_seconds}
    return {seconds: each.measures() for seconds, each in studies.items()}


def pilot_sd(measures: pd.DataFrame, by: str = "group") -> pd.Series:
    """How much a pilot's infants differ on each of the three comparisons, in model units, with 95% intervals.

    It is their standard deviation within each group and order, pooled. The interval assumes that they are normal.
    """
    if (measures["counted"] != "steps").any():
        raise SettingError("The model's counts are of time, so measure the pilot with count='time'.")
    estimates = {}
    for name in FINDINGS:
        is_pressure = COMPARISONS[name].seconds is None
        scores = measures[name] * (measures["unit"].map(PSI_PER) / PSI_PER["model units"] if is_pressure else 1)
        cells = scores.groupby([measures[by], measures["first"]], observed=True)
        freedom = (cells.count() - 1).clip(lower=0).sum() or np.nan
        squares = ((scores - cells.transform("mean")) ** 2).sum()
        divisors = [freedom, *stats.chi2.ppf([(1 + CONFIDENCE) / 2, (1 - CONFIDENCE) / 2], freedom)]
        value, low, high = np.sqrt(squares / np.array(divisors)).tolist()
        estimates[name] = Estimate(value, low, high, int(scores.count()))
    return pd.Series(estimates)


def power(
    measures: Mapping[float, pd.DataFrame],
    spreads: Sequence[float] | None = None,
    infants: Sequence[int] = (8, 12, 16, 20, 30, 40, 60, 80),
    *,
    sd: Mapping[str, float | Estimate] | pd.Series | None = None,
    age: str = "2mo",
    versus: str | None = None,
    by: str = "age",
    studies: int = 2000,
    seed: int = 0,
) -> pd.DataFrame:
    """The share of ``studies`` that find each comparison above 0, for each phase length, spread and group size.

    ``measures`` maps a phase's length in seconds to a pool, as :func:`pools` gives. A study shares its infants evenly
    among the pool's orders, and its test is that of ``effects.in_age``. With ``versus`` it has as many infants again of
    that age, and tests the age × condition interaction: whether the comparison is higher in ``age``.

    A spread is the standard deviation added between infants, as a multiple of the mean effect in ``age``; by default 0,
    1 and 2. ``added_sd`` is the same in the measure's unit. In place of spreads, ``sd`` gives each comparison's whole
    standard deviation, as :func:`pilot_sd` does, and what the pool lacks of it is added. Power is NaN for a comparison
    that the pool, or ``sd``, has no values of.
    """
    if spreads is not None and sd is not None:
        raise SettingError("spreads and sd both say how much infants differ. Give one of them.")
    spreads = (0, 1, 2) if spreads is None else spreads
    if not all(0 <= spread < np.inf for spread in spreads) or not len(spreads):
        raise SettingError(f"spreads = {list(spreads)}. Allowed: one or more numbers, each at least 0.")
    if not all(4 <= count <= 2000 and count % 2 == 0 for count in infants) or not len(infants):
        raise SettingError(f"infants = {list(infants)}. Allowed: even numbers from 4 to 2,000, half for each order.")
    if not measures or not 1 <= studies <= 10_000:
        raise SettingError("Power needs at least one pool of infants, and 1 to 10,000 studies.")
    if versus == age:
        raise SettingError(f"versus = {versus!r}. Allowed: another group than age.")
    wholes = _whole_sds(sd)
    signs = {age: 1} if versus is None else {age: 1, versus: -1}
    rows = []
    for name, (seconds, pool) in product(FINDINGS, measures.items()):
        cells = [sign * cell for group, sign in signs.items() for cell in _orders(pool, by, group, name)]
        orders, size = len(cells) // len(signs), abs(in_age(pool, name, age, by=by).value)
        about = {"comparison": name, "phase_seconds": seconds, "effect": weighted_sum(pool, name, signs, by=by).value}
        # The same draws for every curve, so that curves differ only by what they are meant to.
        rng, shape = np.random.default_rng(seed), (len(cells), studies, max(infants) // orders)
        drawn = np.array([rng.choice(cell if len(cell) > 1 else [np.nan], shape[1:]) for cell in cells])
        deviations = rng.standard_normal(shape)
        additions = [(spread, spread * size) for spread in spreads]
        if sd is not None:
            lacking = np.sqrt(np.maximum(wholes[name] ** 2 - np.mean([cell.var() for cell in cells]), 0))
            additions = [(lacking / (size or np.nan), lacking)]
        for spread, added in additions:
            effects = drawn + added * deviations
            rows += [
                about
                | {"spread": spread, "added_sd": added, "infants": n, "power": _found(effects[..., : n // orders])}
                for n in infants
            ]
    return pd.DataFrame(rows)


def _whole_sds(sd: Mapping[str, float | Estimate] | pd.Series | None) -> dict[str, float]:
    wholes = dict.fromkeys(FINDINGS, np.nan)
    for name, given in () if sd is None else sd.items():
        if name not in wholes:
            raise unknown_name("comparison", name, FINDINGS)
        wholes[str(name)] = given.value if isinstance(given, Estimate) else given
        if wholes[str(name)] < 0:
            raise SettingError(f"sd of {name} = {given}. Allowed: at least 0.")
    return wholes


def _orders(pool: pd.DataFrame, by: str, group: str, name: str) -> list[pd.Series]:
    """One group's values of a comparison, for each order."""
    if (own := pool[pool[by] == group]).empty:
        raise unknown_name(by, group, map(str, pool[by].unique()))
    return [cell.dropna() for _, cell in own.groupby("first", observed=True)[name]]


def _found(effects: np.ndarray) -> float:
    """The share of studies, ``(cells, studies, infants)``, whose sum over the cells' means is significantly above 0."""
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
    for _, curve in curves.groupby(["comparison", "phase_seconds", "spread"], sort=False, dropna=False):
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
