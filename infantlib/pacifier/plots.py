"""Figures that any pacifier runs or recordings need."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from infantlib.pacifier.activity import curves
from infantlib.pacifier.effects import groups_in, is_series
from infantlib.pacifier.measures import COMPARISONS, FINDINGS, PSI_PER, Session, sessions, signal_of
from infantlib.pacifier.protocol import CONDITIONS
from infantlib.plots import bands
from infantlib.statistics import mean
from infantlib.style import WIDTH, colour, label, palette, subplots

_FEW = 3  # the most groups that a legend lists in one column


def _colours(groups: Sequence[Any]) -> Mapping[Any, Any]:
    """A longer series of ages runs from light to dark, so that its order can be seen."""
    if len(groups) <= _FEW or not is_series(groups):
        return palette(groups)
    return dict(zip(groups, map(tuple, colormaps["viridis"](np.linspace(0.88, 0, len(groups)))), strict=True))


def activity(runs: xr.Dataset | Sequence[Session], by: str = "age", *, fewest: int = 1) -> Figure:
    """The paper's Fig. 4, from runs or sessions: a panel for each order, and a line for each level of the label ``by``.

    The legend counts the infants, and the thin line is the threshold. :func:`~.activity.curves` has the numbers.
    A bin with fewer than ``fewest`` infants is left out.
    """
    own = sessions(runs) if isinstance(runs, xr.Dataset) else runs
    table, unit = curves(own, by).query("n >= @fewest"), own[0].unit
    colours, panels = _colours(groups_in(table, by)), table.groupby("first")
    columns = 1 if len(colours) <= _FEW else 2
    size = (WIDTH, 4.2 + 0.2 * max(0, len(colours) / columns - _FEW))
    figure, row = subplots(1, panels.ngroups, sharey=True, squeeze=False, figsize=size)
    for axes, (first, rows) in zip(row[0], panels, strict=True):
        groups = groups_in(rows, by)
        for group in groups:
            bands(rows[rows[by] == group], "seconds", ax=axes, color=colours[group])
        names = [f"{label(group)} ({rows.loc[rows[by] == group, 'n'].max()})" for group in groups]
        axes.legend(axes.lines, names, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=columns, columnspacing=1)
        shade_phases(axes, rows)
        axes.axhline(own[0].threshold, color="0.4", linewidth=0.6, zorder=1)
        axes.set_title(f"{label(first)} first", pad=18)
    top = 1.15 * max(table["value"].max(), own[0].threshold)  # a tiny group's interval must not set the scale
    in_psi = "" if unit == "psi" else f"; 1 = {PSI_PER[unit]} psi"
    row[0, 0].set(ylabel=f"Mean {signal_of(own)}\n({unit}{in_psi})", ylim=(min(0, table["value"].min()), top))
    return figure


def shade_phases(axes: Axes, bins: pd.DataFrame) -> None:
    """Colour and name the phases behind one order's activity. ``bins`` has ``phase``, ``seconds`` and ``width``."""
    starts, stops = ((bins["seconds"] + side * bins["width"] / 2).groupby(bins["phase"]) for side in (-1, 1))
    for (name, start), stop in zip(starts.min().items(), stops.max(), strict=True):
        condition = next(condition for condition in CONDITIONS if condition[0].upper() == str(name)[0])
        axes.axvspan(start, stop, color=colour(condition), alpha=0.1, linewidth=0)
        axes.text((start + stop) / 2, 1.01, str(name), ha="center", va="bottom", transform=axes.get_xaxis_transform())
    axes.set(xlabel="Time shown (s)", xlim=(0, stops.max().max()))


def differences(
    measures: pd.DataFrame | Mapping[str, pd.DataFrame], comparisons: Sequence[str] = FINDINGS, *, by: str = "age"
) -> Figure:
    """Every infant's difference, by order and by the label ``by``, beside its group's mean and 95% interval.

    There is a row for each comparison. Several tables of measures, given by name, get a column each.
    """
    measures = {"": measures} if isinstance(measures, pd.DataFrame) else measures
    everyone = pd.concat(measures)
    orders, colours = groups_in(everyone, "first"), _colours(groups_in(everyone, by))
    width = 0.8 / len(colours)
    size = (WIDTH, 0.9 + 2.1 * len(comparisons))
    figure, grid = subplots(len(comparisons), len(measures), sharex=True, sharey="row", squeeze=False, figsize=size)
    dots = {}
    for column, (name_of_table, table) in zip(grid.T, measures.items(), strict=True):
        column[0].set_title(label(name_of_table))
        column[-1].set_xticks(range(len(orders)), [f"{label(order)} first" for order in orders])
        for axes, name in zip(column, comparisons, strict=True):
            axes.axhline(0, color="0.5", linewidth=0.6)
            axes.set_xlim(-0.5, len(orders) - 0.5)
            for rank, (group, shade) in enumerate(colours.items()):
                for place, order in enumerate(orders):
                    values = table.loc[(table[by] == group) & (table["first"] == order), name].dropna()
                    left, average = place - 0.4 + rank * width, mean(values)
                    across = left + width * np.linspace(0.2, 0.55, len(values))
                    (dots[label(group)],) = axes.plot(across, values, "o", color=shade, markersize=3.5, alpha=0.7)
                    axes.errorbar(left + 0.7 * width, average.value, average.high - average.value, fmt="_", color="k")
    for axes, name in zip(grid[:, 0], comparisons, strict=True):
        unit = COMPARISONS[name].unit(next(iter(measures.values()))["unit"].iloc[0])
        axes.set_ylabel(COMPARISONS[name].title.replace(", ", ",\n") + f" ({unit})")
    figure.legend(dots.values(), dots, loc="outside lower center", ncols=min(4, len(dots)))
    return figure
