"""A small world model's loss and update, compiled for the CPU. The tests hold them to the lines in PyTorch.

``truth`` is the windows' displacement, visibility and weights. ``scales`` is the output scale and the flag weight.
"""

import math

import numpy as np
from numpy import float32
from numpy import ndarray as Array

from infantlib._batched.optimiser import is_at_rest, step_row
from infantlib._batched.products import inner_kernel, kernel
from infantlib._batched.recurrent_kernel import backward, forward, sigmoid

SMOOTHING = 1e-10  # added to a squared distance, to keep its slope finite at zero


@inner_kernel
def _miss(outputs: Array, displacement: Array, scale: float32, slot: int) -> tuple[float32, float32, float32]:
    """How far one position is from the true one: in x, in y, and in all."""
    x = scale * outputs[slot] - displacement[0, slot]
    y = scale * outputs[displacement.shape[1] + slot] - displacement[1, slot]
    return x, y, np.sqrt(x * x + y * y + float32(SMOOTHING))


@inner_kernel
def add_losses(totals: Array, places: Array, outputs: Array, truth: tuple, scales: tuple) -> None:
    """Add each window's loss, summed over the steps ahead, to its place in ``totals``."""
    (displacement, visible, scored), (scale, flag_weight), slots = truth, scales, outputs.shape[1] // 3
    for w in range(len(outputs)):
        for slot in range(slots):
            if scored[w, slot]:
                logit, seen = outputs[w, 2 * slots + slot], visible[w, slot]
                surprise = max(logit, float32(0)) - logit * seen + math.log1p(math.exp(-abs(logit)))
                distance = _miss(outputs[w], displacement[w], scale, slot)[2]
                totals[places[w]] += scored[w, slot] * (distance * seen + flag_weight * surprise)


@kernel
def descend(
    step: tuple, past: Array, turns: Array, counts: Array, sizes: tuple, truth: tuple, scales: tuple, share: float32
) -> None:
    """One Adam step on ``share`` times those losses. Each network takes it while its weights are in the cache."""
    (displacement, visible, scored), (scale, flag_weight), slots = truth, scales, sizes[2] // 3
    weights, start = step[0], 0
    for network in range(len(weights)):
        own, start = slice(start, start + counts[network]), start + counts[network]
        if not counts[network] and is_at_rest(step, network):
            continue
        gradient = np.zeros(weights.shape[1], float32)
        if counts[network]:
            outputs = np.empty((counts[network], sizes[2]), float32)
            trace = forward(weights[network], past[own], turns[own], sizes, outputs)
            slopes = np.zeros(outputs.shape, float32)
            for i in range(len(outputs)):
                w = own.start + i
                for slot in range(slots):
                    weight = share * scored[w, slot]
                    if weight:
                        x, y, distance = _miss(outputs[i], displacement[w], scale, slot)
                        pull, flag = weight * visible[w, slot] * scale / distance, 2 * slots + slot
                        slopes[i, slot], slopes[i, slots + slot] = pull * x, pull * y
                        slopes[i, flag] = weight * flag_weight * (sigmoid(outputs[i, flag]) - visible[w, slot])
            backward(weights[network], trace, slopes, sizes, gradient)
        step_row(step, network, gradient)
