"""The tests behind the first paper's claims. Each is a pure function of studies' measures."""

from collections.abc import Callable
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd

from infantbook.claims import Finding, above, below, every, negligible, under
from infantbook.pacifier import grid
from infantbook.pacifier.sweeps import MAIN_EFFECT
from infantbook.pacifier.tables import ROWS, published_cell
from infantlib.pacifier.effects import AGES, NO_ESTIMATE, in_age, interaction, larger_change, order_effect
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.protocol import ORDERS
from infantlib.pacifier.summary import on_other_signal
from infantlib.statistics import CONFIDENCE, Estimate, correlation, difference, mean

BURST = "post_minus_pre"
SIZES = ("e1_minus_b1", "n_minus_a")
"""The comparisons that the paper treats as two-sided."""
PUBLISHED_INFANTS, PUBLISHED_CLUSTERS = 20, 3


def on_both_signals(test: Callable[[pd.DataFrame], Finding], rl: pd.DataFrame) -> dict[str, Finding]:
    return {f"measured on the {table['measured'].iloc[0]}": test(table) for table in (rl, on_other_signal(rl))}


def in_each_reading(test: Callable[[pd.DataFrame], Finding], rl: pd.DataFrame, on_mouth: pd.DataFrame) -> Finding:
    """A claim about the reinforcement learner, under the readings that the paper leaves open."""
    return under(on_both_signals(test, rl) | {"with fatigue on the mouth": test(on_mouth)})


@cache
def printed(column: str, learner: str, age: str, signed: bool = False) -> float:
    """The published mean size of a difference over all infants. Those whom the table leaves out count as 0."""
    rows = [row for row in ROWS if row.comparison == column and row.sign]
    cells = [published_cell(row, learner, age) for row in rows]
    return sum(cell["n"] * (cell["mean"] if signed else abs(cell["mean"])) for cell in cells) / PUBLISHED_INFANTS


def _margin(column: str, learner: str) -> float:
    return printed(column, learner, "2mo") / 4


def _age_gap(column: str, learner: str) -> float:
    return printed(column, learner, "2mo") - printed(column, learner, "0mo")


def mouth_follows(sucks: pd.DataFrame) -> Finding:
    mouths = sucks.groupby("mouth").agg(reached=("reached", "mean"), abruptness=("abruptness", "max"))
    return every(
        {
            "peak minus command, as a share of the command": negligible(mean(mouths["reached"] - 1), 0.1),
            "largest one-step change, as a share of the command's": below(mean(mouths["abruptness"]), 0.5),
        }
    )


def larger_at_two_months(column: str, learner: str, table: pd.DataFrame) -> Finding:
    ours = interaction(table, column, size=column in SIZES, groups=AGES)
    return above(ours, published=_age_gap(column, learner), margin=_margin(column, learner))


def present_at_two_months(column: str, learner: str, table: pd.DataFrame) -> Finding:
    ours = in_age(table, column, "2mo")
    return above(ours, published=printed(column, learner, "2mo"), margin=_margin(column, learner))


def present_and_larger(column: str, learner: str, table: pd.DataFrame) -> Finding:
    return every(
        {
            "two-month-olds minus newborns": larger_at_two_months(column, learner, table),
            "two-month-olds": present_at_two_months(column, learner, table),
        }
    )


def in_order(table: pd.DataFrame, column: str, first: str, age: str = "2mo") -> Estimate:
    return in_age(table[table["first"] == first], column, age)


def direction_depends_on_order(table: pd.DataFrame) -> Finding:
    means = {first: in_order(table, "n_minus_a", first) for first in ORDERS}
    lower, higher = sorted(means, key=lambda first: means[first].value)
    return every({f"{lower} first": below(means[lower]), f"{higher} first": above(means[higher])})


def factor_effect(table: pd.DataFrame, factor: str, levels: tuple[float, float], **fixed: float) -> Estimate:
    """What moving one factor between two levels adds to the just-at-threshold difference, with another held fixed."""
    for name, level in fixed.items():
        table = table[table[name] == level]
    cells = table.assign(cell=table[factor].map(dict(zip(levels, AGES, strict=True))))
    return interaction(cells, MAIN_EFFECT, by="cell")


