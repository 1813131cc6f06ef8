"""A progress bar for a person who is watching, and for nobody else."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TextIO

from tqdm import tqdm


@contextmanager
def progress(name: str, total: int) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances the bar by some runs."""
    with ExitStack() as stack:
        screen: TextIO | None = sys.stdout if _person_at_notebook() else None  # stderr would leave a red box
        # In a kernel that papermill or Sphinx drives, the descriptor leads to their terminal and not to the cell.
        with suppress(OSError, AttributeError):  # some streams have no descriptor
            if not screen and os.isatty(descriptor := sys.stderr.fileno()):
                screen = stack.enter_context(open(descriptor, "w", closefd=False, errors="replace"))
        where: dict[str, Any] = {"file": screen} if screen else {"disable": True}  # so that TQDM_DISABLE is heard
        bar = tqdm(total=total, desc=name, unit="run", leave=False, dynamic_ncols=True, **where)
        yield stack.enter_context(bar).update


def _person_at_notebook() -> bool:
    """A front end with a person at it offers to answer ``input()``. Programs that execute notebooks do not."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    kernel = getattr(shell, "kernel", None)
    return kernel is not None and bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
