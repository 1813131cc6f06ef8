"""Turn a table's cells into labels, numbers and seconds, or say which row cannot be."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from infantlib.recordings.files import Source
from infantlib.recordings.tables import Frame, Header, Table, listed, plain
from infantlib.recordings.units import SECONDS_PER, UNCONVERTED, usual_spelling

Kind = Literal["number", "clock", "filled"]
"""How a column that holds no labels is read. "filled" says only whether each cell has a value."""

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})

_TIMES = ("time", "end", "duration")
_CLOCK = re.compile(r"(?:(\d+):|(?=\d+:\d\d[.,]))(\d+):([0-5]\d)(?:[.,](\d+)|:(\d{3}))?")
_USUAL_GAPS = {spelling: "nan" for word in MISSING for spelling in (word, word.upper())}
_GROUPED = r"[-+−]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+"


class Numbers:
    """Reads the numbers of one file, which all have the same decimal mark."""

    def __init__(self, source: Table) -> None:
        self.source = source
        self.first: dict[str, tuple[int, str]] = {}  # each mark's first row and cell
        self.certain: set[str] = set()  # marks seen where they cannot be separating thousands

    def read(self, cells: Sequence[str], rows: np.ndarray, heading: str) -> np.ndarray:
        text, decimal = "".join(cells), self.source.decimal
        marks = [mark for mark in ".," if mark in text]
        if not decimal:
            for mark in marks:
                self._note(mark, cells, rows)
        if "_" not in text and (not decimal or set(marks) <= {decimal}):
            usual = [cell.replace(",", ".") for cell in cells] if "," in marks else cells
            for spelled in (usual, map(_USUAL_GAPS.get, usual, usual, strict=True)):
                with suppress(ValueError):  # a gap, or a cell that needs a closer look
                    values = np.fromiter(map(float, spelled), float, len(usual))
                    if not np.isinf(values).any():
                        return values
        return np.array([self._read_cell(cell, row, heading) for cell, row in zip(cells, rows, strict=True)])

    def _read_cell(self, cell: str, row: int, heading: str) -> float:
        text, decimal = plain(cell), self.source.decimal
        if text in MISSING:
            return np.nan
        thousands = {".": ",", ",": ".", None: ""}[decimal]
        if len(text) > 4 and (grouped := re.match(_GROUPED.format(mark=rf"\s'{thousands}") + r"(?!\d)", text)):
            text = re.sub(rf"[\s'{thousands}]", "", grouped[0]) + text[grouped.end() :]
        try:
            value = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            value = np.nan
        if not -np.inf < value < np.inf or "_" in text or (thousands and thousands in text):
            advice = (
                "" if decimal or not re.fullmatch(r"-?\d[\d.,]+", text) else ". Give the decimal mark with decimal="
            )
            raise self.source.error(f"{listed([cell])} in column {heading!r} is not a number{advice}", row)
        return value

    def _note(self, mark: str, cells: Sequence[str], rows: np.ndarray) -> None:
        if mark in self.certain:
            return
        for cell, row in zip(cells, rows, strict=True):
            if mark in cell:
                self.first.setdefault(mark, (row, cell))
                if not re.fullmatch(_GROUPED.format(mark=mark), cell.strip()):
                    self.certain.add(mark)
                    return

    def check_marks(self, separator: str) -> None:
        """Both marks were read as decimal. Refuse the file if either may have been separating thousands."""
        if len(self.first) == 2:
            (earlier_row, earlier), (row, cell) = sorted(self.first.values())
            cause = f"{cell!r} has one decimal mark and {earlier!r} in row {earlier_row} has the other"
            raise self.source.error(f"{cause}. If one separates thousands, give the other with decimal=", row)
        for mark, (row, cell) in self.first.items():
            if mark not in self.certain and (mark == "," or separator not in ("", ",")):
                cause = f"the {mark!r} in {cell!r} may be a decimal mark or may separate thousands"
                raise self.source.error(f"{cause}. Say which with decimal=',' or decimal='.'", row)


class _Labels:
    """Collects a column of names as codes. Spellings that differ only in case or spacing take the first one's."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._codes: dict[str, int] = {}
        self._code = cache(self._new_code)

    def read(self, cells: Sequence[str]) -> np.ndarray:
        if cells.count(cells[0]) == len(cells):
            return np.full(len(cells), self._code(cells[0]), np.int32)
        codes = {cell: self._code(cell) for cell in dict.fromkeys(cells)}
        return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))

    def _new_code(self, cell: str) -> int:
        name = re.sub(r"^'(?=[=+@-])", "", cell.replace("\0", "").strip())  # less the apostrophe that guards a formula
        code = self._codes.setdefault(plain(name), len(self.names))
        if code == len(self.names):
            self.names.append(name)
        return code


