import math

import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy import stats

from infantlib.statistics import (
    Estimate,
    as_estimates,
    contrast,
    correlation,
    difference,
    estimates,
    geometric_mean,
    jackknife,
    mean,
    number,
    proportion,
)


@pytest.fixture(params=range(5))
def samples(request):
    rng = np.random.default_rng(request.param)
    return [rng.normal(rng.normal(), rng.uniform(0.1, 3), rng.integers(4, 30)) for _ in range(2)]


def interval(estimate):
    return pytest.approx((estimate.low, estimate.high))


def test_mean_has_students_interval(samples):
    assert tuple(stats.ttest_1samp(samples[0], 0).confidence_interval()) == interval(mean(samples[0]))


def test_difference_has_welchs_interval(samples):
    ours = difference(*samples)
    assert tuple(stats.ttest_ind(*samples, equal_var=False).confidence_interval()) == interval(ours)
    assert ours.n == min(map(len, samples))


def test_geometric_mean(samples):
    ours = geometric_mean(np.exp(samples[0]))
    assert ours.value == pytest.approx(stats.gmean(np.exp(samples[0])))
    assert tuple(np.exp(stats.ttest_1samp(samples[0], 0).confidence_interval())) == interval(ours)


def test_correlation_has_fishers_interval(samples):
    x, y = (sample[: min(map(len, samples))] for sample in samples)
    ours = correlation(x, y)
    assert ours.value == pytest.approx(stats.pearsonr(x, y).statistic)
    assert tuple(pingouin.compute_esci(ours.value, len(x), eftype="r", decimals=12)) == interval(ours)


def test_an_interactions_interval_covers_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    cells = [(3, 0.2, 20), (1, 2, 8), (0.5, 1, 10), (0, 0.5, 12)]
    estimates = [contrast([rng.normal(*cell) for cell in cells], [1, -1, -1, 1]) for _ in range(2000)]
    assert np.mean([estimate.low < 1.5 < estimate.high for estimate in estimates]) == pytest.approx(0.95, abs=0.015)


def test_the_jackknife_of_a_mean_has_students_interval(samples):
    twice, units = np.tile(samples[0], 2), np.tile(np.arange(len(samples[0])), 2)
    for ours in (*jackknife(lambda kept: [twice[kept].mean()], units), mean(twice, units)):
        assert tuple(stats.ttest_1samp(samples[0], 0).confidence_interval()) == interval(ours)
        assert ours.n == len(samples[0])


@pytest.mark.parametrize("true", [0, 3, 10])
def test_flags_that_agree_within_a_unit_count_once(true):
    flags, wilson = np.arange(10) < true, stats.binomtest(true, 10).proportion_ci(method="wilson")
    assert tuple(wilson) == interval(proportion(flags))
    assert tuple(wilson) == interval(proportion(flags.repeat(8), np.arange(10).repeat(8)))


@pytest.mark.parametrize("likeness", [0, 0.7])
def test_intervals_across_units_cover_the_truth_however_alike_their_runs(likeness):
    rng, units, covered = np.random.default_rng(0), np.arange(10).repeat(8), []
    for _ in range(300):
        x, other = likeness**0.5 * rng.normal(size=(2, 10))[:, units] + (1 - likeness) ** 0.5 * rng.normal(size=(2, 80))
        share, r = proportion(x < stats.norm.ppf(0.3), units), correlation(x, 0.6 * x + 0.8 * other, units)
        covered.append((share.low < 0.3 < share.high, r.low < 0.6 < r.high))
    assert np.mean(covered, axis=0) == pytest.approx(0.955, abs=0.04)  # the share's errs on the wide side


def test_estimates_average_each_seed_first_and_drop_no_group():
    table = pd.DataFrame({"arm": [*"aaaab", None], "replicate": [0, 0, 1, 2, 0, 0], "x": [1, 3, 4, 9, math.nan, 5]})
    found = as_estimates(estimates(table, ["arm"], "x"), "arm")
    assert found["a"] == mean([2, 4, 9])
    assert list(map(str, found.iloc[1:])) == ["n/a", "5"]


@pytest.mark.filterwarnings("error")
def test_degenerate_samples_give_no_interval_and_no_warning():
    assert mean([2, 2, 2]) == Estimate(2, 2, 2, 3)
    assert (str(mean([2])), str(mean([]))) == ("2", "n/a")
    for nothing in (
        mean([1, math.nan, 3]),
        mean([1, math.inf, 3]),
        geometric_mean([1, 0, 3]),
        geometric_mean([1, -1, 3]),
        correlation([1, 2, 3, 4], [5, 5, 5, 5]),
        correlation([1, 2, 3, math.nan], [1, 3, 2, 4]),
        correlation([], []),
    ):
        assert np.isnan([nothing.value, nothing.low, nothing.high]).all()


def test_formatting():
    assert f"{Estimate(0.5234, -0.4812, 1234.6, 9)}" == "0.5 [−0.5, 1,234.6]"
    assert str(Estimate(0.92, 0.8981, 0.9419, 9)) == "0.920 [0.898, 0.942]"
    assert str(Estimate(154.3, 127.1, 181.5, 9)) == "154 [127, 182]"
    assert f"{Estimate(-0.001, -0.2, 0.2, 9):.2f}" == "0.00 [−0.20, 0.20]"
    assert [number(x) for x in (7.14e-15, 0.000123, 10.0, 100, -math.inf)] == [
        "0",
        "0.000123",
        "10",
        "100",
        "−inf",
    ]
    assert f"{Estimate(0.52, 0.48, 0.56, 9):.0%}" == "52% [48%, 56%]"
    assert Estimate(2, 1, 4, 9).map(lambda x: 1 / x) == Estimate(0.5, 0.25, 1, 9)
    assert number(-0.0) == "0"
