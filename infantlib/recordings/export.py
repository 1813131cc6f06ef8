"""Simulated runs as recordings, in the form that the readers return and read."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from infantlib.attention.looks import NEITHER
from infantlib.pacifier.activity import phase_names
from infantlib.pacifier.measures import PSI_PER, Measured, sessions
from infantlib.recordings.files import RecordingError
from infantlib.recordings.gaze import NO_AREA
from infantlib.recordings.pressure import THRESHOLD_HEADING
from infantlib.running.files import write_whole
from infantlib.text import to_csv


def _people(runs: xr.Dataset, column: str, group: str) -> pd.DataFrame:
    """A name for each agent, and its group, on each of its samples."""
    people = pd.DataFrame({column: [f"sim{agent + 1:02}" for agent in range(runs.sizes["agent"])]})
    if group in runs.coords:
        people["group"] = runs[group].values.astype(str)
    return people.astype("category").loc[people.index.repeat(runs.sizes["step"])].reset_index(drop=True)


def pressure_recording(runs: xr.Dataset, on: Measured | None = None, group: str = "age") -> pd.DataFrame:
    """Pacifier runs as ``infant, group, phase, time, pressure, threshold``, in seconds and psi.

    The pressure is the signal that their study measures, unless ``on`` names one.
    """
    shape, psi = (runs.sizes["agent"], runs.sizes["step"]), PSI_PER["model units"]
    phase, pressure, threshold = np.empty(shape, object), np.empty(shape), np.empty(shape)
    for session in sessions(runs, on):
        pressure[session.infants.index], threshold[session.infants.index] = session.pressure, session.threshold
        for name, samples in zip(phase_names(session), session.phases, strict=True):
            phase[session.infants.index, samples] = name
    return _people(runs, "infant", group).assign(
        phase=pd.Categorical(phase.ravel()),
        time=np.tile(runs["time"].values.astype(float).round(6), len(phase)),
        pressure=psi * pressure.ravel(),
        threshold=(psi * threshold.ravel()).round(10),
    )


def gaze_recording(runs: xr.Dataset, step_seconds: float = 0.1, group: str = "signal") -> pd.DataFrame:
    """Attention runs as ``participant, group, trial, time, aoi``. The room itself has no clock."""
    gaze = runs["gaze"].transpose("agent", "step").values
    looked_at = np.take_along_axis(runs["stimulus"].transpose("agent", "quadrant").values.astype(object), gaze, axis=1)
    return _people(runs, "participant", group).assign(
        trial="1",
        time=np.tile((np.arange(gaze.shape[1]) * step_seconds).round(6), len(gaze)),
        aoi=pd.Categorical(np.where(gaze == NEITHER, NO_AREA, looked_at).ravel()),
    )


def write_recording(recording: pd.DataFrame, path: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Save a recording as CSV, with units in its headings and "lost" for lost tracking. Names stay text.

    If this fails, a file already at ``path`` is left as it was.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() != ".csv":
        raise RecordingError(f"{path}: recordings are written as CSV, so the name must end in .csv.")
    if path.exists() and not overwrite:
        raise RecordingError(f"{path}: the file exists. Choose another name, or give overwrite=True.")
    if "aoi" in recording:
        recording = recording.assign(aoi=recording["aoi"].astype(object).fillna("lost"))
    with_units = {"time": "time (s)", "duration": "duration (s)", "pressure": "pressure (psi)"}
    recording = recording.rename(columns=with_units | {"threshold": THRESHOLD_HEADING})
    write_whole(path, to_csv(recording).encode())
