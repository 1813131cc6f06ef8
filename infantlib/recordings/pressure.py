"""Recordings of pressure on a pacifier, and the sessions that the first paper's measures take."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from infantlib.pacifier.measures import PSI_PER, THRESHOLD_PSI, Session, first_sound, measure_sessions
from infantlib.pacifier.protocol import CONDITIONS
from infantlib.recordings.amplifiers import FORMATS
from infantlib.recordings.columns import Kind, read_in_seconds, require, unit_factor
from infantlib.recordings.files import Readable, Source, open_tables
from infantlib.recordings.gaps import breaks
from infantlib.recordings.phases import (
    BY_LETTER,
    Schedule,
    check_schedule,
    follow_schedule,
    meanings_of,
    name_phases,
    phase_name,
)
from infantlib.recordings.samples import Samples, gather, named_format
from infantlib.recordings.tables import RecordingError, Table
from infantlib.recordings.units import PSI_PER_UNIT
from infantlib.settings import SettingError, unknown_name

SUCK_PSI = 0.05
"""How far a suck's peak stands above the troughs on both sides. Our choice: half the threshold."""
SUCK_SECONDS = 0.3
"""The least time between two peaks. Our choice: sucking on a pacifier runs at about two a second."""
EVERYONE = "all"
"""The group of those whose file has no groups."""
THRESHOLD_HEADING = "sound threshold (psi)"
"""The optional column in which a file states what made a sound, as exported runs do."""

Count = Literal["time", "sucks"]


def _any_table(table: Table, headings: Mapping[str, str], unit: str | None, time_unit: str | None) -> pd.DataFrame:
    header = table.header(headings)
    if header.places(THRESHOLD_HEADING):
        headings = {**headings, "threshold": THRESHOLD_HEADING}
    to_psi = unit_factor(table, "unit", unit, header.unit(headings["pressure"]), PSI_PER_UNIT)
    assumed = not (time_unit or header.unit(headings["time"]) or ":" in table.first_cell(header, headings["time"]))
    numbers: dict[str, Kind] = {"pressure": "number", "threshold": "number"}
    frame = read_in_seconds(table, header, headings, "s" if assumed else time_unit, numbers)
    require(table, frame, headings)
    if assumed:
        whose = frame["infant"] if "infant" in frame else np.zeros(len(frame), np.int8)
        clock = frame["time"].groupby(whose, observed=True).agg(["min", "max", "size"])
        length = clock["max"] - clock["min"]
        if ((length > 3600) & (length / clock["size"] > 0.25)).any():
            raise table.error(f"as seconds, a session would last {length.max() / 3600:,.1f} hours. Give time_unit=")
    frame["pressure"] *= to_psi
    return frame


def _refuse_negative(samples: Samples) -> None:
    """Refuse an infant with nine tenths of their pressure below zero, if it goes as deep as a suck."""
    pressure, infant = samples.frame["pressure"].to_numpy(), samples.frame["infant"].cat.codes.to_numpy()
    below, above = (np.bincount(infant, np.fmax(sign * pressure, 0)) for sign in (-1, 1))
    for at in np.flatnonzero((below > 9 * above)[infant] & (pressure < -SUCK_PSI))[:1]:
        cause = f"pressure is nearly all negative for {samples.who(at, ['infant'])}"
        advice = "If a stronger suck reads lower, give suction='negative'; if it reads higher, suction='positive'"
        raise samples.error(at, f"{cause}. {advice}")


def read_pressure(
    path: Readable,
    *,
    unit: str | None = None,
    infant: str | None = "infant",
    time: str = "time",
    pressure: str = "pressure",
    phase: str = "phase",
    group: str | None = None,
    phases: Mapping[str, str | None] | None = None,
    schedule: Schedule | None = None,
    suction: Literal["positive", "negative"] | None = None,
    time_unit: str | None = None,
    format: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a file, a list of files or a DataFrame as ``infant, phase, time, pressure``, in seconds and psi.

    Gaps are NaN. ``infant``, ``time``, ``pressure`` and ``phase`` are the table's headings, and ``group`` adds one
    more column. ``infant=None`` names each infant by their file. So does ``format``, "labchart" or "acqknowledge",
    which knows its own units, and takes ``pressure`` as a channel's name.

    ``unit`` is psi, kPa, cmH2O or mmHg, and must be given unless the heading has it, as in "pressure (kPa)".
    ``suction="negative"`` turns the sign. Time is in seconds unless ``time_unit`` or its heading says ms, us, min or h.

    A phase is baseline, analog or non-analog, or B1, A1, N1 and so on. ``phases`` maps other labels to those, to None
    to leave their rows out, or to "unchanged". In place of a column, ``schedule`` lists the phases with their seconds,
    from each infant's first sample: ``[("baseline", 90), ("analog", 90)]``.
    """
    if suction not in (None, "positive", "negative"):
        raise RecordingError(f"suction is {suction!r}. Allowed: 'positive' or 'negative'.")
    if not (time and pressure and (phase or schedule or format)):
        raise RecordingError("time=, pressure= and phase= must name columns. Without phases, give schedule=.")
    meanings = meanings_of(phases or {})
    check_schedule(schedule or [], meanings)
    asked = {"infant": infant, "phase": None if schedule else phase, "time": time, "pressure": pressure, "group": group}

    def read(table: Table) -> pd.DataFrame:
        if not format:
            return _any_table(table, {column: heading for column, heading in asked.items() if heading}, unit, time_unit)
        if not isinstance(table, Source) or group:
            raise table.error(f"format={format!r} reads files that have no groups. Add them to the result")
        frame = named_format(format, FORMATS)(table, None if pressure == "pressure" else pressure, unit)
        if not schedule and "phase" not in frame:
            raise table.error("it names no phases. Give them with their seconds, as schedule=[('baseline', 90), …]")
        return frame[["time", "pressure"]] if schedule else frame

    samples = gather(open_tables(path, encoding, sheet, decimal), read, "infant")
    same = samples.put_in_order(["infant"])
    if schedule:
        follow_schedule(samples, same, schedule)
    name_phases(samples, meanings)
    # Rounded, so that a reading exactly at the threshold stays there in every unit.
    samples.frame["pressure"] = samples.frame["pressure"].round(10) * (-1 if suction == "negative" else 1)
    if not suction:
        _refuse_negative(samples)
    return samples.finish(["infant", "phase", "time", "pressure", "group", "threshold"])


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
        names = [phase_name(label) or "?" for label in labels]
        if "?" in names:
            raise RecordingError(f"Infant {infant!r} has the unknown phase {labels[names.index('?')]!r}.")
        condition = np.array([CONDITIONS.index(BY_LETTER[name[0].upper()]) for name in names], np.int8)[phase]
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
