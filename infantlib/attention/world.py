"""The room's rules, for a batch of observers: turning heads, and what each one then sees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infantlib._batched.streams import Streams, generator
from infantlib.attention.behaviours import MOST_AGENTS, MOST_OBJECTS, Behaviour, Script
from infantlib.attention.room import HEADING_DEGREES, HEADINGS, IN_VIEW, QUADRANTS, TOWARD, TURNS, Room
from infantlib.settings import SettingError

COMPASS = np.stack([np.cos(np.radians(HEADING_DEGREES)), np.sin(np.radians(HEADING_DEGREES))], 1).astype(np.float32)
"""The cosine and sine of each heading."""
OBSERVATION_SIZE = QUADRANTS * (3 * MOST_AGENTS + 2 * MOST_OBJECTS) + 2


@dataclass(frozen=True)
class Sight:
    """All that observers get over some steps. Axes: observer, step, quadrant, then agent or object. Unseen is zero."""

    positions: np.ndarray  # complex
    visible: np.ndarray
    scored: np.ndarray  # a visible agent's weight in the loss
    objects: np.ndarray  # complex; always known, and zero where there is none
    headings: np.ndarray
    actions: np.ndarray  # that led to these headings

    def observations(self) -> np.ndarray:
        """``(observers, steps, OBSERVATION_SIZE)``: positions, visibility flags, objects, and the heading."""
        parts = (self.positions.view(np.float32), self.visible, self.objects.view(np.float32), COMPASS[self.headings])
        return np.concatenate([part.reshape(*self.headings.shape, -1) for part in parts], -1, dtype=np.float32)


class Heads:
    """Each observer's heading and action at every step so far."""

    def __init__(self, rooms: Sequence[Room], steps: int, seed: int, identities: Sequence[str]) -> None:
        self.now = Streams(seed, identities, "first heading").integers(0, HEADINGS)
        self.headings, self.actions = np.zeros((2, len(rooms), steps), np.int8)
        self.steps = 0
        self._cued: np.ndarray | None = None
        if any(room.cues for room in rooms):
            self._cued = np.full((steps, len(rooms)), -1, np.int8)
            for i, room in enumerate(rooms):
                for number, cue in enumerate(room.cues):
                    acts = generator(seed, identities[i], f"cue {number}").random(steps) < cue.chance
                    self._cued[cue.start : cue.stop, i][acts[cue.start : cue.stop]] = cue.quadrant

    def turn(self, actions: np.ndarray) -> None:
        """Take one step."""
        if self._cued is not None:
            cued = self._cued[self.steps]
            actions = np.where(cued >= 0, TOWARD[self.now, cued], actions)
        self.now = (self.now + TURNS[actions]) % HEADINGS
        self.headings[:, self.steps], self.actions[:, self.steps] = self.now, actions
        self.steps += 1


class Stage:
    """Where everything really is. Learners get only the :class:`Sight` that :meth:`show` returns."""

    def __init__(
        self, rooms: Sequence[Room], steps: int, seed: int, identities: Sequence[str], purpose: str = "life"
    ) -> None:
        shape = (len(rooms), steps, QUADRANTS)
        self.positions = np.zeros((*shape, MOST_AGENTS), np.complex64)
        self.exposed = np.zeros((*shape, MOST_AGENTS), bool)
        self.objects = np.zeros((*shape, MOST_OBJECTS), np.complex64)
        self._scored = np.zeros((*shape, MOST_AGENTS), np.float32)
        self._reactive: list[tuple[int, int, int, int, Behaviour, Script]] = []
        self.steps = 0
        for i, room in enumerate(rooms):
            for quadrant in range(QUADRANTS):
                for start, stop, behaviour, length in room.spells(quadrant, steps):
                    # Each script covers the whole life from the same draws, so a change leaves earlier steps alone.
                    script = behaviour.script(generator(seed, identities[i], f"{purpose} {quadrant}"), length)
                    _check(behaviour, script, length)
                    self._place(i, quadrant, slice(start, stop), script)
                    self._scored[i, start:stop, quadrant, : len(behaviour.scored)] = behaviour.scored
                    if type(behaviour).react is not Behaviour.react:
                        self._reactive.append((i, quadrant, start, stop, behaviour, script))

    def show(self, headings: np.ndarray, actions: np.ndarray | None = None, *, everything: bool = False) -> Sight:
        """Play the next steps to observers with these ``(observers, steps)`` headings.

        With ``everything``, all four quadrants are in view at once, as in a recording made for offline training.
        """
        first, self.steps = self.steps, self.steps + headings.shape[1]
        in_view = IN_VIEW[headings] | everything
        for i, quadrant, start, stop, behaviour, script in self._reactive:
            start, stop = max(start, first), min(stop, self.steps)
            if start < stop:
                behaviour.react(script, start, in_view[i, start - first : stop - first, quadrant])
                self._place(i, quadrant, slice(start, stop), script)
        return self._sight(slice(first, self.steps), in_view, headings, actions)

    def glance(self, headings: np.ndarray) -> Sight:
        """What observers with these headings see before the first step."""
        return self._sight(slice(0, 1), IN_VIEW[headings[:, None]], headings[:, None], None)

    def _sight(self, now: slice, in_view: np.ndarray, headings: np.ndarray, actions: np.ndarray | None) -> Sight:
        visible = self.exposed[:, now] & in_view[..., None]
        return Sight(
            positions=np.where(visible, self.positions[:, now], 0),
            visible=visible,
            scored=self._scored[:, now] * visible,
            objects=self.objects[:, now].copy(),
            headings=headings,
            actions=np.zeros_like(headings) if actions is None else actions,
        )

    def _place(self, i: int, quadrant: int, steps: slice, script: Script) -> None:
        self.exposed[i, steps, quadrant, : script.positions.shape[1]] = script.exposed[steps]
        for points, xy in ((self.positions, script.positions), (self.objects, script.objects)):
            if xy is not None:
                points[i, steps, quadrant, : xy.shape[1], None].view(np.float32)[:] = xy[steps]


def _check(behaviour: Behaviour, script: Script, steps: int) -> None:
    expected = (steps, len(behaviour.scored), 2)
    if np.shape(script.positions) != expected or expected[1] > MOST_AGENTS:
        raise SettingError(
            f"{behaviour.name}: positions have shape {np.shape(script.positions)}. Allowed: {expected}, "
            f"with one weight in `scored` for each of at most {MOST_AGENTS} agents."
        )
    if script.objects is not None and np.shape(script.objects) not in [(steps, n + 1, 2) for n in range(MOST_OBJECTS)]:
        raise SettingError(
            f"{behaviour.name}: objects have shape {np.shape(script.objects)}. "
            f"Allowed: ({steps}, 1 to {MOST_OBJECTS}, 2)."
        )
