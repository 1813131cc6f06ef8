"""Verdicts as HTML: a card for each claim, or a line."""

from html import escape

from infantbook.claims import Claim, Finding
from infantbook.pages.tables import TEXT_ONLY, cell, scrolling
from infantbook.scorecard import Verdicts
from infantlib.statistics import number


def cards(verdicts: Verdicts, *, from_top: bool = False) -> str:
    """Each claim with all that decides it. ``from_top`` is for a page at the top of the book, not the claim's own."""
    return "\n".join(
        _card(claim, verdicts[claim.id], claim.chapter + ".html" if from_top else "") for claim in verdicts.claims
    )


def overview(verdicts: Verdicts) -> str:
    """A line for each claim, linked to its figure and to its card."""
    rows = []
    for claim in verdicts.claims:
        finding = verdicts[claim.id]
        counts = "".join(f"<br><small>{text}</small>" for text in _counts(finding))
        rows.append(
            f'<tr data-verdict="{finding.verdict}">'
            f'<td class="number"><a href="#{escape(claim.id)}">{escape(claim.id)}</a></td>'
            f"<td>{escape(claim.text)} <small>{_figure(claim, claim.chapter + '.html')} · {claim.basis}</small></td>"
            f"{cell(finding.ours)}{cell(finding.published)}"
            f'<td><b class="verdict">{finding.verdict}</b>{counts}</td></tr>\n'
        )
    return scrolling(["Id", "Claim", "Ours", "Published", "Verdict"], "".join(rows), "overview")


def _card(claim: Claim, finding: Finding, chapter: str) -> str:
    facts = [f"Ours: <b>{finding.ours}</b> {escape(finding.unit)}"]
    if finding.published is not None:
        facts.append(f"Published: <b>{number(finding.published)}</b>")
    if finding.margin:
        facts.append(f"Margin: {number(finding.margin)}")
    facts += _counts(finding)
    about = [f"In the paper: {escape(claim.where)}", f"Basis: {claim.basis}", _figure(claim, chapter)]
    notes = "".join(f"<p>{escape(text)}</p>" for text in (f"Criterion: {claim.criterion}", finding.why) if text)
    return (
        f'<div class="claim {TEXT_ONLY}" id="{escape(claim.id)}" data-verdict="{finding.verdict}">'
        f'<p><b class="verdict">{finding.verdict}</b> <b>{escape(claim.id)}.</b> {escape(claim.text)}</p>'
        f'<p class="facts">{" · ".join(facts)}</p>'
        f'<details class="facts"><summary>How it was decided</summary>{notes}{_breakdown(finding)}</details>'
        f'<p class="facts">{" · ".join(about)}</p></div>'
    )


def _figure(claim: Claim, chapter: str) -> str:
    return f'<a href="{escape(chapter)}#{escape(claim.figure)}">See the evidence</a>'


def _counts(finding: Finding) -> list[str]:
    counts = []
    if finding.verdict == "in part":
        counts.append(f"{finding.parts_holding} of {len(finding.parts)} parts")
    if finding.readings:
        verb = "agrees" if finding.readings_agreeing == 1 else "agree"
        counts.append(f"{finding.readings_agreeing} of {len(finding.readings)} readings {verb}")
    return counts


def _breakdown(finding: Finding) -> str:
    tables = []
    for heading, members in (("Part", finding.parts), ("Reading (the first decides)", finding.readings)):
        values = ((name, x.ours, x.unit, x.published, x.margin or None, x.verdict) for name, x in members.items())
        if rows := "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in values):
            tables.append(scrolling([heading, "Ours", "Unit", "Published", "Margin", "Verdict"], rows))
    return "".join(tables)
