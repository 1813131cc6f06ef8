"""Boxes and arrows."""

from collections.abc import Mapping, Sequence

from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from infantlib import style

Box = tuple[float, float, str]  # x and y in [0, 1], and the name whose colour it takes


def flow(boxes: Mapping[str, Box], arrows: Sequence[tuple[int, int, str]], height: float) -> Figure:
    """Labelled boxes, and labelled arrows between them by their places in ``boxes``."""
    figure, axes = style.subplots(figsize=(style.WIDTH, height))
    axes.set_axis_off()
    drawn = []
    for text, (x, y, name) in boxes.items():
        colour = style.colour(name)
        box = {"boxstyle": "round,pad=0.5", "facecolor": to_rgba(colour, 0.15), "edgecolor": colour}
        drawn.append(axes.text(x, y, text, ha="center", va="center", size=9, bbox=box))
    for start, end, text in arrows:
        first, second = drawn[start], drawn[end]
        ends = {"patchA": first.get_bbox_patch(), "patchB": second.get_bbox_patch(), "shrinkA": 3, "shrinkB": 3}
        (x0, y0), (x1, y1) = first.get_position(), second.get_position()
        axes.annotate("", (x1, y1), (x0, y0), arrowprops={"arrowstyle": "-|>", "color": "0.25", **ends}, zorder=4)
        beside, anchor = ((5, 0), ("left", "center")) if x0 == x1 else ((0, 4), ("center", "bottom"))
        middle = ((x0 + x1) / 2, (y0 + y1) / 2)
        axes.annotate(
            text, middle, beside, textcoords="offset points", ha=anchor[0], va=anchor[1], size=8, color="0.25"
        )
    return figure
