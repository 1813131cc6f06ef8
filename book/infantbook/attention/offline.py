"""Training a world model on a recording, with no controller, to compare architectures alone."""

import math
from collections.abc import Hashable

import numpy as np
import xarray as xr

from infantlib.attention.behaviours import MOST_AGENTS
from infantlib.attention.experience import Experience
from infantlib.attention.room import FACING, QUADRANTS, Room
from infantlib.attention.validation import STARE_STEPS, Validation
from infantlib.attention.world import Stage
from infantlib.attention.world_model import ModelSettings, WorldModel, distance
from infantlib.running.chunks import Chunk, Simulator, shared
from infantlib.settings import Settings, setting

CHECKS = 20  # validations in a training run
_BYTES_A_STEP = 1100  # of a recording, while it is made


class Offline(Settings):
    """One world model and the recording that it is trained on, which shows all four quadrants at once."""

    per_agent = ("room",)

    room: Room
    model: ModelSettings = ModelSettings()
    steps: int = setting(32_000, "Length of the recording, in steps.", ge=100)
    updates: int = setting(4000, "Updates of the model. Adam's rate falls to zero along a half cosine.", ge=CHECKS)

    def shape(self) -> Hashable:
        return shared(self), self.model.network(self.room).size


def train_offline(chunk: Chunk[Offline]) -> xr.Dataset:
    """``animate_loss`` on fresh examples after each twentieth of the updates, along ``check``.

    ``noise_memorised`` is how much lower a joint model's final error on the noise agents is in its own recording than
    in a fresh one, as a share of the latter. Noise cannot be learned, so only memory can make that exceed 0.
    """
    s, rooms = chunk.settings[0], [each.room for each in chunk.settings]
    recording = _record(chunk, s.steps, "life")
    model = WorldModel([s.model] * len(chunk), rooms, chunk.streams("world model"), chunk.device)
    validation = Validation(chunk, s.model, rooms, everything=True)
    for update in range(s.updates):
        model.learn(recording, rate_factor=(1 + math.cos(math.pi * update / s.updates)) / 2)
        if (update + 1) * CHECKS // s.updates > update * CHECKS // s.updates:
            validation.record(model, update + 1)
    losses, memorised = validation.results(model).animate_loss, np.zeros(len(chunk))
    if s.model.architecture == "joint":
        noise, fresh = _holding("noise", chunk), _record(chunk, STARE_STEPS, "fresh")
        seen, unseen = ((_errors(model, each, len(chunk)) * noise).sum(1) for each in (recording, fresh))
        np.divide(unseen - seen, unseen, out=memorised, where=noise.any(1))
    dims, done = ("agent", "check"), np.tile(losses.age, (len(chunk), 1))
    return xr.Dataset(
        {"animate_loss": (dims, losses.values), "updates_done": (dims, done), "noise_memorised": ("agent", memorised)},
        {"check": range(CHECKS)},
    )


def _holding(stimulus: str, chunk: Chunk[Offline]) -> np.ndarray:
    """``(agents, quadrants)``: where each room has this kind of stimulus."""
    return chunk.each(lambda s: [behaviour.stimulus == stimulus for behaviour in s.room.behaviours], bool)


def _record(chunk: Chunk[Offline], steps: int, purpose: str) -> Experience:
    model = chunk.settings[0].model
    stage = Stage([each.room for each in chunk.settings], steps, chunk.seed, chunk.identities, purpose)
    sight = stage.show(np.full((len(chunk), steps), FACING[0], np.int8), everything=True)
    if model.architecture == "per-group":  # its networks share nothing, so only the one that is scored need train
        sight.scored[...] *= _holding("animate", chunk)[:, None, :, None]
    experience = model.experience(len(chunk), steps, chunk.device)
    experience.add(sight)
    return experience


def _errors(joint: WorldModel, experience: Experience, agents: int) -> np.ndarray:
    """``(agents, quadrants)``: the error on each quadrant's first agent, over windows spread through a recording."""
    ends = np.linspace(experience.length - 1, experience.steps - 1, STARE_STEPS, dtype=np.int64)
    windows = experience.windows(np.tile(ends, (agents, 1)))
    misses = distance(joint.predict(windows)[0], windows).cpu().numpy()
    return misses.reshape(agents, -1, QUADRANTS, MOST_AGENTS)[..., 0].mean(1)


def _chunk_size(offline: Offline) -> int:
    """Twelve, unless their recordings would pass two gigabytes."""
    return int(np.clip(2e9 // (_BYTES_A_STEP * offline.steps), 1, 12))


OFFLINE = Simulator(train_offline, Offline.shape, _chunk_size, lambda _: 1000, lambda s: _BYTES_A_STEP * s.steps)
