"""Recordings of gaze, and the second paper's shares and attention differential for them."""

import numpy as np
import pandas as pd

from infantlib.attention.looks import LOST, differential, shares
from infantlib.recordings import trials
from infantlib.recordings.areas import NO_AREA, Areas, Labels, area_hit, find_areas, flags, place_labels
from infantlib.recordings.columns import read_in_seconds, require
from infantlib.recordings.eye_trackers import FORMATS, Named
from infantlib.recordings.files import Readable, open_tables
from infantlib.recordings.samples import gather, named_format, one_label
from infantlib.recordings.tables import RecordingError, Table
from infantlib.settings import SettingError


def _any_table(table: Table, named: Named, aoi: Labels | None, time_unit: str | None) -> pd.DataFrame:
    """A table with a column of areas, or with a true/false column for each."""
    asked = {"participant": "participant", "trial": "trial", "time": "time", **named}
    headings = {column: heading for column, heading in asked.items() if heading}
    areas = [] if isinstance(aoi, str) else list(aoi or [])
    headings |= {f"area {name}": name for name in areas} or {"aoi": str(aoi or "aoi")}
    header = table.header(headings)
    if areas and "lost_column" not in headings and header.places("TrackLoss"):
        raise table.error("false in every area may be lost tracking here. Give lost_column='TrackLoss'", header.row)
    frame = read_in_seconds(table, header, headings, time_unit, {})
    require(table, frame, headings)
    if areas:
        hits = {name: flags(table, frame.pop(f"area {name}"), name) for name in areas}
        says_false = any((hit == 0).any() for hit in hits.values())  # else an empty cell may stand for false
        frame["aoi"] = area_hit(table, frame.index, hits, "lost" if says_false else "")
        frame.attrs["areas"] = tuple(areas)
    return frame


