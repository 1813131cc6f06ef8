"""Writing a file so that a failure or a kill leaves the earlier one whole."""

import errno
import os
import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import psutil

_PREFIX = f".infantlib-{platform.node()}-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write, which takes the place of ``path`` once the block has succeeded."""
    path = path.resolve()  # write through a link, as `open` would
    scratch = path.with_name(f"{_PREFIX}{os.getpid()}-{uuid4().hex}.part")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_whole(path: Path, contents: bytes | memoryview) -> None:
    """Write a file that the user named: all of it, or nothing."""
    try:
        if path.exists() and not os.access(path, os.W_OK):  # renaming over it would succeed
            raise OSError(errno.EACCES, "the file is write-protected")
        with replacing(path) as scratch:
            remove_abandoned_scratch(scratch.parent)
            scratch.write_bytes(contents)
    except OSError as error:
        raise OSError(error.errno, f"Cannot save, and nothing was changed: {error.strerror}", str(path)) from None


def remove_abandoned_scratch(folder: Path) -> None:
    """Delete the scratch files of this machine's killed processes."""
    for scratch in folder.glob(f"{_PREFIX}*.part"):
        writer = scratch.name.removeprefix(_PREFIX).rpartition("-")[0]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            with suppress(OSError):
                scratch.unlink()
