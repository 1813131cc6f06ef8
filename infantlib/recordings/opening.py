"""Opening a file that may be either kind of recording, and finding the examples."""

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from infantlib.recordings.files import RecordingError, Source, plain
from infantlib.recordings.gaze import read_gaze
from infantlib.recordings.pressure import read_pressure
from infantlib.settings import SettingError

_KINDS: Mapping[str, tuple[Any, str]] = {"pressure": (read_pressure, "pressure"), "gaze": (read_gaze, "aoi")}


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


def read_either(path: str | Path, **options: Any) -> dict[str, pd.DataFrame]:
    """A file's ``"pressure"`` recording, its ``"gaze"`` recording, or both, as its columns say.

    Each reader gets the ``options`` that it knows and that are not None. A column called "group" is used if there is
    one, and a gaze file without one called "trial" has a single trial.
    """
    given = {name: value for name, value in options.items() if value is not None}
    source = Source(path, given.get("encoding"), given.get("sheet"))
    found = {}
    for kind, (reader, column) in _KINDS.items():
        heading = given.get(column, column)
        if source.has(heading):
            optional = {name: name if source.has(heading, name) else None for name in ("group", "trial")}
            known = inspect.signature(reader).parameters
            found[kind] = reader(path, **{name: value for name, value in (optional | given).items() if name in known})
    if not found:
        pressure, aoi = given.get("pressure", "pressure"), given.get("aoi", "aoi")
        raise source.error(f"no column is called {pressure!r} or {aoi!r}. Name yours with pressure= or aoi=")
    return found
