"""Each agent's most recent experience, to learn from again."""

import numpy as np

from infantlib._batched.streams import Streams


class Replay:
    """A ring of ``capacity`` rows of ``width`` numbers for each agent. All agents add at the same pace."""

    def __init__(self, streams: Streams, capacity: int, width: int) -> None:
        self._streams, self._capacity, self._added = streams, capacity, 0
        self._rows = np.zeros((len(streams), capacity, width), np.float32)
        self._starts = capacity * np.arange(len(streams))[:, None]

    def add(self, rows: np.ndarray) -> None:
        """Store ``(agents, count, width)``, oldest first."""
        rows = rows[:, -self._capacity :]
        self._rows[:, np.arange(self._added, self._added + rows.shape[1]) % self._capacity] = rows
        self._added += rows.shape[1]

    def sample(self, count: int) -> np.ndarray:
        """``(agents, count, width)``, drawn with replacement from each agent's own rows."""
        places = self._streams.integers(0, min(self._added, self._capacity), count)
        return self._rows.reshape(-1, self._rows.shape[2]).take(places + self._starts, axis=0)
