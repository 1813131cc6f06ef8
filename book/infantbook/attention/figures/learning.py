"""How well the observers came to predict. ``by`` names the label to compare, as :func:`~.measures.grouped` takes it."""

import numpy as np
import pandas as pd
import xarray as xr

from infantbook.attention import reference
from infantbook.attention.figures import marks
from infantlib import style
from infantlib.attention import measures
from infantlib.attention.measures import RANDOM, Baseline, Loss
from infantlib.statistics import as_estimates, estimates
from infantlib.style import Chart


def end_performance(
    table: pd.DataFrame, loss: Loss = "animate_loss", *, by: str | None = None, over: Baseline | None = None
) -> Chart:
    """Fig. 3b, top: end performance over a baseline's, a panel for each behaviour.

    With no ``over`` the baseline is Random. If that was not run, the figure shows end performance itself.
    """
    runs, by = measures.grouped(_in_rooms(measures.summary(table)), by)
    over = over or (RANDOM if measures.has_baseline(runs) else None)
    runs, data, title = performance_by(runs, ["behaviour", by], loss, over)
    theirs = reference.values("3b").set_index(["at", "series"])["value"]
    if (by, over) != ("signal", RANDOM):
        theirs = theirs.iloc[:0]
    data["published"] = [theirs.get((name.split()[0], group), np.nan) for name, group in data.iloc[:, :2].to_numpy()]
    behaviours = data["behaviour"].unique().tolist()
    figure, panels = marks.panels(behaviours, 4, 2, sharey=True)
    for axes, behaviour in zip(panels, behaviours, strict=True):
        rows, own = data[data["behaviour"] == behaviour], runs[runs["behaviour"] == behaviour]
        marks.by_group(axes, rows, own, "performance", by, order=runs[by])
        marks.published(axes, rows["published"], rows[by].map(runs[by].unique().tolist().index))
        marks.logarithmic(axes, "x", np.r_[own["performance"], rows["published"]])
        if over:
            axes.axvline(1, color="0.4", linestyle=":")
        axes.tick_params("x", labelsize=8)
    figure.supxlabel(title, size=10)
    marks.legend_above(figure)
    return Chart(figure, data)


