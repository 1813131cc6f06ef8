"""Kept observers live on exactly as if they had never stopped."""

import json
import pickle
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch
import xarray as xr

import infantlib
from infantlib.attention import behaviours, plots
from infantlib.attention.behaviours import Chasing, Mimicry, Noise, Peekaboo, Reaching, Script, Static
from infantlib.attention.kept import Observers, grow
from infantlib.attention.life import LIFE
from infantlib.attention.measures import timeline
from infantlib.attention.observer import Observer
from infantlib.attention.rebuilding import room_of
from infantlib.attention.room import Change, Cue, ProlongedRoom, Room
from infantlib.attention.signals import SIGNALS, Random, Signal
from infantlib.attention.studies import Population
from infantlib.attention.world import Stage
from infantlib.running.chunks import Cohort
from infantlib.running.runner import run
from infantlib.settings import SettingError

FORMAT_1 = Path(__file__).parents[1] / "files/observers-format-1.zip"
BRIEF = Observer(
    signals=tuple(SIGNALS.values()),
    steps=160,
    learn_from=16,
    validate_every=40,
    controller={"explore_steps": 60, "replay_steps": 50},
)
OTHER = Room(behaviours=(Noise(), Chasing(), Noise(), Static()))


class Sways(behaviours.Behaviour):
    reach: float = 0.5

    def script(self, random, steps):
        return Script(self.reach * np.sin(random.uniform() + np.arange(2 * steps)).reshape(steps, 1, 2))


class Fading(Signal):
    def start(self, state):
        state.first, state.fade, state.random = state.model.weights.clone(), 1.0, state.streams("jitter")

    def score(self, state, windows):
        return state.fade * state.model.loss(windows, state.first)

    def update(self, state):
        state.fade *= 0.9
        state.first += 0.01 * torch.from_numpy(state.random.normal(4, 1).reshape(-1, 1))


class Hoards(Signal):
    def start(self, state):
        state.past = []

    def score(self, state, windows):
        return state.model.loss(windows)

    def update(self, state):
        state.past.append(state.model.weights.clone())


class WithAModule(Hoards):
    def start(self, state):
        state.layer = torch.nn.Linear(1, 1)


def cohorts(*animate, **changes):
    return [Cohort(BRIEF.replace(room=Room.mixture(each), **changes), 1, {"who": each.name}, "f") for each in animate]


def same(kept, never_stopped):
    xr.testing.assert_identical(kept.drop_vars("watched"), never_stopped)


@pytest.fixture(scope="module")
def observers():
    return grow(cohorts(Peekaboo(stochastic=True), Reaching(stochastic=True), Mimicry()), 80, seed=5)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"signals": (Random(),)},
        {"signals": (Fading(),)},
        {"controller": {"senses": "everything"}, "model": {"architecture": "joint", "layers": 2}},
    ],
    ids=["every signal", "random", "own signal", "other networks"],
)
def test_saved_loaded_and_continued_equals_never_stopped(changes, tmp_path):
    group = cohorts(Peekaboo(stochastic=True), Chasing(stochastic=True), Sways(), **changes)
    grow(group, 83, seed=5).save(tmp_path / "kept.zip")  # between two rounds of updates
    loaded = Observers.load(tmp_path / "kept.zip", own=[Sways, Fading])
    same(loaded.grow(37).run(40), run(LIFE, group, seed=5))


def test_a_study_keeps_the_observers_of_its_runs():
    study = Population(seeds=1, steps=800, signals="gamma-progress", behaviours="mimicry stochastic", seed=1000)
    same(study.grow(400).run(400), study.run())
    with pytest.raises(SettingError, match="sb3"):
        study.replace(backend="sb3").grow()


def test_any_of_them_can_go_on_without_the_others_and_none_is_changed(observers):
    together = observers.run(40)
    np.testing.assert_array_equal(observers[[2, 0, 2]].run(40)["heading"], together["heading"][[2, 0, 2]])
    assert observers[observers.history["who"] == "mimicry deterministic"].settings == observers.settings[2:]
    assert observers.age == observers.history.sizes["step"] == 80


