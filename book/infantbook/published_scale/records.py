"""Writing and reading the records. Each holds a table, and the settings, versions and hardware that made it."""

import json
import platform
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from joblib import Parallel, delayed
from llvmlite.binding import get_host_cpu_name

from infantbook.published_scale import devices, lives
from infantlib.running import cache
from infantlib.running.chunks import Cohort
from infantlib.running.files import write_whole
from infantlib.running.fingerprint import versions
from infantlib.running.runner import check_device
from infantlib.running.workers import available_workers
from infantlib.settings import SettingError, describe, unknown_name

FOLDER = Path(__file__).parent
COMMAND = "python -m infantbook.published_scale"
GPU_PROCESSES = 5


@dataclass(frozen=True)
class Recipe:
    """How a record is made, and the observers whose settings it depends on."""

    parts: Sequence[Callable[[str], pd.DataFrame]]
    """Each takes a device, and gives some of the record's rows."""
    cohorts: Callable[[], Sequence[Cohort]]
    device: str = "cuda"

    def table(self, device: str) -> pd.DataFrame:
        """A GPU is shared by a few processes, since one leaves it idle. On the CPU a study uses every core itself."""
        processes = min(len(self.parts), GPU_PROCESSES, available_workers()) if device == "cuda" else 1
        return pd.concat(Parallel(processes)(delayed(part)(device) for part in self.parts))


RECIPES = {
    "lives": Recipe([partial(lives.tested, signal) for signal in lives.TEST.signals], lives.TEST.cohorts),
    "tuning": Recipe(
        [each.table for each in lives.ATTEMPTS],
        lambda: [cohort for each in lives.ATTEMPTS for cohort in each.cohorts()],
    ),
    "gpu": Recipe([devices.timings], devices.PUBLISHED_SIZES.cohorts),
    "cpu": Recipe([devices.timings], devices.PUBLISHED_SIZES.cohorts, "cpu"),
}


@dataclass(frozen=True)
class StoredRuns:
    """``seconds`` is the wall time of the whole command, unless it was asked to reuse earlier runs."""

    command: str
    hardware: str
    versions: dict[str, str]
    seconds: float | None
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


def remake(name: str, device: str | None = None, folder: Path = FOLDER) -> None:
    """Simulate a record's runs, on its usual device unless another is given, and store them."""
    recipe, start = RECIPES[name], time.perf_counter()
    device = device or recipe.device
    check_device(device)
    table = recipe.table(device)
    made = StoredRuns(
        f"{COMMAND} {name}" + f" --device {device}" * (device != recipe.device),
        hardware(device),
        versions(),
        None if cache.reuse_requested() else round(time.perf_counter() - start),
        table,
    )
    write(name, made, folder)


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
    found = defaultdict(list)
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
