"""What runs say about each infant: its labels, the signal that it is measured on, and its threshold."""

import json

import numpy as np
import pandas as pd
import xarray as xr

from infantlib.pacifier.protocol import Measured
from infantlib.settings import SettingError, unknown_name

SIGNALS: tuple[Measured, ...] = ("command", "pressure")


def infant_labels(runs: xr.Dataset, on: Measured | None = None) -> pd.DataFrame:
    """A row for each infant. ``measured`` is ``on``, or else its study's signal, or else the mouth's pressure."""
    labels = {name: label.values for name, label in runs.coords.items() if label.dims in ((), ("agent",))}
    table = pd.DataFrame(labels, pd.RangeIndex(runs.sizes["agent"])).drop(
        columns=["agent", "identity"], errors="ignore"
    )
    if on is not None or "measured" not in table:
        table["measured"] = _measured_in_early_files(runs, table) if on is None else on
    for signal in table["measured"].unique():
        if signal not in SIGNALS:
            raise unknown_name("signal", signal, SIGNALS)
    return table


def thresholds(runs: xr.Dataset) -> np.ndarray:
    """Each infant's threshold, in model units."""
    if "threshold" in runs:
        return np.broadcast_to(runs["threshold"], runs.sizes["agent"])
    if "settings" in runs.coords:
        return np.array([each["protocol"]["threshold"] for each in _settings(runs)])
    return np.full(runs.sizes["agent"], runs.attrs["threshold"])


def _settings(runs: xr.Dataset) -> list[dict]:
    return [json.loads(text) for text in np.broadcast_to(runs["settings"], runs.sizes["agent"])]


def _measured_in_early_files(runs: xr.Dataset, table: pd.DataFrame) -> str | list[str]:
    """Format 1 began with no label for the signal, which was then only among the study's parameters."""
    study = json.loads(runs.attrs.get("parameters", "{}"))
    if "measured" not in study:
        return "pressure"
    infants = _settings(runs) if "settings" in table else []
    if study["class"] == "Retuning":
        return [each["reading"]["sound_from"] for each in infants]
    if any(each["learner"]["class"] != study["learner"]["class"] for each in infants):
        raise SettingError(
            "These runs join several studies, and say only what the first was measured on. "
            "Measure each study's runs alone, or give on='command' or on='pressure'."
        )
    return study["measured"]
