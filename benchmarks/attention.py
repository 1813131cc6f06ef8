"""γ-Progress observers, against one agent with ``nn.LSTM`` and Stable-Baselines3's DQN."""

from time import process_time

from benchmarks.plain_attention import PlainGammaProgress
from infantlib.attention.environment import RoomEnv
from infantlib.attention.sb3 import dqn
from infantlib.attention.studies import Population

SEED = 100
PEER_STEPS = 8000
PEER_ROOMS = ("reaching stochastic", "mimicry deterministic")


def _peer_seconds(study: Population, behaviour: str, steps: int) -> float:
    start = process_time()
    env = RoomEnv(behaviour, steps)
    dqn(PlainGammaProgress(env), study.observer("gamma-progress", env.room).replace(steps=steps), SEED).learn(steps)
    return process_time() - start


def attention() -> list[dict]:
    study = Population(scale="standard", seed=SEED, signals=("gamma-progress",))
    study.replace(seeds=1, steps=800).run()  # loads the compiled kernels, once a process
    _peer_seconds(study, PEER_ROOMS[0], 800)
    step = sum(_peer_seconds(study, room, PEER_STEPS) for room in PEER_ROOMS) / (PEER_STEPS * len(PEER_ROOMS))
    rows = []
    for size in (study.replace(seeds=1, steps=PEER_STEPS), study):
        start = process_time()
        runs = size.run().sizes["agent"]
        rows.append(
            {
                "job": "attention",
                "size": f"{runs} runs of {size.steps:,} steps",
                "seconds": process_time() - start,
                "peer": "nn.LSTM and Stable-Baselines3's DQN",
                "peer_seconds": step * runs * size.steps,
                "method": f"The peer ran {len(PEER_ROOMS)} lives of {PEER_STEPS:,} steps, and its time was multiplied. "
                "It too sends each window only to the group in view. Ours also validates; the peer does not.",
            }
        )
    return rows


JOBS = [attention]
