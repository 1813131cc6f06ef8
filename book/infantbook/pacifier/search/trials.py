"""The settings that the search may choose, and the simulation of its candidates."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import optuna
import xarray as xr

from infantbook.pacifier.search.scoring import distance, means
from infantlib.pacifier import life, summary
from infantlib.pacifier.infant import Infant
from infantlib.pacifier.labels import SIGNALS
from infantlib.pacifier.measures import measure
from infantlib.pacifier.studies import Reinforcement
from infantlib.running.chunks import Chunk

type Candidate = Mapping[str, Any]

LEARNER: dict[str, Sequence[Any]] = {
    "rate": (0.0003, 0.0006, 0.0012, 0.0025, 0.005),
    "discount": (0.5, 0.9, 0.99),
    "replay": (300, 900, 5_400, 54_000),
    "update_every": (4, 8),
    "smoothing": (0.005, 0.02),
}
READING: dict[str, Sequence[Any]] = {
    "fatigue_on": ("command", "pressure"),
    "gain": ("released", "text"),
    "linger": (0, 5, 100),
}
FACTORS: dict[str, Sequence[Any]] = {
    "prediction": (0.5, 1, 2),
    "fatigue": (0.25, 0.5, 1, 2),
    "strength": (0.25, 0.45, 0.65),
    "sensory_noise": (0.05, 0.1, 0.2),
    "motor_noise": (0.05, 0.1, 0.2),
}
LEVELS = LEARNER | READING | FACTORS
REPORTED: dict[str, Sequence[Any]] = {"measured": SIGNALS, "passes": (4, 7, 10)}
"""These choices are all scored from one simulation."""
ROUND = 8
"""Candidates simulated in one batch. They share their learner's settings, as a batch must."""


def defaults() -> dict[str, Any]:
    """The book's own settings, as a candidate."""
    study = Reinforcement(scale="standard")
    settings = dict(study) | dict(study.learner) | dict(study.reading) | dict(study.ages["0mo"])
    return {name: settings[name] for name in LEVELS | REPORTED}


def as_study(candidate: Candidate, **changes: Any) -> Reinforcement:
    """The paper's experiment with a candidate's settings."""
    learner, reading = ({name: candidate[name] for name in part} for part in (LEARNER, READING))
    rest = {name: value for name, value in candidate.items() if name not in learner | reading}
    return Reinforcement(**{"scale": "standard", "learner": learner, "reading": reading, **rest, **changes})


def propose(trials: Sequence[Mapping[str, Any]], seed: int) -> list[dict[str, Any]]:
    """A round of candidates from Optuna's TPE, given the trials so far. The first of all is the defaults."""
    places = {name: optuna.distributions.IntDistribution(0, len(levels) - 1) for name, levels in LEVELS.items()}

    def placed(candidate: Candidate) -> dict[str, int]:
        return {name: levels.index(candidate[name]) for name, levels in LEVELS.items()}

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    search = optuna.create_study(sampler=optuna.samplers.TPESampler(n_startup_trials=4 * ROUND, seed=seed))
    for trial in trials:
        params, value = placed(trial["settings"]), distance(trial["means"])
        search.add_trial(optuna.create_trial(params=params, distributions=dict(places), value=value))
    if not trials:
        search.enqueue_trial(placed(defaults()))
    chosen = [search.ask(dict(places)).params for _ in range(ROUND)]
    return [
        {name: levels[(chosen[0] if name in LEARNER else own)[name]] for name, levels in LEVELS.items()}
        for own in chosen
    ]


def _each_pass(chunk: Chunk[Infant]) -> xr.Dataset:
    start, runs = time.process_time(), life.every_pass(chunk)
    passes = [summary.summarise(runs.sel(repetition=each, drop=True)) for each in runs["repetition"].values]
    kept = xr.concat(passes, runs["repetition"]).drop_vars("diverged_at").transpose("agent", ...)
    return kept.assign(core_seconds=("agent", [(time.process_time() - start) / len(chunk)] * len(chunk)))


def simulate(candidates: Sequence[Candidate], **changes: Any) -> list[dict[str, Any]]:
    """A trial for each candidate: its ``settings``, ``means`` and ``core_seconds``. Their infants are twins.

    A candidate that does not say what is ``REPORTED`` is given what fits Table I best.
    """
    studies = [as_study(candidate, **changes) for candidate in candidates]
    cohorts = [
        replace(cohort, labels={**cohort.labels, "candidate": place})
        for place, study in enumerate(studies)
        for cohort in study.cohorts()
    ]
    runs = studies[0].simulate(life.simulator(_each_pass, lambda infant: 200 * infant.passes), cohorts)
    trials = []
    for place, candidate in enumerate(candidates):
        own = runs.isel(agent=runs["candidate"].values == place)
        choices = ([candidate[name]] if name in candidate else levels for name, levels in REPORTED.items())
        readings: list[dict[str, Any]] = [
            {
                "settings": {**candidate, "measured": signal, "passes": passes},
                "means": means(measure(own.sel(repetition=passes, drop=True), signal)),
            }
            for signal, passes in product(*choices)
        ]
        best = min(readings, key=lambda reading: distance(reading["means"]))
        trials.append(best | {"core_seconds": round(float(own["core_seconds"].sum()), 1)})
    return trials
