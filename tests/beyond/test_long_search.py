import json

import numpy as np
import pytest

from infantbook.beyond import individuals, long_search, prediction, probe
from infantbook.beyond.search import search
from infantbook.beyond.varied import RoomSearch
from infantlib.attention import controller, signals, world_model
from infantlib.settings import SettingError

TINY = {"trials": 2, "search_learners": 4, "steps": 2000, "early_steps": 400}


def test_the_command_stores_the_search_that_it_runs(tmp_path):
    settings = TINY | {"behaviours": ["mimicry deterministic"]}
    long_search.remake(tmp_path / "record.json", **settings)
    stored = long_search.trials(tmp_path / "record.json")
    fresh = RoomSearch(**long_search.SETTINGS | settings).search()
    assert stored.drop(columns="score").equals(fresh.drop(columns="score"))
    np.testing.assert_allclose(stored["score"], fresh["score"], atol=5e-5)


def test_the_search_given_the_stored_scores_tries_the_stored_rooms():
    stored, settings = long_search.trials(), long_search.provenance()["settings"]
    study = RoomSearch(**long_search.SETTINGS)
    assert study.replace(**settings) == study
    scores = dict(zip(stored["display"], stored["score"], strict=True))
    assert search(lambda displays: [scores[each] for each in displays], study.trials, study.seed).equals(stored)


@pytest.mark.parametrize(
    ("holder", "name", "value", "cause"),
    [
        (individuals, "LEARNING_RATES", (1e-3, 2.8e-3), "learning_rate was"),
        (prediction, "RIDGE_PENALTY", 0.123, "score was"),
        (controller.Controller, "learn", lambda *_: None, "trial life"),
        (signals.RND, "update", lambda *_: None, "trial life"),
        (world_model, "binary_cross_entropy_with_logits", lambda logits, *_, **__: logits**2, "trial life"),
    ],
)
def test_a_record_of_other_models_is_refused_with_its_command(holder, name, value, cause, monkeypatch):
    monkeypatch.setattr(holder, name, value)
    with pytest.raises(SettingError, match=f"{cause}.*python -m infantbook.beyond.long_search$"):
        long_search.trials()


def test_rounding_and_one_parted_life_are_no_difference():
    stored = json.loads(long_search.RECORD.read_bytes())["fingerprint"]
    lives = np.array(stored["lives"]) * (1 + 1e-5)
    lives[0, 0] *= 2
    assert probe.difference(stored, stored | {"lives": lives}) is None
    lives[0] *= 1.01
    assert probe.difference(stored, stored | {"lives": lives})
