"""Runs carry their measured signal and threshold, wherever they go."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import infantlib
from infantbook.pacifier.sweeps import MemoryAndNovelty
from infantlib.pacifier import summary
from infantlib.pacifier.measures import COMPARISONS, measure, sessions, signal_of
from infantlib.pacifier.studies import Reinforcement, SelfSupervised
from infantlib.recordings.export import pressure_recording, write_recording
from infantlib.recordings.pressure import measure_pressure
from infantlib.settings import SettingError

SMALL = {"scale": "quick", "seed": 100, "infants": 2, "phase_steps": 20}
NAMES = list(COMPARISONS)
EARLY_FILE = Path(__file__).parents[1] / "files" / "format-1-pacifier.nc"


def assert_same(ours, expected):
    np.testing.assert_allclose(ours[NAMES].to_numpy(float), expected[NAMES].to_numpy(float), atol=1e-9)


@pytest.mark.parametrize(
    "study",
    [
        SelfSupervised(**SMALL),
        SelfSupervised(**SMALL, measured="pressure"),
        Reinforcement(**SMALL, passes=1),
        MemoryAndNovelty(**SMALL, memories=1),
    ],
    ids=lambda study: f"{study.name}-{study.measured}",
)
def test_runs_give_their_studys_answer_when_saved_or_selected(study, tmp_path):
    infantlib.save(study.run(), tmp_path / "runs.nc")
    runs, expected = infantlib.load(tmp_path / "runs.nc"), study.measures()
    assert_same(measure(runs), expected)
    assert_same(measure(runs, study.measured), expected)
    assert_same(measure(runs.isel(agent=[3, 0])), expected.iloc[[3, 0]])
    assert_same(measure(runs.isel(agent=1)), expected.iloc[[1]])
    other = "command" if study.measured == "pressure" else "pressure"
    assert_same(measure(runs, other), summary.on_other_signal(expected))
    assert not np.allclose(measure(runs, other)["n_minus_a"], expected["n_minus_a"])


def test_joined_runs_keep_each_studys_signal_and_threshold():
    studies = [SelfSupervised(**SMALL), SelfSupervised(**SMALL, measured="pressure", threshold=0.3)]
    joined = xr.concat([study.run() for study in studies], "agent")
    assert_same(measure(joined), pd.concat([study.measures() for study in studies]))
    assert signal_of(sessions(joined)) == "command or pressure"


def test_a_file_without_the_label_gives_the_answer_that_its_study_gave():
    runs = infantlib.load(EARLY_FILE)
    assert "measured" not in runs.coords
    for table in (measure(runs), measure(summary.summarise(runs))):
        assert table["just_at_threshold_a_minus_n"].tolist() == [0, -90, 0, 0]
        assert table["n_minus_a"].tolist() == pytest.approx([0.0122865, 0.1007688, 0.0189077, -0.0349517], abs=1e-7)


def test_such_files_from_two_learners_are_not_measured_as_one():
    later = Reinforcement(**SMALL, passes=1).run().drop_vars(["measured", "identity"])
    joined = xr.concat([infantlib.load(EARLY_FILE), later], "agent")
    with pytest.raises(SettingError, match="join several studies"):
        measure(joined)
    assert len(measure(joined, "pressure")) == 8


@pytest.mark.parametrize(("command", "counted"), [(0.166698, 0), (0.166702, 1), (0.20829, 1), (0.20832, 0)])
def test_the_band_is_the_released_one_in_runs_and_in_their_export(command, counted, tmp_path):
    runs = SelfSupervised(**SMALL).run()
    runs["command"] = runs["command"].where(runs["condition"] != 1, command)
    write_recording(pressure_recording(runs), tmp_path / "runs.csv")
    for table in (measure(runs), measure_pressure(infantlib.read_pressure(tmp_path / "runs.csv"))):
        assert table["just_at_threshold_a"].tolist() == pytest.approx([1800 * counted] * 4)


def test_an_export_reads_back_with_its_own_threshold_unless_another_is_given(tmp_path):
    study = SelfSupervised(**SMALL, threshold=0.4)
    write_recording(pressure_recording(study.run()), tmp_path / "runs.csv")
    recording, name = infantlib.read_pressure(tmp_path / "runs.csv"), "just_at_threshold_total"
    assert measure_pressure(recording)[name].tolist() == pytest.approx(study.measures()[name].tolist())
    assert not measure_pressure(recording, threshold=5)[name].any()
    with pytest.raises(SettingError, match="one for each infant"):
        measure_pressure(recording.assign(threshold=recording["time"] + 1))
