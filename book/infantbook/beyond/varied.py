"""What the studies of continuously varying learners share."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from pydantic import field_validator

from infantbook.beyond.individuals import BIN_STEPS, Individual, drawn_family
from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.kept import Observers
from infantlib.attention.measures import FINAL_VALIDATIONS, timeline
from infantlib.attention.observer import Observer
from infantlib.attention.resuming import GROWTH, from_birth
from infantlib.attention.studies import check_names
from infantlib.running.chunks import Cohort
from infantlib.settings import setting
from infantlib.study import Study

OUTCOME_STEPS = FINAL_VALIDATIONS * BIN_STEPS
FEWEST_LEARNERS = 4  # for each behaviour, so that some can be left out of a fit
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

    def measures(self) -> pd.DataFrame:
        return timeline(self.run())

    def grown(self, lives: Sequence[Cohort[Observer]], age: int) -> Observers:
        """The observers of these lives, kept at an age."""
        return Observers.raised(self.simulate(GROWTH, from_birth(lives, age)), self.scheduler)

    def _young(self, age: int) -> Observers:
        return self.grown([each.life(self.steps) for each in self.individuals()], age)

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
        check_names("behaviour", behaviours, list(ANIMATE))
        return behaviours
