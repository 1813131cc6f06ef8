"""Deciding claims. Chapters, the scorecard and the front page all get their verdicts here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import pandas as pd

from infantbook.claims import VERDICTS, Claim, Derived, Finding, Verdict
from infantbook.parameters import Parameters, setting_text
from infantbook.words import listed
from infantlib.settings import unknown_name
from infantlib.study import Study

_VERBS: Mapping[Verdict, tuple[str, str]] = {
    "holds": ("holds", "hold"),
    "direction only": ("holds in direction only", "hold in direction only"),
    "in part": ("holds in part", "hold in part"),
    "fails": ("fails", "fail"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
}


class Verdicts(Mapping[str, Finding]):
    """Some claims' findings, by id. As the last line of a chapter's cell, it shows their cards."""

    def __init__(self, findings: Mapping[Claim, Finding]) -> None:
        self.claims = tuple(findings)
        self._findings = {claim.id: finding for claim, finding in findings.items()}

    def __getitem__(self, id: str) -> Finding:
        return self._findings[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._findings)

    def __len__(self) -> int:
        return len(self._findings)

    def of(self, claims: Iterable[Claim | str]) -> Verdicts:
        """Some of them."""
        by_id = {claim.id: claim for claim in self.claims}
        return Verdicts({by_id[id]: self[id] for id in (getattr(claim, "id", claim) for claim in claims)})  # type: ignore[index]

    def tally(self) -> str:
        """The verdicts in words, such as "3 hold and 1 fails"."""
        counts = Counter(finding.verdict for finding in self.values())
        return listed(f"{counts[v]} {_VERBS[v][counts[v] != 1]}" for v in VERDICTS if counts[v]) or "none is tested"

    def table(self, parameters: Parameters) -> pd.DataFrame:
        """A row for each claim, as in ``scorecard.csv``. ``changed`` has the parameters that moved in its studies."""
        rows = []
        for claim in self.claims:
            finding, changed = self[claim.id], parameters.changed(claim.studies)
            rows.append(
                {"id": claim.id, "claim": claim.text, "basis": claim.basis, "criterion": claim.criterion}
                | {"published": finding.published, "ours": finding.ours.value}
                | {"low": finding.ours.low, "high": finding.ours.high, "verdict": finding.verdict}
                | {"unit": finding.unit, "margin": finding.margin or None}
                | {"readings_agreeing": finding.readings_agreeing, "readings": len(finding.readings) or 1}
                | {"scale": parameters.scale, "seed": parameters.seed}
                | {"changed": "; ".join(f"{name} = {setting_text(x)}" for name, x in changed.items() if name != "seed")}
            )
        return pd.DataFrame(rows)


def judge(*claims: Claim | str, **tables: pd.DataFrame) -> Verdicts:
    """Decide claims, given by id, on the tables that they need, given under those tables' names.

    A study's ``measures()`` go under the study's name: ``judge("S10", self_supervised=table)``. Nothing is simulated.
    """
    findings = {}
    for claim in map(_look_up, claims):
        if missing := [need.name for need in claim.needs if need.name not in tables]:
            raise TypeError(f"{claim.id} is decided on a table that was not given. Add {missing[0]}=…")
        finding = claim.test(*(tables[need.name].copy() for need in claim.needs))
        findings[claim] = replace(finding, unit=finding.unit or claim.unit)
    return Verdicts(findings)


def evidence(claims: Iterable[Claim], parameters: Parameters) -> dict[str, pd.DataFrame]:
    """Every table that some claims need, as :func:`judge` takes them. Each study is measured once."""
    measured: dict[type[Study], pd.DataFrame] = {}
    tables = {}
    for need in dict.fromkeys(need for claim in claims for need in claim.needs):
        study = need.study if isinstance(need, Derived) else need
        if study not in measured:
            measured[study] = parameters.study(study).measures()
        tables[need.name] = need.make(measured[study].copy()) if isinstance(need, Derived) else measured[study]
    return tables


def _look_up(claim: Claim | str) -> Claim:
    if isinstance(claim, Claim):
        return claim
    from infantbook.catalogue import CLAIMS  # slow, since it imports every model

    by_id = {each.id: each for each in CLAIMS}
    if claim not in by_id:
        raise unknown_name("claim", claim, by_id)
    return by_id[claim]
