"""The parameters of the chapter on a lab's own recordings, and the reading that they ask for."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from infantbook.options import Options
from infantbook.recordings import command_line, opening
from infantbook.recordings.command_line import EMPTY, NO_COLUMN
from infantlib.fitting import FEWEST_SIMULATIONS, MOST_SIMULATIONS, SIMULATIONS
from infantlib.pacifier.effects import groups_in
from infantlib.recordings.areas import LOST_LABELS, find_areas
from infantlib.recordings.files import open_tables
from infantlib.recordings.gaze import read_gaze
from infantlib.recordings.groups import FEWEST_PEOPLE, with_group
from infantlib.recordings.pressure import Count, read_pressure, recorded_sessions
from infantlib.recordings.tables import RecordingError, listed, plain
from infantlib.settings import SettingError, setting

_READERS: dict[str, Callable[..., pd.DataFrame]] = {"pressure": read_pressure, "gaze": read_gaze}
_TO_READ = {
    kind: {"phase_labels" if name == "phases" else name for name in inspect.signature(reader).parameters} - {"path"}
    for kind, reader in _READERS.items()
}
_TO_MEASURE = {
    "pressure": {"threshold_psi", "count", "fit", "simulations"},
    "gaze": {"animate", "others", "window_seconds"},
}
Texts = tuple[str, ...]


class YourData(Options):
    """A lab's own recordings: which files, how to read them, and what to show."""

    name = "your_data"
    sizes = {"quick": {"simulations": FEWEST_SIMULATIONS}, "published": {"simulations": SIMULATIONS}}  # noqa: RUF012

    path: Texts = setting((), "The files, in whose names * stands for anything. Without any, the simulated examples.")
    individuals: bool = setting(False, "Also show each person's name and measures, and groups of one or two.")
    format: str = setting("", "A maker's export: tobii-pro-lab, eyelink-samples, labchart or acqknowledge.")
    time: str = setting("time", "Heading of the time column.")
    time_unit: str = setting("", "Unit of time, unless its heading has it: s, ms, us, min or h.")
    group: str = setting("", "Heading of the group column, or (none). One called group is found by itself.")
    compare: Texts = setting((), "The two groups to compare. By default the first two.")
    decimal: str = setting("", "The decimal mark, where the file leaves it in doubt.")
    encoding: str = setting("", "The file's encoding, if it is not Unicode.")
    sheet: str = setting("", "The sheet, if several in a workbook have these columns.")

    infant: str = setting("infant", "Pressure: heading of the names, or (none) if each file is one infant.")
    pressure: str = setting("pressure", "Pressure: heading of its column, or its channel.")
    unit: str = setting("", "Pressure: its unit, unless its heading has it: psi, kPa, cmH2O or mmHg.")
    suction: Literal["positive", "negative"] | None = setting(None, "Pressure: the sign that a suck has in the file.")
    phase: str = setting("phase", "Pressure: heading of the phase column.")
    phase_labels: Texts = setting((), "Pressure: your labels and their meanings, such as quiet:baseline,pause:skip.")
    schedule: Texts = setting((), "Pressure: phases and their seconds, such as baseline:90,analog:90,skip:inf.")
    threshold_psi: float | None = setting(None, "Pressure: what made a sound. By default the file's, or 0.1.", gt=0)
    count: Count = setting("time", "Pressure: count by time or by sucks.")
    fit: bool = setting(True, "Pressure: fit the self-supervised model to the recording.")
    simulations: int = setting(
        5000, "Simulated infants that a fit learns from.", ge=FEWEST_SIMULATIONS, le=MOST_SIMULATIONS
    )

    participant: str = setting("participant", "Gaze: heading of the names, or (none) if each file is one person.")
    trial: str = setting("", "Gaze: heading of the trial column, or (none). One called trial is found by itself.")
    repeated_trials: bool = setting(False, "Gaze: a trial's name that returns begins a new trial.")
    aoi: Texts = setting(("aoi",), "Gaze: heading of the areas' column, or of a true/false column for each area.")
    animate: Texts = setting(("animate",), "Gaze: labels of the animate areas.")
    others: Texts = setting((), "Gaze: labels of the other areas.")
    lost: Texts = setting((), "Gaze: your labels for lost tracking. (empty) is an empty cell.")
    neither: Texts = setting((), "Gaze: your labels for gaze on no area. (empty) is an empty cell.")
    lost_column: str = setting("", "Gaze: heading of a column that is true where tracking was lost.")
    end: str = setting("", "Gaze, with a row for each look: heading of its end.")
    duration: str = setting("", "Gaze, with a row for each look: heading of its length.")
    window_seconds: float | None = setting(None, "Gaze: a window's length. By default a tenth of a trial.", gt=0)

    @classmethod
    def _completed(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Empty text, an empty list and a length of 0 all stand for the default."""
        given = {}
        for name, value in values.items():
            kind: Any = cls.model_fields[name].annotation if name in cls.model_fields else None
            value = os.fspath(value) if isinstance(value, Path) else value
            if value in ("", [], ()) or (kind == float | None and value in (0, "0")):
                continue
            if name == "path" and isinstance(value, str) and os.path.isfile(os.path.expanduser(value)):
                value = [value]  # whatever commas and brackets its name has
            convert = {Texts: command_line.as_labels, str: command_line.as_text}.get(kind)
            if (value := convert(value) if convert else value) != []:
                given[name] = value
        return super()._completed(given)

    @property
    def fewest(self) -> int:
        """The fewest people behind any value that is shown."""
        return 1 if self.individuals else FEWEST_PEOPLE

    @property
    def areas(self) -> dict[str, Any]:
        """The arguments that the measures of gaze take."""
        return {"animate": self.animate, "others": self.others or None}

    def pair(self, measures: pd.DataFrame) -> tuple[str, ...]:
        """The two of this table's groups that are compared, or none."""
        groups = {plain(name): name for name in groups_in(measures, "group")}
        chosen = [groups[plain(name)] for name in self.compare if plain(name) in groups]
        if not chosen and not (self.compare and self.path):  # the two examples have different groups
            chosen = list(groups.values())[:2]
        return tuple(chosen) if len(chosen) == 2 else ()

    def files(self) -> dict[str, list[str]]:
        return {"path": list(map(str, opening.matching(self.path)))} if self.path else {}

    def try_out(self) -> None:
        if self.changed() and "pressure" in (recordings := self.read()):
            recorded_sessions(recordings["pressure"], threshold=self.threshold_psi)

    def read(self) -> dict[str, pd.DataFrame]:
        """A ``"pressure"`` recording, a ``"gaze"`` recording, or both. Each has a ``group`` column."""
        try:
            if self.path:
                recordings = self._read(opening.matching(self.path))
            else:
                self._refuse(_TO_READ["pressure"] | _TO_READ["gaze"], "describes a file, and no path is given")
                recordings = self._read([opening.example("pressure")]) | self._read([opening.example("gaze")])
            self._check_labels(recordings)
        except RecordingError as error:
            raise RecordingError(command_line.reworded(str(error)) + self._typo()) from None
        self._check_groups(recordings)
        return recordings

    def pilot(self) -> pd.DataFrame:
        """The recording of pressure, or the simulated example if the files have none."""
        recordings = self.read()
        return recordings["pressure"] if "pressure" in recordings else YourData().pilot()

    def _read(self, files: list[Path]) -> dict[str, pd.DataFrame]:
        table = next(open_tables(files, self.encoding or None, self.sheet or None))
        if self.sheet and not any(header.sheet for header in table.top_rows):
            raise table.error(f"sheet is {self.sheet!r}, but this is no workbook")
        one_heading = len(self.aoi) == 1 or table.has(",".join(self.aoi))
        aoi = ",".join(self.aoi) if one_heading else list(self.aoi)
        kinds = opening.kinds_in(table, self.format, self.pressure, aoi if isinstance(aoi, str) else aoi[0])
        for absent in _READERS.keys() - kinds if self.path else ():
            idle = (_TO_READ[absent] | _TO_MEASURE[absent]) - _TO_READ[kinds[0]]
            self._refuse(idle, f"is for a recording of {absent}, and no such column is in {table.name}")

        arguments: dict[str, Any] = {name: None if x == NO_COLUMN else x for name, x in self.changed().items()}
        if not self.format:
            arguments = {name: name if table.has(name) else None for name in ("group", "trial")} | arguments
        arguments |= {name: ["" if x == EMPTY else x for x in getattr(self, name)] for name in ("lost", "neither")}
        arguments |= {"aoi": aoi, "schedule": command_line.phase_schedule(self.schedule) or None}
        recordings = {}
        for kind in kinds:
            own = {name: x for name, x in arguments.items() if name in _TO_READ[kind] - {"phase_labels"}}
            own |= {"phases": command_line.phase_meanings(self.phase_labels)} if kind == "pressure" else {}
            recordings[kind] = with_group(_READERS[kind](files, **own))
        return recordings

    def _refuse(self, names: set[str], reason: str) -> None:
        for name, value in self.changed().items():
            if name in names:
                shown = listed(value if isinstance(value, tuple) else [value])
                raise SettingError(f"{name} = {shown} {reason}.{self._typo()}")

    def _typo(self) -> str:
        return " Did you mean 'infants', the number that is simulated?" if self.infant.isdecimal() else ""

    def _check_labels(self, recordings: dict[str, pd.DataFrame]) -> None:
        """Refuse a label that is not placed, and a list of labels of which the files have none."""
        lists: dict[str, dict[str, Any]] = {
            "pressure": {"phase_labels": command_line.phase_meanings(self.phase_labels)},
            "gaze": {name: getattr(self, name) for name in ("animate", "others", "lost", "neither")},
        }
        for kind, recording in recordings.items():
            found = [*recording.attrs["labels"], *recording.attrs.get("areas", ())]
            for name, labels in lists[kind].items():
                if labels and not set(map(plain, labels)) & {*map(plain, found), *LOST_LABELS, "", EMPTY}:
                    cause = f"{name} = {listed(labels)}, but no row has that label"
                    raise RecordingError(f"{cause}. Found: {listed(dict.fromkeys(found))}. Name yours with {name}=.")
        if "gaze" in recordings:
            find_areas(recordings["gaze"], **self.areas)

    def _check_groups(self, recordings: dict[str, pd.DataFrame]) -> None:
        people = [recording.drop_duplicates(recording.columns[0]) for recording in recordings.values()]
        large = [own[own.groupby("group")["group"].transform("size") >= self.fewest] for own in people]
        chosen = set(map(plain, self.compare))
        possible = len(chosen) == len(self.compare) == 2 and any(chosen <= {*map(plain, x["group"])} for x in large)
        if self.compare and not possible:
            names = listed(dict.fromkeys(pd.concat(large)["group"])) or "none"
            raise SettingError(
                f"compare = {listed(self.compare)}. Allowed: two groups of {self.fewest} or more. Found: {names}."
            )
