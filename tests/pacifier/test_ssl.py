import json
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp, mannwhitneyu

import infantlib
from benchmarks.pacifier import plain_session
from infantlib.pacifier.infant import AGES, RELEASED, TEXT, Factors, Infant
from infantlib.pacifier.life import SIGNALS, last_pass
from infantlib.pacifier.protocol import ORDERS, Protocol
from infantlib.pacifier.ssl import SSL
from infantlib.pacifier.studies import SelfSupervised
from infantlib.pacifier.world import World
from infantlib.running.chunks import Chunk

DATA = Path(__file__).parents[2] / "data"


@pytest.mark.parametrize("first", ORDERS)
@pytest.mark.parametrize("age", AGES)
def test_the_learner_gives_the_released_commands(age, first):
    stem = DATA / "released-traces" / f"{age}-{first}-first"
    start, trace = json.loads(Path(f"{stem}.json").read_text()), pd.read_csv(f"{stem}.csv.gz")
    infant = Infant(factors=AGES[age], protocol=Protocol().starting_with(first), learner=SSL())
    chunk = Chunk((infant,), ("",))
    world, minds = World(chunk), infant.learner.start(chunk)
    world.memory[0] = start["memory"]
    for name in ("motor", "predictor"):
        network, hidden, output = getattr(minds, name), start[f"{name}_hidden"], start[f"{name}_output"]
        network.first[0], network.first_bias[0] = np.transpose(hidden["weight"]), hidden["bias"]
        network.second[:], network.second_bias[:] = output["weight"], output["bias"]
    draws = iter(np.stack([(trace["motor_noise"] / 0.05 + 1) / 2, trace["tone"].fillna(0), 0 * trace.index], axis=1))
    world._noise = SimpleNamespace(uniform=lambda _: next(draws)[None])
    commands, targets = [], []
    for target in trace["prediction_target"]:
        outcome = world.step(minds.act(world.memory))
        minds.learn(outcome._replace(target=np.array([target])))
        commands.append(outcome.command.item())
        targets.append(outcome.target.item())
    np.testing.assert_allclose(commands, trace["command"], rtol=0, atol=1e-5)
    # Our mouth has other noise, so its targets agree only on average.
    assert np.mean(targets) == pytest.approx(trace["prediction_target"].mean(), rel=0.05)


@pytest.mark.parametrize(("command", "sounds"), [(0.166698, False), (0.1667, False), (0.166702, True)])
def test_the_threshold_is_the_released_programs(command, sounds):
    world = World(Chunk((Infant(factors=Factors(motor_noise=0), protocol=Protocol.of(["analog"])),), ("",)))
    assert bool(world.step(np.array([command])).sound.item()) == sounds


def test_the_example_recording_is_what_its_script_makes():
    made = run_path(str(DATA / "make_examples.py"))["pressure"]()
    stored = infantlib.read_pressure(DATA / "example-pressure.csv", group="group")
    assert made["pressure"].isna().tolist() == stored["pressure"].isna().tolist()
    newborn = (stored["group"] == "0mo").to_numpy()  # older infants' runs are chaotic, so differ between machines
    np.testing.assert_allclose(made["pressure"][newborn], stored["pressure"][newborn], atol=0.002)


def test_our_infants_cannot_be_told_from_the_released_ones():
    released = pd.read_csv(DATA / "released-infants.csv")
    ours = SelfSupervised(scale="standard", seed=100, infants=200).measures()
    ours["high_b1_second_half"] = ours["high_b1"] / 2
    p_values = [
        test(cell[name], ours.query("age == @age and first == @first")[name].round(9)).pvalue
        for (age, first), cell in released.groupby(["age", "first"])
        for name in released.columns[3:]
        for test in (mannwhitneyu, lambda x, y: ks_2samp(x, y, method="asymp"))
    ]
    assert len(p_values) == 56
    assert np.nanmin(p_values) > 0.05 / len(p_values)


def test_every_reading_in_one_batch_matches_the_plain_loop():
    readings = [RELEASED, RELEASED.replace(linger=3), TEXT, TEXT.replace(through_mouth=False)]
    readings += [reading.replace(fatigue_on="pressure") for reading in readings[2:]]
    infants = [
        Infant(
            factors=Factors(memory=3, novelty=0.5 + i / 4, prediction=2 - i / 4, strength=0.3, sensory_noise=0.1),
            reading=reading,
            protocol=Protocol.of(steps=15, threshold=0.25).starting_with(ORDERS[i % 2]),
            learner=SSL(rate=0.005 + i / 1000),
        )
        for i, reading in enumerate(readings)
    ]
    runs = last_pass(Chunk(tuple(infants), tuple("abcdef"), seed=100))
    assert (runs["sound"] > 0).any("step").all()
    for i, infant in enumerate(infants):
        expected = plain_session(infant, 100, "abcdef"[i])
        np.testing.assert_allclose(runs[list(SIGNALS)].isel(agent=i).to_dataarray().T, expected, rtol=0, atol=1e-4)
