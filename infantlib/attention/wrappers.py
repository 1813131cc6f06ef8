"""Gymnasium wrappers that let any reinforcement-learning library be the observer's controller."""

from typing import Any, SupportsFloat, cast

import gymnasium as gym
import numpy as np

from infantlib.attention.controller import RECENT
from infantlib.attention.environment import RoomEnv
from infantlib.attention.mind import Mind
from infantlib.attention.observer import Observer
from infantlib.running.chunks import Chunk


class Curiosity(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Rewards each step with an observer's curiosity, standardised over recent steps, and trains its world model.

    An episode is a life: ``reset`` starts a fresh ``mind``. The room and its length are the environment's.
    """

    def __init__(self, env: gym.Env, observer: Observer | None = None, device: str = "cpu") -> None:
        gym.utils.RecordConstructorArgs.__init__(self, observer=observer, device=device)
        gym.Wrapper.__init__(self, env)
        self._room, self._device = cast(RoomEnv, env.unwrapped), device
        observer = observer or Observer()
        # The wrapper never validates, so a life may be shorter than the interval between validations.
        self._observer = observer.model_copy(update={"room": self._room.room, "steps": self._room.steps})
        self.mind: Mind

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        started = self.env.reset(seed=seed, options=options)
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        self.mind = Mind(Chunk((self._observer,), (self._room.identity,), seed, self._device))
        return started

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict]:
        observation, _, terminated, truncated, info = self.env.step(action)
        self.mind.experience.add(self._room.sight)
        self.mind.appraise()
        reward = self.mind.rewards(self.mind.experience.latest(1)).item()
        for _ in range(self.mind.updates_due()):
            self.mind.learn()
        return observation, reward, terminated, truncated, info


def recent(env: gym.Env, *, headings_only: bool = True) -> gym.Env:
    """Give the controller what ours gets: the last three headings, or the last three whole observations."""
    if headings_only:
        compass = gym.spaces.Box(-1, 1, (2,), np.float32)
        env = gym.wrappers.TransformObservation(env, lambda observation: np.asarray(observation)[-2:], compass)
    return gym.wrappers.FlattenObservation(gym.wrappers.FrameStackObservation(env, RECENT, padding_type="zero"))
