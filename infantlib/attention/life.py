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


def live(chunk: Chunk[Observer]) -> xr.Dataset:
    """Run a batch of observers from birth to their last step."""
    s, rooms = chunk.settings[0], [each.room for each in chunk.settings]
    stage = Stage(rooms, s.steps, chunk.seed, chunk.identities)
    heads = Heads(rooms, s.steps, chunk.seed, chunk.identities)
    mind, validation, whims = Mind(chunk), Validation(chunk, s.model, rooms), chunk.streams("exploration")
    controller = Controller(
        [each.controller for each in chunk.settings], heads, mind.experience.observations, chunk.streams, chunk.device
    )
    for step in range(1, s.steps + 1):
        heads.turn(controller.choose() if s.is_curious else whims.integers(0, len(TURNS)))
        round_ends = step % s.learn_every == 0
        if round_ends or controller.sees_room:  # one that knows only its headings can be shown many steps at once
            unshown = slice(stage.steps, step)
            mind.experience.add(stage.show(heads.headings[:, unshown], heads.actions[:, unshown]))
        if not round_ends:
            continue
        mind.appraise()
        for _ in range(mind.updates_due()):
            mind.learn()
            if s.is_curious:
                controller.learn(mind.rewards)
        if step % s.validate_every == 0:
            validation.record(mind.model, step)
    return life_story(chunk, heads.headings, mind, validation)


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
