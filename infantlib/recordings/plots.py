"""A figure for any recording of gaze. Pressure has :mod:`infantlib.pacifier.plots`."""

import pandas as pd
from matplotlib.figure import Figure

from infantlib.plots import bands
from infantlib.recordings.groups import FEWEST_PEOPLE, group_means
from infantlib.style import label, palette, subplots


def differential(windows: pd.DataFrame, fewest: int = FEWEST_PEOPLE) -> Figure:
    """Each group's attention differential through a trial, from :func:`~.gaze.gaze_windows`. Dotted lines are chance.

    A window that fewer than ``fewest`` of a group reached is left out.
    """
    means, chance = (group_means(windows, name, ["window"], fewest) for name in ("differential", "chance_differential"))
    colours = palette(sorted(means["group"].unique()))
    figure, axes = subplots()
    for group, colour in colours.items():
        bands(means[means["group"] == group], "window", ax=axes, color=colour, marker=".")
    axes.legend(axes.lines, map(label, colours))
    for group, own in chance.sort_values("window").groupby("group"):
        axes.plot(own["window"], own["value"], ":", color=colours[group])
    axes.set(xlabel="Start of window (s into the trial)", ylabel="Attention differential", ylim=(-1.05, 1.05))
    return figure
