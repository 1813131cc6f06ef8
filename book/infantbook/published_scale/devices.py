"""The same three jobs, timed on either device."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from infantlib.attention.measures import summary, timeline
from infantlib.attention.studies import Population
from infantlib.pacifier.studies import Reinforcement
from infantlib.study import Study


class Timed(NamedTuple):
    """A study, and one number from each of its runs by which to compare devices."""

    study: Study
    measure: str
    values: Callable[[xr.Dataset], ArrayLike]
    brief: dict[str, Any]
    """Sizes for a first, untimed run, in which the code is compiled."""

    def table(self, device: str) -> pd.DataFrame:
        study = self.study.replace(device=device)
        study.replace(**self.brief).run()
        start = time.perf_counter()
        runs = study.run()
        seconds = time.perf_counter() - start
        values = np.asarray(self.values(runs))
        return pd.DataFrame({"seconds": seconds, "measure": self.measure, "replicate": runs.replicate, "value": values})


_CURIOUS: dict[str, Any] = {"seed": 1, "signals": "gamma-progress"}
_BRIEF_LIFE = {"scale": "standard", "seeds": 1, "steps": 800}
PUBLISHED_SIZES = Population(scale="published", seeds=3, steps=4000, behaviours="reaching deterministic", **_CURIOUS)
JOBS = {
    "published observers": Timed(PUBLISHED_SIZES, "final error", lambda runs: runs.animate_loss[:, -1], _BRIEF_LIFE),
    "standard observers": Timed(
        Population(scale="standard", **_CURIOUS),
        "animate share",
        lambda runs: summary(timeline(runs))["animate"],
        _BRIEF_LIFE,
    ),
    "pacifier infants": Timed(
        Reinforcement(scale="standard", seed=1, passes=1),
        "mean pressure",
        lambda runs: runs.pressure.mean("step"),
        {"scale": "quick"},
    ),
}


def timings(device: str) -> pd.DataFrame:
    return pd.concat(job.table(device).assign(job=name) for name, job in JOBS.items())
