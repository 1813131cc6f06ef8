"""The part of an observer that learns about the room and rewards itself, whichever controller turns its head."""

import numpy as np

from infantlib.attention.observer import Observer
from infantlib.attention.signals import State
from infantlib.attention.world_model import WorldModel
from infantlib.running.chunks import Chunk


class Mind:
    """A batch of observers' experience, world models and curiosity signals."""

    def __init__(self, chunk: Chunk[Observer]) -> None:
        self.settings = first = chunk.settings[0]

        def new_model(purpose: str) -> WorldModel:
            models, rooms = zip(*((each.model, each.room) for each in chunk.settings), strict=True)
            return WorldModel(models, rooms, chunk.streams(purpose), chunk.device)

        self.model = new_model("world model")
        self.experience = first.model.experience(len(chunk), first.steps, chunk.device)
        self.states = [
            State(signals, self.model, self.experience, chunk.streams, new_model)
            for signals in zip(*(each.signals for each in chunk.settings), strict=True)
        ]
        for signal, state in zip(first.signals, self.states, strict=True):
            signal.start(state)
        self._weights = np.array([state.each("weight") for state in self.states])
        self.raw_rewards = np.zeros((len(self.states), len(chunk), first.steps), np.float32)
        # Running sums of the rewards and their squares give any window's mean and spread at once.
        self.sums = np.zeros((first.steps + 1, 2, *self._weights.shape))
        self.appraised = 0

    def appraise(self) -> None:
        """Score the window that ends on each step added to ``experience`` since the last call."""
        if not self.settings.is_curious:
            return
        start, self.appraised = self.appraised, self.experience.steps
        now = slice(start, self.appraised)
        windows = self.experience.windows(self.experience.latest(now.stop - start))
        for signal, state, rewards in zip(self.settings.signals, self.states, self.raw_rewards, strict=True):
            scores = signal.score(state, windows)
            if scores.shape != windows.shape:
                raise ValueError(f"{signal.name} gave scores of shape {tuple(scores.shape)}, not {windows.shape}.")
            rewards[:, now] = scores.cpu().numpy()
        fresh = self.raw_rewards[..., now].transpose(2, 0, 1).astype(float)
        self.sums[start + 1 : now.stop + 1] = self.sums[start] + np.stack([fresh, fresh**2], 1).cumsum(0)

    def rewards(self, steps: np.ndarray) -> np.ndarray:
        """The rewards at ``(observers, ...)`` steps: each signal standardised over recent steps, then weighted."""
        now = self.experience.steps
        span = min(now, self.settings.controller.replay_steps)
        mean, mean_square = (self.sums[now] - self.sums[now - span]) / span
        spread = np.sqrt(np.maximum(mean_square - mean**2, 0))
        gain = np.divide(self._weights, spread, out=np.zeros_like(spread), where=spread != 0)
        flat = steps.reshape(len(steps), -1) + self.settings.steps * np.arange(len(steps))[:, None]
        raw = self.raw_rewards.reshape(len(gain), -1).take(flat, axis=1)
        return ((raw - mean[..., None]) * gain[..., None]).sum(0).reshape(steps.shape)

    def updates_due(self) -> int:
        """How many updates the schedule asks for now."""
        s, now = self.settings, self.experience.steps
        return s.updates if now > s.learn_from and now % s.learn_every == 0 else 0

    def learn(self) -> None:
        self.model.learn(self.experience)
        for signal, state in zip(self.settings.signals, self.states, strict=True):
            signal.update(state)
