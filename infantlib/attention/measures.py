"""From runs to tidy tables: a row for each run and validation, and from that a row for each run.

Runs may have any labels. ``replicate`` is the seed, and runs that share it are one unit in every estimate.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Literal

import numpy as np
import pandas as pd
import xarray as xr

from infantlib import statistics
from infantlib.attention import looks
from infantlib.attention.looks import QUADRANTS, STIMULI
from infantlib.settings import unknown_name

Loss = Literal["animate_loss", "mean_loss"]
LOSSES: tuple[Loss, ...] = ("animate_loss", "mean_loss")
FINAL_VALIDATIONS = 4  # [paper]
STYLES = ("animate-attending", "indifferent", "noise-fixated")
STYLE_RULE = (
    "Once ε has reached its floor, a run is animate-attending if over half of its time on any stimulus goes to the "
    "animate agent, noise-fixated if over half goes to noise (over 90% in the noise room, where chance is 75%), "
    "and indifferent otherwise."
)
Baseline = Mapping[str, str | float]
"""The labels of the runs that others are compared with, such as ``{"arm": "plain"}``."""
RANDOM: Baseline = {"signal": "random"}
MATCHED = ("behaviour", "room", "architecture")
"""Where runs have these labels, they are compared only with the baseline's runs that have the same."""

_MEASURED = (
    *("stays_put_loss", "keeps_velocity_loss", "noise_agents", "explore_steps", *STIMULI, *LOSSES, "mean_reward"),
    *("attention_ratio", "style", "reached", "samples", "differential"),
)


