"""The experiment's rules for a batch of infants: from an intended pressure to a sound and a memory."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from infantlib.pacifier.infant import Infant, Outcome, Reading
from infantlib.pacifier.mouth import Mouths
from infantlib.pacifier.protocol import CONDITIONS
from infantlib.running.chunks import Chunk

HIGHEST_PITCH = 400.0  # Hz, at a sound of 1; from the released program
HABIT_FREQUENCY = 0.1  # radians a step; from the released program
_ANALOG, _NON_ANALOG = CONDITIONS.index("analog"), CONDITIONS.index("non-analog")


def habit(step: int) -> float:
    """The resting rhythm of sucking, from 0 to 1. An infant's strength scales it."""
    return (math.sin(HABIT_FREQUENCY * step) + 1) / 2


def _either(chunk: Chunk[Infant], follows: Callable[[Reading], bool]) -> Callable[[Any, Any], Any]:
    """Picks the first of two values for infants whose reading ``follows``. Most batches agree, and need no picking."""
    flags = chunk.each(lambda infant: follows(infant.reading), bool)
    if flags.all():
        return lambda first, _: first
    return partial(np.where, flags) if flags.any() else lambda _, second: second


class Pacifiers:
    """A batch of pacifiers. A non-analog sound goes on for ``linger`` steps below the threshold."""

    def __init__(self, threshold: np.ndarray, linger: np.ndarray) -> None:
        self._threshold, self._linger, self._left = threshold, linger, linger.copy()

    def sound(self, condition: np.ndarray, pressure: np.ndarray, tone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pitch, which is 0 for silence, and its slope with respect to ``pressure``. ``tone`` is a random pitch."""
        pressed = pressure > self._threshold
        follows = pressed & (condition == _ANALOG)
        random = (condition == _NON_ANALOG) & (pressed | (self._left > 0))
        self._left -= random
        np.copyto(self._left, self._linger, where=random & pressed)
        return follows * pressure + random * tone, follows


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
        self._pacifiers = Pacifiers(
            chunk.each(lambda infant: infant.protocol.threshold, float),
            chunk.each(lambda infant: infant.reading.linger, int),
        )
        self._strength = chunk.each(lambda infant: infant.factors.strength, float)
        self._motor_noise = chunk.each(lambda infant: infant.factors.motor_noise, float)
        self._sensory_noise = chunk.each(lambda infant: infant.factors.sensory_noise, float)
        self._if_mouth_sounds = _either(chunk, lambda reading: reading.sound_from == "pressure")
        self._if_mouth_tires = _either(chunk, lambda reading: reading.fatigue_on == "pressure")
        self._if_predicts_sound = _either(chunk, lambda reading: reading.predicts == "sound")
        self._if_hears_noise = _either(chunk, lambda reading: reading.hearing == "noisy")
        self._differentiable = chunk.each(
            lambda infant: infant.reading.sound_from == "command" or infant.reading.through_mouth, float
        )

    @property
    def condition(self) -> np.ndarray:
        """Each infant's context in the coming step, as a place in ``CONDITIONS``."""
        return self._conditions[self._phase[self.steps % len(self._phase)]]

    def step(self, intended: np.ndarray) -> Outcome:
        """Advance by 0.1 s."""
        condition = self.condition
        draws = self._noise.uniform(3).T.copy()
        errors = draws + draws - 1.0
        slip, tone, mishearing = errors[0], draws[1], errors[2]
        command = intended + self._motor_noise * slip
        pressure = self._mouths.step(command, self._mouth_noise.normal(3))
        sensed = self._if_mouth_sounds(np.minimum(pressure, 1.0), command)
        sound, slope = self._pacifiers.sound(condition, sensed, tone)

        before, self.memory = self.memory, np.empty_like(self.memory)
        self.memory[:, :-1] = before[:, 1:]
        self.memory[:, -1] = sound + self._sensory_noise * self._if_hears_noise(mishearing, 1.0)
        effort = self._if_mouth_tires(pressure, command) - self._strength * habit(self.steps)
        target = self._if_predicts_sound(sound, pressure / HIGHEST_PITCH * (condition > 0))
        self.steps += 1
        slope = slope * self._differentiable  # numbers, since true plus true would be true
        return Outcome(command, pressure, sound, slope, sound - before[:, -1], effort, target, self.memory, before)
