"""DataFrames, lists of files, clocks, looks and schedules, and the questions that the readers ask."""

import gzip
import math

import numpy as np
import pandas as pd
import pytest

from infantlib import read_gaze, read_pressure
from infantlib.recordings import files
from infantlib.recordings.export import write_recording
from infantlib.recordings.gaps import gaps
from infantlib.recordings.gaze import area_shares, gaze_windows, measure_gaze
from infantlib.recordings.overview import describe
from infantlib.recordings.tables import RecordingError


def gaze(time, aoi="animate", trial=1, **columns):
    return pd.DataFrame({"participant": "a", "trial": trial, "time (s)": time, "aoi": aoi, **columns})


def pressure(time=(0, 1, 2, 3), psi=0.2, heading="time"):
    return pd.DataFrame({"infant": "a", "phase": "baseline", heading: time, "pressure (psi)": psi})


def test_a_dataframe_is_left_as_it_was_and_its_errors_count_rows():
    table = pressure(psi=[0.1, None, 0.3, 0.4], heading="time (ms)").assign(infant=7.0).set_index("infant")
    before = table.copy()
    recording = read_pressure(table, suction="negative")
    assert table.equals(before)
    assert recording.iloc[2].tolist() == ["7", "baseline", 0.002, -0.3]
    for cell in ("x", np.inf):
        with pytest.raises(RecordingError, match=f"the DataFrame, row 3: '{cell}' in column"):
            read_pressure(pressure(psi=[1, 1, cell, 2]))
    with pytest.raises(RecordingError, match="no samples"):
        read_pressure(pressure()[:0])


def test_a_list_of_files_is_one_recording(tmp_path):
    paths = [tmp_path / "ann.csv", tmp_path / "bo.csv.gz"]
    gaze([0, 1], ["Animate", "lost"]).to_csv(paths[0])
    gaze([0, 1], ["ANIMATE", ""]).to_csv(paths[1])
    recording = read_gaze(paths, participant=None)
    assert list(recording["participant"]) == ["ann", "ann", "bo", "bo"]
    assert list(recording["aoi"].dropna()) == ["Animate", "Animate", "neither"]
    with pytest.raises(RecordingError, match=r"bo\.csv\.gz, row 2: time runs backwards for participant 'a'"):
        read_gaze(paths)
    with pytest.raises(RecordingError, match="another file is also called 'ann'"):
        read_gaze([paths[0], paths[0]], participant=None)
    for nothing in ([], None, [recording]):
        with pytest.raises(RecordingError):
            read_gaze(nothing)


def test_a_gzipped_file_that_is_cut_short_or_too_large_is_refused(tmp_path, monkeypatch):
    packed = gzip.compress(pressure(range(1000)).to_csv().encode())
    (tmp_path / "a.csv.gz").write_bytes(packed[:-20])
    with pytest.raises(RecordingError, match="cannot be opened"):
        read_pressure(tmp_path / "a.csv.gz")
    (tmp_path / "a.csv.gz").write_bytes(packed)
    monkeypatch.setattr(files, "TEXT_LIMIT", len(packed))
    with pytest.raises(RecordingError, match="too large"):
        read_pressure(tmp_path / "a.csv.gz")


@pytest.mark.parametrize(
    ("heading", "time"),
    [
        ("time (min)", [1, 1.025]),
        ("Time in milliseconds", [60000, 61500]),
        ("time_msec", [60000, 61500]),
        ("time (hh:mm:ss)", ["0:01:00", "00:01:01,5"]),
        ("time", ["01:00.0", "01:01.5"]),
        ("time", ["00:01:00:000", "00:01:01:500"]),
        ("time", pd.to_timedelta([60, 61.5], unit="s")),
        ("time", pd.to_datetime(["2025-01-31 00:01:00.0", "2025-01-31 00:01:01.5"])),
    ],
)
def test_ways_to_write_time(heading, time):
    assert list(read_pressure(pressure(time, heading=heading))["time"]) == pytest.approx([60, 61.5])


