"""The same life with Stable-Baselines3's DQN as the controller, one observer at a time.

Its DQN differs from ours in three ways: a Huber loss, clipped gradients, and rewards standardised when they are
collected instead of when they are replayed.
"""

import dataclasses

import gymnasium as gym
import xarray as xr
from stable_baselines3 import DQN

from infantlib.attention.environment import RoomEnv
from infantlib.attention.life import LIFE, life_story
from infantlib.attention.mind import Mind
from infantlib.attention.observer import Observer
from infantlib.attention.validation import Validation
from infantlib.attention.world import Heads
from infantlib.attention.wrappers import Curiosity, recent
from infantlib.running.chunks import Chunk
from infantlib.running.stable_baselines import generators_restored, unlogged


def dqn(env: gym.Env, observer: Observer, seed: int, device: str = "cpu") -> DQN:
    """Stable-Baselines3's DQN with an observer's controller settings."""
    controller = observer.controller
    model = DQN(
        "MlpPolicy",
        recent(env, headings_only=controller.senses == "headings"),
        learning_rate=controller.learning_rate,
        buffer_size=controller.replay_steps,
        learning_starts=observer.learn_from if observer.is_curious else observer.steps,
        batch_size=controller.batch,
        tau=1 - (1 - controller.target_pull) ** observer.updates,
        gamma=controller.discount,
        train_freq=observer.learn_every,
        gradient_steps=observer.updates,
        n_steps=controller.horizon,
        target_update_interval=observer.learn_every,
        exploration_fraction=controller.explore_steps / observer.steps,
        exploration_final_eps=controller.least_epsilon,
        policy_kwargs={"net_arch": list(controller.widths)},
        seed=seed,
        device=device,
    )
    return unlogged(model)


@generators_restored()
def live_with_sb3(chunk: Chunk[Observer]) -> xr.Dataset:
    """One observer's life, in the same room and with the same first world model as in a batched run."""
    (observer,), (identity,) = chunk.settings, chunk.identities
    room = RoomEnv(observer.room, observer.steps, identity=identity)
    curious, validation = Curiosity(room, observer, chunk.device), Validation(chunk, observer.model, [observer.room])
    learner = dqn(curious, observer, int(chunk.streams("sb3").integers(0, 2**31).item()), chunk.device)
    assert learner.env is not None
    learner.env.seed(chunk.seed)
    first_life: list[tuple[Mind, Heads]] = []  # held here, because the last step resets the environment

    def watch(*_: object) -> bool:
        if not first_life:
            first_life.append((curious.mind, room.heads))
        if learner.num_timesteps % observer.validate_every == 0:
            validation.record(first_life[0][0].model, learner.num_timesteps)
        return learner.num_timesteps < observer.steps

    learner.learn(observer.steps, callback=watch)
    mind, heads = first_life[0]
    return life_story(chunk, heads.headings, mind, validation)


SB3_LIFE = dataclasses.replace(LIFE, simulate=live_with_sb3, chunk_size=lambda observer: 1)
