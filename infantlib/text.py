"""Keeping a user's text as text, in a page, a figure or a spreadsheet."""

import re

import pandas as pd


def escape_markdown(text: object) -> str:
    """Text to put inside a MyST sentence, where it cannot become markup, HTML or a formula."""
    return re.sub(r"[\\`*_{}\[\]<>#|$&~%:]", r"\\\g<0>", " ".join(str(text).split()))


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
