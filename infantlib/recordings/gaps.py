"""What a recording lacks. Gaps are reported here, and filled nowhere."""

import numpy as np
import pandas as pd

_JUMP = 1.75
"""A step in time this many times the usual one means that rows are missing. One missing row makes it 2."""
LOOK_SLACK = 0.0015
"""Seconds. One look's end and the next one's start may differ by a rounded millisecond, and still meet."""


def breaks(time: np.ndarray) -> np.ndarray:
    """For each pair of neighbouring samples, whether rows are missing between them."""
    steps = np.diff(time)
    return steps > _JUMP * np.median(steps) if steps.size else np.zeros(0, bool)


def _stretches(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    time, empty = rows["time"].to_numpy(), rows[column].isna().to_numpy()
    if "duration" in rows:
        ends = time + rows["duration"].to_numpy()
        jumps = time[1:] - ends[:-1] > LOOK_SLACK
    else:
        jumps = breaks(time)
        ends = time + (np.diff(time)[~jumps].mean() if len(time) > 1 else 0)
    first, after = np.flatnonzero(np.diff(empty, prepend=False, append=False)).reshape(-1, 2).T
    start = np.concatenate([time[first], ends[:-1][jumps]])
    stop = np.concatenate([ends[after - 1], time[1:][jumps]])
    kind = np.repeat(["no value", "no rows"], [len(first), jumps.sum()])
    return pd.DataFrame({"start": start, "seconds": stop - start, "kind": kind}).sort_values("start")


def gaps(recording: pd.DataFrame) -> pd.DataFrame:
    """A row for each gap in either reader's table: whose it is, its ``start``, its ``seconds`` and its ``kind``.

    "no value" is empty pressure or lost tracking, and "no rows" is a jump in time.
    """
    keys, column = (["infant"], "pressure") if "pressure" in recording else (["participant", "trial"], "aoi")
    found = {key: _stretches(rows, column) for key, rows in recording.groupby(keys, sort=False, observed=True)}
    return pd.concat(found, names=keys).reset_index(keys).reset_index(drop=True)
