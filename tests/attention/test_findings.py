"""Measures, diagnosis and claims, on made-up timelines whose answers are known."""

from dataclasses import astuple
from itertools import product
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from infantbook import judge
from infantbook.attention import reference
from infantbook.attention.claims import CLAIMS
from infantbook.attention.claims.early import accuracies
from infantbook.attention.claims.shared import BASELINES, GAMMA
from infantbook.claims import Derived
from infantlib import style
from infantlib.attention import diagnosis, looks, measures
from infantlib.attention.behaviours import ANIMATE
from infantlib.attention.looks import STIMULI
from infantlib.statistics import as_estimates, geometric_mean, mean

AGES = 2000 * np.arange(1, 17)
BEHAVIOURS = ("reaching deterministic", "chasing stochastic")
BUMP = np.interp(AGES, [2000, 8000, 20_000, 32_000], [0.3, 0.7, 0.7, 0.3])


def timeline(labels, describe, seeds=10, behaviours=BEHAVIOURS):
    """``describe(random, replicate, **label)`` gives a run's four shares and its loss, as numbers or over ``AGES``."""
    random, runs = np.random.default_rng(0), []
    for agent, (label, behaviour, replicate) in enumerate(product(labels, behaviours, range(seeds))):
        *shares, loss = describe(random, replicate, **label)
        columns = {
            name: share * random.uniform(0.97, 1.03, len(AGES)) for name, share in zip(STIMULI, shares, strict=True)
        }
        known = {
            "stays_put_loss": 2,
            "keeps_velocity_loss": 3,
            "noise_agents": 1,
            "explore_steps": 6000,
            "mean_reward": 0,
        }
        who = {"agent": agent, "behaviour": behaviour, "replicate": replicate, "age": AGES}
        runs.append(pd.DataFrame(label | who | known | columns | {"animate_loss": loss, "mean_loss": loss}))
    return pd.concat(runs, ignore_index=True)


def as_the_paper_says(random, replicate, signal):
    fixated, indifferent, attending = (0.03, 0.04, 0.8, 0.06), (0.17,) * 4, (0.05, 0.1, 0.2, BUMP)
    *shares, final = {
        "gamma-progress": (*attending, 0.15),
        "delta-progress": (*indifferent, 0.45),
        "rnd": [(*attending, 0.25), (*indifferent, 0.5), (*fixated, 0.8)][replicate % 3],
        "disagreement": (*fixated, 0.8),
        "adversarial": (*fixated, 0.9),
        "random": (*indifferent, 0.5),
    }[signal]
    learned = np.clip((AGES - 4000) / 16_000, 0, 1)
    return *shares, (final * random.uniform(0.9, 1.1)) ** learned * random.uniform(0.99, 1.01, len(AGES))


@pytest.fixture(scope="module")
def population():
    return timeline([{"signal": name} for name in (GAMMA, *BASELINES)], as_the_paper_says)


def decide(id, table):
    (claim,) = (claim for claim in CLAIMS if claim.id == id)
    tables = {need.name: need.make(table) if isinstance(need, Derived) else table for need in claim.needs}
    return judge(claim, **tables)[id]


def in_the_chapter(tag, **given):
    """What the diagnosis chapter's cells with some tag define, when they are given these variables."""
    names = {"np": np, "pd": pd, "measures": measures, "reference": reference, "style": style} | given
    for cell in nbformat.read(Path(__file__).parents[2] / "book/social-attention/diagnosis.ipynb", 4).cells:
        if tag in cell.metadata.get("tags", ()):
            exec(cell.source, names)
    return names


def swap(table, first, second, column="signal"):
    return table.replace({column: {first: second, second: first}})


def shuffle_gaze(table):
    order = np.random.default_rng(1).permutation(table["agent"].nunique())
    shares = table[list(STIMULI)].to_numpy().reshape(len(order), -1, 4)[order]
    return table.assign(**dict(zip(STIMULI, shares.reshape(-1, 4).T, strict=True)))


