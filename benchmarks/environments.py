"""A step of each Gymnasium environment, beside a step of Gymnasium's own pendulum."""

import gymnasium

from benchmarks.timing import SEED, row, seconds
from infantlib.pacifier.infant import EMBODIED, Factors, Infant

_STEPS = 32_000
_SIZES = {
    "infantlib/Pacifier-v0": {
        f"a memory of {memory}": {"infant": Infant(factors=Factors(memory=memory, novelty=1), reading=EMBODIED)}
        for memory in (1, 100)
    },
    "infantlib/Room-v0": {
        f"episodes of {steps:,}": {"room": "peekaboo stochastic", "steps": steps} for steps in (200, _STEPS)
    },
}


def _stepping(name: str, **settings: object) -> float:
    env = gymnasium.make(name, **settings)
    env.action_space.seed(SEED)
    actions = [env.action_space.sample() for _ in range(_STEPS)]
    env.reset(seed=SEED)
    env.step(actions[0])  # loads the compiled parts

    def play() -> None:
        env.reset()
        for action in actions:
            if env.step(action)[3]:
                env.reset()

    return seconds(play)


def environments() -> list[dict]:
    peer, method = _stepping("Pendulum-v1"), "Random actions, with the resets."
    return [
        row(name.partition("/")[2], f"{_STEPS:,} steps, {size}", _stepping(name, **own), method, "Pendulum-v1", peer)
        for name, sizes in _SIZES.items()
        for size, own in sizes.items()
    ]


JOBS = [environments]
