"""Every parameter of every pacifier study changes what is run or measured."""

import numpy as np
import pandas as pd
import pytest

from infantbook.catalogue import STUDIES
from infantbook.pacifier import studies, sweeps
from infantbook.parameters import Parameters
from infantlib import study as running
from infantlib.pacifier.infant import Factors
from infantlib.settings import SettingError

OURS = [study for study in STUDIES if ".pacifier." in study.__module__]
OTHER = {
    "seed": 101,
    "scheduler": "tcp://localhost:8786",  # never reached: nothing is run
    "phases": ("baseline", "analog"),
    "threshold": 0.3,
    "searched": ("fatigue",),
    "orders": ("non-analog",),
    "reading": {"hearing": "offset", "gain": "text"},
    "gain": "text",
    "backend": "sb3",
    "memories": (2,),
    "novelties": (0.3,),
    "memory": 3,
    "ages": {"1mo": {"memory": 3}},
    "motives": [lambda step: step.sound],
    "phase_steps": 7,
}


class AskedError(Exception):
    """Holds what a study asked to have simulated."""


def other(study, name):
    value = getattr(study, name)
    if name == "measured":
        return "command" if value == "pressure" else "pressure"
    if name == "learner":
        return {"share": 0.2} if hasattr(value, "share") else {"rate": 0.002}
    return OTHER[name] if name in OTHER else 0.3 if name in Factors.model_fields else value + 1


@pytest.fixture
def requests(monkeypatch):
    def run(simulator, cohorts, **options):
        raise AskedError(simulator, cohorts, options)

    def asked(call):
        with pytest.raises(AskedError) as caught:
            call()
        return caught.value.args

    def search(study):
        return pd.DataFrame({"variant": sweeps.RETUNED, **study.candidates[0], "age_difference": 1})

    real_search = sweeps.Retuning.search
    monkeypatch.setattr(running, "run", run)
    monkeypatch.setattr(sweeps.Retuning, "search", search)
    monkeypatch.setattr(sweeps.SelfSupervisedGrid, "levels", {"memory": (1, 5)})
    return lambda study: [asked(study.run), isinstance(study, sweeps.Retuning) and asked(lambda: real_search(study))]


@pytest.mark.parametrize("kind", OURS, ids=lambda kind: kind.name)
def test_every_field_changes_what_is_simulated(kind, requests):
    study = kind(scale="quick", seed=100)
    usual = requests(study)
    for name in kind.model_fields.keys() - {"scale", "device"}:
        assert requests(study.replace(**{name: other(study, name)})) != usual, name


@pytest.mark.parametrize("kind", [kind for kind in OURS if "device" in kind.model_fields], ids=lambda kind: kind.name)
def test_a_gpu_is_asked_for_by_every_learner_that_can_use_one(kind, requests):
    study = kind(scale="quick", device="cuda", scheduler=OTHER["scheduler"])
    assert requests(study)[0][2]["device"] == ("cpu" if type(study.learner).__name__ == "SSL" else "cuda")
    assert requests(study.replace(learner=sweeps.ReinforcementGrid().learner))[0][2]["device"] == "cuda"


@pytest.mark.parametrize("kind", [studies.Clusters, sweeps.Silence, sweeps.ReinforcementSilence])
def test_each_factor_reaches_the_commands_where_an_age_or_the_sound_is_missing(kind):
    size = {"replications": 1} if kind is studies.Clusters else {}
    if kind is sweeps.ReinforcementSilence:
        size = {"passes": 1, "learner": {"warm_up": 4}}
    study = kind(scale="quick", seed=100, infants=1, phase_steps=4, **size)
    usual = study.run()["command"]
    for name in kind.model_fields.keys() & Factors.model_fields.keys():
        assert not np.array_equal(study.replace(**{name: other(study, name)}).run()["command"], usual), name


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (sweeps.Readings, {"reading": {"linger": 3}}),
        (sweeps.Retuning, {"measured": "pressure"}),
        (sweeps.Retuning, {"strength": 0.3}),
        (sweeps.Silence, {"novelty": 2}),
        (sweeps.Silence, {"reading": {"linger": 3}}),
        (sweeps.ReinforcementSilence, {"reading": {"sound_from": "command"}}),
        (studies.Reinforcement, {"reading": {"through_mouth": False}}),
        (studies.SelfSupervised, {"reading": {"through_mouth": False}}),
        (studies.Mouth, {"device": "cpu"}),
    ],
)
def test_a_setting_that_could_change_nothing_is_refused(kind, values):
    with pytest.raises(SettingError, match=next(iter(values))):
        kind(**values)


def test_a_flat_key_is_stamped_only_on_the_studies_that_it_changes():
    parameters = Parameters({"memory": [2, 5], "strength": 0.3, "measured": "pressure", "prediction": [1, 1]})
    assert set(parameters.changed([studies.SelfSupervised])) == {"memory", "strength", "measured"}
    assert set(parameters.changed([studies.Clusters])) == {"strength", "measured"}
    assert set(parameters.changed([sweeps.Retuning])) == {"memory"}
