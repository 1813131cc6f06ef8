"""The innermost loops of :mod:`~infantlib._batched.products`: twelve vectors of sums, which fill AVX2's registers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

_VECTOR = ir.VectorType(ir.FloatType(), 8)


def _vector_at(code: Any, array: Any, row: Any, column: Any, of: Any = _VECTOR) -> Any:
    place = code.add(code.mul(row, code.extract_value(array.shape, 1)), column)
    return code.bitcast(code.gep(array.data, [place]), of.as_pointer())


def _lanes(code: Any, first: Any, second: Any, *lanes: int) -> Any:
    return code.shuffle_vector(first, second, ir.VectorType(cgutils.int32_t, len(lanes))(list(lanes)))


def _everywhere(code: Any, number: Any) -> Any:
    first = code.insert_element(_VECTOR(None), number, cgutils.int32_t(0))
    return _lanes(code, first, first, *[0] * 8)


def _tile(emit: Callable[..., None]) -> Any:
    """A function ``(c, a, b, rows, column, how)`` that fills in some rows of ``c``, from a column on.

    It is written in LLVM's vectors, since Numba cannot be told to keep the sums in registers.
    """

    def generate(context: Any, code: Any, signature: Any, values: Any) -> None:
        c, a, b = (context.make_array(signature.args[i])(context, code, values[i]) for i in range(3))
        emit(code, c, a, b, cgutils.unpack_tuple(code, values[3]), values[4], cgutils.unpack_tuple(code, values[5]))

    def typed(_typing: Any, c: Any, a: Any, b: Any, rows: Any, column: Any, how: Any) -> tuple | None:
        fits = all(each.layout == "C" and each.dtype == numba.float32 for each in (c, a, b))
        return (numba.void(c, a, b, rows, numba.intp, how), generate) if fits else None

    return intrinsic(typed)


def _sum_products(code: Any, terms: Any, lefts: Sequence[Callable], rights: Sequence[Callable]) -> list[list[Any]]:
    """Each left times each right, summed over the terms. Each gives a term's vector. At most three rights fit."""
    sums = [[cgutils.alloca_once_value(code, _VECTOR(None)) for _ in rights] for _ in lefts]
    with cgutils.for_range(code, terms) as term:
        columns = [right(term.index) for right in rights]
        for left, totals in zip(lefts, sums, strict=True):
            row = left(term.index)
            for column, total in zip(columns, totals, strict=True):
                added = code.fmul(row, column, flags=["contract"])
                code.store(code.fadd(code.load(total), added, flags=["contract"]), total)
    return [[code.load(total) for total in totals] for totals in sums]


def _emit_product(vectors: int, code: Any, c: Any, a: Any, b: Any, rows: list, column: Any, how: list) -> None:
    """``a @ b``, some vectors wide. ``how`` is the step from row to row of ``a``, the step along one, and a floor."""
    row_step, term_step, floor = how

    def left(row: Any, term: Any) -> Any:
        place = code.add(code.mul(row, row_step), code.mul(term, term_step))
        return _everywhere(code, code.load(code.gep(a.data, [place])))

    def right(start: Any, term: Any) -> Any:
        return code.load(_vector_at(code, b, term, start), align=4)

    floors = _everywhere(code, floor)
    starts = [code.add(column, cgutils.intp_t(8 * vector)) for vector in range(vectors)]
    factors = [partial(left, row) for row in rows], [partial(right, start) for start in starts]
    for row, totals in zip(rows, _sum_products(code, code.extract_value(b.shape, 0), *factors), strict=True):
        for start, total in zip(starts, totals, strict=True):
            raised = code.select(code.fcmp_ordered("<", total, floors), floors, total)  # NaN stays
            code.store(raised, _vector_at(code, c, row, start), align=4)


def _emit_dots(code: Any, c: Any, a: Any, b: Any, rows: list, column: Any, how: list) -> None:
    """``a @ b.T``, four columns wide, over the first ``how[0]`` vectors of each row."""

    def part(array: Any, row: Any, term: Any) -> Any:
        return code.load(_vector_at(code, array, row, code.mul(term, cgutils.intp_t(8))), align=4)

    def pair_sums(x: Any, y: Any) -> Any:
        return code.fadd(_lanes(code, x, y, 0, 2, 8, 10, 4, 6, 12, 14), _lanes(code, x, y, 1, 3, 9, 11, 5, 7, 13, 15))

    columns = [partial(part, b, code.add(column, cgutils.intp_t(offset))) for offset in range(4)]
    by_column = _sum_products(code, how[0], columns, [partial(part, a, row) for row in rows])
    for row, *sums in zip(rows, *by_column, strict=True):
        halves = pair_sums(pair_sums(*sums[:2]), pair_sums(*sums[2:]))
        four = code.fadd(_lanes(code, halves, halves, 0, 1, 2, 3), _lanes(code, halves, halves, 4, 5, 6, 7))
        code.store(four, _vector_at(code, c, row, column, four.type), align=4)


narrow, medium, wide = (_tile(partial(_emit_product, vectors)) for vectors in (1, 2, 3))
dots = _tile(_emit_dots)
