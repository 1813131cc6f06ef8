"""What made a page: its scale, its seed, and every setting."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd

import infantlib
from infantbook.pages.cells import UNLISTED
from infantbook.pages.tables import TEXT_ONLY, table
from infantbook.parameters import PRIVATE, setting_text
from infantlib.study import Scaled

SKETCH = "This is the quick scale: the slow studies are cut short, so take their results as a sketch."
REUSED = "Runs from an earlier build were reused."


def stamp(scale: str, seed: int, changed: Mapping[str, Any]) -> str:
    """The lines at the top of every page."""
    lines = [f"Scale <b>{scale}</b> · seed <b>{seed}</b> · infantlib <b>{infantlib.__version__}</b>"]
    if scale == "quick":
        lines.append(f'<b class="sketch">{SKETCH}</b>')
    if changed:
        marks = (f"<mark>{escape(name)} = {escape(setting_text(value))}</mark>" for name, value in changed.items())
        lines.append(f"Changed from the defaults: {', '.join(marks)}")
    return f'<p class="stamp {TEXT_ONLY}">{"<br>".join(lines)}</p>'


def restamped(html: str) -> str:
    """A stamp that also tells of reuse. Any other output comes back as it was."""
    is_fresh_stamp = html.startswith('<p class="stamp') and REUSED not in html
    return f"{html.removesuffix('</p>')}<br>{REUSED}</p>" if is_fresh_stamp else html


def settings(studies: Iterable[Scaled]) -> str:
    """Every setting of some studies, folded away."""
    parts = []
    for study in studies:
        rows = [
            (name, setting_text(getattr(study, name)), field.description)
            for name, field in type(study).model_fields.items()
            if name not in ("scale", *UNLISTED, *PRIVATE)
        ]
        parts.append(f"<p><code>{escape(study.name)}</code></p>")
        parts.append(table(pd.DataFrame(rows, columns=["Parameter", "Value", "Meaning"])))
    return f'<details class="settings"><summary>All settings</summary>{"".join(parts)}</details>'
