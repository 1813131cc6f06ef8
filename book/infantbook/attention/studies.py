"""The second paper's side studies."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Any, ClassVar, Self

import pandas as pd
import xarray as xr
from pydantic import Field, field_validator, model_validator

from infantbook.attention import variants
from infantbook.attention.offline import OFFLINE, Offline
from infantlib.attention.behaviours import ANIMATE, Behaviour, Chasing, Mimicry, Reaching, Static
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
from infantlib.settings import setting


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
        return [self.cohort(each, room=room) for room in ("mixture", "noise") for each in self.observers(room)]

    def run(self) -> xr.Dataset:
        return _join([self.live(list(own)) for _, own in groupby(self.cohorts(), lambda each: each.labels["room"])])


class JointAgents(Lives):
    """Observers with the joint world model, beside their per-group twins."""

    name = "joint_agents"

    def cohorts(self) -> list[Cohort[Observer]]:
        kinds: tuple[Architecture, ...] = ("per-group", "joint")
        return [self.cohort(each, architecture=kind) for kind in kinds for each in self.observers("mixture", kind)]


class GammaSweep(Observing):
    """γ-Progress with old models that lag by a few updates or by thousands."""

    name = "gamma_sweep"

    gammas: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = setting(
        (0.5, 0.9, 0.99, 0.998, 0.9995), "The values of γ to try.", min_length=1
    )

    def cohorts(self) -> list[Cohort[Observer]]:
        base = OBSERVERS[self.scale].signals[0]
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
        "quick": QUICK_SIDE | {"changes": ("periodic speed 0.08", "reads 3 steps")},
        "published": PUBLISHED,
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


class Architectures(InRooms):
    """Per-group against joint world models, trained offline on the same recordings."""

    name = "architectures"
    sizes: ClassVar[Sizes] = {
        "quick": {"seeds": 1, "updates": 160, "behaviours": QUICK_SIDE["behaviours"], "recording_steps": 1600},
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
        return self.run().drop_vars(["settings", "identity"]).to_dataframe().reset_index()


def _join(parts: Sequence[xr.Dataset]) -> xr.Dataset:
    runs = xr.concat(parts, "agent", data_vars="minimal", coords="minimal", compat="override", join="exact")
    return runs.assign_coords(agent=range(runs.sizes["agent"]))


STUDIES = (Population, Watchers, Architectures, GammaSweep, NoiseRoom, Sensitivity, JointAgents)
