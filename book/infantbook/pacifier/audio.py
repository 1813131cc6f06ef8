"""What the pacifier sounds like."""

import numpy as np

from infantlib._batched.streams import generator
from infantlib.pacifier.protocol import CONDITIONS, ORDERS, STEP_SECONDS, THRESHOLD
from infantlib.pacifier.world import HIGHEST_PITCH, Pacifiers

RATE = 8000  # samples a second
_OVERTONES = np.arange(1, 5)  # small loudspeakers cannot play the lowest pitches alone
_FADE = 80  # samples, against clicks


def both_sounds(pressure: np.ndarray, seed: int, threshold: float = THRESHOLD) -> dict[str, np.ndarray]:
    """The sound at each step of one trace of pressure, from an analog and from a non-analog pacifier."""
    pacifiers = Pacifiers(np.full(len(pressure), threshold), np.zeros(len(pressure), int))
    tones = generator(seed, "demonstration", "noise").random(len(pressure))
    return {
        name: pacifiers.sound(np.full(len(pressure), CONDITIONS.index(name)), np.minimum(pressure, 1), tones)[0]
        for name in ORDERS
    }


def waveform(sound: np.ndarray) -> np.ndarray:
    """Samples at ``RATE``, between −1 and 1, for a sound at each step."""
    pitch = np.repeat(HIGHEST_PITCH * np.asarray(sound, float), round(STEP_SECONDS * RATE))
    angle = 2 * np.pi * np.cumsum(pitch) / RATE
    loudness = np.convolve(pitch > 0, np.ones(_FADE) / _FADE, "same")
    return 0.25 * loudness * (np.sin(angle[:, None] * _OVERTONES) / _OVERTONES).sum(axis=1)
