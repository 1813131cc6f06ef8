"""Runs reduced to a row of measures for each infant, which a worker can return in place of the runs."""

import math

import numpy as np
import pandas as pd
import xarray as xr

from infantlib.pacifier import life
from infantlib.pacifier.infant import Factors, Infant
from infantlib.pacifier.labels import SIGNALS
from infantlib.pacifier.measures import KEPT, as_measured, measure_sessions, sessions
from infantlib.pacifier.world import HABIT_FREQUENCY, habit
from infantlib.running.chunks import Chunk

HABIT_STEPS = round(2 * math.pi / HABIT_FREQUENCY)


def summarise(runs: xr.Dataset) -> xr.Dataset:
    """The measures of both signals. One that an infant lacks is marked, since NaN in a run means that it diverged."""
    values = np.stack([measure_sessions(sessions(runs, signal))[KEPT].to_numpy() for signal in SIGNALS], axis=1)
    dimensions = ("agent", "signal", "measure")
    variables = {"value": (dimensions, np.nan_to_num(values)), "defined": (dimensions, ~np.isnan(values))}
    broken = ~xr.ufuncs.isfinite(runs["command"] + runs["pressure"])
    diverged_at = xr.where(broken.any("step"), broken.argmax("step"), -1)
    return xr.Dataset({**variables, "diverged_at": diverged_at}, {"signal": list(SIGNALS), "measure": KEPT}, runs.attrs)


def _summarised(chunk: Chunk[Infant]) -> xr.Dataset:
    return summarise(life.last_pass(chunk))


SUMMARISED = life.simulator(_summarised, lambda _: 20 * len(KEPT))


def on_other_signal(table: pd.DataFrame) -> pd.DataFrame:
    """The same infants, measured on the command if they were measured on the pressure, and the reverse."""
    other = table["measured"].map({"command": "pressure", "pressure": "command"})
    return as_measured(table.assign(measured=other), KEPT)


def habit_error(runs: xr.Dataset, factors: Factors) -> np.ndarray:
    """The mean squared distance of the command from the habit, in each cycle of the habit: ``(infants, cycles)``.

    ``runs`` has every pass.
    """
    command = runs["command"].transpose("agent", "repetition", "step").values.reshape(runs.sizes["agent"], -1)
    error = (command - factors.strength * np.array([habit(step) for step in range(command.shape[1])])) ** 2
    starts = np.arange(0, error.shape[1], HABIT_STEPS)
    return np.add.reduceat(error, starts, axis=1) / np.diff(starts, append=error.shape[1])


def settled_error(factors: Factors) -> float:
    """Twice the error of the best constant command: a level that a learner can reach without knowing the time."""
    return 2 * (factors.strength**2 / 8 + factors.motor_noise**2 / 3)


def steps_to_settle(runs: xr.Dataset, factors: Factors) -> np.ndarray:
    """When each infant first ends a cycle within :func:`settled_error`, or the run's length if it never does."""
    settled = habit_error(runs, factors) < settled_error(factors)
    length = runs.sizes["repetition"] * runs.sizes["step"]
    return np.where(settled.any(axis=1), np.minimum(HABIT_STEPS * (settled.argmax(axis=1) + 1), length), length)
