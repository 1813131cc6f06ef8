"""The lives that chose the published scale's controller, and those that test the scale."""

from typing import NamedTuple

import pandas as pd

from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.life import LIFE
from infantlib.attention.looks import STIMULI
from infantlib.attention.measures import timeline
from infantlib.attention.observer import PUBLISHED_OBSERVER, Observer
from infantlib.attention.room import Room
from infantlib.attention.studies import Population
from infantlib.attention.world_model import ModelSettings
from infantlib.running.chunks import Cohort
from infantlib.running.runner import run

TUNING_SEED = 1000
HABITS = {"gamma-progress": "animate", "adversarial": "noise"}
GOAL = 0.4
"""A signal has its habit once it gives that stimulus more than this share of its gaze, in two windows running."""

TEST = Population(
    scale="published",
    seeds=1,
    steps=30_000,
    signals=tuple(HABITS),
    behaviours=("reaching deterministic", "peekaboo deterministic"),
)


class Attempt(NamedTuple):
    """A controller of the published size, tried with γ-Progress on the small world model."""

    discount: float
    horizon: int

    def cohort(self) -> Cohort[Observer]:
        room = Room.mixture(ANIMATE["reaching deterministic"])
        observer = PUBLISHED_OBSERVER.replace(room=room, model=ModelSettings(), controller=self._asdict(), steps=16_000)
        return Cohort(observer, 3, self._asdict())


ATTEMPTS = (Attempt(0.99, 8), Attempt(0.9, 8), Attempt(0.99, 200))


def tuning(device: str) -> pd.DataFrame:
    runs = run(LIFE, [attempt.cohort() for attempt in ATTEMPTS], seed=TUNING_SEED, device=device)
    return timeline(runs)[[*Attempt._fields, "replicate", "age", "animate"]]


def until_habit(study: Population) -> pd.DataFrame:
    """The timeline of a study's observers, all of one signal, until each has its habit or its life ends."""
    window, (signal,) = study.observers()[0].validate_every, study.signals
    observers = study.grow(age=2 * window)
    while True:
        table = timeline(observers.history)
        if observers.age >= study.steps or (table.groupby("agent").tail(2)[HABITS[str(signal)]] > GOAL).all():
            return table[["signal", "behaviour", "replicate", "age", *STIMULI, "animate_loss", "keeps_velocity_loss"]]
        observers = observers.grow(window)


def testing(device: str) -> pd.DataFrame:
    cells = ({"signals": signal, "behaviours": each} for signal in TEST.signals for each in TEST.behaviours)
    return pd.concat(until_habit(TEST.replace(device=device, **cell)) for cell in cells)
