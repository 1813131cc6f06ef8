"""Writing a report, so that nothing is replaced but what an earlier report wrote."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from infantbook.report import ReportError
from infantlib.running.files import write_whole

SIGNATURE = "<!-- Made by infantbook-report -->"
"""Near the top of every page."""
_CONTENTS = ".infantbook-report"  # in the folder: a digest and a name for each file that was written there


def save(page: Path, html: str, files: Mapping[str, bytes]) -> Path:
    """Write the page, and the files in a folder beside it, which is returned. Files added to it since are kept."""
    if page.suffix.lower() not in (".html", ".htm"):
        raise ReportError(f"{page} is no name for a page. End it in .html.")
    folder = page.with_name(f"{page.stem}_files")
    contents = folder / _CONTENTS
    earlier = set(contents.read_text("utf-8").splitlines()) if contents.is_file() else set()
    if page.exists() and not (page.is_file() and SIGNATURE.encode() in page.read_bytes()[:200]):
        raise _in_the_way(page)
    if folder.exists() and not contents.is_file() and (not folder.is_dir() or any(folder.iterdir())):
        raise _in_the_way(folder)
    present = list(folder.iterdir()) if folder.exists() else []
    untouched = [path for path in present if path.is_file() and _line(path.name, path.read_bytes()) in earlier]
    for path in (folder / name for name in files):
        if path.exists() and path not in untouched:
            raise _in_the_way(path)

    folder.mkdir(parents=True, exist_ok=True)
    lines = {_line(name, content) for name, content in files.items()}
    write_whole(contents, "\n".join(sorted(earlier | lines)).encode())  # both, in case this one is cut short
    for name, content in files.items():
        write_whole(folder / name, content)
    write_whole(page, html.encode())
    for path in untouched:
        if path.name not in files:
            path.unlink()
    write_whole(contents, "\n".join(sorted(lines)).encode())
    return folder


def _line(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _in_the_way(path: Path) -> ReportError:
    return ReportError(f"{path} is not what an earlier report left, so nothing was written. Move it, or give --output.")
