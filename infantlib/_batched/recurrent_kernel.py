"""The one-layer case of :class:`~infantlib._batched.recurrent.Recurrent`, compiled for the CPU.

It does what ``Recurrent.padded`` does, without the padding and with each network's work kept in the cache.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import float32
from numpy import ndarray as Array

from infantlib._batched.compiling import compiled

_compiled = compiled(error_model="numpy", fastmath={"contract", "nsz", "reassoc"})
_ONE, _ZERO = float32(1), float32(0)
# Lambert's continued fraction for tanh, cut after 11 terms: within 1e-6 until it reaches 1 at _SATURATED.
_TOP = tuple(float32(c / 13749310575) for c in (13749310575, 1964187225, 64324260, 675675, 2145, 1))
_BOTTOM = tuple(float32(c / 13749310575) for c in (13749310575, 6547290750, 413513100, 7567560, 45045, 66))
_SATURATED = float32(7.6)
_LANES = 32  # two rows of them fill half of AVX2's registers


@_compiled
def _tanh(x: float32) -> float32:
    """The C library's tanh cannot be vectorised; this can."""
    x = _SATURATED if x > _SATURATED else x
    x = -_SATURATED if x < -_SATURATED else x
    z = x * x
    top = _TOP[0] + z * (_TOP[1] + z * (_TOP[2] + z * (_TOP[3] + z * (_TOP[4] + z * _TOP[5]))))
    bottom = _BOTTOM[0] + z * (_BOTTOM[1] + z * (_BOTTOM[2] + z * (_BOTTOM[3] + z * (_BOTTOM[4] + z * _BOTTOM[5]))))
    return x * top / bottom


def _emit_tile(_typing: Any, c: Any, a: Any, b: Any, rows: Any, column: Any) -> tuple | None:
    """``c[rows, span] = a[rows] @ b[:, span]``, for the ``_LANES`` columns from ``column``.

    It is written in LLVM's vectors, since Numba cannot be told to keep the sums in registers.
    """

    def emit(context: Any, code: Any, signature: Any, values: Any) -> None:
        vector, lane_indices = ir.VectorType(ir.FloatType(), _LANES), ir.VectorType(cgutils.int32_t, _LANES)
        to, left, right = ((t, context.make_array(t)(context, code, values[i])) for i, t in enumerate((c, a, b)))

        def address(array: tuple, row: Any, column: Any, of: Any = vector) -> Any:
            item = cgutils.get_item_pointer(context, code, array[0], array[1], [row, column])
            return code.bitcast(item, of.as_pointer())

        sums = [(row, cgutils.alloca_once_value(code, vector(None))) for row in cgutils.unpack_tuple(code, values[3])]
        with cgutils.for_range(code, code.extract_value(right[1].shape, 0)) as term:
            span = code.load(address(right, term.index, values[4]), align=4)
            for row, total in sums:
                factor = code.load(address(left, row, term.index, vector.element))
                first = code.insert_element(vector(None), factor, cgutils.int32_t(0))
                added = code.fmul(code.shuffle_vector(first, first, lane_indices(None)), span, flags=["contract"])
                code.store(code.fadd(code.load(total), added, flags=["contract"]), total)
        for row, total in sums:
            code.store(code.load(total), address(to, row, values[4]), align=4)

    return (numba.void(c, a, b, rows, numba.intp), emit) if b.layout == c.layout == "C" else None


_tile: Any = intrinsic(_emit_tile)


@_compiled
def _product(c: Array, a: Array, b: Array) -> None:
    """``c = a @ b``. BLAS spends longer setting up than this takes."""
    rows, (depth, width) = len(c), b.shape
    if width >= _LANES:
        for span in range(0, width, _LANES):
            j = min(span, width - _LANES)  # at the edge, some columns are done again
            for i in range(0, rows - 1, 2):
                _tile(c, a, b, (i, i + 1), j)
            if rows % 2:
                _tile(c, a, b, (rows - 1,), j)
    else:
        c.fill(0)
        for i, k in np.ndindex(rows, depth):
            for j in range(width):
                c[i, j] += a[i, k] * b[k, j]


