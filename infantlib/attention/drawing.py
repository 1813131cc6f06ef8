"""The room from above: one view for the Gymnasium environment and for animations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle, Wedge

from infantlib import style
from infantlib.attention.behaviours import MOST_AGENTS, Behaviour
from infantlib.attention.looks import NEITHER, QUADRANTS
from infantlib.attention.room import CENTRE_DEGREES, GAZE, HEADING_DEGREES, Room
from infantlib.attention.world import Stage
from infantlib.settings import SettingError

_CENTRES = 1.95 * np.exp(1j * np.radians(CENTRE_DEGREES))  # where each quadrant is drawn
_WALL, _EDGE = 2.6, 3.0
_LIT_DEGREES = 42  # either side of a quadrant's centre: enough to hold all of it, since all of it is seen at once
_TRAIL = 6  # steps
_LIT: dict[str, Any] = {"color": "#F0E442", "alpha": 0.35, "linewidth": 0}
_OBJECT: dict[str, Any] = {"marker": "s", "markersize": 5, "color": "0.45", "linestyle": ""}
_HEADING: dict[str, Any] = {"color": "black", "linewidth": 1.5, "marker": "o", "markevery": [0]}
_MARKERS = {"runner": "^", "chaser": "X", "actor": "D", "imitator": "P"}
_SECOND_COLOUR = "#D55E00"


@dataclass(frozen=True)
class Scene:
    """A life to draw. ``seed`` and ``identity`` name the room's random streams, and ``headings`` start at birth."""

    title: str
    room: Room
    seed: int
    identity: str
    headings: np.ndarray
    steps: int | None = None
    """The length of the whole life, if the headings stop short of it."""

    def stage(self) -> Stage:
        stage = Stage([self.room], self.steps or len(self.headings), self.seed, [self.identity])
        stage.show(np.asarray(self.headings)[None])
        return stage


class View:
    """Draws one room on some axes. The quadrant in view is lit, and an agent is faint unless the observer sees it."""

    def __init__(self, axes: Axes, room: Room, stage: Stage, *, named: bool = True) -> None:
        self._room, self._stage = room, stage
        axes.set(xlim=(-_EDGE, _EDGE), ylim=(-_EDGE, _EDGE), aspect="equal")
        axes.set_axis_off()
        self._lit = axes.add_patch(Wedge((0, 0), math.hypot(_WALL, _WALL), 0, 0, **_LIT))
        self._lit.set_clip_path(Rectangle((-_WALL, -_WALL), 2 * _WALL, 2 * _WALL, transform=axes.transData))
        self._names = []
        for centre in _CENTRES:
            axes.add_patch(Rectangle((centre.real - 1.1, centre.imag - 1.1), 2.2, 2.2, fill=False, color="0.75"))
            y = math.copysign(2.8, centre.imag)
            self._names.append(axes.text(centre.real, y, "", ha="center", va="center", size=9, visible=named))
        self._slots = list(np.ndindex(QUADRANTS, MOST_AGENTS))
        self._trails = [axes.plot([], [], linewidth=0.8, alpha=0.5)[0] for _ in self._slots]
        self._agents = [axes.plot([], [], zorder=3, gid="agent")[0] for _ in self._slots]
        (self._objects,), (self._heading,) = axes.plot([], [], **_OBJECT), axes.plot([0, 0], [0, 0], **_HEADING)

    def show(self, step: int, heading: int) -> None:
        present, in_view = self._room.at(step), GAZE[heading]
        for name, behaviour in zip(self._names, present, strict=True):
            name.set_text(style.label(behaviour.name.split()[0]).capitalize())
        for (quadrant, agent), trail, dot in zip(self._slots, self._trails, self._agents, strict=True):
            path = self._stage.positions[0, max(0, step - _TRAIL) : step + 1, quadrant, agent] + _CENTRES[quadrant]
            there, look = agent < len(present[quadrant].scored), _look(present[quadrant], agent)
            seen = quadrant == in_view and self._stage.exposed[0, step, quadrant, agent]
            trail.set(data=(path.real, path.imag), color=look["color"], visible=there)
            dot.set(data=(path.real[-1:], path.imag[-1:]), alpha=1 if seen else 0.3, visible=there, **look)
        objects = self._stage.objects[0, step]
        objects = (objects + _CENTRES[:, None])[objects != 0]
        self._objects.set_data(objects.real, objects.imag)
        nose, centre = 0.8 * np.exp(1j * np.radians(HEADING_DEGREES[heading])), CENTRE_DEGREES[in_view]
        self._heading.set_data([0, nose.real], [0, nose.imag])
        self._lit.set(theta1=centre - _LIT_DEGREES, theta2=centre + _LIT_DEGREES, visible=in_view != NEITHER)


def frame(room: Room, stage: Stage, step: int, heading: int) -> np.ndarray:
    """One step as an RGB image."""
    canvas = FigureCanvasAgg(Figure((3.2, 3.2), dpi=100, constrained_layout=False))
    View(canvas.figure.add_axes((0, 0, 1, 1)), room, stage).show(step, heading)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]


def animate(scenes: Sequence[Scene], start: int, frames: int, *, named: bool = True) -> FuncAnimation:
    """Lives side by side, a frame for each step from ``start``. ``named`` writes each quadrant's behaviour."""
    if not scenes or frames < 1:
        raise SettingError("There is nothing to draw. Allowed: at least one life, and at least one frame.")
    if not 0 <= start < (life := min(len(scene.headings) for scene in scenes)):
        raise SettingError(f"start = {start}. Allowed: 0 to {life - 1}.")
    steps, columns = range(start, min(start + frames, life)), 2 if len(scenes) == 4 else min(len(scenes), 3)
    rows, side = math.ceil(len(scenes) / columns), min(style.WIDTH / columns, 2.7)
    size = (max(side * columns, 4), 1.1 * side * rows + 0.5)
    figure, axes = style.subplots(rows, columns, figsize=size, squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    views = []
    for ax, scene in zip(axes.flat, scenes, strict=False):
        views.append(View(ax, scene.room, scene.stage(), named=named))
        ax.set_ylim(top=_EDGE + 0.6)  # the layout would cut a title off axes of fixed aspect
        ax.text(0, _EDGE + 0.3, style.label(scene.title), ha="center", va="center", weight="bold")
    key = {"Observer": Line2D([], [], **_HEADING), "In view": Patch(**_LIT), "Object": Line2D([], [], **_OBJECT)}
    for behaviour in (each for scene in scenes for step in steps for each in scene.room.at(step)):
        for agent, role in enumerate(behaviour.roles if len(behaviour.scored) > 1 else ()):
            key[style.label(role).capitalize()] = Line2D([], [], **_look(behaviour, agent))
    figure.legend(key.values(), key, loc="outside lower center", ncols=min(columns + 2, 4))

    def show(step: int) -> list:
        for view, scene in zip(views, scenes, strict=True):
            view.show(step, int(scene.headings[step]))
        return []

    return FuncAnimation(figure, show, frames=steps, interval=160)


def _look(behaviour: Behaviour, agent: int) -> dict[str, Any]:
    colour = _SECOND_COLOUR if agent else style.colour(behaviour.stimulus)
    return {"color": colour, "marker": _MARKERS.get(behaviour.roles[agent], "o"), "markersize": 7, "linestyle": ""}
