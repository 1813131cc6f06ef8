"""The room that a run lived in. Runs keep no positions, so it is made again from their settings and checked."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from infantlib.attention.behaviours import Chasing, Mimicry, Noise, Peekaboo, Periodic, Reaching, Static
from infantlib.attention.room import FACING, Change, Cue, ProlongedRoom, Room
from infantlib.attention.validation import STARE_STEPS
from infantlib.attention.world import Stage
from infantlib.settings import SettingError, Settings, as_json

_BEHAVIOURS = (Static, Periodic, Noise, Reaching, Chasing, Peekaboo, Mimicry)
ROOM_CLASSES: dict[str, type[Settings]] = {
    kind.__name__: kind for kind in (Room, ProlongedRoom, Change, Cue, *_BEHAVIOURS)
}
_ADVICE = "Give the room that it lived in as room=."


def room_of(run: xr.Dataset, room: Room | None = None) -> Room:
    """The room of one run, such as ``runs.sel(agent=0)``. A ``room`` that is given is refused unless it is that one."""
    if not {"settings", "identity"} <= set(run.coords) or "seed" not in run.attrs:
        raise SettingError("These runs do not record their settings, identity and seed, so their room is unknown.")
    who, settings = f"Run {run['agent'].item()}", json.loads(run["settings"].item())
    if not np.array_equal(run["step"], np.arange(run.sizes["step"])):
        raise SettingError(f"{who} lacks some of its earlier steps, and its room depends on all of them.")
    try:
        room = room or rebuilt(settings["room"], ROOM_CLASSES)
    except KeyError as error:
        raise SettingError(
            f"{who} met {error.args[0]}, which is not one of the library's behaviours. {_ADVICE}"
        ) from None
    if json.loads(as_json(room)) != settings["room"]:
        raise SettingError(f"{who} lived in a room with other settings. {_ADVICE}")
    if "example_true" in run and not _moves_as_recorded(run, room):
        raise SettingError(f"{who} saw other movements than this room makes with seed {run.attrs['seed']}. {_ADVICE}")
    return room


def rebuilt(described: Any, classes: Mapping[str, type[Settings]]) -> Any:
    """The inverse of :func:`infantlib.settings.describe`. Any class but these raises KeyError."""
    if isinstance(described, list):
        return tuple(rebuilt(each, classes) for each in described)
    if not isinstance(described, dict):
        return described
    fields = {name: rebuilt(value, classes) for name, value in described.items() if name != "class"}
    return classes[described["class"]](**fields) if "class" in described else fields


def _moves_as_recorded(run: xr.Dataset, room: Room) -> bool:
    """Whether the room passes through the run's validation examples. Settings cannot show that code has changed."""
    room = room.final()
    quadrant = max(place for place, each in enumerate(room.behaviours) if each.stimulus == "animate")
    stage = Stage([room], STARE_STEPS, run.attrs["seed"], [run["identity"].item()], "validation")
    stage.show(np.full((1, STARE_STEPS), FACING[quadrant]))
    recorded = run["example_true"].values[run["example_seen"].values] @ [1, 1j]
    return bool((abs(recorded[:, None] - stage.positions[0, :, quadrant].ravel()).min(1) < 1e-4).all())
