"""Small files with invented values, in the layouts that labs export."""

import re
import shutil
import struct
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from infantlib import read_gaze, read_pressure
from infantlib.recordings.gaze import gaze_windows, measure_gaze
from infantlib.recordings.pressure import measure_pressure, recorded_sessions
from infantlib.recordings.tables import RecordingError

EXPORTS = Path(__file__).with_name("exports")
ROOT = Path(__file__).parents[2]


def export(number):
    (path,) = EXPORTS.glob(f"{number:02}-*")
    return path


def first_person(measures):
    return pytest.approx(tuple(measures.iloc[0][["tracked", "animate_share", "differential"]]), abs=6e-4)


MS, TOY = {"time_unit": "ms"}, {"others": "toy"}
PEEKBANK = MS | {"participant": "administration_id", "trial": "trial_id", "time": "t_norm"}
EYELINK = MS | {"participant": "RECORDING_SESSION_LABEL", "trial": "TRIAL_INDEX", "time": "TIMESTAMP"}
LOOKS = MS | {"time": "onset", "aoi": "look", "neither": "away"}
PERSON = {"animate": "person", "others": "wheel"}
GAZE = {  # arguments to read it, arguments to measure it, and the first person's tracked, share and differential
    1: (
        PEEKBANK | {"lost": "missing", "neither": "other"},
        {"animate": "target", "others": "distractor"},
        (19, 0.158, -0.421),
    ),
    2: ({"format": "eyelink-samples"}, {"animate": "Puppet"}, (19, 0.632, 0.368)),
    3: (MS | {"lost_column": "TrackLoss"}, {}, (22, 0.409, 0)),
    4: (MS | {"aoi": ["Animate", "Inanimate"]}, {}, (17, 0.471, 0.176)),
    5: ({"format": "tobii-pro-lab"}, {"animate": "Dog"}, (17, 0.353, -0.118)),
    6: (LOOKS | {"end": "offset"}, PERSON, (21.115, 0.787, 0.659)),
    9: (MS | {"participant": None, "trial": None}, TOY, (19, 0.368, -0.053)),
    12: ({}, TOY, (15, 0.333, -0.067)),
    13: (MS, TOY, (19, 0.368, -0.105)),
    14: (MS, TOY, (19, 0.526, 0.316)),
}


@pytest.mark.parametrize("number", GAZE)
def test_a_gaze_export_gives_its_right_value_as_a_file_and_as_a_dataframe(number):
    reading, areas, right = GAZE[number]
    table = pd.read_csv(
        export(number), sep="\t" if number in (2, 5) else ",", encoding="utf-16" if number == 2 else None
    )
    for source in (export(number), table):
        assert right == first_person(measure_gaze(read_gaze(source, **reading), **areas))


ASKED = [  # a call that says too little, and what the error tells the user to add
    (1, PEEKBANK, {"animate": "target"}, r"'distractor' \(17\), 'target' \(13\), .*others=.*lost= or neither="),
    (2, EYELINK | {"aoi": "RIGHT_INTEREST_AREA_LABEL"}, {"animate": "Puppet"}, r"'\.', 'Block' is in neither"),
    (2, MS, {}, "format="),
    (3, MS, {}, r"row 4: an empty area .* '' \(14\).*lost_column="),
    (4, MS, {}, r"aoi=\[…\]"),
    (4, MS | {"aoi": "Animate"}, {"animate": "TRUE"}, r"aoi=\[…\]"),
    (5, MS, {}, "format="),
    (6, LOOKS, PERSON, "end= or duration="),
    (8, MS | {"trial": "stimulus"}, TOY, "row 18: participant 'w3', trial 'hop' comes again.*repeated_trials=True"),
    (9, MS, TOY, "participant=None.*trial=None"),
    (10, MS, {}, "DataFrame"),
    (11, MS, {}, "DataFrame"),
    (15, None, None, "format="),
    (16, None, None, "format="),
    (18, None, None, "suction='negative'"),
]


@pytest.mark.parametrize(("number", "reading", "areas", "advice"), ASKED)
def test_a_call_that_says_too_little_is_told_what_to_add(number, reading, areas, advice):
    with pytest.raises(RecordingError, match=advice):
        measure_gaze(read_gaze(export(number), **reading), **areas) if reading else read_pressure(export(number))


def test_windows_follow_a_clock_that_restarts():
    recording = read_gaze(export(7), **MS)
    assert list(gaze_windows(recording, 1, **TOY).query("participant == 'd2'")["tracked"]) == [1, 4, 4, 4]
    from_first_row = gaze_windows(recording, 1, **TOY, restarts=False)
    assert list(from_first_row.query("participant == 'd2'")["tracked"]) == [4, 4, 4, 1]


