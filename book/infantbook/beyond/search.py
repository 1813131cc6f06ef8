"""Optuna's search for a telling display, beside a random search with the same budget."""

import warnings
from collections.abc import Callable, Sequence

import pandas as pd
import xarray as xr
from tqdm import TqdmWarning

from infantbook.beyond.individuals import Individual
from infantbook.beyond.rooms import Display
from infantlib.attention.observer import Observer
from infantlib.running.chunks import Cohort

Live = Callable[[Sequence[Cohort[Observer]]], xr.Dataset]
SAMPLERS = ("guided", "random")
ROOMS_A_ROUND = 2  # proposed by each sampler before it hears how they did
RANDOM_SHARE = 0.25  # of the guided search's trials, at its start [ours]


def glimpses(live: Live, learners: Sequence[Individual], displays: Sequence[Display], steps: int) -> list[xr.Dataset]:
    """For each display, the same learners' first ``steps`` steps in it."""
    runs = live([each.life(steps, display.until(steps, each.room)) for display in displays for each in learners])
    return [runs.isel(agent=slice(i, i + len(learners))) for i in range(0, runs.sizes["agent"], len(learners))]


def search(score: Callable[[Sequence[Display]], Sequence[float]], trials: int, seed: int) -> pd.DataFrame:
    """A row for each ``sampler`` and ``trial``, with its ``display`` and ``score``. Higher scores are sought.

    Both samplers start with the same random displays, which are scored once.
    """
    with warnings.catch_warnings(action="ignore", category=TqdmWarning):  # it looks for notebook widgets
        import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    seed %= 2**32  # Optuna's limit
    guided = optuna.samplers.TPESampler(n_startup_trials=max(1, round(RANDOM_SHARE * trials)), seed=seed)
    samplers = dict(zip(SAMPLERS, (guided, optuna.samplers.RandomSampler(seed)), strict=True))
    studies = {name: optuna.create_study(direction="maximize", sampler=each) for name, each in samplers.items()}
    scores: dict[Display, float] = {}
    rows = []
    for done in range(0, trials, ROOMS_A_ROUND):
        asked = [
            (name, study.ask()) for name, study in studies.items() for _ in range(min(ROOMS_A_ROUND, trials - done))
        ]
        displays = [Display.suggested(trial) for _, trial in asked]
        if new := [display for display in dict.fromkeys(displays) if display not in scores]:
            scores.update(zip(new, score(new), strict=True))
        for (name, trial), display in zip(asked, displays, strict=True):
            studies[name].tell(trial, scores[display])
            rows.append({"sampler": name, "trial": trial.number + 1, "display": display, "score": scores[display]})
    return pd.DataFrame(rows).sort_values(["sampler", "trial"], ignore_index=True)


def winners(trials: pd.DataFrame) -> dict[str, Display]:
    """Each sampler's best display."""
    return dict(trials.loc[trials.groupby("sampler")["score"].idxmax()].set_index("sampler")["display"])
