"""Constants and functions of the library that were changed after import, as by ``mouth.STIFFNESS = 60``.

Neither the cache nor a worker knows of such a change, since both go by the source files. So each module is noted as
it is imported, and compared before a run.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from numbers import Number
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from infantlib.running.fingerprint import is_ours
from infantlib.running.names import Name, copies, read_once
from infantlib.settings import SettingError, Settings

_ABSENT = object()
_as_imported: dict[str, dict[str, tuple[Any, Any]]] = {}
"""Each module's values, and what each one held."""
_doubtful_copies: set[Name] = set()
"""Those that were taken from a changed origin, or whose origin has since been reloaded with another value."""


def watch() -> None:
    """Note every module of the library that is imported from now on."""
    sys.meta_path.insert(0, _Finder())


def changed(modules: Iterable[str] | None = None) -> list[str]:
    """What has been changed in these modules, or in any."""
    return [".".join(name) for name in _changes(_loaded(modules))]


def check_effective(modules: Iterable[str]) -> None:
    """Refuse a change that some of these modules would miss."""
    loaded = _loaded(modules)
    changes = set(_changes(loaded))
    for name in changes:
        _check_names_something(name)
    suspects = {name for name in changes if not _is_edited_code(name)} | _doubtful_copies
    for module in loaded if suspects else ():
        for copy, origin in copies(module).items():
            may_differ = copy not in changes and (origin in suspects or copy in suspects)
            if may_differ and _value(copy) is not _ABSENT and not _is_same(_value(copy), _value(origin)):
                raise _refusal(origin, f"{module} has its own copy")
        if fixed := suspects & read_once(module):
            raise _refusal(min(fixed), f"{module} fixes its value when it is imported or compiled")


def _check_names_something(name: Name) -> None:
    place, value = ".".join(name), _value(name)
    if name[1] not in _as_imported[name[0]]:
        raise SettingError(f"{place} was set, but that module has no such constant.")
    if isinstance(value, type) and issubclass(value, Settings) and (fields := value.model_fields.keys() & vars(value)):
        field = min(fields)
        raise SettingError(f"{place}.{field} was set, which changes no default. Delete it, and give {field}=… instead.")


def _refusal(name: Name, reason: str) -> SettingError:
    return SettingError(
        f"{'.'.join(name)} was changed after import, which cannot take effect: {reason}. "
        "Use a setting or edit the file, and restart Python."
    )


def _loaded(modules: Iterable[str] | None) -> list[str]:
    return sorted(_as_imported.keys() & sys.modules.keys() & set(_as_imported if modules is None else modules))


def _value(name: Name) -> Any:
    return getattr(sys.modules.get(name[0]), name[1], _ABSENT)


def _changes(modules: Iterable[str]) -> Iterator[Name]:
    for module in modules:
        before, now = _as_imported[module], list(vars(sys.modules[module]))
        yield from ((module, name) for name in before if _is_changed((module, name)))
        yield from ((module, name) for name in now if name.isupper() and name not in before)


def _is_changed(name: Name) -> bool:
    if name[1] not in _as_imported.get(name[0], ()):
        return False
    (before, held), now = _as_imported[name[0]][name[1]], _value(name)
    return not (_is_same(before, now) and _is_same(held, _contents(name, now)))


def _is_edited_code(name: Name) -> bool:
    """A class or function that was changed in place is changed for all who hold it."""
    return callable(value := _value(name)) and value is _as_imported[name[0]][name[1]][0]


def _is_same(old: Any, new: Any) -> bool:
    if type(old) is type(new) is tuple:
        return len(old) == len(new) and all(map(_is_same, old, new, strict=True))
    return old is new or (type(old) is type(new) and isinstance(old, Number | str | bytes) and old == new)


def _contents(name: Name, value: Any) -> Any:
    """What can be changed in place: a constant's items, a class's attributes, a function's code and defaults."""
    if isinstance(value, FunctionType) and value.__module__ == name[0]:
        return value.__code__, value.__defaults__
    if isinstance(value, type) and value.__module__ == name[0]:
        # Python and pydantic add double-underscored notes to a class as it is used.
        return tuple(item for item in vars(value).items() if item[0][:2] != "__" or isinstance(item[1], FunctionType))
    if not name[1].isupper():
        return None
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, dict):
        return tuple((key, item, _contents(name, item)) for key, item in value.items())
    return tuple(value) if isinstance(value, list) else None


def _note(module: ModuleType) -> None:
    home, reloaded = module.__name__, module.__name__ in _as_imported
    values = {name: value for name, value in vars(module).items() if name[:2] != "__"}
    _as_imported[home] = {name: (value, _contents((home, name), value)) for name, value in values.items()}
    for copy, origin in copies(home).items():
        _doubtful_copies.discard(copy)
        if origin in _doubtful_copies or (_is_changed(origin) and not _is_edited_code(origin)):
            _doubtful_copies.add(copy)
    for other in _loaded(None) if reloaded else ():
        for copy, origin in copies(other).items():
            old, new = _value(copy), _value(origin)
            if origin[0] == home and isinstance(old, int | float | str | np.ndarray) and not np.array_equal(old, new):
                _doubtful_copies.add(copy)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if module.__name__ == self.name:
            _note(module)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not is_ours(name) or name.startswith(f"{__package__}."):  # the runner's own state moves
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec
