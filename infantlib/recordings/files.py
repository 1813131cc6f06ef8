"""Find the table in a CSV, TSV or Excel file, and hand out its cells in blocks, each with its row number."""

import csv
import gzip
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import compress, islice
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from infantlib.recordings.tables import Frame, Header, RecordingError, Table, listed, plain

Readable = str | PathLike[str] | Iterable[str | PathLike[str]] | pd.DataFrame
"""What the readers take: a path, a list of paths, or a DataFrame."""

TEXT_LIMIT = 1_000_000_000
"""Bytes, once unpacked. Larger CSV and TSV files are refused unread."""
WORKBOOK_LIMIT = 50_000_000
"""Bytes. A workbook is compressed, and has to be unpacked whole."""
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_HEADER_WITHIN = 200  # rows
_BLOCK = 500  # rows; with many more alive at once, the garbage collector doubles the time


def in_blocks[Row](rows: Iterator[Row]) -> Iterator[list[Row]]:
    """The rows, a few hundred at a time."""
    return iter(lambda: list(islice(rows, _BLOCK)), [])


def open_tables(
    given: Readable, encoding: str | None = None, sheet: str | None = None, decimal: str | None = None
) -> Iterator[Table]:
    """Each table of a reader's first argument, opened when its turn comes."""
    if decimal not in (None, ".", ","):
        raise RecordingError(f"decimal is {decimal!r}. Allowed: '.' or ','.")
    if isinstance(given, pd.DataFrame):
        return iter([Frame(given, decimal)])
    paths = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not paths:
        raise RecordingError("The list of files is empty.")
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise RecordingError("Give a path, a list of paths, or one DataFrame. pandas.concat joins several.")
    return (Source(path, encoding, sheet, decimal) for path in paths)


class Source(Table):
    """A file that holds a table somewhere near its top."""

    def __init__(
        self,
        path: str | PathLike[str],
        encoding: str | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
    ) -> None:
        self.path, self.decimal = Path(path).expanduser(), decimal
        gzipped, workbook = self.path.suffix.lower() == ".gz", self.path.suffix.lower() in _WORKBOOKS
        self.name, self.person = str(self.path), Path(self.path.stem).stem if gzipped else self.path.stem
        self._open: Callable[..., Any] = gzip.open if gzipped else open
        if not self.path.is_file():
            raise self.error("there is no such file")
        limit = WORKBOOK_LIMIT if workbook else TEXT_LIMIT
        try:
            with self._open(self.path, "rb") as file:
                self.encoding = encoding or json.detect_encoding(file.read(4))  # UTF-8, or what a byte-order mark says
                file.seek(limit)
                too_large = file.read(1)
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(f"it cannot be opened ({error})") from None
        if too_large:
            advice = "Save it as CSV" if workbook else "Split it by participant, or leave out unused columns"
            raise self.error(f"it is too large: the limit is {limit / 1e6:,.0f} MB. {advice}")
        self._sheets = self._read_workbook(sheet) if workbook else {}

    def first_cell(self, header: Header, name: str) -> str:
        return next((cells[0][0] for _, cells in self.blocks(header, [name])), "")

    def blocks(self, header: Header, names: list[str]) -> Iterator[tuple[np.ndarray, list[list[str]]]]:
        """Row numbers and the named columns' cells, without empty rows and ``#`` comments."""
        places, width = [header.places(name)[0] for name in names], len(header.cells)
        start = (header.row or 0) + 1
        for block in self._blocks_under(header):
            numbers = np.arange(start, start + len(block))
            start += len(block)
            if set(map(len, block)) != {width} or not all(map(str.strip, map(itemgetter(places[0]), block))):
                keep = [self._is_data(row, n, max(places), width) for n, row in enumerate(block, numbers[0])]
                block, numbers = list(compress(block, keep)), numbers[keep]
            if block:
                yield numbers, [[row[place] for row in block] for place in places]

    def _is_data(self, row: list[str], number: int, last_needed: int, width: int) -> bool:
        if not "".join(row).strip() or (row[0].startswith("#") and not "".join(row[last_needed:]).strip()):
            return False
        if len(row) <= last_needed or "".join(row[width:]).strip():
            raise self.error(f"the header has {width} cells, and this row has {len(row)}", number)
        return True

    @cached_property
    def top_rows(self) -> list[Header]:
        found = [
            Header(cells, row, sheet=sheet)
            for sheet in self._sheets
            for row, cells in enumerate(islice(self._sheet_rows(sheet), _HEADER_WITHIN), 1)
        ]
        lines = []
        if not self._sheets:
            with self.text() as file:
                lines = list(islice(file, _HEADER_WITHIN))
        for separator in ",;\t|":
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            try:
                found += [Header(cells, row, separator, reader.line_num) for row, cells in enumerate(reader, 1)]
            except csv.Error as error:
                raise self.error(f"it is not a table ({error})", reader.line_num) from None
        return [header for header in found if "".join(header.cells).strip()]

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """The file's lines."""
        try:
            with self._open(self.path, "rt", encoding=self.encoding, newline="") as file:
                yield file
        except UnicodeError, LookupError:
            advice = "Save it as CSV UTF-8, or give its encoding, such as encoding='cp1252'"
            raise self.error(f"it is not {self.encoding} text. {advice}") from None

    def _blocks_under(self, header: Header) -> Iterator[list[list[str]]]:
        if header.sheet:
            yield from in_blocks(self._sheet_rows(header.sheet, header.row or 0))
            return
        with self.text() as file:
            lines = islice(file, header.lines, None)
            reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
            try:
                yield from in_blocks(reader)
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
