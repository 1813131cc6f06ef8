"""Observers that differ continuously, instead of falling into the paper's six types."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from infantlib._batched.streams import generator
from infantlib.attention.behaviours import Behaviour
from infantlib.attention.observer import Observer
from infantlib.attention.room import Room
from infantlib.attention.signals import RND, Adversarial, GammaProgress
from infantlib.attention.world_model import ModelSettings
from infantlib.running.chunks import Cohort
from infantlib.settings import Settings, setting

BIN_STEPS = 400  # gaze is counted, and the world model tested, over spans of this length [ours]
CONCENTRATIONS = (1.0, 0.5, 0.5)  # Dirichlet, for the weights of progress, novelty and error [ours]
LAG_UPDATES = (100, 1000)  # range of 1 / (1 − γ), around the default of 500 [ours]
LEARNING_RATES = (1.4e-3, 2.8e-3)  # around the default of 0.002 [ours]


class Traits(Settings):
    """What one learner is born with."""

    progress: float = setting(1.0, "Weight of γ-Progress in its curiosity.", ge=0)
    novelty: float = setting(0.0, "Weight of RND.", ge=0)
    error: float = setting(0.0, "Weight of the adversarial signal.", ge=0)
    gamma: float = setting(GammaProgress().gamma, "Share of the old weights kept at each update.", ge=0, le=1)
    learning_rate: float = setting(ModelSettings().learning_rate, "Adam's rate for the world model.", ge=0)

    @classmethod
    def drawn(cls, random: np.random.Generator) -> Self:
        """The weights sum to 1. The lag and the learning rate are log-uniform."""
        progress, novelty, error = random.dirichlet(CONCENTRATIONS)
        lag, rate = (np.exp(random.uniform(*np.log(ends))) for ends in (LAG_UPDATES, LEARNING_RATES))
        return cls(progress=progress, novelty=novelty, error=error, gamma=1 - 1 / lag, learning_rate=rate)


class Individual(Settings):
    """One learner. Every life that it lives has the same first weights and the same random streams."""

    family: str
    number: int
    traits: Traits
    animate: Behaviour

    @property
    def room(self) -> Room:
        """Its ordinary room: the paper's mixture."""
        return Room.mixture(self.animate)

    def life(self, steps: int) -> Cohort[Observer]:
        """Its life in that room."""
        traits = self.traits
        observer = Observer(
            room=self.room,
            signals=(
                GammaProgress(weight=traits.progress, gamma=traits.gamma),
                RND(weight=traits.novelty),
                Adversarial(weight=traits.error),
            ),
            model=ModelSettings(learning_rate=traits.learning_rate),
            steps=steps,
            validate_every=BIN_STEPS,
        )
        return Cohort(observer, 1, {"behaviour": self.animate.name, **dict(traits)}, self.family, self.number)


def drawn_family(seed: int, family: str, size: int, behaviours: Sequence[Behaviour]) -> list[Individual]:
    """Learners, dealt in turn to the animate behaviours. Two families share no trait and no random stream."""
    return [
        Individual(
            family=family,
            number=number,
            traits=Traits.drawn(generator(seed, f"{family}/{number}", "traits")),
            animate=behaviours[number % len(behaviours)],
        )
        for number in range(size)
    ]
