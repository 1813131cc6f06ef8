"""Everything that describes a simulated infant: seven factors, a reading of the paper, a protocol and a learner."""

import typing
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import field_validator

from infantlib.pacifier.protocol import Measured, Protocol
from infantlib.running.chunks import Chunk
from infantlib.settings import Settings, setting


class Motive(Settings):
    """A term of the loss beyond the paper's three. A study makes one from each function that it is given."""

    per_agent = ("weight",)

    name: str
    """What an age calls it, to give it another weight."""
    loss: Callable[[Any], Any]
    """From a :class:`~infantlib.pacifier.motives.Step` to a loss for each infant."""
    weight: float = setting(1.0, "Weight in the loss. Below 0, the infant wants the opposite.")


class Factors(Settings):
    """The seven developmental factors. The defaults are a newborn's."""

    per_agent = ("prediction", "novelty", "fatigue", "strength", "sensory_noise", "motor_noise")

    prediction: float = setting(1.0, "Weight of the prediction error in the loss.", "released", ge=0)
    novelty: float = setting(0.0, "Weight of the wish for a sound unlike the last.", "paper", ge=0)
    fatigue: float = setting(1.0, "Weight of straying from the habitual rhythm.", "released", ge=0)
    strength: float = setting(0.45, "Peak of the habitual rhythm, in model units.", "released", ge=0, le=1)
    memory: int = setting(1, "Sounds remembered.", "paper", ge=1, le=100)
    sensory_noise: float = setting(0.05, "Largest error in a remembered sound (pitch is 0–1).", "released", ge=0, le=1)
    motor_noise: float = setting(0.05, "Largest error in a command, in model units.", "released", ge=0, le=1)

    def own_motives(self) -> tuple[Motive, ...]:
        return ()

    def weights(self) -> dict[str, float]:
        """Each motive's weight, by its name."""
        papers = {"novelty": self.novelty, "fatigue": self.fatigue, "prediction": self.prediction}
        return papers | {motive.name: motive.weight for motive in self.own_motives()}


class FactorsWithMotives(Factors):
    """The seven factors, and motives of your own."""

    per_agent = Factors.per_agent
    batched_parts = ("motives",)

    motives: tuple[Motive, ...] = setting((), "Terms of the loss beyond the paper's three.")

    def own_motives(self) -> tuple[Motive, ...]:
        return self.motives

    @field_validator("motives")
    @classmethod
    def _names_are_free(cls, motives: tuple[Motive, ...]) -> tuple[Motive, ...]:
        taken = list(cls.model_fields)
        for motive in motives:
            if motive.name in taken:
                raise ValueError(
                    f"the name {motive.name!r} is taken, by a factor or another motive. Change one's __name__."
                )
            taken.append(motive.name)
        return motives


AGES = {"0mo": Factors(), "2mo": Factors(memory=5, novelty=1)}


class Reading(Settings):
    """Where the paper's text and its released program differ, or the text is silent. The defaults are the program's."""

    per_agent = ("sound_from", "predicts", "hearing", "linger", "gain", "through_mouth", "fatigue_on")

    sound_from: Measured = setting("command", "What the pacifier responds to.", "released")
    predicts: Literal["scaled pressure", "sound"] = setting(
        "scaled pressure", "The predictor's target: pressure / 400 (0 in baselines), or the next sound.", "released"
    )
    hearing: Literal["offset", "noisy"] = setting(
        "offset", "Whether sensory noise is a constant offset or a uniform draw.", "released"
    )
    linger: int = setting(
        100, "Steps that a non-analog sound goes on below the threshold.", "released", ge=0, le=1_000_000
    )
    gain: Literal["released", "text"] = setting("released", "Which formula gives the mouth's gain.", "released")
    through_mouth: bool = setting(True, "Whether a gradient passes through the mouth as if it were not there.")
    fatigue_on: Measured = setting("command", "What fatigue compares with the habit.", "released")


RELEASED = Reading()
TEXT = Reading(sound_from="pressure", predicts="sound", hearing="noisy", linger=0, gain="text")
EMBODIED = TEXT.replace(gain="released")
"""The text's choices around the released mouth, the one that draws Fig. 1b. The RL learner uses this."""


class Outcome(NamedTuple):
    """What one step did. Each field has one value for each infant."""

    command: np.ndarray
    pressure: np.ndarray
    sound: np.ndarray
    slope: np.ndarray
    """Of the sound, with respect to the command."""
    change: np.ndarray
    """The sound minus the newest remembered one."""
    effort: np.ndarray
    """The command, or the pressure, minus the habit."""
    target: np.ndarray
    """What a predictor should have predicted."""
    memory: np.ndarray
    """The remembered sounds after the step, oldest first."""
    remembered: np.ndarray
    """The same, before the step."""


class Minds(typing.Protocol):
    """A batch of infants' learners, as a session drives them."""

    def act(self, memory: np.ndarray) -> np.ndarray:
        """From remembered sounds, ``(infants, memory)``, to intended pressures between 0 and 1."""

    def learn(self, outcome: Outcome) -> None:
        """Learn from what the last action did."""


class Learner(Settings):
    """Base of a learner's settings."""

    def start(self, chunk: Chunk[Infant]) -> Minds:
        """Untrained learners for a batch of infants."""
        raise NotImplementedError

    def batch_size(self) -> int:
        """The most infants in a batch."""
        return 42


class Infant(Settings):
    """One simulated infant in one experiment."""

    batched_parts = ("factors", "reading", "protocol", "learner")

    factors: Factors = setting(Factors(), "The developmental factors.")
    reading: Reading = setting(RELEASED, "How the paper is read.")
    protocol: Protocol = setting(Protocol(), "The session.")
    learner: Learner = setting(Learner(), "What chooses the commands.")
    passes: int = setting(1, "Times through the protocol, with no reset between them.", "paper", ge=1)