def test_a_stimulus_shown_twice_is_two_trials():
    windows = gaze_windows(read_gaze(export(8), **MS, trial="stimulus", repeated_trials=True), 1, **TOY)
    assert list(windows["trial"].unique()) == ["hop", "roll", "hop (2)", "roll (2)"]
    assert list(windows["window"]) == [0, 1] * 4


def test_labchart():
    recording = read_pressure(export(15), format="labchart")
    assert list(recording["time"]) == pytest.approx(np.arange(40) / 10)
    assert recording["pressure"].mean() == pytest.approx(0.09036, abs=1e-5)
    assert recording.query("phase == 'analog'")["pressure"].mean() == pytest.approx(0.08385, abs=1e-5)


def test_acqknowledge():
    with pytest.raises(RecordingError, match="schedule="):
        read_pressure(export(16), format="acqknowledge")
    recording = read_pressure(export(16), format="acqknowledge", schedule=[("baseline", 2), ("analog", 2)])
    assert list(recording["phase"]) == ["baseline"] * 20 + ["analog"] * 20
    assert (recording["time"].max(), recording["pressure"].mean()) == pytest.approx((3.9, 0.08339), abs=1e-5)


def test_minutes_and_negative_suction():
    recording = read_pressure(export(17))
    assert recording["time"].max() == pytest.approx(4.9, abs=1e-4)
    assert recorded_sessions(recording, "sucks")[0].peaks.sum() == 10
    assert read_pressure(export(18), suction="negative")["pressure"].mean() == pytest.approx(0.09715, abs=1e-5)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "p1.txt").write_text(text, encoding="utf-8")
        return tmp_path / "p1.txt"

    return save


TOBII = """Recording timestamp [ms]|Participant name|Event|Presented Stimulus name|Eye movement type|\
AOI hit [a - Dog]|AOI hit [a - Fan]|AOI hit [b - Dog]|AOI hit [b - Cup]
0|P||calibration|Fixation||||
10|P||a|Fixation|1|0||
15|P|KeyboardEvent|a|Fixation|1|0||
20|P||a|Saccade|-1|-1||
30|P|||Fixation||||
40|P||a|Fixation|0|1||
50|P||b|EyesNotFound||||
60|P||b|Fixation|||1|0
""".replace("|", "\t")


def test_tobii_with_several_stimuli_and_no_sensor_column(saved):
    recording = read_gaze(saved(TOBII), format="tobii-pro-lab")
    assert list(recording["trial"]) == ["a", "a", "a (2)", "b", "b"]
    assert list(recording["aoi"].astype(object).fillna("?")) == ["Dog", "neither", "Fan", "?", "Dog"]
    assert list(recording["time"]) == pytest.approx([0.01, 0.02, 0.04, 0.05, 0.06])
    overlapping = saved(TOBII.replace("\t0\t1\t", "\t1\t1\t"))
    with pytest.raises(RecordingError, match="row 7: gaze is on both 'Dog' and 'Fan'"):
        read_gaze(overlapping, format="tobii-pro-lab")
    assert list(read_gaze(overlapping, format="tobii-pro-lab", aoi=["Dog", "Cup"])["aoi"])[2] == "Dog"


def test_tobiis_unstated_unit_follows_from_its_rates(saved):
    assert read_gaze(export(5), format="tobii-pro-lab")["time"][0] == pytest.approx(7.2)
    assert read_gaze(saved(TOBII.replace(" [ms]", "")), format="tobii-pro-lab")["time"][0] == pytest.approx(0.01)


def test_eyelink_takes_whichever_eye_is_tracked(saved):
    eyes = [f"{eye}_{name}" for eye in ("LEFT", "RIGHT") for name in ("GAZE_X", "IN_BLINK", "INTEREST_AREA_LABEL")]
    rows = ["0|1,5|0|Dog|.|.|.", "2|3,5|0|.|.|.|.", "4|.|0|.|.|.|.", "6|1,5|0|Dog|9,5|0|Fan", "8|2,5|1|Dog|.|1|."]
    report = saved("\n".join(["|".join(["TIMESTAMP", *eyes]), *rows]).replace("|", "\t"))
    read = partial(read_gaze, report, format="eyelink-samples", participant=None, trial=None)
    assert list(read()["aoi"].astype(object).fillna("?")) == ["Dog", "neither", "?", "Fan", "?"]
    assert read(aoi="LEFT_INTEREST_AREA_LABEL")["aoi"][3] == "Dog"


