"""The stimulus search's tables and sentences, from the table of ``StimulusSearch.measures``."""

import math
from collections.abc import Mapping

import pandas as pd

from infantbook.beyond import plateau
from infantbook.beyond.prediction import PAPER, SHARES
from infantbook.beyond.rooms import KINDS, Display
from infantbook.beyond.wording import TOO_FEW, percent
from infantbook.claims import FEWEST_UNITS
from infantbook.words import side
from infantlib import statistics
from infantlib.statistics import Estimate

FOUND = "long guided"
ROOMS = {
    PAPER: "The paper's room",
    "long guided": "Long search, guided",
    "long random": "Long search, random",
    "short guided": "Short search, guided",
    "short random": "Short search, random",
}


def glimpse(table: pd.DataFrame, room: str) -> pd.DataFrame:
    """A row for each learner: what a glimpse of one room showed."""
    return table[(table["test"] == "glimpse") & (table["room"] == room)].set_index("replicate")


def advantage(table: pd.DataFrame, room: str, over: str, column: str = "explained") -> Estimate:
    """One room's score in a glimpse minus another's, on the same learners."""
    return statistics.mean(glimpse(table, room)[column] - glimpse(table, over)[column])


def headline(table: pd.DataFrame, room: str = FOUND) -> str:
    """Whether a finalist meets the target, with the ages that decide it."""
    top, ratio = plateau.plateau(table), plateau.age_ratio(table, room)
    papers, ours = (plateau.age_reached(table, each) for each in (PAPER, room))
    if top.n < FEWEST_UNITS:
        return f"{TOO_FEW} Over the later half of life, the paper's room classes {top.value:.0%} of them correctly."
    start = f"The paper's room levels off at an accuracy of {percent(top)}"
    if not top.low > plateau.CHANCE or math.isinf(papers.value):
        return f"**The target cannot be judged.** {start}, which is no steady plateau above chance."
    verdict = "**The target of half the age is missed"
    if ratio.value <= plateau.TARGET:
        verdict = "**The target of half the age is met"
    if ratio.low <= plateau.TARGET < ratio.high:
        verdict += ", though the interval allows either answer"
    found = "never gets there" if math.isinf(ours.value) else f"gets there at {_age(ours)}"
    if math.isfinite(ours.value):
        found += f", which is {format(ratio, '.2f').replace('inf', '∞')} times that age"
    return f"{verdict}.** {start}, and comes near it at {_age(papers)}. The room from the {room} search {found}."


