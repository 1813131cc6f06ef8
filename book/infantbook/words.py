"""Parts of computed sentences."""

import re
from collections.abc import Iterable

from infantbook.claims import Finding, above, below
from infantlib.statistics import Estimate


def side(estimate: Estimate, higher: str, lower: str, unclear: str, null: float = 0) -> str:
    """The words that an estimate supports. Too little data, or an interval that holds ``null``, give ``unclear``."""
    if above(estimate, null).verdict == "holds":
        return higher
    return lower if below(estimate, null).verdict == "holds" else unclear


def yes_or_no(finding: Finding) -> str:
    """The opening of an answer to the question that a claim settles."""
    openings = {"holds": "Yes.", "direction only": "Yes, though not by the published amount.", "in part": "In part."}
    return (openings | {"fails": "No."}).get(finding.verdict, "These runs cannot tell.")


def listed(items: Iterable[object], last: str = "and") -> str:
    """Items as "a, b and c". Empty if there are none."""
    *first, final = [*map(str, items)] or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def counted(count: int, one: str, many: str = "") -> str:
    """A count with its noun, such as "no clusters", "1 cluster" or "3 clusters"."""
    return f"{f'{count:,}' if count else 'no'} {one if count == 1 else many or one + 's'}"


def escape_markdown(text: object) -> str:
    """Text to put inside a sentence, where it cannot become markup, HTML or a formula."""
    return re.sub(r"[\\`*_{}\[\]<>#|$&~%:]", r"\\\g<0>", " ".join(str(text).split()))
