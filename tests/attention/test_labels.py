"""Runs with labels of a reader's own go through the measures and the plots."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

from infantbook.attention.figures import gaze, learning
from infantlib.attention import diagnosis, measures

GUIDE = Path(__file__).parents[2] / "book/guide/extending.md"
ARMS, PLAIN = ["plain", "cued"], {"arm": "plain"}


@pytest.fixture(scope="module")
def runs():
    """The guide's cohorts, whose one label is ``arm``."""
    examples, made = re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL), {}
    exec(next(example for example in examples if '"arm"' in example), made)
    yield made["runs"]
    plt.close("all")


@pytest.fixture
def table(runs):
    return measures.timeline(runs)


def test_measures(runs, table):
    final = measures.summary(table)
    losses = measures.paired(final, "animate_loss", "arm")
    found = measures.performance_estimates(final, ["arm"], over=PLAIN)
    assert found["value"].tolist() == pytest.approx([1, np.sqrt((losses["plain"] / losses["cued"]).prod())])
    assert measures.skill(final).std() == pytest.approx(1)
    assert measures.best_half(final)["arm"].tolist() == ARMS
    assert measures.differential(runs)["arm"].unique().tolist() == ARMS
    with pytest.raises(ValueError, match=r"Random was not run.*labels: arm"):
        measures.performance(final)


def test_diagnosis(table):
    assert diagnosis.diagnose(table, 400, "PERF")["correct"].notna().all()
    assert diagnosis.diagnose(table, 800, "signal", target="signal")["correct"].all()


def test_every_plot_shows_both_arms(runs, table):
    charts = [plot(table) for plot in (gaze.shares_by_signal, gaze.total_attention, gaze.attention_and_skill)]
    charts += [gaze.differential(runs), learning.curves(table), learning.end_performance(table, over=PLAIN)]
    assert [chart.data["arm"].unique().tolist() for chart in charts] == [ARMS] * len(charts)
    assert charts[-1].figure.get_supxlabel() == "End performance over plain's"
    assert learning.samples_table(table, over=PLAIN).columns.tolist() == ARMS
    assert learning.performance_table(table, over=PLAIN).index.tolist() == [("animate", "cued")]
    assert learning.predictions(runs, 6).data["arm"].unique().tolist() == ["plain"]


@pytest.mark.parametrize("plot", [gaze.over_life, gaze.beside_people, learning.against_naive])
def test_a_plot_of_one_arm_ignores_the_other(table, plot):
    assert plot(table, "cued").data.equals(plot(table.query("arm == 'cued'"), "cued").data)
    with pytest.raises(ValueError, match=r"Unknown arm 'cue'. Did you mean 'cued'"):
        plot(table, "cue")


def test_no_label_is_pooled_unasked(table):
    two = table.assign(site=np.where(table["replicate"], "north", None))
    assert gaze.total_attention(two).data["group"].tolist() == ["plain", "plain, north", "cued", "cued, north"]
    assert gaze.total_attention(two, by="arm").data["arm"].tolist() == ARMS
    assert gaze.total_attention(table.drop(columns="arm")).data["group"].tolist() == ["runs"]
    with pytest.raises(ValueError, match=r"Unknown label 'signal'.*arm"):
        gaze.total_attention(table, by="signal")
