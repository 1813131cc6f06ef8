"""Results by group, from which no one person's can be read."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from infantbook.recordings.options import YourData
from infantlib.pacifier.plots import activity
from infantlib.recordings import gaze, plots
from infantlib.recordings.export import write_recording
from infantlib.recordings.groups import group_means, large_enough
from infantlib.recordings.overview import describe_groups
from infantlib.recordings.pressure import recorded_sessions

AWKWARD = ("=1+1", r"_$\nope$ <b>*x*</b>")


@pytest.fixture(scope="module")
def examples():
    return YourData().read()


def renamed(recording):
    return recording.assign(group=recording["group"].cat.rename_categories(AWKWARD))


def test_a_mean_counts_each_participant_once_and_needs_three():
    table = pd.DataFrame({"participant": list("aaabcde"), "group": list("xxxxxyy"), "share": [0, 0, 3, 2, 6, 7, 8]})
    (row,) = group_means(table, "share").to_numpy().tolist()
    assert row[0] == "x"
    assert row[1:] == pytest.approx([3, *stats.ttest_1samp([1, 2, 6], 0).confidence_interval(), 3])
    assert list(group_means(table, "share", fewest=1)["value"]) == [3, 7.5]


def test_each_order_and_each_measure_needs_three_infants():
    table = pd.DataFrame({"first": list("aaann"), "mean": 1.0, "amplitude": [1, 2, np.nan, 4, 5]})
    kept = large_enough(table, ["mean", "amplitude"])
    assert list(kept["mean"]) == [1, 1, 1]
    assert kept["amplitude"].isna().all()


def test_the_overview_names_no_small_group(examples):
    looks = examples["gaze"]
    looks = looks.assign(group=looks["group"].astype(str).mask(looks["participant"] == "sim01", "Ann's"))
    overview = describe_groups(looks)
    assert overview["people"].to_dict() == {"(fewer than 3)": 1, "gamma-progress": 7, "random": 8}
    assert list(overview["rate_hz"]) == pytest.approx([10] * 3)
    assert np.isnan(overview["lost_share"].iloc[0])
    assert overview.loc["random", "lost_share"] == pytest.approx(looks.query("group == 'random'")["aoi"].isna().mean())


def test_a_figure_stops_where_one_person_goes_on_alone(examples):
    looks, sucks = examples["gaze"], examples["pressure"]
    looks = looks[(looks["time"] < 20) | (looks["participant"] == "sim01")]
    lines = plots.differential(gaze.gaze_windows(looks, 10)).axes[0].lines
    assert {max(line.get_xdata()) for line in lines} == {10}
    sessions = recorded_sessions(sucks[(sucks["phase"] != "B2") | (sucks["infant"] == "sim01")])
    for fewest, last in ((1, "B2"), (3, "N2")):
        assert (
            max(activity(sessions, "group", fewest=fewest).axes[0].texts, key=lambda x: x.get_position()).get_text()
            == last
        )
    plt.close("all")


def test_names_stay_text_in_figures_and_files(tmp_path, examples):
    looks = renamed(examples["gaze"])
    sessions = recorded_sessions(renamed(examples["pressure"]))
    for figure in (plots.differential(gaze.gaze_windows(looks, 20)), activity(sessions, by="group")):
        figure.canvas.draw()  # a formula that cannot be parsed would raise here
        assert len(figure.axes[0].get_legend().get_texts()) == 2
    plt.close("all")

    write_recording(looks, tmp_path / "a.csv")
    assert ",=" not in (tmp_path / "a.csv").read_text()
    assert YourData(path=tmp_path / "a.csv").read()["gaze"].astype(object).equals(looks.astype(object))
