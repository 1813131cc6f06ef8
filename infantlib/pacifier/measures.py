"""What is measured on one infant. It takes seconds, phases and pressure, so recordings and simulations share it.

Every comparison is the mean of one quantity over one span of the session, minus its mean over another. Counts are
rates, put on the footing of the paper's 90 s phases, so they depend on neither the sampling rate nor a phase's length.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
import xarray as xr

from infantlib.pacifier.labels import SIGNALS, infant_labels, thresholds
from infantlib.pacifier.protocol import CONDITIONS, PSI_PER_MODEL_UNIT, STEP_SECONDS, THRESHOLD, Measured
from infantlib.settings import SettingError

Quantity = Literal["activity", "high", "just_at_threshold", "above_threshold", "amplitude"]

PSI_PER = {"model units": PSI_PER_MODEL_UNIT, "psi": 1.0}
THRESHOLD_PSI = 0.1
HIGH_PSI = 0.3
BAND = 1.25
"""Just-at-threshold pressures reach this multiple of the threshold: 0.1 to 0.125 psi in the paper."""
RELEASED_BAND_TOP = 0.2083  # model units: 0.125 psi, as the released program rounds it
EXTINCTION_SHARE = 0.2
"""The share of a phase that is compared on each side of the moment the sound stops."""
PHASE_SECONDS = 90.0


def band_top(threshold: float, unit: str = "model units") -> float:
    """The highest pressure that is just at ``threshold``. The released threshold has the released band."""
    per_model_unit = PSI_PER["model units"] / PSI_PER[unit]
    released = math.isclose(threshold, THRESHOLD * per_model_unit)
    return RELEASED_BAND_TOP * per_model_unit if released else BAND * threshold


@dataclass(frozen=True)
class Comparison:
    """The mean of ``quantity`` over the span ``plus``, minus its mean over ``minus``."""

    name: str
    title: str
    quantity: Quantity
    plus: str
    minus: str
    seconds: float | None = None
    """For a count, the length of time that it is stated for."""

    @property
    def sides(self) -> tuple[str, str]:
        """The columns that hold the two means."""
        return f"{self.quantity}_{self.plus}", f"{self.quantity}_{self.minus}"

    def unit(self, pressure_unit: str, counted: str = "steps") -> str:
        return pressure_unit if self.seconds is None else f"{counted} per {self.seconds:g} s"


_PAPER = (
    Comparison("e1_minus_b1", "Activity, E1 − B1", "activity", "e1", "b1"),
    Comparison("n_minus_a", "Activity, N − A", "activity", "n", "a"),
    Comparison("post_minus_pre", "Extinction burst, post − pre", "activity", "post", "pre"),
    Comparison("high_e1_minus_b1", "High amplitude, E1 − B1", "high", "e1", "b1", PHASE_SECONDS),
    Comparison(
        "just_at_threshold_a_minus_n", "Just at threshold, A − N", "just_at_threshold", "a", "n", 2 * PHASE_SECONDS
    ),
    Comparison("amplitude_n_minus_a", "Amplitude above threshold, N − A", "amplitude", "n", "a"),
)
COMPARISONS = {comparison.name: comparison for comparison in _PAPER}
"""The six comparisons of Tables I and II."""
FINDINGS = ("high_e1_minus_b1", "just_at_threshold_a_minus_n", "amplitude_n_minus_a")
"""Rochat and Striano's three comparisons. Each was positive in two-month-olds."""
_CROSSINGS = Comparison(
    "above_threshold_a_minus_n", "Above threshold, A − N", "above_threshold", "a", "n", 2 * PHASE_SECONDS
)
KEPT = [*COMPARISONS, _CROSSINGS.name, "just_at_threshold_total", "above_threshold_total"]
"""The measures that are given for both signals, and that summarised runs keep."""


