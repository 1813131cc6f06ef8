import tracemalloc

import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy import stats

from infantlib.pacifier.bootstrap import difference_intervals, infant_tests
from infantlib.pacifier.measures import COMPARISONS, Session, measure_sessions
from infantlib.settings import SettingError


def session_of(pressure, hertz=10):
    phase = np.arange(6).repeat(pressure.shape[1] // 6)
    infants, time = pd.DataFrame({"name": range(len(pressure))}), np.arange(len(phase)) / hertz
    return Session(infants, time, phase, np.array([0, 1, 2, 1, 2, 0])[phase], pressure, "psi", 0.1)


def by_scipy(plus, minus):
    def gap(a, b, axis):
        return a.mean(axis) - b.mean(axis)

    found = stats.bootstrap((plus, minus), gap, n_resamples=40_000, batch=2000, method="percentile", random_state=0)
    return tuple(found.confidence_interval)


def test_intervals_agree_with_scipy_and_pingouin_on_skewed_data():
    rng = np.random.default_rng(0)
    plus, minus = rng.exponential(1, 91), rng.exponential(0.5, 45)
    value, *ours = difference_intervals(plus[None], minus[None])[0]
    width = ours[1] - ours[0]
    assert value == pytest.approx(plus.mean() - minus.mean())
    assert ours == pytest.approx(by_scipy(plus, minus), abs=0.015 * width)
    alone = difference_intervals(plus[None], np.zeros((1, 2)))[0, 1:]
    theirs = pingouin.compute_bootci(plus, func="mean", method="percentile", n_boot=20_000, decimals=8, seed=0)
    assert alone == pytest.approx(theirs, abs=0.02 * width)


def test_gaps_give_the_interval_of_the_samples_that_are_there():
    rng = np.random.default_rng(1)
    plus, minus = rng.normal(size=(2, 400))
    plus[rng.random(400) < 0.6] = np.nan
    ours = difference_intervals(plus[None], minus[None])[0, 1:]
    assert ours == pytest.approx(by_scipy(plus[~np.isnan(plus)], minus), abs=0.02 * np.ptp(ours))


def test_constant_data_have_an_interval_of_no_width():
    found = difference_intervals(np.array([[0.3] * 7, [0.1] * 7]), np.full((2, 11), 0.1), 1000)
    assert found.tolist() == [[0.2] * 3, [0] * 3]


def test_a_count_whose_limit_is_zero_is_not_significant():
    plus = np.zeros((40, 180))
    plus[np.arange(40), np.arange(40)] = plus[:, -1] = 1800  # two hits: 13% of resamples have none
    assert (difference_intervals(plus, np.zeros_like(plus), 2000)[:, 1] == 0).all()


def test_an_infant_who_never_crosses_the_threshold():
    pressure = np.random.default_rng(0).uniform(0, 0.09, (1, 600))
    tests = infant_tests([session_of(pressure)], 1000).set_index("comparison")
    assert tests.loc["amplitude_n_minus_a", ["difference", "low", "high"]].isna().all()
    assert list(tests.loc["just_at_threshold_a_minus_n", ["difference", "low", "high"]]) == [0, 0, 0]
    assert not tests.loc[["amplitude_n_minus_a", "just_at_threshold_a_minus_n"], "significant"].any()


def test_differences_are_the_measures_and_no_infant_depends_on_another():
    pressure = np.random.default_rng(0).uniform(0, 0.4, (5, 600))
    tests = infant_tests([session_of(pressure)], 2000)
    wide = tests.pivot(columns="comparison", values="difference")[list(COMPARISONS)]
    np.testing.assert_allclose(wide, measure_sessions([session_of(pressure)])[list(COMPARISONS)], atol=1e-9)
    alone = infant_tests([session_of(pressure[3:4])], 2000)
    np.testing.assert_allclose(alone[["low", "high"]], tests.loc[3, ["low", "high"]], rtol=1e-4, atol=1e-6)


def test_independent_steps_are_significant_one_time_in_twenty():
    plus, minus = np.random.default_rng(0).normal(size=(2, 2000, 200))
    _, low, high = difference_intervals(plus, minus, 2000).T
    assert np.mean((low > 0) | (high < 0)) == pytest.approx(0.05, abs=0.015)


def test_a_faster_sensor_does_not_narrow_the_interval():
    pressure = np.random.default_rng(0).uniform(0, 0.4, (1, 600))
    slow, fast = (infant_tests([session_of(pressure.repeat(k, axis=1), 10 * k)], 2000) for k in (1, 20))
    np.testing.assert_allclose(fast[["low", "high"]], slow[["low", "high"]], rtol=1e-4, atol=1e-6)


def test_memory_does_not_grow_with_the_number_of_infants():
    plus = np.random.default_rng(0).random((700, 6))
    tracemalloc.start()
    difference_intervals(plus, plus[::-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6  # one array for all 700 would be 280 MB, and there are two


def test_bad_requests_are_named():
    session = session_of(np.zeros((1, 60)))
    with pytest.raises(SettingError, match="resamples = 0"):
        infant_tests([session], 0)
    with pytest.raises(SettingError, match="Did you mean 'n_minus_a'"):
        infant_tests([session], comparisons=["n_minus_b"])
