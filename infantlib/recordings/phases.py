"""Which phase each row of a pressure recording is in: by its label, or by a schedule."""

import re
from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd

from infantlib.pacifier.protocol import CONDITIONS
from infantlib.recordings.samples import Samples, relabelled
from infantlib.recordings.tables import RecordingError, listed, plain

Schedule = Sequence[tuple[str | None, float]]
"""Phases in order, each with its seconds. None leaves a stretch out."""

BY_LETTER = {condition[0].upper(): condition for condition in CONDITIONS}
UNCHANGED = "unchanged"
"""The meaning of a label, such as a comment in passing, that starts no phase."""
_ALLOWED = f"{listed(CONDITIONS)}, or B1, A1, N1 and so on"


def phase_name(label: str) -> str | None:
    """A condition, or B1, A2 and so on for a numbered one. None if the label names no phase."""
    match = re.fullmatch(r"(b|baseline|a|analog(?:ue)?|n|nonanalog(?:ue)?)(\d*)", re.sub(r"[\W_]", "", plain(label)))
    if not match:
        return None
    letter = match[1][0].upper()
    return letter + match[2] if match[2] else BY_LETTER[letter]


def meanings_of(phases: Mapping[str, str | None]) -> dict[str, str | None]:
    """The user's labels, each with a phase's usual name, ``UNCHANGED`` or None."""
    for label, name in phases.items():
        if name not in (None, UNCHANGED) and not phase_name(str(name)):
            raise RecordingError(f"phases maps {label!r} to {name!r}. Allowed: {_ALLOWED}.")
    return {plain(label): name and (phase_name(name) or name) for label, name in phases.items()}


def check_schedule(schedule: Schedule, meanings: Mapping[str, str | None]) -> None:
    """Refuse a schedule that is not phases with their seconds."""
    for entry in schedule:
        if not (isinstance(entry, tuple | list) and len(entry) == 2 and isinstance(entry[1], Real) and entry[1] > 0):
            raise RecordingError(f"schedule has {entry!r}. Allowed: a phase and its seconds, such as ('baseline', 90).")
        if entry[0] is not None and plain(entry[0]) not in meanings and not phase_name(entry[0]):
            raise RecordingError(f"schedule has the phase {entry[0]!r}. Allowed: {_ALLOWED}, or None.")


def follow_schedule(samples: Samples, same: np.ndarray, schedule: Schedule) -> None:
    """Label each row by its time since its infant's first. ``same`` says which rows share the next one's infant."""
    time = samples.frame["time"]
    elapsed = (time - time.groupby(samples.frame["infant"], observed=True).transform("first")).to_numpy()
    slack = np.median(np.diff(time)[same]) / 4 if same.any() else 0  # for a clock that is rounded down
    ends = np.cumsum([seconds for _, seconds in schedule])
    for at in np.flatnonzero(elapsed > ends[-1] + slack)[:1]:
        cause = f"the schedule ends at {ends[-1]:g} s, and {samples.who(at, ['infant'])} goes on"
        raise samples.error(at, f"{cause}. Add the phase that follows, or (None, math.inf) to leave the rest out")
    samples.frame["phase"] = pd.Categorical([name for name, _ in schedule])[
        np.searchsorted(ends[:-1], elapsed + slack, side="right")
    ]


def name_phases(samples: Samples, meanings: Mapping[str, str | None]) -> None:
    """Give each phase its usual name, and drop the rows that are to be left out."""
    frame = samples.frame
    frame.attrs["labels"] = tuple(frame["phase"].dropna().unique())  # as the file has them
    for label in frame["phase"].cat.categories:
        if plain(label) not in meanings and not phase_name(label) and (rows := frame["phase"] == label).any():
            cause = f"unknown phase {listed([label])}. Use {_ALLOWED}, or map your labels with phases="
            raise samples.error(int(rows.argmax()), f"{cause} to those, to None (left out) or to {UNCHANGED!r}")
    frame["phase"] = relabelled(frame["phase"], lambda label: meanings.get(plain(label), phase_name(label)))
    if UNCHANGED in frame["phase"].cat.categories:
        codes = frame["phase"].cat.codes.where(frame["phase"] != UNCHANGED)
        codes = codes.groupby(frame["infant"], observed=True).ffill().fillna(-1).astype(int)
        named = pd.Categorical.from_codes(codes.to_numpy(), frame["phase"].cat.categories)
        frame["phase"] = named.remove_categories([UNCHANGED])
    if frame["phase"].hasnans:
        samples.frame = frame.dropna(subset="phase")
        if samples.frame.empty:
            raise RecordingError(f"{samples.names[0]}: phases or schedule leaves out every row.")