def test_a_move_is_the_same_as_a_room_that_changes_then(observers):
    moved = observers[2].run(80, OTHER.replace(cues=[Cue(start=0, stop=30, quadrant=0, chance=1)]))
    changes = [Change(step=80, quadrant=quadrant, behaviour=OTHER.behaviours[quadrant]) for quadrant in (0, 1, 3)]
    room = Room.mixture(Mimicry()).replace(changes=changes, cues=[Cue(start=80, stop=110, quadrant=0, chance=1)])
    straight = run(LIFE, [Cohort(BRIEF.replace(room=room), 1, family="f")], seed=5)
    np.testing.assert_array_equal(moved["heading"], straight["heading"])
    np.testing.assert_array_equal(moved["animate_loss"][0, 2:], straight["animate_loss"][0, 2:])
    np.testing.assert_array_equal(moved["animate_loss"][0, :2], observers.history["animate_loss"][2])
    assert timeline(moved).set_index("age").at[120, "noise"] == np.isin(moved["gaze"][0, 80:120], (0, 2)).mean() > 0.6


def test_a_life_can_outlast_its_plan_and_keeps_its_past(observers):
    older = observers.grow(120).grow(40)
    assert [isinstance(each.room, ProlongedRoom) for each in older.settings] == [False, True, False]
    longer = run(LIFE, [Cohort(each, 1, family="f") for each in older.settings], seed=5)
    for name in ("heading", "animate_loss"):
        np.testing.assert_array_equal(older.history[name], longer[name])
    before, after = (Stage([each.room], each.steps, 5, ["f/0"]) for each in (observers.settings[1], older.settings[1]))
    np.testing.assert_array_equal(before.positions, after.positions[:, :160])
    assert room_of(older.history.sel(agent=1)) == older.settings[1].room


def test_a_life_that_is_not_over_is_replayed_in_its_own_room(observers, monkeypatch):
    lengths = []
    monkeypatch.setattr("infantlib.attention.drawing.Stage", lambda *given: lengths.append(given[1]) or Stage(*given))
    assert plots.replay(observers.history, 1, frames=1).to_jshtml()
    assert lengths == [BRIEF.steps]
    plt.close("all")


@pytest.mark.parametrize("architecture", ["per-group", "joint"])
def test_predictions_are_those_that_validation_scores(architecture):
    kept = grow(cohorts(Chasing(), model={"architecture": architecture}, signals=(Random(),)), seed=5)
    true, predicted = (kept.history[name].values[0, 0] for name in ("example_true", "example_predicted"))
    # A window knows the velocity at its first step, so the scene starts one step before it.
    stage = Stage([kept.settings[0].room], 1500, 5, ["f/0"], "validation")
    scene = stage.positions[0, :, 3, :, None].view(np.float32)
    first = np.abs(scene - true[0]).sum((1, 2)).argmin()
    expected = kept.predict(scene[first - 1 : first + 10]).sel(agent=0, step=6)
    np.testing.assert_allclose(expected["predicted"], predicted[6:], atol=1e-5)
    np.testing.assert_allclose(expected["error"], np.linalg.norm(predicted - true, axis=-1)[6:], atol=1e-5)


