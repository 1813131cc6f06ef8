"""What the readers ask of any table, in a file or a DataFrame: where its columns are, and whom to blame."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby, islice

import pandas as pd

from infantlib.recordings.units import ANY_UNIT, KNOWN_ENDING, usual_spelling

_WITHOUT_A_COLUMN = {
    "participant": "participant=None if the file is one person's",
    "infant": "infant=None if the file is one infant's",
    "trial": "trial=None if there are no trials",
    "phase": "schedule= if the file has no phases",
    "aoi": "aoi=[…] for a true/false column for each area",
}


class RecordingError(ValueError):
    """A recording that cannot be read as asked. The message is one line."""


def plain(text: object) -> str:
    """Text without the differences that people do not mean: letter case, stray spaces and Unicode forms."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).replace("\0", "").casefold().split())


def _heading(text: str) -> str:
    return re.sub(r"[\s_]", "", plain(text)).lstrip("#")


def listed(names: Iterable[object], most: int = 12) -> str:
    """A short, quoted list for a message."""
    shown = [repr(str(name)[:40]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


@dataclass(frozen=True)
class Header:
    """A row that may be the table's header, and how the rows under it are to be read."""

    cells: list[str]
    row: int | None
    separator: str = ""
    lines: int = 0
    """Lines of text up to the end of this row."""
    sheet: str = ""

    def places(self, name: str) -> list[int]:
        """The columns with this heading or, failing that, with this heading and a unit."""
        wanted = _heading(name)
        for unit in (None, KNOWN_ENDING, ANY_UNIT):
            headings = (unit.sub("", plain(cell)) if unit else cell for cell in self.cells)
            if found := [place for place, cell in enumerate(headings) if _heading(cell) == wanted]:
                return found
        return []

    def unit(self, name: str) -> str | None:
        """The unit that a column's heading states, as in "Time (ms)" or "pressure_kPa". It may be unknown to us."""
        heading = plain(self.cells[self.places(name)[0]])
        match = KNOWN_ENDING.search(heading) or ANY_UNIT.search(heading)
        return usual_spelling(match[match.lastindex or 0].strip()) if match else None


class Table(ABC):
    """Named columns, with rows that an error can point to."""

    name: str
    """What an error calls it."""
    person: str
    """Whose it is, if no column says."""
    decimal: str | None = None

    @property
    @abstractmethod
    def top_rows(self) -> list[Header]:
        """The rows that may be its header."""

    @abstractmethod
    def first_cell(self, header: Header, name: str) -> str:
        """The top of a column, or "" if it has no rows."""

    def error(self, cause: str, row: int | None = None) -> RecordingError:
        return RecordingError(f"{self.name}{'' if row is None else f', row {row}'}: {cause}.")

    def has(self, *names: str) -> bool:
        """Whether some row near the top has all these headings."""
        return any(all(map(header.places, names)) for header in self.top_rows)

    def header(self, columns: Mapping[str, str]) -> Header:
        """The first row that names every column. ``columns`` maps each argument to the heading that it asks for."""
        if not self.top_rows:
            raise self.error("the file is empty")
        if len({_heading(name) for name in columns.values()}) < len(columns):
            raise self.error(f"one column is given for two purposes among {listed(columns.values())}")
        # Once a sheet's header is found, the rows under it are not looked at.
        sheets = groupby(self.top_rows, key=lambda header: header.sheet)
        firsts = (next((row for row in rows if all(map(row.places, columns.values()))), None) for _, rows in sheets)
        complete = list(filter(None, firsts))
        if not complete:
            raise self._missing(columns)
        if len(complete) > 1:
            names = listed(header.sheet for header in complete)
            raise self.error(f"the sheets {names} all have these columns. Choose one with sheet=")
        for name in columns.values():
            if len(complete[0].places(name)) > 1:
                raise self.error(f"more than one column is called {name!r}", complete[0].row)
        return complete[0]

    def _missing(self, columns: Mapping[str, str]) -> RecordingError:
        def likeness(header: Header) -> tuple[int, int]:
            return sum(bool(header.places(name)) for name in columns.values()), sum(map(bool, header.cells))

        best = max(self.top_rows, key=likeness)
        missing = {argument: name for argument, name in columns.items() if not best.places(name)}
        said = [f"no column is called {listed(missing.values())}", f"Found: {listed(filter(None, best.cells))}"]
        # A key with a space is no argument of its own: it is an area's column, or one that a format needs.
        if arguments := [argument for argument in missing if " " not in argument]:
            instead = "".join(f", or give {_WITHOUT_A_COLUMN[each]}" for each in arguments if each in _WITHOUT_A_COLUMN)
            said.append(f"Name yours with {', '.join(f'{argument}=' for argument in arguments)}{instead}")
        if len(missing) > 1:
            said.append("A maker's export may need format=, and any other layout can come in as a DataFrame")
        return self.error(". ".join(said), best.row)


class Frame(Table):
    """A DataFrame. Errors count its rows from 1."""

    name, person = "the DataFrame", "1"

    def __init__(self, frame: pd.DataFrame, decimal: str | None = None) -> None:
        levels = [level for level in frame.index.names if level is not None and level not in frame]
        self.frame, self.decimal = frame.reset_index(levels) if levels else frame, decimal

    @property
    def top_rows(self) -> list[Header]:
        return [Header(list(map(str, self.frame.columns)), None)]

    def column(self, header: Header, name: str) -> pd.Series:
        return self.frame.iloc[:, header.places(name)[0]]

    def first_cell(self, header: Header, name: str) -> str:
        return "".join(map(str, self.column(header, name).iloc[:1]))
