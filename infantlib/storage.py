"""Saving runs as NetCDF, with the settings, seed and versions that made them."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import h5py
import numpy as np
import xarray as xr

from infantlib.running.files import write_whole

FORMAT = 1
"""Raised when a file could no longer be read by the releases before. Every earlier format stays readable."""
_FORMAT_KEY = "infantlib_format"
_JSON_KEY = "infantlib_json"
_PROVENANCE = ("seed", "versions")


def save(runs: xr.Dataset, path: str | os.PathLike[str]) -> None:
    """Write runs, or a selection of them.

    A file already at ``path`` is replaced only if it holds runs, and is left as it was if saving fails.
    """
    path = Path(path).expanduser()
    if not isinstance(runs, xr.Dataset):
        hint = " Use its own save(path)." if hasattr(runs, "save") else ""
        raise TypeError(f"save takes the Dataset that a study's run() returns, not a {type(runs).__name__}.{hint}")
    if lost := [name for name in _PROVENANCE if name not in runs.attrs]:
        raise ValueError(f"These runs have lost their {' and '.join(lost)}. Restore them: assign_attrs(runs.attrs).")
    check_destination(path, "runs", "runs.nc", _holds_runs)
    write_whole(path, as_bytes(runs))


def check_destination(path: Path, kind: str, example: str, holds_the_kind: Callable[[Path], bool]) -> None:
    """Refuse a path that cannot be written, or whose file is anything but an earlier one of the same kind."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path.name}: there is no folder {path.parent}.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give a file name, such as {path / example}.")
    if path.exists() and path.stat().st_size and not holds_the_kind(path):
        raise FileExistsError(
            f"{path} is not a file of {kind}, or is a damaged one, so save will not replace it. "
            f"Choose another name, such as {example}, or delete the file first."
        )


def as_bytes(runs: xr.Dataset) -> memoryview:
    """A file of runs. It is built in memory, because HDF5 can crash the process when a disk fills up under it."""
    stored = xr.Dataset(
        {name: _encoded(runs.variables[name]) for name in runs.data_vars},
        {name: _encoded(runs.variables[name]) for name in runs.coords},
        _encoded_attributes(runs.attrs) | {_FORMAT_KEY: FORMAT},
    )
    return stored.to_netcdf(engine="h5netcdf")


def _holds_runs(path: Path) -> bool:
    """Whether ``save`` wrote this file, in any format."""
    with path.open("rb") as file:
        try:
            with h5py.File(file) as stored:
                return _FORMAT_KEY in stored.attrs
        except OSError, KeyError, RuntimeError:
            return False


def load(path: str | os.PathLike[str]) -> xr.Dataset:
    """Read runs that :func:`save` wrote, whole, into memory."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        if file.read(4) == b"PK\3\4":
            raise ValueError(f"{path} is a zip archive, not a file of runs. If it holds observers, use Observers.load.")
        file.seek(0)
        return from_file(file, path)


def from_file(file: BinaryIO, path: Path) -> xr.Dataset:
    """The runs in an open file. Errors name it as ``path``."""
    try:
        with xr.open_dataset(file, engine="h5netcdf", decode_timedelta=False, phony_dims="sort") as stored:
            version = stored.attrs.pop(_FORMAT_KEY, None)
            runs = _decoded_runs(stored.load()) if version == FORMAT else None
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise ValueError(f"{path} is not a NetCDF-4 file, or it is cut short or damaged.") from error
    if version is None:
        raise ValueError(f"{path} was not written by infantlib.save. Try xarray.open_dataset.")
    if runs is None:
        raise ValueError(f"{path} has format {version}, and this infantlib reads up to {FORMAT}. Upgrade infantlib.")
    return runs


def _encoded(variable: xr.Variable) -> xr.Variable:
    """Numbers get a checksum. Labels that NetCDF has no type for, such as text with gaps, become JSON."""
    values, attributes, encoding = variable.values, _encoded_attributes(variable.attrs), {}
    if values.dtype == object and not all(isinstance(item, str) for item in values.flat):
        values = np.array([_to_json(item) for item in values.flat], object).reshape(values.shape)
        attributes["infantlib_items"] = "json"
    elif values.dtype == object:
        attributes["infantlib_items"] = "text"
    elif values.dtype.kind in "biuf" and values.ndim and values.size:
        encoding["fletcher32"] = True
    return xr.Variable(
        variable.dims,
        values.astype(str) if values.size == 0 and values.dtype == object else values,
        attributes,
        encoding,
    )


def _decoded(variable: xr.Variable) -> xr.Variable:
    attributes = _decoded_attributes(variable.attrs)
    values, items = variable.values, attributes.pop("infantlib_items", None)
    if items == "json":
        values = np.array([json.loads(item) for item in values.flat], object).reshape(values.shape)
    elif items == "text":
        values = values.astype(object)
    return xr.Variable(variable.dims, values, attributes)


def _decoded_runs(stored: xr.Dataset) -> xr.Dataset:
    return xr.Dataset(
        {name: _decoded(stored.variables[name]) for name in stored.data_vars},
        {name: _decoded(stored.variables[name]) for name in stored.coords},
        _decoded_attributes(stored.attrs),
    )


def _encoded_attributes(attributes: dict) -> dict:
    """Text and numbers are stored as they are. Anything else goes into one JSON attribute."""
    plain = {
        name: value
        for name, value in attributes.items()
        if type(value) in (str, int, float) or isinstance(value, np.number | np.ndarray)
    }
    other = {name: value for name, value in attributes.items() if name not in plain}
    return plain | ({_JSON_KEY: _to_json(other)} if other else {})


def _decoded_attributes(stored: dict) -> dict:
    attributes = {name: value.item() if isinstance(value, np.generic) else value for name, value in stored.items()}
    other = json.loads(attributes.pop(_JSON_KEY, "{}"))
    return attributes | other


def _to_json(value: object) -> str:
    return json.dumps(value, default=np.generic.item)
