"""The reinforcement learner: soft actor-critic, rewarded by minus the self-supervised learner's loss."""

import math
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from infantlib._batched.backprop import Array, Network, library, working
from infantlib._batched.layers import MLP
from infantlib._batched.optimiser import Adam
from infantlib._batched.replay import Replay
from infantlib.pacifier.infant import Infant, Learner, Outcome
from infantlib.pacifier.motives import Motives, prediction
from infantlib.running.chunks import Chunk
from infantlib.settings import setting

TARGET_ENTROPY = -1.0  # minus the number of actions, the usual choice
_LOG_SPREAD_LIMITS, _EPSILON = (-20.0, 2.0), 1e-6  # as in Stable-Baselines3


class SAC(Learner):
    """Settings of the reinforcement learner. The paper gives none; we chose them while looking at its results."""

    units: int = setting(32, "Width of every hidden layer.", ge=1, le=4_096)
    batch: int = setting(64, "Remembered steps in each update.", ge=1, le=100_000)
    update_every: int = setting(4, "Steps between updates.", ge=1, le=100_000)
    warm_up: int = setting(100, "Steps of random action before the first update.", ge=0, le=10_000_000)
    rate: float = setting(0.0012, "Adam's learning rate.", gt=0)
    smoothing: float = setting(0.02, "Share of the way that the target critics move in an update.", gt=0, le=1)
    discount: float = setting(0.9, "Worth of a reward one step later.", ge=0, lt=1)
    replay: int = setting(900, "Steps kept to learn from.", ge=1, le=10_000_000)

    def start(self, chunk: Chunk[Infant]) -> ReinforcementMinds:
        return ReinforcementMinds(chunk, self)

    def updates_after(self, steps: int) -> bool:
        return steps > self.warm_up and steps % self.update_every == 0


def _network(chunk: Chunk[Infant], purpose: str, mlp: MLP, rate: float, copies: int = 1) -> Network:
    return Network(mlp, mlp.initial(chunk.streams(purpose), chunk.device, copies), rate, copies)


class Policy:
    """A Gaussian squashed by tanh, from the actor's output and standard normal noise."""

    def __init__(self, output: Array, noise: Array) -> None:
        self._xp = xp = library(output)
        self._asked, self._noise = output[:, :, 1:], noise
        self._log_spread = self._asked.clip(*_LOG_SPREAD_LIMITS)
        self._offset = xp.exp(self._log_spread) * noise
        self.action = xp.tanh(output[:, :, :1] + self._offset)

    def surprise(self) -> Array:
        """Minus the action's log density. Its mean is the policy's entropy."""
        gaussian = (self._noise**2 + math.log(2 * math.pi)) / 2 + self._log_spread
        return gaussian + self._xp.log(1 - self.action**2 + _EPSILON)

    def slope(self, by_action: Array, by_surprise: Array) -> Array:
        """A loss's slope at the actor's output, from its slopes with respect to the action and the surprise."""
        squash = 1 - self.action**2
        by_centre = squash * (by_action - by_surprise * 2 * self.action / (squash + _EPSILON))
        by_log_spread = (by_centre * self._offset + by_surprise) * (self._asked == self._log_spread)
        return self._xp.concatenate([by_centre, by_log_spread], axis=2)


class SoftActorCritic:
    """Independent learners with one action each, between −1 and 1, under Stable-Baselines3's update rules."""

    def __init__(self, chunk: Chunk[Infant], settings: SAC) -> None:
        self._settings = settings
        inputs, units, rate = chunk.settings[0].factors.memory, settings.units, settings.rate
        critic = MLP(inputs + 1, units, units, 1)
        self.actor = _network(chunk, "actor", MLP(inputs, units, units, 2), rate)
        self.critics = _network(chunk, "critics", critic, rate, copies=2)
        self.targets = Network(critic, self.critics.weights.clone(), copies=2)
        self.log_temperature = torch.zeros(len(chunk), 1, device=chunk.device)
        self._temperature_adam = Adam(self.log_temperature, rate)

    def update(self, state: Array, action: Array, reward: Array, next_state: Array, noise: Array) -> None:
        """One step for every network. ``noise`` is two standard normal draws for each remembered step."""
        xp, settings, batch = library(state), self._settings, state.shape[-1]
        temperature = working(self.log_temperature.exp())[..., None, None]

        # Each critic moves toward the reward plus the discounted worth of what follows, by least squares.
        following = Policy(self.actor(next_state), noise[:, :, 1:])
        later = xp.amin(self.targets(next_state, following.action), axis=1, keepdims=True)
        worth = reward + settings.discount * (later + temperature * following.surprise())
        self.critics.descend((self.critics(state, action) - worth) / batch)

        # The actor climbs the more cautious critic's value, plus a payment for staying unpredictable.
        policy = Policy(self.actor(state), noise[:, :, :1])
        values = self.critics(state, policy.action)
        cautious = values == xp.amin(values, axis=1, keepdims=True)
        by_action = self.critics.slope_at_last_input(cautious * xp.full_like(values, -1 / batch))
        self.actor.descend(policy.slope(by_action, -temperature / batch))

        # The payment falls while the actor is more unpredictable than the target. The targets trail the critics.
        self._temperature_adam.step(torch.as_tensor(policy.surprise().mean(axis=3)[:, 0] - TARGET_ENTROPY))
        self.targets.weights.lerp_(self.critics.weights, settings.smoothing)


