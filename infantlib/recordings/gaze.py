"""Recordings of gaze, and the second paper's shares and attention differential for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd

from infantlib.attention.gaze import LOST, NEITHER, differential, shares
from infantlib.recordings.columns import MISSING, SECONDS_PER, read_samples, unit_factor
from infantlib.recordings.files import RecordingError, Source, listed, plain
from infantlib.settings import SettingError

Labels = str | Sequence[str]

NO_AREA = "neither"
"""The ``aoi`` of a sample that was tracked, but on no area of interest."""
LOST_LABELS = frozenset({"lost", "trackloss", "track loss", "track_loss", "blink"} | (MISSING - {""}))
"""These always mean lost tracking."""


def _set_of(labels: Labels | None) -> set[str]:
    if labels is None:
        return set()
    return {plain(label) for label in (labels if isinstance(labels, list | tuple | set) else [labels])}


def read_gaze(
    path: str | PathLike[str],
    *,
    participant: str = "participant",
    time: str = "time",
    aoi: str = "aoi",
    trial: str | None = "trial",
    time_unit: str | None = None,
    lost: Labels | None = None,
    neither: Labels | None = None,
    group: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or Excel file as ``participant, trial, time, aoi``, in seconds, with NaN for lost tracking.

    ``time_unit`` is s, ms or us, and must be given unless the heading has it, as in "time (ms)".
    ``participant``, ``time``, ``aoi`` and ``trial`` are the file's headings (``trial=None`` if it has no trials), and
    ``group`` adds one more column. ``lost`` gives your labels for lost tracking, and ``neither`` those for gaze on no
    area, which is what an empty cell means unless ``lost`` has "".
    """
    source = Source(path, encoding, sheet, decimal)
    asked = {"participant": participant, "trial": trial, "time": time, "aoi": aoi, "group": group}
    headings = {column: heading for column, heading in asked.items() if heading}
    header = source.header(headings)
    to_seconds = unit_factor(source, "time_unit", time_unit, header.unit(time), SECONDS_PER)
    samples = read_samples(source, header, headings, ("time",))
    samples.require(*(column for column in samples.headings if column != "aoi"))
    if not trial:
        samples.frame.insert(1, "trial", pd.Series("1", samples.frame.index, "category"))
    meanings = dict.fromkeys(LOST_LABELS) | dict.fromkeys({"", NO_AREA} | _set_of(neither), NO_AREA)
    meanings |= dict.fromkeys(_set_of(lost))
    samples.rename("aoi", lambda label: meanings.get(plain(label), label))
    samples.put_in_order(["participant", "trial"])
    samples.frame["time"] *= to_seconds
    return samples.finish("participant")


@dataclass(frozen=True)
class Areas:
    """The areas of interest on the screen, and which of them are animate."""

    names: tuple[str, ...]
    animate: tuple[bool, ...]

    @property
    def chance(self) -> float:
        """The animate share of looks at any area, for someone who looks at every area equally."""
        return sum(self.animate) / len(self.names)

    def codes(self, recording: pd.DataFrame) -> np.ndarray:
        """Each sample as :func:`infantlib.attention.gaze.shares` takes it."""
        codes, labels = pd.factorize(recording["aoi"])
        place = {plain(name): index for index, name in enumerate(self.names)} | {NO_AREA: NEITHER}
        return np.array([*(place[plain(label)] for label in labels), LOST], np.int32)[codes]


def find_areas(recording: pd.DataFrame, animate: Labels = "animate", others: Labels | None = None) -> Areas:
    """The areas named ``animate`` and ``others``. Without ``others``, every other label in the recording is one."""
    seen = {plain(label): label for label in recording["aoi"].dropna().unique() if label != NO_AREA}
    chosen = _set_of(animate)
    if not chosen or (others is None and chosen - set(seen)):
        missing = listed(sorted(chosen - set(seen)))
        raise RecordingError(f"No area is called {missing}. Found: {listed(seen.values())}. Name it with animate=.")
    named = set(seen) if others is None else chosen | _set_of(others)
    if unknown := sorted(set(seen) - named):
        cause = f"{listed(seen[label] for label in unknown)} is in neither animate= nor others="
        raise RecordingError(f"{cause}. If it is no area, give it to read_gaze as lost= or neither=.")
    keys = sorted(named, key=lambda key: (key not in chosen, key))
    return Areas(tuple(seen.get(key, key) for key in keys), tuple(key in chosen for key in keys))


def _per_part(
    recording: pd.DataFrame, keys: list[str], areas: Areas
) -> tuple[pd.DataFrame, list[np.ndarray], np.ndarray]:
    """For each distinct value of ``keys``: its labels, its samples' codes and its share on each area."""
    keys = [*keys, "group"] if "group" in recording else keys
    part = recording.groupby(keys, sort=False, observed=True).ngroup().to_numpy()
    order = np.argsort(part, kind="stable")
    starts = np.flatnonzero(np.diff(part[order], prepend=-1))
    looks = np.split(areas.codes(recording)[order], starts[1:])
    labels = recording[keys].iloc[order[starts]].reset_index(drop=True)
    return labels, looks, np.array([shares(codes, len(areas.names)) for codes in looks])


def _measures(recording: pd.DataFrame, keys: list[str], areas: Areas) -> pd.DataFrame:
    labels, looks, on_each = _per_part(recording, keys, areas)
    animate = np.array(areas.animate)
    lost = np.array([np.count_nonzero(codes == LOST) for codes in looks])
    on_any, on_animate = pd.Series(on_each.sum(axis=1)), on_each[:, animate].sum(axis=1)
    return labels.assign(
        tracked=np.array([len(codes) for codes in looks]) - lost,
        lost=lost,
        animate_share=on_animate,
        chance_share=on_any * areas.chance,
        differential=differential(on_each, animate),
        chance_differential=on_any * (2 * areas.chance - 1),
    )


def measure_gaze(recording: pd.DataFrame, animate: Labels = "animate", others: Labels | None = None) -> pd.DataFrame:
    """A row for each participant: samples ``tracked`` and ``lost``, ``animate_share`` and ``differential``.

    Shares are of tracked samples. ``chance_share`` and ``chance_differential`` are what the participant would score
    by spreading the same looks at areas evenly over them.
    """
    return _measures(recording, ["participant"], find_areas(recording, animate, others))


def gaze_windows(
    recording: pd.DataFrame, seconds: float, animate: Labels = "animate", others: Labels | None = None
) -> pd.DataFrame:
    """The same measures for each window of each trial. ``window`` is its start, in seconds from the trial's."""
    if not 0 < seconds < np.inf:
        raise SettingError(f"window = {seconds}. Allowed: above 0 s.")
    onset = recording.groupby(["participant", "trial"], observed=True)["time"].transform("first")
    window = np.floor(((recording["time"] - onset) / seconds).round(6)) * seconds
    keys = ["participant", "trial", "window"]
    return _measures(recording.assign(window=window), keys, find_areas(recording, animate, others))


def area_shares(recording: pd.DataFrame, animate: Labels = "animate", others: Labels | None = None) -> pd.DataFrame:
    """A row for each participant and ``area``, with its ``share`` of tracked samples. The last area is "neither"."""
    areas = find_areas(recording, animate, others)
    labels, _, on_each = _per_part(recording, ["participant"], areas)
    table = labels.merge(pd.DataFrame({"area": [*areas.names, NO_AREA]}), how="cross")
    return table.assign(share=np.column_stack([on_each, 1 - on_each.sum(axis=1)]).ravel())
