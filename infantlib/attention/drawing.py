"""The room from above: one view for the Gymnasium environment and for the book's animations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle, Wedge

from infantlib import style
from infantlib.attention.room import CENTRE_DEGREES, HEADING_DEGREES, IN_VIEW, VIEW_DEGREES, Room
from infantlib.attention.world import Stage

_CENTRES = 1.95 * np.exp(1j * np.radians(CENTRE_DEGREES))  # where each quadrant is drawn
_EDGE = 2.85
_TRAIL = 6  # steps


@dataclass(frozen=True)
class Scene:
    """A life to replay. A run's ``identity`` is ``f"{family}/{replicate}"``, and ``headings`` is all of its own."""

    title: str
    room: Room
    seed: int
    identity: str
    headings: np.ndarray

    def stage(self) -> Stage:
        stage = Stage([self.room], len(self.headings), self.seed, [self.identity])
        stage.show(np.asarray(self.headings)[None])
        return stage


class View:
    """Draws one room on some axes. An agent is solid while the observer sees it, and faint otherwise."""

    def __init__(self, axes: Axes, room: Room, stage: Stage, step: int = 0, *, named: bool = True) -> None:
        self._stage = stage
        axes.set(xlim=(-_EDGE, _EDGE), ylim=(-_EDGE, _EDGE), aspect="equal")
        axes.set_axis_off()
        self._gaze = axes.add_patch(Wedge((0, 0), _EDGE, 0, 0, color="#F0E442", alpha=0.35, linewidth=0))
        self._slots, colours = [], []
        for quadrant, centre in enumerate(_CENTRES):
            behaviour = [each for start, each in room.schedule(quadrant) if start <= step][-1]
            axes.add_patch(Rectangle((centre.real - 1.1, centre.imag - 1.1), 2.2, 2.2, fill=False, color="0.75"))
            if named:
                name, y = style.label(behaviour.name.split()[0]).capitalize(), math.copysign(2.68, centre.imag)
                axes.text(centre.real, y, name, ha="center", va="center", size=8)
            self._slots += [(quadrant, agent) for agent in range(len(behaviour.scored))]
            colours += [style.colour(behaviour.stimulus), "#56B4E9"][: len(behaviour.scored)]
        self._colours = np.array([to_rgba(colour) for colour in colours])
        self._trails = [axes.plot([], [], color=colour, linewidth=0.8, alpha=0.5)[0] for colour in colours]
        self._objects = axes.scatter([], [], marker="s", s=22, color="0.45")
        self._agents = axes.scatter([], [], s=45, zorder=3)
        axes.plot(0, 0, "o", color="black", markersize=6)

    def show(self, step: int, heading: int) -> None:
        quadrants, agents = np.transpose(self._slots)
        paths = (
            self._stage.positions[0, max(0, step - _TRAIL) : step + 1, quadrants, agents] + _CENTRES[quadrants, None]
        )
        for trail, path in zip(self._trails, paths, strict=True):
            trail.set_data(path.real, path.imag)
        seen = self._stage.exposed[0, step, quadrants, agents] & IN_VIEW[heading, quadrants]
        self._colours[:, 3] = np.where(seen, 1, 0.3)
        self._agents.set(offsets=np.c_[paths[:, -1].real, paths[:, -1].imag], color=self._colours)
        objects = self._stage.objects[0, step]
        objects = (objects + _CENTRES[:, None])[objects != 0]
        self._objects.set_offsets(np.c_[objects.real, objects.imag])
        self._gaze.set(theta1=HEADING_DEGREES[heading] - VIEW_DEGREES, theta2=HEADING_DEGREES[heading] + VIEW_DEGREES)


def frame(room: Room, stage: Stage, step: int, heading: int) -> np.ndarray:
    """One step as an RGB image."""
    canvas = FigureCanvasAgg(Figure((3.2, 3.2), dpi=100, constrained_layout=False))
    View(canvas.figure.add_axes((0, 0, 1, 1)), room, stage, step).show(step, heading)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]


def animate(scenes: Sequence[Scene], start: int, frames: int, *, named: bool = True) -> style.Chart:
    """Lives side by side, a frame for each step from ``start``."""
    columns = min(len(scenes), 4)
    rows, side = math.ceil(len(scenes) / columns), min(style.WIDTH / columns, 3.4)
    figure, axes = style.subplots(rows, columns, figsize=(side * columns, (side + 0.25) * rows), squeeze=False)
    steps = range(start, min(start + frames, len(scenes[0].headings)))
    views, tables = [], []
    for ax in axes.flat:
        ax.set_axis_off()
    for ax, scene in zip(axes.flat, scenes, strict=False):
        stage = scene.stage()
        views.append(View(ax, scene.room, stage, start, named=named))
        ax.set_title(scene.title, size=9)
        table = {"scene": scene.title, "step": steps, "heading_degrees": HEADING_DEGREES[scene.headings[steps]]}
        for quadrant, agent in np.argwhere(stage.exposed[0, steps].any(0)):
            path = stage.positions[0, steps, quadrant, agent]
            table |= {f"x_{quadrant}_{agent}": path.real, f"y_{quadrant}_{agent}": path.imag}
        tables.append(pd.DataFrame(table))

    def show(step: int) -> list:
        for view, scene in zip(views, scenes, strict=True):
            view.show(step, int(scene.headings[step]))
        return []

    return style.Chart(FuncAnimation(figure, show, frames=steps, interval=160), pd.concat(tables))
