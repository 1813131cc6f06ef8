"""The room as data: who is in each quadrant, what changes when, and the geometry of looking."""

from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import model_validator

from infantlib.attention.behaviours import Behaviour, Noise, Periodic, Static
from infantlib.attention.looks import NEITHER, QUADRANTS
from infantlib.settings import Settings, setting

DEGREES_A_NOTCH = 12  # [sister]
HEADINGS = 360 // DEGREES_A_NOTCH
TURNS = np.array([0, 1, -1, 2, -2, 4, -4, 8, -8])  # notches, for each action [sister]
VIEW_DEGREES = 30  # either side of a quadrant's centre; fitted to the paper's Random curve [ours]
CENTRE_DEGREES = 45 + 90 * np.arange(QUADRANTS)

HEADING_DEGREES = DEGREES_A_NOTCH * np.arange(HEADINGS)
OFFSET_DEGREES = (HEADING_DEGREES[:, None] - CENTRE_DEGREES + 180) % 360 - 180
"""``(headings, quadrants)``: how far the gaze is from each quadrant's centre."""
IN_VIEW = np.abs(OFFSET_DEGREES) <= VIEW_DEGREES
CHANCE = float(IN_VIEW[:, 0].mean())
"""The share of steps that a random gaze spends on each quadrant."""
GAZE = np.where(IN_VIEW.any(1), IN_VIEW.argmax(1), NEITHER).astype(np.int8)
"""The quadrant in view at each heading."""
FACING = np.abs(OFFSET_DEGREES).argmin(0)
"""The heading nearest each quadrant's centre."""
TOWARD = np.abs(OFFSET_DEGREES[(np.arange(HEADINGS)[:, None] + TURNS) % HEADINGS]).argmin(1)
"""``(headings, quadrants)``: the action that ends nearest each quadrant's centre."""


class Change(Settings):
    """From one step on, a quadrant holds another behaviour."""

    step: int = setting(..., "The first step of the new behaviour.", ge=0)
    quadrant: int = setting(..., "The quadrant that changes.", ge=0, lt=QUADRANTS)
    behaviour: Behaviour = setting(..., "What the quadrant then holds.")


class Cue(Settings):
    """For a while, something turns the observer's head toward a quadrant, in place of the turn that it chose."""

    start: int = setting(..., "The first step of the cue.", ge=0)
    stop: int = setting(..., "The first step without it.", ge=0)
    quadrant: int = setting(..., "Where it turns the head.", ge=0, lt=QUADRANTS)
    chance: float = setting(0.5, "Probability that it acts at each step.", ge=0, le=1)


class Room(Settings):
    """Four behaviours, anticlockwise from the quadrant centred at 45°, and a schedule of changes and cues."""

    behaviours: tuple[Behaviour, Behaviour, Behaviour, Behaviour] = setting(..., "One for each quadrant.", "sister")
    changes: tuple[Change, ...] = setting((), "Later replacements of a behaviour.")
    cues: tuple[Cue, ...] = setting((), "Spells in which the head is turned for the observer.")

    @classmethod
    def mixture(cls, animate: Behaviour) -> Self:
        """Static, periodic, noise and one animate behaviour [sister]."""
        return cls(behaviours=(Static(), Periodic(), Noise(), animate))

    @classmethod
    def noisy(cls, animate: Behaviour) -> Self:
        """Three noise agents and one animate behaviour [sister]."""
        return cls(behaviours=(Noise(), Noise(), Noise(), animate))

    def schedule(self, quadrant: int) -> list[tuple[int, Behaviour]]:
        """A quadrant's behaviours, each with its first step, in order."""
        changes = [(change.step, change.behaviour) for change in self.changes if change.quadrant == quadrant]
        return sorted([(0, self.behaviours[quadrant]), *changes], key=lambda entry: entry[0])

    def spells(self, quadrant: int, steps: int) -> list[tuple[int, int, Behaviour, int]]:
        """A quadrant over a life: each behaviour's first step and stop, the behaviour, and its script's length."""
        schedule = self.schedule(quadrant)
        stops = [start for start, _ in schedule[1:]] + [steps]
        return [(start, stop, behaviour, steps) for (start, behaviour), stop in zip(schedule, stops, strict=True)]

    def then(self, step: int, other: Room) -> Self:
        """This room until a step, and from there the other, whose changes and cues count from that step."""
        changes = [change for change in self.changes if change.step < step]
        for quadrant, (before, after) in enumerate(zip(self.at(step - 1), other.behaviours, strict=True)):
            if after != before:  # one that stays goes on undisturbed
                changes.append(Change(step=step, quadrant=quadrant, behaviour=after))
        changes += [change.replace(step=step + change.step) for change in other.changes]
        cues = [cue.replace(stop=min(cue.stop, step)) for cue in self.cues]  # a cue's draws depend on its place
        cues += [cue.replace(start=step + cue.start, stop=step + cue.stop) for cue in other.cues]
        return self.replace(changes=changes, cues=cues)

    def at(self, step: int) -> list[Behaviour]:
        """What each quadrant holds at one step."""
        return [[each for start, each in self.schedule(q) if start <= step][-1] for q in range(QUADRANTS)]

    def final(self) -> Room:
        """The room once every change has happened. Learners are validated in it."""
        return self.replace(behaviours=[self.schedule(q)[-1][1] for q in range(QUADRANTS)], changes=(), cues=())

    @model_validator(mode="after")
    def _has_someone_to_learn_about(self) -> Self:
        if all(self.schedule(quadrant)[-1][1].stimulus != "animate" for quadrant in range(QUADRANTS)):
            raise ValueError("The room must end with an animate behaviour in it, since that is what is scored.")
        return self


class ProlongedRoom(Room):
    """The room of a life that has outlasted its plan. Its past is scripted as it was for the shorter life."""

    earlier_ends: tuple[int, ...] = setting(..., "The steps at which the life was once to end, in order.")

    def spells(self, quadrant: int, steps: int) -> list[tuple[int, int, Behaviour, int]]:
        return [
            (max(start, begin), min(stop, end), behaviour, end)
            for start, stop, behaviour, _ in super().spells(quadrant, steps)
            for begin, end in pairwise([0, *self.earlier_ends, steps])
            if max(start, begin) < min(stop, end)
        ]

    def final(self) -> Room:
        return Room(behaviours=super().final().behaviours)
