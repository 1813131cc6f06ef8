"""Products of small matrices, for compiled code. BLAS spends longer setting up than these take.

All arrays are contiguous and of single precision, and the result is written to the first.
"""

from numpy import float32
from numpy import ndarray as Array

from infantlib._batched import tiles
from infantlib._batched.compiling import compiled

LINEAR, RELU = float32("-inf"), float32(0)
"""Floors for a product's results."""
kernel = compiled(error_model="numpy", fastmath={"contract", "nsz", "reassoc"})
"""The decorator of compiled arithmetic. It may reorder sums, but it keeps infinities and NaN."""
inner_kernel = compiled(error_model="numpy", fastmath={"contract", "nsz", "reassoc"}, _nrt=False)
"""The same for a function that makes and returns no arrays, and so need not count references to its views."""


@inner_kernel
def _product(c: Array, a: Array, b: Array, how: tuple[int, int, float32]) -> None:
    """Four rows at a time. At an edge, the last row or some columns are done again."""
    (row_step, term_step, floor), last, width, done = how, len(c) - 1, b.shape[1], 0
    while done < width and width >= 8:
        left = width - done
        lanes = 24 if left >= 24 and left != 32 else 16 if left > 8 and width >= 16 else 8
        column = min(done, width - lanes)
        for i in range(0, len(c), 4):
            rows = (i, min(i + 1, last), min(i + 2, last), min(i + 3, last))
            if lanes == 24:
                tiles.wide(c, a, b, rows, column, how)
            elif lanes == 16:
                tiles.medium(c, a, b, rows, column, how)
            else:
                tiles.narrow(c, a, b, rows, column, how)
        done += lanes
    for j in range(done, width):
        for i in range(len(c)):
            total = float32(0)
            for k in range(len(b)):
                total += a.flat[i * row_step + k * term_step] * b[k, j]
            c[i, j] = floor if total < floor else total


@inner_kernel
def product(c: Array, a: Array, b: Array, floor: float32 = LINEAR) -> None:
    """``c = a[:len(c), :len(b)] @ b``."""
    _product(c, a, b, (a.shape[1], 1, floor))


@inner_kernel
def transposed_product(c: Array, a: Array, b: Array, floor: float32 = LINEAR) -> None:
    """``c = a.T @ b``."""
    if b.shape[1] == 1:  # a column lies in memory as a row does, and rows are quicker
        _product(c.reshape(1, len(c)), b, a, (len(b), 1, floor))
    else:
        _product(c, a, b, (1, a.shape[1], floor))


@inner_kernel
def dots(c: Array, a: Array, b: Array) -> None:
    """``c = a @ b.T``, three rows by four columns at a time. At an edge the last row or column is done again."""
    last, (width, depth) = len(a) - 1, b.shape
    vectors = depth // 8 if width >= 4 else 0
    for column in range(0, width if vectors else 0, 4):
        for i in range(0, len(a), 3):
            tiles.dots(c, a, b, (i, min(i + 1, last), min(i + 2, last)), min(column, width - 4), (vectors,))
    for i in range(len(a) if 8 * vectors < depth else 0):
        for j in range(width):
            total, left, right = c[i, j] if vectors else float32(0), a[i, 8 * vectors :], b[j, 8 * vectors :]
            for k in range(len(left)):
                total += left[k] * right[k]
            c[i, j] = total


@inner_kernel
def through_rectifier(slopes: Array, values: Array) -> None:
    """Turn slopes after a ReLU that gave ``values`` into slopes before it, in place."""
    for i in range(slopes.size):
        slopes.flat[i] *= float32(values.flat[i] > 0)
