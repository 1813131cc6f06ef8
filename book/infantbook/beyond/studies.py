"""The named experiments beyond the papers. The search and the trial use the small observer at every scale."""

import math
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, field_validator, model_validator

from infantbook.beyond import trial
from infantbook.beyond.individuals import Traits
from infantbook.beyond.varied import AN_AGE, Varied
from infantlib._batched.streams import generator
from infantlib.attention.behaviours import ANIMATE, Behaviour, Chasing, Mimicry, Noise, Peekaboo, Periodic, Static
from infantlib.attention.kept import Observers
from infantlib.attention.life import LIFE
from infantlib.attention.measures import summary, timeline
from infantlib.attention.signals import Signal
from infantlib.attention.studies import Lives, Sizes, check_names
from infantlib.settings import setting

_QUICK = {"behaviours": ("mimicry deterministic",)}
_LARGE = {"behaviours": tuple(ANIMATE), "learners": 960, "steps": 32_000}


CAST: dict[str, Behaviour] = {
    "static": Static(),
    "periodic": Periodic(),
    "noise": Noise(),
    "chasing": Chasing(),
    "peekaboo": Peekaboo(),
    "slow mimicry": Mimicry(speed=0.02),
}
"""What the search may put in a quadrant [ours]."""


class StimulusSearch(Varied):
    """Learners of one age, to try short tests on. The search itself is in its chapter."""

    name = "stimulus_search"
    sizes: ClassVar[Sizes] = {
        "quick": _QUICK
        | {"learners": 8, "steps": 2800, "search_learners": 4, "cast": ("slow mimicry",)}
        | {"test_age": 400, "test_steps": 400, "tour_steps": 200},
        "published": _LARGE | {"search_learners": 320},
    }

    search_learners: int = setting(60, "Learners that the search tries its rooms on.", ge=1, le=100_000)
    cast: tuple[str, ...] = setting(tuple(CAST), "What the search tries in each quadrant.", min_length=1)
    test_age: int = setting(6000, "Age at which the test starts, in steps.", **AN_AGE)
    test_steps: int = setting(1600, "Length of the test, in steps.", ge=2)
    tour_steps: int = setting(
        400, "Its first steps, in which the head is turned to each quadrant in turn.", ge=0, multiple_of=8
    )

    def searched(self) -> Observers:
        """The learners that the search meets, at the age of the test."""
        learners = self._family("search", self.search_learners)
        return self.grown([each.life(self.steps) for each in learners], self.test_age)

    def held_out(self) -> Observers:
        """The learners that judge it, at the same age."""
        young = self._shared_with_the_trial()
        return young.grow(self.test_age - young.age) if young.age < self.test_age else young

    def run(self) -> xr.Dataset:
        """The held-out learners' whole lives in the paper's room, with no test."""
        young = self._shared_with_the_trial()
        return young.run(self.steps - young.age)

    def _shared_with_the_trial(self) -> Observers:
        """Stopping where the trial does lets a build simulate these lives once for both chapters."""
        return self._young(min(self.test_age, trial.FLAG_AGE))

    @field_validator("cast")
    @classmethod
    def _known_cast(cls, cast: tuple[str, ...]) -> tuple[str, ...]:
        check_names("cast member", cast, list(CAST))
        return cast

    @model_validator(mode="after")
    def _design_fits(self) -> Self:
        self._check_size("learners")
        self._check_size("search_learners")
        if self.tour_steps >= self.test_steps:
            raise ValueError(f"tour_steps = {self.tour_steps}. Allowed: fewer than test_steps = {self.test_steps}.")
        self._check_outcome_follows("the test", self.test_age + self.test_steps)
        return self


