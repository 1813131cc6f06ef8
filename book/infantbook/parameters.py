"""From a reader's parameters to configured studies."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from infantlib.settings import SettingError, Settings, unknown_name
from infantlib.study import Scaled, Study

PRIVATE = ("scheduler", "path", "sheet")
"""Parameters that tell of the user's machine, or may name a person. No page or download shows them."""


class Parameters:
    """The values of a parameter file or of a chapter's parameters cell.

    A flat key reaches every study with a field of that name. A section under a study's name reaches that study alone,
    and wins over a flat key. ``None`` stands for the default.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.sections = {name: value for name, value in values.items() if isinstance(value, dict)}
        self._flat_names = [name for name in values if name not in self.sections]
        self.flat = _given({name: values[name] for name in self._flat_names})
        common = Study(**{name: value for name, value in self.flat.items() if name in Study.model_fields})
        self.scale, self.seed = common.scale, common.seed

    def overrides(self, study: type[Scaled]) -> dict[str, Any]:
        """The values that reach one study."""
        section = self.sections.get(study.name, {})
        if "scale" in section:
            raise SettingError(f"{study.name}: scale is set for all studies at once. Move it out of the section.")
        if unknown := [name for name in section if name not in study.model_fields]:
            raise unknown_name(f"{study.name} parameter", unknown[0], study.model_fields)
        return {name: value for name, value in self.flat.items() if name in study.model_fields} | _given(section)

    def study[T: Scaled](self, study: type[T]) -> T:
        """A study, configured and checked."""
        values: dict[str, Any] = {**self.overrides(study), "scale": self.scale}
        return study(**values)

    def changed(self, studies: Iterable[type[Scaled]]) -> dict[str, Any]:
        """What differs from the defaults in these studies, under the name by which it was set."""
        changes: dict[str, Any] = {"seed": self.seed} if self.seed else {}
        for study in studies:
            section = _given(self.sections.get(study.name, {}))
            for name, value in self.study(study).changed().items():
                changes[f"{study.name}.{name}" if name.partition(".")[0] in section else name] = value
        return {name: value for name, value in changes.items() if name.rpartition(".")[2] not in PRIVATE}

    def check(self, studies: Collection[type[Scaled]], names: Collection[str]) -> None:
        """Refuse a flat key that is not among ``names``, a section for no study, and any value that a study refuses."""
        sections = [study.name for study in studies]
        for name in self.sections:
            if name not in sections:
                raise unknown_name("study", name, sections)
        for name in self._flat_names:
            if name not in names and name not in sections:
                raise unknown_name("parameter", name, names)
            if name not in names and name in self.flat:
                raise SettingError(f"{name} = {self.flat[name]!r}: a study's section holds 'name: value' pairs.")
        for study in studies:
            self.study(study)


def field_names(studies: Iterable[type[Scaled]]) -> list[str]:
    """Every parameter that any of these studies takes."""
    return list(dict.fromkeys([*Study.model_fields, *(name for study in studies for name in study.model_fields)]))


def public(values: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters and their sections, without the ``PRIVATE`` ones."""
    kept = {name: public(x) if isinstance(x, dict) else x for name, x in values.items() if name not in PRIVATE}
    return {name: value for name, value in kept.items() if value != {}}


def setting_text(value: Any) -> str:
    """A setting's value for a reader. Nested settings show only where they differ from their class's defaults."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(setting_text, value))}]"
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {setting_text(each)}" for name, each in value.items())
    if isinstance(value, Settings):
        fields = type(value).model_fields
        own = (f"{name}={setting_text(each)}" for name, each in value if each != fields[name].default)
        return f"{type(value).__name__}({', '.join(own)})"
    return f"{value:.8g}" if isinstance(value, float) else str(value)


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
