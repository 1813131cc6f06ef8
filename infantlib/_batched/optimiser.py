"""Adam, with a learning rate for each agent."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from infantlib._batched.compiling import compiled

Array = Any  # a NumPy array or a tensor

BETA1, BETA2 = 0.9, 0.999  # PyTorch's defaults, as is epsilon
_GAIN1, _GAIN2, _EPSILON, _HALF = np.array([1 - BETA1, 1 - BETA2, 1e-8, 0.5], np.float32)


def _working(array: Array) -> Array:
    """The same memory, as the kind of array that is quickest on its device: NumPy's on the CPU."""
    return array.numpy() if getattr(array, "is_cpu", False) else array


def _adam(weight: Any, gradient: Any, first: Any, second: Any, rate: Any, correction: Any) -> tuple[Any, Any, Any]:
    """The update rule. It runs compiled on single numbers on the CPU, and as it stands on GPU tensors."""
    first = first + _GAIN1 * (gradient - first)
    second = second + _GAIN2 * (gradient * gradient - second)
    return weight - rate * first / (second**_HALF * correction + _EPSILON), first, second


_compiled_adam = compiled(inline="always")(_adam)
_kernel = compiled(error_model="numpy", fastmath={"afn", "ninf", "nsz", "contract"})


@_kernel
def step_row(step: tuple, row: int, gradient: np.ndarray) -> None:
    """One row's part of what :meth:`Adam.next_step` gave."""
    weights, first, second, rates, factor, correction = step
    w, m, v, rate = weights[row], first[row], second[row], np.float32(factor * rates[row])
    for i in range(len(w)):
        w[i], m[i], v[i] = _compiled_adam(w[i], gradient[i], m[i], v[i], rate, np.float32(correction))


@_kernel
def is_at_rest(step: tuple, row: int) -> bool:
    """Whether a row has no momentum, so that with no gradient either it would stay as it is."""
    first, second = step[1][row], step[2][row]
    moving = False
    for i in range(len(first)):
        moving |= (first[i] != 0) | (second[i] != 0)
    return not moving


@_kernel
def _step_rows(step: tuple, gradient: np.ndarray) -> None:
    for row in range(len(gradient)):
        step_row(step, row, gradient[row])


class Adam:
    """Updates ``weights``, of shape ``(agents, size)``, in place. ``rate`` is one number or one for each row."""

    def __init__(self, weights: Array, rate: ArrayLike) -> None:
        self._weights = weights = _working(weights)
        self._first, self._second = weights - weights, weights - weights  # zeros of the same kind
        self._rate = np.full(len(weights), rate, float)
        self._steps = 0

    def step(self, gradient: Array, rate_factor: float = 1) -> None:
        weights, first, second, rates, factor, correction = step = self.next_step(rate_factor)
        if isinstance(weights, np.ndarray):
            _step_rows(step, np.ascontiguousarray(_working(gradient)))
        else:
            rates = weights.new_tensor(factor * rates)[:, None]
            weights[:], first[:], second[:] = _adam(weights, gradient, first, second, rates, correction)

    def next_step(self, rate_factor: float = 1) -> tuple:
        """Count a step, and return all that it needs but the gradient, for a kernel that calls :func:`step_row`."""
        self._steps += 1
        factor, correction = rate_factor / (1 - BETA1**self._steps), 1 / math.sqrt(1 - BETA2**self._steps)
        return self._weights, self._first, self._second, self._rate, factor, correction
