"""The named experiments beyond the papers. The search and the trial use the small observer at every scale."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, field_validator, model_validator

from infantbook.beyond import long_search, trial
from infantbook.beyond.learners import BIN_STEPS, Learner, Traits, population
from infantbook.beyond.prediction import PAPER, explained, gaze_at, outcomes, scores
from infantbook.beyond.rooms import Display
from infantbook.beyond.search import glimpses, search, winners
from infantlib._batched.streams import generator
from infantlib.attention.behaviours import ANIMATE, Behaviour
from infantlib.attention.life import LIFE
from infantlib.attention.measures import FINAL_VALIDATIONS, timeline
from infantlib.attention.observer import Observer
from infantlib.attention.room import QUADRANTS
from infantlib.attention.signals import Signal
from infantlib.attention.studies import Lives, Sizes
from infantlib.running.chunks import Cohort
from infantlib.settings import setting, unknown_name
from infantlib.study import Study

OUTCOME_STEPS = FINAL_VALIDATIONS * BIN_STEPS
FEWEST_LEARNERS = 4  # for each behaviour: three classes, and one left out
_AN_AGE: dict[str, Any] = {"ge": BIN_STEPS, "multiple_of": BIN_STEPS}
_QUICK = {"behaviours": ("mimicry deterministic",)}
_LARGE = {"behaviours": tuple(ANIMATE), "learners": 960, "steps": 32_000}


class Varied(Study):
    """Base of the studies of learners whose curiosity, γ and learning rate vary continuously."""

    behaviours: tuple[str, ...] = setting(
        ("reaching deterministic", "mimicry deterministic"), "Animate behaviours, one to a room.", min_length=1
    )
    learners: int = setting(100, "Learners, dealt in turn to the behaviours.", ge=1, le=100_000)
    steps: int = setting(12_000, "Length of a life, in steps.", **_AN_AGE)

    def population(self) -> list[Learner]:
        """The learners that results are reported on. No search meets them."""
        return self._family("scoring", self.learners)

    def ordinary(self) -> xr.Dataset:
        """Their lives in the paper's room."""
        return self.live([each.life(self.steps) for each in self.population()])

    def live(self, cohorts: Sequence[Cohort[Observer]]) -> xr.Dataset:
        return self.simulate(LIFE, cohorts)

    def _family(self, name: str, size: int) -> list[Learner]:
        return population(self.seed, name, size, [ANIMATE[behaviour] for behaviour in self.behaviours])

    def _check_size(self, name: str) -> None:
        if (size := getattr(self, name)) < (fewest := FEWEST_LEARNERS * len(self.behaviours)):
            raise ValueError(f"{name} = {size}. Allowed: at least {fewest}, {FEWEST_LEARNERS} for each behaviour.")

    def _check_outcome_follows(self, what: str, step: int) -> None:
        if self.steps < step + OUTCOME_STEPS:
            raise ValueError(
                f"steps = {self.steps}. Allowed: at least {step + OUTCOME_STEPS}, since {what} ends at step {step} "
                f"and the outcome takes {OUTCOME_STEPS} more."
            )

    @field_validator("behaviours")
    @classmethod
    def _known_behaviours(cls, behaviours: tuple[str, ...]) -> tuple[str, ...]:
        for name in behaviours:
            if name not in ANIMATE:
                raise unknown_name("behaviour", name, ANIMATE)
        return tuple(dict.fromkeys(behaviours))


