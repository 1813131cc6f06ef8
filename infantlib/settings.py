"""Frozen, checked settings. Each one carries its meaning, its unit and where its value came from."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Source = Literal["paper", "sister", "released", "ours"]
"""The paper itself, the attention paper's sister paper, the authors' released program, or our own choice."""

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class SettingError(ValueError):
    """A request that cannot be run. The message is one line."""


def setting(default: Any, description: str, source: Source = "ours", **bounds: Any) -> Any:
    """Declare a field. ``description`` includes the unit; ``bounds`` are pydantic's, such as ``ge=0``."""
    return Field(default, description=description, json_schema_extra={"source": source}, **bounds)


def unknown_name(kind: str, name: object, allowed: Iterable[str]) -> SettingError:
    """The error for a misspelt name, with the nearest real one."""
    names = list(allowed)
    nearest = get_close_matches(str(name), names, n=1, cutoff=0)
    hint = f" Did you mean {nearest[0]!r}? Allowed: {', '.join(names)}." if nearest else ""
    return SettingError(f"Unknown {kind} {name!r}.{hint}")


class Settings(BaseModel):
    """Base of all settings: immutable, hashable, and checked when made.

    A nested setting may be given as a dict of changes. Whatever the dict leaves out stays as it was.
    """

    per_agent: ClassVar[tuple[str, ...]] = ()
    """Fields that this class's code reads for each agent, and that may so differ within a batch. Not inherited."""
    batched_parts: ClassVar[tuple[str, ...]] = ()
    """Nested settings that may differ within a batch as far as their own classes allow. Not inherited."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**self._completed(values))
        except ValidationError as error:
            raise self._explain(error.errors()) from None

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some settings changed."""
        return type(self)(**overlaid(dict(self), changes))

    @classmethod
    def _completed(cls, values: dict[str, Any]) -> dict[str, Any]:
        """What was given, laid over the defaults."""
        defaults = {name: field.default for name, field in cls.model_fields.items() if name in values}
        return overlaid(defaults, values)

    @classmethod
    def _explain(cls, problems: Sequence[Mapping[str, Any]]) -> SettingError:
        # A misspelt name comes first: it is often why another is missing.
        problem = min(problems, key=lambda each: each["type"] != "extra_forbidden")
        name, *within = problem["loc"] or [""]
        if problem["type"] == "extra_forbidden":
            return unknown_name(f"{cls.__name__} setting", name, cls.model_fields)
        if problem["type"] == "missing" and not within:
            return SettingError(f"{cls.__name__} needs {name}.")
        if cause := problem.get("ctx", {}).get("error"):
            message = _one_line(str(cause))
            place = "".join(f"[{index}]" for index in within if isinstance(index, int))
            return SettingError(message if message.startswith(str(name)) else f"{name}{place}: {message}")
        # A union gives one problem for each of its alternatives.
        alternatives = (
            each["msg"] for each in problems if each["loc"][:1] == (name,) and each["input"] is problem["input"]
        )
        reason = " or ".join(dict.fromkeys(alternatives)).replace("Input", "it", 1).replace("Input should be ", "")
        limits = [
            f"{words} {getattr(limit, bound)}"
            for limit in (cls.model_fields[name].metadata if name else ())
            for bound, words in _BOUNDS.items()
            if getattr(limit, bound, None) is not None
        ]
        allowed = f" Allowed: {' and '.join(limits)}." if limits else ""
        return SettingError(_one_line(f"{name or cls.__name__} = {problem['input']!r}: {reason}.{allowed}"))


def overlaid(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """``values`` after ``changes``. A dict changes the settings in its place, and anything else takes the place."""
    return {**values, **{name: _overlay(name, values.get(name), change) for name, change in changes.items()}}


def _overlay(place: str, value: Any, change: Any) -> Any:
    if isinstance(value, Settings) and isinstance(change, Mapping):
        try:
            return value.replace(**{str(name): each for name, each in change.items()})
        except SettingError as error:
            raise SettingError(f"{place}: {error}") from None
    if isinstance(value, tuple) and type(change) in (tuple, list) and len(change) == len(value):
        return type(change)(_overlay(f"{place}[{i}]", value[i], each) for i, each in enumerate(change))
    return change


def moved(before: Settings, after: Settings) -> dict[str, Any]:
    """The changes that lead from one to the other. Nested settings that kept their class give a dict of their own."""
    changes = {}
    for name, new in after:
        if new != (old := getattr(before, name)):
            changes[name] = moved(old, new) if isinstance(new, Settings) and type(new) is type(old) else new
    return changes


def _one_line(text: str) -> str:
    return " ".join(text.split())


def describe(value: Any, named: Callable[[type], str] = lambda cls: cls.__name__) -> Any:
    """Settings as plain data that JSON can hold, with each object's class named."""
    if isinstance(value, Settings):
        return {"class": named(type(value)), **{name: describe(field, named) for name, field in value}}
    if isinstance(value, tuple | list):
        return [describe(item, named) for item in value]
    return value


def as_json(value: Any) -> str:
    """Settings as JSON. A function among them appears by name."""
    return json.dumps(describe(value), default=lambda other: getattr(other, "__qualname__", None) or repr(other))


def classes_in(value: Any) -> set[type]:
    """The class of every object in some settings, however deeply nested."""
    if isinstance(value, Settings):
        return {type(value)}.union(*(classes_in(field) for _, field in value))
    if isinstance(value, tuple | list):
        return set().union(*map(classes_in, value))
    return set() if isinstance(value, str | int | float | None) else {type(value)}
