"""The reinforcement learner on Stable-Baselines3's SAC, one infant at a time: same settings in, same dataset out."""

from dataclasses import replace
from typing import Any, SupportsFloat, cast

import gymnasium
import numpy as np
import stable_baselines3
import xarray as xr

from infantlib.pacifier.environment import PacifierEnv
from infantlib.pacifier.infant import Infant
from infantlib.pacifier.life import EVERY_PASS, SIGNALS, as_runs
from infantlib.pacifier.sac import SAC, TARGET_ENTROPY, ForwardModel
from infantlib.running.chunks import Chunk
from infantlib.running.stable_baselines import generators_restored, unlogged


class PredictionReward(gymnasium.Wrapper, gymnasium.utils.RecordConstructorArgs):
    """Takes a forward model's error off the reward, and trains that model. ``record`` keeps every step's signals.

    Both carry over from one episode to the next. A ``reset`` with a seed starts them afresh, so that it repeats.
    """

    def __init__(self, env: gymnasium.Env, settings: SAC | None = None, *, seed: int = 0, identity: str = "") -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, settings=settings, seed=seed, identity=identity)
        gymnasium.Wrapper.__init__(self, env)
        self._settings, self._chunk = settings or SAC(), Chunk((env.get_wrapper_attr("infant"),), (identity,), seed)
        env.set_wrapper_attr("guess", self._guess)
        self._start_afresh()

    def _guess(self) -> np.ndarray:
        return self._experience.guess(self._state[None], np.reshape(self._action, (1, 1)))

    def _start_afresh(self) -> None:
        self._experience = ForwardModel(self._chunk, self._settings)
        self.record: list[list[float]] = []

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        if seed is not None and self.record:
            self._start_afresh()
        self._state, info = self.env.reset(seed=seed, options=options)
        return self._state, info

    def step(self, action: np.ndarray) -> tuple[np.ndarray, SupportsFloat, bool, bool, dict[str, Any]]:
        self._action = action
        state, reward, terminated, truncated, info = self.env.step(action)
        step = np.concatenate([self._state, action, [float(reward), info["target"]], state], dtype=np.float32)
        reward = self._experience.add(step[None, None]).item()
        self._state = state
        self.record.append([info[name] for name in SIGNALS])
        if self._settings.updates_after(len(self.record)):
            self._experience.rehearse()
        return state, reward, terminated, truncated, info


def make_sac(env: gymnasium.Env, settings: SAC, seed: int, device: str = "cpu") -> stable_baselines3.SAC:
    """Stable-Baselines3's SAC with our settings."""
    model = stable_baselines3.SAC(
        "MlpPolicy",
        env,
        learning_rate=settings.rate,
        buffer_size=settings.replay,
        learning_starts=settings.warm_up,
        batch_size=settings.batch,
        tau=settings.smoothing,
        gamma=settings.discount,
        train_freq=settings.update_every,
        target_entropy=TARGET_ENTROPY,
        policy_kwargs={"net_arch": [settings.units] * 2},
        seed=seed,
        device=device,
    )
    return unlogged(model)


@generators_restored()
def one_infant(chunk: Chunk[Infant]) -> xr.Dataset:
    """Every pass of a chunk's only infant."""
    (infant,), (identity,) = chunk.settings, chunk.identities
    settings, steps = cast(SAC, infant.learner), infant.passes * infant.protocol.steps
    env = PredictionReward(PacifierEnv(infant=infant, identity=identity), settings, seed=chunk.seed, identity=identity)
    make_sac(env, settings, chunk.streams("sb3").integers(0, 2**31).item(), chunk.device).learn(steps)
    return as_runs(chunk, np.array(env.record[:steps], np.float32)[..., None])


ON_STABLE_BASELINES = replace(EVERY_PASS, simulate=one_infant, chunk_size=lambda _: 1)
