"""The mouth: a damped spring, pushed toward the desired pressure by an integral controller."""

import math

import numpy as np
import xarray as xr

from infantlib.pacifier.infant import Infant
from infantlib.pacifier.protocol import PSI_PER_MODEL_UNIT, STEP_SECONDS
from infantlib.running.chunks import Chunk, Simulator

# All from the released program, in model units and seconds, for a mass of 1.
STIFFNESS = 15.0
DAMPING_RATIO = 0.75  # 1 is the least that does not overshoot
GAIN, EXTRA_GAIN, GAIN_SD, GAIN_SCALE = 0.008, 0.006, 0.003, 100.0
SHARPNESS = 80.0
LARGEST_FORCE = 15.0
RELAXED = 0.05  # no muscle is used for a target up to this
REST, OFFSET_SD = -0.01, 0.01

# Fig. 1b's desired pressures, as (seconds, level).
# fmt: off
SUCKS = (
    (1.22, 0), (1.22, 0.2), (0.89, 0), (0.97, 0.23), (0.89, 0), (1.05, 0.14), (0.97, 0), (1.14, 0.17), (1.14, 0),
    (1.30, 0.16), (1.62, 0), (1.95, 0.11), (1.95, 0.5), (2.25, 0), (2.5, 0.9),
)
# fmt: on


class Mouths:
    """A batch of mouths. ``text_gain`` says, for each, whether its gain follows the paper's formula."""

    def __init__(self, text_gain: np.ndarray) -> None:
        self._text_gain, self._any_text_gain = text_gain, text_gain.any()
        self._mean_gain = GAIN + EXTRA_GAIN * ~text_gain
        self._sucking = np.zeros(len(text_gain), bool)
        self.pressure, self._velocity, self._summed_error, self._gain, self._desired, self._target, self._rest = (
            np.zeros((7, len(text_gain)))
        )

    def step(self, desired: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """The pressure 0.1 s later. ``noise`` is three standard normal draws for each mouth."""
        changed = desired != self._desired
        np.copyto(self._target, desired + OFFSET_SD * noise[:, 0], where=changed)
        np.copyto(self._rest, REST + OFFSET_SD * noise[:, 1], where=changed)
        # A suck keeps the gain that it started with. A negative one would run away.
        np.copyto(self._gain, np.maximum(self._mean_gain + GAIN_SD * noise[:, 2], 0.0), where=~self._sucking)
        self._desired, self._sucking = desired, self._target > RELAXED

        error = self._target - self.pressure
        self._summed_error = (self._summed_error + error) * self._sucking
        urge = np.tanh(SHARPNESS * error)
        drive = np.where(self._text_gain, np.abs(urge), urge + 1.0) if self._any_text_gain else urge + 1.0
        force = drive * GAIN_SCALE * self._gain * self._summed_error
        force = np.minimum(np.maximum(force, -LARGEST_FORCE), LARGEST_FORCE)

        damping = 2 * DAMPING_RATIO * math.sqrt(STIFFNESS)
        self._velocity += STEP_SECONDS * (force - damping * self._velocity + STIFFNESS * (self._rest - self.pressure))
        self.pressure = self.pressure + STEP_SECONDS * self._velocity
        return self.pressure


def stepped_commands() -> np.ndarray:
    """Fig. 1b's desired pressure at each step."""
    seconds, levels = zip(*SUCKS, strict=True)
    return np.repeat(levels, (np.array(seconds) / STEP_SECONDS).astype(int))


def follow_steps(chunk: Chunk[Infant]) -> xr.Dataset:
    """Each infant's mouth on Fig. 1b's commands."""
    mouths, noise = Mouths(chunk.each(lambda infant: infant.reading.gain == "text", bool)), chunk.streams("mouth")
    commands = stepped_commands()
    pressure = np.stack([mouths.step(np.full(len(chunk), level), noise.normal(3)) for level in commands], axis=1)
    units = {"units": "model units", "psi_per_unit": PSI_PER_MODEL_UNIT}
    return xr.Dataset(
        {"command": ("step", commands, units), "pressure": (("agent", "step"), pressure, units)},
        {"time": ("step", STEP_SECONDS * np.arange(len(commands)), {"units": "s"})},
    )


STEPPED = Simulator[Infant](follow_steps, lambda _: (), lambda _: 1000, lambda _: 2e3, lambda _: 2e4)
