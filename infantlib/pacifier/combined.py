"""Both learners in one infant, which the paper proposes. Nothing in it is tuned."""

from dataclasses import replace

import numpy as np

from infantlib.pacifier.infant import Infant, Learner, Outcome
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.ssl import SSL
from infantlib.running.chunks import Chunk
from infantlib.settings import setting


class Blend(Learner):
    """The command is a weighted mean of what the two learners intend."""

    share: float = setting(0.5, "The self-supervised half's weight.", ge=0, le=1)
    ssl: SSL = setting(SSL(), "The self-supervised half.")
    sac: SAC = setting(SAC(), "The reinforcement half.")

    def start(self, chunk: Chunk[Infant]) -> BlendedMinds:
        return BlendedMinds(chunk, self)


class BlendedMinds:
    """Each half learns in its own way, and meets the other as part of the body."""

    def __init__(self, chunk: Chunk[Infant], settings: Blend) -> None:
        self._share, self._halves = settings.share, []
        for half in (settings.ssl, settings.sac):
            infants = tuple(infant.replace(learner=half) for infant in chunk.settings)
            self._halves.append(half.start(replace(chunk, settings=infants)))

    def act(self, memory: np.ndarray) -> np.ndarray:
        ssl, sac = (half.act(memory) for half in self._halves)
        return self._share * ssl + (1 - self._share) * sac

    def learn(self, outcome: Outcome) -> None:
        for half in self._halves:
            half.learn(outcome)
