"""What the other agents in the room do.

Coordinates are local to a quadrant, in [−1, 1]². Inside the compiled loops a point is a complex number.
The behaviours follow the sister paper; every number is ours.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from infantlib._batched.compiling import compiled
from infantlib.attention.looks import Stimulus
from infantlib.settings import Settings, setting

MOST_AGENTS, MOST_OBJECTS = 2, 3  # in one quadrant


@dataclass
class Script:
    """One quadrant's whole life."""

    positions: np.ndarray
    """``(steps, agents, 2)``, for one or two agents."""
    objects: np.ndarray | None = None
    """``(steps, objects, 2)``, for up to three objects."""
    memory: Any = None
    """Whatever :meth:`Behaviour.react` needs to keep."""
    exposed: np.ndarray = field(init=False)
    """``(steps, agents)``: false while an agent is hidden even from a direct look."""

    def __post_init__(self) -> None:
        self.exposed = np.ones(np.shape(self.positions)[:2], bool)


class Behaviour(Settings):
    """Base of all behaviours. A new one overrides :meth:`script`, and :meth:`react` if it responds to gaze."""

    stimulus: ClassVar[Stimulus] = "animate"
    scored: ClassVar[tuple[float, ...]] = (1.0,)
    """One weight for each of its agents: how much that agent counts in the prediction loss."""
    roles: ClassVar[tuple[str, str]] = ("first agent", "second agent")
    """What a drawing calls its agents, if it has two."""

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    def script(self, random: Generator, steps: int) -> Script:
        """Where everything will be at each step. All randomness must come from ``random``."""
        raise NotImplementedError

    def react(self, script: Script, start: int, watched: np.ndarray) -> None:
        """Rewrite the script's steps from ``start``, given a flag for each: is the observer looking?"""


class Static(Behaviour):
    """Never moves."""

    stimulus = "static"

    def script(self, random: Generator, steps: int) -> Script:
        return Script(_xy(np.full((steps, 1), 0.3 - 0.2j)))


class Periodic(Behaviour):
    """Shuttles between two points."""

    stimulus = "periodic"
    speed: float = setting(0.02, "Distance a step, in quadrant half-widths.", gt=0, le=1.6)

    def script(self, random: Generator, steps: int) -> Script:
        length = 1.6
        travelled = (random.integers(1000) + np.arange(steps)) * self.speed
        along = np.abs(travelled % (2 * length) - length) - length / 2
        return Script(_xy(along[:, None] * (0.8 + 0.6j)))


class Noise(Behaviour):
    """Takes a step of fixed length in a fresh random direction, staying inside the quadrant."""

    stimulus = "noise"
    speed: float = setting(0.6, "Distance a step, in quadrant half-widths.", ge=0, le=1)

    def script(self, random: Generator, steps: int) -> Script:
        return Script(_xy(_wander(random, steps, self.speed, 1.0)[:, None]))


class Animate(Behaviour):
    """Base of the four animate behaviours, each of which has a deterministic and a stochastic form."""

    stochastic: bool = setting(False, "Whether the behaviour has a random element.", "sister")
    speed: float = setting(0.2, "Distance a step, in quadrant half-widths.", gt=0, le=1)

    @property
    def name(self) -> str:
        return f"{super().name} {'stochastic' if self.stochastic else 'deterministic'}"


