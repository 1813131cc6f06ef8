"""What the result depends on: γ, the room, our own settings, and the world model's architecture."""

import numpy as np
import pandas as pd

from infantbook.attention import reference, variants
from infantbook.attention.figures import marks
from infantbook.attention.figures.gaze import CHANCE
from infantbook.attention.figures.learning import performance_by
from infantlib import style
from infantlib.attention import measures
from infantlib.statistics import as_estimates, estimates
from infantlib.style import Chart

_SHARE = "Share of life on the animate agent"
_ARCHITECTURES = {"per-group": style.colour("ours"), "joint": style.colour("adversarial")}


def gamma_sweep(table: pd.DataFrame) -> Chart:
    """Gaze against the old model's lag, which is 1 / (1 − γ) updates."""
    long = measures.summary(table).melt(["gamma", "replicate"], ["animate", "noise"], var_name="stimulus")
    data = estimates(long, ["stimulus", "gamma"], "value").sort_values("gamma")
    figure, axes = style.subplots(figsize=(style.WIDTH, 2.9))
    for stimulus, rows in data.groupby("stimulus"):
        marks.points(axes, 1 / (1 - rows["gamma"]), rows, style.colour(stimulus), fmt="o-", label=style.label(stimulus))
    axes.axhline(CHANCE, color="0.4", linestyle=":", label="Chance")
    axes.set(xscale="log", xlabel="γ (and the old model's lag, in updates)", ylabel="Share of life", ylim=(0, 1))
    gammas = data["gamma"].unique()
    axes.set_xticks(1 / (1 - gammas), [f"{gamma:g}\n({1 / (1 - gamma):.0f})" for gamma in gammas])
    axes.minorticks_off()
    marks.legend_above(figure)
    return Chart(figure, data)


def two_rooms(table: pd.DataFrame) -> Chart:
    """Attention and performance in the mixture room and in the noise room. Without Random, performance is 1 / loss."""
    runs = measures.summary(table)
    over = measures.RANDOM if measures.has_baseline(runs) else None
    runs, performance, title = performance_by(runs, ["room", "signal"], "animate_loss", over)
    columns = {"animate": estimates(runs, ["room", "signal"], "animate"), "performance": performance}
    figure, grid = style.subplots(2, 2, figsize=(style.WIDTH, 4.4), sharex="col", sharey=True)
    for panels, (room, own) in zip(grid, runs.groupby("room"), strict=True):
        for axes, (column, rows) in zip(panels, columns.items(), strict=True):
            marks.by_group(axes, rows[rows["room"] == room], own, column, "signal")
        panels[0].axvline(CHANCE, color="0.4", linestyle=":")
        if over:
            panels[1].axvline(1, color="0.4", linestyle=":")
        panels[0].set_ylabel(f"{str(room).capitalize()} room")
    grid[1, 0].set(xlabel=_SHARE, xlim=(0, 1))
    grid[1, 1].set_xlabel(title)
    marks.logarithmic(grid[1, 1], "x", runs["performance"])
    return Chart(figure, pd.concat(columns, names=["measure"]).reset_index("measure"))


def sensitivity(table: pd.DataFrame) -> Chart:
    """Each signal's animate share under each change."""
    data = estimates(measures.summary(table).query("signal != 'random'"), ["variant", "signal"], "animate")
    names = [name for name in ("default", *variants.NAMES) if name in set(data["variant"])]
    figure, axes = style.subplots(figsize=(style.WIDTH, 1.4 + 0.25 * len(names)))
    colours = style.palette(data["signal"])
    for offset, (signal, colour) in zip(np.linspace(-0.2, 0.2, len(colours)), colours.items(), strict=True):
        rows = data[data["signal"] == signal]
        at = rows["variant"].map(names.index) + offset
        marks.points(axes, at, rows, colour, sideways=True, markersize=4, label=style.label(signal))
        axes.axvline(rows.loc[rows["variant"] == "default", "value"].item(), color=colour, linewidth=0.7, alpha=0.5)
    axes.axvline(CHANCE, color="0.4", linestyle=":", label="Chance")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=_SHARE, xlim=(0, 1), ylim=(len(names) - 0.4, -0.6))
    marks.legend_above(figure)
    return Chart(figure, data)


def equal_search(table: pd.DataFrame) -> pd.DataFrame:
    """Each signal's best setting, chosen on even seeds and scored on odd ones, over Random's under the defaults."""
    runs, cell = measures.summary(table), ["signal", "variant"]
    runs = runs[~runs["variant"].isin(list(variants.FURTHER))]
    choosing, scoring = (runs[runs["replicate"] % 2 == parity] for parity in (0, 1))
    tried = measures.performance_estimates(choosing, cell).query("signal != 'random'")
    if scoring.empty or tried.empty:
        return pd.DataFrame()
    best = tried.loc[tried.groupby("signal", sort=False)["value"].idxmax(), cell]
    scored = measures.performance_estimates(scoring, cell)
    return pd.DataFrame(
        {
            "Settings tried": tried.groupby("signal", sort=False).size(),
            "Best": best.set_index("signal")["variant"],
            "Its animate share": as_estimates(best.merge(estimates(scoring, cell, "animate")), "signal"),
            "Its performance": as_estimates(best.merge(scored), "signal"),
            "Default's performance": as_estimates(best.assign(variant="default").merge(scored), "signal"),
        }
    )


