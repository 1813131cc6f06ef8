"""The two pacifier learners, each beside a peer that runs one infant at a time."""

from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import gymnasium
import numpy as np
import torch

from benchmarks.plain import plain
from infantbook.pacifier.sweeps import SelfSupervisedGrid
from infantlib._batched.streams import generator
from infantlib.pacifier.baselines import make_sac
from infantlib.pacifier.experiment import Experiment
from infantlib.pacifier.infant import Infant
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.studies import Reinforcement, SelfSupervised

SEED = 100


def plain_session(infant: Infant, seed: int, identity: str) -> np.ndarray:
    """The chapters' self-supervised infant, with their mouth: the command, pressure and sound at each step."""
    mouth = plain("self-exploration/mouth").PlainMouth(infant.reading.gain == "text")
    session = plain("self-exploration/self-supervised").plain_session
    return np.array(session(infant, mouth.step, partial(generator, seed, identity)))


def _seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def _row(job: str, study: Experiment, peer: str, each: float, method: str) -> dict[str, Any]:
    infants = sum(cohort.size for cohort in study.cohorts())
    timing = {"seconds": _seconds(study.run), "peer": peer, "peer_seconds": each * infants}
    return {"job": job, "size": f"{infants:,} infants", **timing, "method": method}


def ssl() -> list[dict[str, Any]]:
    torch.set_num_threads(1)
    SelfSupervised(seed=SEED, infants=1, phase_steps=(1,)).run()  # loads the compiled optimiser, once a process
    study, grid = SelfSupervised(scale="standard", seed=SEED), SelfSupervisedGrid(scale="standard", seed=SEED)
    peers = [cohort.settings for cohort in study.cohorts()]
    plain_session(peers[0].replace(protocol=study.replace(phase_steps=1).protocol), SEED, "")  # loads torch.optim
    each = _seconds(lambda: [plain_session(infant, SEED, "") for infant in peers]) / len(peers)
    method = f"5,400 steps an infant. The peer ran {len(peers)} infants, and its time was multiplied."
    return [_row("ssl", size, "a plain PyTorch loop", each, method) for size in (study, grid)]


def sac() -> list[dict[str, Any]]:
    study = Reinforcement(scale="standard", seed=SEED)
    peer = study.replace(backend="sb3", infants=1, passes=1)
    peer.replace(phase_steps=20).run()  # loads Stable-Baselines3 and the compiled optimiser
    each = _seconds(peer.run) / 2
    steps = study.protocol.steps
    method = (
        "{:,} steps an infant, with the forward model. The peer ran 2 infants for {:,} steps, at {:.2f} ms a step, "
        "and its time was multiplied."
    )
    return [
        _row(
            "sac",
            size,
            "Stable-Baselines3's SAC",
            each * size.passes,
            method.format(steps * size.passes, steps, 1e3 * each / steps),
        )
        for size in (study, study.replace(infants=80, passes=1))
    ]


def pace(steps: int = 5400) -> float:
    """Milliseconds a step of Stable-Baselines3's SAC alone, at our settings: a yardstick for comparing machines."""
    model = make_sac(gymnasium.make("Pendulum-v1"), SAC(), SEED)
    model.learn(200)
    return 1e3 * _seconds(lambda: model.learn(steps, reset_num_timesteps=False)) / steps


JOBS = [ssl, sac]
