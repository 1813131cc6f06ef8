"""A user's own modules, which a worker imports from their files and so may not hold as the user's session does."""

import hashlib
import os
import site
import sys
import sysconfig
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from infantlib.running.fingerprint import FOLDERS
from infantlib.settings import Settings, as_json

Values = dict[str, dict[str, Any]]


def saved_at() -> dict[str, int]:
    """When each imported file of the user's was last saved. An edit replaces the workers that hold the old code."""
    saved = {}
    for module in _modules().values():
        with suppress(OSError):
            saved[str(module.__file__)] = os.stat(str(module.__file__)).st_mtime_ns
    return saved


def values() -> Values:
    """The constants, functions and classes of each module. Those of a notebook or script travel with a job."""
    return {name: _outlines(module) for name, module in _modules().items() if name not in ("__main__", "__mp_main__")}


def first_difference(expected: Values) -> str | None:
    """The name of a value that differs, among the modules that this process has imported."""
    for module in sorted(expected.keys() & sys.modules.keys()):
        for name, outline in _outlines(sys.modules[module]).items():
            if expected[module].get(name, outline) != outline:
                return f"{module}.{name}"
    return None


def _modules() -> dict[str, ModuleType]:
    folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), *map(str, FOLDERS))
    installed = tuple(os.path.join(folder, "") for folder in folders)
    return {
        name: module
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str) and not file.startswith(installed)
    }


def _outlines(holder: Any) -> dict[str, Any]:
    outlines = {}
    for name, value in list(vars(holder).items()):
        if not name.startswith("__"):
            outlines[name] = _outline(value)
            if isinstance(value, type) and value.__module__ == getattr(holder, "__name__", None):
                outlines |= {f"{name}.{inner}": outline for inner, outline in _outlines(value).items()}
    return outlines


def _outline(value: Any) -> Any:
    """Plain data that is equal in two processes if the value is. Other kinds of object are known by their class."""
    if isinstance(value, int | float | complex | str | np.generic | Settings | None):
        return as_json(value)
    if isinstance(value, np.ndarray) and value.dtype != object:
        return hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, tuple | list | dict):
        return [_outline(item) for item in (value.items() if isinstance(value, dict) else value)]
    if isinstance(value, FunctionType):
        return value.__globals__.get("__name__"), value.__qualname__, value.__code__.co_firstlineno
    kind = value if isinstance(value, type) else type(value)
    return kind.__module__, kind.__qualname__
