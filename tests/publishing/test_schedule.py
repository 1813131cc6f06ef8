import os
import threading
from unittest.mock import patch

import pandas as pd
import pytest

from infantbook.publishing.schedule import USUAL_SECONDS, Schedule

NAMES = ["book/scorecard", "book/self-exploration/mouth", "book/mine/new", "book/social-attention/attention"]


@pytest.fixture(autouse=True)
def own_environment():
    with patch.dict(os.environ):
        yield


def test_one_worker_runs_the_longest_chapter_first_and_the_summing_up_last():
    lines = list(Schedule(NAMES, "standard", workers=1).run(lambda _: "done"))
    assert [line.partition(":")[0] for line in lines] == NAMES[::-1]
    assert "min left" in lines[0]
    assert lines[-1] == "book/scorecard: done (4 of 4)"


def test_two_chapters_run_at_once_with_half_the_workers_each():
    both = threading.Barrier(2, timeout=60)

    def work(_):
        both.wait()
        return f"had {os.environ['INFANTLIB_WORKERS']}"

    assert ["had 3" in line for line in Schedule(NAMES, "quick", workers=6).run(work)] == [True] * 4


def test_a_failure_does_not_wait_for_the_other_chapter():
    released, ended = threading.Event(), []

    def work(name):
        if name.endswith("new"):
            raise KeyError(name)
        released.wait(60)
        ended.append(name)

    with pytest.raises(KeyError, match="new"):
        list(Schedule(NAMES, "quick", workers=2).run(work))
    assert not ended
    released.set()


def test_every_chapter_has_its_usual_time():
    root = USUAL_SECONDS.parents[3]
    chapters = {path.relative_to(root).with_suffix("").as_posix() for path in root.glob("book/**/*.ipynb")}
    assert set(pd.read_csv(USUAL_SECONDS)["chapter"]) == {name for name in chapters if "/." not in name}
