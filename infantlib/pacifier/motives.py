"""What an infant wants. A motive is a function from a step to a loss, with a number for each infant.

The self-supervised learner descends the gradient of the motives' weighted sum, and the reinforcement learner is
rewarded by minus that sum.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from infantlib.pacifier.dual import Dual, as_dual
from infantlib.pacifier.infant import Infant, Outcome
from infantlib.running.chunks import Chunk
from infantlib.settings import SettingError

Guess = Callable[[], np.ndarray]
"""Gives the predictor's guess for the step that has just ended. It is called only if a motive asks."""
_ADVICE = (
    "It gets a step, whose arrays hold many infants: use NumPy's functions, np.where for if, and np.maximum for max."
)


def novelty(step: Step) -> Dual:
    """The wish for a sound unlike the last."""
    return 1 - step.change**2


def fatigue(step: Step) -> Dual:
    """The wish to keep to the habitual rhythm."""
    return step.effort**2


def prediction(step: Step) -> Dual:
    """The wish to foresee what an action will do."""
    return (step.guess - step.target) ** 2


class Kept(dict[str, Any]):
    """One motive's own numbers, from step to step. A new name starts at 0, and what is stored loses its slope."""

    def __init__(self, infants: int) -> None:
        self._infants = infants

    def __missing__(self, name: str) -> np.ndarray:
        return np.zeros(self._infants)

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, np.array(as_dual(value).value, float))

    def __getitem__(self, name: str) -> np.ndarray:
        return np.array(super().__getitem__(name))  # a copy, so that ``+=`` leaves an earlier reading as it was

    def update(self, *others: Any, **values: Any) -> None:
        for name, value in dict(*others, **values).items():
            self[name] = value

    def setdefault(self, name: str, start: Any = 0) -> np.ndarray:
        if name not in self:
            self[name] = start
        return self[name]


class Step:
    """What a motive is told of one step. Each quantity has a value for each infant, and carries its slope."""

    state: Kept
    """A dict of the motive's own numbers, kept from step to step. A new name starts at 0."""

    def __init__(self, outcome: Outcome, guess: Guess, slopes: dict[str, np.ndarray]) -> None:
        self._outcome, self._guess, self._slopes = outcome, guess, slopes

    @property
    def command(self) -> Dual:
        """The pressure that the infant asked for, with motor noise, in model units."""
        return Dual(self._outcome.command, {"command": 1.0})

    @property
    def pressure(self) -> Dual:
        """The pressure that its mouth made. It has the command's slope if ``reading.through_mouth``, or else none."""
        return Dual(self._outcome.pressure, {"command": self._slopes["pressure"]})

    @property
    def sound(self) -> Dual:
        """The pitch, from 0 for silence to 1. It has a slope only while it follows the pressure."""
        return Dual(self._outcome.sound, {"command": self._outcome.slope})

    @property
    def memory(self) -> Dual:
        """The sounds remembered before this one, ``(infants, memory)``, oldest first."""
        return Dual(self._outcome.remembered, {})

    @property
    def change(self) -> Dual:
        """The sound minus the newest remembered one."""
        return Dual(self._outcome.change, {"command": self._outcome.slope})

    @property
    def effort(self) -> Dual:
        """The command minus the habit, or the pressure minus the habit if ``reading.fatigue_on`` says so."""
        return Dual(self._outcome.effort, {"command": self._slopes["effort"]})

    @property
    def guess(self) -> Dual:
        """What the learner's predictor expected. Its slope trains the predictor too, in the self-supervised learner."""
        return Dual(self._guess(), {"guess": 1.0})

    @property
    def target(self) -> Dual:
        """What the predictor should have expected, as ``reading.predicts`` says."""
        return Dual(self._outcome.target, {})


def no_predictor() -> np.ndarray:
    raise SettingError("A motive reads step.guess, but there is no predictor. Wrap an environment in PredictionReward.")


class Motives:
    """The motives of a batch of infants, with their weights and states. Ask for one total at each step.

    Prediction is left out unless ``with_prediction``, since the reinforcement learner charges it in batches of steps.
    """

    def __init__(self, chunk: Chunk[Infant], *, with_prediction: bool = False) -> None:
        papers = {"novelty": novelty, "fatigue": fatigue} | ({"prediction": prediction} if with_prediction else {})
        own = {motive.name: _checked(motive.name, motive.loss) for motive in chunk.settings[0].factors.own_motives()}
        every = [infant.factors.weights() for infant in chunk.settings]
        weights = {name: np.array([each[name] for each in every], float) for name in papers | own}
        if with_prediction:  # in single precision, as the reinforcement learner's forward model has it
            weights["prediction"] = chunk.each(lambda infant: infant.factors.prediction).astype(float)
        self._terms = [
            (loss, weights[name], Kept(len(chunk))) for name, loss in (papers | own).items() if weights[name].any()
        ]
        through_mouth = chunk.each(lambda infant: infant.reading.through_mouth, float)
        on_command = chunk.each(lambda infant: infant.reading.fatigue_on == "command", float)
        self._slopes = {"pressure": through_mouth, "effort": np.maximum(on_command, through_mouth)}
        self._nothing = np.zeros(len(chunk))

    def cost(self, outcome: Outcome, guess: Guess = no_predictor) -> np.ndarray:
        """The weighted sum of the losses."""
        return sum((weight * loss.value for weight, loss in self._losses(outcome, guess)), self._nothing)

    def slopes(self, outcome: Outcome, guess: Guess = no_predictor) -> dict[str, np.ndarray]:
        """The derivatives of that sum, by the ``command`` and by the ``guess``."""
        total = {"command": self._nothing, "guess": self._nothing}
        for weight, loss in self._losses(outcome, guess):
            for name, slope in loss.slopes.items():
                total[name] = weight * slope if total[name] is self._nothing else total[name] + weight * slope
        return total

    def _losses(self, outcome: Outcome, guess: Guess) -> Iterator[tuple[np.ndarray, Dual]]:
        step = Step(outcome, guess, self._slopes)
        for loss, weight, step.state in self._terms:
            yield weight, loss(step)


def _checked(name: str, motive: Callable[[Step], Any]) -> Callable[[Step], Dual]:
    """A user's motive, whose mistakes are reported under its name."""

    def checked(step: Step) -> Dual:
        try:
            loss = as_dual(motive(step))
        except Exception as error:
            error.add_note(f"This was in the motive {name!r}. {_ADVICE}")
            raise
        if not isinstance(loss.value, np.ndarray) or loss.value.shape != (len(step.sound),):
            got = f"the shape {loss.value.shape}" if isinstance(loss.value, np.ndarray) else repr(loss.value)
            raise SettingError(
                f"The motive {name!r} gave {got}. Allowed: one loss for each of {len(step.sound)} infants."
            )
        if not all(np.isfinite(each).all() for each in (loss.value, *loss.slopes.values())):
            raise SettingError(
                f"The motive {name!r} gave a loss or slope that is not finite. Look for a huge number, or for a log, "
                "root or division that meets 0 or less. A sound is 0 in silence, and a command can be negative."
            )
        return loss

    return checked
