"""Eye trackers' exports as the common table: ``participant, trial, time, aoi``, in seconds.

Each function takes the headings that the user named, which replace the format's own, and None for a column to do
without.
"""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from infantlib.recordings.areas import NO_AREA, Labels, area_hit, flags
from infantlib.recordings.columns import Kind, read_in_seconds, require
from infantlib.recordings.samples import relabelled
from infantlib.recordings.tables import Table, listed, plain
from infantlib.recordings.trials import number_repeats

Named = Mapping[str, str | None]

_TOBII_AREA = re.compile(r"AOI hit \[(?:.*? - )?(.+)\]", re.IGNORECASE)
_SLOWEST_MILLISECONDS = 200
"""Tobii's trackers sample at 30 to 1,200 Hz, so a longer step than this is in microseconds."""


def _headings(own: Mapping[str, str], named: Named) -> dict[str, str]:
    return {column: heading for column, heading in {**own, **named}.items() if heading}


def tobii_pro_lab(table: Table, named: Named, aoi: Labels | None, time_unit: str | None) -> pd.DataFrame:
    """A data export. Each showing of a stimulus that has areas is a trial, and "EyesNotFound" is lost."""
    own = {"participant": "Participant name", "trial": "Presented Stimulus name", "time": "Recording timestamp"}
    headings = _headings(own | {"eye movement": "Eye movement type"}, named)
    header = table.header(headings)
    areas = {cell: match[1].strip() for cell in header.cells if (match := _TOBII_AREA.fullmatch(cell.strip()))}
    wanted = {plain(name) for name in ([aoi] if isinstance(aoi, str) else aoi or areas.values())}
    if not wanted or wanted - set(map(plain, areas.values())):
        cause = f"the 'AOI hit' columns are for {listed(dict.fromkeys(areas.values())) or 'no area'}"
        raise table.error(f"{cause}. Export them with the data, and choose among them with aoi=[…]", header.row)
    areas = {cell: name for cell, name in areas.items() if plain(name) in wanted}
    extra = {name: name for name in (*areas, "Sensor", "Event") if header.places(name)}
    unstated = not time_unit and not header.unit(headings["time"])
    frame = read_in_seconds(table, header, headings | extra, "ms" if unstated else time_unit, {})

    if "Sensor" in frame:
        frame = frame[relabelled(frame["Sensor"], plain) == "eye tracker"]
    elif "Event" in frame:
        frame = frame[frame["Event"] == ""]
    if unstated and frame["time"].diff().median() > _SLOWEST_MILLISECONDS / 1000:
        frame = frame.assign(time=frame["time"] / 1000)
    hits: dict[str, np.ndarray] = {}
    for cell, name in areas.items():  # areas of one name on several stimuli are one area
        hits[name] = np.maximum(hits.get(name, -1), flags(table, frame[cell], cell))
    on_screen = pd.Series(np.maximum.reduce(list(hits.values())) >= 0, frame.index)
    if not on_screen.any():
        raise table.error("no sample from the eye tracker has an active area of interest")
    frame = frame.assign(aoi=area_hit(table, frame.index, hits, NO_AREA))
    frame["aoi"] = frame["aoi"].cat.add_categories("lost")
    frame.loc[relabelled(frame["eye movement"], plain) == "eyesnotfound", "aoi"] = "lost"
    if "trial" in frame:
        shown = on_screen.groupby(frame["trial"], observed=True).transform("any") & (frame["trial"] != "")
        frame = frame.assign(trial=number_repeats(frame))[shown]
    require(table, frame, headings)
    frame.attrs["areas"] = tuple(hits)
    return frame.drop(columns=[*extra, "eye movement"])


def eyelink_samples(table: Table, named: Named, aoi: Labels | None, time_unit: str | None) -> pd.DataFrame:
    """Data Viewer's sample report. A sample is the right eye's, or the left's where the right is not tracked."""
    headings = _headings({"participant": "RECORDING_SESSION_LABEL", "trial": "TRIAL_INDEX", "time": "TIMESTAMP"}, named)
    header = table.header(headings)
    labels = {eye: f"{eye}_INTEREST_AREA_LABEL" for eye in ("RIGHT", "LEFT")}
    eyes = [eye for eye, label in labels.items() if header.places(label) and plain(aoi or label) == plain(label)]
    columns = [f"{eye}_{name}" for eye in eyes for name in ("INTEREST_AREA_LABEL", "GAZE_X", "IN_BLINK")]
    extra = {name: name for name in columns if header.places(name)}
    eyes = [eye for eye in eyes if {f"{eye}_GAZE_X", f"{eye}_IN_BLINK"} & set(extra)]
    if not eyes:
        needed = f"one of {listed(labels.values())}, which aoi= may choose, and that eye's GAZE_X or IN_BLINK"
        raise table.error(f"the report needs {needed}", header.row)
    kinds: dict[str, Kind] = {name: "filled" for name in extra if name.endswith("GAZE_X")}
    frame = read_in_seconds(table, header, headings | extra, time_unit or "ms", kinds)
    require(table, frame, headings)

    areas = dict.fromkeys(name for eye in eyes for name in frame[labels[eye]].cat.categories if name not in ("", "."))
    names = pd.Index(list(dict.fromkeys(["lost", NO_AREA, *areas])))
    codes = np.zeros(len(frame), np.int32)
    for eye in reversed(eyes):
        label, blink = frame[labels[eye]].cat, f"{eye}_IN_BLINK"
        tracked = np.asarray(frame.get(f"{eye}_GAZE_X", True))
        if blink in frame:
            tracked = tracked & (flags(table, frame[blink], blink) == 0)
        places = names.get_indexer(label.categories.where(label.categories.isin(areas), NO_AREA))
        codes = np.where(tracked, places[label.codes], codes)
    frame.attrs["areas"] = tuple(areas)
    return frame.drop(columns=list(extra)).assign(aoi=pd.Categorical.from_codes(codes, names))


FORMATS = {"tobii-pro-lab": tobii_pro_lab, "eyelink-samples": eyelink_samples}