class Reaching(Animate):
    """Visits three objects in order, or in a random order. The objects move now and then."""

    move_every: int = setting(30, "Steps between moves of the objects.", ge=1)

    def script(self, random: Generator, steps: int) -> Script:
        layouts = random.uniform(-0.9, 0.9, (steps // self.move_every + 1, 3, 2)) @ [1, 1j]
        objects = layouts[np.arange(steps) // self.move_every]
        skips = random.integers(2, size=steps) * self.stochastic
        return Script(_xy(_reach(objects, skips, self.speed)[:, None]), _xy(objects))


class Chasing(Animate):
    """A runner flees a chaser. Near a wall it makes for the farthest of three escape spots, fixed or random."""

    scored = (0.5, 0.5)
    roles = ("runner", "chaser")
    restart_every: int = setting(60, "Steps between restarts from random places.", ge=1)

    def script(self, random: Generator, steps: int) -> Script:
        starts = random.uniform(-0.8, 0.8, (steps // self.restart_every + 1, 2, 2)) @ [1, 1j]
        spots = np.tile([-0.6 - 0.5j, 0.6 - 0.5j, 0.6j], (steps, 1))
        if self.stochastic:
            spots = random.uniform(-0.7, 0.7, (steps, 3, 2)) @ [1, 1j]
        return Script(_xy(_chase(starts, spots, self.restart_every, self.speed)))


class Peekaboo(Animate):
    """While watched, hides behind an object and peeks from one spot, or from one of three. Unwatched, comes out."""

    wait: int = setting(3, "Steps spent at each spot.", ge=1)

    def script(self, random: Generator, steps: int) -> Script:
        peeks = 1 + random.integers(3, size=steps) * self.stochastic
        spot_and_wait = np.zeros(2, np.int64)
        positions, objects = np.full((steps, 1), _IN_THE_OPEN), np.full((steps, 1), _SCREEN)
        return Script(_xy(positions), _xy(objects), (peeks, spot_and_wait))

    def react(self, script: Script, start: int, watched: np.ndarray) -> None:
        peeks, spot_and_wait = script.memory
        _peek(script.positions, script.exposed, start, watched, peeks, spot_and_wait, self.speed, self.wait)


class Mimicry(Animate):
    """An actor wanders in the left half. An imitator mirrors it in the right half after a delay, exactly or noisily."""

    scored = (0.0, 1.0)  # the actor is noise
    roles = ("actor", "imitator")
    speed: float = setting(0.4, "The actor's distance a step, in quadrant half-widths.", gt=0, le=0.5)
    delay: int = setting(4, "Steps by which the imitator lags.", ge=0, le=1_000_000)
    copy_noise: float = setting(0.05, "SD of the stochastic imitator's error, in quadrant half-widths.", ge=0)

    def script(self, random: Generator, steps: int) -> Script:
        actor = _wander(random, steps + self.delay, self.speed, 0.0)
        error = self.stochastic * random.normal(0, self.copy_noise, (steps, 2)) @ [1, 1j]
        return Script(_xy(np.stack([actor[self.delay :], error - actor[:steps].conj()], axis=1)))


ANIMATE: dict[str, Behaviour] = {
    behaviour.name: behaviour
    for kind in (Reaching, Chasing, Peekaboo, Mimicry)
    for behaviour in (kind(), kind(stochastic=True))
}
"""The eight animate behaviours, by name."""

_IN_THE_OPEN, _SCREEN = -0.7 - 0.6j, 0.3 + 0.2j
_SPOTS = _SCREEN + np.array([0.2j, 0.5 + 0.2j, -0.5 + 0.2j, 0.3 - 0.3j])  # the hiding place, then the peeking spots


def _xy(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], axis=-1)


@compiled()
def _toward(point: complex, target: complex, speed: float) -> complex:
    gap = target - point
    return target if abs(gap) <= speed else point + gap * speed / abs(gap)


@compiled()
def _wander(random: Generator, steps: int, speed: float, right_edge: float) -> np.ndarray:
    path = np.empty(steps, np.complex128)
    point = complex(random.uniform(-1, right_edge), random.uniform(-1, 1))
    t = 0
    while t < steps:
        step_to = point + speed * np.exp(2j * np.pi * random.random())
        if -1 <= step_to.real <= right_edge and abs(step_to.imag) <= 1:
            path[t] = point = step_to
            t += 1
    return path


@compiled()
def _reach(objects: np.ndarray, skips: np.ndarray, speed: float) -> np.ndarray:
    path = np.empty(len(objects), np.complex128)
    point, goal = 0j, 0
    for t in range(len(objects)):
        path[t] = point = _toward(point, objects[t, goal], speed)
        if point == objects[t, goal]:
            goal = (goal + 1 + skips[t]) % 3
    return path


@compiled()
def _chase(starts: np.ndarray, spots: np.ndarray, restart_every: int, speed: float) -> np.ndarray:
    paths = np.empty((len(spots), 2), np.complex128)
    runner, chaser, goal, escaping = 0j, 0j, 0j, False
    for t in range(len(spots)):
        if t % restart_every == 0:
            runner, chaser, escaping = starts[t // restart_every, 0], starts[t // restart_every, 1], False
        if not escaping and max(abs(runner.real), abs(runner.imag)) > 0.8:
            goal, escaping = spots[t, np.abs(spots[t] - chaser).argmax()], True
        if not escaping:
            away = runner - chaser if runner != chaser else 1 + 1j
            goal = runner + away / abs(away)
        moved, chaser = _toward(runner, goal, speed), _toward(chaser, runner, speed)
        escaping = escaping and moved != goal
        runner = complex(min(max(moved.real, -1), 1), min(max(moved.imag, -1), 1))
        paths[t, 0], paths[t, 1] = runner, chaser
    return paths


@compiled()
def _peek(
    positions: np.ndarray,
    exposed: np.ndarray,
    start: int,
    watched: np.ndarray,
    peeks: np.ndarray,
    spot_and_wait: np.ndarray,
    speed: float,
    wait: int,
) -> None:
    spot, waited = spot_and_wait[0], spot_and_wait[1]
    point = complex(positions[max(start - 1, 0), 0, 0], positions[max(start - 1, 0), 0, 1])
    for t in range(start, start + len(watched)):
        if watched[t - start]:
            point = _toward(point, _SPOTS[spot], speed)
            waited += point == _SPOTS[spot]
            if waited >= wait:
                spot, waited = 0 if spot else peeks[t], 0
        else:
            point, spot, waited = _toward(point, _IN_THE_OPEN, speed), 0, 0
        positions[t, 0, 0], positions[t, 0, 1] = point.real, point.imag
        exposed[t, 0] = abs(point - _SPOTS[0]) >= 0.05
    spot_and_wait[0], spot_and_wait[1] = spot, waited
