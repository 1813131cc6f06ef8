"""Both learners in one infant, which the paper proposes as future work. Nothing in it is tuned."""

from dataclasses import replace

import numpy as np

from infantlib.pacifier.infant import Infant, Learner, Outcome
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.ssl import SSL
from infantlib.running.chunks import Chunk
from infantlib.settings import setting


class Blend(Learner):
    """The command is a weighted mean of what a self-supervised and a reinforcement learner each intend."""

    share: float = setting(0.5, "The self-supervised learner's share of the command.", ge=0, le=1)
    ssl: SSL = setting(SSL(), "The self-supervised half.")
    sac: SAC = setting(SAC(), "The reinforcement half.")

    def start(self, chunk: Chunk[Infant]) -> "BlendedMinds":
        return BlendedMinds(chunk, self)


class BlendedMinds:
    """Each half learns from every step in its own way, and meets the other as part of the body."""

    def __init__(self, chunk: Chunk[Infant], settings: Blend) -> None:
        self._share = settings.share
        self._fast, self._slow = (
            half.start(replace(chunk, settings=tuple(infant.replace(learner=half) for infant in chunk.settings)))
            for half in (settings.ssl, settings.sac)
        )

    def act(self, memory: np.ndarray) -> np.ndarray:
        return self._share * self._fast.act(memory) + (1 - self._share) * self._slow.act(memory)

    def learn(self, outcome: Outcome) -> None:
        self._fast.learn(outcome)
        self._slow.learn(outcome)
