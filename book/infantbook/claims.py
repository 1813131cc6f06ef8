"""A claim, and the rules that turn estimates into its verdict."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import pandas as pd

from infantlib.statistics import Estimate
from infantlib.study import Study

Verdict = Literal["holds", "direction only", "in part", "fails", "inconclusive"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
Basis = Literal["released program", "our reconstruction", "calibrated"]

FEWEST_UNITS = 8
"""With fewer infants or seeds than this behind an estimate, nothing is concluded from it."""
SIZE_FACTOR = 2
"""How far our effect may be from the published one, either way, and still count as the same size.

A size is the distance from no effect: from chance for an accuracy, and on a log scale for a ratio.
"""
_SUPPORTED = ("holds", "direction only")
_WEAKEST_FIRST: tuple[Verdict, ...] = ("fails", "inconclusive", "in part", "direction only", "holds")


@dataclass(frozen=True)
class Finding:
    """Our estimate, the published value on the same scale if there is one, and the verdict."""

    ours: Estimate
    verdict: Verdict
    published: float | None = None
    margin: float = 0
    """A difference within this counts as none."""
    unit: str = ""
    """Needed only where a claim's parts differ in it."""
    why: str = ""
    """A sentence on what is shown, or on what is lacking."""
    parts: Mapping[str, Finding] = field(default_factory=dict)
    readings: Mapping[str, Finding] = field(default_factory=dict)

    @property
    def parts_holding(self) -> int:
        """How many parts hold, if only in direction."""
        return sum(part.verdict in _SUPPORTED for part in self.parts.values())

    @property
    def readings_agreeing(self) -> int:
        """How many readings give this verdict, counting the one that decided it."""
        return sum(reading.verdict == self.verdict for reading in self.readings.values()) or 1


@dataclass(frozen=True)
class Derived:
    """A table that is worked out from a study's measures. A chapter makes it in view; the scorecard calls ``make``."""

    name: str
    study: type[Study]
    make: Callable[[pd.DataFrame], pd.DataFrame]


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
    needs: tuple[type[Study] | Derived, ...]
    test: Callable[..., Finding]
    """A pure function of the tables that it needs, in that order."""
    unit: str
    """Of the estimate, to follow the number."""
    figure: str
    """The name of the figure or table in that chapter that shows the evidence."""

    @property
    def studies(self) -> list[type[Study]]:
        return [need.study if isinstance(need, Derived) else need for need in self.needs]


def above(
    ours: Estimate,
    bound: float = 0,
    *,
    published: float | None = None,
    margin: float = 0,
    ratio: bool = False,
    unit: str = "",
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
            verdict = (
                "holds" if published is None or same_size(ours.value, published, bound, ratio) else "direction only"
            )
    return Finding(ours, verdict, published, margin, unit, _lack(ours, verdict))


def below(
    ours: Estimate,
    bound: float = 0,
    *,
    published: float | None = None,
    margin: float = 0,
    ratio: bool = False,
    unit: str = "",
) -> Finding:
    """The mirror image of :func:`above`."""
    mirrored = above(ours.map(lambda x: -x), -bound, published=published and -published, margin=margin, ratio=ratio)
    return replace(mirrored, ours=ours, published=published, unit=unit)


def negligible(
    ours: Estimate, margin: float, *, around: float = 0, published: float | None = None, unit: str = ""
) -> Finding:
    """The claim of no difference from ``around``. It holds inside the margin, and fails wholly outside it."""
    verdict: Verdict = "inconclusive"
    if _enough(ours):
        if around - margin < ours.low and ours.high < around + margin:
            verdict = "holds"
        elif ours.low > around + margin or ours.high < around - margin:
            verdict = "fails"
    return Finding(ours, verdict, published, margin, unit, _lack(ours, verdict))


def untested(why: str, ours: Estimate | None = None) -> Finding:
    """A claim that these runs cannot decide, whatever their number."""
    return Finding(ours or Estimate(math.nan, math.nan, math.nan, 0), "inconclusive", why=why)


def every(parts: Mapping[str, Finding]) -> Finding:
    """A claim with several parts. It holds in part if only some do. The first of the weakest gives the estimate."""
    name, weakest = min(parts.items(), key=lambda item: _WEAKEST_FIRST.index(item[1].verdict))
    why = weakest.why.replace("Shown:", f"Shown: {name},") if weakest.parts else f"Shown: {name}. {weakest.why}".strip()
    found = replace(weakest, parts=parts, readings={}, why=why)
    return replace(found, verdict="in part") if 0 < found.parts_holding < len(parts) else found


def under(readings: Mapping[str, Finding]) -> Finding:
    """A claim that can be read in several ways. The first is the closest to the paper's text, and decides."""
    return replace(next(iter(readings.values())), readings=readings)


def same_size(ours: float, published: float, null: float = 0, ratio: bool = False) -> bool:
    """Whether two effects lie on the same side of ``null``, at distances within ``SIZE_FACTOR`` of each other."""
    size, theirs = (math.log(value / null) if ratio else value - null for value in (ours, published))
    smallest, largest = sorted((theirs / SIZE_FACTOR, theirs * SIZE_FACTOR))
    return smallest <= size <= largest


def _enough(ours: Estimate) -> bool:
    return ours.n >= FEWEST_UNITS and not math.isnan(ours.low + ours.high)


def _lack(ours: Estimate, verdict: Verdict) -> str:
    if verdict != "inconclusive":
        return ""
    if ours.n < FEWEST_UNITS:
        return f"A verdict needs {FEWEST_UNITS} independent infants or seeds, and this has {ours.n}."
    return "The interval allows either answer." if _enough(ours) else "These runs give no interval."
