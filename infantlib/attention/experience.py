"""What observers have seen, kept as the world model reads it, and windows cut from it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from infantlib._batched.compiling import compiled, prefetch
from infantlib.attention.behaviours import MOST_AGENTS, MOST_OBJECTS
from infantlib.attention.room import OFFSET_DEGREES, QUADRANTS, TURNS
from infantlib.attention.world import OBSERVATION_SIZE, Sight

# One quadrant's features at one step. Whatever depends on an unseen agent is zero.
POSITION, VISIBLE, VELOCITY, HAS_VELOCITY, TO_OBJECTS, BEARING, TURN, FEATURES = 0, 4, 6, 10, 12, 18, 20, 21
VELOCITY_GAIN = 5  # brings a step of 0.2 to 1 [ours]
_BEARINGS = np.exp(1j * np.radians(OFFSET_DEGREES))
_TURN_INPUTS = TURNS / TURNS.max()
_CACHE_LINE = 16  # single-precision numbers


@dataclass(frozen=True)
class Windows:
    """Stretches of experience, each routed to the network of the group that it shows, and sorted by network.

    A window that shows nobody at its last input step is left out. "Slots" are the group's agents.
    """

    past: Tensor  # (windows, steps in, features)
    turns: Tensor  # (windows, steps out): the observer's own coming turns
    displacement: Tensor  # (windows, 2, steps out × slots): x and y, from the last seen position
    visible: Tensor  # (windows, steps out × slots)
    scored: Tensor  # (windows, steps out × slots): weights, zero for an agent unseen at the last input step
    counts: np.ndarray  # windows for each network
    places: Tensor  # each window's index in the flattened request
    shape: tuple[int, int]  # of the request: (observers, windows each)

    def unroute(self, values: Tensor) -> Tensor:
        """One value a window to ``(observers, windows each)``. Those left out give zero."""
        return values.new_zeros(self.shape[0] * self.shape[1]).index_add_(0, self.places, values).view(self.shape)


class Experience:
    """Every step so far. ``groups`` is 4 for a network a quadrant, or 1 for a joint network."""

    def __init__(self, observers: int, steps: int, groups: int, steps_in: int, steps_out: int, device: str) -> None:
        self.steps = 0
        self.steps_in, self.steps_out, self.length = steps_in, steps_out, steps_in + steps_out
        self.observations = np.zeros((observers, steps, OBSERVATION_SIZE), np.float32)
        # Blank steps come first, so that a window can end on any step.
        shape = (observers, groups, self.length - 1 + steps, QUADRANTS // groups)
        self._features = np.zeros((*shape, FEATURES), np.float32)
        self._scored = np.zeros((*shape, MOST_AGENTS), np.float32)
        self._device = device

    def add(self, sight: Sight) -> None:
        start, self.steps = self.steps, self.steps + sight.headings.shape[1]
        self.observations[:, start : self.steps] = sight.observations()
        seen = (sight.positions, sight.visible, sight.scored, sight.objects)
        felt = (_BEARINGS[sight.headings], _TURN_INPUTS[sight.actions])
        _encode(self._features, self._scored, self.length - 1 + start, *seen, *felt)

    def windows(self, ends: np.ndarray) -> Windows:
        """The windows that end on the given ``(observers, windows each)`` steps."""
        *arrays, counts, places = _cut(self._features, self._scored, ends, self.steps_in, self.steps_out)
        past, turns, displacement, visible, scored = (torch.from_numpy(array).to(self._device) for array in arrays)
        places = torch.from_numpy(places).to(self._device)
        return Windows(past, turns, displacement, visible, scored, counts, places, ends.shape)

    def latest(self, steps: int) -> np.ndarray:
        """The indices of the last ``steps`` steps, for each observer."""
        return np.tile(np.arange(self.steps - steps, self.steps), (len(self.observations), 1))


@compiled()
def _encode(
    features: np.ndarray,
    weights: np.ndarray,
    start: int,
    positions: np.ndarray,
    visible: np.ndarray,
    scored: np.ndarray,
    objects: np.ndarray,
    bearings: np.ndarray,
    turns: np.ndarray,
) -> None:
    for i, step, quadrant in np.ndindex(positions.shape[:3]):
        group, member = divmod(quadrant, features.shape[3])
        now, before = features[i, group, start + step, member], features[i, group, start + step - 1, member]
        bearing = bearings[i, step, quadrant]
        now[BEARING], now[BEARING + 1], now[TURN] = bearing.real, bearing.imag, turns[i, step]
        for agent in range(MOST_AGENTS):
            if visible[i, step, quadrant, agent]:
                point, x = positions[i, step, quadrant, agent], 2 * agent
                now[POSITION + x], now[POSITION + x + 1], now[VISIBLE + agent] = point.real, point.imag, 1
                weights[i, group, start + step, member, agent] = scored[i, step, quadrant, agent]
                if before[VISIBLE + agent]:
                    now[HAS_VELOCITY + agent] = 1
                    for axis in (x, x + 1):
                        now[VELOCITY + axis] = VELOCITY_GAIN * (now[POSITION + axis] - before[POSITION + axis])
        for thing in range(MOST_OBJECTS):
            if visible[i, step, quadrant, 0] and objects[i, step, quadrant, thing] != 0:
                gap = objects[i, step, quadrant, thing] - positions[i, step, quadrant, 0]
                now[TO_OBJECTS + 2 * thing], now[TO_OBJECTS + 2 * thing + 1] = gap.real, gap.imag


@compiled()
def _cut(features: np.ndarray, weights: np.ndarray, ends: np.ndarray, steps_in: int, steps_out: int) -> tuple:
    """Because of the blank steps, the window that ends on step ``t`` starts at index ``t``."""
    observers, groups, steps, members, _ = features.shape
    width, slots = members * FEATURES, members * MOST_AGENTS
    rows, row_weights = features.reshape(-1, width), weights.reshape(-1, slots)
    counts, total = np.zeros(observers * groups, np.int64), 0
    places, firsts = np.empty(groups * ends.size, np.int64), np.empty(groups * ends.size, np.int64)
    for network in range(observers * groups):
        i, own = network // groups, total
        for j in range(ends.shape[1]):
            prefetch(row_weights, (network * steps + ends[i, j] + steps_in - 1) * slots)
        for j in range(ends.shape[1]):
            first, shown = network * steps + ends[i, j], False
            for slot in range(slots):
                shown |= row_weights[first + steps_in - 1, slot] > 0
            places[total], firsts[total] = i * ends.shape[1] + j, first
            total += shown
        counts[network] = total - own
    past, turns = np.empty((total, steps_in, width), np.float32), np.empty((total, steps_out), np.float32)
    displacement = np.empty((total, 2, steps_out * slots), np.float32)
    visible, scored = np.empty((total, steps_out * slots), np.float32), np.empty((total, steps_out * slots), np.float32)
    for w in range(total):
        for k in range(0, (steps_in + steps_out) * width, _CACHE_LINE):  # windows lie far apart in a long life
            prefetch(rows, firsts[min(w + 2, total - 1)] * width + k)
        last, source, copy = firsts[w] + steps_in - 1, rows[firsts[w] :], past[w]
        for k in range(copy.size):
            copy.flat[k] = source.flat[k]
        for ahead in range(steps_out):
            turns[w, ahead] = rows[last + 1 + ahead, TURN]
            for slot in range(slots):
                member, agent = divmod(slot, MOST_AGENTS)
                out, then, x = ahead * slots + slot, last + 1 + ahead, member * FEATURES + POSITION + 2 * agent
                visible[w, out] = rows[then, member * FEATURES + VISIBLE + agent]
                scored[w, out] = row_weights[last, slot]
                for axis in range(2):
                    displacement[w, axis, out] = rows[then, x + axis] - rows[last, x + axis]
    return past, turns, displacement, visible, scored, counts, places[:total]
