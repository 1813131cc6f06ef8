"""The stored search: reading it, and adding to it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from infantbook.pacifier.search.scoring import distance, improves
from infantbook.pacifier.search.trials import ROUND, defaults, propose, simulate
from infantlib.running.files import replacing
from infantlib.running.fingerprint import versions

STORED = Path(__file__).with_name("record.json")
COMMAND = "python -m infantbook.pacifier.search"
FIRST_SEED, RERUN_SEED = 2000, 1000
"""Each round has the next seed. The book's own are far below."""
FINALISTS = 5

type Trial = dict[str, Any]


@dataclass
class SearchRecord:
    """Every trial in order, and the reruns, of which the first is of the book's defaults."""

    infants: int = 4
    rerun_infants: int = 20
    """Both are of each age."""
    phase_steps: int = 900
    versions: dict[str, str] = field(default_factory=lambda: versions() | {"optuna": version("optuna")})
    trials: list[Trial] = field(default_factory=list)
    reruns: list[Trial] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path = STORED) -> Self:
        return cls(**json.loads(path.read_bytes()))

    def write(self, path: Path) -> None:
        """As JSON, with a line for each trial."""
        parts = (f'"{name}": {_lines(value)}' for name, value in vars(self).items())
        with replacing(path) as scratch:
            scratch.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")

    @property
    def rounds(self) -> int:
        return len(self.trials) // ROUND

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """The settings tried, best first and each once. The sampler sometimes repeats itself."""
        return [dict(each) for each in dict.fromkeys(tuple(t["settings"].items()) for t in _closest(self.trials))]

    @property
    def core_minutes(self) -> float:
        return sum(trial["core_seconds"] for trial in self.trials + self.reruns) / 60

    @property
    def default(self) -> Trial:
        return self.reruns[0]

    @property
    def winner(self) -> Trial:
        return _closest(self.reruns[1:])[0]

    @property
    def winner_is_better(self) -> bool:
        return improves(self.winner["means"], on=self.default["means"])

    def extend(self, rounds: int, path: Path) -> None:
        """Search until there are this many rounds, and rerun the best. It is saved at each step, so it can resume."""
        while self.rounds < rounds:
            seed = FIRST_SEED + self.rounds
            candidates = propose(self.trials, seed)
            self.trials += simulate(candidates, seed=seed, infants=self.infants, phase_steps=self.phase_steps)
            self.write(path)
        for candidate in [defaults(), *self.candidates[:FINALISTS]]:
            if candidate not in [rerun["settings"] for rerun in self.reruns]:
                size = {"infants": self.rerun_infants, "phase_steps": self.phase_steps}
                self.reruns += simulate([candidate], seed=RERUN_SEED, **size)
                self.write(path)


def _closest(trials: Sequence[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: distance(trial["means"]))


def _lines(value: Any) -> str:
    return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]" if isinstance(value, list) else json.dumps(value)
