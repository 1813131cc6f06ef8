"""Activity through the session in 15 s bins, the clusters that infants fall into, and the paper's Fig. 4."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from infantlib.pacifier.measures import PSI_PER, Session, present_mean, signal_of
from infantlib.pacifier.protocol import CONDITIONS
from infantlib.statistics import mean

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from infantlib.style import Chart

BIN_SECONDS = 15.0
MOST_CLUSTERS = 6
CLEAR_SILHOUETTE = 0.5
"""The usual bound for clusters that are more than an artefact of asking for them."""
ATYPICAL_SHARE = 0.05
CLUSTER_RULE = (
    f"Ward's method cuts the infants' activity curves into 2 to {MOST_CLUSTERS} clusters, and the cut with the highest "
    f"mean silhouette is kept. If that is below {CLEAR_SILHOUETTE}, there is one cluster. An infant alone in a "
    f"cluster, or in one with under {ATYPICAL_SHARE:.0%} of the infants, is an atypical run."
)


def phase_names(session: Session) -> list[str]:
    """B1, A1, N1 and so on: each phase's condition, and how often that has come up."""
    letters = [CONDITIONS[session.condition[phase.start]][0].upper() for phase in session.phases]
    return [f"{letter}{letters[: i + 1].count(letter)}" for i, letter in enumerate(letters)]


def binned(sessions: Sequence[Session], seconds: float = BIN_SECONDS) -> pd.DataFrame:
    """A row for each infant and bin: labels, ``phase``, ``position``, ``bin`` and mean ``activity``.

    Each phase is cut into equal bins of about ``seconds``. As in the paper, the first half of an opening baseline is
    left out. The index is the infant's, and ``width`` is the bin's length in seconds.
    """
    tables = []
    for session in sessions:
        bins, activity = [], []
        for position, (name, phase) in enumerate(zip(phase_names(session), session.phases, strict=True)):
            elapsed = session.time[phase] - session.time[phase.start]
            duration = elapsed[-1] + session.interval
            skipped = duration / 2 if position == 0 and name == "B1" else 0
            count = max(1, round((duration - skipped) / seconds))
            edges = np.searchsorted(elapsed + session.interval / 100, np.linspace(skipped, duration, count + 1))
            for index in range(count):
                bins.append((name, position, index, (duration - skipped) / count))
                samples = session.pressure[:, phase.start + edges[index] : phase.start + edges[index + 1]]
                activity.append(present_mean(samples.astype(float)))
        table = session.infants.iloc[np.tile(np.arange(len(session.infants)), len(bins))]
        columns = pd.DataFrame(bins, columns=["phase", "position", "bin", "width"]).items()
        repeated = {str(name): column.to_numpy().repeat(len(session.infants)) for name, column in columns}
        tables.append(table.assign(**repeated, activity=np.concatenate(activity)))
    return pd.concat(tables)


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


def curves(sessions: Sequence[Session], cluster_age: str | None = None, by: str = "age") -> pd.DataFrame:
    """Fig. 4's numbers: mean activity, with its interval across infants, for each order, group, cluster and bin."""
    bins = binned(sessions)
    cluster = pd.Series(dtype=int) if cluster_age is None else clusters(sessions, cluster_age, by=by)["cluster"]
    bins["cluster"] = cluster.reindex(bins.index, fill_value=1).to_numpy()
    bins["run"] = np.where(bins["cluster"] == 0, bins.index, -1)  # atypical runs are drawn one by one
    bins = bins.reset_index(drop=True)
    axis = bins.groupby(["first", "position", "phase", "bin"])["width"].median().reset_index()
    axis["seconds"] = axis.groupby("first")["width"].cumsum() - axis["width"] / 2
    keys = ["first", by, "cluster", "run", "position", "phase", "bin"]
    estimates = bins.groupby(keys)["activity"].apply(lambda values: mean(values.dropna()))
    table = pd.DataFrame([vars(estimate) for estimate in estimates], index=estimates.index).reset_index()
    table = table.merge(axis).rename(columns={"value": "activity", "n": "infants"})
    return table.drop(columns=["position", "bin"]).assign(unit=sessions[0].unit)


def pressure_unit(unit: str) -> str:
    """A unit as an axis or caption states it."""
    return unit if unit == "psi" else f"{unit}; 1 = {PSI_PER[unit]} psi"


def _shade_phases(axes: "Axes", rows: pd.DataFrame) -> None:
    from infantlib.style import colour

    for name, phase in rows.groupby("phase"):
        start, stop = (phase["seconds"] - phase["width"] / 2).min(), (phase["seconds"] + phase["width"] / 2).max()
        condition = next(condition for condition in CONDITIONS if condition[0].upper() == str(name)[0])
        axes.axvspan(start, stop, color=colour(condition), alpha=0.1, linewidth=0)
        axes.text((start + stop) / 2, 1.01, str(name), ha="center", va="bottom", transform=axes.get_xaxis_transform())


def activity_chart(sessions: Sequence[Session], cluster_age: str | None = None, *, by: str = "age") -> "Chart":
    """Fig. 4: a panel for each order and a line for each group, or for each cluster of the age ``cluster_age``."""
    from infantlib.style import WIDTH, Chart, label, palette, subplots

    table = curves(sessions, cluster_age, by)
    colours = palette(sorted(table[by].unique()))
    panels = list(table.groupby("first"))
    figure, row = subplots(1, len(panels), sharey=True, squeeze=False, figsize=(WIDTH, 4.2))
    for axes, (first, rows) in zip(row[0], panels, strict=True):
        _shade_phases(axes, rows)
        lines = {}
        for (group, cluster, _), line in rows.groupby([by, "cluster", "run"]):
            own = rows[rows[by] == group]
            if cluster == 0:
                dashes, text = ":", f"{label(group)}, atypical ({own.loc[own['cluster'] == 0, 'run'].nunique()})"
            else:
                dashes = ("-", "--", "-.")[(int(str(cluster)) - 1) % 3]
                part = f", cluster {cluster}" if own["cluster"].max() > 1 else ""
                text = f"{label(group)}{part} ({line['infants'].max()})"
                axes.fill_between("seconds", "low", "high", data=line, color=colours[group], alpha=0.18, linewidth=0)
            style = {"color": colours[group], "linestyle": dashes, "linewidth": 1.6 if cluster else 0.9}
            (lines[text],) = axes.plot(line["seconds"], line["activity"], **style)
        axes.axhline(sessions[0].threshold, color="0.4", linewidth=0.6, zorder=1)
        axes.legend(lines.values(), lines, loc="upper center", bbox_to_anchor=(0.5, -0.2))
        axes.set_title(f"{label(first)} first", pad=18)
        axes.set(xlabel="Time shown (s)", xlim=(0, (rows["seconds"] + rows["width"] / 2).max()))
    top = 1.15 * max(table["activity"].max(), sessions[0].threshold)  # a tiny cluster's interval must not set the scale
    row[0, 0].set(ylabel=f"Mean {signal_of(sessions)}\n({pressure_unit(sessions[0].unit)})")
    row[0, 0].set_ylim(min(0, table["activity"].min()), top)
    return Chart(figure, table.drop(columns="width"))
