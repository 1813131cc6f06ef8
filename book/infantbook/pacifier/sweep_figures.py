"""Figures of the grids and of the audit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
import xarray as xr
from matplotlib.axes import Axes

from infantbook.pacifier import grid
from infantbook.pacifier.figures import UNIT
from infantbook.pacifier.sweeps import MAIN_EFFECT
from infantlib.pacifier.effects import groups_in, interaction, overall
from infantlib.pacifier.measures import COMPARISONS, band_top
from infantlib.pacifier.protocol import ORDERS
from infantlib.statistics import CONFIDENCE, Estimate, proportion
from infantlib.style import WIDTH, Chart, colour, label, palette, subplots

EFFECT_LABEL = "Just at threshold, A − N\n(steps per 180 s)"


def _ends(estimates: Any) -> tuple[np.ndarray, np.ndarray]:
    """Values, and the distances to their limits, as ``errorbar`` takes them."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates], float).reshape(-1, 3).T
    return value, np.maximum([value - low, high - value], 0)


def _forest(axes: Axes, series: Mapping[str, Mapping[str, Estimate]]) -> None:
    """A row for each name and a colour for each series."""
    for place, (name, shade) in enumerate(palette(series).items()):
        value, errors = _ends(series[name].values())
        rows = np.arange(len(value)) + 0.5 * ((place + 0.5) / len(series) - 0.5)
        axes.errorbar(value, rows, xerr=errors, fmt="o", markersize=4, color=shade, label=label(name))
    names = next(iter(series.values()))
    axes.set(yticks=range(len(names)), yticklabels=list(names), ylim=(len(names) - 0.5, -0.5))
    axes.axvline(0, color="0.6", linewidth=0.8)


def _lines(axes: Axes, effects: pd.DataFrame, x: str, shades: Mapping[Any, Any], by: str, name: Any = label) -> None:
    for key, line in effects.groupby(by):
        value, errors = _ends(line["effect"])
        axes.errorbar(line[x], value, errors, marker="o", markersize=4, color=shades[key], label=name(key))
    axes.axhline(0, color="0.6", linewidth=0.8)
    axes.set_xticks(effects[x].unique(), [f"{level:g}" for level in effects[x].unique()])


def cell_effects(table: pd.DataFrame, *labels: str, column: str = MAIN_EFFECT) -> pd.DataFrame:
    """A measure's mean in each cell, with the two orders weighted equally."""
    rows = [(*key, overall(cell, column)) for key, cell in table.groupby(list(labels))]
    return pd.DataFrame(rows, columns=[*labels, "effect"])


def correlation_chart(grids: Mapping[str, pd.DataFrame]) -> Chart:
    """Each factor's correlation with the difference in hits, for both readings of a hit, beside the published ones."""
    figure, row = subplots(1, len(grids), sharex=True, sharey=True, figsize=(WIDTH, 3.8))
    tables = []
    for axes, (learner, table) in zip(row, grids.items(), strict=True):
        ours = pd.DataFrame({grid.words(hit): grid.correlations(table, f"{hit}_a_minus_n") for hit in grid.HITS})
        published = pd.Series(grid.published_correlations(learner)).reindex(ours.index)
        ours = ours.rename(index=grid.words)
        _forest(axes, {f"Ours, {name}": column.to_dict() for name, column in ours.items()})  # type: ignore[misc]
        axes.plot(published, range(len(ours)), "x", color=colour("published"), label="Published")
        axes.set(title=learner, xlabel="Pearson's r with hits, A − N")
        tables.append(ours.assign(published=published.to_numpy()))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return Chart(figure, pd.concat(tables, keys=list(grids), names=["learner", "factor"]))


def interaction_chart(grids: Mapping[str, pd.DataFrame]) -> Chart:
    """For each grid, the pair of factors whose interaction explains the most."""
    figure, row = subplots(1, len(grids), figsize=(WIDTH, 3.4))
    tables = []
    for axes, (name, table) in zip(row, grids.items(), strict=True):
        by, x = next(names for names in grid.variance_shares(table)["factors"] if len(names) == 2)
        effects = cell_effects(table, by, x)
        _lines(axes, effects, x, _shades(effects[by]), by, "{:g}".format)
        axes.legend(title=grid.words(by).capitalize())
        axes.set(title=name, xlabel=grid.words(x).capitalize())
        tables.append(effects.assign(grid=name))
    row[0].set_ylabel(EFFECT_LABEL)
    return Chart(figure, pd.concat(tables, ignore_index=True))


def _shades(levels: pd.Series) -> dict[Any, Any]:
    return dict(zip(sorted(levels.unique()), sns.color_palette("viridis", levels.nunique()), strict=True))


