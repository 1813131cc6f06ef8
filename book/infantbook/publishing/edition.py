"""A whole book's parameter file: checked once, then shared out among the chapters."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from infantbook.options import Options
from infantbook.pages import stamps
from infantbook.parameters import Parameters, field_names
from infantlib.settings import SettingError
from infantlib.study import Scaled


class Edition:
    """The parameters of one build."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.sections: tuple[type[Scaled], ...] = ()
        if values:
            from infantbook.catalogue import SECTIONS  # slow, and needless for the default book

            self.sections = SECTIONS
        self.parameters = Parameters(values)
        self.parameters.check(self.sections, field_names(self.sections))
        for section in self.sections:
            if issubclass(section, Options):
                self.parameters.study(section).try_out()

    def for_chapter(self, declared: Iterable[str], code: str) -> dict[str, Any]:
        """What a chapter gets. A flat key that it does not list travels in sections.

        A chapter's own options go only to the ``code`` that names their class.
        """
        flat = self.parameters.flat | {"scale": self.parameters.scale, "seed": self.parameters.seed}
        listed = {name: flat[name] for name in declared if name in flat}
        sections = {
            section.name: {
                name: value
                for name, value in self.parameters.overrides(section).items()
                if name != "scale" and (name not in listed or value != listed[name])
            }
            for section in self.sections
            if not issubclass(section, Options) or section.__name__ in code
        }
        for section in self.sections:
            if issubclass(section, Options) and section.name in sections:
                sections[section.name] |= self.parameters.study(section).files()
        return listed | {name: section for name, section in sections.items() if section}

    def stamp(self) -> str:
        return stamps.stamp(self.parameters.scale, self.parameters.seed, self.parameters.changed(self.sections))


class _Unambiguous(yaml.SafeLoader):
    """Refuses what YAML would read as something that nobody meant."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        names = [key.value for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if key.value in names[:place]:
                raise yaml.YAMLError(f"{key.value!r} is given twice, again in line {key.start_mark.line + 1}.")
        return super().construct_mapping(node, deep)

    def construct_scalar(self, node: Any) -> Any:
        if node.tag.endswith((":int", ":float")) and re.fullmatch(r"[-+]?(0[\d_]+|.*:.*)", node.value):
            place = f"{node.value} in line {node.start_mark.line + 1}"
            raise yaml.YAMLError(f"{place} would be read in base 8 or 60. Write a plain number, or quote it as text.")
        return super().construct_scalar(node)


def read_file(path: Path) -> dict[str, Any]:
    """The mapping in a YAML parameter file."""
    try:
        values = yaml.load(path.read_bytes(), _Unambiguous)
    except (OSError, yaml.YAMLError) as error:
        raise SettingError(f"Cannot read the parameter file {path}: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict | None):
        raise SettingError(f"The parameter file {path} must hold 'name: value' pairs.")
    return values or {}
