"""The first paper's studies."""

from typing import Literal

import pandas as pd
import xarray as xr

from infantlib.pacifier import life, summary
from infantlib.pacifier.experiment import AnyAges, Reinforced
from infantlib.pacifier.measures import measure
from infantlib.settings import setting


class EveryPass(AnyAges):
    """Any ages, with every step of every pass kept."""

    def every_pass(self) -> xr.Dataset:
        """The runs, with their passes along ``repetition``."""
        return self.simulate(life.EVERY_PASS, self.cohorts())

    def run(self) -> xr.Dataset:
        """Each infant's last pass."""
        return self.every_pass().isel(repetition=-1, drop=True)

    def measures(self, passes: xr.Dataset | None = None) -> pd.DataFrame:
        """The last pass's measures, and how long each infant took to settle into its habit, in steps and in updates.

        Give ``passes`` to measure some of :meth:`every_pass` in place of it all.
        """
        passes = self.every_pass() if passes is None else passes
        table = measure(passes.isel(repetition=-1, drop=True))
        for age in table["age"].unique():
            members = (table["age"] == age).to_numpy()
            own = passes.isel(agent=members)
            table.loc[members, "steps_to_settle"] = summary.steps_to_settle(own, self.ages[age])
        return table.assign(updates_to_settle=table["steps_to_settle"] / getattr(self.learner, "update_every", 1))


class SelfSupervised(EveryPass):
    """The paper's self-supervised infants (Figs. 4a and 4b). Give ``ages``, ``motives`` or ``learner`` for your own."""

    name = "self_supervised"


class Reinforcement(Reinforced, EveryPass):
    """The paper's reinforcement-learning infants (Figs. 4c and 4d)."""

    name = "reinforcement"
    sizes = {"quick": {"phase_steps": 75, "passes": 2, "infants": 4}}  # noqa: RUF012
    backend: Literal["batched", "sb3"] = setting("batched", "Our SAC, or Stable-Baselines3's one infant at a time.")

    def every_pass(self) -> xr.Dataset:
        if self.backend == "batched":
            return super().every_pass()
        from infantlib.pacifier.baselines import ON_STABLE_BASELINES

        return self.simulate(ON_STABLE_BASELINES, self.cohorts())
