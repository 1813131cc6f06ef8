"""What the pacifier sounds like."""

import numpy as np

from infantlib.pacifier.protocol import STEP_SECONDS
from infantlib.pacifier.world import HIGHEST_PITCH

RATE = 8000  # samples a second
_OVERTONES = np.arange(1, 5)  # small loudspeakers cannot play the lowest pitches alone
_FADE = 80  # samples, against clicks


def waveform(sound: np.ndarray) -> np.ndarray:
    """Samples at ``RATE``, between −1 and 1, for a sound at each step."""
    pitch = np.repeat(HIGHEST_PITCH * np.asarray(sound, float), round(STEP_SECONDS * RATE))
    angle = 2 * np.pi * np.cumsum(pitch) / RATE
    loudness = np.convolve(pitch > 0, np.ones(_FADE) / _FADE, "same")
    return 0.25 * loudness * (np.sin(angle[:, None] * _OVERTONES) / _OVERTONES).sum(axis=1)
