"""The rows of one or more tables as one recording, and the checks that both readers make of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from infantlib.recordings.tables import RecordingError, Table, listed, plain

_ROWS_PER_TABLE = 2**32  # so that one number says which table a row is from, and which row it is


def one_label(label: str, rows: int) -> pd.Categorical[str]:
    """A column with the same label in each row."""
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), pd.Index([label]))


def relabelled(column: pd.Series | pd.Categorical, meaning: Callable[[str], str | None]) -> pd.Categorical:
    """A column with each label replaced by its meaning. None becomes NaN."""
    labels = pd.Categorical(column)
    codes, names = pd.factorize(pd.Series([meaning(name) for name in labels.categories], dtype=object))
    return pd.Categorical.from_codes(np.append(codes, -1).astype(np.int32)[labels.codes], pd.Index(list(names)))


def named_format[Reader](name: str, formats: Mapping[str, Reader]) -> Reader:
    """The reader for a maker's export."""
    if plain(name) not in formats:
        raise RecordingError(f"format is {name!r}. Allowed here: {listed(formats)}.")
    return formats[plain(name)]


@dataclass
class Samples:
    """Rows that remember where they came from."""

    names: list[str]
    """What errors call each table."""
    frame: pd.DataFrame

    def error(self, at: int, cause: str) -> RecordingError:
        """The error for the row that is now in this place."""
        table, row = divmod(self.frame.index[at], _ROWS_PER_TABLE)
        return RecordingError(f"{self.names[table]}, row {row}: {cause}.")

    def row(self, at: int) -> int:
        """The number in its own table of the row that is now in this place."""
        return self.frame.index[at] % _ROWS_PER_TABLE

    def who(self, at: int, keys: Sequence[str]) -> str:
        return ", ".join(f"{key} {self.frame[key].iloc[at]!r}" for key in keys)

    def bring_together(self, keys: Sequence[str]) -> np.ndarray:
        """Put rows with the same ``keys`` side by side. Returns whether each row's are those of the next."""
        codes = np.zeros(len(self.frame), np.int64)
        for key in keys:
            codes = codes * len(self.frame[key].cat.categories) + self.frame[key].cat.codes.to_numpy()
        codes = pd.factorize(codes)[0]
        if (codes[1:] < codes[:-1]).any():
            order = np.argsort(codes, kind="stable")
            self.frame, codes = self.frame.iloc[order], codes[order]
        return codes[1:] == codes[:-1]

    def put_in_order(self, keys: Sequence[str], advice: str = "") -> np.ndarray:
        """As :meth:`bring_together`, and make sure that time advances. ``advice`` is for time that runs backwards."""
        same = self.bring_together(keys)
        time = self.frame["time"].to_numpy()
        backwards, still = (time[1:] < time[:-1]) & same, (time[1:] == time[:-1]) & same
        if not backwards.any():
            if not still.any():
                return same
            if "duration" not in self.frame and (spread := _spread_repeats(time, same, still)) is not None:
                self.frame["time"] = spread
                return same
        at = int((backwards if backwards.any() else still).argmax())
        verb, advice = ("runs backwards", advice) if backwards.any() else ("stands still", "")
        steps = f"{time[at + 1]:.13g} follows {time[at]:.13g} in row {self.row(at)} (as seconds)"
        raise self.error(at + 1, f"time {verb} for {self.who(at, keys)}: {steps}{advice}")

    def finish(self, columns: Sequence[str]) -> pd.DataFrame:
        """Those of ``columns`` that there are, once each person, named in the first, is known to be in one group."""
        if "group" in self.frame:
            person = columns[0]
            pairs = self.frame[[person, "group"]].reset_index(drop=True).drop_duplicates()
            for at in pairs.index[pairs.duplicated(person)][:1]:
                raise self.error(at, f"{self.who(at, [person])} is in a second group")
        return self.frame[[column for column in columns if column in self.frame]].reset_index(drop=True)


def _spread_repeats(time: np.ndarray, same: np.ndarray, still: np.ndarray) -> np.ndarray | None:
    """Time with each run of equal stamps spread evenly over one step, or None if the clock cannot explain them.

    It can if it was rounded more coarsely than the samples came, so that it ticks in its last digit, or if under one
    stamp in a hundred repeats. Otherwise the rows are probably two eyes', two channels' or two people's.
    """
    steps = np.diff(time)
    moving = same & ~still
    if not moving.any():
        return None
    tick = np.median(steps[moving])
    rounded = abs(np.log10(tick) - np.log10(tick).round()) < 1e-3 and still.sum() > 2
    if not rounded and still.sum() > 0.01 * same.sum():
        return None
    room = np.append(np.where(moving, np.minimum(steps, tick), tick), tick)
    first = np.flatnonzero(np.append(True, ~still))
    count = np.diff(first, append=len(time))
    return time + (np.arange(len(time)) - first.repeat(count)) * (room[first + count - 1] / count).repeat(count)


def gather(tables: Iterable[Table], read: Callable[[Table], pd.DataFrame], person: str) -> Samples:
    """Read each table and join them. Where there is no column ``person``, the file's name fills it."""
    names: list[str] = []
    frames: list[pd.DataFrame] = []
    people = set()
    for table in tables:
        frame = read(table)
        if person not in frame:
            if plain(table.person) in people:
                raise table.error(f"another file is also called {table.person!r}, and each names its {person}")
            people.add(plain(table.person))
            frame[person] = one_label(table.person, len(frame))
        if frames and (odd := set(frame) ^ set(frames[0])):
            raise table.error(f"only one of this file and {names[0]} has a column for {listed(odd)}")
        frame.index += len(names) * _ROWS_PER_TABLE
        names.append(table.name)
        frames.append(frame)
    if len(frames) == 1:
        return Samples(names, frames[0])
    joined = pd.DataFrame(index=np.concatenate([frame.index for frame in frames]))
    for column in list(frames[0].columns):
        joined[column] = _joined([frame.pop(column) for frame in frames])
    joined.attrs["areas"] = tuple(area for frame in frames for area in frame.attrs.get("areas", ()))
    return Samples(names, joined)


def _joined(parts: list[pd.Series]) -> np.ndarray | pd.Categorical:
    if not isinstance(parts[0].dtype, pd.CategoricalDtype):
        return np.concatenate(parts)
    spellings: dict[str, str] = {}
    return relabelled(union_categoricals(parts), lambda label: spellings.setdefault(plain(label), label))
