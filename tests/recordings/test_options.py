"""The parameters of the chapter ``your-data``, as papermill and a parameter file give them."""

import inspect
import re
from pathlib import Path

import pandas as pd
import pytest

from infantbook.publishing.edition import Edition
from infantbook.recordings.opening import example
from infantbook.recordings.options import YourData
from infantlib import read_gaze, read_pressure
from infantlib.recordings.gaze import gaze_windows, measure_gaze
from infantlib.recordings.pressure import recorded_sessions

MS, TOY = {"time_unit": "ms"}, {"time_unit": "ms", "others": "toy"}
PEEKBANK = MS | {"participant": "administration_id", "trial": "trial_id", "time": "t_norm", "animate": "target"}
LOOKS = MS | {"time": "onset", "aoi": "look", "neither": "away", "animate": "person", "others": "wheel"}
PRESSURE, GAZE = {"path": str(example("pressure"))}, {"path": str(example("gaze"))}


def export(number):
    return str(Path(__file__).with_name("exports") / f"{number:02}-*")


def test_every_argument_of_the_readers_is_a_parameter():
    arguments = {name for reader in (read_gaze, read_pressure) for name in inspect.signature(reader).parameters}
    assert arguments - set(YourData.model_fields) == {"phases"}  # which is phase_labels


@pytest.mark.parametrize(
    ("number", "given", "share"),
    [
        (1, PEEKBANK | {"lost": "missing", "neither": "other", "others": "distractor"}, 0.158),
        (2, {"format": "eyelink-samples", "animate": "Puppet"}, 0.632),
        (3, MS | {"lost_column": "TrackLoss"}, 0.409),
        (3, MS | {"neither": "(empty)"}, 0.375),
        (4, MS | {"aoi": "Animate,Inanimate"}, 0.471),
        (5, {"format": "tobii-pro-lab", "animate": "Dog"}, 0.353),
        (6, LOOKS | {"end": "offset"}, 0.787),
        (9, TOY | {"participant": "(none)"}, 0.368),
        (12, {"others": "toy"}, 0.333),
        (13, TOY, 0.368),
        (14, TOY, 0.526),
    ],
)
def test_a_gaze_export_gives_its_right_share(number, given, share):
    options = YourData(path=export(number), **given)
    assert measure_gaze(options.read()["gaze"], **options.areas)["animate_share"][0] == pytest.approx(share, abs=6e-4)


def test_late_and_repeated_trials():
    late = YourData(path=export(7), **TOY).read()["gaze"]
    assert list(gaze_windows(late, 1, others="toy").query("participant == 'd2'")["tracked"]) == [1, 4, 4, 4]
    twice = YourData(path=export(8), trial="stimulus", repeated_trials="true", **TOY).read()["gaze"]
    assert twice["trial"].nunique() == 4


@pytest.mark.parametrize(
    ("number", "given", "mean"),
    [
        (15, {"format": "labchart"}, 0.09036),
        (16, {"format": "acqknowledge", "schedule": "baseline:2,analog:2,skip:inf"}, 0.08339),
        (17, {}, None),
        (18, {"suction": "negative"}, 0.09715),
    ],
)
def test_a_pressure_export_gives_its_right_value(number, given, mean):
    recording = YourData(path=export(number), **given).read()["pressure"]
    assert (recording["pressure"].mean() if mean else recording["time"].max()) == pytest.approx(mean or 4.9, abs=1e-4)


def test_values_as_a_command_line_gives_them(tmp_path):
    blank = dict.fromkeys(("path", "unit", "time", "group", "lost", "animate", "sheet", "count"), "")
    assert YourData(**blank, compare=[], threshold_psi=0, window_seconds=0.0) == YourData()
    options = YourData(sheet=2024, animate=1, others="[0, 2]", lost="-, (empty)", neither=0.5, compare=[1, 2])
    assert (options.sheet, options.animate, options.others) == ("2024", ("1",), ("0", "2"))
    assert (options.lost, options.neither, options.compare) == (("-", "(empty)"), ("0.5",), ("1", "2"))

    file = tmp_path / "[a], b.csv"
    table = {"infant": 7, "phase": ["a:b", "quiet", "pause"], "time": [0, 1, 2], "pressure": 1}
    pd.DataFrame(table | {"sound threshold (psi)": 0.2}).to_csv(file)
    options = YourData(path=str(file), unit="psi", phase_labels="a:b:analog, quiet:baseline,pause: Skip")
    recording = options.read()["pressure"]
    assert list(recording["phase"]) == ["analog", "baseline"]
    assert recorded_sessions(recording, threshold=options.threshold_psi)[0].threshold == 0.2


