"""Recordings of pressure on a pacifier, and the sessions that the first paper's measures take."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from os import PathLike
from typing import Literal

import numpy as np
import pandas as pd

from infantlib.pacifier.measures import PSI_PER, THRESHOLD_PSI, Session, first_sound, measure_sessions
from infantlib.pacifier.protocol import CONDITIONS
from infantlib.recordings.columns import SECONDS_PER, read_samples, unit_factor
from infantlib.recordings.files import RecordingError, Source, listed, plain
from infantlib.recordings.gaps import breaks
from infantlib.settings import SettingError, unknown_name

_PASCALS_PER_PSI = 6894.757293168
PSI_PER_UNIT = {
    "psi": 1.0,
    "kPa": 1000 / _PASCALS_PER_PSI,
    "cmH2O": 98.0665 / _PASCALS_PER_PSI,
    "mmHg": 133.322387415 / _PASCALS_PER_PSI,
}
SUCK_PSI = 0.05
"""How far a suck's peak stands above the troughs on both sides. Our choice: half the threshold."""
SUCK_SECONDS = 0.3
"""The least time between two peaks. Our choice: sucking on a pacifier runs at about two a second."""
EVERYONE = "all"
"""The group of those whose file has no groups."""
THRESHOLD_HEADING = "sound threshold (psi)"
"""The optional column in which a file states what made a sound, as exported runs do."""

Count = Literal["time", "sucks"]
_BY_LETTER = {condition[0].upper(): condition for condition in CONDITIONS}


def _phase_name(label: str) -> str | None:
    """A condition, or B1, A2 and so on for a numbered one. None if the label names no phase."""
    match = re.fullmatch(r"(b|baseline|a|analog(?:ue)?|n|nonanalog(?:ue)?)(\d*)", re.sub(r"[\W_]", "", plain(label)))
    if not match:
        return None
    letter = match[1][0].upper()
    return letter + match[2] if match[2] else _BY_LETTER[letter]


