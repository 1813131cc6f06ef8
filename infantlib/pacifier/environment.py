"""The experiment as a Gymnasium environment: a view of a world with one infant in it."""

import math
from typing import Any

import gymnasium
import numpy as np

from infantlib.pacifier.infant import AGES, EMBODIED, Infant
from infantlib.pacifier.motives import Guess, Motives, no_predictor
from infantlib.pacifier.protocol import CONDITIONS, Order, Protocol
from infantlib.pacifier.world import World
from infantlib.running.chunks import Chunk
from infantlib.settings import SettingError, unknown_name


class PacifierEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    """One infant at the pacifier. The phase is the context of a contextual MDP, and is not observed.

    - **Action:** one number from −1 to 1, for an intended pressure from 0 to 1 model units (0 to 0.6 psi).
    - **Observation:** the remembered sounds, oldest first, with sensory noise. Silence is 0 and 400 Hz is 1.
    - **Reward:** minus novelty, fatigue and any motives of your own. The prediction term belongs to the learner.
    - **Ending:** truncated after the protocol's last phase, in the infant's last pass.
    - **Info:** the step's ``condition``, ``command``, ``pressure``, ``sound`` and a predictor's ``target``.

    Give an ``age`` ("0mo" or "2mo") and the ``first`` sound condition, or a whole ``infant``, which replaces both.
    ``identity`` names the infant's random streams.
    """

    def __init__(
        self,
        age: str = "2mo",
        first: Order = "analog",
        infant: Infant | None = None,
        identity: str = "",
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise SettingError(f"render_mode = {render_mode!r}. Allowed: None, since the pacifier is not drawn.")
        if age not in AGES:
            raise unknown_name("age", age, AGES)
        self.infant = infant or Infant(factors=AGES[age], reading=EMBODIED, protocol=Protocol().starting_with(first))
        self._identity = identity
        self.guess: Guess = no_predictor  # which a wrapper with a predictor replaces
        factors = self.infant.factors
        loudest = 1 + factors.motor_noise + factors.sensory_noise
        self.action_space = gymnasium.spaces.Box(-1, 1, (1,), np.float32)
        self.observation_space = gymnasium.spaces.Box(-factors.sensory_noise, loudest, (factors.memory,), np.float32)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        root = int(self.np_random.integers(2**63)) if seed is None else seed
        chunk = Chunk((self.infant,), (self._identity,), root)
        self._world, self._motives = World(chunk), Motives(chunk)
        return self._world.memory[0].copy(), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not math.isfinite(chosen := np.asarray(action).item()):
            raise ValueError(f"action = {action}. Allowed: a number from -1 to 1.")
        info: dict[str, Any] = {"condition": CONDITIONS[self._world.condition[0]]}
        outcome = self._world.step(np.array([min(max(chosen, -1), 1) + 1]) / 2)
        info |= {name: getattr(outcome, name).item() for name in ("command", "pressure", "sound", "target")}
        ended = self._world.steps >= self.infant.passes * self.infant.protocol.steps
        return outcome.memory[0].copy(), -self._motives.cost(outcome, self.guess).item(), False, ended, info
