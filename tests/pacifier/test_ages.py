"""Any named ages, from a study to the paper's figure, tables and tests."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from infantbook.pacifier.tables import published_cells
from infantbook.parameters import Parameters
from infantlib.pacifier import effects, plots
from infantlib.pacifier.infant import AGES, Factors
from infantlib.pacifier.measures import COMPARISONS, measure
from infantlib.pacifier.studies import Reinforcement, SelfSupervised
from infantlib.pacifier.tables import paper_tables
from infantlib.settings import SettingError

SMALL = {"scale": "quick", "seed": 100, "infants": 2, "phase_steps": 20}
ONE_MONTH = {"1mo": {"memory": 3, "novelty": 0.5}}


@pytest.mark.parametrize("kind", [SelfSupervised, Reinforcement])
def test_a_new_age_leaves_the_papers_infants_as_they_were(kind):
    study = kind(**SMALL, ages={"0mo": {}, **ONE_MONTH, "2mo": {}})
    runs = study.run()
    assert study.measures()["age"].tolist() == ["0mo"] * 2 + ["1mo"] * 2 + ["2mo"] * 2
    assert '"novelty": 0.5, "fatigue": 1.0, "strength": 0.45, "memory": 3' in runs["settings"].values[2]
    xr.testing.assert_equal(runs["command"][[0, 1, 4, 5]].variable, kind(**SMALL).run()["command"].variable)


def test_a_studys_factor_reaches_every_age_that_does_not_name_it():
    study = SelfSupervised(ages={"weak": {"strength": 0.1}, "2mo": {}, "whole": Factors(memory=2)}, memory=[3, 8])
    for scale in ("quick", "published"):
        assert study.replace(strength=0.3, scale=scale).ages == {
            "weak": Factors(strength=0.1, memory=3),
            "2mo": Factors(strength=0.3, memory=8, novelty=1),
            "whole": Factors(memory=2),
        }
    assert Reinforcement(ages=study.ages).ages == study.ages
    assert pickle.loads(pickle.dumps(study)) in {study}
    assert SelfSupervised().ages == AGES


def test_only_ages_that_were_given_are_stamped():
    assert SelfSupervised(memory=3, ages="0mo,2mo").changed() == {"memory": (3,)}
    assert Parameters({"reinforcement": {"ages": ONE_MONTH}}).changed([SelfSupervised, Reinforcement]) == {
        "reinforcement.ages": ONE_MONTH
    }


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("{1mo: {memory: 3, novelty: 5e-1}}", ONE_MONTH),
        ("2mo", {"2mo": {}}),
        ("[2mo]", {"2mo": {}}),
        ({"2mo": None, 3: {"memory": 2}}, {"2mo": {}, "3": {"memory": 2}}),
    ],
)
def test_ages_are_read_as_typed_on_a_command_line_or_in_a_file(typed, meant):
    assert SelfSupervised(ages=typed) == SelfSupervised(ages=meant)


@pytest.mark.parametrize(
    ("ages", "cause"),
    [
        ({}, "each age's name with its factors"),
        ({"memory": 3}, "memory = 3.*each age's name"),
        (["1mo"], "'1mo' .* needs factors"),
        ("{1mo: [", "each age's name"),
        ({"1mo": {"memry": 3}}, "1mo: Unknown factor 'memry'. Did you mean 'memory'"),
        ({"1mo": {"memory": 0}}, "1mo: memory = 0"),
        ({1: {}, "1": {}}, "different, non-empty name"),
        ({" ": {}}, "different, non-empty name"),
        (dict.fromkeys(range(101)), "at most 100"),
    ],
)
def test_bad_ages_are_refused_before_any_run(ages, cause):
    with pytest.raises(SettingError, match=f"^ages.*{cause}"):
        SelfSupervised(ages=ages)


@pytest.mark.parametrize("names", [["1mo"], ["10d", "6wk", "2mo", "10mo", "1y"]], ids=["one", "series"])
def test_any_ages_reach_the_figure_the_tables_and_the_tests_in_order(names):
    ages = {name: {"novelty": place / 2} for place, name in enumerate(reversed(names))}
    runs = SelfSupervised(**SMALL | {"infants": 6}, ages=ages).run()
    infants, figure = measure(runs), plots.activity(runs)
    legend = [text.get_text() for text in figure.axes[0].get_legend().texts]
    assert legend == [f"{name} (3)".replace("2mo", "Two-month-olds") for name in names]
    assert len({line.get_color() for line in figure.axes[0].lines[: len(names)]}) == len(names)
    plt.close(figure)

    for cell in paper_tables(runs, resamples=100).itertuples():
        own = infants.loc[infants["age"] == cell.age, cell.comparison].dropna()
        own = {"all": own, "positive": own[own > 0], "negative": own[own < 0]}[cell.kept]
        assert (cell.mean, cell.sd, cell.n) == pytest.approx((own.mean(), own.std(), len(own)), nan_ok=True)
        assert cell.significant <= cell.n

    tests = effects.across_ages(infants)
    assert list(tests) == names + ["trend"] * (len(names) > 1)
    means = infants.groupby("age")["n_minus_a"].mean()[names]
    assert [each.value for each in tests.loc[("n_minus_a", False), names]] == pytest.approx(means.tolist())
    assert effects.across_infants(infants, [], groups=names[:1])["pair"][0] == (names[0], None)


def test_the_tables_have_every_published_cell():
    cell = ["table", "comparison", "kept", "age"]
    ours = paper_tables(SelfSupervised(**SMALL).run(), resamples=100).set_index(cell)
    assert set(published_cells().set_index(cell).index) <= set(ours.index)
    assert ours["significant"].any()


def test_a_trend_is_the_rise_of_the_least_squares_line_and_needs_an_order():
    names, rng = ["young", "middle", "old", "oldest"], np.random.default_rng(100)
    table = pd.DataFrame({"age": np.repeat(names, 8), "first": ["analog", "non-analog"] * 16})
    place = np.repeat(range(4), 8)
    table = table.assign(**dict.fromkeys(COMPARISONS, place**2 + rng.normal(size=32)))
    assert "trend" not in effects.across_ages(table, [])
    trend = effects.across_ages(table, [], groups=dict.fromkeys(names))["trend"].iloc[0]
    assert trend.value == pytest.approx(3 * np.polyfit(place, table["n_minus_a"], 1)[0])
    pair = effects.across_ages(table, [], groups=names[:2])["trend"].iloc[0]
    assert str(pair) == str(effects.interaction(table, "n_minus_a", groups=names[:2]))
    with pytest.raises(SettingError, match="Did you mean 'young'"):
        effects.across_ages(table, groups=["yung"])
