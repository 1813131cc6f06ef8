"""What the times in a gaze recording say: where its trials begin, and whether its rows are samples or looks."""

import numpy as np
import pandas as pd

from infantlib.recordings.gaps import LOOK_SLACK
from infantlib.recordings.samples import Samples

KEYS = ["participant", "trial"]
REPEAT_ADVICE = ". If a trial's name is used again for a later showing, give repeated_trials=True"
_PAUSE = 5
"""A step in time this many times the usual one may lie between two showings."""
_LOOK_SECONDS = 0.2
"""Rows that mostly come faster than this are samples, however uneven. Our choice: a short fixation."""


def number_repeats(frame: pd.DataFrame) -> pd.Categorical:
    """The trials, where a name that returns, or whose clock starts again, is a new one: "dog", "dog (2)"."""
    person = frame["participant"].cat.codes.to_numpy() if "participant" in frame else np.zeros(len(frame))
    order = np.argsort(person, kind="stable")
    person, trial, time = person[order], frame["trial"].cat.codes.to_numpy()[order], frame["time"].to_numpy()[order]
    begins = np.append(True, (np.diff(person) != 0) | (np.diff(trial) != 0) | (np.diff(time) < 0))
    showings = pd.DataFrame({"person": person[begins], "name": frame["trial"].cat.categories[trial[begins]]})
    turn = showings.groupby(["person", "name"]).cumcount() + 1
    codes, names = pd.factorize(showings["name"].where(turn == 1, showings["name"] + " (" + turn.astype(str) + ")"))
    placed = np.empty(len(frame), np.int32)
    placed[order] = codes[begins.cumsum() - 1]
    return pd.Categorical.from_codes(placed, names)


def refuse_repeats(samples: Samples, same: np.ndarray) -> None:
    """Refuse a trial that, on one running clock, stops for another and then goes on."""
    time = samples.frame["time"].to_numpy()
    steps = np.diff(time)
    if not same.any() or not (pauses := same & (steps > _PAUSE * np.median(steps[same]))).any():
        return
    first = np.flatnonzero(np.append(True, pauses | ~same))
    last = np.append(first[1:], len(time)) - 1
    stretches = samples.frame[KEYS].iloc[first].assign(at=first, start=time[first], stop=time[last])
    stretches = stretches.sort_values(["participant", "start"])
    before = stretches.groupby("participant", observed=True)[["trial", "stop"]].shift()
    if (stretches["start"] < before["stop"]).any():  # two trials at once, so the clock restarts
        return
    returns = stretches.duplicated(KEYS) & (stretches["trial"] != before["trial"])
    for at in stretches["at"][returns].iloc[:1]:
        cause = f"{samples.who(at, KEYS)} comes again after another trial"
        raise samples.error(at, f"{cause}{REPEAT_ADVICE}, with the rows in order of time")


def refuse_looks(samples: Samples, same: np.ndarray) -> None:
    """Refuse rows that come too slowly and unevenly to be samples, even with some samples deleted."""
    steps = np.diff(samples.frame["time"].to_numpy())[same]
    if len(steps) < 3:
        return
    short, usual, long = np.quantile(steps, [0.25, 0.5, 0.75], method="lower")
    if long < _LOOK_SECONDS or np.mean((usual / 1.5 < steps) & (steps < usual * 1.5)) >= 0.75:
        return
    on_a_grid = np.mean(abs(steps / short - (steps / short).round()) < 0.1) >= 0.9
    always_moves = np.mean(np.diff(samples.frame["aoi"].cat.codes)[same] != 0) >= 0.9
    if always_moves or not on_a_grid:
        cause = f"rows come from {steps.min():.3g} to {steps.max():.3g} s apart, so they seem to be looks, not samples"
        raise samples.error(0, f"{cause}. Name the column that says how long each lasted, with end= or duration=")


def check_looks(samples: Samples, same: np.ndarray) -> None:
    """Refuse a look that ends before it begins, or after the next has begun."""
    time, duration = samples.frame["time"].to_numpy(), samples.frame["duration"].to_numpy()
    for at in np.flatnonzero(duration < 0)[:1]:
        raise samples.error(at, "this look ends before it begins")
    overlap = duration[:-1] - np.diff(time)
    for at in np.flatnonzero(same & (overlap > LOOK_SLACK))[:1]:
        raise samples.error(at + 1, f"this look begins {overlap[at]:.3g} s before that of row {samples.row(at)} ends")


def clock_restarts(recording: pd.DataFrame) -> bool:
    """Whether time counts from each trial's start, and not on through the session.

    It does if most of a person's trials cover the same times as the one before. With a single trial each, it does if
    someone's begins near zero.
    """
    spans = recording.groupby(KEYS, sort=False, observed=True)["time"].agg(["min", "max"])
    start, stop = spans["min"], spans["max"]
    before = spans.groupby("participant", observed=True).shift()
    if before["min"].isna().all():
        return bool(start.min() <= (stop - start).max() / 4)
    overlaps = ((start < before["max"]) & (stop > before["min"])) | (start == before["min"])
    return bool(overlaps.sum() >= before["min"].count() / 2)


def in_windows(recording: pd.DataFrame, seconds: float, restarts: bool) -> pd.DataFrame:
    """The rows with the start of their ``window``. A look is cut at the edges of the windows that it crosses."""
    time = recording["time"]
    if not restarts:
        time = time - recording.groupby(KEYS, observed=True)["time"].transform("first")
    start = (time / seconds).round(6).to_numpy()
    if "duration" not in recording:
        return recording.assign(window=np.floor(start) * seconds + 0.0)  # adding zero takes the sign off −0
    stop = ((time + recording["duration"]) / seconds).round(6).to_numpy()
    pieces = np.maximum(np.ceil(stop) - np.floor(start), 1).astype(int)
    look = np.arange(len(recording)).repeat(pieces)
    window = np.floor(start)[look] + np.arange(len(look)) - (pieces.cumsum() - pieces)[look]
    inside = np.minimum(stop[look], window + 1) - np.maximum(start[look], window)
    return recording.iloc[look].assign(window=window * seconds, duration=inside * seconds)
