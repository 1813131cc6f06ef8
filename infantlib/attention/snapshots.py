"""What an observer has become, as named arrays: enough to go on exactly where it stopped.

What it saw is not among them. That is played again, from its room and its headings, and checked.
The names are part of the format of :mod:`infantlib.attention.archive`.
"""

import hashlib
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from infantlib._batched.layout import Layout
from infantlib._batched.optimiser import Adam
from infantlib._batched.streams import Streams
from infantlib.attention.controller import RECENT, Controller
from infantlib.attention.life import Life
from infantlib.attention.world_model import WorldModel
from infantlib.settings import SettingError, Settings

Swap = Callable[[str, np.ndarray], np.ndarray]
"""Gets a name and an array with a row for each observer, and returns the array to go on with."""

_CHANGING = {
    WorldModel: ("weights", "updates", "_optimiser", "_streams"),
    Controller: ("weights", "target", "_optimiser", "_exploring", "_replaying"),
    Adam: ("_first", "_second", "_steps"),
}
_GIVEN_TO_A_SIGNAL = ("signals", "model", "experience", "streams", "new_model")
_SIGNALS_OWN = r"signal_.*(?<!\.uniform)(?<!\.normal)"  # a stream's draws in hand may vary in number
_SIGHT_TOLERANCE = 1e-4  # another machine's rounding moves the mean observation by far less
_RULE = "A signal can be kept if start() makes all that it keeps: numbers, or arrays whose first axis is the observers."


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One observer's arrays."""

    arrays: Mapping[str, np.ndarray]

    @property
    def age(self) -> int:
        return len(self.arrays["headings"])

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name, array in sorted(self.arrays.items()):
            digest.update(name.encode() + array.tobytes())
        return digest.hexdigest()


def take(life: Life) -> list[Snapshot]:
    """A snapshot of each observer."""
    arrays = {"steps_seen": np.full(len(life.chunk), life.stage.steps), "mean_sight": _mean_sight(life)}
    _exchange_life(life, arrays.setdefault)
    return [Snapshot({name: np.array(rows[i]) for name, rows in arrays.items()}) for i in range(len(life.chunk))]


def restore(life: Life, snapshots: Sequence[Snapshot]) -> None:
    """Make newborn observers into those of the snapshots, which are all of one age."""
    unread = set(snapshots[0].arrays)

    def kept(name: str, *_: np.ndarray) -> np.ndarray:
        if name not in unread:
            raise SettingError(f"These observers were kept without {name}. Has their signal's code changed?")
        unread.remove(name)
        return np.stack([each.arrays[name] for each in snapshots])

    life.heads.steps = snapshots[0].age
    _exchange_life(life, kept)
    life.heads.now = life.heads.headings[:, life.heads.steps - 1].astype(int)
    life.show(int(kept("steps_seen")[0]))
    if not np.allclose(_mean_sight(life), kept("mean_sight"), rtol=0, atol=_SIGHT_TOLERANCE):
        raise SettingError("The room no longer moves as these observers saw it move. Has a behaviour's code changed?")
    if unread:
        raise SettingError(f"These observers were kept with {min(unread)}. Has their signal's code changed?")


def check_restorable(snapshot: Snapshot, newborn: Snapshot) -> None:
    """Refuse a signal that has come to hold what a newborn's has no place for."""
    now, then = (
        {(name, array.shape) for name, array in each.arrays.items() if re.fullmatch(_SIGNALS_OWN, name)}
        for each in (snapshot, newborn)
    )
    if now != then:
        raise SettingError(f"{min(now ^ then)[0]} was not there at birth, or had another size. {_RULE}")


def _mean_sight(life: Life) -> np.ndarray:
    return life.mind.experience.observations[:, : life.stage.steps].sum(1, dtype=float) / max(life.stage.steps, 1)


def _exchange_life(life: Life, swap: Swap) -> None:
    """Pass all that changes in a life through ``swap``. One walk serves both to take and to restore."""
    age, mind, validation = life.heads.steps, life.mind, life.validation
    parts = {
        "headings": life.heads.headings[:, :age],
        "actions": life.heads.actions[:, :age],
        "rewards": mind.raw_rewards[..., :age].swapaxes(0, 1),
        "reward_sums": np.moveaxis(mind.sums[: age + 1], -1, 0),
        "sensed": life.controller._sensed[:, : RECENT + age],
        "model": mind.model,
        "controller": life.controller,
        "whims": life.whims,
    }
    for name, part in parts.items():
        _exchange(part, name, swap, len(life.chunk))
    mind.appraised = _exchange(mind.appraised, "appraised", swap, len(life.chunk))
    validation.losses = swap("losses", validation.losses)
    validation.ages = list(range(every := life.settings.validate_every, age + 1, every))
    for number, state in enumerate(mind.states):
        for name, value in list(vars(state).items()):
            if name not in _GIVEN_TO_A_SIGNAL:
                setattr(state, name, _exchange(value, f"signal_{number}.{name}", swap, len(life.chunk)))


def _exchange(value: Any, name: str, swap: Swap, observers: int) -> Any:
    """Arrays are filled in place, since optimisers and layers hold views of them."""
    match value:
        case None | str() | Layout() | Settings():
            pass
        case bool() | int() | float() | np.generic():
            return swap(name, np.full(observers, value))[0].item()
        case Tensor():
            array = _exchange(value.detach().cpu().numpy(), name, swap, observers)
            value.detach().copy_(torch.from_numpy(array))
        case np.ndarray() if value.ndim and len(value) % observers == 0 and value.dtype.kind in "biufc":
            rows = swap(name, value if len(value) == observers else value.reshape(observers, -1, *value.shape[1:]))
            if rows.size != value.size:
                raise SettingError(f"{name} has another size than when it was kept. {_RULE}")
            value[...] = rows.reshape(value.shape)
        case Streams():
            value.exchange(lambda part, rows: swap(f"{name}.{part}", rows))
        case WorldModel() | Controller() | Adam():
            for part in next(parts for kind, parts in _CHANGING.items() if isinstance(value, kind)):
                setattr(value, part, _exchange(getattr(value, part), f"{name}.{part.lstrip('_')}", swap, observers))
        case tuple():
            return tuple(_exchange(list(value), name, swap, observers))
        case list() | deque() | dict():
            for key in list(value if isinstance(value, dict) else range(len(value))):
                value[key] = _exchange(value[key], f"{name}.{key}", swap, observers)
        case _:
            raise SettingError(f"{name}, a {type(value).__name__}, cannot be kept. {_RULE}")
    return value
