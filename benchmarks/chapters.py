"""Each chapter's wall time and peak memory, cold and cached, through papermill and the build, and the README's."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil

ROOT = Path(__file__).parents[1]
_BIN = Path(sys.executable).parent
_EDITED = "book/social-attention/attention.ipynb"
_CHAPTER_DONE = re.compile(r"book/(\S+): (?:reused|ran in (\d+) s)")


def watch(command: list, environment: dict[str, str], folder: Path) -> list[dict]:
    """A row for each chapter that a command reports, then one for the whole, with the peak of its processes' PSS."""
    start, samples, rows = time.perf_counter(), [0], []
    process = psutil.Popen(
        command, cwd=folder, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    done = threading.Event()

    def sample() -> None:
        while not done.wait(1):
            with suppress(psutil.Error):
                samples.append(sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)]))

    threading.Thread(target=sample, daemon=True).start()
    log = []
    for line in process.stdout:
        log.append(line)
        if chapter := _CHAPTER_DONE.search(line):
            rows.append({"chapter": chapter[1], "seconds": int(chapter[2] or 0)})
    done.set()
    if process.wait():
        raise SystemExit("".join(log))
    return [*rows, {"chapter": "all", "seconds": time.perf_counter() - start, "peak_mb": max(samples) / 1e6}]


def _timed(command: list, scale: str, scratch: Path, cache: str) -> list[dict]:
    environment = {
        "INFANTLIB_SCALE": scale,
        "INFANTLIB_CACHE": str(scratch / "cache"),
        "INFANTLIB_REUSE": "0" if cache == "cold" else "1",
    }
    return [{"scale": scale, "cache": cache, **row} for row in watch(command, environment, scratch)]


def build(scale: str, scratch: Path) -> list[dict]:
    """A copy of the book: from nothing, after an edit to one chapter's text, and with only its simulations kept."""
    for folder in ("book", "data"):
        shutil.copytree(ROOT / folder, scratch / folder)
    for file in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / file, scratch)
    command = [_BIN / "jupyter-book", "build", "--warningiserror", "."]
    rows = _timed(command, scale, scratch, "cold")
    notebook = nbformat.read(scratch / _EDITED, 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("One more sentence."))
    nbformat.write(notebook, scratch / _EDITED)
    rows += _timed(command, scale, scratch, "text edited")[-1:]
    shutil.rmtree(scratch / "_build" / "executed")
    rows += _timed(command, scale, scratch, "cached")
    return [{"through": "build", **row} for row in rows]


def readme(scale: str, scratch: Path) -> list[dict]:
    """A new Python, as far as the first result of the README's example. The first of two runs warms the disk."""
    example = re.search(r"```python\n(.*?\nprint.*?\n)", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    rows = [_timed([sys.executable, "-c", example], "standard", scratch, "cold")[0] for _ in range(2)]
    return [{"through": "library", **rows[1], "chapter": "README"}]


def papermill(scale: str, scratch: Path) -> list[dict]:
    book = ROOT / "book"
    return [
        {"through": "papermill", **row, "chapter": chapter.relative_to(book).with_suffix("").as_posix()}
        for chapter in [*sorted(book.glob("[!._]*/*.ipynb")), *sorted(book.glob("*.ipynb"))]
        for cache in ("cold", "cached")
        for row in _timed([_BIN / "papermill", chapter, "out.ipynb"], scale, scratch, cache)
    ]
