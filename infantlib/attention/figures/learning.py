"""How well the observers came to predict."""

import numpy as np
import pandas as pd
import xarray as xr

from infantlib import style
from infantlib.attention import measures, reference
from infantlib.attention.figures import marks
from infantlib.attention.figures.marks import as_estimates, estimates
from infantlib.attention.measures import Loss
from infantlib.style import Chart


def end_performance(table: pd.DataFrame, loss: Loss = "animate_loss") -> Chart:
    """Fig. 3b, top: end performance over Random's, a panel for each behaviour."""
    runs = measures.summary(table)
    runs["performance"] = measures.performance(runs, loss)
    data = estimates(runs, ["behaviour", "signal"], "performance", log=True)
    theirs = reference.values("3b").set_index(["at", "series"])["value"]
    data["published"] = [theirs.get((name.split()[0], signal), np.nan) for name, signal in data.iloc[:, :2].to_numpy()]
    behaviours = data["behaviour"].unique().tolist()
    figure, panels = marks.panels(behaviours, 4, 2, sharey=True)
    for axes, behaviour in zip(panels, behaviours, strict=True):
        rows, own = data[data["behaviour"] == behaviour], runs[runs["behaviour"] == behaviour]
        marks.by_signal(axes, rows, own, "performance")
        marks.published(axes, rows["published"], range(len(rows)))
        marks.logarithmic(axes, "x", np.r_[own["performance"], rows["published"]])
        axes.axvline(1, color="0.4", linestyle=":")
        axes.tick_params("x", labelsize=8)
    figure.supxlabel("End performance over Random's", size=10)
    marks.legend_above(figure)
    return Chart(figure, data)


def curves(table: pd.DataFrame, loss: Loss = "animate_loss") -> Chart:
    """Fig. 3b, bottom: validation loss over time, a panel for each behaviour."""
    data = estimates(table, ["behaviour", "signal", "age"], loss, log=True)
    behaviours, colours = data["behaviour"].unique().tolist(), style.palette(data["signal"])
    figure, panels = marks.panels(behaviours, 4, 2, sharex=True)
    for axes, behaviour in zip(panels, behaviours, strict=True):
        own = data[data["behaviour"] == behaviour]
        for signal, colour in colours.items():
            marks.band(axes, own[own["signal"] == signal], colour, label=style.label(signal), linewidth=1)
        marks.logarithmic(axes, "y", own["value"])
        axes.tick_params(labelsize=8)
    figure.supxlabel(marks.AGE, size=10)
    figure.supylabel(marks.LOSS, size=10)
    marks.legend_above(figure)
    return Chart(figure, data.round(5))


def performance_table(table: pd.DataFrame) -> pd.DataFrame:
    """Performance over Random's on each kind of behaviour, read three ways, beside the published value."""
    runs = measures.summary(table)
    readings: dict[str, tuple[pd.DataFrame, Loss]] = {
        "All seeds": (runs, "animate_loss"),
        "Better half of seeds": (measures.best_half(runs), "animate_loss"),
        "All seeds, mean loss": (runs, "mean_loss"),
    }
    columns = {}
    for name, (some, loss) in readings.items():
        some = some.assign(x=measures.performance(some, loss), kind=some["behaviour"].str.split().str[0])
        rows = estimates(some[some["signal"] != "random"], ["kind", "signal"], "x", log=True, across="replicate")
        columns[name] = as_estimates(rows, ["kind", "signal"]) if len(rows) else pd.Series()
    result = pd.DataFrame(columns)
    result["Published"] = reference.values("3b").set_index(["at", "series"])["value"].reindex(result.index)
    return result


def samples_table(table: pd.DataFrame) -> pd.DataFrame:
    """Median thousands of steps to reach Random's final loss, as text: "never" if half of the runs did not."""
    runs = measures.samples_needed(table)
    steps = runs["samples"].where(runs["reached"], np.inf) / 1000
    cells = [runs["behaviour"], runs["signal"]]
    spread = steps.groupby(cells, sort=False).agg(["median", "min", "max"])
    words = spread.map(lambda x: f"{x:.1f}" if np.isfinite(x) else "never")
    text = words["median"].where(
        words["min"] == "never", words["median"] + " (" + words["min"] + "–" + words["max"] + ")"
    )
    return text.unstack(sort=False).rename(columns=style.label)


def against_naive(table: pd.DataFrame, signal: str) -> Chart:
    """The final animate loss beside those of two predictors that learn nothing."""
    runs = measures.summary(table[table["signal"] == signal])
    names = {
        "animate_loss": style.label(signal),
        "stays_put_loss": "Stays put",
        "keeps_velocity_loss": "Keeps its velocity",
    }
    long = runs.melt("behaviour", list(names), var_name="predictor").replace({"predictor": names})
    data = estimates(long, ["predictor", "behaviour"], "value", log=True)
    figure, axes = style.subplots(figsize=(style.WIDTH, 3.2))
    for name, colour, marker in zip(names.values(), (style.colour(signal), "0.2", "0.6"), "os^", strict=True):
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
    first = measures.labels(runs).drop_duplicates("behaviour")
    shown = runs.isel(agent=first.index, example=slice(2))
    figure, panels = marks.panels(first["behaviour"].tolist(), 4, 2.05, sharex=True, sharey=True)
    for i, axes in enumerate(panels):
        run = shown.isel(agent=i).transpose("example", "slot", ...)
        seen = run.example_seen.values[..., None]
        true, guess = np.where(seen, run.example_true, np.nan), np.where(seen, run.example_predicted, np.nan)
        for example in range(len(true)):
            # In mimicry the first agent is the actor, which is noise and is not predicted.
            for slot in (1,) if run.behaviour.item().startswith("mimicry") else (0, 1):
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