def memory_chart(tables: Mapping[str, pd.DataFrame]) -> Chart:
    """The main effect against memory, with a line for each weight of novelty and a panel for each table."""
    effects = {name: cell_effects(table, "novelty", "memory") for name, table in tables.items()}
    data = pd.concat(effects, names=["model", None]).reset_index(level=0).reset_index(drop=True)
    widths = [2 + own["memory"].nunique() ** 0.8 for own in effects.values()]
    figure, row = subplots(1, len(tables), sharey=True, squeeze=False, width_ratios=widths)
    for axes, (name, own) in zip(row[0], effects.items(), strict=True):
        _lines(axes, own, "memory", _shades(data["novelty"]), "novelty", "Novelty {:g}".format)
        axes.set(title=name, xlabel="Memory (sounds)", xmargin=0.1)
    row[0, 0].set_ylabel(EFFECT_LABEL)
    figure.legend(*row[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return Chart(figure, data)


def memory_slider(runs: xr.Dataset, threshold: float) -> Chart:
    """Where the command spends its time in each sound condition, with sliders for memory and novelty."""
    import plotly.graph_objects as go

    shares = 100 * runs["share"].reset_coords(drop=True).assign_coords(memory=runs["memory"], novelty=runs["novelty"])
    table = shares.to_dataframe("percent").groupby(["memory", "novelty", "heard", "command"])["percent"].mean().round(3)
    memories, novelties = (table.index.unique(name).tolist() for name in ("memory", "novelty"))
    traces = [(novelty, heard) for novelty in novelties for heard in ORDERS]
    heights = {memory: [table.loc[memory, *trace].tolist() for trace in traces] for memory in memories}
    figure = go.Figure()
    for (novelty, heard), y in zip(traces, heights[memories[0]], strict=True):
        line = {"color": colour(heard), "shape": "hvh"}
        figure.add_scatter(x=runs["command"].values, y=y, line=line, name=label(heard), visible=novelty == novelties[0])
    figure.add_vrect(threshold, band_top(threshold), fillcolor="grey", opacity=0.25, line_width=0)

    def slider(name: str, changes: Mapping[float, dict], top: int) -> dict[str, Any]:
        steps = [{"label": f"{level:g}", "method": "restyle", "args": [change]} for level, change in changes.items()]
        return {"steps": steps, "pad": {"t": top}, "currentvalue": {"prefix": f"{name}: "}}

    sliders = [
        slider("Memory", {memory: {"y": y} for memory, y in heights.items()}, 55),
        slider("Novelty", {level: {"visible": [own == level for own, _ in traces]} for level in novelties}, 135),
    ]
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    figure.update_layout(sliders=sliders, legend=legend, height=540, margin={"l": 60, "r": 15, "t": 30, "b": 10})
    figure.update_xaxes(title=f"Command ({UNIT})")
    figure.update_yaxes(title="Share of steps (%)", range=[0, 1.05 * table.max()])
    return Chart(figure, table.reset_index())


def one_factor_chart(table: pd.DataFrame) -> Chart:
    """The main effect as each factor is moved alone, starting from each age."""
    effects = cell_effects(table, "factor", "age", "level")
    figure, panels = subplots(2, 4, sharey=True, figsize=(WIDTH, 4.6))
    for axes, factor in zip(panels.flat, table["factor"].unique(), strict=False):
        _lines(axes, effects[effects["factor"] == factor], "level", palette(groups_in(table)), "age")
        axes.set(xlabel=grid.words(factor).capitalize(), xmargin=0.12)
    panels[-1, -1].axis("off")
    panels[-1, -1].legend(*panels[0, 0].get_legend_handles_labels(), title="Starting from", loc="center")
    for axes in panels[:, 0]:
        axes.set_ylabel(EFFECT_LABEL)
    return Chart(figure, effects)


def readings_chart(tables: Mapping[str, pd.DataFrame]) -> Chart:
    """The age difference in the main effect under each variant, with a colour for each table."""
    series = {
        name: {str(variant): interaction(own, MAIN_EFFECT) for variant, own in table.groupby("variant", sort=False)}
        for name, table in tables.items()
    }
    figure, axes = subplots(figsize=(WIDTH, 4.6))
    _forest(axes, series)
    axes.set_xlabel("Two-month-olds minus newborns:\njust at threshold, A − N (steps per 180 s)")
    figure.legend(loc="outside lower center", ncols=2)
    return Chart(figure, pd.DataFrame(series).rename_axis("variant"))


def passes_chart(table: pd.DataFrame) -> Chart:
    """The main effect and the burst in each pass through the protocol."""
    figure, row = subplots(1, 2, figsize=(WIDTH, 3.2))
    labels = {MAIN_EFFECT: EFFECT_LABEL, "post_minus_pre": f"Extinction burst\n({UNIT})"}
    tables = []
    for axes, (column, text) in zip(row, labels.items(), strict=True):
        effects = cell_effects(table, "age", "pass", column=column)
        _lines(axes, effects, "pass", palette(groups_in(table)), "age")
        axes.set(xlabel="Pass", ylabel=text)
        tables.append(effects.assign(comparison=column))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return Chart(figure, pd.concat(tables, ignore_index=True))


def false_alarms(tests: pd.DataFrame) -> dict[str, Estimate]:
    """The share of infants whose bootstrap is significant, for each comparison."""
    return {
        comparison.title: proportion(tests.loc[tests["comparison"] == name, "significant"])
        for name, comparison in COMPARISONS.items()
    }


def false_alarm_chart(tests: Mapping[str, pd.DataFrame]) -> Chart:
    """How often the per-infant bootstrap finds a difference in infants who heard nothing."""
    rates = {name: false_alarms(own) for name, own in tests.items()}
    figure, axes = subplots(figsize=(WIDTH, 3.2))
    _forest(axes, rates)
    axes.axvline(1 - CONFIDENCE, color="0.2", linewidth=0.8, linestyle=":", label="Nominal rate")
    axes.set(xlabel="Share of silent infants with a significant difference", xlim=(-0.02, 1))
    axes.legend()
    return Chart(figure, pd.DataFrame(rates).rename_axis("comparison"))
