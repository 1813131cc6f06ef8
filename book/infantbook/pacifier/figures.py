"""Figures of the mouth and of single learners. Fig. 4 is in :mod:`infantlib.pacifier.activity`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes

from infantlib.pacifier import summary
from infantlib.pacifier.activity import phase_names, pressure_unit
from infantlib.pacifier.effects import overall
from infantlib.pacifier.infant import Factors, Measured
from infantlib.pacifier.measures import PSI_PER, band_top, sessions, signal_of
from infantlib.pacifier.protocol import CONDITIONS, STEP_SECONDS, THRESHOLD
from infantlib.pacifier.world import HIGHEST_PITCH
from infantlib.style import WIDTH, Chart, colour, label, palette, subplots

UNIT = pressure_unit("model units")


def _add_psi(axes: Axes) -> None:
    psi = PSI_PER["model units"]
    scales = (lambda x: np.multiply(x, psi), lambda x: np.divide(x, psi))
    axes.secondary_yaxis("right", functions=scales).set_ylabel("Pressure (psi)")


def mouth_chart(runs: xr.Dataset) -> Chart:
    """Fig. 1b: the command, the first mouth's pressure, and the range that holds 95% of mouths."""
    low, high = np.quantile(runs["pressure"], [0.025, 0.975], axis=0)
    data = pd.DataFrame(
        {"seconds": runs["time"], "command": runs["command"], "pressure": runs["pressure"][0], "low": low, "high": high}
    )
    figure, axes = subplots()
    axes.step("seconds", "command", data=data, where="post", color="0.3", linewidth=1, label="Command")
    axes.plot("seconds", "pressure", data=data, color=colour("ours"), label="One mouth")
    axes.fill_between(data["seconds"], low, high, color=colour("ours"), alpha=0.2, linewidth=0, label="95% of mouths")
    axes.axhline(THRESHOLD, color="0.5", linewidth=0.8, linestyle=":", label="Threshold")
    axes.set(xlabel="Time (s)", ylabel="Pressure (model units)")
    axes.legend(loc="upper left")
    _add_psi(axes)
    return Chart(figure, data)


def sound_chart(sounds: Mapping[str, np.ndarray]) -> Chart:
    """The pitch that each kind of pacifier makes."""
    data = pd.DataFrame({f"{name} (Hz)": HIGHEST_PITCH * sound for name, sound in sounds.items()})
    seconds = STEP_SECONDS * data.index
    figure, row = subplots(1, len(sounds), sharex=True, sharey=True, figsize=(WIDTH, 2.6))
    for axes, name, (_, pitch) in zip(row, sounds, data.items(), strict=True):
        axes.plot(seconds, pitch.where(pitch > 0), ".", color=colour(name))
        axes.set(title=label(name), xlabel="Time (s)", xlim=(0, seconds[-1]))
    row[0].set(ylabel="Pitch (Hz)", ylim=(0, 1.03 * HIGHEST_PITCH))
    return Chart(figure, data.set_index(seconds.rename("seconds")))


def first_of_each_age(runs: xr.Dataset) -> dict[str, xr.Dataset]:
    """One run for each age, in the last of the orders. It is the first such infant, not a chosen one."""
    own = runs.isel(agent=(runs["first"] == runs["first"][-1]).values)
    return {str(age): group.isel(agent=0) for age, group in own.groupby("age")}


def session_slider(runs: xr.Dataset, on: Measured | None = None) -> Chart:
    """One infant's session for each age, with a slider through the phases."""
    from plotly.subplots import make_subplots

    infants = first_of_each_age(runs)
    own = {age: sessions(run, on)[0] for age, run in infants.items()}
    session, signal = next(iter(own.values())), signal_of(own.values())
    names, threshold = phase_names(session), session.threshold
    data = pd.DataFrame({age: each.pressure[0].astype(float).round(3) for age, each in own.items()})
    shown = min(2, len(names) - 1)
    figure = make_subplots(len(infants), shared_xaxes=True, subplot_titles=[label(age) for age in infants])
    for row, age in enumerate(infants, 1):
        for index, phase in enumerate(session.phases):
            line = {"color": palette(infants)[age], "width": 1.2}
            times = {"x0": session.time[phase.start], "dx": STEP_SECONDS}
            figure.add_scatter(y=data[age][phase], **times, line=line, name=age, visible=index == shown, row=row, col=1)
        figure.add_hrect(threshold, band_top(threshold), fillcolor="grey", opacity=0.3, line_width=0, row=row, col=1)
    steps: list[dict[str, Any]] = [
        {"label": name, "method": "restyle", "args": [{"visible": [other == name for other in names] * len(infants)}]}
        for name in names
    ]
    slider = {"active": shown, "steps": steps, "pad": {"t": 50}, "currentvalue": {"prefix": "Phase: "}}
    figure.update_layout(sliders=[slider], showlegend=False, height=520, margin={"l": 60, "r": 10, "t": 30, "b": 10})
    figure.update_yaxes(title=f"{signal.capitalize()}<br>(model units)", range=[-0.05, 1.08])
    figure.update_xaxes(title="Time (s)", row=len(infants))
    conditions = np.array(CONDITIONS)[session.condition]
    return Chart(figure, data.assign(condition=conditions).set_index(pd.Index(session.time.round(1), name="seconds")))


def learning_chart(passes: Mapping[str, xr.Dataset], newborn: Factors) -> Chart:
    """How far newborns' commands are from their habit, against time, for each learner."""
    figure, axes = subplots()
    curves = []
    for (name, runs), shade in zip(passes.items(), palette(passes).values(), strict=True):
        newborns = runs.isel(agent=(runs["age"] == "0mo").values)
        errors, orders = summary.habit_error(newborns, newborn), pd.DataFrame({"first": newborns["first"].values})
        whole_cycles = errors.T[: max(1, runs.sizes["step"] * runs.sizes["repetition"] // summary.HABIT_STEPS)]
        means = [overall(orders.assign(log=np.log(cycle)), "log").map(np.exp) for cycle in whole_cycles]
        curve = pd.DataFrame(map(vars, means))
        curve.insert(0, "steps", summary.HABIT_STEPS * (curve.index + 1))
        axes.plot(curve["steps"], curve["value"], color=shade, label=name)
        axes.fill_between(curve["steps"], curve["low"], curve["high"], color=shade, alpha=0.2, linewidth=0)
        curves.append(curve.assign(learner=name))
    axes.axhline(summary.settled_error(newborn), color="0.5", linewidth=0.8, linestyle=":", label="Settled")
    axes.set(xscale="log", yscale="log", xlabel="Steps of 0.1 s", ylabel="(Command − habit)²\n(model units²)")
    axes.legend()
    return Chart(figure, pd.concat(curves, ignore_index=True))
