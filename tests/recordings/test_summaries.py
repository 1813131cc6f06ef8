import matplotlib.pyplot as plt
import pandas as pd
import pytest

from infantbook.recordings import summaries
from infantlib.pacifier.activity import activity_chart
from infantlib.recordings import gaze
from infantlib.recordings.export import write_recording
from infantlib.recordings.files import RecordingError
from infantlib.recordings.opening import example, phase_meanings, read_either
from infantlib.recordings.pressure import recorded_sessions
from infantlib.settings import SettingError

AWKWARD = ("=1+1", r"_$\nope$ <b>*x*</b>")


@pytest.fixture(scope="module")
def examples():
    return read_either(example("pressure")) | read_either(example("gaze"))


def renamed(recording):
    return recording.assign(group=recording["group"].cat.rename_categories(AWKWARD))


def test_the_examples_are_found_from_any_folder_and_read_with_no_options(tmp_path, monkeypatch, examples):
    monkeypatch.chdir(tmp_path)
    assert example("gaze").is_file()
    assert list(examples["pressure"]) == ["infant", "phase", "time", "pressure", "group"]
    for recording, column in ((examples["pressure"], "pressure"), (examples["gaze"], "aoi")):
        assert summaries.coverage(recording)["In gaps (s)"].sum() == pytest.approx(recording[column].isna().sum() / 10)


def test_a_file_of_neither_kind_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("name,weight\nAnn,4\n")
    with pytest.raises(RecordingError, match="no column is called 'pressure' or 'aoi'"):
        read_either(tmp_path / "a.csv")


def test_command_line_choices():
    assert phase_meanings(["a:b:analog", "pause: Skip"]) == {"a:b": "analog", "pause": None}
    groups = pd.DataFrame({"group": ["c", "A", "b"]})
    assert summaries.two_groups(groups) == ("A", "b")
    assert summaries.two_groups(groups, ["c", "a"]) == ("c", "A")
    assert summaries.two_groups(groups[:1]) == ()
    with pytest.raises(SettingError, match="two of 'A', 'b', 'c'"):
        summaries.two_groups(groups, ["c", "d"])


def test_the_gaze_sentence_follows_the_data(examples):
    looking = gaze.measure_gaze(examples["gaze"])
    means = (looking["animate_share"] - looking["chance_share"]).groupby(looking["group"], observed=True).mean()
    pair = tuple(means.sort_values().index)
    gap = summaries.gaze_by_group(looking, pair).loc["above_chance", "Second minus first"]
    assert gap.value == pytest.approx(means.max() - means.min())
    assert "higher" in summaries.gaze_in_words(looking, pair)
    assert "lower" in summaries.gaze_in_words(looking, pair[::-1])
    assert "nothing is concluded" in summaries.gaze_in_words(looking[3:], pair)


def test_names_stay_text_in_figures_sentences_and_files(tmp_path, examples):
    looks = renamed(examples["gaze"])
    charts = (
        summaries.gaze_chart(gaze.area_shares(looks), gaze.gaze_windows(looks, 20)),
        activity_chart(recorded_sessions(renamed(examples["pressure"])), by="group"),
    )
    for chart in charts:
        chart.figure.canvas.draw()  # a formula that cannot be parsed would raise here
        legend = chart.figure.legends[0] if chart.figure.legends else chart.figure.axes[0].get_legend()
        assert len(legend.get_texts()) == 2
    plt.close("all")
    assert "<b>" not in summaries.gaze_in_words(gaze.measure_gaze(looks), AWKWARD)

    write_recording(looks, tmp_path / "a.csv")
    assert ",=" not in (tmp_path / "a.csv").read_text()
    back = read_either(tmp_path / "a.csv")["gaze"]
    assert back.astype(object).equals(looks.astype(object))
