"""The file of kept observers: a zip archive of JSON, NetCDF and NumPy arrays. Reading one runs nothing from it."""

import json
import zlib
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
import xarray as xr

from infantlib import storage
from infantlib.attention.controller import ControllerSettings
from infantlib.attention.observer import Observer
from infantlib.attention.rebuilding import ROOM_CLASSES, rebuilt
from infantlib.attention.signals import SIGNALS
from infantlib.attention.snapshots import Snapshot
from infantlib.attention.world_model import ModelSettings
from infantlib.running.files import write_whole
from infantlib.settings import SettingError, Settings, classes_in, describe

FORMAT = 1
"""Raised when a file could no longer be read by the releases before. Every earlier format stays readable."""
_INDEX, _HISTORY, _FORMAT_KEY, _OWN = "observers.json", "history.nc", "infantlib_observers_format", "own:"
_MIND = (Observer, ModelSettings, ControllerSettings, *map(type, SIGNALS.values()))
_LIBRARY: dict[str, type[Settings]] = ROOM_CLASSES | {kind.__name__: kind for kind in _MIND}
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, OSError, RuntimeError)


def write(path: Path, history: xr.Dataset, settings: Sequence[Observer], snapshots: Sequence[Snapshot]) -> None:
    """All of the file, or nothing."""
    storage.check_destination(path, "observers", "observers.zip", _holds_observers)
    observers = [
        {"settings": _described(observer), "arrays": list(snapshot.arrays)}
        for observer, snapshot in zip(settings, snapshots, strict=True)
    ]
    contents = BytesIO()
    with ZipFile(contents, "w", ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(_INDEX, json.dumps({_FORMAT_KEY: FORMAT, "observers": observers}))
        file.writestr(_HISTORY, storage.as_bytes(history))
        for number, snapshot in enumerate(snapshots):
            for name, array in snapshot.arrays.items():
                with file.open(f"{number}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
    write_whole(path, contents.getbuffer())


def read(path: Path, own: Sequence[type[Settings]]) -> tuple[xr.Dataset, list[Observer], list[Snapshot]]:
    """The history, the settings and the snapshots. Only the library's classes and those in ``own`` are made."""
    if not isinstance(own, Sequence) or not all(isinstance(kind, type) and issubclass(kind, Settings) for kind in own):
        raise SettingError(f"own = {own!r}. Allowed: a list of classes, such as own=[MySignal].")
    with path.open("rb") as opened:
        try:
            with ZipFile(opened) as file:
                index = json.loads(file.read(_INDEX))
                if (version := index[_FORMAT_KEY]) != FORMAT:
                    raise SettingError(f"it has format {version}, and this infantlib reads up to {FORMAT}. Upgrade it.")
                settings = [_settings(each["settings"], own) for each in index["observers"]]
                snapshots = [
                    Snapshot({name: _array(file.read(f"{number}/{name}.npy")) for name in each["arrays"]})
                    for number, each in enumerate(index["observers"])
                ]
                return storage.from_file(BytesIO(file.read(_HISTORY)), path), settings, snapshots
        except SettingError as error:
            raise SettingError(f"Cannot load {path}: {error}") from None
        except _DAMAGE as error:
            raise ValueError(f"{path} is not a file of observers, or it is cut short or damaged.") from error


def _holds_observers(path: Path) -> bool:
    try:
        with ZipFile(path) as file:
            return _FORMAT_KEY in json.loads(file.read(_INDEX))
    except _DAMAGE:
        return False


def _array(contents: bytes) -> np.ndarray:
    return np.lib.format.read_array(BytesIO(contents), allow_pickle=False)


def _name(kind: type) -> str:
    """A user's class is marked, so that a namesake in the library never stands in for it."""
    return kind.__name__ if kind in _LIBRARY.values() else _OWN + kind.__name__


def _described(observer: Observer) -> Any:
    """Settings as JSON data, once it is certain that they can be made again from it."""
    described, own = describe(observer, _name), classes_in(observer) - set(_LIBRARY.values())
    try:
        if _settings(json.loads(json.dumps(described)), list(own)) == observer:
            return described
    except TypeError, ValueError:
        pass
    names = ", ".join(sorted(kind.__name__ for kind in own))
    raise SettingError(f"A setting among {names} cannot be saved. Allowed: numbers, text, and tuples of them.")


def _settings(described: Any, own: Sequence[type[Settings]]) -> Observer:
    try:
        return rebuilt(described, _LIBRARY | {_name(kind): kind for kind in own})
    except KeyError as error:
        name = str(error.args[0]).removeprefix(_OWN)
        raise SettingError(f"it uses {name}, which is not part of the library. Give the class in own=[…].") from None
