"""Adam, with a learning rate for each agent."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from infantlib._batched.compiling import compiled

BETA1, BETA2 = 0.9, 0.999  # PyTorch's defaults, as is epsilon
_GAIN1, _GAIN2, _EPSILON, _HALF = np.array([1 - BETA1, 1 - BETA2, 1e-8, 0.5], np.float32)


def _adam(weight: Any, gradient: Any, first: Any, second: Any, rate: Any, correction: Any) -> tuple[Any, Any, Any]:
    """The update rule. It runs compiled on single numbers on the CPU, and as it stands on GPU tensors."""
    first = first + _GAIN1 * (gradient - first)
    second = second + _GAIN2 * (gradient * gradient - second)
    return weight - rate * first / (second**_HALF * correction + _EPSILON), first, second


_compiled_adam = compiled(inline="always")(_adam)


@compiled(error_model="numpy", fastmath={"afn", "ninf", "nsz", "contract"})
def _step_on_cpu(weights: Any, gradient: Any, first: Any, second: Any, rate: Any, correction: Any) -> None:
    for row in range(len(weights)):
        w, g, m, v, row_rate = weights[row], gradient[row], first[row], second[row], rate[row]
        for i in range(len(w)):
            w[i], m[i], v[i] = _compiled_adam(w[i], g[i], m[i], v[i], row_rate, correction)


class Adam:
    """Updates ``weights``, of shape ``(agents, size)``, in place. ``rate`` is one number or one for each row."""

    def __init__(self, weights: Tensor, rate: ArrayLike) -> None:
        self._weights = weights.detach()
        self._first, self._second = torch.zeros_like(self._weights), torch.zeros_like(self._weights)
        self._rate = np.broadcast_to(np.asarray(rate, float), len(weights))
        self._steps = 0

    def step(self, gradient: Tensor, rate_factor: float = 1) -> None:
        self._steps += 1
        rate = (rate_factor * self._rate / (1 - BETA1**self._steps)).astype(np.float32)
        correction = 1 / math.sqrt(1 - BETA2**self._steps)
        if gradient.is_cpu:
            weights, first, second = self._arrays
            _step_on_cpu(weights, gradient.contiguous().numpy(), first, second, rate, np.float32(correction))
        else:
            self._step_with_tensors(gradient, rate, correction)

    @cached_property
    def _arrays(self) -> list[np.ndarray]:
        return [tensor.numpy() for tensor in (self._weights, self._first, self._second)]

    def _step_with_tensors(self, gradient: Tensor, rate: np.ndarray, correction: float) -> None:
        rates = torch.from_numpy(rate).to(gradient.device)[:, None]
        updated = _adam(self._weights, gradient, self._first, self._second, rates, correction)
        for tensor, value in zip((self._weights, self._first, self._second), updated, strict=True):
            tensor.copy_(value)
