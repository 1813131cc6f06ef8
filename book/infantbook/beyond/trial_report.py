"""The trial's tables and sentences, from the table of ``Intervention.measures``."""

import math

import numpy as np
import pandas as pd

from infantbook.beyond import trial
from infantbook.beyond.trial import CONTROL, HELPS, REFERENCE, SHAM, TREATED, by_arm
from infantbook.beyond.wording import TOO_FEW, percent
from infantbook.claims import FEWEST_UNITS
from infantbook.words import side
from infantlib import statistics
from infantlib.attention.measures import FINAL_VALIDATIONS, summary
from infantlib.statistics import Estimate

NAMES = {CONTROL: "No help", SHAM: "Sham", "quiet": "Quieter noise", "cue": "Cue", REFERENCE: "γ-Progress twin"}
HARM = 0.1  # a twin whose performance is lower by more than this share counts as harmed [ours]
_CHANGED = ("raised", "lowered", "did not clearly change")


def flagged_losses(table: pd.DataFrame) -> pd.DataFrame:
    """The final loss of each flagged learner in each arm."""
    return by_arm(summary(table[table["flagged"]]))


def gains(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each learner, ``arm`` and ``age``, compared with its untreated twin.

    ``gain`` is the trial's outcome at that age, ``final_gain`` the outcome itself, and ``looking`` the extra share of
    gaze on the animate agent.
    """
    table = table.assign(final=table["agent"].map(summary(table)["animate_loss"]))
    untreated = table.loc[table["arm"] == CONTROL, ["replicate", "age", "animate_loss", "animate", "final"]]
    pairs = table[table["arm"].isin(TREATED)].merge(untreated, on=["replicate", "age"], suffixes=("", " untreated"))
    return pairs.assign(
        gain=trial.gain(pairs["animate_loss"], pairs["animate_loss untreated"]),
        final_gain=trial.gain(pairs["final"], pairs["final untreated"]),
        looking=pairs["animate"] - pairs["animate untreated"],
    )


def final_gains(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of :func:`gains` at the end of life."""
    return gains(table).query("age == age.max()")


def headline(table: pd.DataFrame) -> str:
    """Whether a help meets the target, and each arm's effect."""
    losses = flagged_losses(table)
    effects = {arm: trial.effect(losses[arm], losses[CONTROL]) for arm in TREATED}
    subjects = {"cue": "a cue toward the animate agent", "quiet": "quieter noise", SHAM: "the sham"}
    told = [f"{who} {side(effects[arm], *_CHANGED, null=1)} it, ×{effects[arm]:.2f}" for arm, who in subjects.items()]
    results = f"Against no help, on the final performance of {len(losses)} flagged learners: {'; '.join(told)}."
    closed = {arm: trial.gap_closed(losses, arm) for arm in HELPS}
    best = max(HELPS, key=lambda arm: closed[arm].value)
    if len(losses) < FEWEST_UNITS:
        ratios = "; ".join(f"{who}, ×{effects[arm].value:.2f}" for arm, who in subjects.items())
        return f"{TOO_FEW} Final performance of these {len(losses)} over no help: {ratios}."
    if math.isnan(closed[best].value):
        return f"**The target cannot be judged**, as the γ-Progress twins are not clearly ahead. {results}"
    verdict = f"The target of closing half the gap is {'met' if closed[best].value >= trial.TARGET else 'missed'}"
    if closed[best].low < trial.TARGET <= closed[best].high:
        verdict += ", though the interval allows either answer"
    shares = " and ".join(f"{subjects[arm]} closes {percent(closed[arm])}" for arm in HELPS)
    return f"**{verdict}.** Of the gap to γ-Progress, {shares}. {results}"


def primary(table: pd.DataFrame) -> pd.DataFrame:
    """The planned analysis of the flagged learners, over all starting ages."""
    losses = flagged_losses(table)
    rows = {
        NAMES[arm]: {
            "Performance over no help": trial.effect(losses[arm], losses[CONTROL]),
            "Performance over the sham": trial.effect(losses[arm], losses[SHAM]),
            "Share of the gap closed": trial.gap_closed(losses, arm),
        }
        for arm in (*TREATED, REFERENCE)
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Arm")


def by_start(table: pd.DataFrame, arm: str) -> str:
    """Whether the earliest start does better than the latest."""
    own = final_gains(table).query("flagged and arm == @arm")
    first, last = own["start"].min(), own["start"].max()
    if first == last:
        return f"{NAMES[arm]}: only one starting age was tried."
    ratio = statistics.difference(*(own.loc[own["start"] == age, "final_gain"] for age in (first, last))).map(np.exp)
    words = side(ratio, "better than", "worse than", "not clearly better or worse than", null=1)
    return f"{NAMES[arm]}: starting at {first:,} steps is {words} starting at {last:,} (×{ratio:.2f})."


def subgroups(table: pd.DataFrame) -> pd.DataFrame:
    """Each arm's effect, and how many it harmed, among flagged and unflagged learners with each behaviour."""
    rows = {
        (NAMES[arm], "flagged" if flagged else "not flagged", behaviour): {
            "Performance over no help": statistics.mean(own).map(np.exp),
            "Harmed": f"{(np.exp(own) < 1 - HARM).sum()} of {len(own)}",
        }
        for arm in TREATED
        for (flagged, behaviour), own in final_gains(table)
        .query("arm == @arm")
        .sort_values(["flagged", "behaviour"], ascending=[False, True])
        .groupby(["flagged", "behaviour"], sort=False)["final_gain"]
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["Arm", "Learners", "Animate agent"])


def who(table: pd.DataFrame, arm: str) -> str:
    """Whom one arm helps and harms."""
    own = final_gains(table).query("arm == @arm")
    within = own[["final_gain", "error"]] - own.groupby("behaviour")[["final_gain", "error"]].transform("mean")
    r = statistics.correlation(within["error"], within["final_gain"])
    harmed = np.exp(own["final_gain"]) < 1 - HARM
    fare = side(r, "better", "worse", "neither clearly better nor worse")
    return (
        f"{NAMES[arm]}: learners more drawn to error fare {fare} under it "
        f"(r within behaviour, {r:.2f}). It harmed {harmed[own['flagged']].sum()} of {own['flagged'].sum()} flagged "
        f"learners and {harmed[~own['flagged']].sum()} of {(~own['flagged']).sum()} others."
    )


def lasting(table: pd.DataFrame, arm: str) -> dict[str, Estimate]:
    """One arm's effects on the flagged learners: as help ends, and at the end of life."""
    own = gains(table).query("flagged and arm == @arm")
    at_stop = own.query("age == stop").set_index("replicate")
    late = own.groupby("replicate").tail(FINAL_VALIDATIONS).groupby("replicate")
    return {
        "Performance as help ends": statistics.mean(at_stop["gain"]).map(np.exp),
        "Performance at the end": statistics.mean(at_stop["final_gain"]).map(np.exp),
        "End over then": statistics.mean(at_stop["final_gain"] - at_stop["gain"]).map(np.exp),
        "Extra gaze during help": statistics.mean(
            own.query("start < age <= stop").groupby("replicate")["looking"].mean()
        ),
        "Extra gaze at the end": statistics.mean(late["looking"].mean()),
    }


def outlasts(table: pd.DataFrame, arm: str) -> str:
    """Whether one arm's gain, and its change in gaze, outlast it."""
    _, final, change, _, looking = lasting(table, arm).values()
    return (
        f"{NAMES[arm]}: at the end of life there is {side(final, 'a gain', 'a loss', 'no clear gain', null=1)}. Since "
        f"help stopped, the ratio {side(change, 'has grown', 'has shrunk', 'has not clearly changed', null=1)}. "
        f"These learners then look at the animate agent "
        f"{side(looking, 'more than', 'less than', 'neither clearly more nor less than')} their untreated twins."
    )