def test_nothing_is_predicted_of_a_hidden_agent_or_checked_past_the_end(observers):
    path = np.linspace([-1, 0], [1, 0], 12)
    path[7] = np.nan
    expected = observers.predict(path, objects=[[0.5, 0.5]])
    assert expected["predicted"].isnull().all(["agent", "ahead", "slot", "xy"]).values.nonzero()[0].tolist() == [2]
    assert expected["error"].sel(agent=0, step=9, slot=0).notnull().values.tolist() == [True, True, False, False]
    assert observers.predict(np.full((8, 2), np.nan))["predicted"].isnull().all()


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda kept: kept.run(0), "steps = 0"),
        (lambda kept: kept.run(8, [OTHER]), "a list of 3"),
        (lambda kept: kept.run(8, Chasing()), "not a Room"),
        (lambda kept: kept[:0], "none of the 3"),
        (lambda kept: kept.predict(np.zeros((9, 3))), r"shape \(9, 3\)"),
        (lambda kept: kept.predict(np.zeros((3, 2))), "at least the 6"),
        (lambda kept: kept.predict(np.full((9, 2), 640)), "reach 640"),
        (lambda kept: kept.predict(np.zeros((9, 2)), np.zeros((4, 2))), "objects have"),
        (lambda kept: grow(cohorts(Mimicry()), 161), "from 40 to 160"),
        (lambda kept: grow(cohorts(Mimicry(), signals=(Hoards(),))), "past.0 was not there at birth"),
        (lambda kept: grow(cohorts(Mimicry(), signals=(WithAModule(),))), "layer, a Linear, cannot be kept"),
    ],
)
def test_misuse_is_refused_by_name(observers, misuse, words):
    with pytest.raises(SettingError, match=words):
        misuse(observers)


def test_own_classes_must_be_given_and_must_still_move_as_they_did(tmp_path):
    grow(cohorts(Sways()), 40).save(path := tmp_path / "kept.zip")
    with pytest.raises(SettingError, match=r"uses Sways.*own="):
        Observers.load(path)
    edited = type("Sways", (Sways,), {"script": Static.script, "__module__": __name__})
    with pytest.raises(SettingError, match="no longer moves"):
        Observers.load(path, own=[edited]).run(8)


def rewritten(path, name, contents):
    with ZipFile(FORMAT_1) as old, ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, contents(old.read(member)) if member == name else old.read(member))
    return path


def test_loading_unpickles_nothing_and_makes_no_unknown_class(tmp_path, monkeypatch):
    np.save(pickled := BytesIO(), np.array([{}], object))
    for name in ("load", "loads"):
        monkeypatch.setattr(pickle, name, lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(ValueError, match="damaged"):
        Observers.load(rewritten(tmp_path / "a.zip", "0/headings.npy", lambda _: pickled.getvalue()))
    renamed = rewritten(tmp_path / "b.zip", "observers.json", lambda text: text.replace(b"Static", b"pathlib.Path"))
    with pytest.raises(SettingError, match=r"uses pathlib\.Path"):
        Observers.load(renamed)


def test_other_files_are_neither_loaded_nor_replaced(observers, tmp_path):
    later = rewritten(tmp_path / "later.zip", "observers.json", lambda _: json.dumps({"infantlib_observers_format": 2}))
    with pytest.raises(SettingError, match="format 2"):
        Observers.load(later)
    with pytest.raises(ValueError, match=r"Observers\.load"):
        infantlib.load(FORMAT_1)
    (cut := tmp_path / "cut.zip").write_bytes(contents := FORMAT_1.read_bytes()[:-100])
    with pytest.raises(ValueError, match="cut short"):
        Observers.load(cut)
    with pytest.raises(FileExistsError):
        observers.save(cut)
    assert cut.read_bytes() == contents


def test_a_file_of_format_1_still_opens_and_lives_on():
    """Never remake the file. It holds every built-in signal, in a life that was moved and prolonged."""
    kept = Observers.load(FORMAT_1)
    assert (len(kept), kept.age, kept.history["who"].item()) == (1, 200, "reaching stochastic")
    expected = kept.predict(np.linspace([-1, 0], [1, 0], 12))["error"].mean().item()
    assert expected == pytest.approx(0.419457, rel=1e-4)
    runs = kept.run(40)
    np.testing.assert_array_equal(runs["heading"][:, :200], kept.history["heading"])
    assert runs["animate_loss"][0, -1].item() == pytest.approx(0.45205, rel=1e-3)
