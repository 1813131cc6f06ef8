"""How well a world model predicts, when a scripted gaze stares at each behaviour in a fresh copy of the room.

Validation has its own random streams and only reads the model, so it cannot disturb a life.
"""

from collections.abc import Callable, Sequence

import numpy as np
import xarray as xr
from torch import Tensor

from infantlib.attention.behaviours import MOST_AGENTS
from infantlib.attention.experience import FEATURES, POSITION, VELOCITY, VELOCITY_GAIN, VISIBLE, Windows
from infantlib.attention.room import FACING, QUADRANTS, Room
from infantlib.attention.world import Stage
from infantlib.attention.world_model import ModelSettings, WorldModel, distance
from infantlib.running.chunks import Chunk

STARE_STEPS = 1500  # [ours]
WINDOWS = 256  # drawn from a stare at an animate behaviour [ours]
SIMPLE_WINDOWS = 64  # from a stare at a static or periodic one, which varies far less [ours]
EXAMPLES = 4  # windows kept for drawing


class Validation:
    """A loss is the mean distance between predicted and true positions, in quadrant half-widths."""

    def __init__(self, chunk: Chunk, model: ModelSettings, rooms: Sequence[Room], *, everything: bool = False) -> None:
        rooms = [room.final() for room in rooms]
        stimuli = np.array([[behaviour.stimulus for behaviour in room.behaviours] for room in rooms])
        self._animate, self._learnable = stimuli == "animate", stimuli != "noise"
        self._steps_out, self._members = model.steps_out, QUADRANTS // model.groups
        self._stares: list[tuple[np.ndarray, Windows]] = []
        for quadrant in range(QUADRANTS):
            for who, count in ((self._animate, WINDOWS), (self._learnable & ~self._animate, SIMPLE_WINDOWS)):
                if who[:, quadrant].any():
                    stage = Stage(rooms, STARE_STEPS, chunk.seed, chunk.identities, "validation")
                    heading = FACING[0 if everything else quadrant]  # with all in view, nobody ever turns
                    sight = stage.show(np.full((len(rooms), STARE_STEPS), heading, np.int8), everything=everything)
                    scored = who & (np.arange(QUADRANTS) == quadrant)
                    sight.scored[...] *= scored[:, None, :, None]
                    experience = model.experience(len(rooms), STARE_STEPS, chunk.device)
                    experience.add(sight)
                    ends = chunk.streams("validation windows").integers(experience.length, STARE_STEPS, count)
                    self._stares.append((scored, experience.windows(ends)))
        self.ages: list[int] = []
        self.losses = np.zeros((len(rooms), 0, 2), np.float32)  # at each age: the animate loss, and the mean loss

    def record(self, model: WorldModel, age: int) -> None:
        losses = self._by_quadrant(lambda windows: model.predict(windows)[0])
        means = np.stack([losses.mean(-1, where=who) for who in (self._animate, self._learnable)], axis=-1)
        self.ages.append(age)
        self.losses = np.hstack([self.losses, means[:, None]])

    def results(self, model: WorldModel) -> xr.Dataset:
        """The recorded losses, two naive predictors' losses, and a few of the final model's predictions."""
        variables = {
            "animate_loss": (("agent", "age"), self.losses[..., 0]),
            "mean_loss": (("agent", "age"), self.losses[..., 1]),
            "stays_put_loss": ("agent", self._by_quadrant(lambda w: 0 * w.displacement).mean(-1, where=self._animate)),
            "keeps_velocity_loss": ("agent", self._by_quadrant(self._extrapolate).mean(-1, where=self._animate)),
        }
        return xr.Dataset(variables | self._examples(model), {"age": self.ages})

    def _by_quadrant(self, predict: Callable[[Windows], Tensor]) -> np.ndarray:
        losses = np.zeros(self._animate.shape, np.float32)
        for scored, windows in self._stares:
            weights = windows.visible * windows.scored
            error = windows.unroute((distance(predict(windows), windows) * weights).sum(1)).sum(1)
            loss = (error / windows.unroute(weights.sum(1)).sum(1)).cpu().numpy()
            losses[scored] = loss[scored.any(1)]
        return losses

    def _extrapolate(self, windows: Windows) -> Tensor:
        last = windows.past[:, -1].unflatten(1, (-1, FEATURES))
        velocity = last[..., VELOCITY : VELOCITY + 2 * MOST_AGENTS].reshape(len(last), -1, 2).mT / VELOCITY_GAIN
        ahead = velocity.new_tensor(range(1, self._steps_out + 1))
        return (velocity[:, :, None] * ahead[:, None]).flatten(2)

    def _examples(self, model: WorldModel) -> dict[str, tuple]:
        """``example_*`` axes: agent, example, step of the window, the quadrant's agent, and x or y."""
        shape = (len(self._animate), EXAMPLES, model.settings.steps_in + self._steps_out, MOST_AGENTS)
        true, predicted = np.zeros((2, *shape, 2), np.float32)
        seen = np.zeros(shape, bool)
        for scored, windows in self._stares:
            owners = windows.places.cpu().numpy() // windows.shape[1]
            arrays = (windows.past, windows.displacement, model.predict(windows)[0], windows.visible)
            past, moved, guessed, visible = (array.cpu().numpy() for array in arrays)
            for i, quadrant in np.argwhere(scored & self._animate):
                member = quadrant % self._members
                for example, w in enumerate(np.flatnonzero(owners == i)[:EXAMPLES]):
                    read = past[w].reshape(-1, self._members, FEATURES)[:, member]
                    path = read[:, POSITION : POSITION + 2 * MOST_AGENTS].reshape(-1, MOST_AGENTS, 2)
                    future = (self._steps_out, self._members, MOST_AGENTS)
                    for paths, steps in ((true, moved), (predicted, guessed)):
                        paths[i, example] = np.concatenate([path, path[-1] + steps[w].T.reshape(*future, 2)[:, member]])
                    flags = read[:, VISIBLE : VISIBLE + MOST_AGENTS], visible[w].reshape(future)[:, member]
                    seen[i, example] = np.concatenate(flags)
        dims = ("agent", "example", "window_step", "slot")
        return {
            "example_true": ((*dims, "xy"), true),
            "example_predicted": ((*dims, "xy"), predicted),
            "example_seen": (dims, seen),
        }
