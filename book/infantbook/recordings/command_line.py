"""The readers' arguments as a command line can write them."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

from infantlib.recordings.tables import plain
from infantlib.settings import SettingError

EMPTY, NO_COLUMN, SKIP = "(empty)", "(none)", "skip"
_ADVICE = {
    r"\b(participant|infant|trial)=None": rf"\1='{NO_COLUMN}'",
    r"\b(lost|neither)=''": rf"\1='{EMPTY}'",
    r"\bphases\b(?==| maps| or schedule)": "phase_labels",
    r"None(?= \(left out\)|\.$)": SKIP,
    r"\[\('baseline', 90\), …\]": "baseline:90,analog:90",
    r"\('baseline', 90\)": "baseline:90",
    r"\(None, math\.inf\)": f"{SKIP}:inf",
    r"aoi=\[…\]": "aoi=Dog,Fan",
    r"give read_gaze": "give",
}


def as_text(value: Any) -> Any:
    """papermill turns a heading such as 2024 or True into a number."""
    return str(value) if isinstance(value, Real) else value


def as_labels(value: Any) -> Any:
    """``a,b``, ``[a, b]`` or one label, as a list. Labels such as ``-`` and ``(empty)`` would not survive as YAML."""
    if isinstance(value, str):
        items = re.sub(r"^\[(.*)\]$|^\((?!empty\))(.*)\)$", r"\1\2", value.strip()).split(",")
        return [item.strip(" '\"") for item in items if item.strip()]
    return list(map(as_text, value if isinstance(value, list | tuple) else [value]))


def phase_meanings(pairs: Sequence[str]) -> dict[str, str | None]:
    """``["quiet:baseline", "pause:skip"]`` as ``read_pressure`` takes it."""
    meanings: dict[str, str | None] = {}
    for pair in pairs:
        label, colon, meaning = pair.rpartition(":")
        if not colon:
            raise SettingError(f"phase_labels has {pair!r}. Allowed: label:meaning, such as quiet:baseline.")
        meanings["" if label == EMPTY else label] = None if plain(meaning) == SKIP else meaning.strip()
    return meanings


def phase_schedule(pairs: Sequence[str]) -> list[tuple[str | None, float]]:
    """``["baseline:90", "skip:inf"]`` as ``read_pressure`` takes it."""
    schedule = []
    for pair in pairs:
        name, _, seconds = pair.rpartition(":")
        try:
            schedule.append((None if plain(name) == SKIP else name, float(seconds)))
        except ValueError:
            raise SettingError(f"schedule has {pair!r}. Allowed: phase:seconds, such as baseline:90.") from None
    return schedule


def reworded(message: str) -> str:
    """A reader's error, with its advice as the chapter's parameters take it."""
    for in_python, as_parameter in _ADVICE.items():
        message = re.sub(in_python, as_parameter, message)
    return message
