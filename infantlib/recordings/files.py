"""Find the table in a CSV, TSV or Excel file, and hand out its cells in blocks, each with its row number."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress, groupby, islice
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import TextIO

import numpy as np

TEXT_LIMIT = 1_000_000_000
"""Bytes. Larger CSV and TSV files are refused unread."""
WORKBOOK_LIMIT = 50_000_000
"""Bytes. A workbook is compressed, and has to be unpacked whole."""
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNIT = re.compile(r"(?:[\s_/]+|\s*[(\[])(psi|kpa|cm ?h2o|mm ?hg|[muμ]?s)[)\]]?$")
_HEADER_WITHIN = 200  # rows
_BLOCK = 500  # rows; with many more alive at once, the garbage collector doubles the time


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


def _in_blocks(rows: Iterator[list[str]]) -> Iterator[list[list[str]]]:
    return iter(lambda: list(islice(rows, _BLOCK)), [])


@dataclass(frozen=True)
class Header:
    """A row that may be the table's header, and how the rows under it are to be read."""

    cells: list[str]
    row: int
    separator: str = ""
    lines: int = 0
    """Lines of text up to the end of this row."""
    sheet: str = ""

    def places(self, name: str) -> list[int]:
        """The columns with this heading or, failing that, with this heading and a unit."""
        for headings in (self.cells, (_UNIT.sub("", plain(cell)) for cell in self.cells)):
            if found := [place for place, cell in enumerate(headings) if _heading(cell) == _heading(name)]:
                return found
        return []

    def unit(self, name: str) -> str | None:
        """The unit that a column's heading ends with, as in "Time (ms)" or "pressure_kPa"."""
        match = _UNIT.search(plain(self.cells[self.places(name)[0]]))
        return match[1] if match else None


