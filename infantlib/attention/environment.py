"""The room as a Gymnasium environment: a population of one."""

from importlib import import_module
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.room import GAZE, TURNS, Room
from infantlib.attention.world import OBSERVATION_SIZE, Heads, Sight, Stage
from infantlib.settings import SettingError, unknown_name

_BOUND = 2.0  # a noisy imitator can stray a little beyond its quadrant


class RoomEnv(gym.Env[np.ndarray, np.int64]):
    """``infantlib/Room-v0``: stand at the centre of a room, and turn.

    Actions
        0 stays. 1 to 8 turn by +12°, −12°, +24°, −24°, +48°, −48°, +96° and −96°; positive is anticlockwise.
    Observation
        50 numbers. Quadrant by quadrant, two agents' x and y (16), then their visibility flags (8), then three
        objects' x and y (24); last, the heading's cosine and sine. Whatever is unseen or absent is zero.
    Reward
        Always 0. Wrap it in :class:`~infantlib.attention.wrappers.Curiosity` for an intrinsic one.
    Ending
        Truncated after ``steps`` steps. ``info["gaze"]`` is the quadrant in view, or −1.

    ``room`` is a :class:`~infantlib.attention.room.Room`, or the name of an animate behaviour for the mixture room.
    ``identity`` names the agent whose random streams the room uses, as in a batched run.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 10}  # type: ignore[misc]

    def __init__(
        self,
        room: Room | str = "reaching deterministic",
        steps: int = 32_000,
        render_mode: str | None = None,
        identity: str = "",
    ) -> None:
        if isinstance(room, str):
            if room not in ANIMATE:
                raise unknown_name("behaviour", room, ANIMATE)
            room = Room.mixture(ANIMATE[room])
        if steps < 1:
            raise SettingError(f"steps = {steps}. Allowed: at least 1.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise SettingError(f"render_mode = {render_mode!r}. Allowed: 'rgb_array' or None.")
        self.room, self.steps, self.render_mode, self.identity = room, steps, render_mode, identity
        self.action_space = gym.spaces.Discrete(len(TURNS))
        self.observation_space = gym.spaces.Box(-_BOUND, _BOUND, (OBSERVATION_SIZE,), np.float32)
        self.sight: Sight

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        self.stage = Stage([self.room], self.steps, seed, [self.identity])
        self.heads = Heads([self.room], self.steps, seed, [self.identity])
        self.sight = self.stage.glance(self.heads.now)
        return self._observation(), self._info()

    def step(self, action: np.int64) -> tuple[np.ndarray, float, bool, bool, dict]:
        if not 0 <= action < len(TURNS):
            raise ValueError(f"action = {action}. Allowed: 0 to {len(TURNS) - 1}.")
        if self.heads.steps == self.steps:
            raise gym.error.ResetNeeded("The episode is over. Call reset().")
        now = slice(self.heads.steps, self.heads.steps + 1)
        self.heads.turn(np.array([action]).ravel())
        self.sight = self.stage.show(self.heads.headings[:, now], self.heads.actions[:, now])
        return self._observation(), 0.0, False, now.stop == self.steps, self._info()

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        # Imported by name, so that an edit to the drawing does not count as an edit to a simulation.
        frame = import_module("infantlib.attention.drawing").frame
        return frame(self.room, self.stage, max(self.heads.steps - 1, 0), self.heads.now.item())

    def _observation(self) -> np.ndarray:
        return self.sight.observations()[0, 0].clip(-_BOUND, _BOUND)

    def _info(self) -> dict[str, int]:
        return {"gaze": int(GAZE[self.heads.now.item()])}
