"""Tables, verdicts and downloads as HTML, with all text escaped."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd

import infantlib
from infantbook.claims import Claim, Finding
from infantlib.settings import Settings
from infantlib.statistics import Estimate, number
from infantlib.study import Study
from infantlib.text import to_csv

LONGEST = 200
"""Rows shown on a page. The download has them all."""
TOO_SMALL = "This is the quick scale: too small for conclusions."
REUSED = "Runs from an earlier build were reused."

_TEXT_ONLY = "tex2jax_ignore mathjax_ignore"


def data_uri(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def download(frame: pd.DataFrame, name: str) -> str:
    """A link that holds a table as CSV, each estimate as three columns."""
    columns = []
    for heading, column in _flat(frame).items():
        if column.dtype == object and any(isinstance(value, Estimate) for value in column):
            columns.append(column.map(lambda x: x.value if isinstance(x, Estimate) else x))
            for end in ("low", "high"):
                ends = [getattr(x, end) if isinstance(x, Estimate) else np.nan for x in column]
                columns.append(pd.Series(ends, name=f"{heading} {end}"))
        else:
            columns.append(column)
    uri = data_uri(to_csv(pd.concat(columns, axis=1) if columns else frame).encode(), "text/csv")
    file = escape(f"{name}.csv")
    return f'<p class="numbers"><a download="{file}" href="{uri}">Download {file}</a></p>'


def table(frame: pd.DataFrame) -> str:
    """A table for a reader, with numbers rounded."""
    shown = _flat(frame).head(LONGEST)
    rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>\n" for row in shown.itertuples(index=False))
    more = f"<p>The first {LONGEST} of {len(frame):,} rows.</p>" if len(frame) > LONGEST else ""
    return _scrolling(shown.columns, rows, "long" if len(shown) > 30 else "") + more


def verdict(claim: Claim, finding: Finding, *, linked: bool = False) -> str:
    """A claim with its verdict and evidence. ``linked`` adds a link to its chapter, from the top of the book."""
    facts = [f"Ours: <b>{finding.ours}</b>"]
    if finding.published is not None:
        facts.append(f"Published: <b>{number(finding.published)}</b>")
    facts += [f"In the paper: {escape(claim.where)}", f"Basis: {claim.basis}"]
    if linked:
        facts.append(f'<a href="{escape(claim.chapter)}.html#{escape(claim.id)}">Chapter</a>')
    detail = f"<p>{escape(finding.detail)}</p>" if finding.detail else ""
    return (
        f'<div class="claim {_TEXT_ONLY}" id="{escape(claim.id)}" data-verdict="{finding.verdict}">'
        f'<p><b class="verdict">{finding.verdict}</b> <b>{escape(claim.id)}.</b> {escape(claim.text)}</p>'
        f'<p class="facts">{" · ".join(facts)}</p>'
        f'<div class="facts"><p>Criterion: {escape(claim.criterion)}</p>{detail}</div></div>'
    )


def overview(findings: Mapping[Claim, Finding], evidence: str) -> str:
    """A line for each claim, linked to its evidence on the page at that address."""
    rows = "".join(
        f'<tr data-verdict="{finding.verdict}">'
        f'<td class="number"><a href="{escape(evidence)}#{escape(claim.id)}">{escape(claim.id)}</a></td>'
        f'<td>{escape(claim.text)}</td><td><b class="verdict">{finding.verdict}</b></td></tr>\n'
        for claim, finding in findings.items()
    )
    return _scrolling(["Id", "Claim", "Verdict"], rows)


def stamp(scale: str, seed: int, changed: Mapping[str, Any]) -> str:
    """What made a page."""
    lines = [f"Scale <b>{scale}</b> · seed <b>{seed}</b> · infantlib <b>{infantlib.__version__}</b>"]
    if scale == "quick":
        lines.append(f'<b class="too-small">{TOO_SMALL}</b>')
    if changed:
        marks = (f"<mark>{escape(name)} = {escape(setting_text(value))}</mark>" for name, value in changed.items())
        lines.append(f"Changed from the defaults: {', '.join(marks)}")
    return f'<p class="stamp {_TEXT_ONLY}">{"<br>".join(lines)}</p>'


def restamped(html: str) -> str:
    """A stamp that also tells of reuse. Any other output comes back as it was."""
    is_fresh_stamp = html.startswith('<p class="stamp') and REUSED not in html
    return f"{html.removesuffix('</p>')}<br>{REUSED}</p>" if is_fresh_stamp else html


def settings(studies: Iterable[Study]) -> str:
    """Every setting of some studies, folded away."""
    parts = []
    for study in studies:
        rows = [
            (name, setting_text(getattr(study, name)), field.description)
            for name, field in type(study).model_fields.items()
            if name not in ("scale", "scheduler")
        ]
        parts.append(f"<p><code>{escape(study.name)}</code></p>")
        parts.append(table(pd.DataFrame(rows, columns=["Parameter", "Value", "Meaning"])))
    return f'<details class="settings"><summary>All settings</summary>{"".join(parts)}</details>' if parts else ""


def setting_text(value: Any) -> str:
    """A setting's value as one would write it in a parameter file."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(setting_text, value))}]"
    if isinstance(value, float):
        return f"{value:.8g}"
    return repr(value) if isinstance(value, Settings) else str(value)


def _scrolling(headings: Iterable[str], rows: str, kind: str = "") -> str:
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
    return (
        f'<div class="results {kind} {_TEXT_ONLY}" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"
    )


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """Headings as plain text, and an index that means something as columns."""
    headings = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
    flat = frame.set_axis(headings, axis=1)
    if not any(frame.index.names) and pd.api.types.is_integer_dtype(frame.index):
        return flat.reset_index(drop=True)
    return flat.reset_index(names=[str(name or "") for name in frame.index.names], allow_duplicates=True)


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return f"<td>{'yes' if value else 'no'}</td>"
    if isinstance(value, float | np.floating):
        return f'<td class="number">{number(float(value))}</td>'
    if isinstance(value, Estimate | int | np.integer):
        return f'<td class="number">{value}</td>'
    return f"<td>{'' if value is None or value is pd.NA else escape(str(value))}</td>"
