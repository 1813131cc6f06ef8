"""How well early gaze and early loss foretell the final class."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from infantbook.attention import reference
from infantbook.attention.figures import marks
from infantlib import style
from infantlib.attention import diagnosis, measures
from infantlib.statistics import estimates
from infantlib.style import Chart

COLOURS = {"ATT": style.colour("animate"), "PERF": style.colour("disagreement")}
_SHARES_OF_LIFE = (0, 1 / 16, 3 / 32, 1 / 8, 3 / 16, 1 / 4, 3 / 8, 1 / 2, 5 / 8, 3 / 4, 7 / 8, 1)


def ages(table: pd.DataFrame, shares: Sequence[float] = _SHARES_OF_LIFE) -> list[int]:
    """Diagnostic ages, closer together early in life."""
    return sorted({diagnosis.age_at(table, share) for share in shares})


def accuracies(table: pd.DataFrame, at: Sequence[int]) -> pd.DataFrame:
    """ATT's and PERF's held-out accuracy and their difference, for each age and seed."""
    parts = [pd.DataFrame({name: diagnosis.accuracy(table, age, name) for name in ("ATT", "PERF")}) for age in at]
    scores = pd.concat(parts, keys=at, names=["age"]).reset_index()
    return scores.assign(difference=scores["ATT"] - scores["PERF"])


def accuracy_by_age(scores: pd.DataFrame, life: int) -> Chart:
    """Fig. 4a. The published curves are stretched so that their last age falls on the end of our life."""
    data = estimates(scores.melt(["age", "replicate"], var_name="series"), ["series", "age"], "value")
    theirs = reference.accuracy()
    figure, (top, bottom) = style.subplots(2, 1, figsize=(style.WIDTH, 5), sharex=True, height_ratios=(2, 1))
    for name, colour in COLOURS.items():
        marks.band(top, data[data["series"] == name], colour, marker="o", markersize=3, label=f"{name}, ours")
        top.plot(
            theirs.index * life / 1000,
            theirs[name],
            "D--",
            color=colour,
            mfc="none",
            ms=3,
            lw=0.7,
            label=f"{name}, published",
        )
    top.axhline(1 / diagnosis.CLASSES, color="0.4", linestyle=":", label="Chance")
    top.set(ylabel="Held-out accuracy", ylim=(0, 1))
    marks.band(bottom, data[data["series"] == "difference"], "black", marker="o", markersize=3)
    bottom.plot(
        theirs.index * life / 1000, theirs["ATT"] - theirs["PERF"], "D--", color="0.4", mfc="none", ms=3, lw=0.7
    )
    bottom.axhline(0, color="0.4", linestyle=":")
    bottom.set(xlabel="Diagnostic age (thousands of steps)", ylabel="ATT − PERF")
    marks.legend_above(figure)
    printed = theirs.set_axis(theirs.index * life).rename_axis("age").reset_index().melt("age")
    return Chart(figure, pd.concat([data.assign(source="ours"), printed.assign(source="published, age rescaled")]))


def age_slider(table: pd.DataFrame, scores: pd.DataFrame, *, by: str | None = None) -> Chart:
    """What each predictor knows at each diagnostic age, against what it has to predict."""
    (runs, by), at = measures.grouped(measures.summary(table), by), scores["age"].unique().tolist()
    runs["final_skill"] = measures.skill(runs)
    colours, parts, steps = style.palette(runs[by]), [], []
    figure = go.Figure()
    for age in at:
        early = measures.summary(table[table["age"] <= age])
        now = runs[[by, "final_skill"]].assign(age=age, animate=early["animate"], skill=measures.skill(early))
        parts.append(now.round(3))
        for signal, own in parts[-1].groupby(by, sort=False):
            for column, axis in (("animate", ""), ("skill", "2")):
                figure.add_scatter(
                    x=own[column].tolist(),
                    y=own["final_skill"].tolist(),
                    xaxis=f"x{axis}",
                    yaxis=f"y{axis}",
                    mode="markers",
                    marker={"color": colours[signal], "size": 5, "opacity": 0.75},
                    name=style.label(signal),
                    legendgroup=str(signal),
                    showlegend=not axis,
                    visible=age == at[0],
                )
    for age in at:
        hits = scores[scores["age"] == age].mean()
        title = (
            f"ATT {hits['ATT']:.0%} right, PERF {hits['PERF']:.0%}" if hits.notna().all() else "Too few seeds to score"
        )
        shown = np.repeat(np.equal(at, age), 2 * len(colours)).tolist()
        steps.append(
            {"label": f"{age / 1000:g}", "method": "update", "args": [{"visible": shown}, {"title.text": title}]}
        )
    figure.update_layout(
        height=540,
        title={"text": steps[0]["args"][1]["title.text"], "font": {"size": 14}, "y": 0.98},  # type: ignore[index]
        margin={"l": 50, "r": 10, "t": 110, "b": 40},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        xaxis={"domain": (0, 0.47), "range": (0, 1), "title": "Animate share<br>so far"},
        xaxis2={"domain": (0.53, 1), "range": (-3.5, 3.5), "anchor": "y2", "title": "Log performance<br>now (SD)"},
        yaxis={"title": "Log end performance (SD)"},
        yaxis2={"anchor": "x2", "matches": "y", "showticklabels": False},
        sliders=[{"steps": steps, "pad": {"t": 70}, "currentvalue": {"prefix": "Age (thousands of steps): "}}],
    )
    return Chart(figure, pd.concat(parts).reset_index())
