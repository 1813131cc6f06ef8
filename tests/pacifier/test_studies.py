import numpy as np
import pandas as pd
import pytest
import xarray as xr

from infantbook.pacifier import sweeps
from infantbook.pacifier.studies import Combined
from infantlib.pacifier import studies, summary
from infantlib.pacifier.combined import Blend
from infantlib.pacifier.infant import AGES, EMBODIED, RELEASED, TEXT, Factors, Infant, Learner
from infantlib.pacifier.life import SIGNALS, every_pass, last_pass
from infantlib.pacifier.measures import measure
from infantlib.pacifier.protocol import Protocol
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.ssl import SSL
from infantlib.pacifier.world import habit
from infantlib.running.chunks import Chunk
from infantlib.running.runner import DivergedError
from infantlib.settings import SettingError

SMALL = {"scale": "quick", "seed": 100, "infants": 2, "phase_steps": 25}


def infant(learner, **changes):
    return Infant(factors=AGES["2mo"], reading=EMBODIED, protocol=Protocol.of(steps=30), learner=learner, **changes)


@pytest.mark.parametrize("learner", [SSL(), SAC(), Blend()])
def test_an_infant_ignores_the_rest_of_its_batch(learner):
    own = infant(learner)
    other = own.replace(factors=Factors(memory=5, novelty=2, prediction=0, motor_noise=0.2), reading=RELEASED)
    alone = last_pass(Chunk((own,), ("own",), 100))
    among = last_pass(Chunk((other, own, own), ("a", "own", "b"), 100))
    np.testing.assert_allclose(among["command"][1], alone["command"][0], atol=1e-5)
    assert abs(among["command"][2] - alone["command"][0]).max() > 0.01


@pytest.mark.parametrize(("share", "half"), [(1, SSL()), (0, SAC())])
def test_a_blend_with_one_share_is_that_learner(share, half):
    blend, alone = (last_pass(Chunk((infant(each),), ("own",), 100)) for each in (Blend(share=share), half))
    xr.testing.assert_allclose(blend, alone, atol=1e-5)


def test_passes_continue_without_a_reset():
    twice = infant(SAC(), passes=2)
    long = twice.replace(passes=1, protocol=twice.protocol.replace(phases=twice.protocol.phases * 2))
    passes, whole = (every_pass(Chunk((each,), ("own",), 100))["command"].values[0] for each in (twice, long))
    np.testing.assert_array_equal(passes.T.ravel(), whole.ravel())


def test_one_worker_and_two_give_the_same_numbers(monkeypatch, tmp_path):
    runs = []
    for workers in "12":
        monkeypatch.setenv("INFANTLIB_WORKERS", workers)
        monkeypatch.setenv("INFANTLIB_CACHE", str(tmp_path / workers))
        runs.append(Combined(**SMALL).run())
    xr.testing.assert_identical(*runs)


def test_both_back_ends_give_the_same_kind_of_dataset():
    ours, theirs = (studies.Reinforcement(**SMALL, backend=backend).run() for backend in ("batched", "sb3"))
    xr.testing.assert_equal(ours.drop_vars(SIGNALS), theirs.drop_vars(SIGNALS))
    for name in SIGNALS:
        assert ours[name].dims == theirs[name].dims
        assert abs(ours[name].mean() - theirs[name].mean()) < 0.05


def test_sizes_are_the_papers():
    def infants(study):
        return sum(cohort.size for cohort in study(scale="standard").cohorts())

    assert [infants(study) for study in (studies.SelfSupervised, studies.Reinforcement)] == [40, 40]
    assert [infants(study) for study in (sweeps.SelfSupervisedGrid, sweeps.ReinforcementGrid)] == [2 * 1458, 2 * 162]
    assert studies.SelfSupervised(scale="standard").ages == AGES


@pytest.mark.parametrize("repeats", [1, 3])
def test_in_the_grid_an_order_effect_is_no_factors_effect(repeats):
    cohorts = sweeps.ReinforcementGrid(repeats=repeats).cohorts()
    table = pd.DataFrame([cohort.labels for cohort in cohorts for _ in cohort.replicates])
    assert set(table.value_counts()) == {repeats}
    assert set((table["first"] == "analog").groupby([table[name] for name in sweeps.GRID]).mean()) == {0.5}


