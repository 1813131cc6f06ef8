"""A first look at any runs. Intervals are 95%, across seeds.

``by`` names the label to compare. Without it, a plot compares the labels that vary, the behaviour aside.
"""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from infantlib import plots, style
from infantlib.attention import drawing, measures
from infantlib.attention.rebuilding import room_of
from infantlib.attention.room import CHANCE, Room
from infantlib.settings import SettingError
from infantlib.statistics import estimates

_AGE = "Age (steps)"


def shares(runs: xr.Dataset, *, by: str | None = None) -> Figure:
    """Each group's share of its life on each stimulus."""
    table, by = measures.grouped(measures.summary(measures.timeline(runs)), by)
    figure, axes = style.subplots(figsize=(style.WIDTH, 1.3 + 0.55 * table[by].nunique()))
    plots.dots(measures.stimulus_estimates(table, [by]), by, "stimulus", ax=axes)
    axes.axvline(CHANCE, color="0.4", linestyle=":", label="Chance for one quadrant")
    axes.set(xlabel="Share of steps", xlim=(-0.02, 1.02))
    return _with_legend(figure, axes)


def differential(runs: xr.Dataset, *, by: str | None = None, window: int = 500) -> Figure:
    """The share on the animate agent minus that on the other stimuli, in each ``window`` of steps."""
    if not 1 <= window <= runs.sizes["step"]:
        raise SettingError(f"window = {window}. Allowed: 1 to {runs.sizes['step']} steps.")
    table, by = measures.grouped(measures.differential(runs, window), by)
    figure, axes = style.subplots()
    plots.bands(estimates(table, [by, "age"], "differential"), "age", by, ax=axes, marker=".", markersize=4)
    axes.set(xlabel=_AGE, ylabel="Animate share − inanimate share", ylim=(-1.05, 1.05))
    return _with_legend(figure, axes)


def learning_curves(runs: xr.Dataset, loss: measures.Loss = "animate_loss", *, by: str | None = None) -> Figure:
    """The geometric mean of a validation loss over life, with a panel for each behaviour."""
    table = measures.timeline(runs)
    table, by = measures.grouped(table.assign(behaviour=measures.behaviours(table)), by)
    curves, colours = estimates(table, [*{"behaviour", by}, "age"], loss, log=True), style.palette(table[by])
    rooms = curves.groupby("behaviour", sort=False)
    rows = math.ceil(len(rooms) / 2)
    figure, grid = style.subplots(rows, min(len(rooms), 2), figsize=(style.WIDTH, 1.2 + 2 * rows), squeeze=False)
    for axes, (behaviour, own) in zip(grid.flat, rooms, strict=False):
        plots.bands(own, "age", by, ax=axes, palette=colours, marker=".", markersize=3)
        axes.set(title=style.label(behaviour), yscale="log", ylim=(own["value"].min() / 1.3, own["value"].max() * 1.3))
        axes.yaxis.set(major_formatter="{x:g}", minor_formatter=_Decimals(minor_thresholds=(2, 0.5)))
    for axes in grid.flat[len(rooms) :]:
        axes.remove()
    figure.supxlabel(_AGE, size="medium")
    figure.supylabel("Loss (quadrant half-widths)", size="medium")
    return _with_legend(figure, *figure.axes)


def replay(
    runs: xr.Dataset,
    agents: int | Sequence[int],
    start: int = 0,
    frames: int = 100,
    *,
    room: Room | Sequence[Room] | None = None,
    titles: Sequence[str] | None = None,
) -> FuncAnimation:
    """Some runs from above, by their ``agent`` numbers, with a frame for each step from ``start``.

    A room with a behaviour of your own must be given as ``room``: one for all of these runs, or one for each.
    """
    chosen = runs.sel(agent=np.atleast_1d(agents))
    count = chosen.sizes["agent"]
    rooms: Sequence[Room | None] = room if isinstance(room, Sequence) else [room] * count
    if titles is None:
        table, by = measures.grouped(measures.timeline(chosen))
        titles = table[by].tolist()[:: chosen.sizes["age"]]
    if not len(rooms) == len(titles) == count:
        raise SettingError(f"{len(rooms)} rooms and {len(titles)} titles were given. Allowed: {count} of each.")
    scenes = []
    for place, (title, given) in enumerate(zip(titles, rooms, strict=True)):
        run = chosen.isel(agent=place)
        own, steps = room_of(run, given), json.loads(run["settings"].item())["steps"]
        scenes.append(
            drawing.Scene(title, own, run.attrs["seed"], run["identity"].item(), run["heading"].values, steps)
        )
    return drawing.animate(scenes, start, frames)


class _Decimals(LogFormatter):
    """Labels the ticks that matplotlib would, as 0.2 and not 2e−01."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:g}" if super().__call__(x, pos) else ""


def _with_legend(figure: Figure, *panels: Axes) -> Figure:
    entries: dict[str, Any] = {}
    for axes in panels:
        handles, names = axes.get_legend_handles_labels()
        entries |= zip(names, handles, strict=True)
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=3 if len(entries) == 6 else 5)
    return figure
