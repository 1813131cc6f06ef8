"""The named experiments on social attention."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Annotated, Any, ClassVar, Literal, Self

import pandas as pd
import xarray as xr
from pydantic import Field, field_validator, model_validator

from infantbook.attention import variants
from infantlib.attention.behaviours import ANIMATE, Behaviour, Chasing, Mimicry, Reaching, Static
from infantlib.attention.life import LIFE
from infantlib.attention.measures import timeline
from infantlib.attention.observer import PUBLISHED_OBSERVER, Observer
from infantbook.attention.offline import OFFLINE, Offline
from infantlib.attention.room import Room
from infantlib.attention.signals import SIGNALS, GammaProgress, Signal
from infantlib.attention.world_model import PUBLISHED_MODEL, Architecture, ModelSettings
from infantlib.running.chunks import Cohort
from infantlib.settings import setting, unknown_name
from infantlib.study import Scale, Study

Sizes = Mapping[Scale, Mapping[str, Any]]

_OBSERVERS = {"quick": Observer(), "standard": Observer(), "published": PUBLISHED_OBSERVER}
_PUBLISHED_LIVES = {"seeds": 10, "steps": PUBLISHED_OBSERVER.steps, "learning_rate": PUBLISHED_MODEL.learning_rate}
_PUBLISHED = _PUBLISHED_LIVES | {"gamma": dict(PUBLISHED_OBSERVER.signals[0])["gamma"]}
_QUICK_SIDE = {"seeds": 1, "steps": 800, "behaviours": ("reaching deterministic", "mimicry deterministic")}


def _check_names(kind: str, chosen: Sequence[Any], known: Sequence[str]) -> None:
    """Each choice is a known name, or an object with a name of its own."""
    names = [getattr(each, "name", each) for each in chosen]
    for each, name in zip(chosen, names, strict=True):
        if isinstance(each, str) and each not in known:
            raise unknown_name(kind, each, known)
        if names.count(name) > 1:
            raise ValueError(f"The {kind} {name!r} is given twice. Allowed: each name once.")


class _InRooms(Study):
    behaviours: tuple[str | Behaviour, ...] = setting(
        tuple(ANIMATE), "Animate behaviours, one to a room: names, or your own objects.", "sister", min_length=1
    )

    def animate(self) -> list[Behaviour]:
        return [ANIMATE[each] if isinstance(each, str) else each for each in self.behaviours]

    @field_validator("behaviours")
    @classmethod
    def _known_behaviours(cls, behaviours: tuple) -> tuple:
        _check_names("behaviour", behaviours, list(ANIMATE))
        return behaviours


class _Observing(_InRooms):
    """Base of the studies in which observers choose where to look. Its sizes are a side study's."""

    sizes: ClassVar[Sizes] = {"quick": _QUICK_SIDE, "published": _PUBLISHED_LIVES}

    seeds: int = setting(2, "Runs for each signal and behaviour.", ge=1, le=1000)
    steps: int = setting(12_000, "Length of a life, in steps.", ge=1)
    learning_rate: float = setting(2e-3, "Adam's rate for the world model.", ge=0)
    backend: Literal["batched", "sb3"] = setting(
        "batched", "Our controller, or Stable-Baselines3's, one run at a time."
    )

    def observer(self, signal: str | Signal, room: Room, architecture: Architecture = "per-group") -> Observer:
        """This scale's observer, with the study's settings."""
        base = _OBSERVERS[self.scale]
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

    def measures(self) -> pd.DataFrame:
        return timeline(self.run())

    def _signal(self, signal: str | Signal) -> Signal:
        return SIGNALS[signal] if isinstance(signal, str) else signal

    @model_validator(mode="after")
    def _can_be_lived(self) -> Self:
        every = _OBSERVERS[self.scale].validate_every
        if self.steps < 2 * every:
            raise ValueError(f"steps = {self.steps}. Allowed: at least {2 * every}, for two validations.")
        for behaviour in self.animate():
            Room.mixture(behaviour)
        return self


