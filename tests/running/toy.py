"""A small chaotic simulator. The fixtures install it as ``infantlib.toy``, so that it counts as library code."""

import os
import time
from pathlib import Path

import numpy as np
import xarray as xr

from infantlib.running.chunks import Cohort, Simulator
from infantlib.running.runner import run
from infantlib.settings import Settings, setting

GROWTH = 3.9


class Push(Settings):
    size: float = setting(0.01, "Standard deviation of the noise.", ge=0)

    def __call__(self, noise):
        return self.size * noise


class Walk(Settings):
    steps: int = setting(20, "Length of a run (steps).", ge=1)
    width: int = setting(1, "Agents of different widths cannot share a chunk.")
    push: Push = setting(Push(), "The noise.")
    breaks_at: int | None = setting(None, "The step from which the position is NaN.")


def simulate(chunk):
    _check_in(chunk)
    steps = chunk.settings[0].steps
    noise = chunk.streams("noise").normal(steps)
    position = np.array([walk.push(row) for walk, row in zip(chunk.settings, noise, strict=True)])
    for step in range(1, steps):
        position[:, step] += GROWTH * position[:, step - 1] * (1 - position[:, step - 1])
        position[:, step] %= 1
    for walk, row in zip(chunk.settings, position, strict=True):
        if walk.breaks_at is not None:
            row[walk.breaks_at :] = np.nan
    return xr.Dataset(
        {"mean": ("agent", position.mean(1)), "position": (("agent", "step"), position)}, {"step": np.arange(steps)}
    )


def _check_in(chunk):
    """Log the chunk, and stall from the fifth agent on for as long as the test holds it."""
    folder = Path(os.environ["TOY_FOLDER"])
    with (folder / "log").open("a") as log:
        log.write(f"{os.getpid()} {len(chunk)}\n")
    while int(chunk.identities[0].split("/")[1]) >= 4 and (folder / "hold").exists():
        time.sleep(0.02)


WALKS = Simulator(
    simulate,
    shape=lambda walk: (walk.steps, walk.width),
    chunk_size=lambda walk: 2,
    result_bytes=lambda walk: 8 * walk.steps,
    working_bytes=lambda walk: 24 * walk.steps,
)


def walks(agents=8, seed=0, scheduler=None, **settings):
    return run(WALKS, [Cohort(Walk(**settings), agents)], seed=seed, scheduler=scheduler)
