"""What a search's scores depend on, as a few numbers: the settings, and the outcome of some very short lives.

Unlike a digest of the source, these survive a change that leaves the models alone, and another machine's rounding.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from infantbook.beyond import prediction, rooms, search
from infantbook.beyond.individuals import Individual
from infantlib.attention import measures
from infantlib.attention.behaviours import ANIMATE, Noise, Periodic, Static
from infantlib.attention.life import LIFE
from infantlib.attention.room import QUADRANTS, Room
from infantlib.running.chunks import Cohort
from infantlib.running.runner import run
from infantlib.settings import describe

TOLERANCE = 1e-4  # relative; rounding moves these numbers by less than a millionth
LIVES = 3  # in each room. Rounding can tip one choice of turn and so part one life, but hardly all three.
_BEHAVIOURS = (Static(), Periodic(), Noise(), *ANIMATE.values())


def fingerprint(learners: Sequence[Individual], seed: int) -> dict[str, Any]:
    """``settings`` by name, and under ``lives`` a few numbers for each life in each of some rooms."""
    observer = learners[0].life(800).settings
    shares, loss = np.sin(np.arange(8 * QUADRANTS) ** 2).reshape(8, -1), np.cos(np.arange(8))
    settings = {
        "observer": describe(observer),
        "behaviours": {each.name: describe(each) for each in _BEHAVIOURS},
        "mean traits": pd.DataFrame([dict(each.traits) for each in learners]).mean().to_dict(),
        "speeds": rooms.SPEEDS,
        "rooms a round": search.ROOMS_A_ROUND,
        "random share": search.RANDOM_SHARE,
        "final validations": measures.FINAL_VALIDATIONS,
        "score": prediction.explained(shares, pd.DataFrame({"animate_loss": loss, "behaviour": "any"})).mean(),
    }
    brief = observer.replace(steps=240, learn_from=40, validate_every=240)
    brief = brief.replace(controller=brief.controller.replace(explore_steps=200))
    cast: Any = (*_BEHAVIOURS, Static())  # three full rooms
    shown = [Room(behaviours=cast[i : i + QUADRANTS]) for i in range(0, len(cast), QUADRANTS)]
    runs = run(LIFE, [Cohort(brief.replace(room=room), LIVES) for room in shown], seed=seed, name="probing")
    numbers = [runs.animate_loss[:, -1], runs.mean_reward[:, -1], runs.heading.mean("step")]
    lives = np.stack(numbers, axis=-1).reshape(len(shown), LIVES, -1)
    return {"settings": dict(_flat(settings)), "lives": lives.tolist()}


def difference(stored: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    """The first thing that tells two fingerprints apart, in words."""
    for name, old in stored["settings"].items():
        new = now["settings"].get(name)
        if new != old and not (isinstance(old, float) and isinstance(new, float) and np.isclose(new, old, atol=0)):
            return f"{name} was {old} and is {new}"
    same_size = np.shape(now["lives"]) == np.shape(stored["lives"])
    if not (same_size and np.isclose(now["lives"], stored["lives"], rtol=TOLERANCE, atol=0).all(-1).any(-1).all()):
        return "a short trial life now goes differently"
    return None


def _flat(value: Any, place: str = "") -> Iterator[tuple[str, Any]]:
    """Nested data under dotted names. What a class is called changes no number."""
    if not isinstance(value, dict | list | tuple):
        yield place, value
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if key != "class":
            yield from _flat(item, f"{place}.{key}".removeprefix("."))
