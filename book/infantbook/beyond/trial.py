"""The trial's plan: who is flagged, what each arm meets, the outcome, its analysis and the target.

None of it was chosen by looking at a treated learner.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from infantlib import statistics
from infantlib.attention import looks
from infantlib.attention.behaviours import Noise
from infantlib.attention.room import QUADRANTS, Change, Cue, Room
from infantlib.statistics import CONFIDENCE, Estimate

CONTROL, SHAM, HELPS, REFERENCE = "no help", "sham", ("quiet", "cue"), "gamma-progress"
TREATED = (SHAM, *HELPS)
FLAGGED_SHARE = 1 / 3  # [ours]
QUIET_SPEED = 0.05  # quadrant half-widths a step, against the usual 0.6 [ours]
CUE_CHANCE = 0.5  # at each step [ours]
FLAG_AGE = 4000  # steps [ours]
TARGET = 0.5  # of the gap to γ-Progress


def flag(runs: xr.Dataset, age: int) -> np.ndarray:
    """True for the third of learners who looked most at noise in the later half of their first ``age`` steps."""
    shares = looks.shares(runs.gaze.values[:, age // 2 : age], QUADRANTS)
    on_noise = (shares * (runs.stimulus.values == "noise")).sum(1)
    return stats.rankdata(-on_noise, "ordinal") <= np.ceil(FLAGGED_SHARE * len(on_noise))


def allocate(strata: Sequence[str], starts: Sequence[int], random: np.random.Generator) -> np.ndarray:
    """A starting age for each learner, at random, and as evenly as possible overall and within each stratum."""
    order = np.lexsort((random.random(len(strata)), np.array(strata)))
    allocated = np.empty(len(order), int)
    allocated[order] = np.resize(random.permutation(starts), len(order))
    return allocated


def treat(room: Room, arm: str, start: int, stop: int) -> Room:
    """The room that one arm meets. Nothing inside the learner is changed."""
    stimuli: list[str] = [behaviour.stimulus for behaviour in room.behaviours]
    if arm == "quiet":
        noise = stimuli.index("noise")
        hush = Change(step=start, quadrant=noise, behaviour=Noise(speed=QUIET_SPEED))
        return room.replace(changes=[hush, Change(step=stop, quadrant=noise, behaviour=room.behaviours[noise])])
    toward = stimuli.index({"cue": "animate", SHAM: "static"}[arm])
    return room.replace(cues=[Cue(start=start, stop=stop, quadrant=toward, chance=CUE_CHANCE)])


def gain(treated: np.ndarray | pd.Series, untreated: np.ndarray | pd.Series) -> np.ndarray:
    """The outcome: the log of a learner's final animate loss without help over its twin's with help."""
    return np.log(np.asarray(untreated) / np.asarray(treated))


def effect(treated: np.ndarray | pd.Series, untreated: np.ndarray | pd.Series) -> Estimate:
    """The analysis: mean gain, as a ratio of performance, with a paired t interval that must leave out 1."""
    return statistics.mean(gain(treated, untreated)).map(np.exp)


def gap_closed(losses: pd.DataFrame, arm: str, seed: int = 0) -> Estimate:
    """An arm's mean gain over that of the pure γ-Progress twins, with a bootstrap interval across learners.

    NaN unless γ-Progress is clearly ahead of no help, since otherwise there is no gap to close.
    """
    if not effect(losses[REFERENCE], losses[CONTROL]).low > 1:
        return Estimate(np.nan, np.nan, np.nan, len(losses))

    def share(gains: np.ndarray, gaps: np.ndarray, axis: int = -1) -> np.ndarray:
        return gains.mean(axis) / gaps.mean(axis)

    gains, gaps = (gain(losses[each], losses[CONTROL]) for each in (arm, REFERENCE))
    interval = stats.bootstrap(
        (gains, gaps), share, paired=True, method="percentile", confidence_level=CONFIDENCE, rng=seed
    ).confidence_interval
    return Estimate(float(share(gains, gaps)), float(interval.low), float(interval.high), len(losses))
