"""What a kept observer expects of a scene that it is shown."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
import xarray as xr
from numpy.typing import ArrayLike

from infantlib._batched.streams import Streams
from infantlib.attention.behaviours import MOST_AGENTS, MOST_OBJECTS
from infantlib.attention.observer import Observer
from infantlib.attention.room import FACING, QUADRANTS
from infantlib.attention.snapshots import Snapshot
from infantlib.attention.world import Sight
from infantlib.attention.world_model import WorldModel
from infantlib.settings import SettingError


@dataclass(frozen=True)
class Exhibit:
    """One quadrant's ``(steps, agents)`` positions, NaN while hidden, and its objects. Points are complex."""

    positions: np.ndarray
    objects: np.ndarray
    quadrant: int

    @classmethod
    def checked(cls, positions: ArrayLike, objects: ArrayLike | None, quadrant: int) -> Self:
        """From arrays whose last axis is x and y."""
        if quadrant not in range(QUADRANTS):
            raise SettingError(f"quadrant = {quadrant!r}. Allowed: 0 to {QUADRANTS - 1}.")
        paths = np.asarray(positions, float)
        if paths.ndim < 2 or paths.shape[1:] not in [(2,), *((n + 1, 2) for n in range(MOST_AGENTS))]:
            raise SettingError(f"positions have shape {paths.shape}. Allowed: (steps, 2), or (steps, 1 or 2, 2).")
        things = np.zeros((1, 2)) if objects is None else np.asarray(objects, float)
        allowed = [(*steps, n + 1, 2) for steps in [(), (len(paths),)] for n in range(MOST_OBJECTS)]
        if things.shape not in allowed:
            raise SettingError(
                f"objects have shape {things.shape}. Allowed: (1 to 3, 2), or ({len(paths)}, 1 to 3, 2)."
            )
        for name, points in (("positions", paths), ("objects", things)):
            if (farthest := np.nanmax(np.abs(points), initial=0)) > 1.5:  # a noisy imitator strays a little past 1
                raise SettingError(f"{name} reach {farthest:g}. Allowed: about −1 to 1, the edges of a quadrant.")
        points = paths @ [1, 1j]
        return cls(points if paths.ndim == 3 else points[:, None], np.nan_to_num(things @ [1, 1j]), int(quadrant))

    def expected_by(self, observer: Observer, snapshot: Snapshot) -> xr.Dataset:
        """A prediction from each step that ends a whole window. It is NaN for an agent that is hidden at that step."""
        settings, (steps, agents) = observer.model, self.positions.shape
        if steps < settings.steps_in:
            raise SettingError(f"The scene has {steps} steps. Allowed: at least the {settings.steps_in} that are read.")
        model = WorldModel([settings], [observer.room], Streams(0, [""], "overwritten"), "cpu")
        model.weights.copy_(torch.tensor(snapshot.arrays["model.weights"]).view_as(model.weights))
        path = np.pad(self.positions, [(0, settings.steps_out), (0, 0)], constant_values=np.nan)
        experience = settings.experience(1, len(path), "cpu")
        experience.add(self._sight(path))

        now, ahead = np.arange(settings.steps_in - 1, steps), np.arange(1, settings.steps_out + 1)
        windows = experience.windows(now[None] + settings.steps_out)
        moves = np.full((len(now), len(ahead), agents), np.nan, complex)
        if len(windows.places):
            x, y = (
                model.predict(windows)[0]
                .numpy()
                .reshape(len(windows.places), 2, len(ahead), -1, MOST_AGENTS)
                .swapaxes(0, 1)
            )
            moves[windows.places.numpy()] = (x + 1j * y)[:, :, self.quadrant % x.shape[2], :agents]
        predicted = path[now, None] + moves
        xy = np.where(np.isnan(predicted)[..., None], np.nan, np.stack([predicted.real, predicted.imag], -1))
        dims = ("step", "ahead", "slot")
        return xr.Dataset(
            {"predicted": ((*dims, "xy"), xy), "error": (dims, abs(predicted - path[now[:, None] + ahead]))},
            {"step": now, "ahead": ahead, "xy": ["x", "y"]},
        )

    def _sight(self, path: np.ndarray) -> Sight:
        shape = (1, len(path), QUADRANTS)
        positions, visible = np.zeros((*shape, MOST_AGENTS), np.complex64), np.zeros((*shape, MOST_AGENTS), bool)
        objects = np.zeros((*shape, MOST_OBJECTS), np.complex64)
        visible[0, :, self.quadrant, : path.shape[1]] = ~np.isnan(path)
        positions[visible] = path[~np.isnan(path)]
        objects[0, : len(self.positions), self.quadrant, : self.objects.shape[-1]] = self.objects
        headings = np.full(shape[:2], FACING[self.quadrant], np.int8)
        return Sight(positions, visible, visible.astype(np.float32), objects, headings, np.zeros_like(headings))
