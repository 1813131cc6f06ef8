"""The long search, which is run once and stored. ``python -m infantlib.beyond.long_search`` remakes its record."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from infantlib.beyond.rooms import Display
from infantlib.running.fingerprint import versions

RECORD = files("infantlib.beyond") / "long-search.json"
SETTINGS: dict[str, Any] = {"scale": "standard", "seed": 100, "trials": 48, "search_learners": 40}


def provenance() -> dict[str, Any]:
    """The command, settings and versions that made the stored search."""
    return {name: value for name, value in json.loads(RECORD.read_bytes()).items() if name != "trials"}


def trials() -> pd.DataFrame:
    """The stored search, as :func:`infantlib.beyond.search.search` returned it."""
    table = pd.DataFrame(json.loads(RECORD.read_bytes())["trials"])
    return table.assign(display=table["display"].map(Display.from_records))


def remake(path: Path, **changes: Any) -> None:
    """Run the search, and write its record."""
    from importlib.metadata import version

    from infantlib.beyond.studies import StimulusSearch  # which reads the record

    study = StimulusSearch(**SETTINGS | changes)
    table = study.search()
    table = table.assign(display=table["display"].map(Display.records), score=table["score"].round(4))
    names = ("seed", "trials", "search_learners", "early_steps", "steps", "behaviours")
    record = {
        "command": "python -m infantlib.beyond.long_search",
        "settings": {name: getattr(study, name) for name in names},
        "versions": versions() | {name: version(name) for name in ("optuna", "scikit-learn")},
    }
    rows = ",\n".join(f"  {json.dumps(row)}" for row in table.to_dict("records"))  # a line for each trial
    path.write_text(f'{json.dumps(record)[:-1]},\n "trials": [\n{rows}\n]}}\n', encoding="utf-8")


if __name__ == "__main__":
    remake(Path(str(RECORD)))
