"""The long search, which is run once and stored. ``python -m infantbook.beyond.long_search`` remakes its record."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from infantbook.beyond import probe
from infantbook.beyond.rooms import Display
from infantbook.beyond.varied import RoomSearch
from infantlib.running.files import replacing
from infantlib.running.fingerprint import versions
from infantlib.settings import SettingError

RECORD = Path(__file__).with_name("long-search.json")
COMMAND = "python -m infantbook.beyond.long_search"
SETTINGS: dict[str, Any] = {"scale": "standard", "seed": 100, "trials": 48, "search_learners": 40}


def provenance(path: Path = RECORD) -> dict[str, Any]:
    """The command, settings, versions and models that made the stored search."""
    return {name: value for name, value in json.loads(path.read_bytes()).items() if name != "trials"}


def trials(path: Path = RECORD) -> pd.DataFrame:
    """The stored search, as :func:`infantbook.beyond.search.search` returned it. It is refused if out of date."""
    record = json.loads(path.read_bytes())
    study = RoomSearch(**SETTINGS | record["settings"])
    if difference := probe.difference(record["fingerprint"], probe.fingerprint(study.searched(), study.seed)):
        raise SettingError(f"The stored long search was made with other models: {difference}. Remake it: {COMMAND}")
    table = pd.DataFrame(record["trials"])
    return table.assign(display=table["display"].map(Display.from_records))


def remake(path: Path = RECORD, **changes: Any) -> None:
    """Run the search, and write its record."""
    study = RoomSearch(**SETTINGS | changes)
    table = study.search()
    table = table.assign(display=table["display"].map(Display.records), score=table["score"].round(4))
    names = ("seed", "trials", "search_learners", "early_steps", "steps", "behaviours")
    record = {
        "command": COMMAND,
        "settings": {name: getattr(study, name) for name in names},
        "versions": versions() | {name: version(name) for name in ("optuna", "scikit-learn")},
        "fingerprint": probe.fingerprint(study.searched(), study.seed),
    }
    head = "".join(f' "{name}": {json.dumps(value)},\n' for name, value in record.items())
    rows = ",\n".join(f"  {json.dumps(row)}" for row in table.to_dict("records"))  # a line for each trial
    with replacing(path) as scratch:
        scratch.write_text(f'{{\n{head} "trials": [\n{rows}\n]}}\n', encoding="utf-8")


if __name__ == "__main__":
    remake()
