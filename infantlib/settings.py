"""Frozen, checked settings. Each one carries its meaning, its unit and where its value came from."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self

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
    """Base of all settings: immutable, hashable, and checked when made."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise self._explain(error.errors()[0]) from None

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some settings changed."""
        return type(self)(**{**dict(self), **changes})

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> SettingError:
        if problem["type"] == "extra_forbidden":
            return unknown_name(f"{cls.__name__} setting", problem["loc"][0], cls.model_fields)
        if problem["type"] == "value_error":
            return SettingError(str(problem["ctx"]["error"]))
        name = problem["loc"][0]
        if problem["type"] == "missing":
            return SettingError(f"{cls.__name__} needs {name}.")
        limits = [
            f"{words} {getattr(limit, bound)}"
            for limit in cls.model_fields[name].metadata
            for bound, words in _BOUNDS.items()
            if hasattr(limit, bound)
        ]
        allowed = f" Allowed: {' and '.join(limits)}." if limits else ""
        return SettingError(f"{name} = {problem['input']!r}: {problem['msg'].replace('Input', 'it', 1)}.{allowed}")


def describe(value: Any) -> Any:
    """Settings as plain data that JSON can hold, with each object's class named."""
    if isinstance(value, Settings):
        return {"class": type(value).__name__, **{name: describe(field) for name, field in value}}
    if isinstance(value, tuple | list):
        return [describe(item) for item in value]
    return value


def classes_in(value: Any) -> set[type]:
    """The class of every object in some settings, however deeply nested."""
    if isinstance(value, Settings):
        return {type(value)}.union(*(classes_in(field) for _, field in value))
    if isinstance(value, tuple | list):
        return set().union(*map(classes_in, value))
    return set() if isinstance(value, str | int | float | None) else {type(value)}
