import pandas as pd
import pytest

from infantbook.published_scale import lives, records
from infantlib.attention import studies
from infantlib.attention.observer import PUBLISHED_OBSERVER
from infantlib.settings import SettingError


@pytest.mark.parametrize("name", records.RECIPES)
def test_a_stored_record_is_of_todays_settings_and_says_what_made_it(name):
    stored = records.read(name)
    assert stored.command == f"python -m infantbook.published_scale {name}"
    assert {"python", "torch"} <= set(stored.versions)
    assert stored.table.notna().all(axis=None)


def test_the_stored_lives_are_every_run_of_the_study_on_a_seed_that_was_not_tuned_on():
    stored = records.read("lives").table[["signal", "behaviour", "replicate"]].itertuples(index=False, name=None)
    assert set(stored) == {(*each.labels.values(), n) for each in lives.TEST.cohorts() for n in each.replicates}
    assert lives.TEST.seed != lives.TUNING_SEED


@pytest.mark.parametrize(("goal", "age"), [(-1, 800), (1, 1200)])
def test_a_life_stops_at_its_habit_or_its_end_and_is_the_studys_own(goal, age, monkeypatch):
    monkeypatch.setattr(lives, "GOAL", goal)
    study = lives.TEST.replace(scale="standard", steps=1200, signals="adversarial", behaviours="reaching deterministic")
    table = lives.until_habit(study)
    pd.testing.assert_frame_equal(table, study.measures().query(f"age <= {age}")[table.columns])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"controller": {"batch": 8}}, "controller.batch was 256 and is 8"),
        ({"model": {"flag_weight": 0.5}}, "model.flag_weight was 0.001 and is 0.5"),
        ({"signals": [{"reset_after": 7}]}, "signals.0.reset_after was 100 and is 7"),
        ({"updates": 3}, "updates was 10 and is 3"),
    ],
)
def test_a_record_of_other_settings_is_refused_with_its_command(change, cause, monkeypatch):
    monkeypatch.setitem(studies.OBSERVERS, "published", PUBLISHED_OBSERVER.replace(**change))
    with pytest.raises(SettingError, match=f"{cause}.*python -m infantbook.published_scale lives$"):
        records.read("lives")


def test_a_remade_record_holds_the_runs(tmp_path, monkeypatch):
    tiny = lives.TEST.replace(scale="standard", steps=800, behaviours="reaching deterministic")
    monkeypatch.setitem(records.RECIPES, "lives", records.Recipe(lambda _: tiny.measures(), tiny.cohorts))
    records.remake("lives", folder=tmp_path)
    pd.testing.assert_frame_equal(records.read("lives", tmp_path).table, tiny.measures(), atol=1e-6, check_dtype=False)
