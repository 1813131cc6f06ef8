"""Changes to our own settings, one at a time, to see how much the result leans on each."""

from collections.abc import Callable
from typing import Any

from infantlib.attention.behaviours import Behaviour, Chasing, Noise, Periodic, Reaching
from infantlib.attention.observer import Observer

Variant = Callable[[Observer], Observer]


def _model(**changes: Any) -> Variant:
    return lambda observer: observer.replace(model=observer.model.replace(**changes))


def _controller(**changes: Any) -> Variant:
    return lambda observer: observer.replace(controller=observer.controller.replace(**changes))


def _signal(**changes: Any) -> Variant:
    return lambda observer: observer.replace(signals=(observer.signals[0].replace(**changes),))


def _behaviours(changes: dict[type[Behaviour], dict[str, Any]]) -> Variant:
    def vary(observer: Observer) -> Observer:
        behaviours = [each.replace(**changes.get(type(each), {})) for each in observer.room.behaviours]
        return observer.replace(room=observer.room.replace(behaviours=behaviours))

    return vary


SHARED: dict[str, Variant] = {
    "periodic speed 0.08": _behaviours({Periodic: {"speed": 0.08}}),
    "controller sees everything": _controller(senses="everything"),
    "explores for 3000 steps": _controller(explore_steps=3000),
    "head of 32 units": _model(head=32),
    "model rate 0.008": _model(learning_rate=8e-3),
    "flag weight 1": _model(flag_weight=1),
}
"""Tried with every signal."""

OWN: dict[str, dict[str, Variant]] = {
    "gamma-progress": {"reset after 100 updates": _signal(reset_after=100)},
    "delta-progress": {"lag of 30 updates": _signal(delta=30)},
    "rnd": {"novelty rate 0.0002": _signal(learning_rate=2e-4)},
    "disagreement": {"two models": _signal(models=2)},
}
"""One change to each signal's own setting. Adversarial has none."""

FURTHER: dict[str, Variant] = {
    "noise speed 0.3": _behaviours({Noise: {"speed": 0.3}}),
    "no moves or restarts": _behaviours({Reaching: {"move_every": 10**6}, Chasing: {"restart_every": 10**6}}),
    "LSTM of 8 units": _model(hidden=8),
    "model batch 12": _model(batch=12),
    "reads 3 steps": _model(steps_in=3),
    "predicts 2 steps": _model(steps_out=2),
    "output scale 1": _model(output_scale=1),
    "learns every 16 steps": lambda observer: observer.replace(learn_every=16),
    "controller rate 0.0003": _controller(learning_rate=3e-4),
    "controller of 8 units": _controller(widths=(8,)),
    "discount 0.99": _controller(discount=0.99),
    "one-step returns": _controller(horizon=1),
    "target pull 0.01": _controller(target_pull=0.01),
    "replays 12000 steps": _controller(replay_steps=12_000),
}
"""Tried with γ-Progress alone. They show what its result depends on, and take no part in the comparison."""

NAMES = (*SHARED, *(name for own in OWN.values() for name in own), *FURTHER)


def variants_of(signal: str) -> dict[str, Variant]:
    return SHARED | OWN.get(signal, {}) | (FURTHER if signal == "gamma-progress" else {})
