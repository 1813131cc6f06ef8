"""The mouth: a damped spring, pushed toward the desired pressure by an integral controller."""

import math

import numpy as np
import xarray as xr

from infantlib._batched.compiling import compiled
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
_NUMBERS = ("pressure", "velocity", "summed_error", "gain", "mean_gain", "desired", "target", "rest")
_STATE = np.dtype([*((name, float) for name in _NUMBERS), ("sucking", bool), ("text_gain", bool)], align=True)


class Mouths:
    """A batch of mouths. ``text_gain`` says, for each, whether its gain follows the paper's formula."""

    def __init__(self, text_gain: np.ndarray) -> None:
        self._mouths = np.zeros(len(text_gain), _STATE)
        self._mouths["text_gain"], self._mouths["mean_gain"] = text_gain, GAIN + EXTRA_GAIN * ~text_gain
        # Handed to the compiled step, so that a reader who changes a constant sees the effect.
        spring = STIFFNESS, 2 * DAMPING_RATIO * math.sqrt(STIFFNESS), REST, OFFSET_SD, STEP_SECONDS
        muscle = GAIN_SD, GAIN_SCALE, SHARPNESS, LARGEST_FORCE, RELAXED
        self._constants = np.array([spring, muscle], float)

    def step(self, desired: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """The pressure 0.1 s later. ``noise`` is three standard normal draws for each mouth."""
        return _step(self._mouths, np.asarray(desired, float), np.ascontiguousarray(noise, float), self._constants)


@compiled(boundscheck=True)
def _step(mouths: np.ndarray, desired: np.ndarray, noise: np.ndarray, constants: np.ndarray) -> np.ndarray:
    stiffness, damping, rest, offset_sd, seconds = constants[0]
    gain_sd, gain_scale, sharpness, largest_force, relaxed = constants[1]
    pressures = np.empty(len(mouths))
    for i, mouth in enumerate(mouths):
        if desired[i] != mouth.desired:
            mouth.target, mouth.rest = desired[i] + offset_sd * noise[i, 0], rest + offset_sd * noise[i, 1]
        if not mouth.sucking:  # a suck keeps the gain that it started with
            mouth.gain = max(mouth.mean_gain + gain_sd * noise[i, 2], 0.0)  # a negative one would run away
        mouth.desired, mouth.sucking = desired[i], mouth.target > relaxed

        error = mouth.target - mouth.pressure
        mouth.summed_error = (mouth.summed_error + error) * mouth.sucking
        urge = math.tanh(sharpness * error)
        force = (abs(urge) if mouth.text_gain else urge + 1.0) * gain_scale * mouth.gain * mouth.summed_error
        force = min(max(force, -largest_force), largest_force)

        mouth.velocity += seconds * (force - damping * mouth.velocity + stiffness * (mouth.rest - mouth.pressure))
        pressures[i] = mouth.pressure = mouth.pressure + seconds * mouth.velocity
    return pressures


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
