"""Simulate the two example recordings again: ``python data/make_examples.py``."""

from pathlib import Path

import numpy as np
import pandas as pd

from infantlib.attention.studies import Population
from infantlib.pacifier.studies import SelfSupervised
from infantlib.recordings.export import gaze_recording, pressure_recording, write_recording

SEED = 100
TRIALS, TRIAL_STEPS = 3, 400


def with_gaps(recording: pd.DataFrame, column: str, count: int) -> pd.DataFrame:
    """Blank a column in ``count`` stretches of up to 3 s, as a dropped pacifier or a turned head would."""
    rng = np.random.default_rng(SEED)
    blank = np.zeros(len(recording), bool)
    for start, length in zip(rng.integers(len(recording), size=count), rng.integers(3, 31, size=count), strict=True):
        blank[start : start + length] = True
    return recording.assign(**{column: recording[column].mask(blank)})


def pressure() -> pd.DataFrame:
    study = SelfSupervised(scale="standard", seed=SEED, infants=8, phase_steps=600)
    recording = pressure_recording(study.run()).drop(columns="threshold")  # as a lab would save it
    return with_gaps(recording.round({"pressure": 3}), "pressure", 20)


def gaze() -> pd.DataFrame:
    settings = {"signals": ("gamma-progress", "random"), "behaviours": ("reaching deterministic",), "steps": 8000}
    runs = Population(scale="standard", seed=SEED, seeds=8, **settings).run()
    recording = gaze_recording(runs.isel(step=slice(-TRIALS * TRIAL_STEPS, None)))
    trial, step = np.divmod(np.arange(len(recording)) % (TRIALS * TRIAL_STEPS), TRIAL_STEPS)
    return with_gaps(recording.assign(trial=trial + 1, time=step / 10), "aoi", 100)


if __name__ == "__main__":
    for make in (pressure, gaze):
        write_recording(make(), Path(__file__).with_name(f"example-{make.__name__}.csv"), overwrite=True)
