import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as sb3_check_env

from infantlib.attention.behaviours import ANIMATE, Behaviour, Noise, Peekaboo, Script, Static
from infantlib.attention.room import FACING, GAZE, IN_VIEW, Change, Cue, Room
from infantlib.attention.world import Heads, Stage
from infantlib.attention.wrappers import Curiosity, recent
from infantlib.settings import SettingError

ROOM = Room.mixture(Peekaboo(stochastic=True))


def test_each_quadrant_is_in_view_a_sixth_of_the_time_and_alone():
    assert IN_VIEW.mean(0).tolist() == [1 / 6] * 4
    assert IN_VIEW.sum(1).max() == 1


def test_showing_many_steps_at_once_equals_showing_them_singly():
    headings = np.repeat(np.random.default_rng(0).choice(FACING, 20), 20)[None]
    at_once = Stage([ROOM], 400, 0, ["a"]).show(headings).observations()
    stage = Stage([ROOM], 400, 0, ["a"])
    singly = np.concatenate([stage.show(headings[:, [t]]).observations() for t in range(400)], axis=1)
    assert np.array_equal(at_once, singly)


def test_a_change_touches_only_its_quadrant_from_its_step():
    quieter = ROOM.replace(changes=(Change(step=50, quadrant=2, behaviour=Noise(speed=0.1)),))
    plain, changed = Stage([ROOM, quieter], 100, 0, ["twin", "twin"]).positions
    assert np.argwhere(plain != changed)[:, :2].min(0).tolist() == [50, 2]
    assert np.array_equal(plain[:, [0, 1, 3]], changed[:, [0, 1, 3]])
    np.testing.assert_allclose(np.abs(np.diff(changed[50:, 2, 0])), 0.1, rtol=1e-4)


def test_a_cue_turns_the_head_only_while_it_lasts():
    heads = Heads([ROOM.replace(cues=(Cue(start=30, stop=60, quadrant=1, chance=1),)), ROOM], 90, 0, ["twin"] * 2)
    for _ in range(90):
        heads.turn(np.array([1, 1]))
    assert np.array_equal(*heads.headings[:, :30])
    assert set(GAZE[heads.headings[0, 33:60]]) == {1}
    assert set(heads.actions[0, 60:]) == {1}


def test_bad_rooms_and_scripts_are_named():
    class Flat(Behaviour):
        def script(self, random, steps):
            return Script(np.zeros((steps, 2)))

    with pytest.raises(SettingError, match="animate"):
        Room.mixture(Static())
    with pytest.raises(SettingError, match=r"flat: positions have shape \(10, 2\)"):
        Stage([Room.mixture(Flat())], 10, 0, ["a"])


@pytest.mark.parametrize("behaviour", ["peekaboo stochastic", "mimicry stochastic"])
def test_the_environment_passes_both_checkers(behaviour):
    env = gym.make("infantlib/Room-v0", room=behaviour, steps=200, render_mode="rgb_array").unwrapped
    check_env(env)
    sb3_check_env(env, skip_render_check=False)


def test_the_environment_is_a_population_of_one():
    rooms, actions = [Room.mixture(each) for each in ANIMATE.values()], np.random.default_rng(0).integers(9, size=50)
    names = list(ANIMATE)
    stage, heads = Stage(rooms, 50, 7, names), Heads(rooms, 50, 7, names)
    for action in actions:
        heads.turn(np.full(len(rooms), action))
    env = gym.make("infantlib/Room-v0", room=names[5], steps=50, identity=names[5])
    env.reset(seed=7)
    steps = [env.step(action) for action in actions]
    assert np.array_equal([step[0] for step in steps], stage.show(heads.headings).observations()[5])
    assert [step[3] for step in steps] == [False] * 49 + [True]


def test_rendering_follows_the_gaze():
    env = gym.make("infantlib/Room-v0", steps=10, render_mode="rgb_array")
    env.reset(seed=0)
    for _ in range(6):
        gaze = env.step(5)[-1]["gaze"]
        red, _, blue = env.render().astype(int).transpose(2, 0, 1)
        lit = (red - blue > 30).reshape(2, 160, 2, 160).mean((1, 3))[[0, 0, 1, 1], [1, 0, 0, 1]]  # anticlockwise
        assert (lit > 0.3).tolist() == [quadrant == gaze for quadrant in range(4)]


def test_the_wrappers_give_a_reward_and_three_headings():
    env = recent(Curiosity(gym.make("infantlib/Room-v0", steps=600)))
    env.reset(seed=0)
    steps = [env.step(1) for _ in range(600)]
    assert steps[-1][0].shape == (6,)
    assert not any(step[1] for step in steps[:400])  # old and new are one model until learning starts
    assert any(step[1] for step in steps[420:])
