import math

import pytest

from infantbook.claims import FEWEST_UNITS, Finding, above, agreed, all_of, below, negligible
from infantlib.statistics import Estimate


def between(low, high, n=20):
    return Estimate((low + high) / 2, low, high, n)


@pytest.mark.parametrize(
    ("low", "high", "published", "margin", "verdict"),
    [
        (1, 3, None, 0, "holds"),
        (1, 3, 4, 0, "holds"),
        (1, 3, 1, 0, "holds"),
        (1, 3, 4.1, 0, "direction only"),
        (1, 3, 0.9, 0, "direction only"),
        (1, 3, -2, 0, "direction only"),
        (1, 3, 0, 0, "direction only"),
        (-3, -1, 2, 0, "fails"),
        (0, 0, 2, 0, "fails"),
        (0.1, 0.4, 2, 0.5, "fails"),
        (-0.4, 0.4, 2, 0.5, "fails"),
        (-0.6, 0.4, 2, 0.5, "inconclusive"),
        (-1, 3, 2, 0, "inconclusive"),
        (0, 3, 2, 0, "inconclusive"),
    ],
)
def test_a_claimed_direction(low, high, published, margin, verdict):
    ours = between(low, high)
    assert above(ours, published=published, margin=margin) == Finding(ours, verdict, published)
    ours, published = between(-high, -low), published and -published
    assert below(ours, published=published, margin=margin) == Finding(ours, verdict, published)


def test_a_bound_other_than_zero():
    share = between(0.3, 0.4)
    assert [above(share, bound).verdict for bound in (0.25, 0.35, 0.5)] == ["holds", "inconclusive", "fails"]
    assert [below(share, bound).verdict for bound in (0.25, 0.35, 0.5)] == ["fails", "inconclusive", "holds"]


@pytest.mark.parametrize(
    ("ours", "null", "published", "ratio", "verdict"),
    [
        (0.34, 1 / 3, 0.63, False, "direction only"),
        (0.99, 1 / 3, 0.63, False, "direction only"),
        (0.49, 1 / 3, 0.63, False, "holds"),
        (0.92, 1 / 3, 0.63, False, "holds"),
        (1.01, 1, 1.9, True, "direction only"),
        (3.1, 1, 9, True, "holds"),
        (2.9, 1, 9, True, "direction only"),
        (80, 1, 9, True, "holds"),
        (82, 1, 9, True, "direction only"),
        (1.2, 1, 0.9, True, "direction only"),
    ],
)
def test_size_is_the_distance_from_no_effect(ours, null, published, ratio, verdict):
    ours = between(ours - 0.001, ours + 0.001)
    assert above(ours, null, published=published, ratio=ratio).verdict == verdict

    def mirror(value):
        return 1 / value if ratio else 2 * null - value

    assert below(ours.map(mirror), null, published=mirror(published), ratio=ratio).verdict == verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-0.9, 0.9, "holds"), (0.2, 0.9, "holds"), (0.5, 1.5, "inconclusive"), (-2, 2, "inconclusive"), (-3, -2, "fails")],
)
def test_no_difference_needs_the_interval_inside_the_margin(low, high, verdict):
    assert negligible(between(low, high), 1).verdict == verdict


@pytest.mark.parametrize("ours", [between(1, 2, FEWEST_UNITS - 1), Estimate(1, math.nan, math.nan, 20)])
def test_nothing_is_concluded_from_too_few_units_or_nan(ours):
    assert {above(ours).verdict, below(ours).verdict, negligible(ours, 5).verdict} == {"inconclusive"}


@pytest.mark.parametrize(
    ("first", "second", "as_parts", "as_readings"),
    [
        ("holds", "holds", "holds", "holds"),
        ("holds", "direction only", "direction only", "direction only"),
        ("holds", "inconclusive", "inconclusive", "inconclusive"),
        ("holds", "fails", "fails", "inconclusive"),
        ("inconclusive", "fails", "fails", "inconclusive"),
        ("fails", "fails", "fails", "fails"),
    ],
)
def test_parts_take_the_weakest_verdict_and_readings_must_agree(first, second, as_parts, as_readings):
    findings = Finding(between(1, 2), first), Finding(between(3, 4), second)
    for lead, other in (findings, findings[::-1]):
        assert all_of(lead, other).verdict == as_parts
        assert agreed(lead, other) == Finding(lead.ours, as_readings)
