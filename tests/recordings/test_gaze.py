import numpy as np
import pytest
import xarray as xr

import infantlib
from infantlib.attention.looks import differential, shares
from infantlib.recordings.export import gaze_recording, write_recording
from infantlib.recordings.files import RecordingError
from infantlib.recordings.gaze import area_shares, gaze_windows, measure_gaze

LOOKS = {
    ("Ann", "dog"): ["Animate", "animate", "TrackLoss", "", "Toy"],
    ("Ann", "cow"): ["Toy", "Animate", "NoEyes"],
    ("Bo", "dog"): ["NoEyes", "TrackLoss"],
}


@pytest.fixture
def read(tmp_path):
    rows = [f"{who},{trial},{500 * i},{aoi}\n" for (who, trial), seen in LOOKS.items() for i, aoi in enumerate(seen)]
    (tmp_path / "gaze.csv").write_text("Name,Trial,Onset,AOI\n" + "".join(rows))
    usual = {"participant": "Name", "time": "Onset", "time_unit": "ms", "lost": "noeyes"}
    return lambda **options: infantlib.read_gaze(tmp_path / "gaze.csv", **usual | options)


def test_lost_tracking_is_not_looking_away(read):
    recording = read()
    assert list(recording) == ["participant", "trial", "time", "aoi"]
    assert list(recording["time"][:3]) == [0, 0.5, 1]
    ann, bo = measure_gaze(recording, others="toy").to_dict("records")
    assert (ann["tracked"], ann["lost"], ann["animate_share"]) == (6, 2, 3 / 6)
    assert (ann["differential"], ann["chance_share"], ann["chance_differential"]) == pytest.approx((1 / 6, 5 / 12, 0))
    assert np.isnan(bo["animate_share"])
    assert list(area_shares(recording, others="toy")["share"][:3]) == pytest.approx([3 / 6, 2 / 6, 1 / 6])


def test_an_empty_cell_can_mean_lost(read):
    assert measure_gaze(read(lost=["", "NoEyes"]), others="toy")["animate_share"][0] == 3 / 5


def test_chance_counts_areas_that_nobody_looked_at(read):
    assert measure_gaze(read(), others=["toy", "wall"])["chance_share"][0] == pytest.approx(5 / 18)


def test_no_window_spans_two_trials(read):
    windows = gaze_windows(read(), 2, others="toy").query("participant == 'Ann'")
    assert windows[["trial", "window", "tracked"]].to_numpy().tolist() == [["dog", 0, 3], ["dog", 2, 1], ["cow", 0, 2]]
    assert list(windows["animate_share"]) == [2 / 3, 0, 1 / 2]


def test_refusals(read):
    with pytest.raises(RecordingError, match="time_unit is not stated"):
        read(time_unit=None)
    with pytest.raises(RecordingError, match="row 7: time runs backwards for participant 'Ann'"):
        read(trial=None)
    with pytest.raises(RecordingError, match="No area is called 'face'"):
        measure_gaze(read(), animate="Face")
    with pytest.raises(RecordingError, match="'NoEyes' is in neither"):
        measure_gaze(read(lost=None), others="Toy")


def test_a_simulated_run_exported_and_read_back_has_the_same_measures(tmp_path):
    gaze = np.random.default_rng(0).integers(-1, 4, (2, 200), np.int8)
    stimulus = np.array([["static", "periodic", "noise", "animate"], ["animate", "noise", "static", "periodic"]])
    runs = xr.Dataset({"gaze": (("agent", "step"), gaze), "stimulus": (("agent", "quadrant"), stimulus)})
    write_recording(gaze_recording(runs), tmp_path / "run.csv")
    table = measure_gaze(infantlib.read_gaze(tmp_path / "run.csv"))
    for row, own, animate in zip(table.itertuples(), shares(gaze, 4), stimulus == "animate", strict=True):
        assert (row.animate_share, row.differential) == pytest.approx((own[animate][0], differential(own, animate)))