def test_time_that_could_mean_several_things_is_refused():
    for heading in ("time (frames)", "time_ticks", "Time [ds] from start"):
        with pytest.raises(RecordingError, match=r"not known.*time_unit=|Convert it"):
            read_pressure(pressure(heading=heading), time=heading)
    with pytest.raises(RecordingError, match="is in 'pa', which is not known"):
        read_pressure(pressure().rename(columns={"pressure (psi)": "pressure (Pa)"}), unit="psi")
    assert read_pressure(pressure(heading="time (from onset)"), time_unit="ms")["time"][1] == 0.001
    with pytest.raises(RecordingError, match="row 1: '10:30' in column 'time' is not a clock time"):
        read_pressure(pressure(["10:30", "10:31"]))


def test_a_column_that_cannot_be_done_without():
    with pytest.raises(RecordingError, match="give schedule="):
        read_pressure(pressure(), phase=None)
    with pytest.raises(RecordingError, match="time= must name a column"):
        read_gaze(gaze([0, 1]), time=None)


def test_stamps_repeat_only_where_the_clock_explains_it():
    recording = read_pressure(pressure(np.arange(30) // 10))
    assert list(recording["time"]) == pytest.approx(np.arange(30) / 10)
    assert gaps(recording).empty
    hiccup = read_gaze(gaze(np.sort(np.append(np.arange(200), 50)) / 60))
    assert (np.diff(hiccup["time"]) > 0).all()
    with pytest.raises(RecordingError, match="stands still"):
        read_gaze(gaze(np.arange(30) // 2 / 60))  # a row for each eye


def test_an_empty_area_is_a_question_unless_something_else_marks_loss():
    table = gaze([0, 1, 2], ["animate", "", None], blinked=[0, 0, 1])
    with pytest.raises(RecordingError, match="row 2: an empty area"):
        read_gaze(table)
    for answer, share in (({"lost": ""}, 1), ({"neither": ""}, 1 / 3), ({"lost_column": "blinked"}, 1 / 2)):
        assert measure_gaze(read_gaze(table, **answer))["animate_share"][0] == share
    with pytest.raises(RecordingError, match="row 3: '2' in column 'blinked' is not true or false"):
        read_gaze(table.assign(blinked=[0, 0, 2]), lost_column="blinked")


def test_true_false_columns_that_leave_loss_in_doubt():
    with pytest.raises(RecordingError, match="an empty area"):
        read_gaze(gaze([0, 1, 2], dog=[1, None, None], fan=[None, 1, None]), aoi=["dog", "fan"])
    table = gaze([0, 1, 2], dog=[True, False, False], fan=[False, True, False], TrackLoss=[False, False, True])
    with pytest.raises(RecordingError, match="lost_column='TrackLoss'"):
        read_gaze(table, aoi=["dog", "fan"])
    assert measure_gaze(read_gaze(table, aoi=["dog", "fan"], lost_column="TrackLoss"), "dog")["animate_share"][0] == 0.5


@pytest.mark.parametrize("seed", range(5))
def test_looks_measure_as_the_samples_that_they_sum_up(seed, tmp_path):
    rng = np.random.default_rng(seed)
    lengths, labels = rng.integers(1, 40, 60), rng.choice(["animate", "inanimate", "neither", "lost"], 60)
    samples = read_gaze(gaze(np.arange(lengths.sum()) / 10, labels.repeat(lengths)))
    table = gaze((lengths.cumsum() - lengths) / 10, labels, **{"length (ms)": lengths * 100})
    looks = read_gaze(table, duration="length")
    for measure in (measure_gaze, lambda recording: gaze_windows(recording, 2.5)):
        expected = measure(samples)
        expected[["tracked", "lost"]] /= 10
        pd.testing.assert_frame_equal(measure(looks), expected)
    pd.testing.assert_frame_equal(area_shares(looks), area_shares(samples))
    pd.testing.assert_frame_equal(gaps(looks), gaps(samples))
    assert describe(looks)["lost_share"][0] == pytest.approx(describe(samples)["lost_share"][0])
    write_recording(looks, tmp_path / "looks.csv")
    pd.testing.assert_frame_equal(read_gaze(tmp_path / "looks.csv", duration="duration"), looks)
    with pytest.raises(RecordingError, match="seem to be looks"):
        read_gaze(table)


def test_looks_that_cannot_be():
    with pytest.raises(RecordingError, match="row 2: this look begins 1 s before that of row 1 ends"):
        read_gaze(gaze([0, 2], stop=[3, 4]), end="stop")
    with pytest.raises(RecordingError, match="row 2: this look ends before it begins"):
        read_gaze(gaze([0, 2], stop=[2, 1]), end="stop")


@pytest.mark.parametrize("hertz", [2, 30, 500])
@pytest.mark.parametrize("restarts", [True, False])
def test_samples_with_rows_deleted_are_neither_looks_nor_repeated_trials(hertz, restarts):
    rng = np.random.default_rng(0)
    trial, step = np.divmod(np.arange(800), 200)
    table = gaze((step + (not restarts) * 250 * trial) / hertz, rng.choice(["animate", "neither"], 800), trial)
    table = table[(rng.random(800) < 0.6) & (abs(step - 30 * trial - 40) > 15) & (step >= 10)]
    windows = gaze_windows(read_gaze(table.sort_values("time (s)")), 10 / hertz)
    assert (windows["window"].min() > 0) == restarts
    assert windows["window"].max() < 200 / hertz


def test_a_trials_name_used_twice_on_a_clock_that_restarts():
    table = gaze([0, 1, 0, 1], trial="dog")
    with pytest.raises(RecordingError, match=r"runs backwards.*repeated_trials=True"):
        read_gaze(table)
    assert list(read_gaze(table, repeated_trials=True)["trial"]) == ["dog", "dog", "dog (2)", "dog (2)"]


def test_a_schedule_starts_with_each_infant_and_leaves_nothing_out_unasked():
    table = pd.concat([pressure(), pressure([10, 10.9999, 12, 13]).assign(infant="b")]).drop(columns="phase")
    recording = read_pressure(table, schedule=[("B1", 1), (None, 1), ("analog", 1), (None, math.inf)])
    assert recording[["phase", "time"]].to_numpy().tolist() == [["B1", 0], ["analog", 2], ["B1", 10], ["analog", 12]]
    with pytest.raises(RecordingError, match="row 4: the schedule ends at 2 s"):
        read_pressure(table, schedule=[("baseline", 2)])
    for wrong in ([("quiet", 9)], [("baseline", 0)], ["baseline", 9], {"baseline": 9}):
        with pytest.raises(RecordingError, match="schedule has"):
            read_pressure(table, schedule=wrong)


def test_suction_below_zero_is_a_question_and_a_resting_offset_is_not():
    downwards = pressure(psi=[0.001, -0.3, 0.002, 0.001])
    with pytest.raises(RecordingError, match="nearly all negative for infant 'b'"):
        read_pressure(pd.concat([pressure(), downwards.assign(infant="b")]))
    assert read_pressure(downwards, suction="positive")["pressure"][1] == -0.3
    assert read_pressure(pressure(psi=-0.002))["pressure"][1] == -0.002


def test_what_was_understood():
    table = gaze([0, 0.02, 0.04, 0.2, 0, 0.02], ["dog", "dog", "lost", "?", "dog", "lost"], [1, 1, 1, 1, 2, 2])
    assert describe(read_gaze(table)).iloc[0].to_dict() == pytest.approx(
        {"participant": "a", "trials": 2, "rows": 6, "seconds": 0.12, "rate_hz": 50, "lost_share": 1 / 3}
        | {"labels": "dog (3), ? (1)", "clock": "restarts each trial"}
    )
    sucking = read_pressure(pressure(psi=[1, None, 1, 1]), schedule=[("baseline", 1), ("analog", 2), ("baseline", 1)])
    assert describe(sucking).iloc[0].tolist() == ["a", 3, 4, 4, 1, 0.25, "baseline (2), analog (2)"]