def test_lost_samples_count_nowhere():
    shares = looks.shares(np.array([[0, 0, 1, looks.NEITHER, looks.LOST], [looks.LOST] * 5]), 2)
    np.testing.assert_equal(shares, [[0.5, 0.25], [np.nan, np.nan]])
    assert looks.differential(shares, np.array([True, False]))[0] == 0.25


def test_shares_follow_the_stimulus_and_not_the_quadrant():
    runs = xr.Dataset(
        {
            "gaze": (("agent", "step"), [[0, 0, 1, -1, 2, 3, 3, 3]]),
            "stimulus": (("agent", "quadrant"), [["animate", "noise", "noise", "static"]]),
        },
        {"agent": [0]},
    )
    assert measures.stimulus_shares(runs, 4).tolist() == [[[0, 0, 0.25, 0.5], [0.75, 0, 0.25, 0]]]
    assert measures.differential(runs, 4)["differential"].tolist() == [0.25, -1]


def test_styles_performance_and_samples_by_hand():
    paths = {
        "random": (0.17, 0.17, 0.17, 0.17, np.full(16, 0.5)),
        "fast": (0.1, 0.1, 0.1, 0.6, np.repeat([1, 0.25], 8)),
        "never": (0.1, 0.1, 0.6, 0.1, np.ones(16)),
    }
    table = timeline([{"signal": name} for name in paths], lambda random, replicate, signal: paths[signal], seeds=1)
    runs = measures.samples_needed(table)
    runs = runs.assign(performance=measures.performance(runs)).groupby("signal", sort=False).first()
    assert runs["style"].tolist() == ["indifferent", "animate-attending", "noise-fixated"]
    assert runs["performance"].tolist() == pytest.approx([1, 2, 0.5])
    assert runs.loc[["fast", "never"], ["reached", "samples"]].to_numpy().tolist() == [[True, 22_000], [False, 32_000]]


def test_shuffled_labels_give_chance(population):
    assert diagnosis.accuracy(population, 4000, "ATT").mean() > 0.7
    assert diagnosis.accuracy(shuffle_gaze(population), 4000, "ATT").mean() == pytest.approx(1 / 3, abs=0.12)


@pytest.mark.parametrize("predictor", ["ATT", "PERF"])
def test_nothing_after_the_diagnostic_age_changes_a_prediction(population, predictor):
    """The other seeds' final losses are the training labels, so only the held-out seeds' may be changed."""
    changed, later = population.copy(), population["age"] > 8000
    held_out = later & (population["replicate"] % diagnosis.FOLDS == 0)
    changed.loc[later, list(STIMULI)] = 0.2
    changed.loc[held_out, "animate_loss"] = 100
    before, after = (
        diagnosis.diagnose(table, 8000, predictor).query("replicate % 5 == 0") for table in (population, changed)
    )
    assert before["predicted"].tolist() == after["predicted"].tolist()
    assert set(after["actual"]) == {0}


def test_a_held_out_run_does_not_move_the_scaling_or_the_buckets(population):
    changed = population.copy()
    changed.loc[population["replicate"] == 5, ["animate", "noise"]] *= 1000
    before, after = (diagnosis.diagnose(table, 8000, "ATT").query("replicate == 0") for table in (population, changed))
    assert before["predicted"].tolist() == after["predicted"].tolist()


@pytest.mark.parametrize("kept", ["replicate != 3", "replicate < 2 and signal == 'rnd'", "replicate == 0"])
def test_the_chapters_classifier_gives_the_scorecards_accuracies(population, kept):
    table = population.query(kept)
    table = table.assign(mean_loss=table["mean_loss"] * (1 + table["agent"] % 3))
    accuracy = in_the_chapter("classifier", table=table, final=measures.summary(table))["accuracy"]
    for asked, expected in accuracies(table).groupby(["outcome", "predictor", "life"]):
        np.testing.assert_array_equal(accuracy(*asked)["correct"], expected["correct"])


