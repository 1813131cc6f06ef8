"""One colour-blind-safe look for every figure, and one colour for each age, condition and signal."""

import warnings
from collections.abc import Hashable, Iterable
from functools import cache
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.figure import Figure

from infantlib.text import escape_mathtext, title

WIDTH = 8.0
"""Inches. A figure of this width fills the book's column, with its text at reading size."""

# Okabe and Ito's colours, then Paul Tol's.
_BLUE, _ORANGE, _GREEN, _RED, _PINK, _SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
_INDIGO, _WINE, _OLIVE, _TEAL, _PURPLE, _SAND = "#332288", "#882255", "#999933", "#44AA99", "#AA4499", "#DDCC77"
_GREY, _BLACK = "#8C8C8C", "#222222"
_SPARE = (_INDIGO, _TEAL, _WINE, _OLIVE, _PURPLE, _SAND, _SKY, _ORANGE, _GREEN, _RED, _PINK, _BLUE)

_KNOWN: dict[Hashable, str] = {
    "0mo": _ORANGE,
    "2mo": _BLUE,
    "analog": _GREEN,
    "non-analog": _PINK,
    "baseline": _GREY,
    "gamma-progress": _BLUE,
    "delta-progress": _SKY,
    "rnd": _GREEN,
    "disagreement": _ORANGE,
    "adversarial": _RED,
    "random": _GREY,
    "static": _SAND,
    "periodic": _TEAL,
    "noise": _PINK,
    "animate": _INDIGO,
    "published": _BLACK,
    "ours": _BLUE,
}


@cache
def use() -> None:
    """Make this style matplotlib's default."""
    warnings.filterwarnings("ignore", "The figure layout has changed to tight")  # seaborn's grids lay themselves out
    sns.set_theme(
        style="ticks",
        palette=[_BLUE, _ORANGE, _GREEN, _RED, _PINK, _SKY, _INDIGO, _OLIVE],
        font="DejaVu Sans",
        font_scale=0.85,
        rc={
            "axes.linewidth": 0.8,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.use": True,
            "figure.figsize": (WIDTH, 3.6),
            "legend.frameon": False,
            "xtick.major.size": 3.5,
            "xtick.major.width": 0.8,
            "ytick.major.size": 3.5,
            "ytick.major.width": 0.8,
        },
    )


def subplots(*shape: int, **options: Any) -> tuple[Figure, Any]:
    """``matplotlib.pyplot.subplots``, in this style."""
    use()
    return plt.subplots(*shape, **options)


def palette[Name: Hashable](names: Iterable[Name]) -> dict[Name, str]:
    """Each name's colour. A name without a fixed one gets a spare that the others do not use."""
    distinct = list(dict.fromkeys(names))
    taken = {_KNOWN[name] for name in distinct if name in _KNOWN}
    spare = cycle([shade for shade in _SPARE if shade not in taken] or _SPARE)
    return {name: _KNOWN[name] if name in _KNOWN else next(spare) for name in distinct}


def colour(name: Hashable) -> str:
    """One name's colour. Use :func:`palette` to tell apart several names that have no fixed one."""
    return palette([name])[name]


def label(name: Hashable) -> str:
    """A name as a figure shows it, such as "γ-Progress". Any other text is shown as it is, never as a formula."""
    return escape_mathtext(title(name))