class Intervention(Varied):
    """A trial of help for learners flagged by early gaze. Its plan is :mod:`infantbook.beyond.trial`."""

    name = "intervention"
    sizes: ClassVar[Sizes] = {
        "quick": _QUICK
        | {"learners": 8, "steps": 2800, "unflagged": 2, "flag_age": 400, "starts": (400, 800), "help_steps": 400},
        "published": _LARGE | {"unflagged": 160, "starts": (4000, 8000, 16_000), "help_steps": 6000},
    }

    flag_age: int = setting(trial.FLAG_AGE, "Age at which learners are flagged by their gaze, in steps.", **AN_AGE)
    starts: tuple[Annotated[int, Field(**AN_AGE)], ...] = setting(
        (4000, 5600, 7200), "Ages at which help may start, in steps. Each learner draws one.", min_length=1
    )
    help_steps: int = setting(2400, "How long help lasts, in steps.", **AN_AGE)
    unflagged: int = setting(12, "The most unflagged learners who also take part, to look for harm.", ge=0)

    def screened(self) -> Observers:
        """The learners at the age when they are flagged. Every arm branches from them."""
        return self._young(self.flag_age)

    def roll(self, runs: xr.Dataset) -> pd.DataFrame:
        """From lives without help: each one's outcome, whether it was ``flagged``, and its ``start``, or 0 for none."""
        roll = summary(timeline(runs)).assign(flagged=trial.flag(runs, self.flag_age), start=0)
        others = roll.index[~roll["flagged"]]
        random = generator(self.seed, "trial", "allocation")
        for group in (roll.index[roll["flagged"]], random.permutation(others)[: self.unflagged]):
            roll.loc[group, "start"] = trial.allocate(roll["behaviour"][group].tolist(), self.starts, random)
        return roll

    def run(self) -> xr.Dataset:
        """Everyone's life without help, and the twins of those who take part, labelled by ``arm``.

        A learner has a twin in each treated arm, and a pure γ-Progress one if flagged. Twins share their ``replicate``,
        ``flagged`` and ``start``.
        """
        screened, learners = self.screened(), self.individuals()
        ordinary = screened.run(self.steps - self.flag_age)
        roll = self.roll(ordinary)
        starts = roll.loc[roll["start"] > 0, "start"] - self.flag_age  # a room's steps count from the branching
        twins = [
            (learner, arm, start) for learner, start in zip(starts.index, starts, strict=True) for arm in trial.TREATED
        ]
        rooms = [trial.treat(learners[i].room, arm, start, start + self.help_steps) for i, arm, start in twins]
        treated = screened[[i for i, _, _ in twins]].run(self.steps - self.flag_age, rooms)
        flagged = [learners[i] for i in roll.index[roll["flagged"]]]
        pure = [each.replace(traits=Traits(learning_rate=each.traits.learning_rate)) for each in flagged]
        reference = self.simulate(LIFE, [each.life(self.steps) for each in pure])
        parts = [ordinary.drop_vars("watched"), treated.drop_vars("watched"), reference]
        arms = [trial.CONTROL] * len(roll) + [arm for _, arm, _ in twins] + [trial.REFERENCE] * len(pure)
        runs = xr.concat(parts, "agent", data_vars="minimal", coords="minimal", compat="equals", join="exact")
        runs = runs.assign_coords(agent=np.arange(len(arms)), arm=("agent", np.array(arms, object)))
        own = roll.set_index("replicate").loc[runs["replicate"].values]
        return runs.assign_coords({name: ("agent", own[name].to_numpy()) for name in ("flagged", "start")})

    @model_validator(mode="after")
    def _design_fits(self) -> Self:
        self._check_size("learners")
        if min(self.starts) < self.flag_age or len(np.unique(self.starts)) < len(self.starts):
            raise ValueError(f"starts = {self.starts}. Allowed: distinct ages, from flag_age = {self.flag_age} on.")
        self._check_outcome_follows("the latest help", max(self.starts) + self.help_steps)
        others = self.learners - math.ceil(trial.FLAGGED_SHARE * self.learners)
        if (
            self.unflagged != self.default("unflagged")
            and others < self.unflagged
            and others <= self.default("unflagged")
        ):
            raise ValueError(
                f"unflagged = {self.unflagged} would change nothing, since all {others} unflagged learners already "
                "take part. Add learners, or leave it out."
            )
        return self


class Bench(Lives):
    """A few built-in signals and one built-in behaviour, for your own to be run beside."""

    name = "bench"
    sizes: ClassVar[Sizes] = {"quick": {"seeds": 1, "steps": 1200}, "published": Lives.sizes["published"]}

    signals: tuple[str | Signal, ...] = setting(
        ("gamma-progress", "adversarial", "random"), "Curiosity signals: names, or your own objects.", min_length=1
    )
    behaviours: tuple[str | Behaviour, ...] = setting(
        ("mimicry deterministic",), "Animate behaviours, one to a room: names, or your own objects.", min_length=1
    )
    seeds: int = setting(8, "Runs for each signal and behaviour.", ge=1, le=1000)


STUDIES = (StimulusSearch, Intervention, Bench)
