"""The first paper's studies. Those that vary a setting are in :mod:`infantbook.pacifier.sweeps`."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import field_validator

from infantlib.pacifier import life
from infantlib.pacifier import activity, mouth, summary
from infantlib.pacifier.combined import Blend
from infantlib.pacifier.experiment import Reinforced, TwoAges
from infantlib.pacifier.infant import AGES, EMBODIED, Factors, Infant, Learner, Reading, Measured
from infantlib.pacifier.measures import measure, sessions
from infantbook.pacifier.sweeps import (
    QUICK_RL,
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
)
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
        """A row for each mouth and suck: the peak as a share of the command, and the largest jump of each."""
        runs = self.run()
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


class _Headline(TwoAges):
    """Both ages, with every step of every pass kept."""

    def every_pass(self) -> xr.Dataset:
        """The runs, with their passes along ``repetition``."""
        return self.simulate(life.EVERY_PASS, self.cohorts())

    def run(self) -> xr.Dataset:
        """Each infant's last pass."""
        return self.every_pass().isel(repetition=-1, drop=True)

    def measures(self) -> pd.DataFrame:
        """Each infant's measures, and how long it took to settle into its habit, in steps and in updates."""
        passes = self.every_pass()
        runs = passes.isel(repetition=-1, drop=True)
        table = measure(runs).drop(columns="settings")
        both = measure(summary.summarise(runs))
        table = table.join(both[both.columns.difference(table.columns)])
        for age, factors in self.ages.items():
            members = (table["age"] == age).to_numpy()
            table.loc[members, "steps_to_settle"] = summary.steps_to_settle(passes.isel(agent=members), factors)
        return table.assign(updates_to_settle=table["steps_to_settle"] / getattr(self.learner, "update_every", 1))


class SelfSupervised(_Headline):
    """The paper's self-supervised infants (Figs. 4a and 4b). Give ``learner`` to run your own in their place."""

    name = "self_supervised"
    sizes = {"quick": {"infants": 8, "phase_steps": 300}}  # noqa: RUF012


class Reinforcement(Reinforced, _Headline):
    """The paper's reinforcement-learning infants (Figs. 4c and 4d)."""

    name = "reinforcement"
    sizes = {"quick": {**QUICK_RL, "infants": 4}}  # noqa: RUF012
    backend: Literal["batched", "sb3"] = setting("batched", "Our SAC, or Stable-Baselines3's one infant at a time.")

    def every_pass(self) -> xr.Dataset:
        if self.backend == "batched":
            return super().every_pass()
        from infantlib.pacifier.baselines import ON_STABLE_BASELINES

        return self.simulate(ON_STABLE_BASELINES, self.cohorts())


class Combined(_Headline):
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
    sizes = {"quick": {**SelfSupervised.sizes["quick"], "replications": 2}}  # noqa: RUF012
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
        cluster = pd.concat(map(activity.clusters, draws)).groupby(["draw", "first"])["cluster"]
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
    ReinforcementMemory,
    OneFactor,
    Readings,
    Retuning,
    Silence,
    ReinforcementSilence,
)
