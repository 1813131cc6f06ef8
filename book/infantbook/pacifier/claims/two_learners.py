"""Claims that set the self-supervised learner against the reinforcement learner."""

from functools import partial

import numpy as np
import pandas as pd

from infantbook.claims import Claim, Finding, above, every, under
from infantbook.pacifier.claims.rules import (
    BURST,
    FROM_ONE_ROW,
    SIZES,
    THREE_READINGS,
    in_each_reading,
    jointly,
    with_shortfall,
)
from infantbook.pacifier.sweeps import FatigueOnMouth
from infantbook.pacifier.tables import published_size
from infantlib.pacifier.effects import AGES, NO_ESTIMATE, in_age, interaction
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.studies import Reinforcement, SelfSupervised
from infantlib.statistics import CONFIDENCE, Estimate


def _rl_minus_ssl(ssl: pd.DataFrame, rl: pd.DataFrame, column: str, age: str) -> Estimate:
    both = pd.concat([ssl.assign(learner="SSL"), rl.assign(learner="RL")], ignore_index=True)
    return interaction(both[both["age"] == age], column, by="learner", groups=("SSL", "RL"))


def slowness(ssl: pd.DataFrame, rl: pd.DataFrame, column: str) -> Estimate:
    """How many times longer the reinforcement learner's newborns take to settle: a ratio of geometric means."""
    ssl, rl = (table.assign(log=np.log(table[column])) for table in (ssl, rl))
    return _rl_minus_ssl(ssl, rl, "log", "0mo").map(np.exp)


def rl_is_slower(ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    return under(
        {
            f"in {count}": above(slowness(ssl, rl, f"{count}_to_settle"), 1, ratio=True, unit=f"times as many {count}")
            for count in ("updates", "steps")
        }
    )


S15 = Claim(
    "S15",
    "RL learns more slowly than SSL over equal steps.",
    where="II-D",
    basis="our reconstruction",
    criterion="RL newborns take longer than SSL newborns to come within twice the best constant command's distance "
    "from their habit: the ratio of geometric means is above 1. Time is counted in updates of the networks. Another "
    "reading counts steps of 0.1 s.",
    chapter="self-exploration/reinforcement",
    needs=(SelfSupervised, Reinforcement),
    test=rl_is_slower,
    unit="times as many updates",
    figure="learning-speed",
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
    lead = above(Estimate(float(found), float(low), float(high), int(infants)), unit="standard deviations")
    return with_shortfall(lead, "infants of each age", 0)


S16 = Claim(
    "S16",
    "SSL separates the ages better than RL.",
    where="III-C",
    basis="calibrated",
    criterion="The age difference in standard deviations, whatever its direction, averaged over the six comparisons, "
    "is larger in SSL (bootstrap over infants)." + THREE_READINGS,
    chapter="self-exploration/comparisons",
    needs=(SelfSupervised, Reinforcement, FatigueOnMouth),
    test=lambda ssl, rl, on_mouth: in_each_reading(partial(ssl_separates_better, ssl), rl, on_mouth),
    unit="standard deviations",
    figure="effect-sizes",
)


def rl_bursts_more(ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    ssl, rl = (own.assign(bursts=(own[BURST] > 0).astype(float).where(own[BURST].notna())) for own in (ssl, rl))
    published = published_size(BURST, "RL", "2mo") - published_size(BURST, "SSL", "2mo")
    larger = {
        "RL minus SSL": above(_rl_minus_ssl(ssl, rl, BURST, "2mo"), published=published, unit="model units"),
        "RL's own burst": above(in_age(rl, BURST, "2mo"), unit="model units (RL's own burst)"),
    }
    more_reliable = above(_rl_minus_ssl(ssl, rl, "bursts", "2mo"), unit="more of the infants, as a share")
    return every({"larger": jointly(larger), "more reliable": more_reliable})


S17 = Claim(
    "S17",
    "RL's extinction burst is larger and more reliable than SSL's.",
    where="III-C",
    basis="calibrated",
    criterion="In two-month-olds, RL's mean burst is above 0 and above SSL's, and a larger share of RL infants have "
    "one." + FROM_ONE_ROW + THREE_READINGS,
    chapter="self-exploration/comparisons",
    needs=(SelfSupervised, Reinforcement, FatigueOnMouth),
    test=lambda ssl, rl, on_mouth: in_each_reading(partial(rl_bursts_more, ssl), rl, on_mouth),
    unit="model units",
    figure="extinction-burst",
)

CLAIMS = (S15, S16, S17)
