"""Each agent's most recent experience, to learn from again."""

import torch
from torch import Tensor

from infantlib._batched.streams import Streams


class Replay:
    """A ring of ``capacity`` rows of ``width`` numbers for each agent. All agents add at the same pace."""

    def __init__(self, streams: Streams, capacity: int, width: int, device: str = "cpu") -> None:
        self._streams, self._capacity, self._added = streams, capacity, 0
        self._rows = torch.zeros(len(streams), capacity, width, device=device)
        self._starts = capacity * torch.arange(len(streams), device=device)[:, None]

    def add(self, rows: Tensor) -> None:
        """Store ``(agents, count, width)``, oldest first."""
        rows = rows[:, -self._capacity :]
        places = torch.arange(self._added, self._added + rows.shape[1], device=rows.device) % self._capacity
        self._rows.index_copy_(1, places, rows)
        self._added += rows.shape[1]

    def sample(self, count: int) -> Tensor:
        """``(agents, count, width)``, drawn with replacement from each agent's own rows."""
        places = torch.from_numpy(self._streams.integers(0, min(self._added, self._capacity), count))
        chosen = (places.to(self._starts.device) + self._starts).view(-1)
        return self._rows.flatten(0, 1).index_select(0, chosen).view(len(self._rows), count, -1)
