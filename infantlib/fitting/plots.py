"""A recording beside its fitted model."""

import pandas as pd
from matplotlib.figure import Figure

from infantlib.pacifier.effects import groups_in
from infantlib.pacifier.plots import shade_phases
from infantlib.plots import bands
from infantlib.style import WIDTH, label, palette, subplots


def beside_model(curves: pd.DataFrame) -> Figure:
    """Mean pressure through the session, from :func:`~.predictions.fitted_curves`, with a panel for each order.

    A group's recording is a solid line with its 95% interval, and its fitted model is dashed.
    """
    colours, panels, lines = palette(groups_in(curves, "group")), curves.groupby("first"), {}
    figure, row = subplots(1, panels.ngroups, sharey=True, squeeze=False, figsize=(WIDTH, 4))
    for axes, (first, rows) in zip(row[0], panels, strict=True):
        for (group, source), own in rows.groupby(["group", "source"], sort=False):
            if source == "recording":
                bands(own, "seconds", ax=axes, color=colours[group])
            else:
                axes.plot(own["seconds"], own["value"], "--", color=colours[group])
            lines[f"{label(group)}, {source}"] = axes.lines[-1]
        shade_phases(axes, rows)
        axes.set_title(f"{label(first)} first", pad=18)
    row[0, 0].set(ylabel="Mean pressure (psi)", ylim=(min(0, curves["value"].min()), 1.15 * curves["value"].max()))
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=2)
    return figure
