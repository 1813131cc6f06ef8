import numpy as np
import pytest
import torch
import xarray as xr

from infantlib.attention import measures, studies
from infantlib.attention.behaviours import ANIMATE, Chasing, Mimicry, Noise, Periodic, Reaching, Script, Static
from infantlib.attention.controller import ControllerSettings
from infantlib.attention.life import live
from infantlib.attention.observer import PUBLISHED_OBSERVER, Observer
from infantlib.attention.room import IN_VIEW, Room
from infantlib.attention.signals import SIGNALS, GammaProgress, Signal
from infantlib.attention.world_model import ModelSettings
from infantlib.running.chunks import Chunk
from infantlib.running.runner import DivergedError
from infantlib.settings import SettingError

BRIEF = Observer(steps=400, learn_from=100, validate_every=200, controller=ControllerSettings(explore_steps=200))
TINY = {"scale": "quick", "seed": 100, "seeds": 1, "steps": 800, "behaviours": ("mimicry stochastic",)}


def lives(*observers, identities=("me", "other")):
    return live(Chunk(observers, identities[: len(observers)], seed=100))


@pytest.mark.parametrize("signal", SIGNALS.values(), ids=SIGNALS)
def test_a_life_ignores_its_neighbour(signal):
    me = BRIEF.replace(signals=(signal,))
    other = me.replace(room=Room.noisy(Chasing()), model=ModelSettings(learning_rate=0.01))
    assert me.shape() == other.shape()
    first, second = lives(me, me), lives(me, other, identities=("me", "someone else"))
    xr.testing.assert_identical(first.isel(agent=0), second.isel(agent=0))
    assert not first.isel(agent=1).equals(second.isel(agent=1))


@pytest.mark.parametrize("architecture", ["per-group", "joint"])
def test_moving_an_unseen_agent_changes_nothing(architecture):
    me = BRIEF.replace(
        signals=tuple(SIGNALS.values()),
        model=ModelSettings(architecture=architecture),
        controller=BRIEF.controller.replace(senses="everything"),
    )
    before = lives(me)
    seen = IN_VIEW[before.heading.values[0], 2]

    def with_noise_moved(when):
        class Moved(Noise):
            def script(self, random, steps):
                positions = super().script(random, steps).positions
                if steps == len(when):
                    positions[when] += 0.5
                return Script(positions)

        return lives(me.replace(room=Room(behaviours=(Static(), Periodic(), Moved(), Reaching()))))

    xr.testing.assert_identical(before, with_noise_moved(~seen))
    assert not before.equals(with_noise_moved(seen))


def test_validating_more_often_leaves_the_life_alone():
    me = BRIEF.replace(room=Room.mixture(ANIMATE["peekaboo stochastic"]))
    rarely, often = lives(me), lives(me.replace(validate_every=40))
    assert np.array_equal(rarely.heading, often.heading)
    assert np.array_equal(rarely.animate_loss, often.animate_loss.sel(age=rarely.age))


def test_validation_losses_are_mean_distances():
    runs = lives(BRIEF.replace(room=Room.mixture(Mimicry())))
    path = Mimicry().script(np.random.default_rng(0), 20_000).positions[:, 1]
    now, velocity = path[1:-4], path[1:-4] - path[:-5]
    for name, pace in (("stays_put_loss", 0), ("keeps_velocity_loss", 1)):
        errors = [np.linalg.norm(path[1 + k :][: len(now)] - now - pace * k * velocity, axis=1) for k in range(1, 5)]
        assert runs[name].item() == pytest.approx(np.mean(errors), rel=0.08)
    true = runs.example_true.values[0]
    np.testing.assert_allclose(true[:, 4:, 1], true[:, :-4, 0] * [-1, 1], atol=1e-6)


def test_the_controller_learns_to_look_where_it_is_paid():
    class LikesQuadrantOne(Signal):
        def score(self, state, windows):
            experience = state.experience
            return torch.from_numpy(
                experience.observations[:, experience.steps - windows.shape[1] : experience.steps, 18]
            )

    me = Observer(signals=(LikesQuadrantOne(),), steps=2400, controller=ControllerSettings(explore_steps=1600))
    assert (lives(me).gaze.values[0, -400:] == 1).mean() > 0.8


def test_one_worker_and_two_agree(monkeypatch):
    results = []
    for workers in "12":
        monkeypatch.setenv("INFANTLIB_WORKERS", workers)
        monkeypatch.setenv("INFANTLIB_BUILD", f"with {workers}")
        results.append(studies.Population(signals=("gamma-progress", "rnd"), **TINY).run())
    xr.testing.assert_identical(*results)


def test_the_sb3_back_end_gives_the_same_kind_of_result():
    ours, theirs = (studies.Population(signals="gamma-progress", backend=b, **TINY).run() for b in ("batched", "sb3"))
    assert {name: value.shape for name, value in ours.items()} == {name: value.shape for name, value in theirs.items()}
    assert ours.animate_loss[0, 0] == theirs.animate_loss[0, 0]  # the same model, before any learning
    assert theirs.animate_loss[0, 1] != theirs.animate_loss[0, 0]
    assert len(np.unique(theirs.heading)) == 30


def test_the_published_sizes_take_a_few_steps():
    observer = studies.Population(scale="published").observer("gamma-progress", Room.mixture(Chasing()))
    assert (observer.model, observer.steps, observer.signals) == (
        PUBLISHED_OBSERVER.model,
        150_000,
        PUBLISHED_OBSERVER.signals,
    )
    assert observer.model.units(observer.room) == (256, 256, 256, 512)
    few = observer.replace(room=Room.mixture(Reaching()), steps=240, learn_from=200, updates=2, validate_every=120)
    losses = lives(few).mean_loss.values[0]
    assert losses[1] < losses[0]


def test_a_diverged_life_is_reported():
    with np.errstate(all="ignore"), pytest.raises(DivergedError, match=r"agent 0 .*step 4\d\d"):
        studies.Population(signals="adversarial", learning_rate=1e30, **TINY).run()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"signals": "gama-progress"}, "Did you mean 'gamma-progress'"),
        ({"behaviours": "[reaching]"}, "Unknown behaviour"),
        ({"signals": ("gamma-progress", GammaProgress(gamma=0.5))}, "given twice"),
        ({"steps": 10}, "at least 800"),
        ({"gamma": float("nan")}, "gamma"),
    ],
)
def test_bad_requests_stop_at_once(values, message):
    with pytest.raises(SettingError, match=message):
        studies.Population(scale="standard", **values)


@pytest.mark.slow
def test_the_signals_differ_on_seeds_that_were_not_tuned_on():
    shares = measures.summary(studies.Population(scale="standard", seed=7, seeds=1).measures()).groupby("signal")
    animate, noise = shares["animate"].mean(), shares["noise"].mean()
    assert animate["gamma-progress"] > 0.5
    assert min(noise["adversarial"], noise["disagreement"]) > 0.7
    assert animate["delta-progress"] == pytest.approx(1 / 6, abs=0.07)