class Lives(_Observing):
    """Base of the studies that compare curiosity signals."""

    sizes: ClassVar[Sizes] = {"quick": _QUICK_SIDE, "published": _PUBLISHED}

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
        own = _OBSERVERS[self.scale].signals[0]
        return own.replace(gamma=self.gamma) if signal == own.name else super()._signal(signal)

    @field_validator("signals")
    @classmethod
    def _known_signals(cls, signals: tuple) -> tuple:
        _check_names("signal", signals, list(SIGNALS))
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
    sizes: ClassVar[Sizes] = {"quick": _QUICK_SIDE | {"seeds": 2, "steps": 10_000}, "published": _PUBLISHED}

    seeds: int = setting(10, "Runs for each signal and behaviour.", "sister", ge=1, le=1000)
    steps: int = setting(32_000, "Length of a life, in steps.", ge=1)
    room: Literal["mixture", "noise"] = setting("mixture", "What shares the room with the animate behaviour.", "sister")

    def cohorts(self) -> list[Cohort[Observer]]:
        return [self.cohort(observer) for observer in self.observers(self.room)]


class Watchers(Lives):
    """One γ-Progress observer for each behaviour, to show what a trained model predicts."""

    name = "watchers"
    sizes: ClassVar[Sizes] = {"quick": {"steps": 800}, "published": _PUBLISHED | {"seeds": 1}}

    signals: tuple[str | Signal, ...] = setting(("gamma-progress",), "Curiosity signals.", "paper", min_length=1)
    seeds: int = setting(1, "Runs for each signal and behaviour.", ge=1, le=1000)


class NoiseRoom(Lives):
    """Three noise agents and one animate behaviour, beside the mixture room."""

    name = "noise_room"

    def cohorts(self) -> list[Cohort[Observer]]:
        return [self.cohort(each, room=room) for room in ("mixture", "noise") for each in self.observers(room)]

    def run(self) -> xr.Dataset:
        return _join([self.live(list(own)) for _, own in groupby(self.cohorts(), lambda each: each.labels["room"])])


class JointAgents(Lives):
    """Observers with the joint world model, beside their per-group twins."""

    name = "joint_agents"

    def cohorts(self) -> list[Cohort[Observer]]:
        kinds: tuple[Architecture, ...] = ("per-group", "joint")
        return [self.cohort(each, architecture=kind) for kind in kinds for each in self.observers("mixture", kind)]


class GammaSweep(_Observing):
    """γ-Progress with old models that lag by a few updates or by thousands."""

    name = "gamma_sweep"

    gammas: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = setting(
        (0.5, 0.9, 0.99, 0.998, 0.9995), "The values of γ to try.", min_length=1
    )

    def cohorts(self) -> list[Cohort[Observer]]:
        base = _OBSERVERS[self.scale].signals[0]
        assert isinstance(base, GammaProgress)
        return [
            self.cohort(self.observer(base.replace(gamma=gamma), Room.mixture(behaviour)), gamma=gamma)
            for gamma in dict.fromkeys(self.gammas)
            for behaviour in self.animate()
        ]


class Sensitivity(Lives):
    """Our own settings, changed one at a time."""

    name = "sensitivity"
    sizes: ClassVar[Sizes] = {
        "quick": _QUICK_SIDE | {"changes": ("periodic speed 0.08", "reads 3 steps")},
        "published": _PUBLISHED,
    }

    changes: tuple[str, ...] = setting(variants.NAMES, "The changes to try, by name.")

    def cohorts(self) -> list[Cohort[Observer]]:
        default = [self.cohort(each, variant="default") for each in self.observers()]
        return default + [self.cohort(varied, variant=name) for name, _, varied in self._varied()]

    def run(self) -> xr.Dataset:
        # The default runs go alone, so that they are the very chunks that the other side studies use. Example
        # predictions are as long as the window, so each length runs apart.
        batches: dict[int, list[Cohort[Observer]]] = {}
        for cohort in self.cohorts():
            window = cohort.settings.model.steps_in + cohort.settings.model.steps_out
            batches.setdefault(0 if cohort.labels["variant"] == "default" else window, []).append(cohort)
        return _join([self.live(cohorts).drop_dims("window_step") for cohorts in batches.values()])

    def _varied(self) -> list[tuple[str, Observer, Observer]]:
        """Each change's name, with each observer that it is tried on, before and after."""
        return [
            (name, each, vary(each))
            for each in self.observers()
            if each.is_curious
            for name, vary in variants.variants_of(each.signals[0].name).items()
            if name in self.changes
        ]

    @field_validator("changes")
    @classmethod
    def _known_changes(cls, changes: tuple[str, ...]) -> tuple[str, ...]:
        _check_names("change", changes, variants.NAMES)
        return changes

    @model_validator(mode="after")
    def _changes_are_felt(self) -> Self:
        if self.changes != self.default("changes"):  # the default is all that apply
            felt = {name for name, before, after in self._varied() if before != after}
            if idle := [name for name in self.changes if name not in felt]:
                raise ValueError(
                    f"changes: {idle[0]!r} would change nothing with these signals, behaviours and settings. "
                    "Leave it out, or add the signal or behaviour that it is for."
                )
        return self


