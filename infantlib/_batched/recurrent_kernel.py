"""The one-layer case of :class:`~infantlib._batched.recurrent.Recurrent`, compiled for the CPU.

It takes one network at a time, so that its work stays in the cache, and skips the inputs that are always zero.
Each gate has an array of its own, so that the loops over units are long whatever the network's size.
"""

import numpy as np
from numpy import float32
from numpy import ndarray as Array

from infantlib._batched.products import (
    RELU,
    dots,
    inner_kernel,
    kernel,
    product,
    through_rectifier,
    transposed_product,
)

_ONE, _HALF = float32(1), float32(0.5)
# Lambert's continued fraction for tanh, cut after 11 terms: within 1e-6 until it reaches 1 at _SATURATED.
_TOP = tuple(float32(c / 13749310575) for c in (13749310575, 1964187225, 64324260, 675675, 2145, 1))
_BOTTOM = tuple(float32(c / 13749310575) for c in (13749310575, 6547290750, 413513100, 7567560, 45045, 66))
_SATURATED = float32(7.6)
_BLOCK = 64  # sequences predicted at once, whose work fits in the second-level cache


@inner_kernel
def _tanh(x: float32) -> float32:
    """The C library's tanh cannot be vectorised; this can."""
    x = _SATURATED if x > _SATURATED else x
    x = -_SATURATED if x < -_SATURATED else x
    z = x * x
    top = _TOP[0] + z * (_TOP[1] + z * (_TOP[2] + z * (_TOP[3] + z * (_TOP[4] + z * _TOP[5]))))
    bottom = _BOTTOM[0] + z * (_BOTTOM[1] + z * (_BOTTOM[2] + z * (_BOTTOM[3] + z * (_BOTTOM[4] + z * _BOTTOM[5]))))
    return x * top / bottom


@inner_kernel
def sigmoid(x: float32) -> float32:
    return _HALF + _HALF * _tanh(_HALF * x)


@kernel
def predict(weights: Array, sequences: Array, extras: Array, counts: Array, sizes: tuple[int, int, int]) -> Array:
    """Every network's outputs for its own sequences. ``sizes`` are the units of the LSTM, the head and the output."""
    outputs, start = np.empty((len(sequences), sizes[2]), float32), 0
    for network in range(len(counts)):
        stop = start + counts[network]
        for first in range(start, stop, _BLOCK):
            own = slice(first, min(first + _BLOCK, stop))
            forward(weights[network], sequences[own], extras[own], sizes, outputs[own])
        start = stop
    return outputs


@kernel
def forward(row: Array, sequences: Array, extras: Array, sizes: tuple[int, int, int], outputs: Array) -> tuple:
    """Fill in one network's ``outputs``, and return the trace that :func:`backward` needs."""
    (n, steps, inputs), (hidden, head, _) = sequences.shape, sizes
    joins, active = np.empty((n, 1 + hidden + extras.shape[1]), float32), np.empty((n, head), float32)
    lstm, to_head, to_output, bias = _matrices(row, 1 + inputs + hidden, joins.shape[1], sizes)
    used = _rows_in_use(sequences, hidden)
    by_gate, reads = np.empty((4, len(used), hidden), float32), np.empty((steps, n, len(used)), float32)
    gates, cells = np.empty((4, steps, n, hidden), float32), np.empty((3, steps + 1, n, hidden), float32)
    for k in range(len(used)):
        for gate in range(4):
            _copy(by_gate[gate, k], lstm[used[k], gate * hidden :], hidden)
    _read(sequences, used, by_gate, reads, gates, cells)
    for i in range(n):
        joins[i, 0] = _ONE
        _copy(joins[i, 1:], cells[2, steps, i], hidden)
        _copy(joins[i, 1 + hidden :], extras[i], extras.shape[1])
    product(active, joins, to_head, RELU)
    dots(outputs, active, to_output)
    for i in range(n):
        for j in range(len(bias)):
            outputs[i, j] += bias[j]
    return used, reads, gates, cells, joins, active


@kernel
def backward(row: Array, trace: tuple, slopes: Array, sizes: tuple[int, int, int], gradient: Array) -> None:
    """Fill in one network's ``gradient``, which starts at zero, from the slopes at its outputs. The trace is spent."""
    used, reads, gates, cells, joins, active = trace
    (steps, n, _), hidden = reads.shape, sizes[0]
    lstm, to_head, to_output, _ = _matrices(row, used[-1] + 1, joins.shape[1], sizes)
    d_lstm, d_to_head, d_to_output, d_bias = _matrices(gradient, len(lstm), joins.shape[1], sizes)
    for i in range(n):
        for j in range(len(d_bias)):
            d_bias[j] += slopes[i, j]
    transposed_product(d_to_output, slopes, active)
    d_active = np.empty(active.shape, float32)
    product(d_active, slopes, to_output)
    through_rectifier(d_active, active)
    transposed_product(d_to_head, joins, d_active)

    d_carried = np.zeros((5, n, hidden), float32)  # at the state by way of each gate, and at the cell
    dots(d_carried[0], d_active, to_head[1 : 1 + hidden])
    from_state = np.empty((4 * hidden, hidden), float32)
    for j in range(hidden):
        for k in range(4 * hidden):
            from_state[k, j] = lstm[len(lstm) - hidden + j, k]
    _read_backward(from_state, gates, cells, d_carried)
    d_gate = np.empty((len(used), hidden), float32)
    for gate in range(4):
        transposed_product(d_gate, reads.reshape(steps * n, len(used)), gates[gate].reshape(steps * n, hidden))
        for k in range(len(used)):
            _copy(d_lstm[used[k], gate * hidden :], d_gate[k], hidden)


