"""Runs with labels of a reader's own go through the measures and the plots."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from infantlib.attention import diagnosis, measures, plots
from infantlib.settings import SettingError

GUIDE = Path(__file__).parents[2] / "book/guide/extending.md"
ARMS, PLAIN = ["plain", "cued"], {"arm": "plain"}


@pytest.fixture(scope="module")
def runs():
    """The guide's cohorts, whose one label is ``arm``."""
    examples, made = re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL), {}
    exec(next(example for example in examples if '"arm"' in example), made)
    made["figure"].canvas.draw()
    plt.gcf().canvas.draw()  # the replay's first frame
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


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


def test_the_shares_drawn_are_counts_of_steps(runs):
    (axes,) = plots.shares(runs).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ARMS
    for quadrant, dots in enumerate(axes.containers):
        counted = (runs["gaze"] == quadrant).values.reshape(len(ARMS), -1).mean(1)
        assert list(dots[0].get_xdata()) == pytest.approx(counted)


def test_the_curves_drawn_are_each_arms_own(runs):
    gaze, losses = runs["gaze"].values.reshape(2, 2, 2, 400), runs["animate_loss"].values.reshape(2, 2, 2)
    expected = {
        plots.differential(runs, window=400): (1.0 * (gaze == 3) - np.isin(gaze, [0, 1, 2])).mean((1, 3)),
        plots.learning_curves(runs): np.sqrt(losses.prod(1)),
    }
    for figure, values in expected.items():
        assert legend(figure) == ARMS
        np.testing.assert_allclose([line.get_ydata() for line in figure.axes[0].lines], values, rtol=1e-5)


def test_no_label_is_pooled_unasked(runs):
    two = runs.assign_coords(site=("agent", np.where(runs["replicate"], "north", None)))
    assert legend(plots.differential(two)) == ["plain", "plain, north", "cued", "cued, north"]
    assert legend(plots.differential(two, by="arm")) == ARMS
    assert legend(plots.learning_curves(runs.drop_vars("arm"))) == ["runs"]
    with pytest.raises(ValueError, match=r"Unknown label 'signal'.*arm"):
        plots.shares(runs, by="signal")


def test_diagnosis_takes_any_classifier_and_any_classes():
    share = np.tile([0.1, 0.5, 0.9], 10)  # the middle is one class and the ends another, which no line parts
    table = pd.DataFrame({"agent": range(30), "replicate": np.arange(30) // 3, "arm": "a", "age": 400})
    table = table.assign(kind=np.where(share == 0.5, "middle", "end"), animate=share, noise=1 - share)
    table = table.assign(static=0.0, periodic=0.0, animate_loss=1.0, mean_loss=1.0, mean_reward=0.0)
    table = table.assign(explore_steps=1, noise_agents=1)
    tree = DecisionTreeClassifier(random_state=0)
    assert diagnosis.diagnose(table, 400, "ATT", target="kind")["correct"].mean() < 0.7
    for target in ("kind", table["kind"].tolist(), table["kind"].sample(frac=1, random_state=0)):
        scored = diagnosis.diagnose(table, 400, "ATT", target=target, classifier=tree)
        assert scored["predicted"].tolist() == table["kind"].tolist()
    assert not hasattr(tree, "tree_")
    refusals = {
        "Did you mean 'kind'": {"target": "knid"},
        "each of the 30 runs": {"target": ["a", "b"]},
        "no class for run 5": {"target": table["kind"][:5]},
        "a few classes": {"target": np.arange(30)},
        "a scikit-learn classifier": {"classifier": DecisionTreeClassifier},
    }
    for words, options in refusals.items():
        with pytest.raises(SettingError, match=words):
            diagnosis.diagnose(table, 400, "ATT", **options)