class _Cells:
    """Reads the columns of one table, a block of cells at a time."""

    def __init__(self, table: Table, headings: Mapping[str, str], kinds: Mapping[str, Kind]) -> None:
        self.table, self.headings, self.kinds = table, headings, kinds
        self.numbers = Numbers(table)
        self.labels = {column: _Labels() for column in headings if column not in kinds}
        self._midnight: datetime | None = None  # of the first date in the table

    def read(self, column: str, cells: Sequence[str], rows: np.ndarray) -> np.ndarray:
        match self.kinds.get(column):
            case "number":
                return self.numbers.read(cells, rows, self.headings[column])
            case "clock":
                return np.array([self._seconds(cell, row, column) for cell, row in zip(cells, rows, strict=True)])
            case "filled":
                return np.array([cell.strip() not in ("", ".") for cell in cells])
        return self.labels[column].read(cells)

    def read_series(self, column: str, values: pd.Series) -> np.ndarray:
        """A DataFrame's column, with NaN as an empty cell."""
        if self.kinds.get(column) == "clock" and values.dtype.kind == "m":
            return values.dt.total_seconds().to_numpy()
        if self.kinds.get(column) == "number" and values.dtype.kind in "fiu":
            numbers = values.to_numpy(float, na_value=np.nan, copy=True)
            if not np.isinf(numbers).any():
                return numbers
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        cells = ["" if pd.isna(x) else str(x).removesuffix(".0" if isinstance(x, float) else "") for x in distinct]
        return self.read(column, cells, np.flatnonzero(~pd.Series(codes).duplicated()) + 1)[codes]

    def _seconds(self, cell: str, row: int, column: str) -> float:
        if match := _CLOCK.fullmatch(cell.strip()):
            hours, minutes, seconds, fraction, thousandths = match.groups("")
            return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}{thousandths}")
        if plain(cell) in MISSING:
            return np.nan
        try:
            moment = datetime.fromisoformat(cell.strip())
            self._midnight = self._midnight or moment.replace(hour=0, minute=0, second=0, microsecond=0)
            return (moment - self._midnight).total_seconds()
        except ValueError, TypeError:
            cause = f"{listed([cell])} in column {self.headings[column]!r} is not a clock time"
            raise self.table.error(f"{cause} like 0:01:02.5, 01:02.5 or 2025-01-31 10:01:02.5", row) from None


def read_columns(table: Table, header: Header, headings: Mapping[str, str], kinds: Mapping[str, Kind]) -> pd.DataFrame:
    """The columns that ``headings`` names, indexed by row number. Those that ``kinds`` leaves out are labels."""
    reader = _Cells(table, headings, kinds)
    parts: dict[str, list[np.ndarray]] = {column: [] for column in ("row", *headings)}
    if isinstance(table, Source):
        order = sorted(headings, key=lambda column: column != "time")  # rows without a time are looked at one by one
        for rows, cells in table.blocks(header, [headings[column] for column in order]):
            parts["row"].append(rows)
            for column, text in zip(order, cells, strict=True):
                parts[column].append(reader.read(column, text, rows))
    elif isinstance(table, Frame) and (filled := table.frame.notna().any(axis=1).to_numpy()).any():
        parts["row"].append(np.flatnonzero(filled) + 1)
        for column, heading in headings.items():
            parts[column].append(reader.read_series(column, table.column(header, heading))[filled])
    if not parts["row"]:
        raise table.error("there are no samples under the header", header.row)
    reader.numbers.check_marks(header.separator)
    frame = pd.DataFrame(index=np.concatenate(parts.pop("row")))
    for column in headings:
        values = np.concatenate(parts.pop(column))
        labels = reader.labels.get(column)
        frame[column] = pd.Categorical.from_codes(values, pd.Index(labels.names)) if labels else values
    return frame


def unit_factor(
    table: Table, argument: str, given: str | None, in_heading: str | None, factors: Mapping[str, float]
) -> float:
    """The factor for the unit that an argument or a column's heading states. If we know both, they must agree."""
    if in_heading and UNCONVERTED.fullmatch(in_heading):
        advice = f"Convert it to one of {listed(factors)}, and put that in its heading"
        raise table.error(f"a column is in {in_heading!r}, which is not known. {advice}")
    unit = usual_spelling(plain(given)) if given else in_heading
    if unit is None or unit not in factors:
        cause = f"{given or in_heading!r} is not known" if unit else "is not stated, and is never guessed"
        raise table.error(f"{argument} {cause}. Give {argument}= one of {listed(factors)}")
    if in_heading in factors and in_heading != unit:
        raise table.error(f"{argument} is {given!r}, but the column's heading says {plain(in_heading)!r}")
    return factors[unit]


def read_in_seconds(
    table: Table, header: Header, headings: Mapping[str, str], time_unit: str | None, kinds: Mapping[str, Kind]
) -> pd.DataFrame:
    """As :func:`read_columns`, with any ``time``, ``end`` and ``duration`` in seconds."""
    times = [column for column in _TIMES if column in headings]
    clocks = [column for column in times if ":" in table.first_cell(header, headings[column])]
    factors = {}
    for column in (column for column in times if column not in clocks):
        own = header.unit(headings[column])
        given = None if column != "time" and own in SECONDS_PER else time_unit
        factors[column] = unit_factor(table, "time_unit", given, own or header.unit(headings["time"]), SECONDS_PER)
    kinds = {**kinds, **dict.fromkeys(factors, "number"), **dict.fromkeys(clocks, "clock")}
    frame = read_columns(table, header, headings, kinds)
    for column, factor in factors.items():
        frame[column] *= factor
    return frame


def require(table: Table, frame: pd.DataFrame, headings: Mapping[str, str]) -> None:
    """Refuse a row that leaves empty what every row must state, such as whose it is and when."""
    for column in ("infant", "participant", "trial", "group", "threshold", *_TIMES):
        if column in headings:
            values = frame[column]
            if (empty := values.isna() if values.dtype == float else values == "").any():
                raise table.error(f"column {headings[column]!r} has no value", frame.index[empty].min())
