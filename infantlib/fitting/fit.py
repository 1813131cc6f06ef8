"""From a recording of pressure to a posterior over the self-supervised learner's factors, for each infant."""

import json
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from infantlib._batched.streams import generator
from infantlib.fitting import FEWEST_SIMULATIONS, MOST_SIMULATIONS, SIMULATIONS
from infantlib.fitting.plausibility import CHECKS, compared, outside, reasons
from infantlib.fitting.posterior import trained
from infantlib.fitting.priors import Prior, chosen
from infantlib.fitting.protocols import Sitting, sittings
from infantlib.fitting.results import r_squared
from infantlib.fitting.simulations import examples
from infantlib.pacifier.infant import RELEASED, Reading
from infantlib.pacifier.labels import SIGNALS
from infantlib.pacifier.protocol import ORDERS, Measured
from infantlib.recordings.pressure import recorded_sessions
from infantlib.recordings.tables import RecordingError
from infantlib.running.fingerprint import versions
from infantlib.settings import SettingError, unknown_name

HELD_OUT = 13
"""One example in this many is not learned from, and measures how much the fit can tell."""
NOTE = "Settings under which a model sucks as this recording does. They are not an assessment of a child."


def fit_pressure(
    recording: pd.DataFrame,
    *,
    seed: int = 0,
    priors: Mapping[str, Any] | None = None,
    fixed: Mapping[str, float] | None = None,
    measured: Measured | None = None,
    reading: Reading = RELEASED,
    threshold: float | None = None,
    simulations: int = SIMULATIONS,
    draws: int = 1000,
) -> xr.Dataset:
    """Fit the self-supervised learner to each infant of :func:`~infantlib.read_pressure`'s table.

    The result has a variable for each fitted factor along ``infant`` and ``draw``, and ``plausible`` along ``infant``.
    An infant that the model could not have made is not plausible, its ``reason`` says why, and its draws are NaN. The
    factors describe a model, and are not an assessment of a child.

    ``priors`` gives a factor ``(low, high)`` or a SciPy distribution, and ``fixed`` gives it one value. ``measured`` is
    the model's signal that the recording is taken to be, "pressure" or "command"; by default, the one that makes more
    infants plausible. ``threshold`` is in psi, and is otherwise the recording's own, or 0.1.

    The fit learns from ``simulations`` infants on each protocol of the recording. Both steps are cached.
    """
    _check(recording, measured, reading)
    _check_whole("seed", seed, 0, 2**63 - 1)
    _check_whole("simulations", simulations, FEWEST_SIMULATIONS, MOST_SIMULATIONS)
    _check_whole("draws", draws, 1, 100_000)
    everything = chosen(priors, fixed)
    free = [prior for prior in everything if prior.is_free]
    sessions = recorded_sessions(recording, threshold=threshold)
    infants = pd.concat(session.infants for session in sessions).astype(str).assign(protocol="")
    parts = [
        (each, each.features(), examples(simulations, each.protocol, everything, reading, each.rate, seed))
        for each in sittings(sessions)
    ]

    in_order = np.argsort(np.concatenate([sitting.places for sitting, _, _ in parts]))
    checks = {
        signal: np.concatenate([_checks(*part, signal) for part in parts])[in_order]
        for signal in ([measured] if measured else SIGNALS)
    }
    # A tie goes to the mouth's pressure, which is what a sensor measures.
    measured = min(checks, key=lambda signal: (outside(checks[signal]).any(axis=1).sum(), signal != "pressure"))
    unlike = outside(checks[measured])
    plausible = ~unlike.any(axis=1)

    shares = np.full((len(infants), draws, len(free)), np.nan)
    explained = np.full((len(infants), len(free)), np.nan)
    for sitting, features, simulated in parts:
        infants.loc[sitting.places, "protocol"] = [each.model_dump_json() for each in sitting.protocols]
        if not plausible[sitting.places].any():
            continue
        known = simulated.sel(signal=measured, factor=[prior.factor for prior in free])
        held = np.arange(simulations) % HELD_OUT == 0
        network = trained(
            known["features"].values[~held], known["order"].values[~held], known["share"].values[~held], seed
        )
        tests = network.shares(
            known["features"].values[held], known["order"].values[held], 200, generator(seed, "fit", "test")
        )
        explained[sitting.places] = _r_squared(free, tests, known["share"].values[held])
        for own, place in enumerate(sitting.places):
            if plausible[place]:
                rng = generator(seed, str(infants.at[place, "infant"]), "posterior")
                shares[place] = network.shares(features[[own]], sitting.orders[[own]], draws, rng)[0]

    variables: dict[str, tuple] = {
        prior.factor: (("infant", "draw"), prior.at(shares[..., place])) for place, prior in enumerate(free)
    }
    variables |= {
        "plausible": ("infant", plausible),
        "reason": ("infant", reasons(checks[measured])),
        "r_squared": ("factor", pd.DataFrame(explained[plausible]).mean().to_numpy()),
        "unlike": (("infant", "feature"), unlike),
    }
    for place, name in enumerate(("observed", "lowest", "highest")):
        variables[name] = (("infant", "feature"), checks[measured][..., place])
    labels: dict[str, Any] = {str(name): ("infant", column.to_numpy(object)) for name, column in infants.items()}
    labels |= {"draw": np.arange(draws), "factor": [prior.factor for prior in free], "feature": list(CHECKS)}
    about = {"note": NOTE, "seed": seed, "measured": measured, "simulations": simulations}
    about |= {"priors": json.dumps({prior.factor: prior.quantiles for prior in everything})}
    return xr.Dataset(
        variables, labels, about | {"reading": reading.model_dump_json(), "versions": json.dumps(versions())}
    )


def _check(recording: object, measured: object, reading: object) -> None:
    if not isinstance(recording, pd.DataFrame) or not {"infant", "phase", "time", "pressure"} <= set(recording):
        raise RecordingError("fit_pressure takes the table that infantlib.read_pressure returns.")
    if recording.empty:
        raise RecordingError("The recording has no rows.")
    if measured not in (None, *SIGNALS):
        raise unknown_name("signal", measured, SIGNALS)
    if not isinstance(reading, Reading):
        raise SettingError(f"reading = {reading!r}. Allowed: a Reading, such as infantlib.pacifier.infant.TEXT.")


def _check_whole(name: str, value: Any, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise SettingError(f"{name} = {value!r}. Allowed: a whole number from {least:,} to {most:,}.")


def _checks(sitting: Sitting, features: np.ndarray, simulated: xr.Dataset, signal: Measured) -> np.ndarray:
    """Each of a sitting's infants beside the simulated ones who had its order."""
    table = np.empty((len(features), len(CHECKS), 4))
    for order, first in enumerate(ORDERS):
        own, model = (
            sitting.orders == order,
            simulated["features"].sel(signal=signal).values[simulated["order"] == order],
        )
        table[own] = compared(features[own], model, sitting.protocol.starting_with(first))
    return table


def _r_squared(priors: Sequence[Prior], drawn: np.ndarray, true: np.ndarray) -> list[float]:
    return [
        r_squared(prior.at(drawn[..., place]).mean(axis=1), prior.at(true[:, place]))
        for place, prior in enumerate(priors)
    ]