class ForwardModel:
    """Recent steps, and the forward model that learns from them to predict the next sound."""

    def __init__(self, chunk: Chunk[Infant], settings: SAC) -> None:
        self._settings, self._memory = settings, chunk.settings[0].factors.memory
        self._model = _network(chunk, "forward model", MLP(self._memory + 1, settings.units, 1), settings.rate)
        self._replay = Replay(chunk.streams("replay"), settings.replay, 2 * self._memory + 3, chunk.device)
        weight = torch.tensor(chunk.each(lambda infant: infant.factors.prediction), device=chunk.device)
        self._weight, self._device = working(weight)[:, None, None, None], chunk.device

    def guess(self, state: np.ndarray, action: np.ndarray) -> np.ndarray:
        """Each infant's prediction, from ``(infants, memory)`` and ``(infants, 1)``."""
        inputs = torch.tensor(np.hstack([state, action]), dtype=torch.float32, device=self._device)
        return np.array(self._model(working(inputs)[:, None, :, None]).ravel().tolist())

    def add(self, steps: torch.Tensor) -> Array:
        """Store steps, ``(infants, steps, columns)``, with the prediction error taken off their reward, and return it.

        The columns are the state, action, reward, sound and next state.
        """
        state, action, reward, sound, _ = self._columns(steps.mT)
        together: Any = SimpleNamespace(guess=self._model(state, action), target=sound)
        reward -= self._weight * prediction(together)
        self._replay.add(steps)
        return reward

    def rehearse(self) -> tuple[Array, Array, Array, Array]:
        """Train the forward model on a random batch, and return the batch's state, action, reward and next state."""
        batch = self._replay.sample(self._settings.batch).mT.contiguous()
        state, action, reward, sound, next_state = self._columns(batch)
        self._model.descend((self._model(state, action) - sound) * (2 / self._settings.batch))
        return state, action, reward, next_state

    def _columns(self, steps: torch.Tensor) -> list[Array]:
        values, memory = working(steps)[:, None], self._memory
        return [values[:, :, start:stop] for start, stop in pairwise([0, *range(memory, memory + 4), None])]


class ReinforcementMinds:
    """Acts, keeps each step with its reward, and replays the steps to the actor and critics."""

    def __init__(self, chunk: Chunk[Infant], settings: SAC) -> None:
        self._settings, self._device, self._steps = settings, chunk.device, 0
        self._learner, self._experience = SoftActorCritic(chunk, settings), ForwardModel(chunk, settings)
        self._motives = Motives(chunk)
        self._exploration, self._update_noise = chunk.streams("exploration"), chunk.streams("update")
        columns = 2 * chunk.settings[0].factors.memory + 3
        self._recent = np.empty((len(chunk), settings.update_every, columns), np.float32)

    def act(self, memory: np.ndarray) -> np.ndarray:
        if self._steps < self._settings.warm_up:
            action = 2 * self._exploration.uniform() - 1
        else:
            output = self._learner.actor(self._array(memory[:, None, :, None]))
            chosen = Policy(output, self._array(self._exploration.normal(1, 1, 1))).action
            action = np.array(chosen.ravel().tolist())
        self._situation = memory, action[:, None]
        return (action + 1) / 2

    def learn(self, outcome: Outcome) -> None:
        settings = self._settings
        cost = self._motives.cost(outcome, lambda: self._experience.guess(*self._situation))
        step = [*self._situation, -cost[:, None], outcome.target[:, None], outcome.memory]
        np.concatenate(step, axis=1, out=self._recent[:, self._steps % settings.update_every])
        self._steps += 1
        if self._steps % settings.update_every == 0:  # the forward model has not changed since these steps
            self._experience.add(torch.from_numpy(self._recent).to(self._device))
        if settings.updates_after(self._steps):
            noise = self._array(self._update_noise.normal(1, 2, settings.batch))
            self._learner.update(*self._experience.rehearse(), noise)

    def _array(self, values: np.ndarray) -> Array:
        single = values.astype(np.float32)
        return single if self._device == "cpu" else torch.from_numpy(single).to(self._device)
