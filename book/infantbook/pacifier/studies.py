"""The first paper's side studies. Those that vary a setting are in :mod:`infantbook.pacifier.sweeps`."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import field_validator

from infantbook.pacifier.clusters import clusters
from infantbook.pacifier.sweeps import (
    FatigueOnMouth,
    MemoryAndNovelty,
    OneFactor,
    Readings,
    ReinforcementGrid,
    ReinforcementMemory,
    ReinforcementSilence,
    Retuning,
    SelfSupervisedGrid,
    Silence,
    TextMemory,
)
from infantlib.pacifier import mouth
from infantlib.pacifier.combined import Blend
from infantlib.pacifier.experiment import TwoAges
from infantlib.pacifier.infant import AGES, EMBODIED, Factors, Infant, Learner, Reading
from infantlib.pacifier.measures import sessions
from infantlib.pacifier.protocol import Measured
from infantlib.pacifier.studies import EveryPass, Reinforcement, SelfSupervised
from infantlib.running.chunks import Cohort
from infantlib.settings import setting
from infantlib.study import Study


class Mouth(Study):
    """Mouths on the stepped commands of Fig. 1b."""

    name = "mouth"
    device: ClassVar[Literal["cpu"]] = "cpu"  # type: ignore[misc]
    mouths: int = setting(100, "Mouths, each with its own noise.", ge=1)
    gain: Literal["released", "text"] = setting("released", "Which formula gives the mouth's gain.", "released")

    def run(self) -> xr.Dataset:
        return self.simulate(mouth.STEPPED, [Cohort(Infant(reading=Reading(gain=self.gain)), self.mouths)])

    def measures(self) -> pd.DataFrame:
        return measure_sucks(self.run())


def measure_sucks(runs: xr.Dataset) -> pd.DataFrame:
    """A row for each mouth and suck: the peak as a share of the command, and the largest jump of each."""
    command, pressure = runs["command"].values, runs["pressure"].values
    starts = np.flatnonzero(np.diff(command)) + 1
    rises = np.diff(pressure, prepend=0)
    sucks = [
        pd.DataFrame(
            {
                "mouth": runs["replicate"].values,
                "start": runs["time"].values[start],
                "command": command[start],
                "reached": pressure[:, start:stop].max(axis=1) / command[start],
                "abruptness": abs(rises[:, start:stop]).max(axis=1) / (command[start] - command[start - 1]),
            }
        )
        for start, stop in zip(starts, [*starts[1:], None], strict=True)
        if command[start]
    ]
    return pd.concat(sucks, ignore_index=True)


class Combined(EveryPass):
    """Infants in whom both learners share the command, in the reinforcement learner's experiment."""

    name = "combined"
    sizes = Reinforcement.sizes
    learner: Blend | Learner = setting(Blend(), "What chooses the commands.")
    reading: Reading = setting(EMBODIED, "How the paper is read.", "paper")
    measured: Measured = setting("pressure", "The signal that is measured.", "paper")
    passes: int = setting(10, "Times through the protocol. The last is reported.", "paper", ge=1, le=1000)


class Clusters(TwoAges):
    """Fig. 4's groups of self-supervised two-month-olds, drawn many times over and clustered.

    It has no newborns. Given a value for each age, as a parameter file gives every study, it keeps the older one's.
    """

    name = "clusters"
    replications: int = setting(20, "Times that the paper's group of two-month-olds is drawn.", ge=1, le=1000)
    infants: int = setting(20, "Two-month-olds in each draw.", "paper", ge=1)
    novelty: tuple[float, ...] = setting(
        (AGES["2mo"].novelty,), "A two-month-old's weight of novelty.", "paper", min_length=1, max_length=2
    )
    memory: tuple[int, ...] = setting(
        (AGES["2mo"].memory,), "Sounds that a two-month-old remembers.", "paper", min_length=1, max_length=2
    )

    @field_validator(*Factors.model_fields)
    @classmethod
    def _only_the_older_age(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        return values[-1:]

    def cohorts(self) -> list[Cohort[Infant]]:
        return [
            cohort
            for draw in range(self.replications)
            for cohort in self.group(self.ages["2mo"], self.infants, f"draw {draw}", {"age": "2mo", "draw": draw})
        ]

    def measures(self) -> pd.DataFrame:
        """A row for each draw and order: its number of clusters, and of atypical runs outside them."""
        draws = (sessions(draw) for _, draw in self.run().groupby("draw"))
        cluster = pd.concat(map(clusters, draws)).groupby(["draw", "first"])["cluster"]
        return cluster.agg(clusters="max", atypical=lambda found: (found == 0).sum()).reset_index()


STUDIES: tuple[type[Study], ...] = (
    Mouth,
    SelfSupervised,
    Clusters,
    Reinforcement,
    FatigueOnMouth,
    Combined,
    SelfSupervisedGrid,
    ReinforcementGrid,
    MemoryAndNovelty,
    TextMemory,
    ReinforcementMemory,
    OneFactor,
    Readings,
    Retuning,
    Silence,
    ReinforcementSilence,
)
