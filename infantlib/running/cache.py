"""Finished chunks on disk, so that chapters share them and an interrupted build can resume.

A build marks the entries that it has made, and sees the others only when ``INFANTLIB_REUSE`` is set. Processes with
the same ``INFANTLIB_BUILD`` are one build; without it, each process is its own.
"""

import hashlib
import logging
import os
import pickle
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from uuid import uuid4

import filelock
import xarray as xr
from platformdirs import user_cache_path
from pydantic import TypeAdapter, ValidationError

from infantlib.running.files import remove_abandoned_scratch, replacing
from infantlib.settings import SettingError

LIMIT_BYTES = 4 * 2**30
SPARED_SECONDS = 3 * 24 * 3600
"""Whatever was used this recently is kept even beyond the limit: a long build may still need it."""
_DIGEST_BYTES = hashlib.sha256().digest_size
_THIS_PROCESS = uuid4().hex
_FLAG = TypeAdapter(bool)

reused: set[str] = set()
"""The keys that this process has taken from earlier builds."""


def folder() -> Path:
    return Path(os.environ.get("INFANTLIB_CACHE") or user_cache_path("infantlib")).expanduser()


def reuse_requested() -> bool:
    requested = os.environ.get("INFANTLIB_REUSE") or False
    try:
        return _FLAG.validate_python(requested)
    except ValidationError:
        raise SettingError(f"INFANTLIB_REUSE = {requested!r}. Allowed: 1 or 0.") from None


def read(key: str) -> xr.Dataset | None:
    """The entry, or None if it is absent, damaged, or an earlier build's and reuse was not requested."""
    may_reuse = reuse_requested()
    try:
        made_by_this_build = _mark(key).exists()
        if not (made_by_this_build or may_reuse):
            return None
        stored = _entry(key).read_bytes()
    except OSError:
        return None
    digest, payload = stored[:_DIGEST_BYTES], memoryview(stored)[_DIGEST_BYTES:]
    if digest != _digest(key, payload):
        return None
    if not made_by_this_build:
        reused.add(key)
    with suppress(OSError):
        os.utime(_entry(key))
    return pickle.loads(payload)


def write(key: str, runs: xr.Dataset) -> None:
    """Store an entry. A full or read-only disk costs the entry, not the run."""
    payload = pickle.dumps(runs)
    try:
        _mark(key).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_entry(key)) as scratch, scratch.open("wb") as file:
            file.writelines([_digest(key, payload), payload])
        _mark(key).touch()
    except OSError as error:
        logging.getLogger(__name__).warning("A finished chunk could not be cached: %s", error)


@contextmanager
def claimed(keys: Mapping[int, str | None], most: int) -> Iterator[list[int]]:
    """Yield the numbers of some entries that no other process of this build is making, so that they share the work.

    If all are being made, this waits for one. Read an entry again before making it: it may just have been finished.
    """
    if not os.environ.get("INFANTLIB_BUILD"):
        yield list(keys)
        return
    with ExitStack() as held:

        def claim(key: str | None, wait: bool) -> bool:
            try:
                if key:
                    held.enter_context(filelock.FileLock(_mark(key).with_suffix(".lock"), blocking=wait))
            except OSError as error:  # where no lock can be made, the work is merely done twice
                return not isinstance(error, filelock.Timeout)
            return True

        free = list(islice((number for number, key in keys.items() if claim(key, wait=False)), most))
        yield free or [next(number for number, key in keys.items() if claim(key, wait=True))]


def trim() -> None:
    """Drop killed processes' scratch files, old builds' marks, and the least recently used entries over the limit."""
    spared_since = time.time() - SPARED_SECONDS
    with suppress(OSError):  # another process may be trimming too
        remove_abandoned_scratch(folder())
        for marks in folder().glob("*.marks"):
            if marks.stat().st_mtime < spared_since:
                shutil.rmtree(marks)
        total = 0
        for path in sorted(folder().glob("*.chunk"), key=os.path.getmtime, reverse=True):
            status = path.stat()
            total += status.st_size
            if total > LIMIT_BYTES and status.st_mtime < spared_since:
                path.unlink()


def _entry(key: str) -> Path:
    return folder() / f"{key}.chunk"


def _mark(key: str) -> Path:
    build = os.environ.get("INFANTLIB_BUILD") or _THIS_PROCESS
    return folder() / f"{hashlib.sha256(build.encode()).hexdigest()[:32]}.marks" / key


def _digest(key: str, payload: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(payload)
    return digest.digest()
