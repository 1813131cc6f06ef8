"""Observers that one can keep: save them, let them live on in any room, and ask what they expect of a scene."""

import os
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from infantlib.attention import archive, expectations
from infantlib.attention.measures import labels
from infantlib.attention.observer import Observer
from infantlib.attention.resuming import GROWTH, VISIT, Stretch, from_birth, replanned
from infantlib.attention.room import Room
from infantlib.attention.snapshots import Snapshot
from infantlib.running import runner
from infantlib.running.chunks import Cohort, Simulator
from infantlib.settings import SettingError, Settings, as_json


class Observers:
    """Observers of one age, from a study's ``grow()`` or from :func:`grow`. No method changes them.

    Choose some as from an array: ``observers[0]``, ``observers[:4]``, or ``observers[mask]``.
    """

    history: xr.Dataset
    """Their runs, from birth until now."""
    settings: tuple[Observer, ...]
    """Each one's settings. Its ``room`` covers its whole life, with any moves as changes."""
    scheduler: str | None
    """The address of the Dask scheduler that they live on, if any. It is not saved."""

    def __init__(
        self,
        history: xr.Dataset,
        settings: Sequence[Observer],
        snapshots: Sequence[Snapshot],
        scheduler: str | None = None,
    ) -> None:
        self.settings, self._snapshots, self.scheduler = tuple(settings), tuple(snapshots), scheduler
        self.history = _described(history, settings)

    @classmethod
    def raised(cls, runs: xr.Dataset, scheduler: str | None = None) -> Self:
        """From what the simulator ``GROWTH`` returns."""
        settings, snapshots = zip(*runs["kept"].values, strict=True)
        return cls(runs.drop_vars("kept"), settings, snapshots, scheduler)

    @property
    def age(self) -> int:
        """The steps that they have lived."""
        return self._snapshots[0].age

    def __len__(self) -> int:
        return len(self.settings)

    def __repr__(self) -> str:
        return f"<Observers: {len(self)}, aged {self.age:,} steps>"

    def __getitem__(self, chosen: Any) -> Self:
        places = np.atleast_1d(np.arange(len(self))[chosen])
        if not places.size:
            raise SettingError(f"That chooses none of the {len(self)} observers. Allowed: at least one.")
        settings, snapshots = ([each[place] for place in places] for each in (self.settings, self._snapshots))
        return type(self)(self.history.isel(agent=places), settings, snapshots, self.scheduler)

    def run(self, steps: int, room: Room | Sequence[Room] | None = None) -> xr.Dataset:
        """Their runs from birth, after ``steps`` more in their own rooms, in ``room``, or in one room for each.

        The steps of a room's changes and cues count from now.
        """
        return self._go_on(VISIT, steps, room)

    def grow(self, steps: int, room: Room | Sequence[Room] | None = None) -> Self:
        """Like :meth:`run`, but it returns the older observers themselves."""
        return self.raised(self._go_on(GROWTH, steps, room), self.scheduler)

    def predict(self, positions: ArrayLike, objects: ArrayLike | None = None, *, quadrant: int = 3) -> xr.Dataset:
        """What each observer expects of a scene that it stares at. It learns nothing from it.

        ``positions`` is ``(steps, 2)``, or ``(steps, agents, 2)`` for up to two agents, and NaN while one is hidden.
        ``objects`` is ``(objects, 2)`` or ``(steps, objects, 2)``, for up to three. Both lie in [−1, 1]².
        At each ``step``, the result has the position ``predicted`` for some steps ``ahead``, and its ``error``.
        """
        scene = expectations.Exhibit.checked(positions, objects, quadrant)
        each = [scene.expected_by(*observer) for observer in zip(self.settings, self._snapshots, strict=True)]
        who = {name: ("agent", column.to_numpy()) for name, column in labels(self.history).items()}
        return xr.concat(each, "agent", join="outer").assign_coords(who)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write them to one file. A file already there is replaced only if it holds observers."""
        archive.write(Path(path).expanduser(), self.history, self.settings, self._snapshots)

    @classmethod
    def load(cls, path: str | os.PathLike[str], own: Sequence[type[Settings]] = (), *, device: str = "cpu") -> Self:
        """Read what :meth:`save` wrote. A file holds no code, so give any classes of your ``own``."""
        runner.check_device(device)
        history, settings, snapshots = archive.read(Path(path).expanduser(), own)
        return cls(history.assign_attrs(device=device), settings, snapshots)

    def _go_on(self, simulator: Simulator[Stretch], steps: int, room: Room | Sequence[Room] | None) -> xr.Dataset:
        if not isinstance(steps, Integral) or steps < 1:
            raise SettingError(f"steps = {steps!r}. Allowed: a whole number, at least 1.")
        rooms: Sequence[Room | None] = room if isinstance(room, Sequence) else [room] * len(self)
        if len(rooms) != len(self) or not all(isinstance(each, Room | None) for each in rooms):
            raise SettingError(f"room is not a Room. Allowed: one Room, or a list of {len(self)}.")
        made, age = self.history.attrs, self.age + int(steps)
        names = labels(self.history).drop(columns=["agent", "replicate"])
        cohorts = []
        for i, identity in enumerate(self.history["identity"].values):
            observer = replanned(self.settings[i], self._snapshots[i], age, rooms[i], made["seed"], identity)
            family, _, replicate = identity.rpartition("/")
            stretch = Stretch.after(self._snapshots[i], observer, age)
            cohorts.append(Cohort(stretch, 1, {name: names.at[i, name] for name in names}, family, int(replicate)))
        runs = runner.run(simulator, cohorts, seed=made["seed"], device=made["device"], scheduler=self.scheduler)
        return _described(runs.assign_attrs(made | runs.attrs), [cohort.settings.observer for cohort in cohorts])


def grow(
    cohorts: Sequence[Cohort[Observer]],
    age: int | None = None,
    *,
    seed: int = 0,
    device: str = "cpu",
    scheduler: str | None = None,
) -> Observers:
    """Cohorts of your own, kept at the end of their lives or at an earlier ``age``, in steps."""
    runs = runner.run(GROWTH, from_birth(cohorts, age), seed=seed, device=device, scheduler=scheduler)
    return Observers.raised(runs, scheduler)


def _described(runs: xr.Dataset, settings: Sequence[Observer]) -> xr.Dataset:
    """Runs numbered from 0, whose ``settings`` are their observers', as in any other runs."""
    described = np.array([as_json(each) for each in settings], object)
    return runs.assign_coords(agent=np.arange(len(settings)), settings=("agent", described))
