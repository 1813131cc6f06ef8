"""Estimates with 95% intervals, as pure functions of one value per infant or seed.

NaN is never skipped here: it gives a NaN estimate, which no claim can rest on.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

CONFIDENCE = 0.95
_UPPER = (1 + CONFIDENCE) / 2


@dataclass(frozen=True)
class Estimate:
    """A value, its interval, and the number of independent units behind it. Formats as ``0.52 [0.48, 0.56]``."""

    value: float
    low: float
    high: float
    n: int

    def map(self, monotonic: Callable[[float], float]) -> "Estimate":
        """The same estimate on another scale."""
        low, high = sorted((float(monotonic(self.low)), float(monotonic(self.high))))
        return Estimate(float(monotonic(self.value)), low, high, self.n)

    def __format__(self, spec: str) -> str:
        value, low, high = (number(x, spec) for x in (self.value, self.low, self.high))
        return value if math.isnan(self.low) else f"{value} [{low}, {high}]"

    def __str__(self) -> str:
        return format(self)


def number(value: float, spec: str = "") -> str:
    """A number for a reader: three significant figures unless ``spec`` says otherwise, and a true minus sign."""
    if math.isnan(value):
        return "n/a"
    return format(value or abs(value), spec or (",.0f" if abs(value) >= 100 else ".3g")).replace("-", "−")


def contrast(groups: Sequence[ArrayLike], weights: Sequence[float]) -> Estimate:
    """A weighted sum of independent groups' means, with Welch's interval. ``n`` is the smallest group's size."""
    samples = [np.asarray(group, float) for group in groups]
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() == 0 or not all(np.isfinite(sample).all() for sample in samples):
        return Estimate(math.nan, math.nan, math.nan, int(sizes.min()))
    value = float(np.dot(weights, [sample.mean() for sample in samples]))
    if sizes.min() < 3:  # from two values the interval is 25 standard errors wide, which says nothing
        return Estimate(value, math.nan, math.nan, int(sizes.min()))
    variances = np.square(weights) * [sample.var(ddof=1) for sample in samples] / sizes
    half_width = 0.0
    if variances.sum() != 0:
        freedom = 1 / ((variances / variances.sum()) ** 2 / (sizes - 1)).sum()
        half_width = float(special.stdtrit(freedom, _UPPER) * np.sqrt(variances.sum()))
    return Estimate(value, value - half_width, value + half_width, int(sizes.min()))


def mean(values: ArrayLike) -> Estimate:
    """The mean, with Student's interval. For paired data, pass the differences."""
    return contrast([values], [1])


def difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Mean of ``first`` minus mean of ``second``, for independent groups."""
    return contrast([first, second], [1, -1])


def geometric_mean(values: ArrayLike) -> Estimate:
    """For ratios and other positive, skewed values. NaN if any is not positive."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return mean(np.log(np.asarray(values, float))).map(np.exp)


def proportion(flags: ArrayLike) -> Estimate:
    """The share of true flags, with Wilson's interval."""
    n, z = np.size(flags), special.ndtri(_UPPER)
    if n == 0:
        return mean([])
    share = float(np.mean(np.asarray(flags, float)))
    centre, half_width = share + z**2 / (2 * n), z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    low, high = np.clip(np.array([centre - half_width, centre + half_width]) / (1 + z**2 / n), 0, 1)
    return Estimate(share, min(float(low), share), max(float(high), share), n)


def correlation(x: ArrayLike, y: ArrayLike) -> Estimate:
    """Pearson's r with Fisher's interval. NaN if either variable is constant."""
    pairs = np.array([x, y], float)
    n = pairs.shape[1]
    if n < 4 or not np.ptp(pairs, axis=1).all():
        return Estimate(math.nan, math.nan, math.nan, n)
    z = np.arctanh(np.clip(np.corrcoef(pairs)[0, 1], -1 + 1e-15, 1 - 1e-15))
    half_width = special.ndtri(_UPPER) / math.sqrt(n - 3)
    return Estimate(z, z - half_width, z + half_width, n).map(np.tanh)
