"""Estimates with their intervals, which seaborn draws only when it works them out itself.

Both functions take a table with the columns ``value``, ``low`` and ``high``, as
:func:`infantlib.statistics.estimates` gives, and return their axes.
"""

from collections.abc import Hashable, Iterator, Mapping
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from infantlib import style


def dots(
    estimates: pd.DataFrame,
    y: str,
    hue: str | None = None,
    *,
    ax: Axes | None = None,
    palette: Mapping[Any, Any] | None = None,
    **look: Any,
) -> Axes:
    """A row for each level of ``y``, from the top in the table's order, with a dot and a bar for each of ``hue``."""
    ax, rows = ax or plt.gca(), list(estimates[y].unique())
    series = list(_series(estimates, hue, palette, look))
    for place, ((own, options), marker) in enumerate(zip(series, cycle("osD^vP"))):
        height = np.array([*map(rows.index, own[y])]) + 0.6 * ((place + 0.5) / len(series) - 0.5)
        spread = np.abs([own["value"] - own["low"], own["high"] - own["value"]])
        ax.errorbar(own["value"], height, xerr=spread, **{"fmt": marker, "markersize": 5, "zorder": 3, **options})
    ax.set_yticks(range(len(rows)), map(style.label, rows))
    ax.set_ylim(len(rows) - 0.5, -0.5)
    return ax


def bands(
    estimates: pd.DataFrame,
    x: str,
    hue: str | None = None,
    *,
    ax: Axes | None = None,
    palette: Mapping[Any, Any] | None = None,
    **look: Any,
) -> Axes:
    """A line along ``x`` for each level of ``hue``, with its interval shaded."""
    ax = ax or plt.gca()
    for own, options in _series(estimates.sort_values(x, kind="stable"), hue, palette, look):
        ax.plot(own[x], own["value"], **options)
        ax.fill_between(own[x], own["low"], own["high"], color=options["color"], alpha=0.2, linewidth=0)
    return ax


def _series(
    table: pd.DataFrame, hue: str | None, palette: Mapping[Hashable, Any] | None, look: Mapping[str, Any]
) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    if hue is None:
        yield table, {"color": style.colour("ours"), **look}
        return
    colours = palette or style.palette(table[hue])
    for name, own in table.groupby(hue, sort=False, observed=True):
        yield own, {"color": colours[name], "label": style.label(name), **look}
