"""What was understood of a recording, to be checked before any measure is believed."""

import numpy as np
import pandas as pd

from infantlib.recordings.gaps import breaks
from infantlib.recordings.groups import FEWEST_PEOPLE, with_group
from infantlib.recordings.trials import clock_restarts


def _timing(rows: pd.DataFrame, parts: list[pd.DataFrame], lost: pd.Series) -> dict[str, float]:
    if "duration" in rows:
        seconds = rows["duration"].sum()
        return {"seconds": seconds, "rate_hz": np.nan, "lost_share": rows["duration"][lost].sum() / (seconds or np.nan)}
    times = [part["time"].to_numpy() for part in parts]
    steps = np.concatenate([np.diff(time)[~breaks(time)] for time in times])
    interval = steps.mean() if steps.size else np.nan
    return {"seconds": len(rows) * interval, "rate_hz": 1 / interval, "lost_share": lost.mean()}


def describe(recording: pd.DataFrame) -> pd.DataFrame:
    """A row for each person in either reader's table. It needs no label to have been placed.

    After the person and any ``group`` come the number of ``trials`` or ``phases``, of ``rows``, the ``seconds`` that
    they cover, ``rate_hz`` (NaN for looks), ``lost_share`` (rows without a value; for looks, time), and ``labels``:
    each phase or area with its rows. For gaze, ``clock`` says how windows will count time.
    """
    gaze = "aoi" in recording
    person, label, value = ("participant", "aoi", "aoi") if gaze else ("infant", "phase", "pressure")
    people = []
    for name, rows in recording.groupby(person, sort=False, observed=True):
        parts = [part for _, part in rows.groupby("trial", observed=True)] if gaze else [rows]
        counts = rows.groupby(label, sort=False, observed=True).size()
        people.append(
            {person: name}
            | ({"group": rows["group"].iloc[0]} if "group" in rows else {})
            | ({"trials": len(parts)} if gaze else {"phases": (rows["phase"] != rows["phase"].shift()).sum()})
            | {"rows": len(rows), **_timing(rows, parts, rows[value].isna())}
            | {"labels": ", ".join(f"{each} ({count:,})" for each, count in counts.items())}
        )
    table = pd.DataFrame(people)
    return table.assign(clock="restarts each trial" if clock_restarts(recording) else "runs on") if gaze else table


def describe_groups(recording: pd.DataFrame, fewest: int = FEWEST_PEOPLE) -> pd.DataFrame:
    """:func:`describe` for each ``group``: its number of ``people``, and their means.

    Groups of fewer than ``fewest`` share a row, with no name, and with no ``seconds`` or ``lost_share``.
    """
    people = with_group(describe(recording)).astype({"group": str})
    small = people.groupby("group")["group"].transform("size") < fewest
    people.loc[small, ["seconds", "lost_share"]] = np.nan
    groups = people.groupby(people["group"].mask(small, f"(fewer than {fewest})"))
    means = groups[["trials" if "trials" in people else "phases", "seconds", "rate_hz", "lost_share"]].mean()
    return groups.size().to_frame("people").join(means)
