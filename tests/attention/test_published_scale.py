import dataclasses
import json
import subprocess
import sys

import pandas as pd
import pytest

from infantbook.published_scale import lives, records
from infantlib.attention import studies
from infantlib.attention.life import LIFE, simulator
from infantlib.attention.observer import PUBLISHED_OBSERVER
from infantlib.running.jobs import plan
from infantlib.settings import SettingError


@pytest.mark.parametrize("name", records.RECIPES)
def test_a_stored_record_is_of_todays_settings_and_says_what_made_it(name):
    stored = records.read(name)
    assert stored.command == f"python -m infantbook.published_scale {name}"
    assert ("NVIDIA" in stored.hardware) == (name != "cpu")
    assert {"python", "torch"} <= set(stored.versions)
    assert stored.table.notna().all(axis=None)


def test_the_stored_lives_are_every_run_of_the_study_on_a_seed_that_was_not_tuned_on():
    ages = records.read("lives").table.groupby(["signal", "behaviour", "replicate"])["age"].max()
    asked = [(*cohort.labels.values(), each) for cohort in lives.TEST.cohorts() for each in cohort.replicates]
    assert ages.to_dict() == dict.fromkeys(asked, lives.TEST.steps)
    assert lives.TEST.seed != lives.TUNING_SEED


def test_the_published_scale_shows_both_patterns():
    table = records.read("lives").table
    peaks = table.groupby(["signal", "behaviour", "age"])[["animate", "noise"]].mean().groupby(level=[0, 1]).max()
    assert ((peaks["animate"]["gamma-progress"] > 0.4) & (peaks["noise"]["adversarial"] > 0.4)).sum() >= 2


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


def test_a_remade_record_holds_the_runs_and_names_its_device(tmp_path, monkeypatch):
    tiny = lives.TEST.replace(scale="standard", seeds=1, steps=800, behaviours="reaching deterministic")
    recipe = dataclasses.replace(
        records.RECIPES["lives"], table=lambda device: tiny.replace(device=device).measures(), cohorts=tiny.cohorts
    )
    monkeypatch.setitem(records.RECIPES, "lives", recipe)
    records.remake("lives", "cpu", tmp_path)
    stored = records.read("lives", tmp_path)
    pd.testing.assert_frame_equal(stored.table, tiny.measures(), atol=1e-6, check_dtype=False)
    assert stored.command.endswith("lives --device cpu")
    assert json.loads((tmp_path / "lives.json").read_bytes())["settings"]["steps"] == [800]


@pytest.mark.slow
def test_without_a_gpu_the_command_says_so_and_keeps_the_record(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    before = (records.FOLDER / "lives.json").read_bytes()
    done = subprocess.run([sys.executable, "-m", "infantbook.published_scale", "lives"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("device = 'cuda', but PyTorch finds no GPU")
    assert (records.FOLDER / "lives.json").read_bytes() == before


def test_a_gpu_gets_larger_chunks_and_the_cpu_the_usual_ones():
    assert simulator("cpu") is LIFE
    assert [len(job.chunk) for job in plan(simulator("cuda"), lives.TEST.cohorts(), 0, "cuda")] == [6] * 4
