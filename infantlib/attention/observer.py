"""One simulated observer's settings: its room, its mind and the length of its life."""

from collections.abc import Hashable
from typing import Self

from pydantic import model_validator

from infantlib.attention.behaviours import Reaching
from infantlib.attention.controller import PUBLISHED_CONTROLLER, ControllerSettings
from infantlib.attention.room import Room
from infantlib.attention.signals import GammaProgress, Random, Signal
from infantlib.attention.world_model import PUBLISHED_MODEL, ModelSettings
from infantlib.running.chunks import shared
from infantlib.settings import Settings, setting


class Observer(Settings):
    """The defaults are sized for two cores. ``PUBLISHED_OBSERVER`` has the sister paper's sizes and schedule."""

    per_agent = ("room",)
    batched_parts = ("signals", "model", "controller")

    room: Room = setting(Room.mixture(Reaching()), "Where it lives.", "sister")
    signals: tuple[Signal, ...] = setting((GammaProgress(),), "What it is curious about.", "paper", min_length=1)
    model: ModelSettings = setting(ModelSettings(), "Its world model.")
    controller: ControllerSettings = setting(ControllerSettings(), "What turns its head.")
    steps: int = setting(32_000, "Length of its life, in steps.", ge=1)
    learn_from: int = setting(400, "Steps before the first update.", ge=1)
    learn_every: int = setting(8, "Steps between rounds of updates.", ge=1)
    updates: int = setting(1, "Updates in a round.", ge=1)
    validate_every: int = setting(400, "Steps between validations.", ge=1)

    @property
    def is_curious(self) -> bool:
        return not all(isinstance(signal, Random) for signal in self.signals)

    def shape(self) -> Hashable:
        """What the observers of a batch have in common. A room can decide the size of the network."""
        return shared(self), self.model.network(self.room).size

    @model_validator(mode="after")
    def _schedule_fits(self) -> Self:
        if self.validate_every % self.learn_every:
            raise ValueError(f"validate_every = {self.validate_every}. Allowed: a multiple of {self.learn_every}.")
        if self.steps < self.validate_every:
            raise ValueError(f"steps = {self.steps}. Allowed: at least {self.validate_every}, for one validation.")
        if self.learn_from < (window := self.model.steps_in + self.model.steps_out):
            raise ValueError(f"learn_from = {self.learn_from}. Allowed: at least one window, {window} steps.")
        return self


PUBLISHED_OBSERVER = Observer(
    signals=(GammaProgress(gamma=0.9995, reset_after=100),),
    model=PUBLISHED_MODEL,
    controller=PUBLISHED_CONTROLLER,
    steps=150_000,
    learn_from=1000,
    learn_every=40,
    updates=10,
    validate_every=2000,
)