def test_every_difference_from_the_text_is_switched_alone():
    differences = {(name, value) for name, value in TEXT if value != getattr(RELEASED, name)}
    switched = [set(reading) - set(RELEASED) for reading in sweeps.VARIANTS.values()]
    assert all({difference} in switched for difference in differences)
    assert differences in switched


def test_a_protocol_can_be_changed():
    study = studies.SelfSupervised(
        seed=100, infants=3, phases="baseline,analog,non-analog", phase_steps=(10, 20, 30), threshold=0.4
    )
    runs = study.run()
    assert runs["first"].values.tolist() == ["analog", "analog", "non-analog"] * 2
    assert runs["condition"][2].values.tolist() == [0] * 10 + [2] * 20 + [1] * 30
    analog = (runs["condition"] == 1).values
    assert ((runs["sound"] > 0) == (runs["command"] > 0.4)).values[analog].all()
    assert study.measures()["post_minus_pre"].isna().all()


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"memory": 0}, "memory = 0"),
        ({"novelty": (0, 1, 2)}, "novelty"),
        ({"motor_noise": -1}, "motor_noise"),
        ({"phase_steps": (1, 2)}, "2 lengths for 6 phases"),
        ({"phase_steps": 0}, "steps = 0"),
        ({"phases": "baseline,digital"}, "phases"),
        ({"threshold": 1.5}, "threshold"),
        ({"infants": 0}, "infants"),
        ({"learner": {"rate": -1}}, "rate = -1"),
    ],
)
def test_bad_settings_are_refused_before_any_run(request_, cause):
    with pytest.raises(SettingError, match=cause):
        studies.SelfSupervised(**request_)


def test_a_parameter_file_can_set_a_learners_settings():
    assert studies.SelfSupervised(learner={"rate": 0.01}).learner == SSL(rate=0.01)
    assert studies.Reinforcement(learner={"discount": 0.5}).learner == SAC(discount=0.5)
    assert Combined(learner={"share": 0.2}).learner == Blend(share=0.2)


def test_summaries_equal_the_measures_of_whole_runs():
    whole = studies.SelfSupervised(**SMALL, threshold=0.95)
    table = sweeps.Readings(**SMALL, threshold=0.95).measures().query("variant == 'released program'")
    assert table["amplitude_n_minus_a"].isna().any()
    for signal, own in [("command", table), ("pressure", summary.on_other_signal(table))]:
        np.testing.assert_allclose(own[summary.KEPT], measure(whole.run(), signal)[summary.KEPT], atol=1e-4)


class Broken(Learner):
    def start(self, chunk):
        return self

    def act(self, memory):
        return np.full(len(memory), np.nan)

    def learn(self, outcome):
        pass


def test_a_summary_does_not_hide_a_diverged_run():
    with pytest.raises(DivergedError, match="step 0"):
        sweeps.Readings(**SMALL, learner=Broken()).run()


def test_silent_infants_hear_nothing_but_keep_their_labels():
    runs = sweeps.Silence(**SMALL).run()
    assert not runs["sound"].any()
    xr.testing.assert_equal(runs["condition"].variable, studies.SelfSupervised(**SMALL).run()["condition"].variable)


def test_retuning_tests_its_winner_on_other_infants():
    study = sweeps.Retuning(**SMALL)
    search, tested = study.search(), study.measures()
    names = ["variant", *study.candidates[0]]
    winners = tested[names].drop_duplicates().merge(search).set_index("variant")["age_difference"]
    assert winners.to_dict() == search.groupby("variant")["age_difference"].max().to_dict()
    assert all(cohort.family.startswith("test/") for cohort in study.cohorts())


def test_settling_is_timed_across_passes():
    on_habit = 0.45 * np.array([habit(step) for step in range(630)])
    command = np.stack([on_habit, on_habit + (np.arange(630) < 378), on_habit + 1]).reshape(3, 2, 315)
    runs = xr.Dataset({"command": (("agent", "repetition", "step"), command)})
    assert summary.steps_to_settle(runs, Factors()).tolist() == [63, 441, 630]
