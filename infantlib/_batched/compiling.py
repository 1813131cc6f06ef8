"""Numba, with a disk cache that is never out of date and that a read-only install can do without."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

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


def _prefetch(_typing: Any, array: Any, place: Any) -> tuple:
    """Ask the processor to start loading ``array.flat[place]``, which changes no result."""

    def emit(context: Any, code: Any, _signature: Any, values: Any) -> None:
        address = code.gep(context.make_array(array)(context, code, values[0]).data, [values[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        to_read_data_soon = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(code.module, kind, "llvm.prefetch.p0")
        code.call(function, [code.bitcast(address, cgutils.voidptr_t), *to_read_data_soon])

    return numba.void(array, numba.intp), emit


prefetch: Any = intrinsic(_prefetch)