SUPPORTED = ("holds", "direction only")
SPOILED = {
    "A1": lambda table: table.assign(stays_put_loss=0.01),
    "A2": lambda table: swap(table, GAMMA, "adversarial"),
    "A3": lambda table: table.rename(columns={"static": "noise", "noise": "static"}),
    "A4": lambda table: swap(table, GAMMA, "random"),
    "A6": lambda table: swap(table, GAMMA, "random"),
    "A7": lambda table: swap(table, GAMMA, "adversarial"),
    "A8": lambda table: swap(table, GAMMA, "random"),
    "A9": lambda table: swap(table, "adversarial", "random"),
    "A10": lambda table: swap(table, "rnd", "random"),
    "A11": lambda table: swap(table, "delta-progress", "adversarial"),
    "A13": shuffle_gaze,
    "A14": shuffle_gaze,
    "A15": shuffle_gaze,
    "A16": shuffle_gaze,
}


@pytest.mark.parametrize("id", SPOILED)
def test_a_verdict_follows_its_effect(population, id):
    if id == "A11":  # "under 5%" needs as many runs as the book has
        signals = [{"signal": s} for s in ("delta-progress", "adversarial")]
        population = timeline(signals, as_the_paper_says, behaviours=ANIMATE)
    assert decide(id, population).verdict in SUPPORTED
    assert decide(id, SPOILED[id](population)).verdict not in SUPPORTED


def test_a_yardstick_that_untrained_models_meet_decides_nothing(population):
    random_ends_worse = (population["signal"] == "random") & (population["age"] > 2000)
    table = population.copy()
    table.loc[random_ends_worse, ["animate_loss", "mean_loss"]] = 2
    assert decide("A7", table).verdict == "inconclusive"


def test_a_missing_signal_or_few_seeds_are_inconclusive(population):
    assert decide("A6", population.query("signal != 'rnd'")).why == "This needs RND, which was not run."
    assert decide("A2", population.query("replicate < 3")).verdict == "inconclusive"


@pytest.mark.parametrize(("gap", "verdict"), [(9, "holds"), (4, "holds"), (1.2, "direction only"), (0.5, "fails")])
def test_the_architecture_verdict(gap, verdict):
    rows = [
        {
            "condition": "main",
            "behaviour": "b",
            "replicate": seed,
            "check": 1,
            "architecture": kind,
            "animate_loss": loss,
        }
        for seed in range(10)
        for kind, loss in (("per-group", 1), ("joint", gap + seed / 100))
    ]
    assert decide("A5", pd.DataFrame(rows)).verdict == verdict


def test_the_gamma_verdict():
    def describe(random, replicate, signal, gamma):
        return as_the_paper_says(random, replicate, signal if gamma > 0.9 else "random")

    table = timeline([{"signal": GAMMA, "gamma": gamma} for gamma in (0.5, 0.999)], describe)
    assert decide("A12", table).verdict == "holds"
    assert decide("A12", swap(table, 0.5, 0.999, "gamma")).verdict == "fails"
    one_left_out = table.assign(animate=table["animate"].where(table["behaviour"] != BEHAVIOURS[0], 0.1))
    finding = decide("A12", one_left_out)
    assert (finding.verdict, finding.parts_holding, len(finding.parts)) == ("in part", 2, 3)


def test_one_fixated_run_in_eighty_is_not_never():
    table = timeline([{"signal": "delta-progress"}], as_the_paper_says, behaviours=ANIMATE)
    assert decide("A11", table).parts["share noise-fixated"].ours.n == 80
    table.loc[table["agent"] == 0, "noise"] = 0.9
    assert decide("A11", table).verdict == "in part"


