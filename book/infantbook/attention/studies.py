"""The second paper's side studies."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Annotated, ClassVar, Self

import pandas as pd
import xarray as xr
from pydantic import Field, field_validator, model_validator

from infantbook.attention import variants
from infantbook.attention.offline import OFFLINE, Offline
from infantlib.attention.behaviours import ANIMATE, Behaviour, Static
from infantlib.attention.observer import Observer
from infantlib.attention.room import Room
from infantlib.attention.signals import GammaProgress, Signal
from infantlib.attention.studies import (
    OBSERVERS,
    PUBLISHED,
    QUICK_SIDE,
    InRooms,
    Lives,
    Observing,
    Population,
    Sizes,
    check_names,
)
from infantlib.attention.world_model import PUBLISHED_MODEL, Architecture, ModelSettings
from infantlib.running.chunks import Cohort
from infantlib.settings import Settings, setting


def own_seeds[S: Settings](cohorts: Sequence[Cohort[S]]) -> list[Cohort[S]]:
    """The same runs, with the seeds dealt out to the behaviours in turn, so that each seed has only one.

    Runs of different behaviours share no random numbers in any case. Numbered like this, they also count as the
    independent units that they are, while twins still share a seed. More seeds leave the first ones as they were.
    """
    families = list(dict.fromkeys(cohort.family for cohort in cohorts))
    return [
        replace(cohort, size=1, first=turn * len(families) + families.index(cohort.family))
        for cohort in cohorts
        for turn in range(cohort.size)
    ]


class Watchers(Lives):
    """One γ-Progress observer for each behaviour, to show what a trained model predicts."""

    name = "watchers"
    sizes: ClassVar[Sizes] = {"published": PUBLISHED | {"seeds": 1}}

    signals: tuple[str | Signal, ...] = setting(("gamma-progress",), "Curiosity signals.", "paper", min_length=1)
    seeds: int = setting(1, "Runs for each signal and behaviour.", ge=1, le=1000)


class NoiseRoom(Lives):
    """Three noise agents and one animate behaviour, beside the mixture room."""

    name = "noise_room"

    def cohorts(self) -> list[Cohort[Observer]]:
        rooms = ("mixture", "noise")
        return own_seeds([self.cohort(each, room=room) for room in rooms for each in self.observers(room)])

    def run(self) -> xr.Dataset:
        return _join([self.live(list(own)) for _, own in groupby(self.cohorts(), lambda each: each.labels["room"])])


class JointAgents(Lives):
    """Observers with the joint world model, beside their per-group twins."""

    name = "joint_agents"

    def cohorts(self) -> list[Cohort[Observer]]:
        kinds: tuple[Architecture, ...] = ("per-group", "joint")
        twins = [self.cohort(each, architecture=kind) for kind in kinds for each in self.observers("mixture", kind)]
        return own_seeds(twins)


class GammaSweep(Observing):
    """γ-Progress with old models that lag by a few updates or by thousands."""

    name = "gamma_sweep"

    seeds: int = setting(
        8, "Runs for each behaviour at the smallest and largest γ. Those between get a quarter as many.", ge=1, le=1000
    )
    gammas: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = setting(
        (0.5, 0.9, 0.99, 0.998, 0.9995), "The values of γ to try.", min_length=1
    )

    def cohorts(self) -> list[Cohort[Observer]]:
        base = OBSERVERS[self.scale].signals[0]
        assert isinstance(base, GammaProgress)
        cohorts = [
            self.cohort(self.observer(base.replace(gamma=gamma), Room.mixture(behaviour)), gamma=gamma)
            for gamma in dict.fromkeys(self.gammas)
            for behaviour in self.animate()
        ]
        ends, fewer = (min(self.gammas), max(self.gammas)), math.ceil(self.seeds / 4)
        return own_seeds([each if each.labels["gamma"] in ends else replace(each, size=fewer) for each in cohorts])


class Sensitivity(Lives):
    """Our own settings, changed one at a time."""

    name = "sensitivity"
    sizes: ClassVar[Sizes] = {
        "quick": QUICK_SIDE | {"changes": ("periodic speed 0.08", "reads 3 steps")},
        "published": PUBLISHED,
    }

    seeds: int = setting(1, "Runs for each change, signal and behaviour.", ge=1, le=1000)
    changes: tuple[str, ...] = setting(variants.NAMES, "The changes to try, by name.")

    def cohorts(self) -> list[Cohort[Observer]]:
        default = [self.cohort(each, variant="default") for each in self.observers()]
        return own_seeds(default + [self.cohort(varied, variant=name) for name, _, varied in self._varied()])

    def run(self) -> xr.Dataset:
        # Example predictions are as long as the window, so each length runs apart.
        batches: dict[int, list[Cohort[Observer]]] = {}
        for cohort in self.cohorts():
            window = cohort.settings.model.steps_in + cohort.settings.model.steps_out
            batches.setdefault(window, []).append(cohort)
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
        check_names("change", changes, variants.NAMES)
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


def published_weights_per_step(behaviour: Behaviour) -> float:
    """The sister paper's weights for each step of its lives. Neither paper gives the length of the recording."""
    return PUBLISHED_MODEL.replace(architecture="joint").network(Room.mixture(behaviour)).size / PUBLISHED["steps"]


