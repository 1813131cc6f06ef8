"""Deciding claims. Chapters, the scorecard and the front page all get their verdicts here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import get_args

import pandas as pd

from infantbook.claims import Claim, Finding, Verdict
from infantbook.parameters import Parameters
from infantlib.study import Study

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
COLUMNS = ("id", "claim", "basis", "criterion", "published", "ours", "low", "high", "verdict")

_VERBS: Mapping[Verdict, tuple[str, str]] = {
    "holds": ("holds", "hold"),
    "direction only": ("holds in direction only", "hold in direction only"),
    "fails": ("fails", "fail"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
}


class Scorecard:
    """The findings under one set of parameters. Each study is measured once, when a claim first needs it."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self._measures: dict[type[Study], pd.DataFrame] = {}
        self._findings: dict[Claim, Finding] = {}

    def measures(self, study: type[Study]) -> pd.DataFrame:
        """A study's tidy table."""
        if study not in self._measures:
            self._measures[study] = self.parameters.study(study).measures()
        return self._measures[study].copy()

    def finding(self, claim: Claim) -> Finding:
        """A claim's estimate and verdict. Nothing is concluded at the quick scale."""
        if claim not in self._findings:
            finding = claim.test(*map(self.measures, claim.studies))
            if self.parameters.scale == "quick":
                finding = replace(finding, verdict="inconclusive", detail="")
            self._findings[claim] = finding
        return self._findings[claim]

    def table(self, claims: Iterable[Claim]) -> pd.DataFrame:
        """One row for each claim, with the columns of ``scorecard.csv``."""
        rows = []
        for claim in claims:
            finding = self.finding(claim)
            numbers = (finding.published, finding.ours.value, finding.ours.low, finding.ours.high)
            rows.append((claim.id, claim.text, claim.basis, claim.criterion, *numbers, finding.verdict))
        return pd.DataFrame(rows, columns=COLUMNS)

    def headline(self, papers: Mapping[str, Sequence[Claim]]) -> str:
        """A paragraph of Markdown for each paper."""
        return "\n\n".join(
            f"**{paper}.** Of {len(claims)} claims, {self.tally(claims)}." for paper, claims in papers.items()
        )

    def tally(self, claims: Iterable[Claim]) -> str:
        """The verdicts in words, such as "3 hold and 1 fails"."""
        counts = Counter(self.finding(claim).verdict for claim in claims)
        *first, last = [f"{counts[v]} {_VERBS[v][counts[v] != 1]}" for v in VERDICTS if counts[v]] or ["none is tested"]
        return f"{', '.join(first)} and {last}" if first else last