@dataclass(frozen=True, eq=False)
class Session:
    """Infants who went through the same phases at the same times. A recording is a session of one."""

    infants: pd.DataFrame
    """A row of labels for each infant. Its index orders infants across sessions."""
    time: np.ndarray
    """Seconds, rising, for each sample."""
    phase: np.ndarray
    """For each sample, a number that changes when the phase does."""
    condition: np.ndarray
    """For each sample, its place in ``CONDITIONS``."""
    pressure: np.ndarray
    """``(infants, samples)``, NaN in gaps."""
    unit: str
    threshold: float
    """In ``unit``."""
    peaks: np.ndarray | None = None
    """True at the top of each suck, to count sucks. None counts time, in steps of 0.1 s."""

    @cached_property
    def interval(self) -> float:
        """The usual number of seconds between samples."""
        gaps = np.diff(self.time)
        if not gaps.size:
            return STEP_SECONDS
        # A mean, because clocks are rounded (60 Hz is saved as 17, 16, 17 ms). Dropouts are left out of it.
        return float(gaps[gaps < 2.5 * np.median(gaps)].mean())

    @cached_property
    def phases(self) -> list[slice]:
        """The samples of each phase, in order."""
        edges = [0, *(np.flatnonzero(np.diff(self.phase)) + 1), len(self.phase)]
        return [slice(*edges[i : i + 2]) for i in range(len(edges) - 1)]

    @cached_property
    def spans(self) -> dict[str, np.ndarray]:
        """The samples of each span, which is empty if the protocol lacks it.

        ``e1`` is the first phase with sound and ``b1`` the second half of the baseline before it. ``a`` and ``n`` are
        all the analog and non-analog phases. ``pre`` and ``post`` lie either side of the end of the last sound phase.
        """
        spans = dict.fromkeys(("b1", "e1", "pre", "post"), np.arange(0))
        sounding = [i for i, phase in enumerate(self.phases) if self.condition[phase.start]]
        if sounding:
            first, last = sounding[0], sounding[-1]
            spans["e1"] = self._part(first, 0, 1)
            if first > 0:
                spans["b1"] = self._part(first - 1, 0.5, 1)
            if last + 1 < len(self.phases):
                spans["pre"] = self._part(last, 1 - EXTINCTION_SHARE, 1)
                spans["post"] = self._part(last + 1, 0, EXTINCTION_SHARE)
        for span, condition in (("a", "analog"), ("n", "non-analog")):
            spans[span] = np.flatnonzero(self.condition == CONDITIONS.index(condition))
        return spans

    def values(self, comparison: Comparison, span: str) -> np.ndarray:
        """``(infants, samples)`` whose mean is one side of a comparison. NaN marks the samples that take no part."""
        samples = self.spans[span]
        pressure = self.pressure[:, samples].astype(float)
        if comparison.quantity == "activity":
            return pressure
        low = HIGH_PSI / PSI_PER[self.unit] if comparison.quantity == "high" else self.threshold
        counted = pressure > low
        if comparison.quantity == "just_at_threshold":
            counted &= pressure <= band_top(self.threshold, self.unit)
        if self.peaks is not None:
            counted &= self.peaks[:, samples]
        if comparison.seconds is None:
            return np.where(counted, pressure, np.nan)
        if_all_counted = comparison.seconds / (STEP_SECONDS if self.peaks is None else self.interval)
        return np.where(np.isnan(pressure), np.nan, counted * if_all_counted)

    def _part(self, index: int, start: float, stop: float) -> np.ndarray:
        """The samples between two shares of one phase's duration."""
        phase = self.phases[index]
        elapsed = self.time[phase] - self.time[phase.start]
        share = (elapsed + self.interval / 100) / (elapsed[-1] + self.interval)  # nudged clear of rounding
        return phase.start + np.flatnonzero((start <= share) & (share < stop))