@inner_kernel
def _read(sequences: Array, used: Array, by_gate: Array, reads: Array, gates: Array, cells: Array) -> None:
    """Run the LSTM. ``cells`` holds the cell, its tanh and the state, at the start and after each step."""
    _, steps, n, hidden = gates.shape
    fed, (cell, squashed, state) = len(used) - hidden, (cells[0], cells[1], cells[2])
    for i in range(n * hidden):
        cell.flat[i] = state.flat[i] = 0
    for t in range(steps):
        for i in range(n):
            reads[t, i, 0] = _ONE
            for k in range(1, fed):
                reads[t, i, k] = sequences[i, t, np.uintp(used[k] - 1)]
            _copy(reads[t, i, fed:], state[t, i], hidden)
        for gate in range(4):
            now = gates[gate, t]
            product(now, reads[t], by_gate[gate, : len(used) if t else fed])
            if gate == 2:
                for i in range(now.size):
                    now.flat[i] = _tanh(now.flat[i])
            else:
                for i in range(now.size):
                    now.flat[i] = sigmoid(now.flat[i])
        admit, keep, candidate, emit = gates[0, t], gates[1, t], gates[2, t], gates[3, t]
        before, after, bounded, emitted = cell[t], cell[t + 1], squashed[t + 1], state[t + 1]
        for i in range(n * hidden):
            after.flat[i] = keep.flat[i] * before.flat[i] + admit.flat[i] * candidate.flat[i]
        for i in range(n * hidden):
            bounded.flat[i] = _tanh(after.flat[i])
            emitted.flat[i] = emit.flat[i] * bounded.flat[i]


@inner_kernel
def _read_backward(from_state: Array, gates: Array, cells: Array, d_carried: Array) -> None:
    """Replace each gate by the loss's slope with respect to its input."""
    _, steps, n, hidden = gates.shape
    d_state, d_cell = d_carried[0], d_carried[4]
    for t in range(steps - 1, -1, -1):
        admit, keep, candidate, emit = gates[0, t], gates[1, t], gates[2, t], gates[3, t]
        before, bounded = cells[0, t], cells[1, t + 1]
        for i in range(n * hidden):
            d, o, squashed = d_state.flat[i], emit.flat[i], bounded.flat[i]
            d_cell.flat[i] += d * o * (_ONE - squashed * squashed)
            emit.flat[i] = d * squashed * o * (_ONE - o)
        for i in range(n * hidden):
            d, a, g = d_cell.flat[i], admit.flat[i], candidate.flat[i]
            admit.flat[i], candidate.flat[i] = d * g * a * (_ONE - a), d * a * (_ONE - g * g)
        for i in range(n * hidden):
            d, f = d_cell.flat[i], keep.flat[i]
            keep.flat[i], d_cell.flat[i] = d * before.flat[i] * f * (_ONE - f), d * f
        for gate in range(4 if t else 0):
            part = d_carried[gate]
            product(part, gates[gate, t], from_state[gate * hidden : (gate + 1) * hidden])
            for i in range(n * hidden if gate else 0):
                d_state.flat[i] += part.flat[i]


@kernel
def _rows_in_use(sequences: Array, hidden: int) -> Array:
    """The rows of the LSTM's matrix that matter: the bias, each input that is ever not zero, and the state."""
    n, steps, inputs = sequences.shape
    sizes = np.zeros((steps, inputs), float32)
    for i in range(n):
        sequence = sequences[i]
        for j in range(sizes.size):
            sizes.flat[j] += abs(sequence.flat[j])
    used, count = np.empty(1 + inputs + hidden, np.intp), 0
    for row in range(len(used)):
        matters = not 1 <= row <= inputs
        for t in range(0 if matters else steps):
            matters |= sizes[t, row - 1] != 0
        used[count] = row
        count += matters
    return used[:count]


@kernel
def _matrices(row: Array, read: int, joined: int, sizes: tuple[int, int, int]) -> tuple:
    hidden, head, outputs = sizes
    first, second = read * 4 * hidden, read * 4 * hidden + joined * head
    return (
        row[:first].reshape(read, 4 * hidden),
        row[first:second].reshape(joined, head),
        row[second:-outputs].reshape(outputs, head),
        row[-outputs:],
    )


@inner_kernel
def _copy(to: Array, source: Array, count: int) -> None:
    for i in range(count):
        to[i] = source[i]
