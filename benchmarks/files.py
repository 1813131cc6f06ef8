"""What takes a user's files: the readers, the fit, saving and loading. A bare read or write shows the floor."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import xarray as xr

import infantlib
from benchmarks.timing import SEED, row, seconds
from infantlib.fitting.simulations import known_infants
from infantlib.pacifier.studies import SelfSupervised
from infantlib.recordings.export import pressure_recording

_SAMPLES = 54_000  # a person's: nine minutes at 100 Hz


def _export(people: int, person: str, **columns: np.ndarray) -> pd.DataFrame:
    names = np.repeat([f"p{number}" for number in range(people)], _SAMPLES)
    return pd.DataFrame({person: names, "time (s)": np.tile(np.arange(_SAMPLES) / 100, people), **columns})


def _pressure(people: int) -> pd.DataFrame:
    phases = np.tile(np.repeat(["B1", "A1", "N1", "A2", "N2", "B2"], _SAMPLES // 6), people)
    pressure = np.random.default_rng(SEED).uniform(0, 0.5, len(phases)).round(4)
    return _export(people, "infant", phase=phases, **{"pressure (psi)": pressure})


def _gaze(people: int) -> pd.DataFrame:
    looks = np.random.default_rng(SEED).choice(["dog", "fan", "lost"], people * _SAMPLES // 50).repeat(50)
    return _export(people, "participant", trial=np.tile(np.arange(_SAMPLES) // 3000, people), aoi=looks)


def readers() -> list[dict]:
    rows, method = [], "A CSV file at 100 Hz. The peer only parses it, and checks nothing."
    with TemporaryDirectory() as folder:
        path = Path(folder, "export.csv")
        for export, read in ((_pressure, infantlib.read_pressure), (_gaze, infantlib.read_gaze)):
            for people in (1, 100):
                export(people).to_csv(path, index=False)
                ours, bare = (seconds(partial(each, path)) for each in (read, pd.read_csv))
                rows.append(row(read.__name__, f"{people * _SAMPLES:,} rows", ours, method, "pandas.read_csv", bare))
    return rows


def storage() -> list[dict]:
    rows, method = [], "Pacifier runs of 5,400 steps. The peer has no checksums, and does not write atomically."
    with TemporaryDirectory() as folder:
        path, bare = Path(folder, "runs.nc"), Path(folder, "bare.nc")
        infantlib.save(SelfSupervised(infants=1, phase_steps=2).run(), path)  # loads HDF5
        for infants in (20, 2000):
            runs, size = SelfSupervised(seed=SEED, infants=infants).run(), f"{2 * infants:,} infants"
            saves = partial(infantlib.save, runs, path), partial(runs.to_netcdf, bare, engine="h5netcdf")
            loads = partial(infantlib.load, path), partial(xr.load_dataset, bare, engine="h5netcdf")
            for job, (ours, theirs) in (("save", saves), ("load", loads)):
                rows.append(row(job, size, seconds(ours), method, "xarray alone", seconds(theirs)))
    return rows


def fitting() -> list[dict]:
    rows, fit = [], partial(infantlib.fit_pressure, measured="pressure")
    for infants, simulations in ((4, 800), (400, infantlib.fitting.SIMULATIONS)):
        recording = pressure_recording(known_infants(infants, seed=SEED))
        ours = seconds(partial(fit, recording, seed=SEED, simulations=simulations))
        method = "Simulating, training and drawing, on the paper's protocol."
        rows.append(row("fit_pressure", f"{infants} infants, {simulations:,} simulations", ours, method))
    return rows


JOBS = [readers, storage, fitting]
