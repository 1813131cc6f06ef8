"""The world model: from a few steps of a group of agents, where they will be next and whether they will be seen."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from infantlib._batched.optimiser import Adam
from infantlib._batched.recurrent import Recurrent
from infantlib._batched.streams import Streams
from infantlib.attention import world_kernel
from infantlib.attention.behaviours import MOST_AGENTS
from infantlib.attention.experience import FEATURES, Experience, Windows
from infantlib.attention.room import QUADRANTS, Room
from infantlib.settings import Settings, setting

Architecture = Literal["per-group", "joint"]


class ModelSettings(Settings):
    """The defaults are sized for two cores. ``PUBLISHED_MODEL`` has the sister paper's."""

    per_agent = ("learning_rate",)

    architecture: Architecture = setting("per-group", "A network for each quadrant, or one for all.", "paper")
    hidden: int = setting(24, "LSTM units of a per-group network.", ge=1)
    pair_hidden: int | None = setting(None, "LSTM units for a group of two agents, if that differs.", ge=1)
    layers: int = setting(1, "LSTM layers.", ge=1)
    head: int = setting(128, "ReLU units in a per-group network's head.", ge=1)
    steps_in: int = setting(6, "Steps that the model reads.", ge=2)
    steps_out: int = setting(4, "Steps that it predicts.", ge=1)
    batch: int = setting(48, "Windows in an update, drawn uniformly from all experience.", ge=1)
    learning_rate: float = setting(2e-3, "Adam's rate.", ge=0)
    flag_weight: float = setting(0.001, "Weight of the visibility cross-entropy in the loss.", ge=0)
    output_scale: float = setting(0.25, "Distance for one unit of output, in quadrant half-widths.", gt=0)

    @property
    def groups(self) -> int:
        return QUADRANTS if self.architecture == "per-group" else 1

    def units(self, room: Room) -> tuple[int, ...]:
        """The LSTM units of each quadrant's network."""
        pairs = (any(len(b.scored) > 1 for _, b in room.schedule(quadrant)) for quadrant in range(QUADRANTS))
        return tuple(self.pair_hidden if pair and self.pair_hidden else self.hidden for pair in pairs)

    def network(self, room: Room) -> Recurrent:
        """One group's network. The joint one is widened until it has as many weights as the four together."""
        if self.architecture == "per-group":
            return self._network(1, max(self.units(room)), self.head)
        budget = sum(self._network(1, units, self.head).size for units in self.units(room))
        # Widths stay multiples of 8, which run fastest, and the head takes up what is left.
        hidden = 8
        while self._network(QUADRANTS, hidden + 8, round(self.head * (hidden + 8) / self.hidden / 2)).size < budget:
            hidden += 8
        small, larger = (self._network(QUADRANTS, hidden, head).size for head in (1, 2))
        return self._network(QUADRANTS, hidden, max(1, 1 + round((budget - small) / (larger - small))))

    def _network(self, quadrants: int, hidden: int, head: int) -> Recurrent:
        outputs = 3 * self.steps_out * quadrants * MOST_AGENTS
        return Recurrent(quadrants * FEATURES, hidden, self.layers, self.steps_out, head, outputs)

    def experience(self, observers: int, steps: int, device: str) -> Experience:
        return Experience(observers, steps, self.groups, self.steps_in, self.steps_out, device)


PUBLISHED_MODEL = ModelSettings(hidden=256, pair_hidden=512, layers=2, head=512, batch=256, learning_rate=1e-4)
"""The sister paper's sizes. It gives neither the head's width nor the window's, so those are ours. So is the flag
weight: its 1 is added to a distance whose unit we do not know."""


class WorldModel:
    """A batch of observers' world models. ``weights`` has a row for each observer and group."""

    def __init__(self, settings: Sequence[ModelSettings], rooms: Sequence[Room], streams: Streams, device: str) -> None:
        self.settings, self._streams = settings[0], streams
        self.network = self.settings.network(rooms[0])
        self.weights = self.network.initial(streams, device, copies=self.settings.groups)
        if self.settings.architecture == "per-group":
            for row, units in zip(self.weights, (u for room in rooms for u in self.settings.units(room)), strict=True):
                if units < self.network.hidden:
                    self.network.narrow_(row, units)
        self.updates = 0
        self._optimiser = Adam(self.weights, np.repeat([s.learning_rate for s in settings], self.settings.groups))

    def predict(self, windows: Windows, weights: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Displacements and visibility logits, shaped like the windows' own."""
        outputs = self.network(
            self.weights if weights is None else weights, windows.past, windows.turns, windows.counts
        )
        displacement, logits = outputs.unflatten(1, (3, -1)).split([2, 1], dim=1)
        return self.settings.output_scale * displacement, logits.squeeze(1)

    def loss(self, windows: Windows, weights: Tensor | None = None) -> Tensor:
        """``(observers, windows each)``: the distance while an agent is seen, plus cross-entropy on whether it is."""
        weights = self.weights if weights is None else weights
        if self.network.compiles(weights):
            outputs = self.network(weights, windows.past, windows.turns, windows.counts).numpy()
            totals = np.zeros(windows.shape, np.float32)
            world_kernel.add_losses(totals.ravel(), windows.places.numpy(), outputs, *self._compared_with(windows))
            return torch.from_numpy(totals / self.settings.steps_out)
        displacement, logits = self.predict(windows, weights)
        surprise = binary_cross_entropy_with_logits(logits, windows.visible, reduction="none")
        errors = distance(displacement, windows) * windows.visible + self.settings.flag_weight * surprise
        return windows.unroute((errors * windows.scored).sum(1)) / self.settings.steps_out

    def learn(self, experience: Experience, rate_factor: float = 1) -> None:
        """One update. Windows come uniformly from all experience, so attention decides what is learned."""
        ends = self._streams.integers(experience.length - 1, experience.steps, self.settings.batch)
        windows = experience.windows(ends)
        if self.network.compiles(self.weights):
            step, share = self._optimiser.next_step(rate_factor), 1 / self.settings.batch / self.settings.steps_out
            read = windows.past.numpy(), windows.turns.numpy(), windows.counts
            world_kernel.descend(step, *read, self.network.units, *self._compared_with(windows), np.float32(share))
        else:
            weights = self.weights.detach().requires_grad_()
            total = self.loss(windows, weights).sum() / self.settings.batch
            self._optimiser.step(torch.autograd.grad(total, weights)[0], rate_factor)
        self.updates += 1

    def _compared_with(self, windows: Windows) -> tuple[tuple, tuple]:
        """The kernels' ``truth`` and ``scales``."""
        truth = windows.displacement.numpy(), windows.visible.numpy(), windows.scored.numpy()
        return truth, (np.float32(self.settings.output_scale), np.float32(self.settings.flag_weight))


def distance(displacement: Tensor, windows: Windows) -> Tensor:
    """How far each predicted position is from the true one."""
    x, y = (displacement - windows.displacement).unbind(1)
    return (x * x + y * y + world_kernel.SMOOTHING).sqrt()
