"""γ-Progress observers, against one agent with ``nn.LSTM`` and Stable-Baselines3's DQN."""

from time import process_time

from benchmarks.plain import plain
from infantlib.attention.environment import RoomEnv
from infantlib.attention.studies import Population

SEED = 100
SHORT_LIFE = 8000  # steps
PEER_ROOMS = ("reaching stochastic", "mimicry deterministic")


def _peer_seconds(behaviour: str, steps: int) -> float:
    chapter, start = plain("social-attention/attention"), process_time()
    chapter.plain_controller(chapter.PlainGammaProgress(RoomEnv(behaviour, steps)), SEED).learn(steps)
    return process_time() - start


def attention() -> list[dict]:
    study = Population(scale="standard", seed=SEED, signals=("gamma-progress",))
    study.replace(seeds=1, steps=800).run()  # loads the compiled kernels, once a process
    _peer_seconds(PEER_ROOMS[0], 800)
    rows = []
    for size in (study.replace(seeds=1, steps=SHORT_LIFE), study):
        before = _peer_seconds(PEER_ROOMS[0], size.steps)
        start = process_time()
        runs = size.run().sizes["agent"]
        seconds = process_time() - start
        after = _peer_seconds(PEER_ROOMS[1], size.steps)
        rows.append(
            {
                "job": "attention",
                "size": f"{runs} runs of {size.steps:,} steps",
                "seconds": seconds,
                "peer": "nn.LSTM and Stable-Baselines3's DQN",
                "peer_seconds": runs * (before + after) / 2,
                "method": "The peer ran two whole lives, before and after ours, and its time was multiplied. "
                "It too sends each window only to the group in view. Ours also validates; the peer does not.",
            }
        )
    return rows


JOBS = [attention]
