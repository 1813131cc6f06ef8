"""The chapter's own signal and motives, as a reader would run them."""

from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import papermill
import pytest
import torch

from benchmarks.pacifier import plain_session
from benchmarks.plain import plain
from infantlib.pacifier.infant import RELEASED, TEXT
from infantlib.pacifier.studies import SelfSupervised
from infantlib.running.runner import stream

BOOK = Path(__file__).parents[2] / "book"
MOTIVES = ("familiarity", "progress")
RUN_MOTIVES = """
import numpy as np
from infantlib.pacifier.studies import Reinforcement, SelfSupervised
def marking(step):
    open(f"{folder}/{os.getpid()}.motive", "w").close()
    return 0 * step.sound
for kind, learner in [(SelfSupervised, {}), (Reinforcement, {"warm_up": 4})]:
    study = kind(scale="quick", infants=1, phase_steps=8, learner=learner, motives=[familiarity, progress, marking])
    os.environ["INFANTLIB_WORKERS"] = "2"
    spread = study.run()
    os.environ["INFANTLIB_WORKERS"] = "1"
    assert spread.equals(study.run())
    assert not np.array_equal(spread.command, study.replace(motives=[]).run().command)
"""
RUN = """
from infantbook.beyond.studies import Bench
class Other(Goldilocks): ...  # a second chunk, since a lone one stays in the kernel
runs = Bench(scale="quick", steps=800, signals=[Goldilocks(), Other()]).run()
print(float(runs.mean_reward[0].sum()))
"""


def cell_with(text):
    (source,) = (
        cell.source
        for cell in nbformat.read(BOOK / "beyond/your-model.ipynb", 4).cells
        if cell.cell_type == "code" and text in cell.source
    )
    return source


@pytest.mark.parametrize("reading", [RELEASED, TEXT], ids=["released", "text"])
@pytest.mark.parametrize("name", MOTIVES)
def test_a_motive_of_under_ten_lines_teaches_what_it_would_under_autograd(name, reading, monkeypatch):
    source, made = cell_with(f"def {name}("), {}
    assert len(source.splitlines()) < 10
    exec(source, made)
    study = SelfSupervised(seed=100, infants=1, phase_steps=12, ages=["2mo"], memory=3, reading=reading)
    with_motive = study.replace(motives={made[name]: 3})
    runs = with_motive.run()

    chapter, state = plain("self-exploration/self-supervised"), defaultdict(float)
    papers_loss, heard = chapter.loss, stream(runs, 0, "memory").random(3).tolist()[:-1]

    def loss(factors, sound, remembered, command, *others):
        heard.append(remembered)
        own = made[name](SimpleNamespace(sound=sound, command=command, memory=torch.tensor([heard[-3:]]), state=state))
        state.update({key: torch.as_tensor(value).detach() for key, value in state.items()})
        return papers_loss(factors, sound, remembered, command, *others) + 3 * own

    monkeypatch.setattr(chapter, "loss", loss)
    expected = plain_session(study.cohorts()[0].settings, 100, runs["identity"].item())[:, 0]
    np.testing.assert_allclose(runs["command"][0], expected, rtol=0, atol=1e-5)
    assert abs(study.run()["command"][0] - expected).max() > 1e-3


def test_the_chapters_code_runs_on_workers_and_an_edit_takes_effect(tmp_path, monkeypatch):
    monkeypatch.setenv("INFANTLIB_WORKERS", "2")
    monkeypatch.setenv("INFANTLIB_REUSE", "1")
    marked = cell_with("class Goldilocks").replace(
        "        return ", f"        open(f'{tmp_path}/{{os.getpid()}}.pid', 'w').close()\n        return "
    )
    sources = ["import os; print(os.getpid())", marked, RUN, marked.replace("return ", "return -"), RUN]
    sources += [*(cell_with(f"def {name}(") for name in MOTIVES), f"folder = {str(tmp_path)!r}", RUN_MOTIVES]
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources))), tmp_path / "in.ipynb")
    done = papermill.execute_notebook(
        tmp_path / "in.ipynb", None, kernel_name="python3", language="python", progress_bar=False
    )
    kernel, before, after = (output.text for cell in done.cells for output in cell.outputs if output.name == "stdout")
    assert float(before) > 0 > float(after)
    workers = {path.stem for path in tmp_path.glob("*.pid")}
    assert workers
    assert kernel.strip() not in workers
    assert {path.stem for path in tmp_path.glob("*.motive")} > {kernel.strip()}
