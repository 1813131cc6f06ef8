"""Opening a file that may be either kind of recording, and finding the examples."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from infantlib.recordings import amplifiers, eye_trackers
from infantlib.recordings.files import Readable, open_tables
from infantlib.recordings.gaze import read_gaze
from infantlib.recordings.pressure import read_pressure
from infantlib.recordings.samples import named_format
from infantlib.recordings.tables import RecordingError, Table, listed, plain
from infantlib.settings import SettingError, unknown_name

_READERS: Mapping[str, Any] = {"pressure": read_pressure, "gaze": read_gaze}
_KIND_OF_FORMAT = dict.fromkeys(amplifiers.FORMATS, "pressure") | dict.fromkeys(eye_trackers.FORMATS, "gaze")


def example(kind: str) -> Path:
    """The simulated recording of ``"pressure"`` or ``"gaze"`` in the book's ``data`` folder."""
    name = Path("data", f"example-{kind}.csv")
    for folder in (Path(__file__).parents[2], Path.cwd(), *Path.cwd().parents):
        if (folder / name).is_file():
            return folder / name
    raise RecordingError(f"{name} is not here. Run from a copy of the book's repository, or give a path of your own.")


def phase_meanings(pairs: Sequence[str]) -> dict[str, str | None]:
    """``["quiet:baseline", "pause:skip"]``, as a command line gives it, in the form that ``read_pressure`` takes."""
    meanings: dict[str, str | None] = {}
    for pair in pairs:
        label, colon, meaning = pair.rpartition(":")
        if not colon:
            raise SettingError(f"phase_labels has {pair!r}. Allowed: label:meaning, such as quiet:baseline.")
        meanings[label] = None if plain(meaning) == "skip" else meaning
    return meanings


def phase_schedule(pairs: Sequence[str]) -> list[tuple[str | None, float]]:
    """``["baseline:90", "skip:inf"]``, as a command line gives it, in the form that ``read_pressure`` takes."""
    schedule = []
    for pair in pairs:
        name, _, seconds = pair.rpartition(":")
        try:
            schedule.append((None if plain(name) == "skip" else name, float(seconds)))
        except ValueError:
            raise SettingError(f"schedule has {pair!r}. Allowed: phase:seconds, such as baseline:90.") from None
    return schedule


def read_either(path: Readable, **options: Any) -> dict[str, pd.DataFrame]:
    """A ``"pressure"`` recording, a ``"gaze"`` recording, or both, as ``format`` or the first table's columns say.

    Each reader gets the ``options`` that it knows. None leaves an option out, except that ``participant=None`` and
    ``infant=None`` name people by their files. Without a ``format``, a column called "group" is used if there is one,
    and gaze without one called "trial" has a single trial.
    """
    given = {name: value for name, value in options.items() if value is not None or name in ("participant", "infant")}
    path = list(path) if isinstance(path, Iterator) else path  # such as a glob, which is needed more than once
    known = {kind: inspect.signature(reader).parameters for kind, reader in _READERS.items()}
    for name in sorted(set(given).difference(*known.values())):
        raise unknown_name("option", name, sorted({*known["pressure"], *known["gaze"]}))
    if given.get("format"):
        defaults: dict[str, dict[str, str | None]] = {named_format(given["format"], _KIND_OF_FORMAT): {}}
    else:
        defaults = _by_columns(next(open_tables(path, given.get("encoding"), given.get("sheet"))), given)
    return {
        kind: _READERS[kind](path, **{name: value for name, value in (own | given).items() if name in known[kind]})
        for kind, own in defaults.items()
    }


def _by_columns(table: Table, given: Mapping[str, Any]) -> dict[str, dict[str, str | None]]:
    """The kinds of recording in a table, each with the optional columns that stand beside it."""
    aoi = given.get("aoi") or "aoi"
    headings = {"pressure": given.get("pressure", "pressure"), "gaze": aoi if isinstance(aoi, str) else aoi[0]}
    found = {
        kind: {name: name if table.has(heading, name) else None for name in ("group", "trial")}
        for kind, heading in headings.items()
        if table.has(heading)
    }
    if not found:
        cause = f"no column is called {headings['pressure']!r} or {headings['gaze']!r}"
        raise table.error(f"{cause}. Name yours with pressure= or aoi=, or give format= {listed(_KIND_OF_FORMAT)}")
    return found
