"""Studies that vary a setting: the paper's grids, and our audit of what drives its result."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import model_validator

from infantbook.pacifier.histograms import WITH_HISTOGRAMS
from infantlib.pacifier import summary
from infantlib.pacifier.bootstrap import infant_tests
from infantlib.pacifier.experiment import Experiment, Reinforced, Summarised, TwoAges
from infantlib.pacifier.infant import AGES, EMBODIED, RELEASED, TEXT, Factors, Infant, Measured, Reading
from infantlib.pacifier.measures import measure, sessions
from infantlib.pacifier.protocol import Protocol
from infantlib.pacifier.ssl import SSL
from infantlib.running.chunks import Cohort
from infantlib.settings import setting

# ruff: noqa: RUF012  (``sizes`` is a class variable of Study)
# A ClassVar takes an inherited parameter away, which mypy calls an error of the kind "misc".
# mypy: disable-error-code="misc"

MAIN_EFFECT = "just_at_threshold_a_minus_n"
"""Rochat and Striano's main finding, which the paper tuned its models on."""
QUICK_RL = {"phase_steps": 75, "passes": 2}

GRID: dict[str, Sequence[float]] = {
    "prediction": (0, 1, 2),
    "novelty": (0, 1, 2),
    "fatigue": (0, 1, 2),
    "strength": (0.25, 0.45, 0.65),
    "memory": (1, 5),
    "sensory_noise": (0.05, 0.1, 0.2),
    "motor_noise": (0.05, 0.1, 0.2),
}
"""The released program's levels."""
CORRELATED = tuple(name for name in GRID if name not in ("fatigue", "strength"))
"""The factors that the paper correlates, at fatigue 0."""


def _cells(levels: Mapping[str, Sequence[float]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(levels, values, strict=True)) for values in product(*levels.values()))


class _Grid(Experiment):
    """Every combination of the factors' ``levels``. Each is run in every order, so order cannot pass for a factor."""

    levels: ClassVar[Mapping[str, Sequence[float]]] = GRID
    repeats: int = setting(1, "Infants with each setting, in each order.", ge=1, le=100)

    def cohorts(self) -> list[Cohort[Infant]]:
        size = self.repeats * len(self._protocols())
        return [c for cell in _cells(self.levels) for c in self.group(Factors(**cell), size, str(cell), cell)]


class SelfSupervisedGrid(_Grid, Summarised):
    """Every combination of the seven factors' levels, in both orders."""

    name = "self_supervised_grid"
    sizes = {"published": {"repeats": 5}}


class ReinforcementGrid(Reinforced, _Grid):
    """The grid at fatigue 0, where strength does nothing, in both orders."""

    name = "reinforcement_grid"
    sizes = {"quick": {"phase_steps": 30, "passes": 1}}
    levels = {**GRID, "fatigue": [0], "strength": [Factors().strength]}

    def run(self) -> xr.Dataset:
        """Each infant's last pass, with the ``steps_lived`` in all passes, which say whether it could have learned."""
        runs = super().run()
        return runs.assign_coords(steps_lived=self.passes * runs.sizes["step"])


class _Crossed(Experiment):
    """Memory crossed with novelty, with independent infants in every cell."""

    infants: int = setting(200, "Infants in each cell.", ge=1)
    memories: tuple[int, ...] = setting(tuple(range(1, 11)), "Numbers of sounds remembered.", min_length=1)
    novelties: tuple[float, ...] = setting((0, 0.5, 1), "Weights of novelty.", min_length=1)

    def cohorts(self) -> list[Cohort[Infant]]:
        return self._crossing({})

    def _crossing(self, labels: Mapping[str, Any], **changes: Any) -> list[Cohort[Infant]]:
        cells = _cells({"memory": sorted(set(self.memories)), "novelty": sorted(set(map(float, self.novelties)))})
        return [
            cohort
            for cell in cells
            for cohort in self.group(Factors(**cell), self.infants, str(cell), {**labels, **cell}, **changes)
        ]

    @model_validator(mode="after")
    def _cells_are_valid(self) -> Self:
        self.cohorts()
        return self


class MemoryAndNovelty(_Crossed, Summarised):
    """The two factors that set the paper's ages apart, varied separately in the self-supervised learner."""

    name = "memory_and_novelty"
    sizes = {"quick": {"infants": 100, "memories": (1, 3, 5), "novelties": (0, 1)}}

    def run(self) -> xr.Dataset:
        """Each infant's measures, and its histogram of commands in each sound condition."""
        return self.simulate(WITH_HISTOGRAMS, self.cohorts())


