import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pingouin
import pytest

from infantlib.pacifier import effects
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.plots import differences
from infantlib.settings import SettingError

COLUMN = "n_minus_a"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pingouin")


def infants(sizes=(10, 10, 10, 10), means=(0, 0, 1, 3), seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"age": np.repeat(["0mo", "0mo", "2mo", "2mo"], sizes), "first": np.repeat(["analog", "non-analog"] * 2, sizes)}
    )
    return table.assign(**{name: rng.normal(np.repeat(means, sizes)) for name in COMPARISONS})


def test_the_age_effect_on_differences_is_the_mixed_designs_interaction():
    table = infants().assign(first="analog")
    long = pd.concat([table.assign(condition="a", y=0.0), table.assign(condition="n", y=table[COLUMN])]).reset_index()
    long["y"] += long["index"]
    mixed = pingouin.mixed_anova(long, dv="y", within="condition", subject="index", between="age")
    assert effects.anova(table, COLUMN).loc["group", "F"] == pytest.approx(mixed["F"].iloc[-1])


def test_orders_have_equal_weight_in_unbalanced_groups():
    table = infants((4, 12, 15, 3))
    cells = table.groupby(["age", "first"])[COLUMN]
    means = cells.mean().groupby("age").mean()
    gap = means["2mo"] - means["0mo"]
    assert effects.interaction(table, COLUMN).value == pytest.approx(gap)
    assert effects.in_age(table, COLUMN, "2mo").value == pytest.approx(means["2mo"])
    pooled = (cells.var() * (cells.size() - 1)).sum() / (len(table) - 4)
    assert effects.anova(table, COLUMN).loc["group", "F"] == pytest.approx(
        gap**2 / (pooled * (1 / cells.size()).sum() / 4)
    )


def test_an_order_effect_alone_gives_an_age_effect_one_time_in_twenty():
    found = [effects.interaction(infants(means=(0, 5, 0, 5), seed=seed), COLUMN) for seed in range(200)]
    assert np.mean([gap.low * gap.high > 0 for gap in found]) == pytest.approx(0.05, abs=0.03)
    assert effects.order_effect(infants(means=(0, 5, 0, 5)), COLUMN, "2mo").high < -3


def test_a_mean_over_one_sign_is_the_papers_plain_mean():
    older = infants((0, 0, 30, 30), means=(0, 0, -0.5, 2))
    ours, kept = effects.overall(older, COLUMN, 1), older.loc[older[COLUMN] > 0, COLUMN]
    assert (ours.value, ours.n) == pytest.approx((kept.mean(), len(kept)))


@pytest.mark.parametrize("changes", [(1, -1), (1, 1), (0, 0), (-2, 0.5)])
def test_the_interval_of_a_larger_change_holds_the_truth(changes):
    rng, truth = np.random.default_rng(100), abs(changes[1]) - abs(changes[0])
    table = pd.DataFrame({"age": np.repeat(list("sab"), 10), "first": "analog"})
    samples = (table.assign(y=rng.normal(np.repeat([0, *changes], 10))) for _ in range(60))
    found = [effects.larger_change(sample, "y", "s", "ab") for sample in samples]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.9


def test_a_third_age_is_in_every_table_and_figure():
    third = infants(means=(9, 9, 9, 9), seed=1).head(20).assign(age="10mo")
    table = pd.concat([third, infants()], ignore_index=True).assign(unit="model units")
    across = effects.across_infants(table)
    assert across["pair"].unique().tolist() == [("0mo", "2mo"), ("0mo", "10mo"), ("2mo", "10mo")]
    assert across["interaction"].iloc[-1].value == pytest.approx(7, abs=1)
    assert across["p"].min() == pytest.approx(24 * across["p_uncorrected"].min(), abs=0)

    figure = differences({"SSL": table.rename(columns={"age": "arm"})}, [COLUMN], by="arm")
    assert sum(len(line.get_ydata()) for line in figure.axes[0].lines if line.get_marker() == "o") == len(table)
    plt.close("all")


def test_two_groups_need_no_naming_and_three_do():
    table = infants()
    renamed = table.replace({"age": {"0mo": "control", "2mo": "treated"}})
    assert effects.interaction(renamed, COLUMN) == effects.interaction(table, COLUMN)
    with pytest.raises(SettingError, match="Name two with groups="):
        effects.interaction(pd.concat([renamed, renamed.assign(age="other")]), COLUMN)


def test_size_ignores_direction():
    table = infants(means=(0, 0, -5, 5))
    signed, size = (effects.interaction(table, COLUMN, size) for size in (False, True))
    assert signed.low < 0 < signed.high
    assert size.low > 3


def test_hedges_g_by_its_formula():
    table = infants()
    young, old = (table.loc[table["age"] == age, COLUMN] for age in effects.AGES)
    g = (old.mean() - young.mean()) / np.sqrt((old.var() + young.var()) / 2) * (1 - 3 / (4 * 40 - 9))
    ours = effects.effect_size(table, COLUMN)
    assert ours.value == pytest.approx(g)
    assert ours.low < g < ours.high


def test_the_table_is_corrected_by_holm():
    table = effects.across_infants(infants(means=(0, 0, -2, -2)))
    assert table["p"].min() == pytest.approx(len(table) * table["p_uncorrected"].min())
    assert (table["p"] >= table["p_uncorrected"]).all()


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("sizes", [(1, 0, 1, 0), (1, 1, 1, 1), (3, 0, 3, 0), (3, 3, 3, 0), (0, 0, 3, 3), (2, 1, 1, 1)])
def test_small_or_incomplete_designs_give_gaps(sizes):
    table = effects.across_infants(infants(sizes).assign(high_e1_minus_b1=0.0, amplitude_n_minus_a=np.nan))
    assert table.set_index("comparison").loc[["high_e1_minus_b1", "amplitude_n_minus_a"], "p"].isna().all()


def test_an_order_that_one_group_lacks_is_not_taken_for_an_age_effect():
    row = effects.across_infants(infants((10, 0, 10, 30), means=(0, 0, 0, 9))).iloc[0]
    assert row["interaction"].value == pytest.approx(row["second_group"].value - row["first_group"].value)
    assert row["p"] > 0.05
    assert row["hedges_g"].low < 0 < row["hedges_g"].high
