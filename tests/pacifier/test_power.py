import numpy as np
import pandas as pd
import pytest
from scipy import stats

from infantlib.pacifier.power import FINDINGS, infants_needed, pilot_sd, pools, power
from infantlib.pacifier.studies import SelfSupervised
from infantlib.settings import SettingError


def pool(effects=(1, 0, -1), order_effect=0):
    """Infants with a standard deviation of 1 around each comparison's effect."""
    scores = np.tile(stats.norm.ppf((np.arange(500) + 0.5) / 500), 2) + np.repeat([-order_effect, order_effect], 500)
    labels = pd.DataFrame({"age": "2mo", "first": np.repeat(["analog", "non-analog"], 500)})
    return labels.assign(**{name: scores + effect for name, effect in zip(FINDINGS, effects, strict=True)})


def test_power_matches_the_noncentral_t_whatever_the_order_effect():
    curves = power({90: pool(order_effect=4)}, spreads=(0, 2), infants=(20, 40), studies=5000)
    for row in curves.itertuples():
        shift = row.effect / np.hypot(1, row.spread * row.effect) * np.sqrt(row.infants)
        expected = stats.nct.sf(stats.t.ppf(0.975, row.infants - 2), row.infants - 2, shift)
        assert row.power == pytest.approx(expected, abs=0.025)


def test_spread_raises_the_infants_needed():
    curves = power({30: pool((0.5, 0, 0)), 90: pool()}, spreads=(0, 2), studies=500)
    needed = infants_needed(curves).set_index(["comparison", "phase_seconds", "spread"]).sort_index()
    assert needed.loc[(FINDINGS[0], 30, 2), "added_sd"] == pytest.approx(1)
    assert needed.loc[(FINDINGS[0], 90, 0), "infants"] == 12
    assert needed.loc[(FINDINGS[0], 90, 2), "infants"] >= 40
    assert needed.loc[FINDINGS[2], "infants"].isna().all()


def test_a_spread_of_two_needs_what_a_standardised_effect_of_a_half_needs_at_every_length():
    curves = power({30: pool((300, 0, 0)), 90: pool((100, 0, 0))}, spreads=(2,), infants=(12, 30, 40))
    assert infants_needed(curves).query("comparison == @FINDINGS[0]")["advice"].tolist() == ["40", "40"]  # 34 suffice


def test_one_order_has_the_power_of_a_one_sample_t_test():
    curves = power({90: pool().query("first == 'analog'")}, spreads=(0,), infants=(8, 12), studies=5000)
    for row in curves.itertuples():
        expected = stats.nct.sf(stats.t.ppf(0.975, row.infants - 1), row.infants - 1, row.effect * row.infants**0.5)
        assert row.power == pytest.approx(expected, abs=0.025)


def test_advice_tells_a_small_effect_from_an_absent_or_unmeasured_one():
    curves = power({90: pool((0.05, np.nan, -1))}, spreads=(1,), studies=200)
    assert infants_needed(curves)["advice"].tolist() == ["over 80", "not measured", "no such effect"]


def test_the_interaction_has_the_power_of_a_two_sample_t_test_with_the_pilots_sd():
    ages = pd.concat([pool((3, 1, 0), order_effect=4), pool((1, 1, 0)).assign(age="0mo")])
    curves = power({90: ages}, infants=(12, 30), sd={FINDINGS[0]: 3, FINDINGS[1]: 0.1}, versus="0mo", studies=5000)
    for row in curves[curves["comparison"] == FINDINGS[0]].itertuples():
        freedom, shift = 2 * row.infants - 4, 2 / 3 * np.sqrt(row.infants / 2)
        assert row.power == pytest.approx(stats.nct.sf(stats.t.ppf(0.975, freedom), freedom, shift), abs=0.025)
    same_at_both_ages = curves[curves["comparison"] == FINDINGS[1]]
    assert same_at_both_ages["power"].to_numpy() == pytest.approx(0.025, abs=0.01)
    assert (same_at_both_ages["added_sd"] == 0).all()  # a pilot never makes the pool more alike
    assert infants_needed(curves)["advice"].iloc[-1] == "not measured"


def test_a_pilots_sd_is_within_groups_and_orders_and_in_model_units():
    groups = [pool((mean, mean, mean), order_effect=4).assign(group=str(mean)) for mean in (0, 10)]
    pilot = pd.concat(groups, ignore_index=True).assign(unit="psi", counted="steps")
    sd = pilot_sd(pilot)
    assert [each.value for each in sd] == pytest.approx([1, 1, 1 / 0.6], rel=0.01)
    assert sd.iloc[0].high - sd.iloc[0].low == pytest.approx(2 * 1.96 / np.sqrt(2 * 2000), rel=0.02)
    assert np.isnan(pilot_sd(pilot.head(1)).iloc[0].value)
    with pytest.raises(SettingError, match="count='time'"):
        pilot_sd(pilot.assign(counted="sucks"))


def test_pools_rerun_a_study_at_each_length():
    found = pools(SelfSupervised(scale="quick", seed=100, infants=4), (3, 6))
    assert not found[3]["e1_minus_b1"].equals(found[6]["e1_minus_b1"])
    assert len(power(found, (1,), (4,), studies=10)) == 6


@pytest.mark.parametrize(
    "bad",
    [
        {"spreads": (-1,)},
        {"infants": (7,)},
        {"infants": ()},
        {"sd": {FINDINGS[0]: -1}},
        {"sd": {}, "spreads": (1,)},
        {"versus": "2mo"},
    ],
)
def test_bad_plans_are_refused(bad):
    with pytest.raises(SettingError, match=next(iter(bad))):
        power({90: pool()}, **bad)