def sessions(runs: xr.Dataset, on: Measured | None = None) -> list[Session]:
    """Simulated runs as sessions, one for each order of phases, threshold and signal.

    Each infant is measured on its own study's signal, unless ``on`` names one.
    """
    if "step" not in runs.dims or "repetition" in runs.dims:
        raise SettingError("Sessions need every step of one pass, not a summary or several passes.")
    runs = _along_agent(runs)
    infants = infant_labels(runs, on)
    time, phase = runs["time"].values.astype(float), runs["phase"].values
    names = ("condition", *infants["measured"].unique())
    steps = {name: runs[name].transpose("agent", "step").values for name in names}
    condition = steps["condition"]
    if "first" not in infants:
        infants["first"] = [first_sound(own) for own in condition]
    alike: dict[tuple[bytes, float, str], list[int]] = {}
    for agent, (threshold, signal) in enumerate(zip(thresholds(runs), infants["measured"], strict=True)):
        alike.setdefault((condition[agent].tobytes(), float(threshold), signal), []).append(agent)
    return [
        Session(infants.iloc[own], time, phase, condition[own[0]], steps[signal][own], "model units", threshold)
        for (_, threshold, signal), own in alike.items()
    ]


def first_sound(condition: np.ndarray) -> str:
    """The first condition with a sound among these places in ``CONDITIONS``, or "baseline" if none has one."""
    return CONDITIONS[condition[np.argmax(condition > 0)]]


def signal_of(all_sessions: Iterable[Session]) -> str:
    """What these sessions' pressure is, for an axis."""
    signals = {signal for session in all_sessions for signal in session.infants.get("measured", ["pressure"])}
    return " or ".join(sorted(signals))


def _along_agent(runs: xr.Dataset) -> xr.Dataset:
    return runs if "agent" in runs.dims else runs.expand_dims("agent")


def present_mean(values: np.ndarray) -> np.ndarray:
    """The mean over the last axis of what is not NaN, and NaN where nothing is."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(present, values, 0).sum(axis=-1) / present.sum(axis=-1)


def _columns(session: Session) -> dict[str, np.ndarray]:
    columns = {}
    for comparison in (*_PAPER, _CROSSINGS):
        plus, minus = (present_mean(session.values(comparison, span)) for span in (comparison.plus, comparison.minus))
        # Rounded, so that equal sides differ by exactly 0 and take neither sign.
        columns[comparison.name] = (plus - minus).round(12)
        columns |= dict(zip(comparison.sides, (plus, minus), strict=True))
    for quantity in ("just_at_threshold", "above_threshold"):
        columns[f"{quantity}_total"] = columns[f"{quantity}_a"] + columns[f"{quantity}_n"]
    return columns


def measure_sessions(all_sessions: Iterable[Session]) -> pd.DataFrame:
    """A row for each infant: its labels, every comparison with its two sides, and the units.

    ``unit`` is the unit of pressure and ``counted`` is "steps" or "sucks". A measure that an infant lacks, such as
    the amplitude of one who never crosses the threshold, is NaN.
    """
    tables = [
        session.infants.assign(
            **_columns(session), unit=session.unit, counted="steps" if session.peaks is None else "sucks"
        )
        for session in all_sessions
    ]
    return pd.concat(tables).sort_index()


def measure(runs: xr.Dataset, on: Measured | None = None) -> pd.DataFrame:
    """A row for each infant: its labels and every comparison, on its study's signal unless ``on`` names one.

    Each comparison is given again for both signals, as in ``n_minus_a_on_command``. Summarised runs give only those.
    """
    if "measure" not in runs.dims:
        table = measure_sessions(sessions(runs, on)).drop(columns="settings", errors="ignore")
        both = [
            measure_sessions(sessions(runs, each))[KEPT].add_suffix(f"_on_{each}") for each in SIGNALS if each in runs
        ]
        return pd.concat([table, *both], axis=1)
    runs = _along_agent(runs)
    kept, names = runs["value"].where(runs["defined"]), runs["measure"].values.tolist()
    columns = {f"{name}_on_{each}": kept.sel(signal=each, measure=name).values for each in SIGNALS for name in names}
    table = infant_labels(runs, on).drop(columns="settings", errors="ignore")
    return as_measured(table.assign(**columns, unit="model units", counted="steps"), names)


def as_measured(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """A table of both signals' measures, with these columns taken from each infant's ``measured`` one."""
    on_command = table["measured"] == "command"
    return table.assign(
        **{name: table[f"{name}_on_command"].where(on_command, table[f"{name}_on_pressure"]) for name in names}
    )
