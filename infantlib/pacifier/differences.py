"""Every infant's difference between two conditions, as a figure."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from infantlib.pacifier.effects import AGES
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.protocol import ORDERS
from infantlib.statistics import mean
from infantlib.style import WIDTH, Chart, colour, label, subplots


def differences_chart(measures: Mapping[str, pd.DataFrame], comparisons: Sequence[str]) -> Chart:
    """A column for each learner's measures and a row for each comparison, with infants by order and age."""
    size = (WIDTH, 0.9 + 2.1 * len(comparisons))
    figure, grid = subplots(len(comparisons), len(measures), sharex=True, sharey="row", squeeze=False, figsize=size)
    dots = {}
    for column, (learner, table) in zip(grid.T, measures.items(), strict=True):
        column[0].set_title(learner)
        column[-1].set_xticks(range(len(ORDERS)), [f"{label(order)} first" for order in ORDERS])
        for axes, name in zip(column, comparisons, strict=True):
            axes.axhline(0, color="0.5", linewidth=0.6)
            axes.set_xlim(-0.5, len(ORDERS) - 0.5)
            for age, shift in zip(AGES, (-0.22, 0.16), strict=True):
                for place, order in enumerate(ORDERS):
                    values = table.loc[(table["age"] == age) & (table["first"] == order), name].dropna()
                    across, average = place + shift + np.linspace(-0.07, 0.07, len(values)), mean(values)
                    (dots[label(age)],) = axes.plot(across, values, "o", color=colour(age), markersize=3.5, alpha=0.7)
                    axes.errorbar(place + shift + 0.13, average.value, average.high - average.value, fmt="_", color="k")
    for axes, name in zip(grid[:, 0], comparisons, strict=True):
        unit = COMPARISONS[name].unit(next(iter(measures.values()))["unit"].iloc[0])
        axes.set_ylabel(COMPARISONS[name].title.replace(", ", ",\n") + f" ({unit})")
    figure.legend(dots.values(), dots, loc="outside lower center", ncols=len(dots))
    shown = {learner: table[["age", "first", *comparisons]] for learner, table in measures.items()}
    return Chart(figure, pd.concat(shown, names=["learner", "infant"]).reset_index())
