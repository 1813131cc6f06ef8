"""Every parameter of the attention and further studies changes what would be simulated, or is refused."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from infantbook.attention import studies
from infantbook.beyond import studies as further
from infantbook.beyond.varied import Varied
from infantbook.parameters import Parameters
from infantlib.attention.life import LIFE
from infantlib.attention.signals import GammaProgress
from infantlib.settings import SettingError

STUDIES = (*studies.STUDIES, *further.STUDIES)
OTHER_VALUES = {
    "weights_per_step": (56.0,),
    "seed": 1, "scheduler": "a cluster", "behaviours": ("chasing stochastic",), "signals": ("rnd",), "seeds": 3,
    "steps": 3200, "gamma": 0.9, "gammas": (0.6,), "learning_rate": 0.01, "backend": "sb3", "room": "noise",
    "changes": ("flag weight 1",), "updates": 320, "recording_steps": 3200, "learners": 10, "search_learners": 5,
    "test_age": 800, "flag_age": 800, "starts": (800,), "help_steps": 800,
    "unflagged": 3, "device": "cuda",
}  # fmt: skip
MAKES_ROOM = {"flag_age": {"starts": (800,)}, "help_steps": {"steps": 3200}, "device": {"scheduler": "a cluster"}}
READ_BY_THE_CHAPTER = {"cast", "test_steps", "tour_steps"}


@dataclass
class Kept:
    """Stands in for kept observers, and asks for their whole lives."""

    study: Varied
    lives: list
    age: int

    def __getitem__(self, places):
        return replace(self, lives=[self.lives[place] for place in places])

    def run(self, steps, rooms=None):
        lives = self.lives
        if rooms:
            lives = [
                replace(life, settings=life.settings.replace(room=life.settings.room.then(self.age, room)))
                for life, room in zip(lives, rooms, strict=True)
            ]
        return self.study.simulate(LIFE, lives).assign(watched=lambda runs: runs["gaze"])


@pytest.fixture
def requests_of(monkeypatch):
    """What a study asks the runner for. It is answered with random gaze and losses, which later requests depend on."""
    asked = []

    def answer(simulator, cohorts, name, **options):
        asked.append((simulator, list(cohorts), options))
        labels = pd.DataFrame([{**each.labels, "replicate": n} for each in cohorts for n in each.replicates])
        random, n, steps = np.random.default_rng(0), len(labels), cohorts[0].settings.steps
        ages, losses = range(400, steps + 1, 400), ("animate_loss", "mean_loss", "mean_reward")
        values = {name: (("agent", "age"), random.random((n, len(ages)))) for name in losses}
        values |= dict.fromkeys(("stays_put_loss", "keeps_velocity_loss", "explore_steps"), ("agent", np.ones(n)))
        values["gaze"] = ("agent", "step"), random.integers(4, size=(n, steps), dtype=np.int8)
        values["stimulus"] = ("agent", "quadrant"), np.tile(["static", "periodic", "noise", "animate"], (n, 1))
        coordinates = {name: ("agent", column.to_numpy()) for name, column in labels.items()}
        return xr.Dataset(values, coordinates | {"agent": range(n), "age": ages, "window_step": [0]})

    def requests(study):
        asked.clear()
        study.run()
        if isinstance(study, further.StimulusSearch):
            asked.append(vars(study.searched()) | {"study": None})
        return list(asked)

    monkeypatch.setattr("infantlib.study.run", answer)
    monkeypatch.setattr(Varied, "grown", lambda *given: Kept(*given))
    return requests


@pytest.mark.parametrize("kind", STUDIES, ids=lambda kind: kind.name)
def test_every_field_changes_the_runs(kind, requests_of):
    default = requests_of(kind(scale="quick"))
    assert requests_of(kind(scale="quick")) == default
    for field in kind.model_fields.keys() - {"scale", *READ_BY_THE_CHAPTER}:
        study = kind(scale="quick", **MAKES_ROOM.get(field, {}))
        before = requests_of(study) if field in MAKES_ROOM else default
        assert requests_of(study.replace(**{field: OTHER_VALUES[field]})) != before, field


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        (studies.GammaSweep, {"signals": "rnd"}, "Unknown GammaSweep setting 'signals'"),
        (studies.GammaSweep, {"gamma": 0.9}, "Did you mean 'gammas'"),
        (studies.Population, {"gamma": 0.9, "signals": "rnd"}, "gamma = 0.9 would change nothing"),
        (further.Bench, {"gamma": 0.9, "signals": GammaProgress()}, "gamma = 0.9 would change nothing"),
        (studies.Sensitivity, {"changes": "two models", "signals": "rnd"}, "'two models' would change nothing"),
        (studies.Sensitivity, {"changes": "flag weight 1", "signals": "random"}, "would change nothing"),
        (studies.Sensitivity, {"changes": "model rate 0.008", "learning_rate": 0.008}, "would change nothing"),
        (studies.Sensitivity, {"changes": "no moves or restarts", "behaviours": "mimicry stochastic"}, "nothing"),
        (further.Intervention, {"learners": 12, "unflagged": 20}, "all 8 unflagged learners already take part"),
    ],
)
def test_a_value_that_would_do_nothing_is_refused(kind, values, message):
    with pytest.raises(SettingError, match=message):
        kind(scale="standard", **values)


@pytest.mark.parametrize("scale", ["quick", "standard", "published"])
@pytest.mark.parametrize("values", [{"signals": ["rnd", "adversarial"]}, {"gamma": 0.9}])
def test_a_flat_key_reaches_only_the_studies_that_use_it(scale, values):
    parameters = Parameters({"scale": scale, **values})
    parameters.check(STUDIES, ["scale", *values])
    assert list(parameters.changed([studies.Population])) == list(values)
    assert parameters.changed([studies.GammaSweep]) == {}
