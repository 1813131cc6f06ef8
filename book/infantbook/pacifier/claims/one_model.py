"""Claims about the mouth, and about the self-supervised infants alone."""

import numpy as np
import pandas as pd

from infantbook.claims import Claim, Finding, above, below, every, negligible, under
from infantbook.pacifier.claims.rules import BURST, FROM_SUB_ROWS, SIZES, margin, with_shortfall
from infantbook.pacifier.studies import Clusters, Mouth
from infantbook.pacifier.tables import published_size
from infantlib.pacifier.effects import in_age, order_effect
from infantlib.pacifier.measures import COMPARISONS
from infantlib.pacifier.protocol import ORDERS
from infantlib.pacifier.studies import SelfSupervised
from infantlib.statistics import difference, mean

CHAPTER = "self-exploration/self-supervised"
PUBLISHED_CLUSTERS = 3


def mouth_follows(sucks: pd.DataFrame) -> Finding:
    mouths = sucks.groupby("mouth").agg(reached=("reached", "mean"), abruptness=("abruptness", "max"))
    return every(
        {
            "peak minus command": negligible(mean(mouths["reached"] - 1), 0.1, unit="of the command"),
            "sharpest change": below(mean(mouths["abruptness"]), 0.5, unit="of the command's jump"),
        }
    )


S1 = Claim(
    "S1",
    "The mouth turns stepped commands into smooth sucks that reach the command.",
    where="Fig. 1b",
    basis="released program",
    criterion="A mouth's peaks are on average within 10% of their commands, and no change within 0.1 s is half as "
    "large as the command's jump.",
    chapter="self-exploration/mouth",
    needs=(Mouth,),
    test=mouth_follows,
    unit="of the command",
    figure="fig-1b",
)


def newborns_do_not_change(table: pd.DataFrame) -> Finding:
    return every(
        {
            f"{COMPARISONS[name].title}, size": negligible(
                in_age(table, name, "0mo", size=True),
                margin(name, "SSL"),
                published=published_size(name, "SSL", "0mo"),
                unit="model units",
            )
            for name in SIZES
        }
    )


S10 = Claim(
    "S10",
    "SSL newborns show no change from B1 to E1, nor between conditions.",
    where="III-A",
    basis="released program",
    criterion="The sizes of E1 − B1 and of N − A are each under a quarter of the published two-month size."
    + FROM_SUB_ROWS,
    chapter=CHAPTER,
    needs=(SelfSupervised,),
    test=newborns_do_not_change,
    unit="model units",
    figure="ssl-beside-published",
)


def three_clusters(draws: pd.DataFrame) -> Finding:
    own = draws[draws["first"] == "analog"]
    counts = {
        "without atypical runs": own["clusters"],
        "each atypical run a cluster": own["clusters"] + own["atypical"],
    }
    found = under(
        {
            name: negligible(mean(count), 0.5, around=PUBLISHED_CLUSTERS, published=PUBLISHED_CLUSTERS, unit="clusters")
            for name, count in counts.items()
        }
    )
    return with_shortfall(found, "groups", PUBLISHED_CLUSTERS - found.margin, PUBLISHED_CLUSTERS + found.margin)


S11 = Claim(
    "S11",
    "SSL two-month-olds who start with analog fall into three clusters.",
    where="Fig. 4a",
    basis="released program",
    criterion="Over many groups of the paper's size, the mean number of clusters that our rule finds is within a half "
    "of three. Atypical runs are left out. Another reading counts each of them as a cluster.",
    chapter=CHAPTER,
    needs=(Clusters,),
    test=three_clusters,
    unit="clusters",
    figure="clusters",
)


def more_clusters_after_analog(draws: pd.DataFrame) -> Finding:
    return above(difference(*(draws.loc[draws["first"] == first, "clusters"] for first in ORDERS)))


S18 = Claim(
    "S18",
    "SSL: the clusters appear mostly in runs that start with analog.",
    where="III-A",
    basis="released program",
    criterion="Over many groups of the paper's size, more clusters are found in those that start with analog.",
    chapter=CHAPTER,
    needs=(Clusters,),
    test=more_clusters_after_analog,
    unit="more clusters with analog first",
    figure="clusters",
)


def burst_follows_analog(table: pd.DataFrame) -> Finding:
    estimates = {
        "after analog": in_age(table[table["first"] == "non-analog"], BURST, "2mo"),
        "after analog minus after non-analog": order_effect(table, BURST, "2mo").map(np.negative),
    }
    return every(
        {name: above(ours, margin=margin(BURST, "SSL"), unit="model units") for name, ours in estimates.items()}
    )


S19 = Claim(
    "S19",
    "SSL: two-month-olds show a burst when the last sound phase is analog.",
    where="III-A",
    basis="released program",
    criterion="The burst is above 0 after an analog phase, and larger than after a non-analog one.",
    chapter=CHAPTER,
    needs=(SelfSupervised,),
    test=burst_follows_analog,
    unit="model units",
    figure="ssl-beside-published",
)

CLAIMS = (S1, S10, S11, S18, S19)