def novelty_over_memory(table: pd.DataFrame, column: str = MAIN_EFFECT) -> Estimate:
    """How much more a newborn is changed, up or down, by the two-month-old's novelty alone than by its memory alone."""
    names = {(1, 0): "newborn", (5, 0): "memory", (1, 1): "novelty"}
    cells = table.assign(
        cell=[names.get(cell, "other") for cell in zip(table["memory"], table["novelty"], strict=True)]
    )
    return larger_change(cells, column, "newborn", ("memory", "novelty"), column in SIZES, by="cell")


def memory_makes_the_difference(learner: str, table: pd.DataFrame) -> Finding:
    judge = partial(above, published=_age_gap(MAIN_EFFECT, learner), margin=_margin(MAIN_EFFECT, learner))
    effects = {novelty: factor_effect(table, "memory", (1, 5), novelty=novelty) for novelty in (0, 1)}
    return every({f"memory at novelty {novelty}": judge(effect) for novelty, effect in effects.items()})


def only_ssl_needs_novelty(ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    def test(table: pd.DataFrame) -> Finding:
        added = factor_effect(ssl, "novelty", (0, 1), memory=5)
        without = factor_effect(table, "memory", (1, 5), novelty=0)
        return every(
            {
                "what memory adds without novelty in RL": above(without, margin=_margin(MAIN_EFFECT, "RL")),
                "what novelty adds to memory in SSL": above(added, margin=_margin(MAIN_EFFECT, "SSL")),
            }
        )

    return under(on_both_signals(test, rl))


def newborns_do_not_change(table: pd.DataFrame) -> Finding:
    return every(
        {
            f"{COMPARISONS[column].title}, size": negligible(
                in_age(table, column, "0mo", size=True), _margin(column, "SSL"), published=printed(column, "SSL", "0mo")
            )
            for column in SIZES
        }
    )


def newborns_change(table: pd.DataFrame) -> Finding:
    parts = {}
    for column in SIZES:
        published = printed(column, "RL", "0mo", signed=True)
        side = above if published > 0 else below
        parts[COMPARISONS[column].title] = side(in_age(table, column, "0mo"), published=published)
    return every(parts)


def amplitude_differs_more_in_newborns(table: pd.DataFrame) -> Finding:
    column = "amplitude_n_minus_a"
    ours = interaction(table, column, size=True, groups=AGES)
    return below(ours, published=_age_gap(column, "RL"), margin=_margin(column, "RL"))


def three_clusters(draws: pd.DataFrame) -> Finding:
    own = draws[draws["first"] == "analog"]
    counts = {
        "without atypical runs": own["clusters"],
        "each atypical run a cluster": own["clusters"] + own["atypical"],
    }
    readings = {}
    for name, count in counts.items():
        verdict = negligible(mean(count - PUBLISHED_CLUSTERS), 0.5).verdict
        readings[name] = Finding(mean(count), verdict, PUBLISHED_CLUSTERS)
    return under(readings)


def more_clusters_after_analog(draws: pd.DataFrame) -> Finding:
    return above(difference(*(draws.loc[draws["first"] == first, "clusters"] for first in ORDERS)))


def burst_follows_analog(table: pd.DataFrame) -> Finding:
    after_analog_minus_other = order_effect(table, BURST, "2mo").map(np.negative)
    return every(
        {
            "after analog": above(in_order(table, BURST, "non-analog"), margin=_margin(BURST, "SSL")),
            "after analog minus after non-analog": above(after_analog_minus_other, margin=_margin(BURST, "SSL")),
        }
    )


def _strongest(learner: str, table: pd.DataFrame, column: str) -> Finding:
    ours, named = grid.correlations(table, column), grid.published_correlations(learner)
    parts = {
        grid.words(factor): (above if published > 0 else below)(ours[factor], published=published)
        for factor, published in named.items()
    }
    leads = [grid.lead(ours[one], ours[other]) for one, other in product(named, ours) if other not in named]
    return every(parts | {"the lead over other factors": above(min(leads, key=lambda lead: lead.value))})


def _each_hit(test: Callable[[pd.DataFrame, str], Finding], table: pd.DataFrame, both_signals: bool) -> Finding:
    tables = (table, on_other_signal(table))[: 1 + both_signals]
    return under(
        {f"{own['measured'].iloc[0]}, {grid.words(hit)}": test(own, hit) for own in tables for hit in grid.HITS}
    )


def strongest_correlations(learner: str, table: pd.DataFrame) -> Finding:
    return _each_hit(lambda own, hit: _strongest(learner, own, f"{hit}_a_minus_n"), table, learner == "RL")


def changes_total_hits(
    factor: str, in_ssl: Callable[[Estimate], Finding], ssl: pd.DataFrame, rl: pd.DataFrame
) -> Finding:
    """The factor lowers the total in the reinforcement learner, and ``in_ssl`` judges the other's correlation."""

    def test(own: pd.DataFrame, hit: str) -> Finding:
        rested, column = grid.without_fatigue(ssl), f"{hit}_total"
        parts = {"SSL": in_ssl(correlation(rested[factor], rested[column]))}
        return every(parts | {"RL": below(correlation(own[factor], own[column]))})

    return _each_hit(test, rl, both_signals=True)


def _both_learners(ssl: pd.DataFrame, rl: pd.DataFrame, age: str) -> pd.DataFrame:
    both = pd.concat([ssl.assign(learner="SSL"), rl.assign(learner="RL")], ignore_index=True)
    return both[both["age"] == age].copy()


def slowness(ssl: pd.DataFrame, rl: pd.DataFrame, column: str) -> Estimate:
    """How many times longer the reinforcement learner's newborns take to settle: a ratio of geometric means."""
    both = _both_learners(ssl, rl, "0mo")
    return interaction(both.assign(log=np.log(both[column])), "log", by="learner", groups=("SSL", "RL")).map(np.exp)


def rl_is_slower(ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    return under(
        {f"in {unit}": above(slowness(ssl, rl, f"{unit}_to_settle"), 1, ratio=True) for unit in ("updates", "steps")}
    )


def _separation(table: pd.DataFrame, rng: np.random.Generator, resamples: int = 2000) -> np.ndarray:
    """The mean over comparisons of the absolute standardised age difference, as found and then for each resample."""
    scores = table[list(COMPARISONS)].assign(**{column: table[column].abs() for column in SIZES})
    moments = []
    for age in AGES:
        own = np.ma.masked_invalid(scores[table["age"] == age].to_numpy())
        orders = table[table["age"] == age].groupby("first").indices.values()  # each is resampled alone
        redrawn = np.hstack([rng.choice(members, (resamples, len(members))) for members in orders])
        drawn = own[np.vstack([np.arange(len(own)), redrawn])]
        moments.append((drawn.mean(axis=1), drawn.var(axis=1, ddof=1)))
    (young, young_variance), (old, old_variance) = moments
    return (abs(old - young) / np.ma.sqrt((young_variance + old_variance) / 2)).mean(axis=1).filled(np.nan)


def ssl_separates_better(ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    infants = min((table["age"] == age).sum() for table in (ssl, rl) for age in AGES)
    if infants < 2:
        return above(NO_ESTIMATE)
    rng = np.random.default_rng(0)
    found, *resampled = _separation(ssl, rng) - _separation(rl, rng)
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return above(Estimate(float(found), float(low), float(high), int(infants)))


def rl_bursts_more(ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    both = _both_learners(ssl, rl, "2mo")
    both["bursts"] = (both[BURST] > 0).astype(float).where(both[BURST].notna())
    size, share = (interaction(both, column, by="learner", groups=("SSL", "RL")) for column in (BURST, "bursts"))
    published = printed(BURST, "RL", "2mo") - printed(BURST, "SSL", "2mo")
    parts = {"size": above(size, published=published), "the share with a burst": above(share)}
    return every(parts | {"RL's own burst": above(in_age(rl, BURST, "2mo"))})
