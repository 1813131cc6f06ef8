"""The experiment's rules for a batch of infants: from an intended pressure to a sound and a memory."""

import math

import numpy as np

from infantlib._batched.compiling import compiled
from infantlib.pacifier.infant import Infant, Outcome
from infantlib.pacifier.mouth import Mouths
from infantlib.pacifier.protocol import CONDITIONS
from infantlib.running.chunks import Chunk
from infantlib.settings import SettingError

HIGHEST_PITCH = 400.0  # Hz, at a sound of 1; from the released program
HABIT_FREQUENCY = 0.1  # radians a step; from the released program
_ANALOG, _NON_ANALOG = CONDITIONS.index("analog"), CONDITIONS.index("non-analog")


def habit(step: int) -> float:
    """The resting rhythm of sucking, from 0 to 1. An infant's strength scales it."""
    return (math.sin(HABIT_FREQUENCY * step) + 1) / 2


def _traits(infant: Infant) -> dict[str, float]:
    """What the compiled step needs to know of an infant."""
    reading = infant.reading
    return {
        "threshold": infant.protocol.threshold,
        "linger": reading.linger,
        "lingering": reading.linger,  # steps left, which the step counts down
        "strength": infant.factors.strength,
        "sensory_noise": infant.factors.sensory_noise,
        "mouth_sounds": reading.sound_from == "pressure",
        "mouth_tires": reading.fatigue_on == "pressure",
        "predicts_sound": reading.predicts == "sound",
        "hears_noise": reading.hearing == "noisy",
        "differentiable": reading.sound_from == "command" or reading.through_mouth,
    }


class World:
    """Infants with equal memory and phase lengths, stepped together. The protocol repeats when it ends."""

    def __init__(self, chunk: Chunk[Infant]) -> None:
        first = chunk.settings[0]
        self.steps = 0
        self.memory = chunk.streams("memory").uniform(first.factors.memory).astype(np.float32)
        self._phase = first.protocol.phase_of_step()
        self._conditions = chunk.each(lambda infant: infant.protocol.codes, np.int8).T.copy()
        self._noise, self._mouth_noise = chunk.streams("noise"), chunk.streams("mouth")
        self._mouths = Mouths(chunk.each(lambda infant: infant.reading.gain == "text", bool))
        self._motor_noise = chunk.each(lambda infant: infant.factors.motor_noise, float)
        self._infants = chunk.each(
            lambda infant: (*_traits(infant).values(),), [(name, float) for name in _traits(first)]
        )

    @property
    def condition(self) -> np.ndarray:
        """Each infant's context in the coming step, as a place in ``CONDITIONS``."""
        return self._conditions[self._phase[self.steps % len(self._phase)]]

    def step(self, intended: np.ndarray) -> Outcome:
        """Advance by 0.1 s."""
        if np.shape(intended) not in ((), (len(self.memory),)):
            raise SettingError(f"A learner gave the shape {np.shape(intended)}. Allowed: {(len(self.memory),)}.")
        draws, before = self._noise.uniform(3).T.copy(), self.memory
        command = intended + self._motor_noise * (2 * draws[0] - 1)
        pressure = self._mouths.step(command, self._mouth_noise.normal(3))
        felt, self.memory = _feel(self._infants, self.condition, command, pressure, draws, before, habit(self.steps))
        self.steps += 1
        return Outcome(command, pressure, felt[0], felt[1], felt[2], felt[3], felt[4], self.memory, before)


@compiled(boundscheck=True)
def _feel(
    infants: np.ndarray,
    conditions: np.ndarray,
    commands: np.ndarray,
    pressures: np.ndarray,
    draws: np.ndarray,
    before: np.ndarray,
    rhythm: float,
) -> tuple[np.ndarray, np.ndarray]:
    """An outcome's sound, slope, change, effort and target, and the new memory."""
    felt, memory = np.empty((5, len(infants))), np.empty_like(before)
    for i, infant in enumerate(infants):
        condition, command, pressure = conditions[i], commands[i], pressures[i]
        tone, mishearing = draws[1, i], 2 * draws[2, i] - 1
        sensed = min(pressure, 1.0) if infant.mouth_sounds else command
        pressed, sound, slope = sensed > infant.threshold, 0.0, 0.0
        if condition == _ANALOG and pressed:
            sound, slope = sensed, infant.differentiable
        elif condition == _NON_ANALOG and (pressed or infant.lingering > 0):
            sound, infant.lingering = tone, infant.linger if pressed else infant.lingering - 1

        for age in range(1, memory.shape[1]):
            memory[i, age - 1] = before[i, age]
        memory[i, -1] = sound + infant.sensory_noise * (mishearing if infant.hears_noise else 1.0)
        effort = (pressure if infant.mouth_tires else command) - infant.strength * rhythm
        target = sound if infant.predicts_sound else pressure / HIGHEST_PITCH * (condition > 0)
        felt[0, i], felt[1, i], felt[2, i], felt[3, i], felt[4, i] = sound, slope, sound - before[i, -1], effort, target
    return felt, memory
