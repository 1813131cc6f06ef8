"""Curiosity signals: what makes a moment worth looking at.

A signal scores the windows that have just ended and, separately, updates what it keeps. ``L`` below is the world
model's loss on one window.
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from infantlib._batched.layers import MLP
from infantlib._batched.optimiser import Adam
from infantlib._batched.streams import Streams
from infantlib.attention.experience import Experience, Windows
from infantlib.attention.world import OBSERVATION_SIZE
from infantlib.attention.world_model import WorldModel
from infantlib.settings import Settings, setting


class State:
    """What a signal can use, for a batch of observers. A signal keeps its own things here too, as attributes."""

    def __init__(
        self,
        signals: Sequence[Signal],
        model: WorldModel,
        experience: Experience,
        streams: Callable[[str], Streams],
        new_model: Callable[[str], WorldModel],
    ) -> None:
        self.signals, self.model, self.experience = signals, model, experience
        self.streams, self.new_model = streams, new_model

    def each(self, name: str) -> np.ndarray:
        """One of the signal's ``per_agent`` settings, for each observer."""
        return np.array([getattr(signal, name) for signal in self.signals], np.float32)


class Signal(Settings):
    """Base of all signals. A new one overrides :meth:`score`, and the other two methods if it keeps anything."""

    weight: float = setting(1.0, "Weight of this signal, once standardised, in an observer's mixture.")

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    def start(self, state: Any) -> None:
        """Called once, before the first step."""

    def score(self, state: Any, windows: Windows) -> Tensor:
        """The ``(observers, steps)`` rewards for the windows that have just ended. It must change nothing."""
        raise NotImplementedError

    def update(self, state: Any) -> None:
        """Called after each update of the world model."""


class GammaProgress(Signal):
    """``L(old) − L(new)``, where after each update ``old ← γ·old + (1 − γ)·new``."""

    per_agent = ("weight", "gamma")

    gamma: float = setting(0.998, "Share of the old weights kept at each update.", ge=0, le=1)
    reset_after: int = setting(10, "Updates after which the old weights are set to the new, once.", ge=0)

    @property
    def name(self) -> str:
        return "gamma-progress"

    def start(self, state: Any) -> None:
        state.old = state.model.weights.clone()
        state.pull = state.old.new_tensor(1 - state.each("gamma").repeat(state.model.settings.groups))[:, None]

    def score(self, state: Any, windows: Windows) -> Tensor:
        return state.model.loss(windows, state.old) - state.model.loss(windows)

    def update(self, state: Any) -> None:
        state.old.lerp_(state.model.weights, 1 if state.model.updates == self.reset_after else state.pull)


class DeltaProgress(Signal):
    """``L(old) − L(new)``, where the old model is the one of δ updates ago."""

    per_agent = ("weight",)

    delta: int = setting(1, "Updates between the old model and the new.", "sister", ge=1, le=100)

    @property
    def name(self) -> str:
        return "delta-progress"

    def start(self, state: Any) -> None:
        state.history = deque(state.model.weights.clone() for _ in range(self.delta + 1))

    def score(self, state: Any, windows: Windows) -> Tensor:
        return state.model.loss(windows, state.history[0]) - state.model.loss(windows)

    def update(self, state: Any) -> None:
        state.history.append(state.history.popleft().copy_(state.model.weights))


class RND(Signal):
    """Novelty: the squared error of a trained network at matching a fixed random one on the latest observation."""

    per_agent = ("weight", "learning_rate")

    hidden: int = setting(32, "ReLU units in both networks.", ge=1, le=4_096)
    outputs: int = setting(16, "Outputs of both networks.", ge=1, le=4_096)
    learning_rate: float = setting(2e-3, "Adam's rate for the trained network.", ge=0)

    def start(self, state: Any) -> None:
        state.network, state.random = MLP(OBSERVATION_SIZE, self.hidden, self.outputs), state.streams("rnd")
        state.fixed, state.trained = (state.network.initial(state.random, state.model.weights.device) for _ in range(2))
        state.optimiser = Adam(state.trained, state.each("learning_rate"))

    def score(self, state: Any, windows: Windows) -> Tensor:
        return self._error(state, state.trained, state.experience.latest(windows.shape[1]))

    def update(self, state: Any) -> None:
        trained = state.trained.detach().requires_grad_()
        error = self._error(
            state, trained, state.random.integers(0, state.experience.steps, state.model.settings.batch)
        )
        state.optimiser.step(torch.autograd.grad(error.mean(1).sum(), trained)[0])

    def _error(self, state: Any, trained: Tensor, steps: np.ndarray) -> Tensor:
        seen = torch.from_numpy(state.experience.observations[np.arange(len(steps))[:, None], steps]).to(trained.device)
        return (state.network(trained, seen) - state.network(state.fixed, seen)).square().mean(-1)


class Disagreement(Signal):
    """The variance of the positions predicted by several world models, each trained on its own batches."""

    per_agent = ("weight",)

    models: int = setting(3, "World models, counting the observer's own.", "sister", ge=2, le=100)

    def start(self, state: Any) -> None:
        state.others = [state.new_model(f"ensemble {number}") for number in range(1, self.models)]

    def score(self, state: Any, windows: Windows) -> Tensor:
        predictions = torch.stack([model.predict(windows)[0] for model in (state.model, *state.others)])
        variance = (predictions - predictions.mean(0)).square().mean(0).sum(1)
        return windows.unroute((variance * windows.visible * windows.scored).sum(1))

    def update(self, state: Any) -> None:
        for model in state.others:
            model.learn(state.experience)


class Adversarial(Signal):
    """``L(new)``: look where the model is most wrong."""

    per_agent = ("weight",)

    def score(self, state: Any, windows: Windows) -> Tensor:
        return state.model.loss(windows)


class Random(Signal):
    """No reward. An observer with no other signal turns uniformly at random."""

    per_agent = ("weight",)

    def score(self, state: Any, windows: Windows) -> Tensor:
        return windows.past.new_zeros(windows.shape)


SIGNALS: dict[str, Signal] = {
    signal.name: signal for signal in (GammaProgress(), DeltaProgress(), RND(), Disagreement(), Adversarial(), Random())
}
"""The paper's six signals, by name."""