def test_several_files_with_both_kinds_and_a_build_that_notices_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ann", "bo"):
        Path(f"{name}.csv").write_text("time (s),phase,pressure (psi),aoi\n0,B1,1,animate\n0.1,A1,1,inanimate\n")
    people = {"infant": "(none)", "participant": "(none)"}
    for path in ("*.csv", "ann.csv,bo.csv", ["ann.csv", "bo.csv"]):
        found = YourData(path=path, **people).read()
        assert list(found["pressure"]["infant"]) == list(found["gaze"]["participant"]) == ["ann", "ann", "bo", "bo"]
    edition = Edition({"path": "*.csv", **people})
    assert edition.for_chapter(["path"], "YourData")["your_data"]["path"] == ["ann.csv", "bo.csv"]
    assert "your_data" not in edition.for_chapter(["seed"], "another chapter")
    assert ".csv" not in edition.stamp()


def test_the_examples_are_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = YourData(compare="2MO,0mo", count="sucks", window_seconds=5)
    assert [options.pair(each) for each in options.read().values()] == [("2mo", "0mo"), ("gamma-progress", "random")]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"infant": 40}, "no path is given. Did you mean 'infants'"),
        (PRESSURE | {"infant": 40}, "Did you mean 'infants'"),
        (GAZE | {"infant": 40}, "Did you mean 'infants'"),
        ({"path": "nope.csv"}, "nope.csv: there is no such file"),
        ({"your_data": {"path": "nope*.csv"}}, "there is no such file"),
        ({"unit": "Pa"}, "unit = 'Pa' describes a file, and no path is given"),
        ({"lost": ["gone"]}, "no path is given"),
        ({"animate": "dog"}, "no row has that label"),
        ({"compare": "a,b"}, "Found: '0mo', '2mo', 'gamma-progress', 'random'"),
        ({"count": "licks"}, "count = 'licks'"),
        ({"threshold_psi": -1}, "above 0"),
        (PRESSURE | {"unit": "Pa"}, "unit 'Pa' is not known"),
        (PRESSURE | {"group": "age"}, "no column is called 'age'"),
        (PRESSURE | {"compare": "0mo,3mo"}, "Found: '0mo', '2mo'"),
        (PRESSURE | {"compare": "0mo"}, "Allowed: two groups"),
        (PRESSURE | {"sheet": "Ann"}, "no workbook"),
        (PRESSURE | {"phase_labels": "quiet:baseline"}, "no row has that label"),
        (PRESSURE | {"phase_labels": "quiet"}, "label:meaning"),
        (PRESSURE | {"schedule": "baseline:10"}, "or skip:inf to leave the rest out"),
        (PRESSURE | {"aoi": "look"}, "is for a recording of gaze"),
        (PRESSURE | {"pressure": "suck"}, "no column is called 'suck' or 'aoi'"),
        (PRESSURE | {"format": "tobi"}, "'tobii-pro-lab'"),
        (GAZE | {"unit": "kPa"}, "is for a recording of pressure"),
        (GAZE | {"lost": "gone"}, "no row has that label"),
        (GAZE | {"others": "noise"}, "is in neither animate= nor others="),
        (TOY | {"path": export(9)}, "participant='(none)'"),
        (MS | {"path": export(3)}, "lost='(empty)'"),
        (MS | {"path": export(10)}, "Name yours with pressure= or aoi="),
    ],
)
def test_a_build_refuses_what_the_chapter_would(values, message):
    with pytest.raises(ValueError, match=re.escape(message)) as raised:
        Edition(values)
    assert "\n" not in str(raised.value)
