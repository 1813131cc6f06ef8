"""How a claim with several parts or readings is decided and worded."""

from collections.abc import Mapping
from dataclasses import dataclass

from infantbook.claims import Finding, agreed, weakest


@dataclass(frozen=True)
class _Weakest(Finding):
    """The finding of a claim's weakest part, and that part's name."""

    part: str = ""


def every(parts: Mapping[str, Finding]) -> Finding:
    """A claim with several named parts."""
    name, found = weakest(parts)
    return _Weakest(found.ours, found.verdict, found.published, _listed(parts), name)


def under(readings: Mapping[str, Finding]) -> Finding:
    """A claim under several named readings, the first of which leads."""
    (name, lead), *others = readings.items()
    detail = (
        f"Our lead reading is “{name}” ({lead.verdict}). {lead.detail} Other readings follow. {_listed(dict(others))}"
    )
    return agreed(*readings.values()).explained(detail.replace("  ", " "))


def _listed(findings: Mapping[str, Finding]) -> str:
    sentences = []
    for name, each in findings.items():
        part = f" for {each.part}" if isinstance(each, _Weakest) else ""
        sentences.append(f"{name[0].upper()}{name[1:]}: {each.ours}{part} ({each.verdict}).")
    return " ".join(sentences)
