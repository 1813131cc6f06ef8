"""Keeping Stable-Baselines3 from leaving traces in its caller's process."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger


@contextmanager
def generators_restored() -> Iterator[None]:
    """Undo what seeding a model does: it reseeds Python, NumPy and PyTorch, and on a GPU sets two flags of cuDNN."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state(legacy=False))  # noqa: NPY002
        stack.enter_context(torch.random.fork_rng(range(torch.cuda.device_count()), device_type="cuda"))
        for flag in ("deterministic", "benchmark"):
            stack.callback(setattr, torch.backends.cudnn, flag, getattr(torch.backends.cudnn, flag))
        yield


def unlogged[Algorithm: BaseAlgorithm](model: Algorithm) -> Algorithm:
    """The default logger leaves a temporary folder behind."""
    model.set_logger(Logger(None, []))
    return model
