"""Estimates as tidy tables, and the few ways in which the figures draw them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from infantlib import statistics, style
from infantlib.statistics import Estimate

AGE = "Age (thousands of steps)"
LOSS = "Loss (quadrant half-widths)"


def estimates(
    table: pd.DataFrame, by: Sequence[str], column: str, *, log: bool = False, across: str | None = None
) -> pd.DataFrame:
    """``value``, ``low``, ``high`` and ``n`` for each group. With ``log``, the mean is geometric.

    The interval is across rows, or across the levels of ``across`` once the rows within each are averaged.
    """
    values = table[[*by, *([across] if across else [])]].assign(x=np.log(table[column]) if log else table[column])
    if across:
        values = values.groupby([*by, across], sort=False, as_index=False).mean()
    back: Callable[[float], float] = np.exp if log else float
    groups = values.groupby(list(by), sort=False)["x"]
    return pd.DataFrame([dict(zip(by, key, strict=True)) | asdict(statistics.mean(x).map(back)) for key, x in groups])


def as_estimates(table: pd.DataFrame, index: str | list[str]) -> pd.Series:
    """The rows of :func:`estimates` as objects, for a sentence or a table."""
    table = table.set_index(index)
    return pd.Series([Estimate(*row) for row in table[["value", "low", "high", "n"]].to_numpy().tolist()], table.index)


def points(axes: Axes, at: Any, rows: pd.DataFrame, colour: Any, *, sideways: bool = False, **options: Any) -> None:
    """Estimates with their intervals."""
    spread = np.abs([rows["value"] - rows["low"], rows["high"] - rows["value"]])
    x, y, bars = (rows["value"], at, {"xerr": spread}) if sideways else (at, rows["value"], {"yerr": spread})
    options = {"fmt": "o", "markersize": 5, **bars, **options}
    axes.errorbar(x, y, color=colour, zorder=3, **options)


def by_signal(axes: Axes, rows: pd.DataFrame, runs: pd.DataFrame | None = None, column: str = "") -> list[str]:
    """A line for each signal, top to bottom: its estimate, over a faint dot for each run. Returns the signals."""
    signals = rows["signal"].tolist()
    for place, (signal, colour) in enumerate(style.palette(signals).items()):
        if runs is not None:
            own = runs.loc[runs["signal"] == signal, column]
            axes.plot(own, place + np.linspace(-0.3, 0.3, len(own)), ".", color=colour, alpha=0.3, markersize=3)
        points(axes, [place], rows.iloc[[place]], colour, sideways=True)
    axes.set_yticks(range(len(signals)), map(style.label, signals))
    axes.set_ylim(len(signals) - 0.4, -0.6)
    return signals


def published(axes: Axes, x: Any, y: Any) -> None:
    axes.plot(x, y, "D", color=style.colour("published"), mfc="none", markersize=5, zorder=4, label="Published")


def band(axes: Axes, rows: pd.DataFrame, colour: str, *, linewidth: float = 1.3, **options: Any) -> None:
    """A line over age in thousands, with its interval shaded."""
    axes.plot(rows["age"] / 1000, rows["value"], color=colour, linewidth=linewidth, **options)
    axes.fill_between(rows["age"] / 1000, rows["low"], rows["high"], color=colour, alpha=0.2, linewidth=0)


def logarithmic(axes: Axes, side: str, values: Any) -> None:
    """A log axis with plain labels. It covers ``values``, so that one vast interval cannot flatten the rest."""
    low, high = np.nanmin(values) / 1.3, np.nanmax(values) * 1.3
    axes.set(**{f"{side}scale": "log", f"{side}lim": (low, high)})
    axis = getattr(axes, f"{side}axis")
    steps = (
        (1,)
        if high / low > 150
        else (1, 3)
        if high / low > 20
        else (1, 2, 5)
        if high / low > 5
        else (1, 1.5, 2, 3, 5, 7)
    )
    axis.set(major_locator=LogLocator(subs=steps), minor_formatter=NullFormatter())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def panels(titles: Sequence[str], columns: int, height: float, **options: Any) -> tuple[Figure, list[Axes]]:
    """A titled panel each, in rows of at most ``columns``."""
    columns = min(columns, len(titles))
    rows = -(-len(titles) // columns)
    figure, grid = style.subplots(rows, columns, figsize=(style.WIDTH, height * rows + 0.6), squeeze=False, **options)
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    for axes, title in zip(grid.flat, titles, strict=False):
        axes.set_title(style.label(title), size=9)
    return figure, list(grid.flat[: len(titles)])


def legend_above(figure: Figure, columns: int = 6) -> None:
    """One legend for all panels."""
    entries = {
        name: handle for axes in figure.axes for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)
