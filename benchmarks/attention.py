"""γ-Progress observers, against one agent with ``nn.LSTM`` and Stable-Baselines3's DQN."""

from benchmarks.plain import plain
from benchmarks.timing import SEED, row, seconds
from infantlib.attention.environment import RoomEnv
from infantlib.attention.studies import Population

SHORT_LIFE = 8000  # steps
PEER_ROOMS = ("reaching stochastic", "mimicry deterministic")


def _peer_seconds(behaviour: str, steps: int) -> float:
    chapter = plain("social-attention/attention")
    return seconds(
        lambda: chapter.plain_controller(chapter.PlainGammaProgress(RoomEnv(behaviour, steps)), SEED).learn(steps)
    )


def attention() -> list[dict]:
    study = Population(scale="standard", seed=SEED, signals=("gamma-progress",))
    study.replace(seeds=1, steps=800).run()  # loads the compiled kernels, once a process
    _peer_seconds(PEER_ROOMS[0], 800)
    rows, peer = [], "nn.LSTM and Stable-Baselines3's DQN"
    method = (
        "The peer ran two whole lives, before and after ours, and its time was multiplied. "
        "It too sends each window only to the group in view. Ours also validates; the peer does not."
    )
    for size in (study.replace(seeds=1, steps=SHORT_LIFE), study):
        runs = size.seeds * len(size.behaviours)
        before, ours = _peer_seconds(PEER_ROOMS[0], size.steps), seconds(size.run)
        after = _peer_seconds(PEER_ROOMS[1], size.steps)
        rows.append(
            row("attention", f"{runs} runs of {size.steps:,} steps", ours, method, peer, runs * (before + after) / 2)
        )
    return rows


JOBS = [attention]
