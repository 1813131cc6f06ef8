"""What each factor may be before any data is seen."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from infantlib.pacifier.infant import Factors
from infantlib.settings import SettingError, Settings, setting, unknown_name

RANGES: dict[str, tuple[float, float]] = {
    "strength": (0.25, 0.65),
    "motor_noise": (0.02, 0.2),
    "memory": (1, 5),
    "novelty": (0, 2),
    "sensory_noise": (0.02, 0.2),
    "prediction": (0, 2),
    "fatigue": (1, 1),
}
"""The ranges of the paper's grid. The noises start lower, so that the paper's own infants are not at an edge."""
WEIGHTS = ("prediction", "novelty", "fatigue")
MOST_MEMORIES = 20  # each length of memory is simulated as a batch of its own
_LEVELS = np.linspace(0.001, 0.999, 200)


class Prior(Settings):
    """One factor's prior. Two quantiles make a uniform one, and two equal ones fix the factor."""

    factor: str = setting(..., "The factor's name.")
    quantiles: tuple[float, ...] = setting(..., "Evenly spaced, from the lowest value to the highest.", min_length=2)

    @property
    def is_free(self) -> bool:
        return self.quantiles[0] < self.quantiles[-1]

    def at(self, share: np.ndarray) -> np.ndarray:
        """The values that have these shares of the prior below them."""
        if self.factor == "memory":
            low, high = self.quantiles
            return np.minimum(np.floor(low + share * (high + 1 - low)), high)
        return np.interp(share, np.linspace(0, 1, len(self.quantiles)), self.quantiles)


def chosen(priors: Mapping[str, Any] | None = None, fixed: Mapping[str, float] | None = None) -> tuple[Prior, ...]:
    """A checked prior for every factor, from the arguments of :func:`~.fit.fit_pressure`."""
    priors, fixed = priors or {}, fixed or {}
    if not (isinstance(priors, Mapping) and isinstance(fixed, Mapping)):
        raise SettingError("priors and fixed are dicts, such as priors={'novelty': (0, 3)} and fixed={'memory': 5}.")
    for name in (*priors, *fixed):
        if name not in RANGES:
            raise unknown_name("factor", name, RANGES)
        if name in priors and name in fixed:
            raise SettingError(f"{name} has a prior and is also fixed. Give it one or the other.")
    quantiles = RANGES | {name: _quantiles(name, prior) for name, prior in priors.items()}
    quantiles |= {name: (value, value) for name, value in fixed.items()}
    for end in (0, -1):
        Factors().replace(**{name: values[end] for name, values in quantiles.items()})
    found = {name: Prior(factor=name, quantiles=values) for name, values in quantiles.items()}
    if not any(prior.is_free for prior in found.values()):
        raise SettingError("Every factor is fixed, so there is nothing to fit.")
    weights = [found[name] for name in WEIGHTS]
    if any(each.is_free for each in weights) and not any(each.quantiles[0] for each in weights if not each.is_free):
        raise SettingError(
            "The learner ignores the scale of its loss, so only ratios of prediction, novelty and fatigue can be "
            "fitted. Fix one of them above 0, as in fixed={'prediction': 1}."
        )
    if np.ptp(found["memory"].quantiles) >= MOST_MEMORIES:
        raise SettingError(f"The prior of memory is too wide. Allowed: at most {MOST_MEMORIES} lengths.")
    return tuple(found.values())


def _quantiles(name: str, prior: Any) -> Any:
    if hasattr(prior, "ppf") and name != "memory":
        return tuple(prior.ppf(_LEVELS).tolist())
    is_pair = isinstance(prior, tuple | list) and len(prior) == 2 and all(isinstance(end, Real) for end in prior)
    if is_pair and prior[0] < prior[1]:
        return tuple(prior)
    other = "of whole numbers" if name == "memory" else "or a SciPy distribution"
    raise SettingError(f"The prior of {name} is {prior!r}. Allowed: (low, high) {other}. For one value, use fixed=.")
