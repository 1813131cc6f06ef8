"""The named experiments on social attention."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

import pandas as pd
import xarray as xr
from pydantic import field_validator, model_validator

from infantlib.attention.behaviours import ANIMATE, Behaviour
from infantlib.attention.kept import Observers
from infantlib.attention.life import LIFE
from infantlib.attention.measures import timeline
from infantlib.attention.observer import PUBLISHED_OBSERVER, Observer
from infantlib.attention.resuming import GROWTH, from_birth
from infantlib.attention.room import Room
from infantlib.attention.signals import SIGNALS, Signal
from infantlib.attention.world_model import PUBLISHED_MODEL, Architecture
from infantlib.running.chunks import Cohort
from infantlib.settings import SettingError, setting, unknown_name
from infantlib.study import Scale, Study

Sizes = Mapping[Scale, Mapping[str, Any]]

OBSERVERS = {"quick": Observer(), "standard": Observer(), "published": PUBLISHED_OBSERVER}
PUBLISHED_LIVES = {"seeds": 10, "steps": PUBLISHED_OBSERVER.steps, "learning_rate": PUBLISHED_MODEL.learning_rate}
PUBLISHED = PUBLISHED_LIVES | {"gamma": dict(PUBLISHED_OBSERVER.signals[0])["gamma"]}
QUICK_SIDE = {"seeds": 1, "steps": 800, "behaviours": ("reaching deterministic", "mimicry deterministic")}


def check_names(kind: str, chosen: Sequence[Any], known: Sequence[str]) -> None:
    """Each choice is a known name, or an object with a name of its own."""
    names = [getattr(each, "name", each) for each in chosen]
    for each, name in zip(chosen, names, strict=True):
        if isinstance(each, str) and each not in known:
            raise unknown_name(kind, each, known)
        if names.count(name) > 1:
            raise ValueError(f"The {kind} {name!r} is given twice. Allowed: each name once.")


class InRooms(Study):
    behaviours: tuple[str | Behaviour, ...] = setting(
        tuple(ANIMATE), "Animate behaviours, one to a room: names, or your own objects.", "sister", min_length=1
    )

    def animate(self) -> list[Behaviour]:
        return [ANIMATE[each] if isinstance(each, str) else each for each in self.behaviours]

    @field_validator("behaviours")
    @classmethod
    def _known_behaviours(cls, behaviours: tuple) -> tuple:
        check_names("behaviour", behaviours, list(ANIMATE))
        return behaviours


class Observing(InRooms):
    """Base of the studies in which observers choose where to look. Its sizes are a side study's."""

    sizes: ClassVar[Sizes] = {"quick": QUICK_SIDE, "published": PUBLISHED_LIVES}

    seeds: int = setting(2, "Runs for each signal and behaviour.", ge=1, le=1000)
    steps: int = setting(12_000, "Length of a life, in steps.", ge=1)
    learning_rate: float = setting(2e-3, "Adam's rate for the world model.", ge=0)
    backend: Literal["batched", "sb3"] = setting(
        "batched", "Our controller, or Stable-Baselines3's, one run at a time."
    )

    def observer(self, signal: str | Signal, room: Room, architecture: Architecture = "per-group") -> Observer:
        """This scale's observer, with the study's settings."""
        base = OBSERVERS[self.scale]
        model = base.model.replace(learning_rate=self.learning_rate, architecture=architecture)
        return base.replace(room=room, signals=(self._signal(signal),), model=model, steps=self.steps)

    def cohort(self, observer: Observer, **labels: str | float) -> Cohort[Observer]:
        """A cell of the design. Cells with the same behaviour share each seed's room and first weights."""
        behaviour = observer.room.behaviours[-1].name
        labels = {"signal": observer.signals[0].name, "behaviour": behaviour, **labels}
        return Cohort(observer, self.seeds, labels, family=behaviour)

    def cohorts(self) -> list[Cohort[Observer]]:
        """Every cell of the design."""
        raise NotImplementedError

    def live(self, cohorts: Sequence[Cohort[Observer]]) -> xr.Dataset:
        if self.backend == "batched":
            return self.simulate(LIFE, cohorts)
        from infantlib.attention.baselines import SB3_LIFE  # slow to import

        return self.simulate(SB3_LIFE, cohorts)

    def run(self) -> xr.Dataset:
        return self.live(self.cohorts())

    def grow(self, age: int | None = None) -> Observers:
        """The study's observers themselves, kept at the end of their lives or at an earlier ``age``, in steps."""
        if self.backend != "batched":
            raise SettingError(f"backend = {self.backend!r}: its observers cannot be kept. Allowed: 'batched'.")
        return Observers.raised(self.simulate(GROWTH, from_birth(self.cohorts(), age)), self.scheduler)

    def measures(self) -> pd.DataFrame:
        return timeline(self.run())

    def _signal(self, signal: str | Signal) -> Signal:
        return SIGNALS[signal] if isinstance(signal, str) else signal

    @model_validator(mode="after")
    def _can_be_lived(self) -> Self:
        every = OBSERVERS[self.scale].validate_every
        if self.steps < 2 * every:
            raise ValueError(f"steps = {self.steps}. Allowed: at least {2 * every}, for two validations.")
        for behaviour in self.animate():
            Room.mixture(behaviour)
        return self


class Lives(Observing):
    """Base of the studies that compare curiosity signals."""

    sizes: ClassVar[Sizes] = {"quick": QUICK_SIDE, "published": PUBLISHED}

    signals: tuple[str | Signal, ...] = setting(
        tuple(SIGNALS), "Curiosity signals: names, or your own objects.", "paper", min_length=1
    )
    gamma: float = setting(0.998, "γ-Progress's share of the old weights kept at each update.", ge=0, le=1)

    def observers(self, room: str = "mixture", architecture: Architecture = "per-group") -> list[Observer]:
        """One for each signal and behaviour."""
        rooms = list(map(Room.mixture if room == "mixture" else Room.noisy, self.animate()))
        return [self.observer(signal, each, architecture) for signal in self.signals for each in rooms]

    def cohorts(self) -> list[Cohort[Observer]]:
        return [self.cohort(observer) for observer in self.observers()]

    def _signal(self, signal: str | Signal) -> Signal:
        own = OBSERVERS[self.scale].signals[0]
        return own.replace(gamma=self.gamma) if signal == own.name else super()._signal(signal)

    @field_validator("signals")
    @classmethod
    def _known_signals(cls, signals: tuple) -> tuple:
        check_names("signal", signals, list(SIGNALS))
        return signals

    @model_validator(mode="after")
    def _gamma_is_used(self) -> Self:
        if "gamma-progress" not in self.signals and self.gamma != self.default("gamma"):
            raise ValueError(
                f"gamma = {self.gamma} would change nothing in {self.name}, since the name 'gamma-progress' is not "
                "among its signals. Add that, or leave gamma out."
            )
        return self


class Population(Lives):
    """The main population: every signal in every room. Three chapters share it."""

    name = "population"
    sizes: ClassVar[Sizes] = {"quick": QUICK_SIDE | {"seeds": 2, "steps": 10_000}, "published": PUBLISHED}

    seeds: int = setting(10, "Runs for each signal and behaviour.", "sister", ge=1, le=1000)
    steps: int = setting(32_000, "Length of a life, in steps.", ge=1)
    room: Literal["mixture", "noise"] = setting("mixture", "What shares the room with the animate behaviour.", "sister")

    def cohorts(self) -> list[Cohort[Observer]]:
        return [self.cohort(observer) for observer in self.observers(self.room)]
