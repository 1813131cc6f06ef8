"""Both papers' wrappers and back ends keep to the conventions of Gymnasium and Stable-Baselines3."""

import random
import tempfile

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from infantlib.attention.observer import Observer
from infantlib.attention.studies import Population
from infantlib.attention.wrappers import Curiosity, recent
from infantlib.pacifier.baselines import PredictionReward
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.studies import Reinforcement
from infantlib.settings import SettingError

PACIFIER, ROOM = "infantlib/Pacifier-v0", "infantlib/Room-v0"
EAGER = {  # with settings of their own, under which they learn within a few steps
    "prediction": lambda: PredictionReward(gym.make(PACIFIER), SAC(warm_up=5, units=8), seed=3, identity="a"),
    "curiosity": lambda: Curiosity(gym.make(ROOM, steps=200), Observer(learn_from=100)),
    "recent": lambda: recent(EAGER["curiosity"]()),
}


def rewards(env):
    env.reset(seed=100)
    env.action_space.seed(100)
    return [env.step(env.action_space.sample())[1] for _ in range(160)]


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped version")
@pytest.mark.parametrize("name", EAGER)
def test_a_wrapper_passes_the_checker_and_is_rebuilt_from_its_spec(name):
    env = EAGER[name]()
    first = rewards(env)
    assert any(first)
    check_env(env)
    assert rewards(env) == first
    assert rewards(gym.make(env.spec)) == first


@pytest.mark.parametrize(("wrapper", "name"), [(PredictionReward, PACIFIER), (Curiosity, ROOM)])
def test_a_default_wrapper_s_spec_survives_json(wrapper, name):
    spec = wrapper(gym.make(name, render_mode=None)).spec
    assert isinstance(gym.make(EnvSpec.from_json(spec.to_json())), wrapper)


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize("name", [PACIFIER, ROOM])
def test_a_render_mode_that_cannot_be_drawn_is_refused(name):
    with pytest.raises(SettingError, match="render_mode = 'ansi'"):
        gym.make(name, render_mode="ansi")


@pytest.mark.parametrize(
    ("study", "size"),
    [
        (Reinforcement, {"infants": 2, "phase_steps": 2}),
        (Population, {"signals": "gamma-progress", "behaviours": "mimicry stochastic", "seeds": 1, "steps": 800}),
    ],
)
def test_the_sb3_back_end_leaves_no_trace(study, size, tmp_path, monkeypatch):
    def draws_after(action):
        for seed in (random.seed, np.random.seed, torch.manual_seed):
            seed(100)
        action()
        return random.random(), np.random.random(), torch.rand(1).item()  # noqa: NPY002

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert draws_after(study(scale="quick", seed=101, backend="sb3", **size).run) == draws_after(lambda: None)
    assert not list(tmp_path.glob("SB3*"))
