import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from infantbook.beyond import long_search, plateau, prediction
from infantbook.beyond.individuals import drawn_family
from infantbook.beyond.rooms import Display
from infantbook.beyond.search import search, winners
from infantbook.beyond.studies import StimulusSearch
from infantlib.attention.behaviours import ANIMATE, Noise, Static
from infantlib.settings import SettingError


def noise_agents(displays):
    return [sum(isinstance(each, Noise) for each in display.behaviours) for display in displays]


def outcome_of(loss):
    return pd.DataFrame({"animate_loss": loss, "behaviour": np.resize(["a", "b"], len(loss))})


def lives(paper_from, found_from, n=60):
    """Accuracy steps from a third to 90% at the given ages."""
    rows = [
        (room, age, learner, float(learner < (0.9 if age >= start else 1 / 3) * n))
        for room, start in (("paper", paper_from), ("long search", found_from))
        for age in range(400, 12_001, 400)
        for learner in range(n)
    ]
    return pd.DataFrame(rows, columns=["room", "age", "replicate", "correct"])


def test_traits_vary_continuously_and_do_not_depend_on_the_populations_size():
    many, few = (drawn_family(3, "x", size, list(ANIMATE.values())) for size in (50, 5))
    assert many[:5] == few
    traits = pd.DataFrame([dict(each.traits) for each in many])
    assert (traits.nunique() == 50).all()
    assert np.allclose(traits[["progress", "novelty", "error"]].sum(axis=1), 1)
    assert len({each.life(800).settings.shape() for each in many}) == 1


def test_no_search_meets_a_learner_that_scores_it_even_at_the_long_searchs_seed():
    study = StimulusSearch(**long_search.SETTINGS)
    for key in (lambda each: (each.family, each.number), lambda each: each.traits):
        assert not set(map(key, study.searched())) & set(map(key, study.individuals()))


def test_the_search_simulates_only_its_own_learners(monkeypatch):
    families, live = set(), StimulusSearch.live

    def watched(self, cohorts):
        families.update(cohort.family for cohort in cohorts)
        return live(self, cohorts)

    monkeypatch.setattr(StimulusSearch, "live", watched)
    study = StimulusSearch(scale="quick", trials=1, steps=2000, early_steps=400, shown_steps=400)
    assert np.isfinite(study.search()["score"]).all()
    assert families == {study.searched()[0].family}


def test_guidance_beats_chance_on_an_easy_problem_with_the_same_budget():
    trials = search(noise_agents, 41, seed=100)
    assert trials["sampler"].value_counts().to_dict() == {"guided": 41, "random": 41}
    means = trials.groupby("sampler")["score"].mean()
    assert means["guided"] > means["random"]
    assert noise_agents(winners(trials).values()) == trials.groupby("sampler")["score"].max().tolist()
    assert trials.equals(search(noise_agents, 41, seed=100))


def test_a_display_gives_way_to_the_ordinary_room():
    (learner,) = drawn_family(0, "x", 1, [ANIMATE["chasing stochastic"]])
    room = Display(behaviours=[Noise(), Static(), Static(), Noise()]).until(800, learner.room)
    assert room.final() == learner.room
    assert [start for start, _ in room.schedule(3)] == [0, 800]


def test_the_score_is_a_leave_one_out_ridge_regression():
    random = np.random.default_rng(0)
    shares = random.random((30, 4))
    outcome = outcome_of(shares[:, 0] + 0.3 * random.random(30))
    centred = shares.copy()
    for half in (0, 1):
        centred[half::2] -= shares[half::2].mean(0)
    target = prediction.standing(outcome)
    guesses = cross_val_predict(Ridge(prediction.RIDGE_PENALTY), centred / centred.std(0), target, cv=LeaveOneOut())
    assert prediction.explained(shares, outcome) == pytest.approx(1 - (guesses - target) ** 2)


def test_accuracy_is_high_for_telling_gaze_and_at_chance_for_other_gaze():
    shares, others = np.random.default_rng(0).random((2, 300, 4))
    outcome = outcome_of(shares[:, 2])
    assert prediction.correct(shares, outcome).mean() > 0.85
    assert prediction.correct(others, outcome).mean() == pytest.approx(1 / 3, abs=0.09)


@pytest.mark.parametrize(("found_from", "ratio"), [(2400, 0.5), (2800, 2800 / 4800), (99_999, np.inf)])
def test_the_age_of_reaching_the_plateau(found_from, ratio):
    table = lives(4800, found_from)
    assert plateau.plateau(table).value == pytest.approx(0.9)
    assert plateau.age_reached(table, "paper").value == 4800
    assert plateau.age_ratio(table, "long search").value == ratio


@pytest.mark.parametrize("n", [3, 4, 11, 60])
@pytest.mark.parametrize("paper_from", [400, 8000, 99_999])
def test_the_plateaus_interval_is_a_share(paper_from, n):
    top = plateau.plateau(lives(paper_from, 400, n))
    assert 0 <= top.low <= top.value <= top.high <= 1
    assert top.n == n


@pytest.mark.parametrize(
    "bad", [{"learners": 5}, {"early_steps": 500}, {"shown_steps": 11_200}, {"trials": 0}, {"behaviours": "mimcry"}]
)
def test_a_bad_design_is_refused_by_name(bad):
    with pytest.raises(SettingError, match=r"learners|steps|trials|behaviour"):
        StimulusSearch(scale="standard", **bad)
