"""Activity through the session in 15 s bins: the numbers of the paper's Fig. 4."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from infantlib.pacifier.measures import Session, present_mean
from infantlib.pacifier.protocol import CONDITIONS
from infantlib.statistics import estimates

BIN_SECONDS = 15.0


def phase_names(session: Session) -> list[str]:
    """B1, A1, N1 and so on: each phase's condition, and how often that has come up."""
    letters = [CONDITIONS[session.condition[phase.start]][0].upper() for phase in session.phases]
    return [f"{letter}{letters[: i + 1].count(letter)}" for i, letter in enumerate(letters)]


def binned(sessions: Sequence[Session], seconds: float = BIN_SECONDS) -> pd.DataFrame:
    """A row for each infant and bin: labels, ``phase``, ``position``, ``bin`` and mean ``activity``.

    Each phase is cut into equal bins of about ``seconds``. As in the paper, the first half of an opening baseline is
    left out. The index is the infant's. ``width`` is the bin's length and ``seconds`` the time shown up to its middle;
    where the infants of one order differ in these, each is given the median.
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
    table, keys = pd.concat(tables), ["first", "position", "phase", "bin"]
    axis = table.groupby(keys, observed=True)[["width"]].median()
    axis["seconds"] = axis.groupby("first", observed=True)["width"].cumsum() - axis["width"] / 2
    return table.drop(columns="width").join(axis, on=keys)


def curves(sessions: Sequence[Session], by: str = "age") -> pd.DataFrame:
    """For each order, group and bin: mean activity (``value``) and its interval across the ``n`` infants."""
    bins = binned(sessions).dropna(subset="activity")
    keys = list(dict.fromkeys(["first", by, "phase", "seconds", "width"]))
    table = estimates(bins.assign(place=bins.index), keys, "activity", across="place")
    return table.sort_values([*keys[:2], "seconds"], ignore_index=True).assign(unit=sessions[0].unit)
