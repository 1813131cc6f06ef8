"""Running a batch of infants through their protocol, and the dataset that comes out."""

from collections.abc import Callable

import numpy as np
import xarray as xr

from infantlib.pacifier.infant import Infant
from infantlib.pacifier.protocol import CONDITIONS, PSI_PER_MODEL_UNIT, STEP_SECONDS
from infantlib.pacifier.world import World
from infantlib.running.chunks import Chunk, Simulator, shared
from infantlib.running.codes import flags

SIGNALS = ("command", "pressure", "sound")
_BYTES_PER_STEP = 4 * len(SIGNALS) + 1


def every_pass(chunk: Chunk[Infant]) -> xr.Dataset:
    """Simulate a batch of infants."""
    infant = chunk.settings[0]
    world, minds = World(chunk), infant.learner.start(chunk)
    record = np.empty((infant.passes * infant.protocol.steps, len(SIGNALS), len(chunk)), np.float32)
    for row in record:
        outcome = world.step(minds.act(world.memory))
        minds.learn(outcome)
        row[0], row[1], row[2] = outcome.command, outcome.pressure, outcome.sound
    return as_runs(chunk, record)


def last_pass(chunk: Chunk[Infant]) -> xr.Dataset:
    return every_pass(chunk).isel(repetition=-1, drop=True)


def as_runs(chunk: Chunk[Infant], record: np.ndarray) -> xr.Dataset:
    """Label a record of shape ``(steps, signals, infants)``. Passes are numbered from 1 along ``repetition``."""
    protocol = chunk.settings[0].protocol
    phase = protocol.phase_of_step()
    signals = record.reshape(-1, protocol.steps, len(SIGNALS), len(chunk)).transpose(2, 3, 1, 0)
    units = {"units": "model units"}
    pressures = units | {"psi_per_unit": PSI_PER_MODEL_UNIT}
    variables: dict[str, tuple] = {
        name: (("agent", "step", "repetition"), values, units if name == "sound" else pressures)
        for name, values in zip(SIGNALS, signals, strict=True)
    }
    conditions = chunk.each(lambda infant: infant.protocol.codes, np.int8)[:, phase]
    variables["condition"] = (("agent", "step"), conditions, flags(dict(enumerate(CONDITIONS))))
    coordinates = {
        "step": np.arange(protocol.steps),
        "time": ("step", STEP_SECONDS * np.arange(protocol.steps), {"units": "s"}),
        "phase": ("step", phase),
        "repetition": 1 + np.arange(signals.shape[-1]),
    }
    return xr.Dataset(variables, coordinates, {"threshold": protocol.threshold})


def _pass_bytes(infant: Infant) -> float:
    return _BYTES_PER_STEP * infant.protocol.steps


def run_bytes(infant: Infant) -> float:
    """The size of one infant's record of every pass."""
    return infant.passes * _pass_bytes(infant)


def simulator(simulate: Callable[[Chunk[Infant]], xr.Dataset], result_bytes: Callable[[Infant], float]) -> Simulator:
    """A simulator of sessions, which differ only in what they keep."""
    return Simulator(
        simulate,
        shared,
        lambda infant: infant.learner.batch_size(),
        result_bytes,
        lambda infant: 4 * run_bytes(infant) + 1e5,
    )


EVERY_PASS = simulator(every_pass, run_bytes)
LAST_PASS = simulator(last_pass, _pass_bytes)
