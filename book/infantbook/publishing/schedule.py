"""Two chapters at a time, so that one simulates while the other starts or draws, and how long is left."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing import TimeoutError
from multiprocessing.pool import ThreadPool
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from infantlib.study import Scale

USUAL_SECONDS = Path(__file__).with_name("seconds.csv")
"""What each chapter took in a cold build. They decide only the order and the estimate of the time left."""
_AT_ONCE = 2  # more would mostly wait for each other's simulations, and hold more memory


class Schedule:
    """The longest chapters go first, and the pages at the top of the book, which sum them up, go last."""

    def __init__(self, names: Sequence[str], scale: Scale, workers: int) -> None:
        usual = pd.read_csv(USUAL_SECONDS, index_col="chapter")["quick" if scale == "quick" else "standard"]
        self._usual = {name: usual.get(name, usual.median()) for name in names}
        self._order = sorted(names, key=lambda name: (name.count("/") == 1, -self._usual[name]))
        self._at_once = min(_AT_ONCE, workers, len(names) or 1)
        self._share = workers // self._at_once
        self._started: dict[str, float] = {}
        self._finished: list[str] = []

    def run(self, work: Callable[[str], str]) -> Iterator[str]:
        """Do the work for each name, and yield a line about each as it ends. A failure ends it all at once."""

        def timed(name: str) -> tuple[str, str]:
            self._started[name] = time.monotonic()
            return name, work(name)

        # Kernels inherit these. Their own bars would overwrite each other.
        os.environ.update(INFANTLIB_WORKERS=str(self._share), OMP_NUM_THREADS=str(self._share), TQDM_DISABLE="1")
        bar = tqdm(total=1, bar_format="{percentage:3.0f}% |{bar:20}| {desc}", leave=False, disable=None)
        with bar, ThreadPool(self._at_once) as pool:
            results = pool.imap_unordered(timed, self._order)
            while len(self._finished) < len(self._order):
                with suppress(TimeoutError):
                    name, outcome = results.next(timeout=1)
                    self._finished.append(name)
                    bar.clear()
                    yield f"{name}: {outcome} ({len(self._finished)} of {len(self._order)}{self._time_left()})"
                running = [Path(name).name for name in self._started.copy() if name not in self._finished]
                bar.n = self._done()
                bar.set_description_str(" and ".join(running) + self._time_left())

    def _done(self) -> float:
        """The share of the usual time that is behind us. A chapter that overruns waits just short of its end."""
        seconds = sum(
            self._usual[name] if name in self._finished else min(time.monotonic() - start, 0.9 * self._usual[name])
            for name, start in self._started.copy().items()
        )
        return seconds / sum(self._usual.values())

    def _time_left(self) -> str:
        if len(self._finished) == len(self._order) or not (done := self._done()):
            return ""
        seconds = (time.monotonic() - min(self._started.copy().values())) * (1 - done) / done
        return f", about {max(1, round(seconds / 60))} min left"
