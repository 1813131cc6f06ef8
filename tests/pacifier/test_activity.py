import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from infantlib.pacifier import activity
from infantlib.pacifier.differences import differences_chart
from infantlib.pacifier.measures import Session, measure_sessions


def session_of(levels, ages="2mo", steps=900):
    phase = np.arange(6).repeat(steps)
    pressure = np.array(levels)[:, None] + np.random.default_rng(0).normal(0, 0.01, (len(levels), len(phase)))
    infants = pd.DataFrame({"age": ages, "first": "analog"}, index=range(len(levels)))
    condition = np.array([0, 1, 2, 1, 2, 0])[phase]
    return Session(infants, np.arange(len(phase)) / 10, phase, condition, pressure, "model units", 1 / 6)


def test_bins_are_150_steps_from_the_middle_of_the_first_baseline():
    session = session_of([0.2, 0.4])
    bins = activity.binned([session]).loc[1]
    np.testing.assert_allclose(bins["activity"], session.pressure[1, 450:].reshape(-1, 150).mean(axis=1))
    assert list(bins["phase"].unique()) == ["B1", "A1", "N1", "A2", "N2", "B2"]


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([0.2] * 10, [1] * 10),
        ([0.2] * 9 + [0.8], [1] * 9 + [0]),
        ([0.8] * 2 + [0.2] * 5 + [0.5] * 3, [3] * 2 + [1] * 5 + [2] * 3),
        ([0.2] * 58 + [0.8] * 2, [1] * 58 + [0] * 2),
        ([0.2, 0.8], [1, 1]),
    ],
)
def test_the_number_of_clusters_comes_from_the_data(levels, expected):
    assert list(activity.clusters([session_of(levels)])["cluster"]) == expected


def test_the_figure_has_a_line_for_each_cluster_and_states_its_unit():
    session = session_of([0.1] * 3 + [0.3] * 4 + [0.6] * 2 + [0.9], ["0mo"] * 3 + ["2mo"] * 7, steps=200)
    chart = activity.activity_chart([session], "2mo")
    levels = chart.data.groupby(["age", "cluster"])["activity"].mean().round(1)
    assert levels.to_dict() == {("0mo", 1): 0.1, ("2mo", 0): 0.9, ("2mo", 1): 0.3, ("2mo", 2): 0.6}
    assert "model units" in chart.figure.axes[0].get_ylabel()
    assert len(chart.figure.axes[0].get_legend().get_texts()) == 4

    dots = differences_chart({"SSL": measure_sessions([session])}, ["n_minus_a"])
    assert len(dots.data) == 10
    assert "model units" in dots.figure.axes[0].get_ylabel()
    plt.close("all")
