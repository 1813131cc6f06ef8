"""Simulated infants whose factors are drawn from the priors: those that a fit learns from, and those that test it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import batched
from typing import Any

import numpy as np
import xarray as xr

from infantlib.fitting.features import FEATURES, bin_starts, features, on_steps
from infantlib.fitting.priors import Prior, chosen
from infantlib.fitting.protocols import MODEL_HZ
from infantlib.pacifier import life
from infantlib.pacifier.infant import RELEASED, Factors, Infant, Reading
from infantlib.pacifier.labels import SIGNALS
from infantlib.pacifier.protocol import ORDERS, STEP_SECONDS, Protocol
from infantlib.pacifier.ssl import SSL
from infantlib.running.chunks import Chunk, Cohort, Simulator, shared
from infantlib.running.runner import run
from infantlib.settings import SettingError, Settings, setting

SENSOR_NOISE = 0.008  # the largest SD, in model units (0.005 psi); ours
FASTEST_HZ = 100  # a faster recorder reads the model's steps no differently
_CHUNK_STEPS = 5_400_000  # of all a chunk's infants together


class Drawn(Settings):
    """An infant whose factors are drawn from priors, apart from memory, which decides its batch."""

    batched_parts = ("protocol",)

    protocol: Protocol = setting(Protocol(), "The session.")
    priors: tuple[Prior, ...] = setting(..., "A prior for each factor.")
    memory: int = setting(1, "Sounds remembered.")
    reading: Reading = setting(RELEASED, "How the paper is read.")
    rate: float = setting(MODEL_HZ, "The recorder's samples a second. The model's own rate stands for any higher one.")


def _lives(chunk: Chunk[Drawn]) -> xr.Dataset:
    """Runs, with each infant's ``factors`` and their places in the priors, from 0 to 1, as ``share``."""
    first = chunk.settings[0]
    names = [prior.factor for prior in first.priors]
    shares, place = chunk.streams("factors").uniform(len(names)), names.index("memory")
    low, high = first.priors[place].quantiles
    # The middle half of this memory's share, since a mixture of normals cannot draw the edge between two of them.
    shares[:, place] = (first.memory - low + 0.25 + shares[:, place] / 2) / (high + 1 - low)
    values = np.column_stack([prior.at(share) for prior, share in zip(first.priors, shares.T, strict=True)])
    infants = tuple(
        Infant(
            factors=Factors(**dict(zip(names, row, strict=True))),
            protocol=each.protocol,
            reading=each.reading,
            learner=SSL(),
        )
        for each, row in zip(chunk.settings, values.tolist(), strict=True)
    )
    runs = life.last_pass(replace(chunk, settings=infants))  # type: ignore[arg-type]
    return runs.assign(factors=(("agent", "factor"), values), share=(("agent", "factor"), shares)).assign_coords(
        factor=names
    )


def _as_recorded(trace: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """A trace through a recorder drawn at random, so that the fit learns not to depend on the recorder."""
    start = 0.0
    if rng.random() < 0.6:
        rate = rate if rate < MODEL_HZ else MODEL_HZ * (FASTEST_HZ / MODEL_HZ) ** rng.random()
        start = rng.random() / rate
    time = STEP_SECONDS * np.arange(len(trace))
    sampled = np.arange(start, time[-1] + 1, 1 / rate)
    trace = on_steps(sampled, np.interp(sampled, time, trace), len(trace))
    return trace + SENSOR_NOISE * max(0, rng.uniform(-1, 1)) * rng.standard_normal(len(trace))


def _examples(chunk: Chunk[Drawn]) -> xr.Dataset:
    runs, first, rngs = _lives(chunk), chunk.settings[0], chunk.streams("recorder").generators

    def seen(traces: np.ndarray) -> Iterator[np.ndarray]:
        recorded = (_as_recorded(trace, first.rate, rng) for trace, rng in zip(traces, rngs, strict=True))
        return (features(np.array(some), first.protocol) for some in batched(recorded, 50, strict=False))

    tables = np.stack([np.concatenate([*seen(runs[signal].values)]) for signal in SIGNALS], axis=1)
    variables = {"share": runs["share"], "features": (("agent", "signal", "bin", "feature"), tables)}
    return xr.Dataset(variables, {"signal": list(SIGNALS)})


def _chunk_size(each: Drawn) -> int:
    return min(_CHUNK_STEPS // each.protocol.steps + 1, 1000)


def _working_bytes(each: Drawn) -> float:
    return 40 * each.protocol.steps + 1e5


_LIVES = Simulator(_lives, shared, _chunk_size, lambda each: 13 * each.protocol.steps, _working_bytes)
_EXAMPLES = Simulator(
    _examples, shared, _chunk_size, lambda each: 8 * len(FEATURES) * len(bin_starts(each.protocol)), _working_bytes
)


def _cohorts(count: int, family: str, protocol: Protocol, priors: Sequence[Prior], **more: Any) -> list[Cohort[Drawn]]:
    """``count`` infants, shared evenly between the orders and the lengths of memory."""
    low, high = next(map(int, prior.quantiles) for prior in priors if prior.factor == "memory")
    cells = [(memory, first) for memory in range(low, high + 1) for first in ORDERS]
    return [
        Cohort(
            Drawn(protocol=protocol.starting_with(first), priors=tuple(priors), memory=memory, **more),
            size,
            {"first": first},
            f"{family}/{place}",
        )
        for place, (memory, first) in enumerate(cells)
        if (size := len(range(place, count, len(cells))))
    ]


def examples(
    count: int, protocol: Protocol, priors: Sequence[Prior], reading: Reading, rate: float, seed: int
) -> xr.Dataset:
    """What a fit learns from: each infant's ``share`` of the priors, its ``order``, and both signals' ``features``."""
    cohorts = _cohorts(count, "example", protocol, priors, reading=reading, rate=rate)
    runs = run(_EXAMPLES, cohorts, seed=seed, name="simulating")
    return runs.assign(order=(runs["first"] == ORDERS[1]).astype(int))


def known_infants(
    infants: int,
    protocol: Protocol = Protocol(),  # noqa: B008 (it is frozen)
    *,
    priors: Mapping[str, Any] | None = None,
    fixed: Mapping[str, float] | None = None,
    reading: Reading = RELEASED,
    seed: int = 0,
) -> xr.Dataset:
    """Runs of infants drawn from the priors, in both orders, with their true ``factors`` along ``factor``.

    No fit has learned from them, whatever its seed. One seed gives the same factors on every protocol.
    """
    if infants < 1:
        raise SettingError(f"infants = {infants}. Allowed: at least 1.")
    cohorts = _cohorts(infants, "known", protocol, chosen(priors, fixed), reading=reading)
    runs = run(_LIVES, cohorts, seed=seed, name="simulating").drop_vars(["share", "settings"])
    return runs.assign_coords(measured="pressure")
