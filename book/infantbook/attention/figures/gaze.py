"""Where the observers looked. ``by`` names the label to compare, as :func:`~.measures.grouped` takes it."""

import numpy as np
import pandas as pd
import xarray as xr

from infantbook.attention import reference
from infantbook.attention.figures import marks
from infantlib import style
from infantlib.attention import measures
from infantlib.attention.looks import STIMULI
from infantlib.attention.room import IN_VIEW
from infantlib.statistics import estimates
from infantlib.style import Chart

CHANCE = float(IN_VIEW[:, 0].mean())
"""The share of steps that a random gaze spends on each quadrant."""


def stimulus_estimates(table: pd.DataFrame, *, on_any: bool = False, by: str | None = None) -> pd.DataFrame:
    """Each group's share on each stimulus, with intervals across seeds."""
    runs, by = measures.grouped(measures.summary(table), by)
    shares = measures.on_any_stimulus(runs) if on_any else runs[list(STIMULI)]
    long = runs[[by, "replicate"]].join(shares).melt([by, "replicate"], var_name="stimulus", value_name="share")
    return estimates(long, [by, "stimulus"], "share")


def shares_by_signal(table: pd.DataFrame, *, by: str | None = None) -> Chart:
    """Each group's share of its life on each stimulus."""
    table, by = measures.grouped(table, by)
    data = stimulus_estimates(table, by=by)
    figure, axes = style.subplots(figsize=(style.WIDTH, 3.1))
    names = data[by].unique()
    for offset, stimulus in zip(np.linspace(-0.3, 0.3, len(STIMULI)), STIMULI, strict=True):
        rows, at = data[data["stimulus"] == stimulus], np.arange(len(names)) + offset
        axes.bar(at, rows["value"], 0.19, color=style.colour(stimulus), label=style.label(stimulus))
        marks.points(axes, at, rows, "black", fmt="none", linewidth=1)
    axes.axhline(CHANCE, color="0.4", linestyle=":", label="Chance")
    axes.set_xticks(range(len(names)), map(style.label, names))
    axes.set(ylabel="Share of steps", ylim=(0, 1))
    marks.legend_above(figure)
    return Chart(figure, data)


def beside_people(table: pd.DataFrame, group: str | float, *, by: str | None = None) -> Chart:
    """Figs. 2c and 2d, on one denominator, for one group such as "gamma-progress"."""
    own = measures.one_group(table, group, by).assign(source="ours")
    ours = stimulus_estimates(own, on_any=True, by="source").set_index("stimulus").drop(columns="source")
    sources = {f"Ours: {style.label(group)}": ours}
    for who, title in (("model", "Published: the model"), ("human", "Published: twelve people")):
        theirs = reference.gaze_shares(who).loc[list(STIMULI)]
        value, bar = theirs["value"], theirs["error_bar"]
        sources[title] = pd.DataFrame({"value": value, "low": value - bar, "high": value + bar})
    figure, panels = marks.panels(list(sources), 3, 2.5, sharey=True)
    for axes, rows in zip(panels, sources.values(), strict=True):
        names = list(map(style.label, STIMULI))
        axes.bar(names, rows["value"], color=list(style.palette(STIMULI).values()))
        marks.points(axes, names, rows, "black", fmt="none", linewidth=1)
        axes.tick_params("x", labelsize=8)
    panels[0].set(ylabel="Share of time on any stimulus", ylim=(0, 1))
    return Chart(figure, pd.concat(sources, names=["source", "stimulus"]).reset_index())


