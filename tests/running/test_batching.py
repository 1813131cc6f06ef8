"""Agents share a batch only as far as their own classes say that they can."""

import numpy as np
import pytest
from pydantic import create_model

from infantlib.attention.behaviours import Behaviour, Script
from infantlib.attention.controller import ControllerSettings
from infantlib.attention.life import LIFE
from infantlib.attention.observer import Observer
from infantlib.attention.room import Room
from infantlib.attention.signals import SIGNALS
from infantlib.attention.world import Stage
from infantlib.attention.world_model import ModelSettings
from infantlib.pacifier.combined import Blend
from infantlib.pacifier.infant import Factors, Infant, Reading
from infantlib.pacifier.life import LAST_PASS
from infantlib.pacifier.protocol import Protocol
from infantlib.pacifier.ssl import SSL
from infantlib.running.chunks import Cohort
from infantlib.running.jobs import plan
from infantlib.running.runner import run

BRIEF = Infant(protocol=Protocol.of(steps=5), factors={"motor_noise": 0})


class Steady(SSL):
    level: float = 0.0

    def start(self, chunk):
        return self

    def act(self, memory):
        return np.full(len(memory), self.level)

    def learn(self, outcome):
        pass


def batches(simulator, *settings):
    return plan(simulator, [Cohort(each, 1) for each in settings], 0, "cpu")


def commands(*learners):
    return run(LAST_PASS, [Cohort(BRIEF.replace(learner=each), 2) for each in learners]).command.mean("step").values


def test_each_cohort_keeps_its_own_value_of_an_added_field():
    assert commands(Steady(level=0.25), Steady(level=0.75)).tolist() == [0.25, 0.25, 0.75, 0.75]


def test_a_blend_runs_each_cohorts_own_half():
    assert commands(*(Blend(share=1, ssl=Steady(level=x)) for x in (0.25, 0.75))).tolist() == [0.25, 0.25, 0.75, 0.75]
    assert len(batches(LAST_PASS, *(Infant(learner=Blend(ssl={"rate": x})) for x in (0.1, 0.2)))) == 2


@pytest.mark.parametrize(
    ("simulator", "holding", "base", "field"),
    [
        (LAST_PASS, lambda part: Infant(learner=part), SSL, "rate"),
        (LAST_PASS, lambda part: Infant(factors=part), Factors, "novelty"),
        (LAST_PASS, lambda part: Infant(reading=part), Reading, "linger"),
        (LIFE, lambda part: Observer(model=part), ModelSettings, "learning_rate"),
        (LIFE, lambda part: Observer(controller=part), ControllerSettings, "explore_steps"),
        *((LIFE, lambda part: Observer(signals=[part]), type(signal), "weight") for signal in SIGNALS.values()),
    ],
)
def test_a_subclass_does_not_inherit_a_promise(simulator, holding, base, field):
    def count(kind, name):
        return len(batches(simulator, *(holding(kind(**{name: value})) for value in (1, 2))))

    silent = create_model("Silent", __base__=base, added=(int, 0))

    class Promising(silent):
        per_agent = ("added",)

    assert [count(base, field), count(silent, field), count(silent, "added")] == [1, 2, 2]
    assert [count(Promising, "added"), count(Promising, field)] == [1, 2]


def test_a_namesake_of_a_library_class_shares_neither_its_batch_nor_its_cache():
    namesake = create_model("SSL", __base__=SSL, __module__=SSL.__module__)
    ours, other = batches(LAST_PASS, Infant(learner=SSL()), Infant(learner=namesake()))
    assert ours.key
    assert other.key is None


def test_a_field_that_cannot_be_hashed_keeps_cohorts_apart():
    listed = create_model("Listed", __base__=SSL, levels=(list[float], []))
    assert len(batches(LAST_PASS, *(Infant(learner=listed(levels=[x])) for x in (1, 2)))) == 2


def test_each_room_of_a_batch_has_its_own_behaviour():
    class Still(Behaviour):
        at: float

        def script(self, random, steps):
            return Script(np.full((steps, 1, 2), self.at))

    stage = Stage([Room.mixture(Still(at=x)) for x in (0.25, 0.5)], 1, 0, ["a", "b"])
    assert stage.positions[:, 0, 3, 0].real.tolist() == [0.25, 0.5]
