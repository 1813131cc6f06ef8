"""Estimates with 95% intervals, as pure functions of one value per infant or seed.

Values that are not independent, such as the runs that share a seed, are given the same entry in ``units``, and count
once. NaN is never skipped here: it gives a NaN estimate, which no claim can rest on.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

CONFIDENCE = 0.95
FEWEST_FOR_INTERVAL = 3  # from two units the interval is 25 standard errors wide, which says nothing
_UPPER = (1 + CONFIDENCE) / 2
_FIELDS = ["value", "low", "high", "n"]


@dataclass(frozen=True)
class Estimate:
    """A value, its interval, and the number of independent units behind it. Formats as ``0.52 [0.48, 0.56]``."""

    value: float
    low: float
    high: float
    n: int

    def map(self, monotonic: Callable[[float], float]) -> Estimate:
        """The same estimate on another scale."""
        low, high = sorted((float(monotonic(self.low)), float(monotonic(self.high))))
        return Estimate(float(monotonic(self.value)), low, high, self.n)

    def __format__(self, spec: str) -> str:
        reach = min((gap for gap in (self.value - self.low, self.high - self.value) if gap > 1e-6), default=math.inf)
        if not spec and reach < math.inf:  # the same decimals throughout, and no more than the interval bears
            spec = f",.{min(_decimals(max(abs(self.value), reach), 3), _decimals(reach, 2))}f"
        value, low, high = (number(x, spec) for x in (self.value, self.low, self.high))
        return value if math.isnan(self.low) else f"{value} [{low}, {high}]"

    def __str__(self) -> str:
        return format(self)


def number(value: float, spec: str = "") -> str:
    """A number for a reader: three significant figures unless ``spec`` says otherwise, and a true minus sign."""
    if math.isnan(value):
        return "n/a"
    text = format(value, spec or f",.{_decimals(value, 3)}f")
    if not spec and "." in text:
        text = text.rstrip("0").removesuffix(".")
    return text.replace("-", "−" if re.search("[1-9i]", text) else "")


def _decimals(size: float, figures: int) -> int:
    """The decimal places that show a number to so many significant figures. Below a millionth, nothing shows."""
    return min(max(figures - 1 - math.floor(math.log10(abs(size))), 0), 6) if 0 < abs(size) < math.inf else 0


def contrast(groups: Sequence[ArrayLike], weights: Sequence[float]) -> Estimate:
    """A weighted sum of independent groups' means, with Welch's interval. ``n`` is the smallest group's size."""
    samples = [np.asarray(group, float) for group in groups]
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() == 0 or not all(np.isfinite(sample).all() for sample in samples):
        return Estimate(math.nan, math.nan, math.nan, int(sizes.min()))
    value = float(np.dot(weights, [sample.mean() for sample in samples]))
    if sizes.min() < FEWEST_FOR_INTERVAL:
        return Estimate(value, math.nan, math.nan, int(sizes.min()))
    variances = np.square(weights) * [sample.var(ddof=1) for sample in samples] / sizes
    half_width = 0.0
    if variances.sum() != 0:
        freedom = 1 / ((variances / variances.sum()) ** 2 / (sizes - 1)).sum()
        half_width = float(special.stdtrit(freedom, _UPPER) * np.sqrt(variances.sum()))
    return Estimate(value, value - half_width, value + half_width, int(sizes.min()))


def mean(values: ArrayLike, units: ArrayLike | None = None) -> Estimate:
    """The mean, with Student's interval. For paired data, pass the differences."""
    return contrast([_unit_means(values, units)], [1])


def difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Mean of ``first`` minus mean of ``second``, for independent groups."""
    return contrast([first, second], [1, -1])


def geometric_mean(values: ArrayLike, units: ArrayLike | None = None) -> Estimate:
    """For ratios and other positive, skewed values. NaN if any is not positive."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return mean(np.log(np.asarray(values, float)), units).map(np.exp)


