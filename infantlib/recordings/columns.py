"""Turn a file's cells into labels and numbers, or say which row cannot be."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infantlib.recordings.files import Header, RecordingError, Source, listed, plain

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})
SECONDS_PER = {"s": 1.0, "ms": 1e-3, "us": 1e-6}

_USUAL_GAPS = {spelling: "nan" for word in MISSING for spelling in (word, word.upper())}
_GROUPED = r"[-+−]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+"


class _Numbers:
    """Reads the numbers of one file, which all have the same decimal mark."""

    def __init__(self, source: Source) -> None:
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
            with suppress(ValueError):  # a cell that needs a closer look
                values = np.fromiter(map(float, map(_USUAL_GAPS.get, usual, usual)), float, len(usual))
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

    def read(self, cells: Sequence[str]) -> np.ndarray:
        if cells.count(cells[0]) == len(cells):
            return np.full(len(cells), self._code(cells[0]), np.int32)
        codes = {cell: self._code(cell) for cell in dict.fromkeys(cells)}
        return np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))

    def _code(self, cell: str) -> int:
        name = re.sub(r"^'(?=[=+@-])", "", cell.replace("\0", "").strip())  # less the apostrophe that guards a formula
        code = self._codes.setdefault(plain(name), len(self.names))
        if code == len(self.names):
            self.names.append(name)
        return code


@dataclass
class Samples:
    """The columns of a file, indexed by its row numbers, and the checks that both readers make."""

    source: Source
    headings: Mapping[str, str]
    frame: pd.DataFrame

    def error(self, where: pd.Series, cause: str) -> RecordingError:
        """The error for the first row that ``where`` flags."""
        return self.source.error(cause, where.index[where].min())

    def require(self, *columns: str) -> None:
        """Refuse a row where one of these columns is empty."""
        for column in columns:
            values = self.frame[column]
            if (empty := values.isna() if values.dtype == float else values == "").any():
                raise self.error(empty, f"column {self.headings[column]!r} has no value")

    def rename(self, column: str, meaning: Callable[[str], str | None]) -> None:
        """Replace each label by its meaning. None becomes NaN."""
        labels = self.frame[column].cat
        codes, names = pd.factorize(pd.Series([meaning(name) for name in labels.categories], dtype=object))
        self.frame[column] = pd.Categorical.from_codes(codes.astype(np.int32)[labels.codes], pd.Index(list(names)))

    def put_in_order(self, keys: Sequence[str]) -> None:
        """Bring each recording's rows together, and refuse one whose time does not advance."""
        codes = np.zeros(len(self.frame), np.int64)
        for key in keys:
            codes = codes * len(self.frame[key].cat.categories) + self.frame[key].cat.codes.to_numpy()
        codes = pd.factorize(codes)[0]
        if (np.diff(codes) < 0).any():
            order = np.argsort(codes, kind="stable")
            self.frame, codes = self.frame.iloc[order], codes[order]
        time = self.frame["time"].to_numpy()
        for at in np.flatnonzero((time[1:] <= time[:-1]) & (codes[1:] == codes[:-1]))[:1]:
            who = ", ".join(f"{key} {self.frame[key].iloc[at]!r}" for key in keys)
            verb = "runs backwards" if time[at + 1] < time[at] else "stands still"
            cause = f"time {verb} for {who}: {time[at + 1]:.15g} follows {time[at]:.15g} in row {self.frame.index[at]}"
            raise self.source.error(cause, self.frame.index[at + 1])

    def finish(self, person: str) -> pd.DataFrame:
        """The table, once each person is known to be in one group."""
        if "group" in self.frame:
            pairs = self.frame[[person, "group"]].drop_duplicates()
            if (again := pairs.duplicated(person)).any():
                row = pairs.index[again][0]
                raise self.source.error(f"{person} {pairs.loc[row, person]!r} is in a second group", row)
        return self.frame.reset_index(drop=True)


def unit_factor(
    source: Source, argument: str, given: str | None, in_heading: str | None, factors: Mapping[str, float]
) -> float:
    """The factor for the unit that an argument or a column's heading states. If both do, they must agree."""
    known = {plain(name): factor for name, factor in factors.items()}
    stated = {plain(unit).replace(" ", "").replace("μ", "u") for unit in (given, in_heading) if unit is not None}
    if len(stated) > 1:
        raise source.error(f"{argument} is {given!r}, but the column's heading says {in_heading!r}")
    if not stated & set(known):
        cause = f"{given or in_heading!r} is not known" if stated else "is not stated, and is never guessed"
        raise source.error(f"{argument} {cause}. Give {argument}= one of {listed(factors)}")
    return known[stated.pop()]


def read_samples(source: Source, header: Header, headings: Mapping[str, str], numeric: Sequence[str]) -> Samples:
    """Read the columns that ``headings`` names. Those in ``numeric`` are numbers, and the rest are labels."""
    numbers = _Numbers(source)
    labels = {column: _Labels() for column in headings if column not in numeric}
    parts: dict[str, list[np.ndarray]] = {column: [] for column in ("row", *headings)}
    order = sorted(headings, key=lambda column: column != "time")  # rows without a time are looked at one by one
    for rows, cells in source.blocks(header, [headings[column] for column in order]):
        parts["row"].append(rows)
        for column, text in zip(order, cells, strict=True):
            read = labels[column].read(text) if column in labels else numbers.read(text, rows, headings[column])
            parts[column].append(read)
    if not parts["row"]:
        raise source.error("there are no samples under the header", header.row)
    numbers.check_marks(header.separator)
    frame = pd.DataFrame(index=np.concatenate(parts.pop("row")))
    for column in headings:
        values = np.concatenate(parts.pop(column))
        frame[column] = (
            pd.Categorical.from_codes(values, pd.Index(labels[column].names)) if column in labels else values
        )
    return Samples(source, headings, frame)
