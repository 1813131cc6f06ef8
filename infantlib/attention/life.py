"""A life: look, feel curious, learn, and now and then be tested."""

import numpy as np
import xarray as xr

from infantlib.attention.controller import Controller
from infantlib.attention.looks import NEITHER
from infantlib.attention.mind import Mind
from infantlib.attention.observer import Observer
from infantlib.attention.room import DEGREES_A_NOTCH, GAZE, QUADRANTS, TURNS
from infantlib.attention.validation import Validation
from infantlib.attention.world import Heads, Stage
from infantlib.running.chunks import Chunk, Simulator
from infantlib.running.codes import flags


class Life:
    """A batch of observers in their rooms, from birth. It can be stopped after any step, and go on."""

    def __init__(self, chunk: Chunk[Observer]) -> None:
        self.chunk, self.settings = chunk, chunk.settings[0]
        s, rooms = self.settings, [each.room for each in chunk.settings]
        self.stage = Stage(rooms, s.steps, chunk.seed, chunk.identities)
        self.heads = Heads(rooms, s.steps, chunk.seed, chunk.identities)
        self.mind, self.validation = Mind(chunk), Validation(chunk, s.model, rooms)
        self.whims = chunk.streams("exploration")
        self.controller = Controller(
            [each.controller for each in chunk.settings],
            self.heads,
            self.mind.experience.observations,
            chunk.streams,
            chunk.device,
        )

    def advance(self, age: int) -> None:
        """Live on to an age, in steps."""
        s, heads, mind, controller = self.settings, self.heads, self.mind, self.controller
        for step in range(heads.steps + 1, age + 1):
            heads.turn(controller.choose() if s.is_curious else self.whims.integers(0, len(TURNS)))
            round_ends = step % s.learn_every == 0
            if round_ends or controller.sees_room:  # one that knows only its headings can be shown many steps at once
                self.show(step)
            if not round_ends:
                continue
            mind.appraise()
            for _ in range(mind.updates_due()):
                mind.learn()
                if s.is_curious:
                    controller.learn(mind.rewards)
            if step % s.validate_every == 0:
                self.validation.record(mind.model, step)

    def show(self, age: int) -> None:
        """Let the observers see the steps that they have turned through, up to an age."""
        unshown = slice(self.stage.steps, age)
        self.mind.experience.add(self.stage.show(self.heads.headings[:, unshown], self.heads.actions[:, unshown]))

    def story(self) -> xr.Dataset:
        """The runs so far."""
        return life_story(self.chunk, self.heads.headings[:, : self.heads.steps], self.mind, self.validation)


def live(chunk: Chunk[Observer]) -> xr.Dataset:
    """Run a batch of observers from birth to their last step."""
    life = Life(chunk)
    life.advance(life.settings.steps)
    return life.story()


def life_story(chunk: Chunk[Observer], headings: np.ndarray, mind: Mind, validation: Validation) -> xr.Dataset:
    """The runs: ``heading`` and ``gaze`` (a quadrant, or −1) at each step, and the losses at each ``age``.

    ``stimulus`` says what each quadrant held at birth. ``mean_reward`` is the raw reward since the last validation.
    """
    runs = validation.results(mind.model)
    stimuli = [[behaviour.stimulus for behaviour in each.room.behaviours] for each in chunk.settings]
    rewards = mind.raw_rewards[..., : runs.age.values[-1]].reshape(-1, len(chunk), runs.age.size, runs.age.values[0])
    broken = ~np.isfinite(mind.raw_rewards.sum(0))
    in_view = {NEITHER: "no_quadrant"} | {quadrant: f"quadrant_{quadrant}" for quadrant in range(QUADRANTS)}
    return runs.assign(
        diverged_at=("agent", np.where(broken.any(1), broken.argmax(1), -1)),
        heading=(("agent", "step"), headings, {"degrees_per_unit": DEGREES_A_NOTCH}),
        gaze=(("agent", "step"), GAZE[headings], flags(in_view)),
        stimulus=(("agent", "quadrant"), np.array(stimuli, object)),
        explore_steps=("agent", chunk.each(lambda each: each.controller.explore_steps, int)),
        mean_reward=(("agent", "age"), rewards.mean((0, 3))),
    ).assign_coords(step=np.arange(headings.shape[1]))


def chunk_size(observer: Observer) -> int:
    """Enough to hide Python's overhead, and at most about a gigabyte."""
    return int(np.clip(1.3e9 // working_bytes(observer), 1, 40))


def working_bytes(observer: Observer) -> float:
    weights = observer.model.groups * observer.model.network(observer.room).size
    return 850 * observer.steps + 80 * weights


LIFE = Simulator(live, Observer.shape, chunk_size, lambda observer: 2.1 * observer.steps + 2000, working_bytes)
"""Pass this to ``infantlib.running.runner.run`` with cohorts of observers."""
