"""Tables and downloads as HTML, with all text escaped."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from infantlib.statistics import Estimate, number
from infantlib.text import to_csv

LONGEST = 200
"""Rows shown on a page. The download has them all."""
TEXT_ONLY = "tex2jax_ignore mathjax_ignore"
"""The classes that keep MathJax out of an element."""


def data_uri(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def link(file: str, content: bytes, kind: str) -> str:
    """A link that holds a file."""
    return f'<a download="{escape(file)}" href="{data_uri(content, kind)}">{escape(file)}</a>'


def csv_link(frame: pd.DataFrame, name: str) -> str:
    """A link that holds a table's unrounded numbers, each estimate as three columns."""
    columns = []
    for heading, column in _flat(frame).items():
        if column.dtype == object and any(isinstance(value, Estimate) for value in column):
            columns.append(column.map(lambda x: x.value if isinstance(x, Estimate) else x))
            for end in ("low", "high"):
                ends = [getattr(x, end) if isinstance(x, Estimate) else np.nan for x in column]
                columns.append(pd.Series(ends, name=f"{heading} {end}"))
        else:
            columns.append(column)
    return link(f"{name}.csv", to_csv(pd.concat(columns, axis=1) if columns else frame).encode(), "text/csv")


def downloads(links: Iterable[str]) -> str:
    return f'<p class="numbers">Download {" · ".join(links)}</p>'


def table(frame: pd.DataFrame) -> str:
    """A table for a reader, with numbers rounded."""
    shown = _flat(frame).head(LONGEST)
    rows = "".join(f"<tr>{''.join(map(cell, row))}</tr>\n" for row in shown.itertuples(index=False))
    more = f"<p>The first {LONGEST} of {len(frame):,} rows.</p>" if len(frame) > LONGEST else ""
    return scrolling(shown.columns, rows, "long" if len(shown) > 30 else "") + more


def scrolling(headings: Iterable[str], rows: str, kind: str = "") -> str:
    """Rows of HTML under their headings, in a box that scrolls if it must."""
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
    return (
        f'<div class="results {kind} {TEXT_ONLY}" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"
    )


def cell(value: Any) -> str:
    """One value. An estimate's interval goes under it where the column is narrow."""
    if isinstance(value, bool | np.bool_):
        return f"<td>{'yes' if value else 'no'}</td>"
    if isinstance(value, Estimate):
        middle, bracket, interval = str(value).partition("[")
        return f'<td class="estimate">{middle}<span>{bracket}{interval}</span></td>'
    if isinstance(value, float | int | np.number):
        return f'<td class="number">{number(float(value))}</td>'
    return f"<td>{'' if value is None or value is pd.NA else escape(str(value))}</td>"


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """Headings as plain text, and an index that means something as columns."""
    headings = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
    flat = frame.set_axis(headings, axis=1)
    if not any(frame.index.names) and pd.api.types.is_integer_dtype(frame.index):
        return flat.reset_index(drop=True)
    return flat.reset_index(names=[str(name or "") for name in frame.index.names], allow_duplicates=True)
