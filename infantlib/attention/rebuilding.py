"""The room that a run lived in. Runs keep no positions, so it is made again from their settings and checked."""

import json
from typing import Any

import numpy as np
import xarray as xr

from infantlib.attention.behaviours import Chasing, Mimicry, Noise, Peekaboo, Periodic, Reaching, Static
from infantlib.attention.room import FACING, Change, Cue, Room
from infantlib.attention.validation import STARE_STEPS
from infantlib.attention.world import Stage
from infantlib.settings import SettingError, as_json

_KNOWN = {
    kind.__name__: kind for kind in (Room, Change, Cue, Static, Periodic, Noise, Reaching, Chasing, Peekaboo, Mimicry)
}
_ADVICE = "Give the room that it lived in as room=."


def room_of(run: xr.Dataset, room: Room | None = None) -> Room:
    """The room of one run, such as ``runs.sel(agent=0)``. A ``room`` that is given is refused unless it is that one."""
    if not {"settings", "identity"} <= set(run.coords) or "seed" not in run.attrs:
        raise SettingError("These runs do not record their settings, identity and seed, so their room is unknown.")
    who, settings = f"Run {run['agent'].item()}", json.loads(run["settings"].item())
    if not np.array_equal(run["step"], np.arange(settings["steps"])):
        raise SettingError(f"{who} lacks some of its {settings['steps']} steps, and its room depends on all of them.")
    room = room or _rebuilt(settings["room"], who)
    if json.loads(as_json(room)) != settings["room"]:
        raise SettingError(f"{who} lived in a room with other settings. {_ADVICE}")
    if "example_true" in run and not _moves_as_recorded(run, room):
        raise SettingError(f"{who} saw other movements than this room makes with seed {run.attrs['seed']}. {_ADVICE}")
    return room


def _rebuilt(described: Any, who: str) -> Any:
    if isinstance(described, list):
        return tuple(_rebuilt(each, who) for each in described)
    if not isinstance(described, dict):
        return described
    if (kind := described["class"]) not in _KNOWN:
        raise SettingError(f"{who} met {kind}, which is not one of the library's behaviours. {_ADVICE}")
    return _KNOWN[kind](**{name: _rebuilt(value, who) for name, value in described.items() if name != "class"})


def _moves_as_recorded(run: xr.Dataset, room: Room) -> bool:
    """Whether the room passes through the run's validation examples. Settings cannot show that code has changed."""
    room = room.final()
    quadrant = max(place for place, each in enumerate(room.behaviours) if each.stimulus == "animate")
    stage = Stage([room], STARE_STEPS, run.attrs["seed"], [run["identity"].item()], "validation")
    stage.show(np.full((1, STARE_STEPS), FACING[quadrant]))
    recorded = run["example_true"].values[run["example_seen"].values] @ [1, 1j]
    return bool((abs(recorded[:, None] - stage.positions[0, :, quadrant].ravel()).min(1) < 1e-4).all())
