"""A claim, and the rules that turn an estimate into its verdict."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from infantlib.statistics import Estimate
from infantlib.study import Study

Verdict = Literal["holds", "direction only", "fails", "inconclusive"]
Basis = Literal["released program", "our reconstruction", "calibrated"]

FEWEST_UNITS = 8
"""With fewer infants or seeds than this behind an estimate, nothing is concluded from it."""
SIZE_FACTOR = 2
"""How far our effect may be from the published one, either way, and still count as the same size.

A size is the distance from no effect: from chance for an accuracy, and on a log scale for a ratio.
"""
_WEAKEST_FIRST: tuple[Verdict, ...] = ("fails", "inconclusive", "direction only", "holds")


@dataclass(frozen=True)
class Finding:
    """Our estimate, the published value on the same scale if there is one, and the verdict."""

    ours: Estimate
    verdict: Verdict
    published: float | None = None
    detail: str = ""
    """A computed sentence on the parts or readings behind the verdict."""

    def explained(self, detail: str) -> "Finding":
        return replace(self, detail=detail)


@dataclass(frozen=True)
class Claim:
    """Something that a paper says, and the test that decides it."""

    id: str
    text: str
    where: str
    """The figure, table or section of the paper."""
    basis: Basis
    criterion: str
    chapter: str
    """The chapter's path in the book, such as ``self-exploration/mouth``."""
    studies: tuple[type[Study], ...]
    test: Callable[..., Finding]
    """A pure function of those studies' measures, in that order."""


def above(
    ours: Estimate, bound: float = 0, *, published: float | None = None, margin: float = 0, ratio: bool = False
) -> Finding:
    """The claim that a quantity exceeds ``bound``.

    It fails if the interval is on the other side, or wholly within ``margin`` of the bound. Our size and the
    ``published`` one are distances from the bound, which for a ``ratio`` are on a log scale.
    """
    verdict: Verdict = "inconclusive"
    if _enough(ours):
        if ours.high <= bound or (bound - margin < ours.low and ours.high < bound + margin):
            verdict = "fails"
        elif ours.low > bound:
            same_size = published is None or _same_size(ours.value, published, bound, ratio)
            verdict = "holds" if same_size else "direction only"
    return Finding(ours, verdict, published)


def below(
    ours: Estimate, bound: float = 0, *, published: float | None = None, margin: float = 0, ratio: bool = False
) -> Finding:
    """The mirror image of :func:`above`."""
    mirrored = above(ours.map(lambda x: -x), -bound, published=published and -published, margin=margin, ratio=ratio)
    return Finding(ours, mirrored.verdict, published)


def negligible(ours: Estimate, margin: float, *, published: float | None = None) -> Finding:
    """The claim of no difference. It holds if the interval is within ``margin`` of 0, and fails if wholly outside."""
    verdict: Verdict = "inconclusive"
    if _enough(ours):
        if -margin < ours.low and ours.high < margin:
            verdict = "holds"
        elif ours.low > margin or ours.high < -margin:
            verdict = "fails"
    return Finding(ours, verdict, published)


def all_of(*parts: Finding) -> Finding:
    """A claim with several parts is as strong as the weakest, whose estimate is the one reported."""
    return min(parts, key=lambda part: _WEAKEST_FIRST.index(part.verdict))


def weakest(parts: Mapping[str, Finding]) -> tuple[str, Finding]:
    """:func:`all_of` for named parts, with the weakest one's name."""
    found = all_of(*parts.values())
    return next(name for name, part in parts.items() if part is found), found


def agreed(lead: Finding, *other_readings: Finding) -> Finding:
    """The lead reading's estimate, with a verdict that every reading supports."""
    verdicts = {reading.verdict for reading in (lead, *other_readings)}
    if len(verdicts) == 1:
        return lead
    return replace(lead, verdict="direction only" if verdicts == {"holds", "direction only"} else "inconclusive")


def _same_size(ours: float, published: float, null: float, ratio: bool) -> bool:
    size, theirs = (math.log(value / null) if ratio else value - null for value in (ours, published))
    smallest, largest = sorted((theirs / SIZE_FACTOR, theirs * SIZE_FACTOR))
    return smallest <= size <= largest


def side(estimate: Estimate, higher: str, lower: str, unclear: str, null: float = 0) -> str:
    """The words that an estimate supports. Too little data, or an interval that holds ``null``, give ``unclear``."""
    if above(estimate, null).verdict == "holds":
        return higher
    return lower if below(estimate, null).verdict == "holds" else unclear


def _enough(ours: Estimate) -> bool:
    return ours.n >= FEWEST_UNITS and not math.isnan(ours.low + ours.high)