def over_life(table: pd.DataFrame, group: str | float, *, by: str | None = None) -> Chart:
    """One group's share on each stimulus as it ages, over all behaviours and for each."""
    own = measures.one_group(table, group, by)
    own = own.assign(behaviour=measures.behaviours(own))
    long = own.melt(["replicate", "age"], list(STIMULI), var_name="stimulus", value_name="share")
    data = estimates(long, ["stimulus", "age"], "share")
    each = own.pivot_table(index="behaviour", columns="age", values="animate", sort=False)
    figure, (top, bottom) = style.subplots(2, 1, figsize=(style.WIDTH, 5), sharex=True, height_ratios=(3, 2))
    for stimulus, rows in data.groupby("stimulus", sort=False):
        marks.band(top, rows, style.colour(stimulus), label=style.label(stimulus))
    top.axhline(CHANCE, color="0.4", linestyle=":", label="Chance")
    top.set(ylabel="Share of steps", ylim=(0, 1))
    edges = np.r_[0, each.columns] / 1000
    mesh = bottom.pcolormesh(edges, np.arange(len(each) + 1) - 0.5, each, cmap="Purples", vmin=0, vmax=1)
    bottom.set_yticks(range(len(each)), map(style.label, each.index))
    bottom.set(xlabel=marks.AGE, ylim=(len(each) - 0.5, -0.5))
    figure.colorbar(mesh, ax=bottom, label="Animate share")
    marks.legend_above(figure)
    rooms = each.stack().rename("value").reset_index().assign(stimulus="animate")  # type: ignore[call-overload]
    return Chart(figure, pd.concat([data.assign(behaviour="all"), rooms]))


def differential(runs: xr.Dataset, *, by: str | None = None) -> Chart:
    """Fig. 3c: the attention differential over time, a panel for each group."""
    table, by = measures.grouped(measures.differential(runs), by)
    data, theirs = estimates(table, [by, "age"], "differential"), reference.by_series("3c")
    colours = style.palette(data[by])
    figure, panels = marks.panels(list(colours), 3, 1.9, sharex=True, sharey=True)
    for axes, (name, colour) in zip(panels, colours.items(), strict=True):
        marks.band(axes, data[data[by] == name], colour, marker="o" if data["age"].nunique() == 1 else "")
        axes.axhline(-2 * CHANCE, color="0.4", linestyle=":", label="Chance in the mixture room")
        if by == "signal" and name in theirs:
            axes.axhline(theirs[name], color="black", linestyle="--", linewidth=0.9, label="Published peak or level")
        axes.set_ylim(-1.05, 1.05)
    figure.supxlabel(marks.AGE, size=10)
    figure.supylabel("Animate share − inanimate share", size=10)
    marks.legend_above(figure)
    return Chart(figure, data)


def total_attention(table: pd.DataFrame, *, by: str | None = None) -> Chart:
    """Fig. 3d. The paper's axis is scaled, so its values are shown relative to its Random bar, whose ratio is 1."""
    runs, by = measures.grouped(measures.summary(table), by)
    data, theirs = estimates(runs, [by], "attention_ratio", log=True), reference.by_series("3d")
    data["published"] = data[by].map(theirs / theirs["random"]) if by == "signal" else np.nan
    figure, axes = style.subplots(figsize=(style.WIDTH, 3))
    marks.by_group(axes, data, runs, "attention_ratio", by)
    marks.published(axes, data["published"], range(len(data)))
    marks.logarithmic(axes, "x", np.r_[runs["attention_ratio"], data["published"]])
    axes.axvline(1, color="0.4", linestyle=":")
    axes.set_xlabel("Steps on the animate agent for each step on noise")
    marks.legend_above(figure)
    return Chart(figure, data)


def style_counts(runs: pd.DataFrame, by: str | None = None) -> pd.DataFrame:
    """How many runs had each style of attention."""
    runs, by = measures.grouped(runs, by)
    return pd.crosstab(runs[by], runs["style"]).reindex(runs[by].unique(), columns=measures.STYLES, fill_value=0)


def attention_and_skill(table: pd.DataFrame, *, by: str | None = None) -> Chart:
    """Each run's animate share against its end performance."""
    runs, by = measures.grouped(measures.summary(table), by)
    data = runs[[*measures.label_names(runs), "replicate", "animate", "style"]].assign(skill=measures.skill(runs))
    figure, axes = style.subplots(figsize=(style.WIDTH, 3.6))
    for (name, colour), marker in zip(style.palette(data[by]).items(), "osD^vP" * len(data), strict=False):
        own = data[data[by] == name]
        axes.plot(own["animate"], own["skill"], marker, color=colour, alpha=0.7, ms=3.5, label=style.label(name))
    axes.set(xlabel="Share of life on the animate agent", ylabel="Log end performance\n(SD within behaviour)")
    marks.legend_above(figure)
    return Chart(figure, data)
