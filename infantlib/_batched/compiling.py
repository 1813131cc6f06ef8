"""Numba, with a disk cache that is never out of date and that a read-only install can do without."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from infantlib.running import live_edits
from infantlib.running.fingerprint import edited, reached, source_digest


def compiled(**options: Any) -> Callable[[Callable], Any]:
    """A decorator like ``numba.njit(**options)``."""

    def decorate(function: Callable) -> Any:
        # Numba fixes the values of constants, and watches only the function's own file. It files code by name.
        modules = reached(frozenset({function.__module__})) - reached(frozenset({__name__}))
        function.__qualname__ += f"_{source_digest(modules)[:12]}"
        dispatcher: Any = numba.njit(function, **options)
        if dispatcher is function:  # NUMBA_DISABLE_JIT
            return dispatcher
        if not edited(modules):
            with suppress(RuntimeError):  # no folder can be written
                dispatcher.enable_caching()
        compile_now = dispatcher.compile

        def compile_unless_changed(signature: Any) -> Any:
            live_edits.check_effective(modules)
            return compile_now(signature)

        dispatcher.compile = compile_unless_changed
        return dispatcher

    return decorate
