"""The controller: ε-greedy deep Q-learning of where to turn."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from infantlib._batched.backprop import network
from infantlib._batched.layers import MLP
from infantlib._batched.streams import Streams
from infantlib.attention.room import TURNS
from infantlib.attention.world import COMPASS, OBSERVATION_SIZE, Heads
from infantlib.settings import Settings, setting

RECENT = 3  # steps in the controller's state [sister]


class ControllerSettings(Settings):
    """The defaults are sized for two cores. ``PUBLISHED_CONTROLLER`` has the sister paper's, but for its horizon."""

    per_agent = ("learning_rate", "explore_steps")

    senses: Literal["headings", "everything"] = setting("headings", "What the Q-network gets from each observation.")
    widths: tuple[int, ...] = setting((32,), "ReLU units in each layer of the Q-network.", min_length=1)
    batch: int = setting(48, "Transitions in an update.", ge=1)
    learning_rate: float = setting(3e-3, "Adam's rate.", ge=0)
    discount: float = setting(0.9, "Discount a step.", ge=0, le=1)
    horizon: int = setting(8, "Steps of reward summed before the target network takes over.", ge=1)
    target_pull: float = setting(0.05, "Share of the way that the target network moves at each update.", gt=0, le=1)
    replay_steps: int = setting(3000, "Recent steps that are replayed, and over which rewards are standardised.", ge=2)
    explore_steps: int = setting(6000, "Steps over which ε falls from 1 to its floor.", ge=1)
    least_epsilon: float = setting(0.025, "The floor of ε.", "sister", ge=0, le=1)


PUBLISHED_CONTROLLER = ControllerSettings(
    senses="everything",
    widths=(512, 512),
    batch=256,
    learning_rate=1e-4,
    discount=0.99,
    horizon=8,  # ours; the sister paper has 200
    replay_steps=200_000,
    explore_steps=10_000,
)


class Controller:
    """A batch of Q-networks. The state at a step is the last three headings, or the last three observations."""

    def __init__(
        self,
        settings: Sequence[ControllerSettings],
        heads: Heads,
        observations: np.ndarray,
        streams: Callable[[str], Streams],
        device: str,
    ) -> None:
        self.settings, self._heads, self._observations = settings[0], heads, observations
        self.sees_room = self.settings.senses == "everything"
        size = OBSERVATION_SIZE if self.sees_room else 2
        self._sensed = np.zeros((len(settings), RECENT + observations.shape[1], size), np.float32)  # blank before birth
        self._state_rows = self._sensed.shape[1] * np.arange(len(settings))[:, None, None] + 1 + np.arange(RECENT)
        self.network = MLP(RECENT * size, *self.settings.widths, len(TURNS))
        self.weights = self.network.initial(streams("controller"), device)
        self.target = self.weights.clone()
        self._values = network(self.network, self.weights, [s.learning_rate for s in settings])
        self._target_values, self._optimiser = network(self.network, self.target), self._values.optimiser
        self._exploring, self._replaying = streams("exploration"), streams("controller replay")
        self._explore_steps = np.array([s.explore_steps for s in settings])
        self._observers = np.arange(len(settings))[:, None]

    def states(self, steps: np.ndarray) -> np.ndarray:
        """``(observers, n)`` past steps to ``(observers, 1, inputs, n)``."""
        rows = self._sensed.reshape(-1, self._sensed.shape[2]).take(self._state_rows + steps[..., None], axis=0)
        return rows.reshape(*steps.shape, -1).mT[:, None]

    def choose(self) -> np.ndarray:
        """Each observer's next action."""
        step, floor = self._heads.steps, self.settings.least_epsilon
        epsilon = np.maximum(floor, 1 - (1 - floor) * step / self._explore_steps)
        greedy = self._values(self._sense(), keep=False)[:, 0, :, 0].argmax(1)
        draw = self._exploring.uniform() / np.maximum(epsilon, 1e-12)  # below 1, it is uniform again
        return np.where(draw < 1, (draw * len(TURNS)).astype(int), greedy)

    def learn(self, rewards: Callable[[np.ndarray], np.ndarray]) -> None:
        """One update toward ``Σₖ discountᵏ·rₜ₊₁₊ₖ + discountⁿ·max Q_target(sₜ₊ₙ)``, with n the horizon."""
        s, now = self.settings, self._heads.steps
        if now <= s.horizon:
            return
        self._sense()
        steps = self._replaying.integers(max(0, now - s.horizon - s.replay_steps), now - s.horizon, s.batch)
        ahead = np.arange(s.horizon)
        returns = rewards(steps[..., None] + (1 + ahead)) @ s.discount**ahead
        later = self._target_values(self.states(steps + s.horizon), keep=False)[:, 0].max(1)
        values = self._values(self.states(steps))
        taken = self._observers, 0, self._heads.actions[self._observers, steps + 1], np.arange(s.batch)
        slope = np.zeros_like(values)  # of the mean squared error
        slope[taken] = 2 / s.batch * (values[taken] - (returns + s.discount**s.horizon * later))
        self._values.descend(slope)
        self.target.lerp_(self.weights, s.target_pull)

    def _sense(self) -> np.ndarray:
        """Note the latest step, and return the ``(observers, 1, inputs, 1)`` state after it."""
        step = self._heads.steps
        if step:
            latest = self._observations[:, step - 1] if self.sees_room else COMPASS[self._heads.now]
            self._sensed[:, step + RECENT - 1] = latest
        return self._sensed[:, step : step + RECENT].reshape(len(self._sensed), 1, -1, 1)
