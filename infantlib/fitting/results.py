"""Tables from a fit: each infant's estimates, the difference between groups, and how well known factors came back."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr

from infantlib.pacifier.effects import groups_in, in_age, interaction
from infantlib.settings import SettingError, unknown_name
from infantlib.statistics import jackknife, mean, proportion

LEVEL = 0.9
"""The share of a posterior that its interval holds."""
LEAST_R_SQUARED = 0.3
"""Below this, a factor's estimates can follow the other factors more than itself, even in sign [ours]."""


def r_squared(estimates: np.ndarray, truth: np.ndarray) -> float:
    """The share of the truth's variance that the estimates account for. The prior's mean would score 0."""
    return float(1 - np.mean((estimates - truth) ** 2) / np.var(truth)) if np.ptp(truth) else np.nan


def _draws(fit: xr.Dataset) -> xr.DataArray:
    """The plausible infants' draws: ``(infant, factor, draw)``."""
    kept = fit[fit["factor"].values.tolist()].isel(infant=fit["plausible"].values)
    return kept.to_dataarray("factor").transpose("infant", "factor", "draw")


def factor_estimates(fit: xr.Dataset) -> pd.DataFrame:
    """A row for each plausible infant and factor: the posterior's mean as ``value``, and its 90% ``low`` and ``high``.

    These are settings of a model, and not an assessment of a child.
    """
    draws = _draws(fit)
    low, high = np.quantile(draws.values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=-1, method="nearest")
    columns = {"value": draws.values.mean(axis=-1), "low": low, "high": high}
    table = xr.Dataset({name: (("infant", "factor"), x) for name, x in columns.items()}, draws.drop_vars("draw").coords)
    return table.to_dataframe().reset_index()[["infant", "group", "first", "factor", *columns]]


def group_difference(fit: xr.Dataset, groups: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each factor: two groups' means, the second minus the first as ``difference``, and ``r_squared``.

    Each is an estimate with a 95% interval across the plausible infants' posterior means, with equal weight for each
    order. Those means lean toward the prior, so a difference is too small by about the factor ``r_squared``.
    Where that is under 0.3, the three estimates are NaN.
    """
    present = groups_in(fit["group"].to_dataframe("name"), "name")
    pair = present if groups is None else list(groups)
    if len(set(pair)) != 2 or len(pair) != 2:
        raise SettingError(f"A difference needs two groups. Name them with groups=, from {present}.")
    for group in pair:
        if group not in present:
            raise unknown_name("group", group, present)
    estimates, rows = factor_estimates(fit), {}
    for factor, explained in fit["r_squared"].to_series().items():
        own = estimates[(estimates["factor"] == factor) & (explained >= LEAST_R_SQUARED)]
        rows[factor] = [in_age(own, "value", group, by="group") for group in pair]
        rows[factor].append(interaction(own, "value", by="group", groups=pair))
    table = pd.DataFrame(rows.values(), pd.Index(list(rows), name="factor"), [*pair, "difference"])
    return table.assign(r_squared=fit["r_squared"].values)


def truth_ranks(fit: xr.Dataset, known: xr.Dataset) -> pd.DataFrame:
    """:func:`factor_estimates` for a fit of :func:`~.simulations.known_infants`, with each ``truth`` and its ``rank``.

    The rank is the share of the posterior below the truth, and is uniform if the posterior is right. A memory that
    equals some draws takes a random place among them, since an interval of whole numbers holds more than it says.
    """
    if known.sizes["agent"] != fit.sizes["infant"]:
        raise SettingError(f"The fit has {fit.sizes['infant']} infants, and these runs {known.sizes['agent']}.")
    draws = _draws(fit).values
    truth = known["factors"].sel(factor=fit["factor"].values).values[fit["plausible"].values, :, None]
    among_equals = np.random.default_rng(fit.attrs["seed"]).random(truth.shape)
    rank = ((draws < truth) + among_equals * (draws == truth)).mean(axis=-1)
    return factor_estimates(fit).assign(truth=truth.ravel(), rank=rank.ravel())


def recovery(ranks: pd.DataFrame) -> pd.DataFrame:
    """From :func:`truth_ranks`, each factor's ``r_squared``, the ``coverage`` of its intervals, and their ``width``."""

    def scores(own: pd.DataFrame) -> pd.Series:
        value, truth = own["value"].to_numpy(), own["truth"].to_numpy()
        (explained,) = jackknife(lambda kept: [r_squared(value[kept], truth[kept])], own["infant"])
        covered = proportion((own["rank"] - 0.5).abs() <= LEVEL / 2)
        return pd.Series({"r_squared": explained, "coverage": covered, "width": mean(own["high"] - own["low"])})

    return pd.DataFrame(ranks.groupby("factor", sort=False).apply(scores))