def architecture_errors(table: pd.DataFrame) -> Chart:
    """Fig. 3a: each architecture's error, and the ratio between them beside the published ratio."""
    pairs = measures.architecture_gaps(table).query("condition == 'main'")
    order = table["behaviour"].unique().tolist()
    figure, (errors, ratios) = style.subplots(1, 2, figsize=(style.WIDTH, 3.2), sharey=True)
    at = pairs["behaviour"].map(order.index)
    for (name, colour), offset, marker in zip(_ARCHITECTURES.items(), (-0.12, 0.12), "os", strict=True):
        errors.plot(pairs[name], at + offset, marker, color=colour, alpha=0.7, markersize=5, label=name.capitalize())
    data = pairs.assign(published_gap=pairs["behaviour"].map(reference.architecture_gap()))
    ratios.plot(data["gap"], at, "o", color=style.colour("animate"), alpha=0.7, markersize=5, label="Ours")
    marks.published(ratios, data["published_gap"], at)
    ratios.axvline(1, color="0.4", linestyle=":")
    marks.logarithmic(errors, "x", pairs[list(_ARCHITECTURES)])
    marks.logarithmic(ratios, "x", np.r_[data["gap"], data["published_gap"], 1])
    errors.set_yticks(range(len(order)), map(style.label, order))
    errors.set(xlabel=marks.LOSS, ylim=(len(order) - 0.5, -0.5))
    ratios.set_xlabel("Joint error over per-group error")
    marks.legend_above(figure)
    return Chart(figure, data)


def training_curves(table: pd.DataFrame) -> Chart:
    """The main comparison's validation loss as training goes on."""
    main = table[table["condition"] == "main"]
    data = main[["behaviour", "architecture", "replicate", "updates_done", "animate_loss"]]
    behaviours = data["behaviour"].unique().tolist()
    figure, panels = marks.panels(behaviours, 3, 1.8, sharex=True)
    for axes, behaviour in zip(panels, behaviours, strict=True):
        own = data[data["behaviour"] == behaviour]
        for (name, _), rows in own.groupby(["architecture", "replicate"]):
            colour = _ARCHITECTURES[str(name)]
            axes.plot(rows["updates_done"] / 1000, rows["animate_loss"], color=colour, label=str(name).capitalize())
        marks.logarithmic(axes, "y", own["animate_loss"])
    figure.supxlabel("Updates (thousands)", size=10)
    figure.supylabel(marks.LOSS, size=10)
    marks.legend_above(figure)
    return Chart(figure, data)


def gap_estimates(table: pd.DataFrame) -> pd.DataFrame:
    """The gap between the architectures under each condition. ``change`` is over the reference's, on the same runs."""
    pairs = measures.architecture_gaps(table)
    base = pairs[pairs["condition"] == "reference"][["behaviour", "replicate", "gap"]]
    matched = pairs.merge(base, on=["behaviour", "replicate"], suffixes=("", "_reference"))
    changes = estimates(matched.assign(x=matched["gap"] / matched["gap_reference"]), ["condition"], "x", log=True)
    order = table["condition"].unique().tolist()
    data = estimates(pairs, ["condition"], "gap", log=True).set_index("condition").loc[order]
    return data.join(changes.set_index("condition").add_prefix("change_")).reset_index()


def gap_probes(table: pd.DataFrame) -> Chart:
    """The gap under each condition, beside the published range."""
    pairs, data = measures.architecture_gaps(table), gap_estimates(table)
    order = data["condition"].tolist()
    figure, axes = style.subplots(figsize=(style.WIDTH, 3.6))
    axes.plot(
        pairs["gap"], pairs["condition"].map(order.index) + 0.22, ".", color="0.6", label="One behaviour and seed"
    )
    marks.points(axes, range(len(order)), data, style.colour("animate"), sideways=True, label="Geometric mean")
    theirs = reference.architecture_gap()
    axes.axvspan(theirs.min(), theirs.max(), color="0.9", label="Published range")
    axes.axvline(1, color="0.4", linestyle=":")
    marks.logarithmic(axes, "x", np.r_[pairs["gap"], theirs, 1])
    axes.set_yticks(range(len(order)), order)
    axes.set(xlabel="Joint error over per-group error", ylim=(len(order) - 0.4, -0.6))
    marks.legend_above(figure)
    return Chart(figure, data)
