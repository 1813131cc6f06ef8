"""Writing and reading the records. Each holds a table, and the settings, versions and hardware that made it."""

import json
import platform
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from llvmlite.binding import get_host_cpu_name

from infantbook.published_scale import lives
from infantlib.running.chunks import Cohort
from infantlib.running.files import write_whole
from infantlib.running.fingerprint import versions
from infantlib.settings import SettingError, describe, unknown_name

FOLDER = Path(__file__).parent
COMMAND = "python -m infantbook.published_scale"


@dataclass(frozen=True)
class Recipe:
    """How a record is made, and the observers whose settings it depends on."""

    table: Callable[[str], pd.DataFrame]
    """Takes a device."""
    cohorts: Callable[[], Sequence[Cohort]]


RECIPES = {
    "lives": Recipe(lives.testing, lives.TEST.cohorts),
    "tuning": Recipe(lives.tuning, lambda: [attempt.cohort() for attempt in lives.ATTEMPTS]),
}


@dataclass(frozen=True)
class StoredRuns:
    command: str
    hardware: str
    versions: dict[str, str]
    table: pd.DataFrame


def read(name: str, folder: Path = FOLDER) -> StoredRuns:
    """One of the records. It is refused if a setting that made it has changed since."""
    if name not in RECIPES:
        raise unknown_name("record", name, RECIPES)
    stored, now = json.loads((folder / f"{name}.json").read_bytes()), settings(RECIPES[name].cohorts())
    for setting, old in stored.pop("settings").items():
        if old != now.get(setting):
            was, new = (", ".join(map(str, values)) for values in (old, now.get(setting, ["gone"])))
            raise SettingError(
                f"The stored record {name!r} is out of date: {setting} was {was} and is {new}. "
                f"Remake it: {stored['command']}"
            )
    table = pd.DataFrame(stored.pop("rows"), columns=stored.pop("columns"))
    return StoredRuns(**stored, table=table)


def remake(name: str, device: str = "cpu", folder: Path = FOLDER) -> None:
    """Simulate a record's runs, and store them."""
    table = RECIPES[name].table(device)
    command = f"{COMMAND} {name}" + f" --device {device}" * (device != "cpu")
    write(name, StoredRuns(command, hardware(device), versions(), table), folder)


def write(name: str, made: StoredRuns, folder: Path = FOLDER) -> None:
    fields = vars(made) | {"settings": settings(RECIPES[name].cohorts()), "columns": list(made.table)}
    head = "".join(f' "{key}": {json.dumps(value)},\n' for key, value in fields.items() if key != "table")
    rows = json.loads(made.table.to_json(orient="values", double_precision=6))
    lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    write_whole(folder / f"{name}.json", f'{{\n{head} "rows": [\n{lines}\n]}}\n'.encode())


def hardware(device: str) -> str:
    processor = f"{platform.machine()} processor ({get_host_cpu_name()})"
    return f"{torch.cuda.get_device_name()} with an {processor}" if device == "cuda" else processor


def settings(cohorts: Sequence[Cohort]) -> dict[str, list[Any]]:
    """Under each setting's dotted name, the values that it takes among some cohorts."""
    found: dict[str, list[Any]] = defaultdict(list)
    for cohort in cohorts:
        for name, value in _flat(describe(cohort.settings) | {"seeds": cohort.size, **cohort.labels}):
            if value not in found[name]:
                found[name].append(value)
    return dict(found)


def _flat(value: Any, place: str = "") -> Iterator[tuple[str, Any]]:
    """What a class is called changes no number, so it is left out."""
    if not isinstance(value, dict | list):
        yield place, value
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if key != "class":
            yield from _flat(item, f"{place}.{key}".removeprefix("."))