@pytest.mark.parametrize(("handicap", "verdict"), [(0, "holds"), (0.15, "in part")])
def test_the_regression_and_its_verdict(handicap, verdict):
    def describe(random, replicate, signal, architecture):
        animate = 0.2 + 0.5 * (signal == GAMMA) - handicap * (architecture == "joint")
        return 0.05, 0.05, 0.2, animate, np.ones(len(AGES))

    labels = [{"signal": s, "architecture": a} for s in (GAMMA, "random") for a in ("joint", "per-group")]
    table = timeline(labels, describe)

    def regression(runs):
        return in_the_chapter("regression", twins=runs)["effects"]

    terms = regression(measures.summary(table))["Ours"]
    expected = {"constant": 1 - handicap / 0.2, GAMMA: 2.5, "per-group architecture": handicap / 0.2}
    assert {name: terms[name].value for name in expected} == pytest.approx(expected, abs=0.03)
    assert set(terms.index) <= set(reference.by_series("regression").index)
    assert decide("A17", table).verdict == verdict
    fits = [regression(own)["Ours"] for _, own in measures.summary(table).groupby("replicate")]
    across_seeds = mean([fit[GAMMA].value for fit in fits])
    assert astuple(terms[GAMMA]) == pytest.approx(astuple(across_seeds))
    assert "Published" not in regression(measures.summary(table.query("signal != 'random'")))


@pytest.mark.parametrize("claim", [claim for claim in CLAIMS if claim.id != "A11"], ids=lambda claim: claim.id)
def test_many_behaviours_do_not_stand_in_for_seeds(claim):
    kinds = {"A5": {"architecture": ("joint", "per-group")}, "A12": {"gamma": (0.5, 0.999)}}
    ((name, levels),) = (kinds | {"A17": kinds["A5"]}).get(claim.id, {"arm": ("only",)}).items()
    signals = (GAMMA, *BASELINES)[: 1 if claim.id in kinds else None]
    table = timeline(
        [{"signal": signal, name: level} for signal in signals for level in levels],
        lambda random, replicate, signal, **_: as_the_paper_says(random, replicate, signal),
        seeds=2,
        behaviours=ANIMATE,
    )
    finding = decide(claim.id, table.assign(condition="main", check=table["age"]))
    assert (finding.verdict, finding.ours.n) == ("inconclusive", 2)
    assert np.isnan(finding.ours.low)


def test_nothing_is_over_randoms_without_random(population):
    without = population.query("signal != 'random'")
    for compare in (
        lambda table: measures.performance(measures.summary(table)),
        measures.samples_needed,
        lambda table: measures.performance_estimates(measures.summary(table), ["signal"]),
    ):
        with pytest.raises(ValueError, match="Random was not run, so"):
            compare(without)
        with pytest.raises(ValueError, match="Random was not run on chasing stochastic"):
            compare(population.query("signal != 'random' or behaviour != 'chasing stochastic'"))


def test_performance_is_over_randoms_in_the_same_room(population):
    runs = measures.summary(population).assign(room="mixture")
    both = pd.concat([runs, runs.assign(room="noise", animate_loss=3 * runs["animate_loss"])], ignore_index=True)
    np.testing.assert_allclose(measures.performance(both), np.tile(measures.performance(runs), 2))


def test_performance_has_one_interval_and_the_better_half_weighs_behaviours_evenly(population):
    table = population.replace({"behaviour": {"chasing stochastic": "reaching stochastic"}})
    easy = (table["behaviour"] == "reaching stochastic") & (table["signal"] == GAMMA)
    table.loc[easy, "animate_loss"] /= 9
    runs = measures.summary(table)
    losses = measures.paired(runs, "animate_loss")
    everyone, better = (
        as_estimates(measures.performance_estimates(runs, ["signal"], better_half=half), "signal")[GAMMA]
        for half in (False, True)
    )
    twins = geometric_mean(losses["random"] / losses[GAMMA], losses.index.get_level_values("replicate"))
    assert astuple(everyone) == pytest.approx(astuple(twins))
    best = runs.groupby(["signal", "behaviour"])["animate_loss"].agg(lambda x: np.log(x.nsmallest(5)).mean())
    assert better.value == pytest.approx(np.exp((best["random"] - best[GAMMA]).mean()))
    assert 1 < better.high / better.low < 1.2
