"""What the fitted model does, to set beside the recording that it was fitted to."""

import json

import numpy as np
import pandas as pd
import xarray as xr

from infantlib.pacifier import life
from infantlib.pacifier.activity import curves
from infantlib.pacifier.infant import Factors, Infant, Reading
from infantlib.pacifier.protocol import Protocol
from infantlib.pacifier.ssl import SSL
from infantlib.recordings.export import pressure_recording
from infantlib.recordings.groups import FEWEST_PEOPLE
from infantlib.recordings.pressure import recorded_sessions
from infantlib.running.chunks import Cohort
from infantlib.running.runner import run
from infantlib.settings import SettingError


def fitted_recording(fit: xr.Dataset, draw: int = 0) -> pd.DataFrame:
    """A simulated recording, in which each plausible infant is played by the model with one ``draw`` of its factors."""
    if not fit["plausible"].any():
        raise SettingError("No infant of this fit is plausible, so there is no fitted model.")
    if draw not in fit["draw"].values:
        raise SettingError(f"draw = {draw!r}. Allowed: 0 to {fit['draw'].max().item()}.")
    infants = fit[fit["factor"].values.tolist()].sel(draw=draw).isel(infant=fit["plausible"].values).to_dataframe()
    lowest = {name: quantiles[0] for name, quantiles in json.loads(fit.attrs["priors"]).items()}
    reading = Reading(**json.loads(fit.attrs["reading"]))
    batches: dict[tuple, list[Cohort[Infant]]] = {}
    for name, row in infants.iterrows():
        protocol = Protocol(**json.loads(row["protocol"]))
        factors = Factors(**{factor: row.get(factor, value) for factor, value in lowest.items()})
        infant = Infant(factors=factors, protocol=protocol, reading=reading, learner=SSL())
        cohort = Cohort(infant, 1, {"infant": str(name), "group": row["group"]}, f"fitted/{name}", draw)
        batches.setdefault((protocol.lengths, protocol.threshold), []).append(cohort)
    recordings = []
    for cohorts in batches.values():
        runs = run(life.LAST_PASS, cohorts, seed=fit.attrs["seed"])
        recording = pressure_recording(runs, fit.attrs["measured"], "group")
        recordings.append(recording.assign(infant=np.repeat(runs["infant"].values, runs.sizes["step"])))
    return pd.concat(recordings, ignore_index=True).astype(dict.fromkeys(["infant", "group", "phase"], "category"))


def fitted_curves(recording: pd.DataFrame, fit: xr.Dataset, fewest: int = FEWEST_PEOPLE) -> pd.DataFrame:
    """Mean pressure in bins of about 15 s, for each group and order of plausible infants.

    ``source`` is "recording" or "fitted model". A bin with fewer than ``fewest`` infants is left out.
    """
    model = fitted_recording(fit)
    sources = {
        "recording": recording[recording["infant"].astype(str).isin(model["infant"].unique())],
        "fitted model": model,
    }
    tables = [curves(recorded_sessions(rows), "group").assign(source=name) for name, rows in sources.items()]
    table = pd.concat(tables, ignore_index=True).astype({"group": str})
    return table[table["n"] >= fewest]