class ReinforcementMemory(Reinforced, _Crossed):
    """The same in the reinforcement learner."""

    name = "reinforcement_memory"
    sizes = {"quick": {**QUICK_RL, "infants": 4}, "published": {"infants": 100, "memories": tuple(range(1, 11))}}
    infants: int = setting(30, "Infants in each cell.", ge=1)
    memories: tuple[int, ...] = setting((1, 5), "Numbers of sounds remembered.", min_length=1)
    novelties: tuple[float, ...] = setting((0, 1), "Weights of novelty.", min_length=1)


class FatigueOnMouth(Reinforced, TwoAges):
    """The reinforcement infants' twins, whose fatigue is on the mouth's pressure and not on the command."""

    name = "fatigue_on_mouth"
    sizes = {"quick": {**QUICK_RL, "infants": 4}}
    reading: Reading = setting(EMBODIED.replace(fatigue_on="pressure"), "How the paper is read.")


class _Audit(TwoAges):
    sizes = {"quick": {"infants": 20}}
    infants: int = setting(200, "Infants of each age in each cell.", ge=1)


class OneFactor(_Audit, Summarised):
    """Each factor moved alone through the grid's levels, starting from each age."""

    name = "one_factor"

    def cohorts(self) -> list[Cohort[Infant]]:
        return [
            cohort
            for age, factors in self.ages.items()
            for name, levels in GRID.items()
            for level in levels
            for cohort in self.group(
                factors.replace(**{name: level}), self.infants, age, {"age": age, "factor": name, "level": level}
            )
        ]


VARIANTS = {
    "released program": RELEASED,
    "sound from the mouth": RELEASED.replace(sound_from=TEXT.sound_from),
    "sound from the mouth, no gradient": RELEASED.replace(sound_from=TEXT.sound_from, through_mouth=False),
    "predict the sound": RELEASED.replace(predicts=TEXT.predicts),
    "sensory noise is noise": RELEASED.replace(hearing=TEXT.hearing),
    "no lingering sound": RELEASED.replace(linger=TEXT.linger),
    "the text's gain": RELEASED.replace(gain=TEXT.gain),
    "whole text": TEXT,
    "whole text, no gradient": TEXT.replace(through_mouth=False),
    "text with the released gain": EMBODIED,
    "text with the released gain, no gradient": EMBODIED.replace(through_mouth=False),
}
"""The released program, its differences from the text switched one at a time, and all of them together."""
TEXTS = tuple(name for name, reading in VARIANTS.items() if reading.predicts == "sound" and not reading.linger)
"""The variants that follow the whole text, with either gain and either gradient. The first is the closest to it."""
RETUNED = ("released program", *TEXTS)
SEARCH = {name: GRID[name] for name in ("prediction", "strength", "motor_noise")}
SEARCH |= {"fatigue": (0.5, 1, 2), "rate": (0.001, 0.005, 0.025)}
"""The levels that retuning tries. The rate is the learning rate."""


class Readings(_Audit, Summarised):
    """The same infants under each of ``VARIANTS``."""

    name = "readings"
    reading: ClassVar[Reading] = RELEASED

    def cohorts(self) -> list[Cohort[Infant]]:
        return [c for name, reading in VARIANTS.items() for c in self.both_ages({"variant": name}, reading=reading)]


class TextMemory(_Crossed, Summarised):
    """Memory crossed with novelty in the self-supervised learner that the text describes, under each of ``TEXTS``."""

    name = "text_memory"
    sizes = {"quick": {"infants": 30}}
    memories: tuple[int, ...] = setting((1, 5), "Numbers of sounds remembered.", min_length=1)
    novelties: tuple[float, ...] = setting((0, 1), "Weights of novelty.", min_length=1)
    measured: Measured = setting("pressure", "The signal that is measured.", "paper")
    reading: ClassVar[Reading] = TEXT

    def cohorts(self) -> list[Cohort[Infant]]:
        return [cohort for name in TEXTS for cohort in self._crossing({"variant": name}, reading=VARIANTS[name])]


