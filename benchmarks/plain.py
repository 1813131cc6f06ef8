"""The plain models, which live in the chapters. The tests hold the library to them, and the benchmarks time them."""

from functools import cache
from pathlib import Path
from types import ModuleType

import nbformat

BOOK = Path(__file__).parents[1] / "book"
TAG = "plain-model"


@cache
def plain(chapter: str) -> ModuleType:
    """What a chapter's cells with the tag ``plain-model`` define. Those cells import all that they need."""
    module = ModuleType(chapter)
    for cell in nbformat.read(BOOK / f"{chapter}.ipynb", as_version=4).cells:
        if TAG in cell.metadata.get("tags", ()):
            exec(compile(cell.source, f"{chapter}.ipynb", "exec"), vars(module))
    return module