def proportion(flags: ArrayLike, units: ArrayLike | None = None) -> Estimate:
    """The share of true flags, with Wilson's interval.

    With ``units``, its width follows from how much their shares differ (Korn and Graubard's effective sample size).
    Where every flag is the same, each unit counts as one flag.
    """
    shares = _unit_means(flags, units)
    across, z = mean(shares), special.ndtri(_UPPER)
    share, size = across.value, float(across.n)
    if across.n == 0 or (across.n < np.size(flags) and math.isnan(across.low)):
        return across
    if across.n < np.size(flags) and 0 < share < 1:
        with np.errstate(divide="ignore"):
            size = np.clip(share * (1 - share) * (z / (across.high - share)) ** 2, across.n, np.size(flags))
    centre, half_width = share + z**2 / (2 * size), z * math.sqrt(share * (1 - share) / size + z**2 / (4 * size**2))
    low, high = np.clip(np.array([centre - half_width, centre + half_width]) / (1 + z**2 / size), 0, 1)
    return Estimate(share, min(float(low), share), max(float(high), share), across.n)


def correlation(x: ArrayLike, y: ArrayLike, units: ArrayLike | None = None) -> Estimate:
    """Pearson's r with Fisher's interval, or a :func:`jackknife` one across ``units``. NaN if either is constant."""
    pairs = np.array([x, y], float)
    if units is not None:
        return jackknife(lambda kept: [_fishers_z(pairs[:, kept])], units)[0].map(np.tanh)
    z, n = _fishers_z(pairs), pairs.shape[1]
    half_width = special.ndtri(_UPPER) / math.sqrt(max(n - 3, 1))
    return Estimate(z, z - half_width, z + half_width, n).map(np.tanh)


def jackknife(statistic: Callable[[np.ndarray], ArrayLike], units: ArrayLike) -> list[Estimate]:
    """Any statistics, with intervals from leaving out one unit at a time. For a mean, that is Student's interval.

    ``statistic`` is given a mask of the rows to use, and returns its values.
    """
    distinct, codes = np.unique(np.asarray(units), return_inverse=True)
    values, n = np.asarray(statistic(codes >= 0), float), len(distinct)
    half_widths = np.full(len(values), math.nan)
    if n >= FEWEST_FOR_INTERVAL:
        without = np.array([statistic(codes != code) for code in range(n)], float)
        half_widths = special.stdtrit(n - 1, _UPPER) * np.sqrt((n - 1) * without.var(axis=0))
    return [Estimate(x, x - half, x + half, n) for x, half in zip(values.tolist(), half_widths.tolist(), strict=True)]


def estimates(
    table: pd.DataFrame, by: Sequence[str], column: str, *, log: bool = False, across: str = "replicate"
) -> pd.DataFrame:
    """A row for each group of ``by``, with the ``value``, ``low``, ``high`` and ``n`` of its mean of ``column``.

    Rows that share a level of ``across``, the seed, are averaged first. With ``log``, the mean is geometric.
    """
    average = geometric_mean if log else mean
    values, units = table[column].to_numpy(), table[across].to_numpy()
    groups = table[list(by)].reset_index(drop=True).groupby(list(by), sort=False, dropna=False)
    rows = [(*key, *astuple(average(values[own.index], units[own.index]))) for key, own in groups]
    return pd.DataFrame(rows, columns=[*by, *_FIELDS])


def as_estimates(table: pd.DataFrame, index: str | list[str]) -> pd.Series:
    """The rows of :func:`estimates` as objects, for a sentence or a table."""
    table = table.set_index(index)
    return pd.Series([Estimate(*row) for row in table[_FIELDS].itertuples(index=False)], table.index, object)


def _unit_means(values: ArrayLike, units: ArrayLike | None) -> np.ndarray:
    numbers = np.asarray(values, float)
    if units is None:
        return numbers
    codes = np.unique(np.asarray(units), return_inverse=True)[1]
    return np.bincount(codes, numbers) / np.bincount(codes)


def _fishers_z(pairs: np.ndarray) -> float:
    if pairs.shape[1] < 4 or not np.ptp(pairs, axis=1).all():
        return math.nan
    return float(np.arctanh(np.clip(np.corrcoef(pairs)[0, 1], -1 + 1e-15, 1 - 1e-15)))
