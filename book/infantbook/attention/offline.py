"""Training a world model on a recording, with no controller, to compare architectures alone."""

import math
from collections.abc import Hashable

import numpy as np
import xarray as xr

from infantlib.attention.room import FACING, QUADRANTS, Room
from infantlib.attention.validation import Validation
from infantlib.attention.world import Stage
from infantlib.attention.world_model import ModelSettings, WorldModel
from infantlib.running.chunks import Chunk, Simulator, shared
from infantlib.settings import Settings, setting

CHECKS = 20  # validations in a training run


class Offline(Settings):
    """One world model and the recording that it is trained on."""

    per_agent = ("room",)

    room: Room
    model: ModelSettings = ModelSettings()
    all_visible: bool = setting(True, "All quadrants in view at once, or a gaze that stares at one after another.")
    stare_steps: int = setting(50, "Length of one stare, in steps.", ge=1)
    steps: int = setting(32_000, "Length of the recording, in steps.", ge=100)
    updates: int = setting(4000, "Updates of the model.", ge=CHECKS)
    anneal: bool = setting(True, "Whether Adam's rate falls to zero along a half cosine, or stays constant.")

    def shape(self) -> Hashable:
        return shared(self), self.model.network(self.room).size


def train_offline(chunk: Chunk[Offline]) -> xr.Dataset:
    """The validation losses after each twentieth of the updates, along ``check``."""
    s, rooms = chunk.settings[0], [each.room for each in chunk.settings]
    stared_at = np.arange(s.steps) // s.stare_steps % QUADRANTS * (not s.all_visible)
    headings = np.tile(FACING[stared_at].astype(np.int8), (len(chunk), 1))
    sight = Stage(rooms, s.steps, chunk.seed, chunk.identities).show(headings, everything=s.all_visible)
    if s.model.architecture == "per-group":  # its networks share nothing, so only the one that is scored need train
        animate = np.array([[behaviour.stimulus == "animate" for behaviour in room.behaviours] for room in rooms])
        sight.scored[...] *= animate[:, None, :, None]
    experience = s.model.experience(len(chunk), s.steps, chunk.device)
    experience.add(sight)
    model = WorldModel([s.model] * len(chunk), rooms, chunk.streams("world model"), chunk.device)
    validation = Validation(chunk, s.model, rooms, everything=s.all_visible)
    for update in range(s.updates):
        model.learn(experience, rate_factor=(1 + math.cos(math.pi * update / s.updates)) / 2 if s.anneal else 1)
        if (update + 1) * CHECKS // s.updates > update * CHECKS // s.updates:
            validation.record(model, update + 1)
    losses = validation.results(model).animate_loss
    dims, done = ("agent", "check"), np.tile(losses.age, (len(chunk), 1))
    return xr.Dataset({"animate_loss": (dims, losses.values), "updates_done": (dims, done)}, {"check": range(CHECKS)})


OFFLINE = Simulator(train_offline, Offline.shape, lambda _: 12, lambda _: 1000, lambda s: 1100 * s.steps)
