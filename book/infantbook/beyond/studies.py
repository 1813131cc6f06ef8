"""The named experiments beyond the papers. The search and the trial use the small observer at every scale."""

import math
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, model_validator

from infantbook.beyond import long_search, trial
from infantbook.beyond.individuals import Traits
from infantbook.beyond.prediction import PAPER, outcomes
from infantbook.beyond.search import winners
from infantbook.beyond.varied import AN_AGE, RoomSearch, Varied
from infantlib._batched.streams import generator
from infantlib.attention.behaviours import ANIMATE, Behaviour
from infantlib.attention.signals import Signal
from infantlib.attention.studies import Lives, Sizes
from infantlib.settings import setting

_QUICK = {"behaviours": ("mimicry deterministic",)}
_LARGE = {"behaviours": tuple(ANIMATE), "learners": 960, "steps": 32_000}


class StimulusSearch(RoomSearch):
    """A short search for a room whose gaze predicts later performance, scored beside the stored long one."""

    name = "stimulus_search"
    sizes: ClassVar[Sizes] = {
        "quick": _QUICK
        | {"learners": 4, "steps": 2400, "search_learners": 4, "trials": 2, "early_steps": 800, "shown_steps": 800},
        "published": _LARGE | {"search_learners": 160, "trials": 200},
    }

    shown_steps: int = setting(4000, "Age at which a finalist gives way to the ordinary room, in steps.", **AN_AGE)

    def run(self) -> xr.Dataset:
        """Whole lives, labelled by the ``room`` that they begin in: the paper's, or a guided search's winner."""
        searches = {"long": long_search.trials(), "short": self.search()}
        cohorts = [
            each.life(self.steps, winners(trials)["guided"].until(self.shown_steps, each.room), room=f"{size} search")
            for size, trials in searches.items()
            for each in self.individuals()
        ]
        return _beside(self.ordinary(), self.live(cohorts), room=PAPER)

    @model_validator(mode="after")
    def _design_fits(self) -> Self:
        self._check_size("learners")
        self._check_outcome_follows("the early room", self.shown_steps)
        return self


class Intervention(Varied):
    """A trial of help for learners flagged by early gaze. Its plan is :mod:`infantbook.beyond.trial`."""

    name = "intervention"
    sizes: ClassVar[Sizes] = {
        "quick": _QUICK
        | {"learners": 8, "steps": 2800, "unflagged": 2, "flag_age": 400, "starts": (400, 800), "help_steps": 400},
        "published": _LARGE | {"unflagged": 160, "starts": (4000, 8000, 16_000), "help_steps": 6000},
    }

    flag_age: int = setting(4000, "Age at which learners are flagged by their gaze, in steps.", **AN_AGE)
    starts: tuple[Annotated[int, Field(**AN_AGE)], ...] = setting(
        (4000, 5600, 7200), "Ages at which help may start, in steps. Each learner draws one.", min_length=1
    )
    help_steps: int = setting(2400, "How long help lasts, in steps.", **AN_AGE)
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
        """Everyone's life without help, and the twins of those who take part, labelled by ``arm``.

        A learner has a twin in each treated arm, and a pure γ-Progress one if flagged. Twins share their ``replicate``,
        ``flagged`` and ``start``.
        """
        roll, cohorts = self.roll(), []
        for learner, (flagged, start) in zip(self.individuals(), roll[["flagged", "start"]].values, strict=True):
            for arm in trial.TREATED if start else ():
                room = trial.treat(learner.room, arm, start, start + self.help_steps)
                cohorts.append(learner.life(self.steps, room, arm=arm))
            if flagged:
                pure = learner.replace(traits=Traits(learning_rate=learner.traits.learning_rate))
                cohorts.append(pure.life(self.steps, arm=trial.REFERENCE))
        runs = _beside(self.ordinary(), self.live(cohorts), arm=trial.CONTROL)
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


def _beside(ordinary: xr.Dataset, others: xr.Dataset, **labels: str) -> xr.Dataset:
    """Ordinary lives, which get these labels, followed by other lives that have them already."""
    size = ordinary.sizes["agent"]
    ordinary = ordinary.assign_coords({name: ("agent", np.full(size, each, object)) for name, each in labels.items()})
    runs = xr.concat([ordinary, others], "agent", data_vars="minimal", coords="minimal", compat="equals", join="exact")
    return runs.assign_coords(agent=np.arange(runs.sizes["agent"]))


STUDIES = (StimulusSearch, Intervention, Bench)