class Source:
    """A file that holds a table somewhere near its top."""

    def __init__(
        self,
        path: str | PathLike[str],
        encoding: str | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
    ) -> None:
        self.path, self.decimal = Path(path).expanduser(), decimal
        if decimal not in (None, ".", ","):
            raise self.error(f"decimal is {decimal!r}. Allowed: '.' or ','")
        if not self.path.is_file():
            raise self.error("there is no such file")
        workbook = self.path.suffix.lower() in _WORKBOOKS
        size, limit = self.path.stat().st_size, WORKBOOK_LIMIT if workbook else TEXT_LIMIT
        if size > limit:
            advice = "Save it as CSV" if workbook else "Split it by participant, or leave out unused columns"
            raise self.error(f"it is {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. {advice}")
        with self.path.open("rb") as file:
            self.encoding = encoding or json.detect_encoding(file.read(4))  # UTF-8, or what a byte-order mark says
        self._sheets = self._read_workbook(sheet) if workbook else {}
        self._candidates = self._top_rows()

    def error(self, cause: str, row: int | None = None) -> RecordingError:
        return RecordingError(f"{self.path}{'' if row is None else f', row {row}'}: {cause}.")

    def has(self, *names: str) -> bool:
        """Whether some row near the top has all these headings."""
        return any(all(map(header.places, names)) for header in self._candidates)

    def header(self, columns: Mapping[str, str]) -> Header:
        """The first row that names every column. ``columns`` maps each argument to the heading that it asks for."""
        if not self._candidates:
            raise self.error("the file is empty")
        if len({_heading(name) for name in columns.values()}) < len(columns):
            raise self.error(f"one column is given for two purposes among {listed(columns.values())}")

        def matches(header: Header) -> int:
            return sum(bool(header.places(name)) for name in columns.values())

        # Once a sheet's header is found, the rows under it are not looked at.
        sheets = groupby(self._candidates, key=lambda header: header.sheet)
        firsts = (next((header for header in rows if matches(header) == len(columns)), None) for _, rows in sheets)
        complete = list(filter(None, firsts))
        if not complete:
            best = max(self._candidates, key=lambda header: (matches(header), sum(map(bool, header.cells))))
            argument, name = next(item for item in columns.items() if not best.places(item[1]))
            found = listed(filter(None, best.cells))
            raise self.error(f"no column is called {name!r}. Found: {found}. Name it with {argument}=", best.row)
        if len(complete) > 1:
            names = listed(header.sheet for header in complete)
            raise self.error(f"the sheets {names} all have these columns. Choose one with sheet=")
        for name in columns.values():
            if len(complete[0].places(name)) > 1:
                raise self.error(f"more than one column is called {name!r}", complete[0].row)
        return complete[0]

    def blocks(self, header: Header, names: list[str]) -> Iterator[tuple[np.ndarray, list[tuple[str, ...]]]]:
        """Row numbers and the named columns' cells, without empty rows and ``#`` comments."""
        places, width = [header.places(name)[0] for name in names], len(header.cells)
        start = header.row + 1
        for block in self._blocks_under(header):
            numbers = np.arange(start, start + len(block))
            start += len(block)
            if set(map(len, block)) != {width} or not all(map(str.strip, map(itemgetter(places[0]), block))):
                keep = [self._is_data(row, n, max(places), width) for n, row in enumerate(block, numbers[0])]
                block, numbers = list(compress(block, keep)), numbers[keep]
            if block:
                columns = list(zip(*block, strict=False))
                yield numbers, [columns[place] for place in places]

    def _is_data(self, row: list[str], number: int, last_needed: int, width: int) -> bool:
        if not "".join(row).strip() or (row[0].startswith("#") and not "".join(row[last_needed:]).strip()):
            return False
        if len(row) <= last_needed or "".join(row[width:]).strip():
            raise self.error(f"the header has {width} cells, and this row has {len(row)}", number)
        return True

    def _top_rows(self) -> list[Header]:
        found = [
            Header(cells, row, sheet=sheet)
            for sheet in self._sheets
            for row, cells in enumerate(islice(self._sheet_rows(sheet), _HEADER_WITHIN), 1)
        ]
        lines = []
        if not self._sheets:
            with self._text() as file:
                lines = list(islice(file, _HEADER_WITHIN))
        for separator in ",;\t|":
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            try:
                found += [Header(cells, row, separator, reader.line_num) for row, cells in enumerate(reader, 1)]
            except csv.Error as error:
                raise self.error(f"it is not a table ({error})", reader.line_num) from None
        return [header for header in found if "".join(header.cells).strip()]

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                yield file
        except (UnicodeError, LookupError):
            advice = "Save it as CSV UTF-8, or give its encoding, such as encoding='cp1252'"
            raise self.error(f"it is not {self.encoding} text. {advice}") from None

    def _blocks_under(self, header: Header) -> Iterator[list[list[str]]]:
        if header.sheet:
            yield from _in_blocks(self._sheet_rows(header.sheet, header.row))
            return
        with self._text() as file:
            lines = islice(file, header.lines, None)
            reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
            try:
                yield from _in_blocks(reader)
            except csv.Error as error:
                cause = f"a quotation mark at or above this row is not closed properly ({error})"
                raise self.error(cause, header.lines + reader.line_num) from None

    def _read_workbook(self, sheet: str | None) -> dict[str, list[list]]:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            with self.path.open("rb") as file:
                book = CalamineWorkbook.from_filelike(file)
            names = [name for name in book.sheet_names if sheet is None or plain(name) == plain(sheet)]
            if not names:
                raise self.error(f"no sheet is called {sheet!r}. Found: {listed(book.sheet_names)}")
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
            return {name: each.to_python(skip_empty_area=False) for name, each in sheets.items()}
        except CalamineError as error:
            raise self.error(f"it is not a workbook that can be read ({error})") from None

    def _sheet_rows(self, sheet: str, skipped: int = 0) -> Iterator[list[str]]:
        """A sheet's cells as the text that a CSV file would hold."""
        mark = self.decimal or "."
        for row in islice(self._sheets[sheet], skipped, None):
            yield [str(x).removesuffix(".0").replace(".", mark) if isinstance(x, float) else str(x) for x in row]