def performance_by(
    runs: pd.DataFrame, by: list[str], loss: Loss, over: Baseline | None
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """The runs with their ``performance``, its estimates, and what to call it: with no baseline it is 1 / loss."""
    if over is None:
        runs = runs.assign(performance=1 / runs[loss])
        return runs, estimates(runs, by, "performance", log=True), "End performance (1 / loss)"
    return (
        runs.assign(performance=measures.performance(runs, loss, over=over)),
        measures.performance_estimates(runs, by, loss, over=over),
        f"End performance over {', '.join(map(style.label, over.values()))}'s",
    )


def curves(table: pd.DataFrame, loss: Loss = "animate_loss", *, by: str | None = None) -> Chart:
    """Fig. 3b, bottom: validation loss over time, a panel for each behaviour."""
    table, by = measures.grouped(_in_rooms(table), by)
    data = estimates(table, ["behaviour", by, "age"], loss, log=True)
    behaviours, colours = data["behaviour"].unique().tolist(), style.palette(data[by])
    figure, panels = marks.panels(behaviours, 4, 2, sharex=True)
    for axes, behaviour in zip(panels, behaviours, strict=True):
        own = data[data["behaviour"] == behaviour]
        for name, colour in colours.items():
            marks.band(axes, own[own[by] == name], colour, label=style.label(name), linewidth=1)
        marks.logarithmic(axes, "y", own["value"])
        axes.tick_params(labelsize=8)
    figure.supxlabel(marks.AGE, size=10)
    figure.supylabel(marks.LOSS, size=10)
    marks.legend_above(figure)
    return Chart(figure, data.round(5))


def performance_table(table: pd.DataFrame, *, by: str | None = None, over: Baseline = RANDOM) -> pd.DataFrame:
    """Performance over a baseline's on each kind of behaviour, read three ways, beside the published value."""
    runs, by = measures.grouped(measures.summary(table), by)
    runs["kind"] = measures.behaviours(runs).str.split().str[0]
    readings: dict[str, tuple[Loss, bool]] = {
        "All seeds": ("animate_loss", False),
        "Better half of seeds": ("animate_loss", True),
        "All seeds, mean loss": ("mean_loss", False),
    }
    columns = {}
    for name, (loss, half) in readings.items():
        rows = measures.performance_estimates(runs, ["kind", by], loss, over=over, better_half=half)
        columns[name] = as_estimates(rows[rows[by] != over.get(by)], ["kind", by])
    result = pd.DataFrame(columns)
    if (by, over) == ("signal", RANDOM):
        result["Published"] = reference.values("3b").set_index(["at", "series"])["value"].reindex(result.index)
    return result


def samples_table(table: pd.DataFrame, *, by: str | None = None, over: Baseline = RANDOM) -> pd.DataFrame:
    """Median thousands of steps to reach a baseline's final loss, as text: "never" if half of the runs did not."""
    runs, by = measures.grouped(measures.samples_needed(table, over=over), by)
    steps = runs["samples"].where(runs["reached"], np.inf) / 1000
    spread = steps.groupby([measures.behaviours(runs), runs[by]], sort=False).agg(["median", "min", "max"])
    words = spread.map(lambda x: f"{x:.1f}" if np.isfinite(x) else "never")
    text = words["median"].where(
        words["min"] == "never", words["median"] + " (" + words["min"] + "–" + words["max"] + ")"
    )
    return text.unstack(sort=False).rename(columns=style.label)


def against_naive(table: pd.DataFrame, group: str | float, *, by: str | None = None) -> Chart:
    """One group's final animate loss beside those of two predictors that learn nothing."""
    runs = _in_rooms(measures.summary(measures.one_group(table, group, by)))
    names = {
        "animate_loss": style.label(group),
        "stays_put_loss": "Stays put",
        "keeps_velocity_loss": "Keeps its velocity",
    }
    long = runs.melt(["behaviour", "replicate"], list(names), var_name="predictor").replace({"predictor": names})
    data = estimates(long, ["predictor", "behaviour"], "value", log=True)
    figure, axes = style.subplots(figsize=(style.WIDTH, 3.2))
    for name, colour, marker in zip(names.values(), (style.colour(group), "0.2", "0.6"), "os^", strict=True):
        rows = data[data["predictor"] == name]
        marks.points(
            axes, list(map(style.label, rows["behaviour"])), rows, colour, sideways=True, fmt=marker, label=name
        )
    marks.logarithmic(axes, "x", data["value"])
    axes.set_xlabel(marks.LOSS)
    axes.invert_yaxis()
    marks.legend_above(figure)
    return Chart(figure, data)


def predictions(runs: xr.Dataset, steps_in: int) -> Chart:
    """The first run on each behaviour: some validation windows, with the predicted paths over the true ones."""
    first = _in_rooms(measures.labels(runs)).drop_duplicates("behaviour")
    shown = runs.isel(agent=first.index, example=slice(2))
    figure, panels = marks.panels(first["behaviour"].tolist(), 4, 2.05, sharex=True, sharey=True)
    for i, axes in enumerate(panels):
        run = shown.isel(agent=i).transpose("example", "slot", ...)
        seen = run.example_seen.values[..., None]
        true, guess = np.where(seen, run.example_true, np.nan), np.where(seen, run.example_predicted, np.nan)
        for example in range(len(true)):
            # In mimicry the first agent is the actor, which is noise and is not predicted.
            for slot in (1,) if first["behaviour"].iloc[i].startswith("mimicry") else (0, 1):
                future = slice(steps_in - 1, None)
                axes.plot(*true[example, slot, :steps_in].T, ".-", color="0.75", label="What it read")
                axes.plot(*true[example, slot, future].T, "o-", color="black", ms=3, label="What happened next")
                axes.plot(*guess[example, slot, future].T, "x--", color=style.colour("ours"), label="What it predicted")
        axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="equal")
    figure.supxlabel("x (quadrant half-widths)", size=10)
    figure.supylabel("y (quadrant half-widths)", size=10)
    marks.legend_above(figure)
    data = shown[["example_true", "example_predicted", "example_seen"]].drop_vars("settings").to_dataframe()
    return Chart(figure, data[data["example_seen"]].drop(columns="example_seen").reset_index())


def _in_rooms(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(behaviour=measures.behaviours(table))
