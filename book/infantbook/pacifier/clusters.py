"""The clusters that infants' activity falls into. The paper gives no rule for finding them, so this one is ours."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from infantlib.pacifier.activity import binned
from infantlib.pacifier.measures import Session

MOST_CLUSTERS = 6
CLEAR_SILHOUETTE = 0.5
"""The usual bound for clusters that are more than an artefact of asking for them."""
ATYPICAL_SHARE = 0.05
CLUSTER_RULE = (
    f"Infants with alike activity curves are merged into 2 to {MOST_CLUSTERS} clusters (Ward's method). We keep the "
    "number with the best silhouette, a score of up to 1 for how well the clusters stand apart. If that is below "
    f"{CLEAR_SILHOUETTE}, there is one cluster. An infant alone in a cluster, or in one with under "
    f"{ATYPICAL_SHARE:.0%} of the infants, is an atypical run."
)


def find_clusters(curves: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row's cluster under ``CLUSTER_RULE`` (1 is the largest, 0 is atypical), and the best silhouette."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from sklearn.metrics import silhouette_score

    one = np.ones(len(curves), int)
    curves = curves[:, ~np.isnan(curves).any(axis=0)]
    if len(curves) < 4 or not np.ptp(curves, axis=0).any():
        return one, np.nan
    tree = linkage(curves, "ward")
    cuts = [fcluster(tree, count, "maxclust") for count in range(2, min(MOST_CLUSTERS, len(curves) - 1) + 1)]
    scores = [float(silhouette_score(curves, cut)) if np.ptp(cut) else -1.0 for cut in cuts]
    if max(scores) < CLEAR_SILHOUETTE:
        return one, max(scores)
    best = pd.Series(cuts[int(np.argmax(scores))])
    sizes = best.value_counts()
    typical = sizes.index[sizes >= max(2, ATYPICAL_SHARE * len(curves))]
    return typical.get_indexer(pd.Index(best)) + 1, max(scores)


def clusters(sessions: Sequence[Session], age: str = "2mo", *, by: str = "age") -> pd.DataFrame:
    """A row for each infant of one group: labels, ``cluster`` and ``silhouette``. Each order is clustered alone."""
    bins = binned(sessions)
    infants = pd.concat([session.infants for session in sessions]).sort_index()
    infants = infants[infants[by] == age].assign(cluster=1, silhouette=np.nan)
    for _, rows in bins[bins[by] == age].groupby("first"):
        curves = rows.pivot(columns=["position", "bin"], values="activity")
        found, silhouette = find_clusters(curves.to_numpy())
        infants.loc[curves.index, "cluster"] = found
        infants.loc[curves.index, "silhouette"] = silhouette
    return infants