def stimulus_shares(runs: xr.Dataset, window: int) -> np.ndarray:
    """``(runs, windows, stimuli)``: the share of each whole window of steps spent on each of ``STIMULI``."""

    def in_windows(name: str) -> np.ndarray:
        return runs[name].values[:, : runs.sizes["step"] // window * window].reshape(runs.sizes["agent"], -1, window)

    if "watched" in runs:  # kept observers may have moved to another room
        return looks.shares(in_windows("watched"), len(STIMULI))
    return looks.shares(in_windows("gaze"), QUADRANTS) @ (runs.stimulus.values[..., None] == np.array(STIMULI))


def labels(runs: xr.Dataset) -> pd.DataFrame:
    """A row for each run: ``agent``, ``replicate`` and its cohort's labels."""
    coordinates = runs.drop_vars(["settings", "identity"], errors="ignore").coords
    names = [name for name, values in coordinates.items() if values.dims == ("agent",)]
    return pd.DataFrame({name: runs[name].values for name in names})


def label_names(table: pd.DataFrame) -> list[str]:
    """A table's labels: the columns before its measures, and any added since that hold no fractions."""
    leading = table.columns[: table.columns.isin(_MEASURED).argmax()]
    others = table.columns.difference([*_MEASURED, "agent", "replicate", "age"], sort=False)
    return [name for name in others if name in leading or table[name].dtype.kind != "f"]


def grouped(table: pd.DataFrame, by: str | None = None) -> tuple[pd.DataFrame, str]:
    """The table, and the name of its column that tells the groups of runs apart.

    That is ``by``, or else the label that varies, the behaviour aside. Several that vary are joined in a new column.
    """
    if by is not None:
        _need(table, [by])
        return table, by
    names = [name for name in label_names(table) if name != "behaviour"]
    names = [name for name in names if table[name].nunique(dropna=False) > 1] or names[:1]
    if len(names) == 1 and table[names[0]].notna().all():
        return table, names[0]
    words = [", ".join(str(value) for value in row if pd.notna(value)) for row in table[names].to_numpy()]
    return table.assign(group=[each or "runs" for each in words]), "group"


def behaviours(table: pd.DataFrame) -> pd.Series:
    """Each row's behaviour. Runs without that label are taken to share one."""
    return table.reindex(columns=["behaviour"])["behaviour"].astype(object).fillna("animate")


def timeline(runs: xr.Dataset) -> pd.DataFrame:
    """A row for each run and validation ``age``: the losses then, and the gaze shares since the one before."""
    ages = runs.age.values
    table = labels(runs).assign(
        stays_put_loss=runs.stays_put_loss.values,
        keeps_velocity_loss=runs.keeps_velocity_loss.values,
        noise_agents=(runs.stimulus.values == "noise").sum(1),
        explore_steps=runs.explore_steps.values,
    )
    table = table.loc[table.index.repeat(len(ages))].reset_index(drop=True)
    table["age"] = np.tile(ages, runs.sizes["agent"])
    table[list(STIMULI)] = stimulus_shares(runs, int(ages[0])).reshape(-1, len(STIMULI))
    return table.assign(**{name: runs[name].values.ravel().astype(float) for name in (*LOSSES, "mean_reward")})


def over_time(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """One column of a timeline, with a row for each run and a column for each age."""
    return table.pivot(index="agent", columns="age", values=column)


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each run of a timeline, indexed by ``agent``.

    The stimuli's columns are shares of the whole life, and the losses are means of the last four validations.
    ``attention_ratio`` is the paper's total animate attention, and ``style`` follows ``STYLE_RULE``.
    """
    by_run = table.groupby("agent")
    runs = by_run.last().drop(columns="mean_reward")
    runs[list(STIMULI)] = by_run[list(STIMULI)].mean()
    runs[list(LOSSES)] = by_run.tail(FINAL_VALIDATIONS).groupby("agent")[list(LOSSES)].mean()
    one_step = 1 / runs["age"]  # the least that can be counted, which keeps the ratio and its logarithm finite
    runs["attention_ratio"] = runs["animate"].clip(lower=one_step) / runs["noise"].clip(lower=one_step)
    settled = table[(table["age"] > table["explore_steps"]) | (table["age"] == table["age"].max())]
    chosen = on_any_stimulus(settled.groupby("agent")[list(STIMULI)].mean())
    fixated = chosen["noise"] > np.clip(2 * runs["noise_agents"] / QUADRANTS, 0.5, 0.9)
    runs["style"] = np.select([chosen["animate"] > 0.5, fixated], [STYLES[0], STYLES[2]], STYLES[1])
    return runs


def on_any_stimulus(shares: pd.DataFrame) -> pd.DataFrame:
    """Shares of the time spent on any stimulus, which is the denominator of the human study."""
    return shares[list(STIMULI)].div(shares[list(STIMULI)].sum(axis=1), axis=0)


def stimulus_estimates(runs: pd.DataFrame, by: Sequence[str] = (), *, on_any: bool = False) -> pd.DataFrame:
    """From a :func:`summary`, each group's share of life on each ``stimulus``, with its interval across seeds."""
    shares = on_any_stimulus(runs) if on_any else runs[list(STIMULI)]
    long = runs[[*by, "replicate"]].join(shares).melt([*by, "replicate"], var_name="stimulus", value_name="share")
    return statistics.estimates(long, [*by, "stimulus"], "share")


def differential(runs: xr.Dataset, window: int = 500) -> pd.DataFrame:
    """A row for each run and window: the share on the animate agent minus the share on the inanimate ones."""
    values = looks.differential(stimulus_shares(runs, window), np.array(STIMULI) == "animate")
    table = labels(runs).loc[np.arange(len(values)).repeat(values.shape[1])].reset_index(drop=True)
    return table.assign(
        age=np.tile(window * np.arange(1, values.shape[1] + 1), len(values)), differential=values.ravel()
    )


def performance(runs: pd.DataFrame, loss: Loss = "animate_loss", *, over: Baseline = RANDOM) -> pd.Series:
    """Each run's end performance (1 / loss) over the baseline's geometric mean on the same behaviour.

    The baseline is Random unless ``over`` names another. Runs for which it is missing are refused.
    """
    return _yardstick(runs, loss, over) / runs[loss]


def performance_estimates(
    runs: pd.DataFrame,
    by: Sequence[str],
    loss: Loss = "animate_loss",
    *,
    over: Baseline = RANDOM,
    better_half: bool = False,
) -> pd.DataFrame:
    """The geometric mean of :func:`performance` in each group of ``by``, in which behaviours weigh the same.

    The interval is across seeds. It allows for the baseline's own spread, and for choosing the :func:`best_half`.
    """
    groups = runs.groupby(list(by), sort=False, dropna=False).ngroup()

    def log_means(kept: np.ndarray) -> pd.Series:
        some = best_half(runs[kept], loss) if better_half else runs[kept]
        logs = np.log(_yardstick(some, loss, over, refuse=kept.all()) / some[loss])
        cells = logs.groupby([groups[some.index], behaviours(some)]).agg(pd.Series.mean, skipna=False)
        return cells.groupby(level=0).agg(pd.Series.mean, skipna=False).reindex(groups.unique())

    found = statistics.jackknife(log_means, runs["replicate"])
    names = runs.loc[~groups.duplicated(), list(by)].reset_index(drop=True)
    return names.join(pd.DataFrame([asdict(each.map(np.exp)) for each in found]))


def skill(runs: pd.DataFrame, loss: Loss = "animate_loss") -> pd.Series:
    """Log end performance, in standard deviations from the mean of the runs on the same behaviour."""
    logs = -runs[loss].map(np.log)
    peers = logs.groupby(behaviours(runs))
    return (logs - peers.transform("mean")) / peers.transform("std")


def samples_needed(table: pd.DataFrame, loss: Loss = "animate_loss", *, over: Baseline = RANDOM) -> pd.DataFrame:
    """Sample complexity: the age at which the mean of four validations first reaches the baseline's final loss.

    A run that never gets there has ``reached`` false, and its whole life as ``samples``: a lower bound.
    """
    runs = summary(table)
    smooth = over_time(table, loss).T.rolling(FINAL_VALIDATIONS, min_periods=1).mean().T
    there = smooth.le(_yardstick(runs, loss, over), axis=0)
    reached = there.any(axis=1)
    return runs.assign(reached=reached, samples=there.idxmax(axis=1).where(reached, runs["age"]).astype(float))


def best_half(runs: pd.DataFrame, loss: Loss = "animate_loss") -> pd.DataFrame:
    """The better half of each cell's seeds, as the paper reports its best five of ten."""
    cells = runs[loss].groupby(_cells(runs, label_names(runs)))
    return runs[cells.rank(method="first") <= np.ceil(cells.transform("size") / 2)]


def paired(runs: pd.DataFrame, column: str, by: str = "signal") -> pd.DataFrame:
    """A column for each level of ``by``, and a row for each room and seed that the levels share."""
    _need(runs, [by])
    shared = [name for name in MATCHED if name in runs and name != by]
    return runs.pivot(index=[*shared, "replicate"], columns=by, values=column)


def life_parts(table: pd.DataFrame, column: str, parts: int = 8) -> pd.DataFrame:
    """A column's mean in each of ``parts`` equal parts of life, with a row for each run."""
    values = over_time(table, column)
    pieces = values.to_numpy().repeat(parts, axis=1).reshape(len(values), parts, -1)
    return pd.DataFrame(pieces.mean(2), index=values.index)


def _need(table: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in table:
            raise unknown_name("label", name, label_names(table))


def _cells(runs: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    """A number for each combination of some labels."""
    return runs.groupby(list(names), dropna=False).ngroup() if names else pd.Series(0, runs.index)


def _in_baseline(runs: pd.DataFrame, over: Baseline) -> pd.Series:
    return (runs.reindex(columns=list(over)) == list(over.values())).all(axis=1)


def _yardstick(runs: pd.DataFrame, loss: Loss, over: Baseline, *, refuse: bool | np.bool_ = True) -> pd.Series:
    """For each run, the geometric mean loss of the baseline's runs that match it."""
    matched = [name for name in MATCHED if name in runs and name not in over]
    cells, chosen = _cells(runs, matched), _in_baseline(runs, over)
    if refuse and len(alone := runs.loc[~cells.isin(cells[chosen]), matched]):
        name = "Random" if over == RANDOM else f"The baseline {dict(over)}"
        where = f" on {', '.join(map(str, alone.iloc[0]))}" if chosen.any() else ""
        raise ValueError(
            f"{name} was not run{where}, so nothing can be compared with it. Run it too, or name another baseline as "
            f"over={{label: value}}. These runs' labels: {', '.join(label_names(runs)) or 'none'}."
        )
    return cells.map(np.exp(runs[loss].map(np.log)[chosen].groupby(cells[chosen]).mean()))
