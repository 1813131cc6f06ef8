"""Every infant's difference between two conditions, as a figure."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from infantlib.pacifier.effects import groups_in
from infantlib.pacifier.measures import COMPARISONS
from infantlib.statistics import mean
from infantlib.style import WIDTH, Chart, label, palette, subplots


def differences_chart(measures: Mapping[str, pd.DataFrame], comparisons: Sequence[str], *, by: str = "age") -> Chart:
    """A column for each learner's measures and a row for each comparison, with infants by order and group."""
    everyone = pd.concat(measures)
    orders, colours = groups_in(everyone, "first"), palette(groups_in(everyone, by))
    width = 0.8 / len(colours)
    size = (WIDTH, 0.9 + 2.1 * len(comparisons))
    figure, grid = subplots(len(comparisons), len(measures), sharex=True, sharey="row", squeeze=False, figsize=size)
    dots = {}
    for column, (learner, table) in zip(grid.T, measures.items(), strict=True):
        column[0].set_title(learner)
        column[-1].set_xticks(range(len(orders)), [f"{label(order)} first" for order in orders])
        for axes, name in zip(column, comparisons, strict=True):
            axes.axhline(0, color="0.5", linewidth=0.6)
            axes.set_xlim(-0.5, len(orders) - 0.5)
            for rank, (group, colour) in enumerate(colours.items()):
                for place, order in enumerate(orders):
                    values = table.loc[(table[by] == group) & (table["first"] == order), name].dropna()
                    left, average = place - 0.4 + rank * width, mean(values)
                    across = left + width * np.linspace(0.2, 0.55, len(values))
                    (dots[label(group)],) = axes.plot(across, values, "o", color=colour, markersize=3.5, alpha=0.7)
                    axes.errorbar(left + 0.7 * width, average.value, average.high - average.value, fmt="_", color="k")
    for axes, name in zip(grid[:, 0], comparisons, strict=True):
        unit = COMPARISONS[name].unit(next(iter(measures.values()))["unit"].iloc[0])
        axes.set_ylabel(COMPARISONS[name].title.replace(", ", ",\n") + f" ({unit})")
    figure.legend(dots.values(), dots, loc="outside lower center", ncols=min(4, len(dots)))
    shown = {learner: table[[by, "first", *comparisons]] for learner, table in measures.items()}
    return Chart(figure, pd.concat(shown, names=["learner", "infant"]).reset_index())
