"""The lives that chose the published scale's settings, and those that test them."""

from typing import NamedTuple

import pandas as pd

from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.life import simulator
from infantlib.attention.measures import timeline
from infantlib.attention.observer import PUBLISHED_OBSERVER, Observer
from infantlib.attention.room import Room
from infantlib.attention.signals import Signal
from infantlib.attention.studies import Population
from infantlib.attention.world_model import ModelSettings
from infantlib.running.chunks import Cohort
from infantlib.running.runner import run

TUNING_SEED = 1000
_TUNING_COLUMNS = ("behaviour", "replicate", "age", "animate", "noise", "animate_loss")

TEST = Population(
    scale="published",
    seeds=4,
    steps=30_000,
    signals=("gamma-progress", "adversarial", "random"),
    behaviours=tuple(f"{kind} deterministic" for kind in ("reaching", "chasing", "peekaboo", "mimicry")),
)


class Attempt(NamedTuple):
    """Settings that were tried with γ-Progress. All others are the published scale's."""

    world_model: str
    flag_weight: float
    discount: float
    horizon: int

    def cohorts(self) -> list[Cohort[Observer]]:
        small = self.world_model == "small"
        observer = PUBLISHED_OBSERVER.replace(
            model=(ModelSettings() if small else PUBLISHED_OBSERVER.model).replace(flag_weight=self.flag_weight),
            controller={"discount": self.discount, "horizon": self.horizon},
            steps=20_000,
        )
        names = ["reaching deterministic", "mimicry deterministic"] if small else ["reaching deterministic"]
        rooms = {name: Room.mixture(ANIMATE[name]) for name in names}
        return [Cohort(observer.replace(room=room), 4, {"behaviour": name}, name) for name, room in rooms.items()]

    def table(self, device: str) -> pd.DataFrame:
        runs = run(simulator(device), self.cohorts(), seed=TUNING_SEED, device=device)
        return timeline(runs).assign(**self._asdict())[[*self._fields, *_TUNING_COLUMNS]]


ATTEMPTS = (
    *(Attempt("published", flag_weight, 0.99, horizon) for flag_weight in (1, 0.001) for horizon in (200, 8)),
    *(Attempt("small", 0.001, 0.99, horizon) for horizon in (200, 32, 8, 3, 1)),
    Attempt("small", 0.001, 0.9, 8),
    Attempt("published", 1, 0.99, 200),
    Attempt("published", 1, 0.99, 8),
    Attempt("published", 0.001, 0.99, 8),
)


def tested(signal: str | Signal, device: str) -> pd.DataFrame:
    """The timeline of one signal's part of ``TEST``."""
    study = TEST.replace(signals=[signal], device=device)
    table = study.measures()
    return table.assign(agent=table["agent"] + TEST.signals.index(signal) * study.seeds * len(study.behaviours))
