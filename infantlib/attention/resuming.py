"""A stretch of life, from birth or from a snapshot, in the form that the runner shares out and caches."""

import dataclasses
from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import Self

import numpy as np
import xarray as xr
from pydantic import PrivateAttr

from infantlib.attention import snapshots
from infantlib.attention.life import LIFE, Life
from infantlib.attention.looks import NEITHER, QUADRANTS, STIMULI
from infantlib.attention.observer import Observer
from infantlib.attention.room import ProlongedRoom, Room
from infantlib.attention.snapshots import Snapshot
from infantlib.attention.world import Stage
from infantlib.running.chunks import Chunk, Cohort, Simulator
from infantlib.running.codes import flags
from infantlib.settings import SettingError, Settings, setting


class Stretch(Settings):
    """One observer's life, up to an age."""

    observer: Observer = setting(..., "Its settings, with every room that it has been in or will be in.")
    age: int = setting(..., "The age at which it stops, in steps.", ge=1)
    origin: str = setting("birth", "The digest of the snapshot that it starts from, by which the cache knows it.")
    _start: Snapshot | None = PrivateAttr(None)

    @classmethod
    def after(cls, start: Snapshot, observer: Observer, age: int) -> Self:
        stretch = cls(observer=observer, age=age, origin=start.digest)
        stretch._start = start
        return stretch

    def shape(self) -> Hashable:
        return self.observer.shape(), self.age, self._start and self._start.age


def from_birth(cohorts: Sequence[Cohort[Observer]], age: int | None) -> list[Cohort[Stretch]]:
    """Cohorts that stop at an age, or else at the end of their lives."""
    stretches = []
    for cohort in cohorts:
        first, last = cohort.settings.validate_every, cohort.settings.steps
        if age is not None and not (isinstance(age, Integral) and first <= age <= last):
            raise SettingError(f"age = {age!r}. Allowed: a whole number of steps from {first} to {last}.")
        stretch = Stretch(observer=cohort.settings, age=age or last)
        stretches.append(Cohort(stretch, cohort.size, cohort.labels, cohort.family, cohort.first))
    return stretches


def replanned(observer: Observer, start: Snapshot, age: int, room: Room | None, seed: int, identity: str) -> Observer:
    """The settings of a life that has the same past, and goes on to ``age`` in ``room``."""
    whole = observer.room if room is None else observer.room.then(start.age, room)
    if observer.model.network(whole).size != observer.model.network(observer.room).size:
        raise SettingError("This room has a pair of agents, and these observers were born with no network for a pair.")
    if age <= observer.steps:
        return observer.replace(room=whole)

    def past(steps: int) -> np.ndarray:
        stage = Stage([whole], steps, seed, [identity])
        return stage.show(start.arrays["headings"][None]).observations()

    if not np.array_equal(past(observer.steps), past(age)):
        ends = (*getattr(whole, "earlier_ends", ()), observer.steps)
        whole = ProlongedRoom(behaviours=whole.behaviours, changes=whole.changes, cues=whole.cues, earlier_ends=ends)
    return observer.replace(room=whole, steps=age)


def go_on(chunk: Chunk[Stretch]) -> xr.Dataset:
    """The runs from birth to the end of the stretch."""
    life = _resumed(chunk)
    life.advance(chunk.settings[0].age)
    return _story(life)


def go_on_and_keep(chunk: Chunk[Stretch]) -> xr.Dataset:
    """The same, with each observer's settings and snapshot in the variable ``kept``."""
    life, age = _resumed(chunk), chunk.settings[0].age
    first = snapshots.take(life)[0]
    soon = min(age, life.settings.learn_from + life.settings.validate_every)
    for stop in (soon, age):  # a signal that cannot be kept is refused soon, not after a long life
        life.advance(stop)
        snapshots.check_restorable((taken := snapshots.take(life))[0], first)
    return _story(life).assign(kept=("agent", np.fromiter(zip(life.chunk.settings, taken, strict=True), object)))


def _resumed(chunk: Chunk[Stretch]) -> Life:
    life = Life(Chunk(tuple(each.observer for each in chunk.settings), chunk.identities, chunk.seed, chunk.device))
    if starts := [each._start for each in chunk.settings if each._start]:
        snapshots.restore(life, starts)
    return life


def _story(life: Life) -> xr.Dataset:
    """The runs, with the kind of stimulus that was ``watched`` at each step, since a quadrant's may have changed."""
    runs = life.story()
    gaze, watched = runs["gaze"].values, np.full(runs["gaze"].shape, NEITHER, np.int8)
    for i, quadrant in np.ndindex(len(gaze), QUADRANTS):
        for start, stop, behaviour, _ in life.chunk.settings[i].room.spells(quadrant, life.settings.steps):
            watched[i, start:stop][gaze[i, start:stop] == quadrant] = STIMULI.index(behaviour.stimulus)
    return runs.assign(watched=(("agent", "step"), watched, flags({NEITHER: "nothing"} | dict(enumerate(STIMULI)))))


def _snapshot_bytes(stretch: Stretch) -> float:
    observer = stretch.observer
    return 30 * observer.model.groups * observer.model.network(observer.room).size + 70 * stretch.age


VISIT = Simulator[Stretch](
    go_on,
    Stretch.shape,
    lambda stretch: LIFE.chunk_size(stretch.observer),
    lambda stretch: LIFE.result_bytes(stretch.observer) + stretch.age,
    lambda stretch: LIFE.working_bytes(stretch.observer) + _snapshot_bytes(stretch),
)
"""Gives runs alone."""
GROWTH = dataclasses.replace(
    VISIT, simulate=go_on_and_keep, result_bytes=lambda stretch: VISIT.result_bytes(stretch) + _snapshot_bytes(stretch)
)
"""Gives runs, and the observers too."""
