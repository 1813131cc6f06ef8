"""The rooms that a search may propose: what is in each quadrant, how fast, and how noisy."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from infantlib.attention.behaviours import (
    Animate,
    Behaviour,
    Chasing,
    Mimicry,
    Noise,
    Peekaboo,
    Periodic,
    Reaching,
    Static,
)
from infantlib.attention.room import QUADRANTS, Change, Room
from infantlib.settings import Settings

if TYPE_CHECKING:
    from optuna import Trial

KINDS: dict[str, type[Behaviour]] = {
    kind.__name__.lower(): kind for kind in (Static, Periodic, Noise, Reaching, Chasing, Peekaboo, Mimicry)
}
SPEEDS = {
    "periodic": (0.02, 0.8),
    "noise": (0.05, 1.0),
    "reaching": (0.05, 0.8),
    "chasing": (0.05, 0.8),
    "peekaboo": (0.05, 0.8),
    "mimicry": (0.05, 0.5),
}
"""The slowest and fastest that each kind may move, in quadrant half-widths a step [ours]."""


class Display(Settings):
    """Four behaviours, shown early in life in place of the ordinary room."""

    behaviours: tuple[Behaviour, Behaviour, Behaviour, Behaviour]

    @classmethod
    def suggested(cls, trial: Trial) -> Self:
        """For each quadrant: a kind, a pace between its slowest and fastest, and whether it has a random element."""
        behaviours = []
        for quadrant in range(QUADRANTS):
            kind = trial.suggest_categorical(f"kind {quadrant}", list(KINDS))
            pace = trial.suggest_float(f"pace {quadrant}", 0, 1)
            stochastic = trial.suggest_categorical(f"stochastic {quadrant}", [False, True])
            options: dict[str, Any] = {"stochastic": stochastic} if issubclass(KINDS[kind], Animate) else {}
            if kind in SPEEDS:
                slowest, fastest = SPEEDS[kind]
                options["speed"] = round(slowest * (fastest / slowest) ** pace, 3)
            behaviours.append(KINDS[kind](**options))
        return cls.model_validate({"behaviours": behaviours})

    @classmethod
    def from_records(cls, records: list[Mapping[str, Any]]) -> Self:
        """The inverse of :meth:`records`."""
        behaviours = [KINDS[each["kind"]](**{k: each[k] for k in each if k != "kind"}) for each in records]
        return cls.model_validate({"behaviours": behaviours})

    def records(self) -> list[dict[str, Any]]:
        """Each quadrant's kind and searched settings, as plain data."""
        return [
            {"kind": type(each).__name__.lower(), **{k: v for k, v in each if k in ("speed", "stochastic")}}
            for each in self.behaviours
        ]

    def names(self) -> list[str]:
        """Each quadrant in words, such as "chasing stochastic, speed 0.2"."""
        speeds = (dict(each).get("speed") for each in self.behaviours)
        return [
            each.name + ("" if speed is None else f", speed {speed:.2g}")
            for each, speed in zip(self.behaviours, speeds, strict=True)
        ]

    def until(self, step: int, ordinary: Room) -> Room:
        """This display from birth, and the ordinary room from ``step`` on."""
        changes = [Change(step=step, quadrant=q, behaviour=each) for q, each in enumerate(ordinary.behaviours)]
        return Room(behaviours=self.behaviours, changes=tuple(changes))
