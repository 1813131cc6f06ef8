import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from infantbook.pacifier.clusters import clusters
from infantlib.pacifier import activity, plots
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
    assert list(clusters([session_of(levels)])["cluster"]) == expected


def test_the_figures_follow_any_label_and_state_their_unit():
    session = session_of([0.1] * 3 + [0.3] * 4 + [0.6], ["2mo"] * 3 + ["10mo"] * 4 + ["_x"], steps=200)
    session.infants["arm"] = session.infants.pop("age")
    (axes,) = plots.activity([session], by="arm").axes
    assert [text.get_text()[-3:] for text in axes.get_legend().get_texts()] == ["(3)", "(4)", "(1)"]
    assert [line.get_ydata().mean() for line in axes.lines[:3]] == pytest.approx([0.1, 0.3, 0.6], abs=0.005)
    assert list(axes.lines[0].get_xdata()) == pytest.approx([5, 20, 40, 60, 80, 100])
    assert "model units" in axes.get_ylabel()

    table = measure_sessions([session])
    (axes,) = plots.differences(table, ["n_minus_a"], by="arm").axes
    dots = np.concatenate([line.get_ydata() for line in axes.lines if line.get_marker() == "o"])
    assert dots.tolist() == table["n_minus_a"].tolist()
    assert "model units" in axes.get_ylabel()
    plt.close("all")
