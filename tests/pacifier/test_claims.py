"""The claims, on made-up measures: a world in which the paper is right, and that world doctored."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from infantbook import judge
from infantbook.claims import FEWEST_UNITS, above
from infantbook.pacifier import sweeps
from infantbook.pacifier.claims import CLAIMS
from infantbook.pacifier.claims.rules import BURST, with_shortfall
from infantbook.pacifier.studies import Clusters, Mouth
from infantbook.pacifier.tables import published_correlations, published_size
from infantlib.pacifier import studies
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.protocol import ORDERS
from infantlib.pacifier.summary import KEPT
from infantlib.statistics import Estimate

BY_ID = {claim.id: claim for claim in CLAIMS}


def crossed(copies, **levels):
    return pd.DataFrame(list(product(*levels.values())) * copies, columns=list(levels))


def with_both_signals(table, learner):
    both = {f"{name}_on_{signal}": table.get(name, 0.0) for name in KEPT for signal in ("command", "pressure")}
    return table.assign(measured="command" if learner == "SSL" else "pressure", **both)


def two_ages(rng, effect, learner):
    table = crossed(100, age=["0mo", "2mo"], first=ORDERS)
    old, by_order = table["age"] == "2mo", np.where(table["first"] == "analog", -1, 1)
    for name in COMPARISONS:
        size = published_size(name, learner, "2mo")
        value = np.where(old, size, published_size(name, learner, "0mo", signed=True))
        if name == "n_minus_a":
            value *= np.where(old, by_order, 1)
        if name == BURST and learner == "SSL":
            value *= np.where(old, 1 + by_order, 1)
        table[name] = effect * value + rng.normal(0, size / (100 if learner == "SSL" else 10), len(table))
    time = np.exp(rng.normal(6 + effect * (learner == "RL"), 0.1, len(table)))
    return with_both_signals(table.assign(steps_to_settle=time, updates_to_settle=time), learner)


def factor_grid(rng, effect, learner):
    table = crossed(1, **{**sweeps.GRID, "fatigue": [0]}, first=ORDERS)
    factors = table[list(sweeps.CORRELATED)]
    z = (factors - factors.mean()) / factors.std()
    published = pd.Series(published_correlations(learner))
    for hit in ("just_at_threshold", "above_threshold"):
        noise = rng.normal(0, np.sqrt(1 - published.pow(2).sum()), (2, len(table)))
        table[f"{hit}_a_minus_n"] = effect * (z[published.index] @ published) + noise[0]
        table[f"{hit}_total"] = effect * ((1 if learner == "SSL" else -1) * z["novelty"] - z["motor_noise"]) + noise[1]
    return with_both_signals(table.assign(steps_lived=54_000), learner)


def memory_and_novelty(rng, effect, learner):
    table = crossed(30, memory=[1, 5], novelty=[0, 1], first=ORDERS)
    size = published_size(sweeps.MAIN_EFFECT, learner, "2mo")
    gain = size * ((table["memory"] == 5) + table["novelty"])
    return with_both_signals(table.assign(**{sweeps.MAIN_EFFECT: rng.normal(effect * gain, size / 10)}), learner)


def world(effect):
    rng = np.random.default_rng(100)
    draws = crossed(1, draw=range(20), first=ORDERS)
    return {
        Mouth: pd.DataFrame({"mouth": range(20), "reached": (1 + effect) / 2, "abruptness": 0.2}),
        Clusters: draws.assign(clusters=2 + effect * (draws["first"] == "analog"), atypical=0),
        studies.SelfSupervised: two_ages(rng, effect, "SSL"),
        studies.Reinforcement: two_ages(rng, effect, "RL"),
        sweeps.FatigueOnMouth: two_ages(rng, effect, "RL"),
        sweeps.SelfSupervisedGrid: factor_grid(rng, effect, "SSL"),
        sweeps.ReinforcementGrid: factor_grid(rng, effect, "RL"),
        sweeps.MemoryAndNovelty: memory_and_novelty(rng, effect, "SSL"),
        sweeps.ReinforcementMemory: memory_and_novelty(rng, effect, "RL"),
        sweeps.TextMemory: pd.concat(memory_and_novelty(rng, effect, "SSL").assign(variant=x) for x in sweeps.TEXTS),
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
    return judge(claim, **{study.name: table for study, table in tables.items()})[claim.id]


def reversal(claim):
    if claim.id.split("-")[0] in ("S2", "S3", "S4", "S10", "S21"):  # claims about sizes, which a sign cannot reverse
        return "ages swapped"
    return "learners swapped" if claim.id == "S16" else "negated"


@pytest.mark.parametrize("claim", CLAIMS, ids=BY_ID)
def test_a_verdict_follows_the_measures(claim, worlds):
    right, removed, reversed_ = (decide(claim, worlds[name]) for name in ("right", "removed", reversal(claim)))
    assert right.verdict == "holds"
    assert reversed_.verdict == ("in part" if claim.id == "S1" else "fails")  # that mouth is still smooth
    assert removed.verdict in {"S1": ["in part"], "S10": ["holds"]}.get(claim.id, ["fails", "inconclusive"])
    assert all(each.unit for each in (right, *right.parts.values(), *right.readings.values()))


@pytest.mark.parametrize("claim", CLAIMS, ids=BY_ID)
def test_a_few_infants_decide_nothing(claim, worlds):
    few = {study: table.head(7) for study, table in worlds["right"].items()}
    assert decide(claim, few).verdict == "inconclusive"


def test_an_effect_of_another_size_holds_in_direction_only():
    assert decide(BY_ID["S7-SSL"], world(3)).verdict == "direction only"


def test_the_reading_closest_to_the_text_decides(worlds):
    mixed = worlds["right"] | {sweeps.FatigueOnMouth: worlds["negated"][sweeps.FatigueOnMouth]}
    found = decide(BY_ID["S7-RL"], mixed)
    assert (found.verdict, found.readings_agreeing, len(found.readings)) == ("holds", 2, 3)


def test_a_large_negative_difference_is_not_a_small_one(worlds):
    def with_amplitudes(table):
        value = np.where(table["age"] == "2mo", -0.087, 0.011) + np.random.default_rng(100).normal(0, 0.002, len(table))
        return with_both_signals(table.assign(amplitude_n_minus_a=value), "RL")

    claim = BY_ID["S21"]
    assert decide(claim, {study: with_amplitudes(worlds["right"][study]) for study in claim.studies}).verdict == "fails"


def test_the_same_direction_in_both_orders_is_not_half_a_reversal(worlds):
    table = worlds["right"][studies.SelfSupervised]
    doctored = {studies.SelfSupervised: table.assign(n_minus_a=table["n_minus_a"].abs())}
    assert decide(BY_ID["S4-SSL"], doctored).verdict == "fails"


def test_a_grid_claim_counts_the_named_factors_that_hold(worlds):
    table = worlds["right"][sweeps.SelfSupervisedGrid]
    found = decide(BY_ID["S12"], {sweeps.SelfSupervisedGrid: table.assign(memory=6 - table["memory"])})
    assert (found.verdict, found.parts_holding, list(found.parts)) == ("in part", 1, ["motor noise", "memory"])


def test_correlations_of_the_other_sign_fail_and_hold_only_as_sizes(worlds):
    found = decide(BY_ID["S12"], worlds["negated"])
    assert (found.verdict, found.readings["without the signs"].verdict) == ("fails", "holds")


def test_the_conclusion_has_a_verdict_for_the_program_and_another_for_the_text(worlds):
    mixed = worlds["right"] | {sweeps.MemoryAndNovelty: worlds["negated"][sweeps.MemoryAndNovelty]}
    assert [decide(BY_ID[id], mixed).verdict for id in ("S9-SSL", "S9-text")] == ["fails", "holds"]


@pytest.mark.parametrize(("value", "needed"), [(1, "about 80"), (-1, "about 80"), (0, "over 2,000")])
def test_an_inconclusive_card_says_how_much_data_is_lacking(value, needed):
    found = with_shortfall(above(Estimate(value, value - 2, value + 2, 20)), "infants", 0, 50)
    assert found.why.startswith("There are too few infants: 20.")
    assert found.why.endswith(f"{needed}.")


def test_reinforcement_studies_that_were_cut_short_decide_nothing(worlds):
    short = dict(worlds["right"])
    short[sweeps.ReinforcementGrid] = short[sweeps.ReinforcementGrid].assign(steps_lived=180)
    for study in (studies.Reinforcement, sweeps.FatigueOnMouth):
        short[study] = short[study].groupby("age").head(6)
    short[sweeps.ReinforcementMemory] = short[sweeps.ReinforcementMemory].groupby(["memory", "novelty"]).head(6)
    about_rl = [claim for claim in CLAIMS if any("passes" in study.model_fields for study in claim.studies)]
    assert {"S13", "S14", "S16", "S17", "S22", "S23"} < {claim.id for claim in about_rl}
    assert {decide(claim, short).verdict for claim in about_rl} == {"inconclusive"}


def test_at_the_quick_scale_only_reinforcement_studies_are_cut_short():
    for kind in {study for claim in CLAIMS for study in claim.studies} - {Mouth}:
        study = kind(scale="quick")
        if not hasattr(study, "passes"):
            assert study.phase_steps == (900,)
        elif kind is not sweeps.ReinforcementGrid:
            assert study.infants < FEWEST_UNITS


def test_the_reinforcement_grid_says_how_long_its_infants_lived():
    table = sweeps.ReinforcementGrid(scale="quick", seed=100, phase_steps=4, passes=2).measures()
    assert set(table["steps_lived"]) == {48}
    assert decide(BY_ID["S13"], {sweeps.ReinforcementGrid: table}).verdict == "inconclusive"