LABCHART = """Interval=|500 ms
ChannelTitle=|Flow|Teat
Range=|10.000 V|50.0 kPa
-0,5|1|0,1
0|1|0,2|#* still
0,5|1|NaN|#2 cough
1|1|6,894757293168|#1 note #* analog
""".replace("|", "\t")


def test_labchart_comments_and_channels(saved):
    read = partial(read_pressure, saved(LABCHART), format="labchart")
    recording = read(phases={"": None, "still": "baseline", "cough": "unchanged"})
    assert recording[["infant", "phase", "time"]].to_numpy().tolist() == [
        ["p1", "baseline", 0.5],
        ["p1", "baseline", 1],
        ["p1", "analog", 1.5],
    ]
    assert list(recording["pressure"][1:]) == pytest.approx([np.nan, 1], nan_ok=True)
    with pytest.raises(RecordingError, match="row 6: unknown phase 'cough'"):
        read(phases={"": None, "still": "baseline"})
    with pytest.raises(RecordingError, match="is in 'v', which is not known"):
        read(pressure="Flow")


@pytest.mark.parametrize(
    "table", ["ms CH0 CH1\n2 2\n0,1,0.5\n10,3,0.25\n", "sec,CH1,CH2,\n,2 samples,2 samples,\n0,1,0.5,\n0.01,3,0.25,\n"]
)
def test_acqknowledge_with_commas(saved, table):
    path = saved("a.acq\nRecording on: 2025\n10.000000 msec/sample\n2 channels\nEMG\nvolts\nTeat\npsi\n" + table)
    recording = read_pressure(path, format="acqknowledge", schedule=[("B1", 1)])
    assert recording[["time", "pressure"]].to_numpy().tolist() == [[0, 0.5], [0.01, 0.25]]


@pytest.mark.parametrize("format", ["tobii-pro-lab", "eyelink-samples", "labchart", "acqknowledge", "other"])
def test_another_layout_under_a_formats_name_is_refused(format):
    for reader in (read_gaze, read_pressure):
        with pytest.raises(RecordingError):
            reader(export(17), format=format)


def acq_file(millimetres):
    """A BIOPAC file of revision 30, with one channel of doubles at 10 Hz and no markers."""
    graph = struct.pack("<hIihhhd", 0, 30, 2000, 1, 0, 0, 100).ljust(2000, b"\0")
    channel = struct.pack("<ih40s22x20sidd", 200, 1, b"Pacifier", b"mmHg", len(millimetres), 1, 0).ljust(200, b"\0")
    return graph + channel + struct.pack("<4h", 4, 0, 8, 1) + np.array(millimetres, "<f8").tobytes() + bytes(64)


@pytest.fixture
def guide(tmp_path, monkeypatch):
    """Runs the guide's code under a heading, beside the files that it names."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data", "data")
    for number, name in {1: "peekbank.csv", 5: "tobii.tsv", 10: "icatcher.txt", 11: "icoder.txt"}.items():
        shutil.copy(export(number), name)
    for name in ("a01.txt", "a02.txt"):
        shutil.copy(export(16), name)
    Path("a01.acq").write_bytes(acq_file([51.71493] * 900 + [103.42986] * 900))
    text = (ROOT / "book/guide/recordings.md").read_text(encoding="utf-8")

    def run(heading):
        section = re.search(rf"^#+ {re.escape(heading)}\n(.*?)^#+ ", text, re.DOTALL | re.MULTILINE)[1]
        made = {}
        exec("import infantlib\n" + "".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL)), made)
        return made

    return run


@pytest.mark.parametrize(
    ("heading", "right"),
    [("iCatcher+", (24, 0.458, 0.083)), ("iCoder", (33, 0.485, -0.030)), ("Labels", (19, 0.158, -0.421))],
)
def test_the_guides_gaze_recipes(guide, heading, right):
    assert right == first_person(guide(heading)["measures"])


def test_the_guides_biopac_recipe(guide):
    recording = guide("BIOPAC's binary files")["recording"]
    assert recording["time"].iloc[-1] == pytest.approx(179.9)
    assert measure_pressure(recording)["e1_minus_b1"][0] == pytest.approx(1, abs=1e-5)


def test_the_guides_other_examples(guide):
    assert (len(guide("Pressure")["measures"]), len(guide("Gaze")["measures"])) == (16, 16)
    assert list(guide("Check what was read")["understood"]["rate_hz"]) == pytest.approx([10] * 16)
    made = guide("Makers' exports")
    assert (list(made["sucking"]["infant"].unique()), len(made["looking"])) == (["a01", "a02"], 40)
