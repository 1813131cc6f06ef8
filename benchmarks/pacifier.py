"""The two pacifier learners, each beside a peer that runs one infant at a time, and SAC beside JAX too."""

import os
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np

from benchmarks.plain import plain
from benchmarks.timing import SEED, row, seconds
from infantbook.pacifier.sweeps import SelfSupervisedGrid
from infantlib._batched.streams import generator
from infantlib.pacifier.baselines import make_sac
from infantlib.pacifier.experiment import Experiment
from infantlib.pacifier.infant import Infant
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.studies import Reinforcement, SelfSupervised


def plain_session(infant: Infant, seed: int, identity: str) -> np.ndarray:
    """The chapters' self-supervised infant, with their mouth: the command, pressure and sound at each step."""
    mouth = plain("self-exploration/mouth").PlainMouth(infant.reading.gain == "text")
    session = plain("self-exploration/self-supervised").plain_session
    return np.array(session(infant, mouth.step, partial(generator, seed, identity)))


def _infants(study: Experiment) -> int:
    return sum(cohort.size for cohort in study.cohorts())


def ssl() -> list[dict]:
    SelfSupervised(seed=SEED, infants=1, phase_steps=(1,)).run()  # loads the compiled parts, once a process
    study, grid = SelfSupervised(scale="standard", seed=SEED), SelfSupervisedGrid(scale="standard", seed=SEED)
    peers = [cohort.settings for cohort in study.cohorts()]
    plain_session(peers[0].replace(protocol=study.replace(phase_steps=1).protocol), SEED, "")  # loads torch.optim
    each = seconds(lambda: [plain_session(infant, SEED, "") for infant in peers]) / len(peers)
    method = f"5,400 steps an infant. The peer ran {len(peers)} infants, and its time was multiplied."
    return [
        row("ssl", f"{count:,} infants", seconds(size.run), method, "a plain PyTorch loop", each * count)
        for size in (study, grid)
        for count in [_infants(size)]
    ]


def _jax_seconds_a_step(infants: int) -> float:
    """In a process of its own, which Linux holds to one core, since JAX's threads would cost it CPU time."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if sys.platform == "linux" else []
    command = [*pin, sys.executable, "-m", "benchmarks.jax_sac", str(infants)]
    return float(subprocess.check_output(command, env=os.environ | {"JAX_PLATFORMS": "cpu"}))


def sac() -> list[dict]:
    study, rows = Reinforcement(scale="standard", seed=SEED), []
    peer = study.replace(backend="sb3", infants=1, passes=1)
    for each in (study.replace(infants=1, passes=1), peer):
        each.replace(phase_steps=20).run()  # loads Stable-Baselines3 and the compiled parts
    one_at_a_time = seconds(peer.run) / _infants(peer) / study.protocol.steps
    method = (
        "With the forward model. Stable-Baselines3 ran 2 infants for 5,400 steps, and JAX ran all the infants for "
        "5,400 steps, before and after ours. Their times were multiplied."
    )
    for size in (study, study.replace(infants=80, passes=1)):
        infants, steps = _infants(size), size.passes * size.protocol.steps
        before, ours, after = _jax_seconds_a_step(infants), seconds(size.run), _jax_seconds_a_step(infants)
        for name, each in (("Stable-Baselines3's SAC", one_at_a_time), ("JAX", (before + after) / 2)):
            rows.append(row("sac", f"{infants} infants, {steps:,} steps", ours, method, name, each * infants * steps))
    return rows


def pace(steps: int = 5400) -> float:
    """Milliseconds a step of Stable-Baselines3's SAC alone, at our settings: a yardstick for comparing machines."""
    model = make_sac(gymnasium.make("Pendulum-v1"), SAC(), SEED)
    model.learn(200)
    return 1e3 * seconds(lambda: model.learn(steps, reset_num_timesteps=False)) / steps


JOBS = [ssl, sac]
