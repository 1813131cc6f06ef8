"""The search for a test that tells learners apart. Its score and its loop are cells of the chapter."""

from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from infantbook.beyond.individuals import drawn_family
from infantbook.beyond.studies import CAST, StimulusSearch
from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.life import LIFE
from infantlib.attention.room import Room
from infantlib.settings import SettingError

CHAPTER = Path(__file__).parents[2] / "book/beyond/stimulus-search.ipynb"


def cells(tag, **given):
    """What the chapter's cells with some tag define, when they are given these variables."""
    names = {"np": np, "pd": pd} | given
    for cell in nbformat.read(CHAPTER, 4).cells:
        if tag in cell.metadata.get("tags", ()):
            exec(cell.source, names)
    return SimpleNamespace(**names)


def people(random, count):
    weights = pd.DataFrame(random.dirichlet([1, 1, 1], count), columns=["progress", "novelty", "error"])
    return weights.assign(behaviour=np.resize(["a", "b"], count))


def test_traits_vary_continuously_and_do_not_depend_on_the_populations_size():
    many, few = (drawn_family(3, "x", size, list(ANIMATE.values())) for size in (50, 5))
    assert many[:5] == few
    traits = pd.DataFrame([dict(each.traits) for each in many])
    assert (traits.nunique() == 50).all()
    assert np.allclose(traits[["progress", "novelty", "error"]].sum(axis=1), 1)
    assert len({each.life(800).settings.shape() for each in many}) == 1


def test_the_judges_are_new_to_the_search_and_their_later_lives_are_untested():
    study = StimulusSearch(scale="quick", seed=1000, learners=4, test_steps=8, tour_steps=0, steps=2400)
    searched, judges = study.searched(), study.held_out()
    assert searched.age == judges.age == study.test_age
    for name in ("identity", "progress"):
        assert not set(searched.history[name].values) & set(judges.history[name].values)
    never_stopped = study.simulate(LIFE, [each.life(study.steps) for each in study.individuals()])
    np.testing.assert_array_equal(judges.history["heading"], never_stopped["heading"][:, : judges.age])
    assert study.run()["animate_loss"].equals(never_stopped["animate_loss"])


def test_the_score_is_a_leave_one_out_ridge_regression():
    random = np.random.default_rng(0)
    who = people(random, 30)
    truth = who.drop(columns="behaviour")
    gaze = truth.to_numpy() @ random.random((3, 4)) + 0.2 * random.random((30, 4))
    clues = np.sqrt(gaze)
    for home in (0, 1):
        clues[home::2] -= clues[home::2].mean(0)
    guesses = cross_val_predict(Ridge(10), clues / clues.std(0), truth, cv=LeaveOneOut())
    assert cells("score").recovery(gaze, who) == pytest.approx(r2_score(truth, guesses, multioutput="raw_values"))


def test_only_gaze_that_follows_a_weight_scores():
    random, recovery = np.random.default_rng(0), cells("score").recovery
    who, gaze = people(random, 200), random.random((200, 4))
    assert (recovery(gaze, who) < 0.03).all()
    assert (recovery(np.full((200, 4), 0.25), who) <= 0).all()
    gaze[:, 2] = who["error"] ** 2
    assert recovery(gaze, who)[2] > 0.95


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (["noise", "peekaboo", "static", "periodic"], ["noise", "peekaboo", "static", "periodic"]),
        (["noise", "static", "static", "noise"], ["noise", "static", "static", "chasing"]),  # one must be animate
    ],
)
def test_the_search_finds_a_planted_room(wanted, found, monkeypatch):
    monkeypatch.setattr(plt, "show", plt.close)
    given = {"plt": plt, "sns": sns, "Room": Room, "CAST": CAST, "tour": [], "study": StimulusSearch(scale="standard")}
    search = cells(
        "search",
        **given,
        searched=SimpleNamespace(history=None),
        labels=lambda _: None,
        gaze_in=lambda room, _: room.behaviours,
        recovery=lambda shown, _: np.array([each == CAST[name] for each, name in zip(shown, wanted, strict=True)]),
    )
    assert search.best == found


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"learners": 5}, "at least 8"),
        ({"search_learners": 5}, "search_learners = 5"),
        ({"test_age": 500}, "multiple"),
        ({"test_age": 9200}, "at least 12400"),
        ({"tour_steps": 1600}, "fewer than test_steps"),
        ({"tour_steps": 4}, "multiple"),
        ({"cast": "noize"}, "Did you mean 'noise'"),
        ({"behaviours": "mimcry"}, "behaviour"),
    ],
)
def test_a_bad_design_is_refused_by_name(bad, words):
    with pytest.raises(SettingError, match=words):
        StimulusSearch(scale="standard", **bad)
