"""What each label of a gaze recording means: an area of interest, no area, or lost tracking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from infantlib.attention.looks import LOST, NEITHER
from infantlib.recordings.columns import MISSING
from infantlib.recordings.samples import Samples, relabelled
from infantlib.recordings.tables import RecordingError, Table, listed, plain

Labels = str | Sequence[str]

NO_AREA = "neither"
"""The ``aoi`` of a sample that was tracked, but on no area of interest."""
LOST_LABELS = frozenset({"lost", "trackloss", "track loss", "track_loss", "blink"} | (MISSING - {""}))
"""These always mean lost tracking."""
KNOWN_AREAS = frozenset({"animate", "inanimate", "static", "periodic", "noise"})
"""These always mean an area. The last three are in the simulated room."""

_FLAGS = (
    dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), 1)
    | dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), 0)
    | dict.fromkeys((*MISSING, ".", "-1"), -1)
)


def _set_of(labels: Labels | None) -> set[str]:
    if labels is None:
        return set()
    return {plain(label) for label in (labels if isinstance(labels, list | tuple | set) else [labels])}


def counted(labels: pd.Series, most: int = 20) -> str:
    """Each label with its number of rows, the commonest first."""
    counts = labels.value_counts().loc[lambda count: count > 0]
    shown = [f"{listed([label])} ({count:,})" for label, count in counts.iloc[:most].items()]
    return ", ".join(shown) + (", …" if len(counts) > most else "")


def flags(table: Table, column: pd.Series, heading: str) -> np.ndarray:
    """A true/false column as 1 and 0, with −1 where it says neither."""
    for label in column.cat.categories:
        if plain(label) not in _FLAGS and (found := column == label).any():
            raise table.error(f"{listed([label])} in column {heading!r} is not true or false", found.idxmax())
    return np.array([_FLAGS.get(plain(label), -1) for label in column.cat.categories], np.int8)[column.cat.codes]


def area_hit(table: Table, rows: pd.Index, hits: Mapping[str, np.ndarray], unsaid: str) -> pd.Categorical[str]:
    """One column of labels from each area's :func:`flags`. A row where none is true or false gets ``unsaid``."""
    names = list(dict.fromkeys([unsaid, NO_AREA, *hits]))
    codes = np.zeros(len(rows), np.int32)
    for hit in hits.values():
        codes[hit == 0] = names.index(NO_AREA)
    for name, hit in hits.items():
        for at in np.flatnonzero((hit == 1) & (codes > names.index(NO_AREA)))[:1]:
            cause = f"gaze is on both {names[codes[at]]!r} and {name!r}"
            raise table.error(f"{cause}. Choose areas that do not overlap, with aoi=[…]", rows[at])
        codes[hit == 1] = names.index(name)
    return pd.Categorical.from_codes(codes, pd.Index(names))


def place_labels(samples: Samples, lost: Labels | None, neither: Labels | None) -> None:
    """Turn lost tracking into NaN and gaze on no area into "neither". A column ``lost_column`` flags more loss."""
    frame, labels = samples.frame, samples.frame["aoi"]
    frame.attrs["labels"] = tuple(labels.unique())  # as the file has them
    meanings = dict.fromkeys(LOST_LABELS) | dict.fromkeys({"", NO_AREA} | _set_of(neither), NO_AREA)
    meanings |= dict.fromkeys(_set_of(lost))
    frame["aoi"] = relabelled(labels, lambda label: meanings.get(plain(label), label))
    if "lost_column" in frame:
        frame["aoi"] = frame["aoi"].mask(frame["lost_column"])
    elif "" not in _set_of(lost) | _set_of(neither) and frame["aoi"].notna().all() and (labels == "").any():
        cause = "an empty area may be lost tracking or gaze on no area, and nothing else here marks lost tracking"
        advice = "Give lost='' or neither='', or name a column that flags loss with lost_column="
        raise samples.error(int((labels == "").argmax()), f"{cause}. Rows: {counted(labels)}. {advice}")


@dataclass(frozen=True)
class Areas:
    """The areas of interest on the screen, and which of them are animate."""

    names: tuple[str, ...]
    animate: tuple[bool, ...]

    @property
    def chance(self) -> float:
        """The animate share of looks at any area, for someone who looks at every area equally."""
        return sum(self.animate) / len(self.names)

    def codes(self, recording: pd.DataFrame) -> np.ndarray:
        """Each row as the place of its area in ``names``, or ``NEITHER`` or ``LOST``."""
        codes, labels = pd.factorize(recording["aoi"])
        place = {plain(name): index for index, name in enumerate(self.names)} | {NO_AREA: NEITHER}
        return np.array([*(place[plain(label)] for label in labels), LOST], np.int32)[codes]


def find_areas(recording: pd.DataFrame, animate: Labels = "animate", others: Labels | None = None) -> Areas:
    """The areas named ``animate`` and ``others``. A label that is not known to be an area is an error.

    Without ``others``, those known are ``KNOWN_AREAS`` and the ones that the file itself calls areas, which the reader
    leaves in ``recording.attrs["areas"]``.
    """
    seen = {plain(label): label for label in recording["aoi"].dropna().unique() if label != NO_AREA}
    chosen, declared = _set_of(animate), _set_of(recording.attrs.get("areas"))
    missing = chosen - set(seen) - declared
    if not chosen or (others is None and missing):
        found = counted(recording["aoi"])
        raise RecordingError(f"No area is called {listed(sorted(missing))}. Rows: {found}. Name it with animate=.")
    named = chosen | (set(seen) & (KNOWN_AREAS | declared) if others is None else _set_of(others))
    if unknown := sorted(set(seen) - named):
        cause = f"{listed(seen[label] for label in unknown)} is in neither animate= nor others="
        advice = "List the other areas in others=, and give read_gaze the rest as lost= or neither="
        if set(seen) <= set(_FLAGS):
            advice += ". If each area has a true/false column, give read_gaze their headings as aoi=[…]"
        raise RecordingError(f"{cause}, and is not taken for an area. Rows: {counted(recording['aoi'])}. {advice}.")
    keys = sorted(named, key=lambda key: (key not in chosen, key))
    return Areas(tuple(seen.get(key, key) for key in keys), tuple(key in chosen for key in keys))
