import numpy as np
import pytest

from infantlib.attention.behaviours import ANIMATE, Chasing, Mimicry, Noise, Peekaboo, Periodic, Reaching, Static

STEPS = 3000


def script(behaviour, seed=1):
    return behaviour.script(np.random.default_rng(seed), STEPS)


def lengths(vectors):
    return np.linalg.norm(vectors, axis=-1)


def strides(path):
    return lengths(np.diff(path, axis=0))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("behaviour", [Static(), Periodic(), Noise(), *ANIMATE.values()], ids=lambda each: each.name)
def test_everyone_stays_in_the_quadrant(behaviour, seed):
    copy_error = 0.3 if behaviour.name == "mimicry stochastic" else 1e-9
    assert np.abs(script(behaviour, seed).positions).max() <= 1 + copy_error


def test_static_never_moves():
    assert not strides(script(Static()).positions).any()


def test_periodic_shuttles_along_a_line():
    path = script(Periodic()).positions[:, 0]
    np.testing.assert_allclose(strides(path), 0.02)
    np.testing.assert_allclose(path[160:], path[:-160], atol=1e-9)
    assert lengths(path - path[:, None]).max() == pytest.approx(1.6)


def test_noise_takes_equal_steps_in_every_direction():
    steps = np.diff(script(Noise()).positions[:, 0], axis=0)
    np.testing.assert_allclose(lengths(steps), 0.6)
    assert np.histogram(np.arctan2(*steps.T), 8)[0].min() > STEPS / 8 * 0.7


@pytest.mark.parametrize("stochastic", [False, True])
def test_reaching_visits_the_objects(stochastic):
    reach = script(Reaching(stochastic=stochastic))
    visits = np.argwhere(lengths(reach.objects - reach.positions) == 0)[:, 1]
    assert set(np.diff(visits) % 3) == ({1, 2} if stochastic else {1})
    assert strides(reach.positions).max() <= 0.2 + 1e-9
    assert set(np.flatnonzero(strides(reach.objects).any(1)) % 30) == {29}


@pytest.mark.parametrize("stochastic", [False, True])
def test_the_chaser_heads_for_the_runner_who_escapes_to_fixed_or_random_spots(stochastic):
    runner, chaser = script(Chasing(stochastic=stochastic)).positions.swapaxes(0, 1)
    going = np.arange(1, STEPS) % 60 != 0
    before, after = lengths(runner[:-1] - chaser[:-1]), lengths(runner[:-1] - chaser[1:])
    np.testing.assert_allclose(after[going], np.maximum(before - 0.2, 0)[going], atol=1e-9)
    at_a_fixed_spot = (lengths(runner - [0, 0.6]) < 1e-9).sum()
    assert (at_a_fixed_spot == 0) == stochastic


def test_the_runner_flees_until_it_nears_a_wall():
    runner, chaser = script(Chasing()).positions.swapaxes(0, 1)
    away, moved = (runner - chaser)[::60], runner[1::60] - runner[::60]
    clear = np.abs(runner[::60]).max(1) < 0.8
    assert ((away * moved).sum(1)[clear] > 0).mean() > 0.9


@pytest.mark.parametrize("stochastic", [False, True])
def test_peekaboo_plays_only_while_watched(stochastic):
    game = Peekaboo(stochastic=stochastic)
    play, watched = script(game), np.arange(STEPS) // 1000 == 1
    game.react(play, 0, watched)
    path, hidden = play.positions[:, 0], ~play.exposed[:, 0]
    assert not hidden[~watched].any()
    assert not strides(path[:1000]).any()
    np.testing.assert_allclose(path[-1], path[0])
    assert np.count_nonzero(np.diff(hidden)) > 100
    peeking = (strides(path) == 0) & watched[1:] & ~hidden[1:]
    assert len(np.unique(path[1:][peeking], axis=0)) == (3 if stochastic else 1)


@pytest.mark.parametrize("stochastic", [False, True])
def test_the_imitator_mirrors_the_actor_after_a_delay(stochastic):
    actor, imitator = script(Mimicry(stochastic=stochastic)).positions.swapaxes(0, 1)
    assert actor[:, 0].max() <= 0
    assert (imitator[4:] - actor[:-4] * [-1, 1]).std() == pytest.approx(0.05 * stochastic, abs=0.002)
