import math

import numpy as np
import pingouin
import pytest
from scipy import stats

from infantlib.statistics import Estimate, contrast, correlation, difference, geometric_mean, mean, number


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
    assert f"{Estimate(0.5234, -0.4812, 1234.6, 9)}" == "0.523 [−0.481, 1,235]"
    assert f"{Estimate(0.52, 0.48, 0.56, 9):.0%}" == "52% [48%, 56%]"
    assert Estimate(2, 1, 4, 9).map(lambda x: 1 / x) == Estimate(0.5, 0.25, 1, 9)
    assert number(-0.0) == "0"
