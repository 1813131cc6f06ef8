"""Frozen, checked settings. Each one carries its meaning, its unit and where its value came from."""

import json
from collections.abc import Iterable, Mapping, Sequence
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
            raise self._explain(error.errors()) from None

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some settings changed."""
        return type(self)(**{**dict(self), **changes})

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


def _one_line(text: str) -> str:
    return " ".join(text.split())


def describe(value: Any) -> Any:
    """Settings as plain data that JSON can hold, with each object's class named."""
    if isinstance(value, Settings):
        return {"class": type(value).__name__, **{name: describe(field) for name, field in value}}
    if isinstance(value, tuple | list):
        return [describe(item) for item in value]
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
