"""The claims, on made-up measures: a world in which the paper is right, and that world doctored."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from infantbook.claims import side
from infantbook.pacifier import findings, grid, reports, sweep_figures, sweeps
from infantbook.pacifier.claims import BY_ID, CLAIMS
from infantlib.pacifier import effects, studies
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.protocol import ORDERS
from infantlib.pacifier.summary import KEPT
from infantlib.statistics import Estimate


def crossed(copies, **levels):
    return pd.DataFrame(list(product(*levels.values())) * copies, columns=list(levels))


def with_both_signals(table, learner):
    both = {f"{name}_on_{signal}": table.get(name, 0.0) for name in KEPT for signal in ("command", "pressure")}
    return table.assign(measured="command" if learner == "SSL" else "pressure", **both)


def two_ages(rng, effect, learner):
    table = crossed(100, age=["0mo", "2mo"], first=ORDERS)
    old, by_order = table["age"] == "2mo", np.where(table["first"] == "analog", -1, 1)
    for name in COMPARISONS:
        size = findings.printed(name, learner, "2mo")
        value = np.where(old, size, findings.printed(name, learner, "0mo", signed=True))
        if name == "n_minus_a":
            value *= np.where(old, by_order, 1)
        if name == findings.BURST and learner == "SSL":
            value *= np.where(old, 1 + by_order, 1)
        table[name] = effect * value + rng.normal(0, size / (100 if learner == "SSL" else 10), len(table))
    time = np.exp(rng.normal(6 + effect * (learner == "RL"), 0.1, len(table)))
    return with_both_signals(table.assign(steps_to_settle=time, updates_to_settle=time), learner)


def factor_grid(rng, effect, learner):
    table = crossed(6, **{**sweeps.GRID, "fatigue": [0]})
    z = (table - table.mean()) / table.std()
    published = pd.Series(grid.published_correlations(learner))
    for hit in grid.HITS:
        noise = rng.normal(0, np.sqrt(1 - published.pow(2).sum()), (2, len(table)))
        table[f"{hit}_a_minus_n"] = effect * (z[published.index] @ published) + noise[0]
        table[f"{hit}_total"] = effect * ((1 if learner == "SSL" else -1) * z["novelty"] - z["motor_noise"]) + noise[1]
    return with_both_signals(table, learner)


def memory_and_novelty(rng, effect, learner):
    table = crossed(30, memory=[1, 5], novelty=[0, 1], first=ORDERS)
    size = findings.printed(sweeps.MAIN_EFFECT, learner, "2mo")
    gain = size * ((table["memory"] == 5) + table["novelty"])
    return with_both_signals(table.assign(**{sweeps.MAIN_EFFECT: rng.normal(effect * gain, size / 10)}), learner)


def world(effect):
    rng = np.random.default_rng(100)
    draws = crossed(1, draw=range(20), first=ORDERS)
    return {
        studies.Mouth: pd.DataFrame({"mouth": range(20), "reached": (1 + effect) / 2, "abruptness": 0.2}),
        studies.Clusters: draws.assign(clusters=2 + effect * (draws["first"] == "analog"), atypical=0),
        studies.SelfSupervised: two_ages(rng, effect, "SSL"),
        studies.Reinforcement: two_ages(rng, effect, "RL"),
        sweeps.FatigueOnMouth: two_ages(rng, effect, "RL"),
        sweeps.SelfSupervisedGrid: factor_grid(rng, effect, "SSL"),
        sweeps.ReinforcementGrid: factor_grid(rng, effect, "RL"),
        sweeps.MemoryAndNovelty: memory_and_novelty(rng, effect, "SSL"),
        sweeps.ReinforcementMemory: memory_and_novelty(rng, effect, "RL"),
    }


@pytest.fixture(scope="module")
def worlds():
    right = world(1)
    ssl, rl = right[studies.SelfSupervised], right[studies.Reinforcement]
    swap = {"age": {"0mo": "2mo", "2mo": "0mo"}}
    return {
        "right": right,
        "removed": world(0),
        "negated": world(-1),
        "ages swapped": {study: table.replace(swap) for study, table in right.items()},
        "learners swapped": {studies.SelfSupervised: rl, studies.Reinforcement: ssl, sweeps.FatigueOnMouth: ssl},
    }


def decide(claim, tables):
    return claim.test(*(tables[study] for study in claim.studies))


def reversal(claim):
    if claim.id.split("-")[0] in ("S2", "S3", "S4", "S10", "S21"):  # claims about sizes, which a sign cannot reverse
        return "ages swapped"
    return "learners swapped" if claim.id == "S16" else "negated"


@pytest.mark.parametrize("claim", CLAIMS, ids=BY_ID)
def test_a_verdict_follows_the_measures(claim, worlds):
    right, removed, reversed_ = (decide(claim, worlds[name]) for name in ("right", "removed", reversal(claim)))
    assert right.verdict == "holds"
    assert reversed_.verdict == "fails"
    assert removed.verdict in (["holds"] if claim.id == "S10" else ["fails", "inconclusive"])
    assert reversed_.detail != right.detail or not right.detail


@pytest.mark.parametrize("claim", CLAIMS, ids=BY_ID)
def test_a_few_infants_decide_nothing(claim, worlds):
    few = {study: table.head(7) for study, table in worlds["right"].items()}
    assert decide(claim, few).verdict == "inconclusive"


def test_an_effect_of_another_size_holds_in_direction_only():
    assert decide(BY_ID["S7-SSL"], world(3)).verdict == "direction only"


def test_readings_that_disagree_decide_nothing(worlds):
    mixed = worlds["right"] | {sweeps.FatigueOnMouth: worlds["negated"][sweeps.FatigueOnMouth]}
    assert decide(BY_ID["S7-RL"], mixed).verdict == "inconclusive"


def test_a_large_negative_difference_is_not_a_small_one(worlds):
    def with_amplitudes(table):
        value = np.where(table["age"] == "2mo", -0.087, 0.011) + np.random.default_rng(100).normal(0, 0.002, len(table))
        return with_both_signals(table.assign(amplitude_n_minus_a=value), "RL")

    claim = BY_ID["S21"]
    assert decide(claim, {study: with_amplitudes(worlds["right"][study]) for study in claim.studies}).verdict == "fails"


def test_the_factor_that_changes_more_may_lower_the_outcome():
    table = crossed(10, memory=[1, 5], novelty=[0, 1], first=ORDERS)
    value = np.random.default_rng(100).normal(-0.046 * (table["memory"] == 5) + 0.012 * table["novelty"], 0.002)
    table = table.assign(**dict.fromkeys(COMPARISONS, value))
    assert findings.novelty_over_memory(table).value == pytest.approx(0.012 - 0.046, abs=0.003)
    assert reports.stronger_factor(table).startswith("Memory makes the larger change, up or down, in 6 of")


def test_one_mean_has_one_interval_in_every_table(worlds):
    table = worlds["right"][studies.Reinforcement].iloc[3:].copy()
    table[findings.BURST] += 1 + (table["first"] == "analog")
    expected = effects.in_age(table, findings.BURST, "2mo")
    beside = reports.beside_published(table, "RL").query("Age == '2mo'").set_index("Comparison")["Ours"]
    shown = [
        beside.filter(like="burst").item(),
        *reports.expected_sign(table, "RL").filter(like="burst", axis=0).filter(like="Ours").iloc[0],
        sweep_figures.cell_effects(table, "age", column=findings.BURST)["effect"].iloc[1],
    ]
    assert [vars(each) for each in shown] == [pytest.approx(vars(expected))] * 4


def test_published_sizes_come_from_the_tables_sub_rows():
    assert findings.printed("e1_minus_b1", "RL", "2mo", signed=True) == pytest.approx(-0.077)
    assert findings.printed("e1_minus_b1", "RL", "2mo") == pytest.approx((2 * 0.04 + 18 * 0.09) / 20)
    assert findings.printed(sweeps.MAIN_EFFECT, "SSL", "2mo") == pytest.approx(13 * 306 / 20)


def test_variance_is_split_between_a_factor_and_a_pair():
    table = crossed(1, **sweeps.GRID)
    pair = (table["memory"] - 3) * (table["novelty"] - 1)  # variance 8/3, and no correlation with either factor
    shares = grid.variance_shares(table.assign(outcome=pair + table["fatigue"]), "outcome").set_index("term")["share"]
    assert shares.head(2).to_dict() == pytest.approx({"novelty × memory": 0.8, "fatigue": 0.2})
    assert shares.abs().sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("estimate", "word"),
    [((2, 1, 3, 20), "more"), ((-2, -3, -1, 20), "less"), ((1, -1, 3, 20), "unclear"), ((2, 1, 3, 4), "unclear")],
)
def test_a_sentence_says_only_what_its_estimate_supports(estimate, word):
    assert side(Estimate(*estimate), "more", "less", "unclear") == word
