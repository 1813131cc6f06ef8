"""Names for readers, and keeping a user's text as text in a figure or a spreadsheet."""

from collections.abc import Hashable

import pandas as pd

_TITLES: dict[Hashable, str] = {
    "0mo": "Newborns",
    "2mo": "Two-month-olds",
    "analog": "Analog",
    "non-analog": "Non-analog",
    "baseline": "Baseline",
    "gamma-progress": "γ-Progress",
    "delta-progress": "δ-Progress",
    "rnd": "RND",
    "disagreement": "Disagreement",
    "adversarial": "Adversarial",
    "random": "Random",
    "static": "Static",
    "periodic": "Periodic",
    "noise": "Noise",
    "animate": "Animate",
    "published": "Published",
    "ours": "Ours",
}


def title(name: Hashable) -> str:
    """A name as a reader meets it, such as "γ-Progress". Any other text comes back as it is."""
    return _TITLES.get(name, str(name))


def escape_mathtext(text: object) -> str:
    """Text for a matplotlib label, where two dollar signs would start a formula."""
    return str(text).replace("$", r"\$")


def to_csv(frame: pd.DataFrame) -> str:
    """A table as CSV, without its index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    inert = frame.rename(columns=_inert)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            inert.isetitem(position, frame.iloc[:, position].astype(object).map(_inert).array)
    return inert.to_csv(index=False, lineterminator="\n")


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