class Architectures(InRooms):
    """Per-group against joint world models, trained offline on the same recordings, long and short."""

    name = "architectures"
    sizes: ClassVar[Sizes] = {
        "quick": {"seeds": 1, "updates": 160, "behaviours": QUICK_SIDE["behaviours"]}
        | {"recording_steps": 6400, "weights_per_step": (28.0,)},
        "published": {"seeds": 10, "updates": 100_000, "recording_steps": PUBLISHED["steps"]},
    }

    behaviours: tuple[str | Behaviour, ...] = setting(
        tuple(name for name in ANIMATE if "peekaboo" not in name),
        "Animate behaviours, one to a room. Peekaboo needs a controller, so the paper leaves it out.",
        "paper",
        min_length=1,
    )
    seeds: int = setting(
        8, "Runs for each behaviour in the main comparison. The sweep has a quarter as many.", ge=1, le=1000
    )
    updates: int = setting(2000, "Updates of each network. The first seed is also given four times as many.", ge=160)
    recording_steps: int = setting(32_000, "Length of the main comparison's recording, in steps.", ge=1600)
    weights_per_step: tuple[Annotated[float, Field(ge=1, le=400)], ...] = setting(
        (7.0, 28.0, 112.0), "The sweep's other recordings, as the model's weights for each of their steps."
    )

    def offline(self, behaviour: Behaviour, architecture: Architecture) -> Offline:
        """One side of the main comparison."""
        model = (PUBLISHED_MODEL if self.scale == "published" else ModelSettings()).replace(architecture=architecture)
        return Offline(room=Room.mixture(behaviour), model=model, steps=self.recording_steps, updates=self.updates)

    def cohorts(self, behaviour: Behaviour) -> list[Cohort[Offline]]:
        """The ``main`` comparison, its first seed trained ``longer``, and the ``sweep`` of recordings and rooms.

        A per-group network never sees the other quadrants, so the mixture room's stands for those of every room.
        """
        apart, joint = self.offline(behaviour, "per-group"), self.offline(behaviour, "joint")
        weights, fewer = joint.model.network(joint.room).size, math.ceil(self.seeds / 4)
        usual = round(weights / self.recording_steps, 2)
        rooms = {
            "mixture": joint.room,
            "noise": Room.noisy(behaviour),
            "still": Room(behaviours=(Static(), Static(), Static(), behaviour)),
        }

        def cohort(offline: Offline, seeds: int, condition: str, ratio: float, room: str = "mixture") -> Cohort:
            labels = {"condition": condition, "room": room, "architecture": offline.model.architecture}
            named = {**labels, "behaviour": behaviour.name, "weights_per_step": ratio}
            return Cohort(offline.replace(room=rooms[room]), seeds, named, family=behaviour.name)  # type: ignore[arg-type]

        cohorts = [cohort(each, self.seeds, "main", usual) for each in (apart, joint)]
        cohorts += [cohort(each.replace(updates=4 * self.updates), 1, "longer", usual) for each in (apart, joint)]
        cohorts.append(cohort(joint, fewer, "sweep", usual, "noise"))
        ratios = sorted(set(self.weights_per_step) - {usual})
        for ratio in ratios:
            arms = [(apart, "mixture"), (joint, "mixture"), (joint, "noise")]
            if ratio == min(ratios, key=lambda each: abs(each - published_weights_per_step(behaviour))):
                arms.append((joint, "still"))
            steps = round(weights / ratio)
            cohorts += [cohort(each.replace(steps=steps), fewer, "sweep", ratio, room) for each, room in arms]
        return cohorts

    def run(self) -> xr.Dataset:
        return self.simulate(OFFLINE, [cohort for behaviour in self.animate() for cohort in self.cohorts(behaviour)])

    def measures(self) -> pd.DataFrame:
        return self.run().drop_vars(["settings", "identity"]).to_dataframe().reset_index()


def _join(parts: Sequence[xr.Dataset]) -> xr.Dataset:
    runs = xr.concat(parts, "agent", data_vars="minimal", coords="minimal", compat="override", join="exact")
    return runs.assign_coords(agent=range(runs.sizes["agent"]))


STUDIES = (Population, Watchers, Architectures, GammaSweep, NoiseRoom, Sensitivity, JointAgents)
