"""The reinforcement learner: soft actor-critic, rewarded by minus the self-supervised learner's loss."""

import math
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy import ndarray as Array

from infantlib._batched.backprop import Network, network
from infantlib._batched.layers import MLP
from infantlib._batched.optimiser import Adam
from infantlib._batched.replay import Replay
from infantlib.pacifier.infant import Infant, Learner, Outcome
from infantlib.pacifier.motives import Motives, prediction
from infantlib.running.chunks import Chunk
from infantlib.settings import setting

TARGET_ENTROPY = -1.0  # minus the number of actions, the usual choice
_LEAST_LOG_SPREAD, _MOST_LOG_SPREAD, _EPSILON = -20.0, 2.0, 1e-6  # as in Stable-Baselines3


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

    def batch_size(self) -> int:
        return 84

    def updates_after(self, steps: int) -> bool:
        return steps > self.warm_up and steps % self.update_every == 0


def _network(chunk: Chunk[Infant], purpose: str, mlp: MLP, rate: float, copies: int = 1) -> Network:
    return network(mlp, mlp.initial(chunk.streams(purpose), chunk.device, copies), rate, copies)


class Policy:
    """A Gaussian squashed by tanh, from the actor's output and standard normal noise."""

    def __init__(self, output: Array, noise: Array) -> None:
        self._asked, self._noise = output[:, :, 1:], noise
        self._log_spread = np.minimum(np.maximum(self._asked, _LEAST_LOG_SPREAD), _MOST_LOG_SPREAD)
        self._offset = np.exp(self._log_spread) * noise
        self.action = np.tanh(output[:, :, :1] + self._offset)

    def surprise(self) -> Array:
        """Minus the action's log density. Its mean is the policy's entropy."""
        gaussian = (self._noise**2 + math.log(2 * math.pi)) / 2 + self._log_spread
        return gaussian + np.log(1 - self.action**2 + _EPSILON)

    def slope(self, by_action: Array, by_surprise: Array) -> Array:
        """A loss's slope at the actor's output, from its slopes with respect to the action and the surprise."""
        squash = 1 - self.action**2
        by_centre = squash * (by_action - by_surprise * 2 * self.action / (squash + _EPSILON))
        by_log_spread = (by_centre * self._offset + by_surprise) * (self._asked == self._log_spread)
        return np.concatenate([by_centre, by_log_spread], axis=2)


class SoftActorCritic:
    """Independent learners with one action each, between −1 and 1, under Stable-Baselines3's update rules."""

    def __init__(self, chunk: Chunk[Infant], settings: SAC) -> None:
        self._settings = settings
        inputs, units, rate = chunk.settings[0].factors.memory, settings.units, settings.rate
        critic = MLP(inputs + 1, units, units, 1)
        self.actor = _network(chunk, "actor", MLP(inputs, units, units, 2), rate)
        self.critics = _network(chunk, "critics", critic, rate, copies=2)
        self.targets = network(critic, self.critics.weights.clone(), copies=2)
        self.log_temperature = np.zeros((len(chunk), 1), np.float32)
        self._temperature_adam = Adam(self.log_temperature, rate)

    def update(self, state: Array, action: Array, reward: Array, next_state: Array, noise: Array) -> None:
        """One step for every network. ``noise`` is two standard normal draws for each remembered step."""
        settings, batch = self._settings, state.shape[-1]
        temperature = np.exp(self.log_temperature)[..., None, None]

        # Each critic moves toward the reward plus the discounted worth of what follows, by least squares.
        following = Policy(self.actor(next_state, keep=False), noise[:, :, 1:])
        later = _lower(self.targets(next_state, following.action, keep=False))
        worth = reward + settings.discount * (later + temperature * following.surprise())
        self.critics.descend((self.critics(state, action) - worth) / batch)

        # The actor climbs the more cautious critic's value, plus a payment for staying unpredictable.
        policy = Policy(self.actor(state), noise[:, :, :1])
        values = self.critics(state, policy.action)
        by_action = self.critics.slope_at_last_input((values == _lower(values)) * np.float32(-1 / batch))
        self.actor.descend(policy.slope(by_action, -temperature / batch))

        # The payment falls while the actor is more unpredictable than the target. The targets trail the critics.
        self._temperature_adam.step(policy.surprise().sum(axis=3)[:, 0] / batch - TARGET_ENTROPY)
        self.targets.weights.lerp_(self.critics.weights, settings.smoothing)


def _lower(values: Array) -> Array:
    """The lower of the two critics' values."""
    return np.minimum(values[:, :1], values[:, 1:])


class ForwardModel:
    """Recent steps, and the forward model that learns from them to predict the next sound."""

    def __init__(self, chunk: Chunk[Infant], settings: SAC) -> None:
        self._settings, self._memory = settings, chunk.settings[0].factors.memory
        self._model = _network(chunk, "forward model", MLP(self._memory + 1, settings.units, 1), settings.rate)
        self._replay = Replay(chunk.streams("replay"), settings.replay, 2 * self._memory + 3)
        self._weight = chunk.each(lambda infant: infant.factors.prediction)[:, None, None, None]
        self._parts = [slice(*ends) for ends in pairwise([0, *range(self._memory, self._memory + 4), None])]

    def guess(self, state: Array, action: Array) -> Array:
        """Each infant's prediction, from ``(infants, memory)`` and ``(infants, 1)``."""
        return self._model(state[:, None, :, None], action[:, None, :, None]).ravel().astype(float)

    def add(self, steps: Array) -> Array:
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
        batch = self._replay.sample(self._settings.batch).mT.copy()
        state, action, reward, sound, next_state = self._columns(batch)
        self._model.descend((self._model(state, action) - sound) * (2 / self._settings.batch))
        return state, action, reward, next_state

    def _columns(self, steps: Array) -> list[Array]:
        return [steps[:, None, part] for part in self._parts]


class ReinforcementMinds:
    """Acts, keeps each step with its reward, and replays the steps to the actor and critics."""

    def __init__(self, chunk: Chunk[Infant], settings: SAC) -> None:
        self._settings, self._steps = settings, 0
        self._learner, self._experience = SoftActorCritic(chunk, settings), ForwardModel(chunk, settings)
        self._motives = Motives(chunk)
        self._exploration, self._update_noise = chunk.streams("exploration"), chunk.streams("update")
        columns = 2 * chunk.settings[0].factors.memory + 3
        self._recent = np.empty((len(chunk), settings.update_every, columns), np.float32)

    def act(self, memory: Array) -> Array:
        if self._steps < self._settings.warm_up:
            action = 2 * self._exploration.uniform() - 1
        else:
            noise = self._exploration.normal(1, 1, 1).astype(np.float32)
            action = Policy(self._learner.actor(memory[:, None, :, None]), noise).action.ravel().astype(float)
        self._situation = memory, action[:, None]
        return (action + 1) / 2

    def learn(self, outcome: Outcome) -> None:
        settings = self._settings
        cost = self._motives.cost(outcome, lambda: self._experience.guess(*self._situation))
        step = [*self._situation, -cost[:, None], outcome.target[:, None], outcome.memory]
        np.concatenate(step, axis=1, out=self._recent[:, self._steps % settings.update_every])
        self._steps += 1
        if self._steps % settings.update_every == 0:  # the forward model has not changed since these steps
            self._experience.add(self._recent)
        if settings.updates_after(self._steps):
            noise = self._update_noise.normal(1, 2, settings.batch).astype(np.float32)
            self._learner.update(*self._experience.rehearse(), noise)