class Retuning(_Audit, Summarised):
    """The released program and each reading of the text, given the same search for the largest age difference.

    The search has one set of infants and the winner is tested on another, so luck in the search does not carry over.
    Each reading is measured as it says: the program on the command, and the text on the mouth's pressure.
    """

    name = "retuning"
    sizes = {"quick": {**_Audit.sizes["quick"], "searched": ("fatigue", "rate")}}
    screened: int = setting(4, "Infants of each age for each candidate in the search.", ge=1, le=1000)
    searched: tuple[Literal["prediction", "strength", "motor_noise", "fatigue", "rate"], ...] = setting(
        tuple(SEARCH), "The settings that the search varies. The others stay as released.", min_length=1
    )
    # The search and the variants decide these.
    prediction: ClassVar[tuple[float, ...]] = (Factors().prediction,)
    fatigue: ClassVar[tuple[float, ...]] = (Factors().fatigue,)
    strength: ClassVar[tuple[float, ...]] = (Factors().strength,)
    motor_noise: ClassVar[tuple[float, ...]] = (Factors().motor_noise,)
    learner: ClassVar[SSL] = SSL()
    reading: ClassVar[Reading] = RELEASED
    measured: ClassVar[Measured] = "command"
    device: ClassVar[Literal["cpu"]] = "cpu"

    @property
    def candidates(self) -> list[dict[str, float]]:
        """Settings that both ages share."""
        released = dict(Factors()) | dict(SSL())
        return list(_cells({name: own if name in self.searched else [released[name]] for name, own in SEARCH.items()}))

    def search(self) -> pd.DataFrame:
        """Every candidate's age difference, under each reading."""
        everyone = [
            cohort
            for variant in RETUNED
            for candidate in self.candidates
            for cohort in self._ages(variant, candidate, self.screened, "search")
        ]
        table = measure(self.simulate(summary.SUMMARISED, everyone))
        cell = ["variant", *self.candidates[0], "age"]
        means = table.groupby([*cell, "first"])[MAIN_EFFECT].mean().groupby(cell).mean().unstack()
        return (means["2mo"] - means["0mo"]).rename("age_difference").reset_index()

    def cohorts(self) -> list[Cohort[Infant]]:
        winners = self.search().sort_values("age_difference", ascending=False, kind="stable").groupby("variant").head(1)
        chosen = winners.set_index("variant").drop(columns="age_difference")
        return [c for name in RETUNED for c in self._ages(name, chosen.loc[name].to_dict(), self.infants, "test")]

    def _ages(self, variant: str, candidate: Mapping[Any, float], size: int, stage: str) -> Iterator[Cohort[Infant]]:
        shared = {name: value for name, value in candidate.items() if name != "rate"}
        changes = {"reading": VARIANTS[variant], "learner": SSL(rate=candidate["rate"])}
        for age, factors in self.ages.items():
            labels = {"variant": variant, **candidate, "age": age, "measured": VARIANTS[variant].sound_from}
            yield from self.group(factors.replace(**shared), size, f"{stage}/{age}", labels, **changes)


class _Silent(_Audit):
    """Infants whose pacifier never sounds, analysed as if it had: every significant result is a false alarm."""

    def idle_choices(self) -> dict[str, str]:
        idle = ["sound_from", "predicts", "linger", *["through_mouth"] * (self.reading.fatigue_on == "command")]
        return super().idle_choices() | dict.fromkeys(idle, "its pacifier never sounds")

    def cohorts(self) -> list[Cohort[Infant]]:
        return self.both_ages(
            {}, protocol=Protocol.of(["baseline"] * len(self.phases), self.phase_steps, self.threshold)
        )

    def run(self) -> xr.Dataset:
        runs = super().run()
        codes = [self.protocol.starting_with(first).codes for first in runs["first"].values]
        return runs.assign(condition=runs["condition"].copy(data=np.array(codes, np.int8)[:, runs["phase"].values]))

    def measures(self) -> pd.DataFrame:
        """The paper's bootstrap for each infant and comparison. A share of infants needs only 2,000 resamples."""
        return infant_tests(sessions(self.run()), resamples=2000, seed=self.seed)


class Silence(_Silent):
    """Self-supervised infants whose pacifier never sounds, analysed as if it had, to count false alarms."""

    name = "silence"
    # Novelty acts on this learner through the slope of the sound, and silence has none.
    novelty: ClassVar[tuple[float, ...]] = tuple(factors.novelty for factors in AGES.values())


class ReinforcementSilence(Reinforced, _Silent):
    """The same for the reinforcement learner."""

    name = "reinforcement_silence"
    sizes = {"quick": {**QUICK_RL, "infants": 3}, "published": {"infants": 100}}
    infants: int = setting(10, "Infants of each age.", ge=1)
