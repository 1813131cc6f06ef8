"""The few ways in which the figures draw estimates."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from infantlib import style

AGE = "Age (thousands of steps)"
LOSS = "Loss (quadrant half-widths)"


def points(axes: Axes, at: Any, rows: pd.DataFrame, colour: Any, *, sideways: bool = False, **options: Any) -> None:
    """Estimates with their intervals."""
    spread = np.abs([rows["value"] - rows["low"], rows["high"] - rows["value"]])
    x, y, bars = (rows["value"], at, {"xerr": spread}) if sideways else (at, rows["value"], {"yerr": spread})
    options = {"fmt": "o", "markersize": 5, **bars, **options}
    axes.errorbar(x, y, color=colour, zorder=3, **options)


def by_group(
    axes: Axes, rows: pd.DataFrame, runs: pd.DataFrame, column: str, by: str, order: Iterable | None = None
) -> None:
    """A line for each level of ``by``, top to bottom: its estimate, over a faint dot for each run."""
    colours = style.palette(runs[by] if order is None else order)
    for place, (name, colour) in enumerate(colours.items()):
        own = runs.loc[runs[by] == name, column]
        axes.plot(own, place + np.linspace(-0.3, 0.3, len(own)), ".", color=colour, alpha=0.3, markersize=3)
        row = rows[rows[by] == name]
        points(axes, [place] * len(row), row, colour, sideways=True)
    axes.set_yticks(range(len(colours)), map(style.label, colours))
    axes.set_ylim(len(colours) - 0.4, -0.6)


def published(axes: Axes, x: Any, y: Any) -> None:
    if pd.notna(x).any():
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
