"""Figures for the stimulus search and the trial."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from infantbook.attention.figures import marks
from infantbook.beyond import plateau, trial_report
from infantbook.beyond.learners import Traits
from infantbook.beyond.prediction import PAPER
from infantbook.beyond.rooms import Display
from infantbook.beyond.search import SAMPLERS
from infantbook.beyond.search_report import FOUND, ROOMS, glimpse
from infantbook.beyond.studies import StimulusSearch
from infantbook.beyond.trial import CONTROL, REFERENCE, SHAM, TARGET, TREATED, effect
from infantbook.beyond.trial_report import HARM, NAMES
from infantlib import statistics, style
from infantlib.attention import drawing
from infantlib.statistics import Estimate
from infantlib.style import Chart

_COLOURS = {
    **dict.fromkeys((PAPER, "random", SHAM), style.colour("baseline")),
    **dict.fromkeys((FOUND, "guided", REFERENCE), style.colour("ours")),
    **dict.fromkeys(("short guided", "quiet"), style.colour("0mo")),
    "cue": style.colour("animate"),
}
_RATIO = "Performance over\nthe untreated twin's"


def population(table: pd.DataFrame) -> Chart:
    """Each learner's final standing against each of its traits."""
    data = glimpse(table, PAPER)[["behaviour", *Traits.model_fields, "standing"]].reset_index()
    traits = {
        "Weight of progress": data["progress"],
        "Weight of novelty": data["novelty"],
        "Weight of error": data["error"],
        "1 / (1 − γ), updates": 1 / (1 - data["gamma"]),
        "Rate, thousandths": 1000 * data["learning_rate"],
    }
    figure, row = style.subplots(1, len(traits), figsize=(style.WIDTH, 2.6), sharey=True)
    for axes, (name, values) in zip(row, traits.items(), strict=True):
        for behaviour, colour in style.palette(data["behaviour"]).items():
            own = data["behaviour"] == behaviour
            axes.plot(values[own], data["standing"][own], ".", color=colour, alpha=0.7, label=behaviour)
        axes.set_xlabel(name, size=9)
        axes.set_title(f"r = {statistics.correlation(values, data['standing']):.2f}".replace(" [", "\n["), size=8)
    row[0].set_ylabel("Final performance\n(standardised rank)")
    marks.legend_above(figure, 4)
    return Chart(figure, data)


def progress(searches: Mapping[str, pd.DataFrame]) -> Chart:
    """Every room tried, and the best so far."""
    figure, panels = marks.panels([f"The {size} search" for size in searches], 2, 2.6, sharey=True)
    for axes, trials in zip(panels, searches.values(), strict=True):
        for sampler, marker, dashes in zip(SAMPLERS, "ox", ("-", "--"), strict=True):
            own, colour = trials[trials["sampler"] == sampler], _COLOURS[sampler]
            axes.plot(own["trial"], own["score"], marker, color=colour, markersize=3.5, alpha=0.7)
            best = own["score"].cummax()
            axes.step(own["trial"], best, dashes, where="post", color=colour, label=f"Best so far, {sampler}")
        axes.locator_params("x", integer=True)
        axes.set_xlabel("Rooms tried")
    panels[0].set_ylabel("R² on the search's own learners")
    marks.legend_above(figure)
    data = pd.concat(searches, names=["search"]).reset_index("search")
    return Chart(figure, data.assign(display=data["display"].map(lambda display: "; ".join(display.names()))))


def accuracy(table: pd.DataFrame, shown_steps: int) -> Chart:
    """Accuracy against age, for lives that begin in the paper's room and in each finalist."""
    lives = table[table["test"] == "life"].groupby(["room", "age"], sort=False)["correct"]
    data = pd.DataFrame([{"room": room, "age": age, **asdict(statistics.proportion(x))} for (room, age), x in lives])
    figure, axes = style.subplots(figsize=(style.WIDTH, 3.8))
    axes.axvspan(0, shown_steps / 1000, color="0.95", linewidth=0, label="Found rooms on show")
    for (room, rows), dashes in zip(data.groupby("room", sort=False), ("-", "-", "--"), strict=True):
        marks.band(axes, rows, _COLOURS[str(room)], label=ROOMS[str(room)], linewidth=1.8, linestyle=dashes)
    level = plateau.level(plateau.plateau(table).value)
    axes.axhline(level, color="black", linewidth=0.8, linestyle="-.", label="Near the plateau")
    axes.axhline(plateau.CHANCE, color="0.4", linestyle=":", label="Chance")
    if np.isfinite(age := plateau.age_reached(table, PAPER).value):
        axes.plot(plateau.TARGET * age / 1000, level, "*", color="black", markersize=11, label="Target", zorder=4)
    axes.set(xlabel=marks.AGE, ylabel="Share of learners classed correctly", xlim=(0, None), ylim=(0, 1))
    marks.legend_above(figure, 4)
    return Chart(figure, data)


def found_room(study: StimulusSearch, runs: xr.Dataset, display: Display, frames: int) -> Chart:
    """The learners most drawn to progress, to novelty and to error, in the found room just before it is taken away."""
    lives, learners = runs.isel(agent=runs["room"] == FOUND), study.population()
    scenes = []
    for trait in ("progress", "novelty", "error"):
        learner = learners[int(lives[trait].values.argmax())]
        room, headings = display.until(study.shown_steps, learner.room), lives["heading"].values[learner.number]
        title = f"Weight of {trait} {getattr(learner.traits, trait):.2f}"
        scenes.append(drawing.Scene(title, room, study.seed, f"{learner.family}/{learner.number}", headings))
    return drawing.animate(scenes, study.shown_steps - frames, frames)