class StimulusSearch(Varied):
    """A short search for a room whose gaze predicts later performance, scored beside the stored long one."""

    name = "stimulus_search"
    sizes: ClassVar[Sizes] = {
        "quick": _QUICK
        | {"learners": 4, "steps": 2400, "search_learners": 4, "trials": 2, "early_steps": 800, "shown_steps": 800},
        "published": _LARGE | {"search_learners": 160, "trials": 200},
    }

    search_learners: int = setting(20, "Learners that the search tries its rooms on.", ge=1, le=100_000)
    trials: int = setting(12, "Rooms tried by the guided search, and by the random one.", ge=1, le=100_000)
    early_steps: int = setting(2000, "Age at which a tried room's gaze is scored, in steps.", **_AN_AGE)
    shown_steps: int = setting(4000, "Age at which a finalist gives way to the ordinary room, in steps.", **_AN_AGE)

    def searched(self) -> list[Learner]:
        """The learners that the search meets."""
        return self._family("search", self.search_learners)

    def search(self) -> pd.DataFrame:
        """A row for each room tried. Its score is how well gaze in it predicts the same learners' ordinary lives."""
        learners = self.searched()
        outcome = outcomes(self.live([each.life(self.steps) for each in learners]))

        def score(displays: Sequence[Display]) -> list[float]:
            seen = glimpses(self.live, learners, displays, self.early_steps)
            return [explained(gaze_at(runs, self.early_steps), outcome).mean() for runs in seen]

        return search(score, self.trials, self.seed)

    def winners(self) -> dict[str, Display]:
        """The best room of each search, under names such as "long guided" and "short random"."""
        searches = {"long": long_search.trials(), "short": self.search()}
        return {f"{size} {name}": room for size, each in searches.items() for name, room in winners(each).items()}

    def run(self) -> xr.Dataset:
        """The finalists, which are the guided searches' winners: whole lives that begin in each."""
        return self.live(
            [
                each.life(self.steps, display.until(self.shown_steps, each.room), room=name)
                for name, display in self.winners().items()
                if name.endswith("guided")
                for each in self.population()
            ]
        )

    def measures(self) -> pd.DataFrame:
        """A row for each ``test``, ``room``, ``age`` and learner, as :func:`~.prediction.scores` gives.

        In the test "life", gaze predicts the end of the same life. In "glimpse", as in the search, gaze at
        ``early_steps`` predicts the end of the learner's life in the paper's room.
        """
        ordinary, displays = self.ordinary(), self.winners()
        displays |= {f"without {q}": displays["long guided"].stilled(q) for q in range(QUADRANTS)}
        distinct = list(dict.fromkeys(displays.values()))
        seen = dict(zip(distinct, glimpses(self.live, self.population(), distinct, self.early_steps), strict=True))
        tests = {
            "life": {PAPER: ordinary} | dict(self.run().groupby("room")),
            "glimpse": {PAPER: ordinary} | {name: seen[display] for name, display in displays.items()},
        }
        usual = outcomes(ordinary)
        tables = []
        for test, rooms in tests.items():
            for room, runs in rooms.items():
                outcome, ages = (outcomes(runs), runs.age.values) if test == "life" else (usual, [self.early_steps])
                tables += [scores(runs, outcome, age).assign(test=test, room=room) for age in ages]
        return pd.concat(tables, ignore_index=True)

    @model_validator(mode="after")
    def _design_fits(self) -> Self:
        self._check_size("learners")
        self._check_size("search_learners")
        self._check_outcome_follows("the early room", max(self.shown_steps, self.early_steps))
        return self


class Intervention(Varied):
    """A trial of help for learners flagged by early gaze. Its plan is :mod:`infantbook.beyond.trial`."""

    name = "intervention"
    sizes: ClassVar[Sizes] = {
        "quick": _QUICK
        | {"learners": 8, "steps": 2800, "unflagged": 2, "flag_age": 400, "starts": (400, 800), "help_steps": 400},
        "published": _LARGE | {"unflagged": 160, "starts": (4000, 8000, 16_000), "help_steps": 6000},
    }

    flag_age: int = setting(4000, "Age at which learners are flagged by their gaze, in steps.", **_AN_AGE)
    starts: tuple[Annotated[int, Field(**_AN_AGE)], ...] = setting(
        (4000, 5600, 7200), "Ages at which help may start, in steps. Each learner draws one.", min_length=1
    )
    help_steps: int = setting(2400, "How long help lasts, in steps.", **_AN_AGE)
    unflagged: int = setting(12, "The most unflagged learners who also take part, to look for harm.", ge=0)

    def roll(self) -> pd.DataFrame:
        """Every learner's untreated outcome, whether it was ``flagged``, and its ``start``: 0 if it takes no part."""
        runs = self.ordinary()
        roll = outcomes(runs).assign(flagged=trial.flag(runs, self.flag_age), start=0)
        others = roll.index[~roll["flagged"]]
        random = generator(self.seed, "trial", "allocation")
        for group in (roll.index[roll["flagged"]], random.permutation(others)[: self.unflagged]):
            roll.loc[group, "start"] = trial.allocate(roll["behaviour"][group].tolist(), self.starts, random)
        return roll

    def run(self) -> xr.Dataset:
        """The twins of those who take part: one in each treated arm, and a pure γ-Progress one if flagged."""
        cohorts = []
        for learner, (flagged, start) in zip(self.population(), self.roll()[["flagged", "start"]].values, strict=True):
            for arm in trial.TREATED if start else ():
                room = trial.treat(learner.room, arm, start, start + self.help_steps)
                cohorts.append(learner.life(self.steps, room, arm=arm))
            if flagged:
                pure = learner.replace(traits=Traits(learning_rate=learner.traits.learning_rate))
                cohorts.append(pure.life(self.steps, arm=trial.REFERENCE))
        return self.live(cohorts)

    def measures(self) -> pd.DataFrame:
        """The timeline of everyone who takes part, in each ``arm``. ``replicate`` numbers the sets of twins."""
        roll = self.roll().query("start > 0")[["replicate", "flagged", "start"]]
        arms = [timeline(self.ordinary()).assign(arm=trial.CONTROL), timeline(self.run())]
        table = pd.concat(arms).merge(roll, on="replicate")
        return table.assign(agent=table.groupby(["arm", "replicate"]).ngroup(), stop=table["start"] + self.help_steps)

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
