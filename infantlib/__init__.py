"""Batched simulations of how infants learn to explore."""

from importlib import import_module
from importlib.metadata import version
from typing import Any

import gymnasium

from infantlib.running import live_edits as _live_edits

_live_edits.watch()

__version__ = version("infantlib")

gymnasium.register("infantlib/Pacifier-v0", entry_point="infantlib.pacifier.environment:PacifierEnv")
gymnasium.register("infantlib/Room-v0", entry_point="infantlib.attention.environment:RoomEnv")

# Imported on first use, so that a worker process does not pay for them.
_HOMES = {
    "fit_pressure": "infantlib.fitting.fit",
    "read_gaze": "infantlib.recordings.gaze",
    "read_pressure": "infantlib.recordings.pressure",
    "load": "infantlib.storage",
    "save": "infantlib.storage",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'infantlib' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
