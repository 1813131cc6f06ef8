"""Finding the files that a parameter names, and telling which kinds of recording they hold."""

from collections.abc import Sequence
from glob import glob
from pathlib import Path

from infantlib.recordings import amplifiers, eye_trackers
from infantlib.recordings.samples import named_format
from infantlib.recordings.tables import RecordingError, Table, listed

_KIND_OF_FORMAT = dict.fromkeys(amplifiers.FORMATS, "pressure") | dict.fromkeys(eye_trackers.FORMATS, "gaze")


def example(kind: str) -> Path:
    """The simulated recording of ``"pressure"`` or ``"gaze"`` in the book's ``data`` folder."""
    name = Path("data", f"example-{kind}.csv")
    for folder in (Path(__file__).parents[3], Path.cwd(), *Path.cwd().parents):
        if (folder / name).is_file():
            return folder / name
    raise RecordingError(f"{name} is not here. Run from a copy of the book's repository, or give a path of your own.")


def matching(patterns: Sequence[str]) -> list[Path]:
    """The files with these names, in which ``*`` stands for anything. A name that matches none is left as it is."""
    found: list[Path] = []
    for path in (Path(pattern).expanduser() for pattern in patterns):
        found += [path] if path.exists() else sorted(map(Path, glob(str(path)))) or [path]
    return list(dict.fromkeys(found))


def kinds_in(table: Table, format: str, pressure: str, aoi: str) -> list[str]:
    """Which of ``"pressure"`` and ``"gaze"`` a table holds, as ``format`` or else these two headings say."""
    if format:
        return [named_format(format, _KIND_OF_FORMAT)]
    if kinds := [kind for kind, heading in (("pressure", pressure), ("gaze", aoi)) if table.has(heading)]:
        return kinds
    cause = f"no column is called {pressure!r} or {aoi!r}"
    raise table.error(f"{cause}. Name yours with pressure= or aoi=, or give format= {listed(_KIND_OF_FORMAT)}")
