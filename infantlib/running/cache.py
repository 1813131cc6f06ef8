"""Finished chunks on disk, so that chapters share them and an interrupted build can resume.

Each entry names the build that made it. Other builds see it only when ``INFANTLIB_REUSE`` is set.
"""

import hashlib
import logging
import os
import pickle
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import xarray as xr
from platformdirs import user_cache_path
from pydantic import TypeAdapter

from infantlib.running.files import replacing

LIMIT_BYTES = 4 * 2**30
_DIGEST_BYTES = hashlib.sha256().digest_size
_THIS_PROCESS = uuid4().hex

reused: set[str] = set()
"""The keys that this process has taken from earlier builds."""


def folder() -> Path:
    return Path(os.environ.get("INFANTLIB_CACHE") or user_cache_path("infantlib"))


def reuse_requested() -> bool:
    return TypeAdapter(bool).validate_python(os.environ.get("INFANTLIB_REUSE") or False)


def _build() -> str:
    return os.environ.get("INFANTLIB_BUILD") or _THIS_PROCESS


def read(key: str) -> xr.Dataset | None:
    """The entry, or None if it is absent, damaged, or an earlier build's and reuse was not requested."""
    try:
        stored = (folder() / f"{key}.chunk").read_bytes()
    except OSError:
        return None
    digest, payload = stored[:_DIGEST_BYTES], memoryview(stored)[_DIGEST_BYTES:]
    if digest != _digest(key, payload):
        return None
    build, runs = pickle.loads(payload)
    if build != _build():
        if not reuse_requested():
            return None
        reused.add(key)
    return runs


def write(key: str, runs: xr.Dataset) -> None:
    """Store an entry. A full or read-only disk costs the entry, not the run."""
    payload = pickle.dumps((_build(), runs))
    try:
        folder().mkdir(parents=True, exist_ok=True)
        with replacing(folder() / f"{key}.chunk") as scratch:
            scratch.write_bytes(_digest(key, payload) + payload)
    except OSError as error:
        logging.getLogger(__name__).warning("A finished chunk could not be cached: %s", error)


def trim() -> None:
    """Drop the oldest entries beyond the size limit."""
    with suppress(OSError):  # another process may be trimming too
        total = 0
        for path in sorted(folder().glob("*.chunk"), key=os.path.getmtime, reverse=True):
            total += path.stat().st_size
            if total > LIMIT_BYTES:
                path.unlink()


def _digest(key: str, payload: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(payload)
    return digest.digest()
