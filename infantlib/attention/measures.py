"""From runs to tidy tables: a row for each run and validation, and from that a row for each run."""

from typing import Literal

import numpy as np
import pandas as pd
import xarray as xr

from infantlib.attention import gaze
from infantlib.attention.behaviours import STIMULI
from infantlib.attention.room import QUADRANTS

Loss = Literal["animate_loss", "mean_loss"]
LOSSES: tuple[Loss, ...] = ("animate_loss", "mean_loss")
FINAL_VALIDATIONS = 4  # [paper]
STYLES = ("animate-attending", "indifferent", "noise-fixated")
STYLE_RULE = (
    "Once ε has reached its floor, a run is animate-attending if over half of its time on any stimulus goes to the "
    "animate agent, noise-fixated if over half goes to noise (over 90% in the noise room, where chance is 75%), "
    "and indifferent otherwise."
)


def stimulus_shares(runs: xr.Dataset, window: int) -> np.ndarray:
    """``(runs, windows, stimuli)``: the share of each whole window of steps spent on each of ``STIMULI``."""
    looked_at = runs.gaze.values[:, : runs.sizes["step"] // window * window].reshape(runs.sizes["agent"], -1, window)
    return gaze.shares(looked_at, QUADRANTS) @ (runs.stimulus.values[..., None] == np.array(STIMULI))


def labels(runs: xr.Dataset) -> pd.DataFrame:
    """A row for each run: ``agent``, ``replicate`` and its cohort's labels."""
    names = [name for name, values in runs.coords.items() if values.dims == ("agent",) and name != "settings"]
    return pd.DataFrame({name: runs[name].values for name in names})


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


def differential(runs: xr.Dataset, window: int = 500) -> pd.DataFrame:
    """A row for each run and window: the share on the animate agent minus the share on the inanimate ones."""
    values = gaze.differential(stimulus_shares(runs, window), np.array(STIMULI) == "animate")
    table = labels(runs).loc[np.arange(len(values)).repeat(values.shape[1])].reset_index(drop=True)
    return table.assign(
        age=np.tile(window * np.arange(1, values.shape[1] + 1), len(values)), differential=values.ravel()
    )


def performance(runs: pd.DataFrame, loss: Loss = "animate_loss") -> pd.Series:
    """Each run's end performance (1 / loss) over Random's geometric mean on the same behaviour.

    Without Random runs, the yardstick is all runs on that behaviour.
    """
    return _yardstick(runs, loss) / runs[loss]


def skill(runs: pd.DataFrame, loss: Loss = "animate_loss") -> pd.Series:
    """Log end performance, in standard deviations from the mean of the runs on the same behaviour."""
    logs = -runs[loss].map(np.log)
    peers = logs.groupby(runs["behaviour"])
    return (logs - peers.transform("mean")) / peers.transform("std")


def architecture_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """From offline training curves to each pair's final losses, and ``gap``: the joint one over the per-group one."""
    final = table[table["check"] == table["check"].max()]
    pairs = final.pivot(index=["condition", "behaviour", "replicate"], columns="architecture", values="animate_loss")
    return pairs.assign(gap=pairs["joint"] / pairs["per-group"]).reset_index().rename_axis(columns=None)


def samples_needed(table: pd.DataFrame, loss: Loss = "animate_loss") -> pd.DataFrame:
    """Sample complexity: the age at which the mean of four validations first reaches Random's final loss.

    A run that never gets there has ``reached`` false, and its whole life as ``samples``: a lower bound.
    """
    runs = summary(table)
    smooth = over_time(table, loss).T.rolling(FINAL_VALIDATIONS, min_periods=1).mean().T
    there = smooth.le(_yardstick(runs, loss), axis=0)
    reached = there.any(axis=1)
    return runs.assign(reached=reached, samples=there.idxmax(axis=1).where(reached, runs["age"]).astype(float))


def met_at_birth(table: pd.DataFrame, samples: pd.DataFrame) -> list[str]:
    """The behaviours on which most runs reach Random's final loss at their first validation, so that all tie."""
    at_once = (samples["samples"] == table["age"].min()).groupby(samples["behaviour"]).mean()
    return at_once.index[at_once > 0.5].tolist()


def best_half(runs: pd.DataFrame, loss: Loss = "animate_loss") -> pd.DataFrame:
    """The better half of each cell's seeds, as the paper reports its best five of ten."""
    cells = runs.groupby(["signal", "behaviour"])[loss]
    return runs[cells.rank(method="first") <= np.ceil(cells.transform("size") / 2)]


def per_seed(runs: pd.DataFrame, values: pd.Series) -> pd.Series:
    """The mean of ``values`` over each seed's runs, so that an interval is across seeds."""
    return values.groupby(runs["replicate"]).mean()


def paired(runs: pd.DataFrame, column: str, by: str = "signal") -> pd.DataFrame:
    """A column for each level of ``by``, and a row for each room and seed that the levels share."""
    return runs.pivot(index=["behaviour", "replicate"], columns=by, values=column)


def life_parts(table: pd.DataFrame, column: str, parts: int = 8) -> pd.DataFrame:
    """A column's mean in each of ``parts`` equal parts of life, with a row for each run."""
    values = over_time(table, column)
    pieces = values.to_numpy().repeat(parts, axis=1).reshape(len(values), parts, -1)
    return pd.DataFrame(pieces.mean(2), index=values.index)


def _yardstick(runs: pd.DataFrame, loss: Loss) -> pd.Series:
    random = runs[runs["signal"] == "random"]
    reference = runs if random.empty else random
    return runs["behaviour"].map(np.exp(reference[loss].map(np.log).groupby(reference["behaviour"]).mean()))
