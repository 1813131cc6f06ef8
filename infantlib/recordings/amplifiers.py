"""Amplifiers' text exports as the common table: ``phase, time, pressure``, in seconds and psi.

Each function takes the name of the pressure channel, or None for the only one in a unit of pressure. Time is counted
from the sampling interval, since the column of times is optional, rounded and in a unit of the user's choice.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice

import numpy as np
import pandas as pd

from infantlib.recordings.columns import Numbers, unit_factor
from infantlib.recordings.files import Source, in_blocks
from infantlib.recordings.tables import listed, plain
from infantlib.recordings.units import PSI_PER_UNIT, SECONDS_PER, usual_spelling

Lines = Iterator[tuple[int, str]]
"""Lines of text with their numbers."""


def _interval(source: Source, text: str) -> float:
    """The seconds in "0.1 s" or "100 msec/sample"."""
    match = re.match(r"(\d+(?:[.,]\d+)?(?:e-?\d+)?) ?([a-zμ]+)", plain(text))
    if not match or usual_spelling(match[2]) not in SECONDS_PER:
        raise source.error(f"the sampling interval {listed([text])} is not a time")
    return float(match[1].replace(",", ".")) * SECONDS_PER[usual_spelling(match[2])]


def _channel(
    source: Source, names: Sequence[str], units: Sequence[str], wanted: str | None, unit: str | None
) -> tuple[int, float]:
    """The place of the pressure channel, and its factor to psi."""
    units = [usual_spelling(plain(each)) for each in units]
    places = [place for place, name in enumerate(names) if plain(name) == plain(wanted or "pressure")]
    if not places and not wanted:
        places = [place for place, each in enumerate(units) if each in PSI_PER_UNIT or len(names) == 1]
    if len(places) != 1:
        raise source.error(f"the channels are {listed(names)}. Name the pacifier's with pressure=")
    return places[0], unit_factor(source, "unit", unit, units[places[0]] or None, PSI_PER_UNIT)


def _read_channel(source: Source, lines: Lines, names: Sequence[str], place: int) -> pd.Series:
    """One channel's numbers, by line. The channels are the last cells of a line, after any date and time."""
    first = next(lines, None)
    if first is None:
        raise source.error("there are no samples under the header")
    separator = next((mark for mark in "\t;," if mark in first[1]), None)
    cells = first[1].partition("#")[0].rstrip(f" \r\n{separator or ''}").split(separator)
    column = max(len(cells) - len(names), 0) + place
    numbers, rows, values = Numbers(source), [], []
    for block in in_blocks(chain([first], lines)):
        split = [line.split(separator) for _, line in block]
        if min(map(len, split)) <= column:
            short = next(row for (row, _), cells in zip(block, split, strict=True) if len(cells) <= column)
            raise source.error(f"this row ends before the channel {names[place]!r}", short)
        rows.append(np.array([row for row, _ in block]))
        values.append(numbers.read([cells[column] for cells in split], rows[-1], names[place]))
    numbers.check_marks(",")  # these programs never separate thousands with a point
    return pd.Series(np.concatenate(values), np.concatenate(rows))


def labchart(source: Source, channel: str | None, unit: str | None) -> pd.DataFrame:
    """A text export with its block headers. Blocks are joined end to end, and each comment starts a phase."""
    comments = {0: ""}

    def noting_comments(lines: Lines) -> Lines:
        for row, line in lines:
            if "#" in line:
                comments[row] = re.split(r"#(?:\*|-?\d+)", line)[-1].strip()
            yield row, line

    blocks, start = [], 0.0
    settings: dict[str, list[str]] = {}
    with source.text() as file:
        lines = ((row, line) for row, line in enumerate(file, 1) if not line.isspace())
        for is_header, part in groupby(lines, key=lambda line: line[1][0].isalpha() and "=" in line[1]):
            if is_header:
                pairs = (line.partition("=") for _, line in part)
                settings = {key: values.strip().split("\t") for key, _, values in pairs}
                continue
            if not {"Interval", "ChannelTitle"} <= set(settings):
                raise source.error("'Interval=' and 'ChannelTitle=' are not above the samples. Export the block header")
            names, interval = settings["ChannelTitle"], _interval(source, settings["Interval"][0])
            converted, ranges = (settings.get(key, []) + ["*"] * len(names) for key in ("UnitName", "Range"))
            units = [ranges[i].rpartition(" ")[2] if converted[i] == "*" else converted[i] for i in range(len(names))]
            place, to_psi = _channel(source, names, units, channel, unit)
            pressure = _read_channel(source, noting_comments(part), names, place) * to_psi
            blocks.append(pd.DataFrame({"time": start + np.arange(len(pressure)) * interval, "pressure": pressure}))
            start += len(pressure) * interval
    if not blocks:
        raise source.error("there are no samples")
    frame = pd.concat(blocks)
    if len(comments) > 1:
        latest = np.searchsorted(list(comments), frame.index, side="right") - 1
        frame["phase"] = pd.Categorical(list(comments.values()))[latest].remove_unused_categories()
    return frame


def acqknowledge(source: Source, channel: str | None, unit: str | None) -> pd.DataFrame:
    """A text export with its header: the interval, then each channel's name and unit. It names no phases."""
    with source.text() as file:
        lines: Lines = enumerate(file, 1)
        rate = next((line for _, line in islice(lines, 20) if "/sample" in line), None)
        count = re.match(r"(\d+) channel", next(lines, (0, ""))[1])
        if not rate or not count:
            raise source.error("no lines such as '1 msec/sample' and '2 channels' are at the top. Export the header")
        described = [line.strip(" \t\r\n,;") for _, line in islice(lines, 2 * int(count[1]))]
        names, units = described[::2], described[1::2]
        below = list(islice(lines, 2))
        if not below or not re.search(r"\bCH\d", below[0][1]):  # else these two give headings and numbers of samples
            lines = chain(below, lines)
        if len(units) < int(count[1]):
            raise source.error("the file ends among the channels' names")
        place, to_psi = _channel(source, names, units, channel, unit)
        pressure = _read_channel(source, (line for line in lines if not line[1].isspace()), names, place) * to_psi
    return pd.DataFrame({"time": np.arange(len(pressure)) * _interval(source, rate), "pressure": pressure})


FORMATS = {"labchart": labchart, "acqknowledge": acqknowledge}