def read_pressure(
    path: str | PathLike[str],
    *,
    unit: str | None = None,
    infant: str = "infant",
    time: str = "time",
    pressure: str = "pressure",
    phase: str = "phase",
    group: str | None = None,
    phases: Mapping[str, str | None] | None = None,
    time_unit: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or Excel file as ``infant, phase, time, pressure``, in seconds and psi, with NaN for gaps.

    ``unit`` is psi, kPa, cmH2O or mmHg, and must be given unless the heading has it, as in "pressure (kPa)". Time is
    in seconds unless ``time_unit`` or its heading says ms or us.
    ``infant``, ``time``, ``pressure`` and ``phase`` are the file's headings, and ``group`` adds one more column.
    A phase is baseline, analog or non-analog, or B1, A1, N1 and so on. ``phases`` maps other labels to those, or to
    None to leave their rows out.
    """
    source = Source(path, encoding, sheet, decimal)
    headings = {"infant": infant, "phase": phase, "time": time, "pressure": pressure}
    headings |= {"group": group} if group else {}
    header = source.header(headings)
    headings |= {"threshold": THRESHOLD_HEADING} if header.places(THRESHOLD_HEADING) else {}
    to_psi = unit_factor(source, "unit", unit, header.unit(pressure), PSI_PER_UNIT)
    stated_time = time_unit or header.unit(time)
    to_seconds = unit_factor(source, "time_unit", stated_time or "s", header.unit(time), SECONDS_PER)
    meanings = {plain(label): name and _phase_name(name) for label, name in (phases or {}).items()}
    for label, name in (phases or {}).items():
        if name is not None and not meanings[plain(label)]:
            raise source.error(
                f"phases maps {label!r} to {name!r}. Allowed: {listed(CONDITIONS)}, 'B1', 'A1' and so on"
            )
    samples = read_samples(source, header, headings, ("time", "pressure", "threshold"))
    samples.require(*(column for column in samples.headings if column not in ("pressure", "phase")))

    for label in samples.frame["phase"].cat.categories:
        if plain(label) not in meanings and not _phase_name(label):
            cause = f"unknown phase {listed([label])}. Use {listed(CONDITIONS)}, or B1, A1, N1 and so on"
            raise samples.error(samples.frame["phase"] == label, f"{cause}, or map your labels to them with phases=")
    samples.rename("phase", lambda label: meanings.get(plain(label), _phase_name(label)))
    samples.put_in_order(["infant"])
    if None in meanings.values():
        samples.frame = samples.frame.dropna(subset="phase")
        if samples.frame.empty:
            raise source.error("phases leaves out every row")

    frame = samples.frame
    if not stated_time:
        clock = frame.groupby("infant", observed=True)["time"].agg(["first", "last", "size"])
        length = clock["last"] - clock["first"]
        if ((length > 3600) & (length / clock["size"] > 0.25)).any():
            raise source.error(f"as seconds, a session would last {length.max() / 3600:,.1f} hours. Give time_unit=")
    frame["time"] *= to_seconds
    # Rounded, so that a reading exactly at the threshold stays there in every unit.
    frame["pressure"] = (frame["pressure"] * to_psi).round(10)
    return samples.finish("infant")


def by_suck(session: Session) -> Session:
    """The same session with each suck's peak marked, so that its counts and amplitudes are of sucks."""
    from scipy.signal import find_peaks

    peaks = np.zeros(session.pressure.shape, bool)
    distance, prominence = max(1, round(SUCK_SECONDS / session.interval)), SUCK_PSI / PSI_PER[session.unit]
    jumps = breaks(session.time)
    for marks, pressure in zip(peaks, session.pressure, strict=True):
        # Each unbroken stretch is searched alone, so the edge of a gap is never a peak.
        edges = [0, *(np.flatnonzero(jumps | np.diff(np.isnan(pressure))) + 1), len(pressure)]
        for start, stop in pairwise(edges):
            if not np.isnan(pressure[start]):
                marks[start + find_peaks(pressure[start:stop], distance=distance, prominence=prominence)[0]] = True
    return replace(session, peaks=peaks)


def recorded_sessions(recording: pd.DataFrame, count: Count = "time", threshold: float | None = None) -> list[Session]:
    """A session for each infant of :func:`read_pressure`'s table.

    ``threshold`` is in psi. By default it is the one that the recording states, or else the paper's 0.1.
    """
    if count not in ("time", "sucks"):
        raise unknown_name("count", count, ("time", "sucks"))
    sessions = []
    for place, (infant, rows) in enumerate(recording.groupby("infant", sort=False, observed=True)):
        own = np.unique(rows.get("threshold", THRESHOLD_PSI) if threshold is None else threshold).tolist()
        if len(own) > 1 or not 0 < own[0] < np.inf:
            raise SettingError(
                f"threshold = {', '.join(map(str, own[:3]))}. Allowed: one for each infant, above 0 psi."
            )
        phase, labels = pd.factorize(rows["phase"])
        names = [_phase_name(label) or "?" for label in labels]
        if "?" in names:
            raise RecordingError(f"Infant {infant!r} has the unknown phase {labels[names.index('?')]!r}.")
        condition = np.array([CONDITIONS.index(_BY_LETTER[name[0].upper()]) for name in names], np.int8)[phase]
        about = {
            "infant": infant,
            "group": rows["group"].iloc[0] if "group" in rows else EVERYONE,
            "first": first_sound(condition),
        }
        time, pressure = rows["time"].to_numpy(float), rows["pressure"].to_numpy(float)[None]
        sessions.append(Session(pd.DataFrame(about, [place]), time, phase, condition, pressure, "psi", own[0]))
    return sessions if count == "time" else list(map(by_suck, sessions))


def measure_pressure(recording: pd.DataFrame, count: Count = "time", threshold: float | None = None) -> pd.DataFrame:
    """The first paper's measures, a row for each infant, counted by ``"time"`` or by ``"sucks"``."""
    return measure_sessions(recorded_sessions(recording, count, threshold))
