"""A replay shows the room that a run lived in, or nothing."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.patches import Wedge

from infantlib.attention import behaviours, drawing, plots
from infantlib.attention.behaviours import ANIMATE, Chasing, Mimicry, Peekaboo, Script
from infantlib.attention.life import LIFE
from infantlib.attention.observer import Observer
from infantlib.attention.rebuilding import room_of
from infantlib.attention.room import HEADINGS, IN_VIEW, Change, Cue, Room
from infantlib.attention.signals import Random
from infantlib.attention.world import Stage
from infantlib.running.chunks import Cohort
from infantlib.running.runner import run
from infantlib.settings import SettingError


class Sways(behaviours.Behaviour):
    def script(self, random, steps):
        return Script(np.sin(random.uniform() + np.arange(2 * steps)).reshape(steps, 1, 2))


CHANGING = Room.mixture(Peekaboo()).replace(
    changes=[Change(step=20, quadrant=3, behaviour=Chasing(speed=0.1))], cues=[Cue(start=0, stop=40, quadrant=3)]
)
NAMESAKE = type("Reaching", (behaviours.Reaching,), {"script": Sways.script, "__module__": __name__})
ROOMS = [CHANGING, Room.mixture(Sways()), Room.mixture(NAMESAKE())]


@pytest.fixture(scope="module")
def lived():
    """Runs in those rooms, and the positions that their observers were really shown."""
    stages = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("infantlib.attention.life.Stage", lambda *given: stages.append(Stage(*given)) or stages[-1])
        observers = [Observer(room=room, signals=(Random(),), steps=400) for room in ROOMS]
        runs = run(LIFE, [Cohort(each, 1, {"arm": f"arm {i}"}, "f", 4) for i, each in enumerate(observers)], seed=7)
    yield runs, stages[0].positions
    plt.close("all")


def dots(axes):
    return [line for line in axes.lines if line.get_gid() == "agent" and line.get_visible()]


@pytest.mark.parametrize(("agent", "step", "room"), [(0, 15, None), (0, 399, None), (1, 30, ROOMS[1])])
def test_a_replay_puts_everyone_where_they_were(lived, agent, step, room):
    runs, positions = lived
    animation = plots.replay(runs, agent, step, frames=1, room=room)
    figure = plt.gcf()
    assert animation.to_jshtml()
    true = positions[agent, step]
    drawn = [complex(*dot.get_xydata()[0]) for dot in dots(figure.axes[0])]
    np.testing.assert_allclose(drawn, (true + drawing._CENTRES[:, None])[true != 0], atol=1e-6)


def test_no_other_room_is_shown(lived):
    runs, _ = lived
    first = runs.sel(agent=0)
    assert room_of(first) == CHANGING
    refusals = {
        "met Sways.*room=": (runs.sel(agent=1), None),
        "other settings": (first, CHANGING.final()),
        "other movements.*seed 7": (runs.sel(agent=2), None),
        "other movements.*seed 8": (first.assign_attrs(seed=8), None),
        "lacks some of its earlier steps": (first.isel(step=slice(100, None)), None),
        "do not record": (first.drop_vars("identity"), None),
    }
    for message, arguments in refusals.items():
        with pytest.raises(SettingError, match=message):
            room_of(*arguments)
    with pytest.raises(SettingError, match="start = 400"):
        plots.replay(runs, 0, start=400)


@pytest.mark.parametrize("name", [name for name in ANIMATE if "stochastic" in name])
def test_whoever_is_seen_is_solid_and_inside_the_wedge(name):
    room, headings = Room.mixture(ANIMATE[name]), np.arange(120) % HEADINGS
    stage, (_, axes) = drawing.Scene("", room, 0, "me", headings).stage(), plt.subplots()
    view = drawing.View(axes, room, stage)
    (wedge,) = (patch for patch in axes.patches if isinstance(patch, Wedge))
    for step, heading in enumerate(headings):
        view.show(step, heading)
        solid = [dot.get_xydata()[0] for dot in dots(axes) if dot.get_alpha() == 1]
        assert len(solid) == stage.exposed[0, step, IN_VIEW[heading]].sum()
        assert wedge.get_visible() == IN_VIEW[heading].any()
        assert all(wedge.get_path().contains_point(xy) for xy in solid)
    plt.close()


def test_the_legend_tells_a_pairs_roles_apart():
    scenes = [drawing.Scene("", Room.mixture(each), 0, "", np.zeros(2, int)) for each in (Chasing(), Mimicry())]
    animation = drawing.animate(scenes, 0, 1)
    figure = plt.gcf()
    assert animation.to_jshtml()
    (legend,) = figure.legends
    markers = {text.get_text(): mark for text, mark in zip(legend.texts, legend.legend_handles, strict=True)}
    drawn = [dot.get_marker() for axes in figure.axes for dot in dots(axes)[-2:]]
    assert drawn == [markers[role].get_marker() for role in ("Runner", "Chaser", "Actor", "Imitator")]
    assert len(set(drawn)) == 4
    plt.close()
