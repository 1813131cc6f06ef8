"""A whole book's parameter file: checked once, then shared out among the chapters."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from infantbook.pages import cells, tables
from infantbook.parameters import Parameters, field_names
from infantlib.settings import SettingError
from infantlib.study import Study


class Edition:
    """The parameters of one build. ``declared`` holds the defaults in each chapter's parameters cell."""

    def __init__(self, values: Mapping[str, Any], declared: Iterable[Mapping[str, Any]]) -> None:
        self.studies: tuple[type[Study], ...] = ()
        if values:
            from infantbook.catalogue import STUDIES  # slow, and needless for the default book

            self.studies = STUDIES
        fields = field_names(self.studies)
        own = [(name, default) for defaults in declared for name, default in defaults.items() if name not in fields]
        self.parameters = Parameters(values)
        self.parameters.check(self.studies, list(dict.fromkeys([*fields, *dict(own)])))
        self.changed = self.parameters.changed(self.studies)
        for name, default in own:
            if name in self.parameters.flat and cells.like(default, name, values[name]) != default:
                self.changed[name] = values[name]

    def for_chapter(self, declared: Iterable[str]) -> dict[str, Any]:
        """What papermill gives a chapter. A flat key that it does not list travels in sections."""
        flat = self.parameters.flat | {"scale": self.parameters.scale, "seed": self.parameters.seed}
        listed = {name: flat[name] for name in declared if name in flat}
        sections = {
            study.name: {
                name: value
                for name, value in self.parameters.overrides(study).items()
                if name not in listed or value != listed[name]
            }
            for study in self.studies
        }
        return listed | {name: section for name, section in sections.items() if section}

    def stamp(self) -> str:
        return tables.stamp(self.parameters.scale, self.parameters.seed, self.changed)


def read_file(path: Path) -> dict[str, Any]:
    """The mapping in a YAML parameter file."""
    try:
        values = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise SettingError(f"Cannot read the parameter file {path}: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict | None):
        raise SettingError(f"The parameter file {path} must hold 'name: value' pairs.")
    return values or {}