@_compiled
def _dots(c: Array, a: Array, b: Array) -> None:
    """``c = a @ b.T``, two rows by four columns at a time. At an edge the last row or column is done again."""
    last_row, last_column = len(a) - 1, len(b) - 1
    for pair in range(0, len(a), 2):
        i, i1 = _index(pair, last_row), _index(pair + 1, last_row)
        for four in range(0, len(b), 4):
            j, j1 = _index(four, last_column), _index(four + 1, last_column)
            j2, j3 = _index(four + 2, last_column), _index(four + 3, last_column)
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = _ZERO
            for k in range(a.shape[1]):
                x, y, b0, b1, b2, b3 = a[i, k], a[i1, k], b[j, k], b[j1, k], b[j2, k], b[j3, k]
                s0, s1, s2, s3 = s0 + x * b0, s1 + x * b1, s2 + x * b2, s3 + x * b3
                s4, s5, s6, s7 = s4 + y * b0, s5 + y * b1, s6 + y * b2, s7 + y * b3
            c[i, j], c[i, j1], c[i, j2], c[i, j3] = s0, s1, s2, s3
            c[i1, j], c[i1, j1], c[i1, j2], c[i1, j3] = s4, s5, s6, s7


@_compiled
def _index(wanted: int, last: int) -> np.uintp:
    """Unsigned, so that Numba does not test it for counting from the end."""
    return np.uintp(min(wanted, last))


@_compiled
def _matrices(row: Array, read: int, gates: int, joined: int, head: int, outputs: int) -> tuple:
    first, second = read * gates, read * gates + joined * head
    return (
        row[:first].reshape(read, gates),
        row[first:second].reshape(joined, head),
        row[second:-outputs].reshape(outputs, head),
        row[-outputs:],
    )


