from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_for_baselines

from infantlib._batched.streams import generator
from infantlib.pacifier.environment import PacifierEnv
from infantlib.pacifier.infant import AGES, EMBODIED, RELEASED, Factors, Infant
from infantlib.pacifier.motives import Motives
from infantlib.pacifier.mouth import Mouths, stepped_commands
from infantlib.pacifier.protocol import Protocol
from infantlib.pacifier.world import World
from infantlib.running.chunks import Chunk
from infantlib.settings import SettingError

TRACES = Path(__file__).parents[2] / "data" / "released-traces"


def test_mouth_gives_the_released_pressures():
    trace = pd.read_csv(TRACES / "mouth-without-noise.csv")
    np.testing.assert_array_equal(stepped_commands(), trace["desired"])
    mouth = Mouths(np.array([False]))
    pressure = [mouth.step(np.array([level]), np.zeros((1, 3))).item() for level in stepped_commands()]
    np.testing.assert_allclose(pressure, trace["pressure"], atol=1e-8)


def test_a_negative_gain_cannot_make_the_mouth_run_away():
    mouth = Mouths(np.array([False, True]))
    for _ in range(300):
        pressure = mouth.step(np.full(2, 0.5), np.tile([0, 0, -9.0], (2, 1)))
    np.testing.assert_allclose(pressure, -0.01)


def steady_world(conditions, linger):
    """An infant in each condition, whose commands are what it intends."""
    infant = Infant(factors=Factors(motor_noise=0), reading=RELEASED.replace(linger=linger))
    infants = tuple(infant.replace(protocol=Protocol.of([condition])) for condition in conditions)
    return World(Chunk(infants, ("twin",) * len(infants)))


def test_each_condition_has_its_own_sound():
    world = steady_world(["baseline", "analog", "non-analog"], linger=0)
    tone = generator(0, "twin", "noise").random(3)[1]
    outcome = world.step(np.full(3, 0.3))
    assert (outcome.sound.tolist(), outcome.slope.tolist()) == ([0, 0.3, tone], [0, 1, 0])
    assert not world.step(np.full(3, Protocol().threshold)).sound.any()


def test_a_non_analog_sound_lingers_and_a_press_renews_it():
    world = steady_world(["non-analog"], linger=2)
    heard = [world.step(np.array([p])).sound.item() > 0 for p in (0, 0, 0, 1, 0, 1, 0, 0, 0)]
    assert heard == [1, 1, 0, 1, 1, 1, 1, 1, 0]


def test_the_costs_slope_is_its_derivative():
    infant = Infant(factors=Factors(novelty=2, fatigue=0.7), protocol=Protocol.of(["analog"], 5))
    chunk = Chunk((infant,) * 3, ("twin",) * 3)
    outcome, motives = World(chunk).step(0.6 + np.array([-1e-4, 0, 1e-4])), Motives(chunk)
    low, _, high = motives.cost(outcome)
    assert motives.slopes(outcome)["command"][1] == pytest.approx((high - low) / 2e-4)


def test_the_other_order_swaps_the_sounds():
    protocol = Protocol.of(["baseline", "non-analog", "analog"], [1, 2, 3])
    assert protocol.starting_with("non-analog") == protocol
    assert protocol.starting_with("analog") == Protocol.of(["baseline", "analog", "non-analog"], [1, 2, 3])
    assert Protocol().starting_with("non-analog").codes == [0, 2, 1, 2, 1, 0]
    assert Protocol().steps == 5400


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("age", AGES)
def test_the_environment_passes_both_checkers(age):
    env = gymnasium.make("infantlib/Pacifier-v0", age=age).unwrapped
    check_env(env)
    check_for_baselines(env)


@pytest.mark.parametrize("reading", [RELEASED, EMBODIED])
def test_the_environment_is_a_view_of_the_world(reading):
    infant = Infant(factors=AGES["2mo"], reading=reading, protocol=Protocol.of(steps=15), passes=2)
    chunk = Chunk((infant, infant), ("other", "this"), seed=3)
    env, world = PacifierEnv(infant=infant, identity="this"), World(chunk)
    env.reset(seed=3)
    actions = np.random.default_rng(0).choice([-1, 0, 1.0], (180, 1))
    for step, action in enumerate(actions):
        observation, reward, terminated, truncated, info = env.step(action)
        outcome = world.step(np.repeat((action + 1) / 2, 2))
        assert observation in env.observation_space
        np.testing.assert_array_equal(observation, outcome.memory[1])
        assert reward == pytest.approx(-Motives(chunk).cost(outcome)[1])
        assert info["condition"] == infant.protocol.phases[step // 15 % 6].condition
        assert (terminated, truncated) == (False, step == 179)


def test_the_environment_names_bad_input():
    with pytest.raises(SettingError, match="Did you mean '2mo'"):
        PacifierEnv(age="2m")
    with pytest.raises(SettingError, match="Unknown order"):
        PacifierEnv(first="random")
    env = PacifierEnv()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="nan"):
        env.step(np.array([np.nan]))


def test_a_learner_that_gives_a_column_is_told_so():
    with pytest.raises(SettingError, match=r"shape \(2, 1\)\. Allowed: \(2,\)"):
        steady_world(["analog"] * 2, linger=0).step(np.zeros((2, 1)))