def features(differences: Mapping[str, Estimate]) -> Chart:
    """What each feature of a room adds to its score."""
    data = pd.DataFrame([{"feature": name, **asdict(each)} for name, each in differences.items()])
    figure, axes = style.subplots(figsize=(style.WIDTH, 3.2))
    marks.points(axes, data["feature"], data, style.colour("ours"), sideways=True)
    axes.axvline(0, color="0.4", linestyle=":")
    axes.invert_yaxis()
    axes.set_xlabel("R² of rooms with the feature minus R² of rooms without")
    return Chart(figure, data)


def effects(table: pd.DataFrame) -> Chart:
    """Each arm's effect on the flagged learners, for each starting age and over all."""
    own = trial_report.final_gains(table).query("flagged").sort_values("start")
    own = own.assign(ratio=np.exp(own["final_gain"]), start=own["start"].map("{:,}".format))
    data = statistics.estimates(pd.concat([own, own.assign(start="All")]), ["arm", "start"], "ratio", log=True)
    starts, losses = list(data["start"].unique()), trial_report.flagged_losses(table)
    ceiling = effect(losses[REFERENCE], losses[CONTROL]).value
    figure, axes = style.subplots(figsize=(style.WIDTH, 3.6))
    for arm, offset, marker in zip(TREATED, (-0.2, 0, 0.2), "sDo", strict=True):
        rows, each = data[data["arm"] == arm], own[own["arm"] == arm]
        axes.plot(each["start"].map(starts.index) + offset + 0.05, each["ratio"], ".", color=_COLOURS[arm], alpha=0.3)
        marks.points(axes, rows["start"].map(starts.index) + offset, rows, _COLOURS[arm], fmt=marker, label=NAMES[arm])
    axes.axhline(1, color="0.4", linestyle=":")
    axes.axhline(ceiling, color=_COLOURS[REFERENCE], linewidth=1, label="γ-Progress twins")
    axes.axhline(ceiling**TARGET, color=_COLOURS[REFERENCE], linewidth=1, linestyle="--", label="Half the gap")
    marks.logarithmic(axes, "y", [*own["ratio"], 1, ceiling])
    axes.set_xticks(range(len(starts)), starts)
    axes.set(xlabel="Age at the start of help (steps)", ylabel=_RATIO)
    marks.legend_above(figure)
    return Chart(figure, data)


def course(table: pd.DataFrame) -> Chart:
    """Gaze and performance of the flagged learners over their untreated twins', a column for each starting age."""
    own = trial_report.gains(table).query("flagged")
    own, keys = own.assign(ratio=np.exp(own["gain"])), ["start", "stop", "arm", "age"]
    looking, ratio = statistics.estimates(own, keys, "looking"), statistics.estimates(own, keys, "ratio", log=True)
    size = {"figsize": (style.WIDTH, 4.6), "sharex": True, "sharey": "row", "squeeze": False}
    figure, grid = style.subplots(2, own["start"].nunique(), **size)
    for row, data, null in zip(grid, (looking, ratio), (0, 1), strict=True):
        for axes, (_, rows) in zip(row, data.groupby("start"), strict=True):
            axes.axvspan(*rows[["start", "stop"]].iloc[0] / 1000, color="0.93", linewidth=0, label="Help")
            axes.axhline(null, color="0.4", linestyle=":")
            for arm, dashes in zip(TREATED, ("--", "-.", "-"), strict=True):
                marks.band(axes, rows[rows["arm"] == arm], _COLOURS[arm], label=NAMES[arm], linestyle=dashes)
    for axes, (start, learners) in zip(grid[0], own.groupby("start")["replicate"].nunique().items(), strict=True):
        axes.set_title(f"From step {start:,} (n = {learners})", size=9)
    grid[0, 0].set(ylabel="Extra share of gaze\non the animate agent", ylim=(-0.4, 1))
    grid[1, 0].set_ylabel(_RATIO)
    marks.logarithmic(grid[1, 0], "y", ratio["value"])
    figure.supxlabel(marks.AGE, size=10)
    marks.legend_above(figure)
    return Chart(
        figure, pd.concat({"looking": looking, "performance": ratio}, names=["measure"]).reset_index("measure")
    )


def individuals(table: pd.DataFrame) -> Chart:
    """Each learner's outcome against its weight of error, a panel for each arm."""
    own = trial_report.final_gains(table)
    data = own[["arm", "replicate", "behaviour", "flagged", "start", *Traits.model_fields]]
    data = data.assign(ratio=np.exp(own["final_gain"]))
    colours = style.palette(data["behaviour"])
    figure, panels = marks.panels([NAMES[arm] for arm in TREATED], 3, 2.9, sharex=True, sharey=True)
    for axes, arm in zip(panels, TREATED, strict=True):
        for (behaviour, flagged), rows in data[data["arm"] == arm].groupby(["behaviour", "flagged"]):
            look: dict[str, Any] = {
                "color": colours[behaviour],
                "markerfacecolor": None if flagged else "none",
                "markersize": 4,
            }
            axes.plot(
                rows["error"], rows["ratio"], "o", label=f"{behaviour}{'' if flagged else ', not flagged'}", **look
            )
        axes.axhline(1, color="0.4", linestyle=":")
        axes.axhline(1 - HARM, color=style.colour("adversarial"), linewidth=0.8, label="Harmed below this")
        axes.set_xlabel("Weight of error")
    marks.logarithmic(panels[0], "y", [*data["ratio"], 1 - HARM])
    panels[0].set_ylabel(_RATIO)
    marks.legend_above(figure, 3)
    return Chart(figure, data)