@cache
def kernels(hidden: int) -> tuple[Callable, Callable]:
    """The forward and backward passes. ``hidden`` is fixed at compile time, so that its loops vectorise."""
    scales = np.array([0.5, 0.5, 1, 0.5], float32).repeat(hidden)  # sigmoid(x) = (1 + tanh(x / 2)) / 2

    def compiled_for_this_size(function: Callable) -> Callable:
        function.__qualname__ += f"_{hidden}"  # under one name, sizes cached by different processes collide
        return _compiled(function)

    @compiled_for_this_size
    def forward(
        weights: Array, sequences: Array, extras: Array, counts: Array, head: int, outputs: int, keep: bool
    ) -> tuple:
        total, steps, inputs = sequences.shape
        read, joined = 1 + inputs + hidden, 1 + hidden + extras.shape[1]
        room = total if keep else counts.max()  # without a backward pass, every network reuses the same scratch
        all_reads, all_gates = np.empty((room * steps, read), float32), np.empty((room * steps, 4 * hidden), float32)
        all_cells = np.empty((room * steps, 2 * hidden), float32)  # the cell before the step, and tanh of it after
        all_joins, all_active = np.empty((room, joined), float32), np.empty((room, head), float32)
        result, start = np.empty((total, outputs), float32), 0
        for network in np.flatnonzero(counts):
            n, at = counts[network], start if keep else 0
            lstm, to_head, to_output, bias = _matrices(weights[network], read, 4 * hidden, joined, head, outputs)
            state, cell = np.zeros((n, hidden), float32), np.zeros((n, hidden), float32)
            for t in range(steps):
                rows = slice(at * steps + t * n, at * steps + (t + 1) * n)
                reads, gates, cells = all_reads[rows], all_gates[rows], all_cells[rows]
                for i in range(n):
                    reads[i, 0] = _ONE
                    for j in range(inputs):
                        reads[i, 1 + j] = sequences[start + i, t, j]
                    for j in range(hidden):
                        reads[i, 1 + inputs + j] = state[i, j]
                _product(gates, reads, lstm if t else lstm[: 1 + inputs])
                for i in range(n):
                    for j in range(4 * hidden):
                        gates[i, j] = _ONE - scales[j] + scales[j] * _tanh(scales[j] * gates[i, j])
                for i in range(n):
                    for j in range(hidden):
                        before = cell[i, j]
                        after = gates[i, hidden + j] * before + gates[i, j] * gates[i, 2 * hidden + j]
                        squashed = _tanh(after)
                        state[i, j] = gates[i, 3 * hidden + j] * squashed
                        cell[i, j], cells[i, j], cells[i, hidden + j] = after, before, squashed
            joins, active, out = all_joins[at : at + n], all_active[at : at + n], result[start : start + n]
            for i in range(n):
                joins[i, 0] = _ONE
                for j in range(hidden):
                    joins[i, 1 + j] = state[i, j]
                for j in range(extras.shape[1]):
                    joins[i, 1 + hidden + j] = extras[start + i, j]
            _product(active, joins, to_head)
            for i in range(n):
                for j in range(head):
                    active[i, j] = _ZERO if active[i, j] < 0 else active[i, j]
            _dots(out, active, to_output)
            for i in range(n):
                for j in range(outputs):
                    out[i, j] += bias[j]
            start += n
        return result, (all_reads, all_gates, all_cells, all_joins, all_active)

    @compiled_for_this_size
    def backward(
        weights: Array,
        counts: Array,
        slopes: Array,
        all_reads: Array,
        all_gates: Array,
        all_cells: Array,
        all_joins: Array,
        all_active: Array,
    ) -> Array:
        sizes = (all_reads.shape[1], 4 * hidden, all_joins.shape[1], all_active.shape[1], slopes.shape[1])
        steps, gradient, start = len(all_reads) // max(len(slopes), 1), np.empty_like(weights), 0
        for network, n in enumerate(counts):
            lstm, to_head, to_output, _ = _matrices(weights[network], *sizes)
            d_lstm, d_to_head, d_to_output, d_bias = _matrices(gradient[network], *sizes)
            d_out, active = slopes[start : start + n], all_active[start : start + n]
            d_bias.fill(0)
            _product(d_to_output, d_out.T, active)
            d_active = np.empty_like(active)
            _product(d_active, d_out, to_output)
            for i in range(n):
                for j in range(len(d_bias)):
                    d_bias[j] += d_out[i, j]
                for j in range(active.shape[1]):
                    d_active[i, j] = d_active[i, j] if active[i, j] > 0 else _ZERO
            _product(d_to_head, all_joins[start : start + n].T, d_active)
            d_state, d_cell = np.empty((n, hidden), float32), np.zeros((n, hidden), float32)
            _dots(d_state, d_active, to_head[1 : 1 + hidden])
            for t in range(steps - 1, -1, -1):
                rows = slice(start * steps + t * n, start * steps + (t + 1) * n)
                gates, cells = all_gates[rows], all_cells[rows]
                for i in range(n):  # each gate is replaced by the loss's slope with respect to its input
                    for j in range(hidden):
                        admit, keep = gates[i, j], gates[i, hidden + j]
                        candidate, emit = gates[i, 2 * hidden + j], gates[i, 3 * hidden + j]
                        before, squashed, d_emitted = cells[i, j], cells[i, hidden + j], d_state[i, j]
                        d_after = d_cell[i, j] + d_emitted * emit * (_ONE - squashed * squashed)
                        gates[i, j] = d_after * candidate * admit * (_ONE - admit)
                        gates[i, hidden + j] = d_after * before * keep * (_ONE - keep)
                        gates[i, 2 * hidden + j] = d_after * admit * (_ONE - candidate * candidate)
                        gates[i, 3 * hidden + j] = d_emitted * squashed * emit * (_ONE - emit)
                        d_cell[i, j] = d_after * keep
                if t:
                    _dots(d_state, gates, lstm[-hidden:])
            rows = slice(start * steps, (start + n) * steps)
            reads, gates = all_reads[rows], all_gates[rows]
            _product(d_lstm[:-hidden], reads.T[:-hidden], gates)
            _product(d_lstm[-hidden:], reads[n:].T[-hidden:], gates[n:])  # the first state is zero
            start += n
        return gradient

    return forward, backward