def read_gaze(
    path: Readable,
    *,
    participant: str | None = "participant",
    time: str = "time",
    aoi: Labels = "aoi",
    trial: str | None = "trial",
    time_unit: str | None = None,
    lost: Labels | None = None,
    neither: Labels | None = None,
    lost_column: str | None = None,
    end: str | None = None,
    duration: str | None = None,
    repeated_trials: bool = False,
    group: str | None = None,
    format: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a file, a list of files or a DataFrame as ``participant, trial, time, aoi``, in seconds.

    ``aoi`` is an area's label, "neither" for no area, or NaN for lost tracking.

    ``participant``, ``time``, ``aoi`` and ``trial`` are the table's headings, and ``group`` adds one more column.
    ``participant=None`` names each person by their file, ``trial=None`` is for a table without trials, and
    ``aoi=[…]`` lists a true/false column for each area. ``format``, "tobii-pro-lab" or "eyelink-samples", knows its
    own headings and units.

    ``time_unit`` is s, ms, us, min or h, and must be given unless time is a clock or the heading has it, as in
    "time (ms)". ``lost`` gives your labels for lost tracking and ``neither`` those for gaze on no area, with "" for an
    empty cell; ``lost_column`` names a column that is true where tracking was lost. If rows are looks, ``end`` or
    ``duration`` names a column, and the result gains ``duration``. With ``repeated_trials``, a trial's name that comes
    again starts a new trial.
    """
    if not time:
        raise RecordingError("time= must name a column. If there is none, add one in a DataFrame.")
    if end and duration:
        raise RecordingError("Give end= or duration=, not both.")
    layout = named_format(format, FORMATS) if format else _any_table
    usual = {"participant": participant, "trial": trial, "time": time}
    optional = {"group": group, "lost_column": lost_column, "end": end, "duration": duration}
    named = {column: heading for column, heading in usual.items() if heading != column} | optional

    def read(table: Table) -> pd.DataFrame:
        frame = layout(table, named, None if aoi == "aoi" else aoi, time_unit)
        if lost_column:
            flag = flags(table, frame["lost_column"], lost_column)
            frame["lost_column"] = flag != 0 if (flag == 0).any() else flag == 1  # no value, beside "false", is loss
        if end:
            frame["duration"] = frame.pop("end") - frame["time"]
        return frame if trial else frame.assign(trial=one_label("1", len(frame)))

    samples = gather(open_tables(path, encoding, sheet, decimal), read, "participant")
    place_labels(samples, lost, neither)
    if repeated_trials:
        samples.frame["trial"] = trials.number_repeats(samples.frame)
    same = samples.put_in_order(trials.KEYS, trials.REPEAT_ADVICE if trial else "")
    (trials.check_looks if end or duration else trials.refuse_looks)(samples, same)
    trials.refuse_repeats(samples, same)
    return samples.finish(["participant", "trial", "time", "aoi", "duration", "group"])


def _per_part(recording: pd.DataFrame, keys: list[str], areas: Areas) -> tuple[pd.DataFrame, np.ndarray]:
    """For each distinct value of ``keys``: its labels with how much is tracked and lost, and its share on each area."""
    keys = [*keys, "group"] if "group" in recording else keys
    part = recording.groupby(keys, sort=False, observed=True).ngroup().to_numpy()
    order = np.argsort(part, kind="stable")
    starts = np.flatnonzero(np.diff(part[order], prepend=-1))
    codes, count = areas.codes(recording), len(areas.names)
    seconds = recording["duration"].to_numpy() if "duration" in recording else np.ones(len(codes), np.int8)
    tracked, lost = (np.bincount(part, seconds * counts) for counts in (codes != LOST, codes == LOST))
    if "duration" in recording:  # each look's own shares, weighted by its length
        on_each = np.add.reduceat((np.nan_to_num(shares(codes[:, None], count)) * seconds[:, None])[order], starts)
        on_each /= np.where(tracked > 0, tracked, np.nan)[:, None]
    else:
        on_each = np.array([shares(own, count) for own in np.split(codes[order], starts[1:])])
        tracked, lost = tracked.astype(int), lost.astype(int)
    return recording[keys].iloc[order[starts]].reset_index(drop=True).assign(tracked=tracked, lost=lost), on_each


def _measures(recording: pd.DataFrame, keys: list[str], areas: Areas) -> pd.DataFrame:
    labels, on_each = _per_part(recording, keys, areas)
    animate = np.array(areas.animate)
    on_any, on_animate = pd.Series(on_each.sum(axis=1)), on_each[:, animate].sum(axis=1)
    return labels.assign(
        animate_share=on_animate,
        chance_share=on_any * areas.chance,
        differential=differential(on_each, animate),
        chance_differential=on_any * (2 * areas.chance - 1),
    )


def measure_gaze(recording: pd.DataFrame, animate: Labels = "animate", others: Labels | None = None) -> pd.DataFrame:
    """A row for each participant: samples ``tracked`` and ``lost``, ``animate_share`` and ``differential``.

    Shares are of tracked samples. Where rows are looks, they are of tracked time, and the counts are seconds.
    ``others`` lists the areas that are not animate. ``chance_share`` and ``chance_differential`` are what the
    participant would score by spreading the same looks at areas evenly over them.
    """
    return _measures(recording, ["participant"], find_areas(recording, animate, others))


def gaze_windows(
    recording: pd.DataFrame,
    seconds: float,
    animate: Labels = "animate",
    others: Labels | None = None,
    *,
    restarts: bool | None = None,
) -> pd.DataFrame:
    """The same measures for each window of each trial. ``window`` is its start, in seconds from the trial's.

    A trial starts at the clock's zero if the clock ``restarts`` with each trial, and otherwise at its first row. None
    reads that from the times.
    """
    if not 0 < seconds < np.inf:
        raise SettingError(f"window = {seconds}. Allowed: above 0 s.")
    areas = find_areas(recording, animate, others)
    restarts = trials.clock_restarts(recording) if restarts is None else restarts
    return _measures(trials.in_windows(recording, seconds, restarts), [*trials.KEYS, "window"], areas)


def area_shares(recording: pd.DataFrame, animate: Labels = "animate", others: Labels | None = None) -> pd.DataFrame:
    """A row for each participant and ``area``, with its ``share`` of tracked samples. The last area is "neither"."""
    areas = find_areas(recording, animate, others)
    labels, on_each = _per_part(recording, ["participant"], areas)
    table = labels.drop(columns=["tracked", "lost"]).merge(pd.DataFrame({"area": [*areas.names, NO_AREA]}), how="cross")
    return table.assign(share=np.column_stack([on_each, 1 - on_each.sum(axis=1)]).ravel())
