import math
from dataclasses import astuple

import pytest

from infantbook.claims import FEWEST_UNITS, Finding, above, below, every, negligible, under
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
    assert astuple(above(ours, published=published, margin=margin))[:4] == (astuple(ours), verdict, published, margin)
    ours, published = between(-high, -low), published and -published
    assert astuple(below(ours, published=published, margin=margin))[:4] == (astuple(ours), verdict, published, margin)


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
    assert negligible(between(low + 3, high + 3), 1, around=3).verdict == verdict


@pytest.mark.parametrize("ours", [between(1, 2, FEWEST_UNITS - 1), Estimate(1, math.nan, math.nan, 20)])
def test_nothing_is_concluded_from_too_few_units_or_nan(ours):
    assert {above(ours).verdict, below(ours).verdict, negligible(ours, 5).verdict} == {"inconclusive"}


@pytest.mark.parametrize(
    ("first", "second", "as_parts", "holding"),
    [
        ("holds", "holds", "holds", 2),
        ("holds", "direction only", "direction only", 2),
        ("holds", "inconclusive", "in part", 1),
        ("direction only", "fails", "in part", 1),
        ("inconclusive", "fails", "fails", 0),
        ("inconclusive", "inconclusive", "inconclusive", 0),
    ],
)
def test_parts_are_counted_and_the_first_reading_decides(first, second, as_parts, holding):
    one, other = Finding(between(1, 2), first), Finding(between(3, 4), second)
    for lead, rest in ((one, other), (other, one)):
        whole, read = every({"a": lead, "b": rest}), under({"a": lead, "b": rest})
        assert (whole.verdict, whole.parts_holding) == (as_parts, holding)
        assert whole.ours == (lead if first == second else other).ours
        assert (read.verdict, read.ours, read.readings_agreeing) == (lead.verdict, lead.ours, 1 + (first == second))


def test_an_inconclusive_finding_says_what_it_lacks():
    assert "this has 2" in above(between(1, 2, n=2)).why
    assert "either answer" in below(between(-1, 2)).why
    assert not above(between(1, 2)).why
