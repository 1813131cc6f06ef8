"""What the studies of continuously varying learners share, and the search that both the long and the short one run."""

from collections.abc import Sequence
from typing import Any, Self

import pandas as pd
import xarray as xr
from pydantic import field_validator, model_validator

from infantbook.beyond.individuals import BIN_STEPS, Individual, drawn_family
from infantbook.beyond.prediction import explained, gaze_at, outcomes
from infantbook.beyond.rooms import Display
from infantbook.beyond.search import glimpses, search
from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.life import LIFE
from infantlib.attention.measures import FINAL_VALIDATIONS, timeline
from infantlib.attention.observer import Observer
from infantlib.running.chunks import Cohort
from infantlib.settings import setting, unknown_name
from infantlib.study import Study

OUTCOME_STEPS = FINAL_VALIDATIONS * BIN_STEPS
FEWEST_LEARNERS = 4  # for each behaviour: three classes, and one left out
AN_AGE: dict[str, Any] = {"ge": BIN_STEPS, "multiple_of": BIN_STEPS}


class Varied(Study):
    """Base of the studies of learners whose curiosity, γ and learning rate vary continuously."""

    behaviours: tuple[str, ...] = setting(
        ("reaching deterministic", "mimicry deterministic"), "Animate behaviours, one to a room.", min_length=1
    )
    learners: int = setting(100, "Learners, dealt in turn to the behaviours.", ge=1, le=100_000)
    steps: int = setting(12_000, "Length of a life, in steps.", **AN_AGE)

    def individuals(self) -> list[Individual]:
        """The learners that results are reported on. No search meets them."""
        return self._family("scoring", self.learners)

    def ordinary(self) -> xr.Dataset:
        """Their lives in the paper's room."""
        return self.live([each.life(self.steps) for each in self.individuals()])

    def measures(self) -> pd.DataFrame:
        return timeline(self.run())

    def live(self, cohorts: Sequence[Cohort[Observer]]) -> xr.Dataset:
        return self.simulate(LIFE, cohorts)

    def _family(self, name: str, size: int) -> list[Individual]:
        return drawn_family(self.seed, name, size, [ANIMATE[behaviour] for behaviour in self.behaviours])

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


class RoomSearch(Varied):
    """A search for a room whose gaze predicts later performance."""

    name = "room_search"

    search_learners: int = setting(20, "Learners that the search tries its rooms on.", ge=1, le=100_000)
    trials: int = setting(12, "Rooms tried by the guided search, and by the random one.", ge=1, le=100_000)
    early_steps: int = setting(2000, "Age at which a tried room's gaze is scored, in steps.", **AN_AGE)

    def searched(self) -> list[Individual]:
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

    @model_validator(mode="after")
    def _search_fits(self) -> Self:
        self._check_size("search_learners")
        self._check_outcome_follows("a tried room", self.early_steps)
        return self