class Architectures(_InRooms):
    """Per-group against joint world models, trained offline on the same recordings."""

    name = "architectures"
    sizes: ClassVar[Sizes] = {
        "quick": {"seeds": 1, "updates": 160, "behaviours": _QUICK_SIDE["behaviours"], "recording_steps": 1600},
        "published": {"seeds": 10, "updates": 100_000, "recording_steps": 150_000},
    }

    behaviours: tuple[str | Behaviour, ...] = setting(
        tuple(name for name in ANIMATE if "peekaboo" not in name),
        "Animate behaviours, one to a room. Peekaboo needs a controller, so the paper leaves it out.",
        "paper",
        min_length=1,
    )
    seeds: int = setting(
        2, "Runs for each behaviour in the main comparison. Each probe has half as many.", ge=1, le=1000
    )
    updates: int = setting(12_000, "Updates in the main comparison. Each probe has a quarter as many.", ge=160)
    recording_steps: int = setting(32_000, "Length of the recording, in steps.", ge=1600)

    def conditions(self, behaviour: Behaviour) -> dict[str, Offline]:
        """The main comparison, the shorter ``reference``, and probes that differ from that as their names say."""
        model = PUBLISHED_MODEL if self.scale == "published" else ModelSettings()
        main = Offline(room=Room.mixture(behaviour), model=model, steps=self.recording_steps, updates=self.updates)
        reference = main.replace(updates=self.updates // 4)

        short = reference.replace(steps=self.recording_steps // 16)
        calmer: dict[type[Behaviour], dict[str, Any]] = {
            Reaching: {"move_every": 120},
            Chasing: {"restart_every": 240},
            Mimicry: {"copy_noise": 0.0125},
        }

        def resized(factor: float) -> Offline:
            widths = {name: round(factor * size) for name, size in model if name.endswith(("hidden", "head")) and size}
            return reference.replace(model=model.replace(**widths))

        return {
            "main": main,
            "reference": reference,
            "brief training": main.replace(updates=max(20, self.updates // 32)),
            "constant rate": reference.replace(anneal=False),
            "no distractors": reference.replace(room=Room(behaviours=(Static(), Static(), Static(), behaviour))),
            "three noise agents": reference.replace(room=Room.noisy(behaviour)),
            "small model": resized(1 / 3),
            "large model": resized(5 / 3),
            "one quadrant in view": reference.replace(all_visible=False),
            "short recording": short,
            "short recording, three noise agents": short.replace(room=Room.noisy(behaviour)),
            "rarer surprises": reference.replace(room=variants.retuned(main.room, calmer)),
        }

    def run(self) -> xr.Dataset:
        cohorts = [
            Cohort(
                offline.replace(model=offline.model.replace(architecture=kind)),
                self.seeds if condition == "main" else max(1, self.seeds // 2),
                {"condition": condition, "architecture": kind, "behaviour": behaviour.name},
                family=behaviour.name,
            )
            for behaviour in self.animate()
            for condition, offline in self.conditions(behaviour).items()
            for kind in ("joint", "per-group")
        ]
        return self.simulate(OFFLINE, cohorts)

    def measures(self) -> pd.DataFrame:
        return self.run().drop_vars("settings").to_dataframe().reset_index()


def _join(parts: Sequence[xr.Dataset]) -> xr.Dataset:
    runs = xr.concat(parts, "agent", data_vars="minimal", coords="minimal", compat="override", join="exact")
    return runs.assign_coords(agent=range(runs.sizes["agent"]))


STUDIES = (Population, Watchers, Architectures, GammaSweep, NoiseRoom, Sensitivity, JointAgents)