def finalists(table: pd.DataFrame, early_steps: int) -> pd.DataFrame:
    """For each room lived in to the end: early accuracy, the age of reaching the plateau, and its cost in learning."""
    lives = table[(table["test"] == "life") & (table["age"] == early_steps)]
    loss = lives.pivot(index="replicate", columns="room", values="animate_loss")
    rows = {
        ROOMS[room]: {
            f"Accuracy at {early_steps:,} steps": statistics.proportion(plateau.hits(table, room)[early_steps]),
            "Near the plateau at (steps)": _bounded(plateau.age_reached(table, room), ",.0f"),
            "Final performance over the paper's room's": statistics.geometric_mean(loss[PAPER] / loss[room]),
        }
        for room in ROOMS
        if room in loss
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Early room")


def rescored(table: pd.DataFrame, searches: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each winner's score in its own search, and on learners that no search met."""
    best = {
        f"{size} {sampler}": score
        for size, trials in searches.items()
        for sampler, score in trials.groupby("sampler")["score"].max().items()
    }
    rows = {
        title: {
            "R² in the search": best.get(room, math.nan),
            "R², new learners": statistics.mean(glimpse(table, room)["explained"]),
            "Accuracy, new learners": statistics.proportion(glimpse(table, room)["correct"]),
        }
        for room, title in ROOMS.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Room")


def against_random(table: pd.DataFrame, rooms: Mapping[str, Display], size: str) -> str:
    """How the guided winner of the "long" or "short" search fares on new learners."""
    guided, random = f"{size} guided", f"{size} random"
    over_random, over_paper = advantage(table, guided, random), advantage(table, guided, PAPER)
    words = ("better than", "worse than", "not clearly better or worse than")
    text = f"As a predictor, the {size} guided winner is {side(over_paper, *words)} the paper's room "
    text += f"(difference in R², {over_paper:.2f}). "
    if rooms[guided] == rooms[random]:
        return text + "Guidance added nothing: the random search chose the very same room."
    return text + f"It is {side(over_random, *words)} the random search's winner ({over_random:.2f})."


def luck(table: pd.DataFrame, trials: pd.DataFrame) -> str:
    """Whether the long guided winner keeps its score on new learners."""
    own = trials.loc[trials["sampler"] == "guided", "score"].max()
    fresh = statistics.mean(glimpse(table, FOUND)["explained"])
    reading = side(
        fresh,
        "If anything, the search undersold it.",
        "Its score did not carry over: the search partly fitted the luck of its own learners.",
        "The two are not clearly different.",
        null=own,
    )
    return (
        f"The long guided winner scored {statistics.number(own, '.2f')} in its search, and {fresh:.2f} here. {reading}"
    )


def contents(rooms: Mapping[str, Display]) -> pd.DataFrame:
    """What each room shows in each quadrant."""
    rows = {ROOMS[name]: display.names() for name, display in rooms.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=[name.capitalize() for name in SHARES]).rename_axis(
        "Room"
    )


def quadrants(table: pd.DataFrame, display: Display) -> pd.DataFrame:
    """For each quadrant of the found room: what is lost when it is made static, and whose gaze it draws."""
    seen = glimpse(table, FOUND)
    rows = {
        f"{quadrant}: {name}": {
            "R² lost if static": advantage(table, FOUND, f"without {quadrant}"),
            "Share of gaze": statistics.mean(seen[SHARES[quadrant]]),
            **{
                f"r with {trait}": statistics.correlation(seen[SHARES[quadrant]], seen[trait]).value
                for trait in ("progress", "novelty", "error")
            },
        }
        for quadrant, name in enumerate(display.names())
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Quadrant")


def features(trials: pd.DataFrame) -> dict[str, Estimate]:
    """Among a random search's rooms, the mean score of those with a feature minus that of those without.

    A feature of noise or of animate agents is compared among the rooms that have one. "Fast" is above the median.
    """
    rooms = trials[trials["sampler"] == "random"]
    parts = rooms["display"].map(lambda display: display.behaviours).explode()

    def highest(stimulus: str, name: str) -> pd.Series:
        own = parts[parts.map(lambda part: part.stimulus) == stimulus]
        return own.map(lambda part: getattr(part, name)).astype(float).groupby(level=0).max()

    marks = {f"Has {name}": (parts.map(type) == kind).groupby(level=0).any() for name, kind in KINDS.items()}
    for stimulus in ("periodic", "noise", "animate"):
        fastest = highest(stimulus, "speed")
        marks[f"Its {stimulus} agent is fast"] = fastest > fastest.median()
    marks["An animate agent is stochastic"] = highest("animate", "stochastic") > 0
    return {
        name: statistics.difference(*(rooms["score"][mark.index[mark == has]] for has in (True, False)))
        for name, mark in marks.items()
    }


def clear(estimates: Mapping[str, Estimate], sign: int = 1) -> list[str]:
    """The names whose intervals lie wholly on one side of 0."""
    return [name for name, each in estimates.items() if side(each, "+", "−", "") == ("+" if sign > 0 else "−")]


def _bounded(estimate: Estimate, spec: str) -> str:
    return format(estimate, spec).replace("inf", "never")


def _age(estimate: Estimate) -> str:
    return f"{_bounded(estimate, ',.0f')} steps"
