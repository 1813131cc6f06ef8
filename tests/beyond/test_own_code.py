"""The chapter's own signal, as a reader would run it."""

from pathlib import Path

import nbformat
import papermill

BOOK = Path(__file__).parents[2] / "book"
RUN = """
from infantbook.beyond.studies import Bench
class Other(Goldilocks): ...  # a second chunk, since a lone one stays in the kernel
runs = Bench(scale="quick", steps=800, signals=[Goldilocks(), Other()]).run()
print(float(runs.mean_reward[0].sum()))
"""


def test_the_chapters_signal_runs_on_workers_and_an_edit_takes_effect(tmp_path, monkeypatch):
    monkeypatch.setenv("INFANTLIB_WORKERS", "2")
    monkeypatch.setenv("INFANTLIB_REUSE", "1")
    cells = nbformat.read(BOOK / "beyond/your-model.ipynb", 4).cells
    (signal,) = (cell.source for cell in cells if "class Goldilocks" in cell.source)
    marked = signal.replace(
        "        return ", f"        open(f'{tmp_path}/{{os.getpid()}}.pid', 'w').close()\n        return "
    )
    sources = ["import os; print(os.getpid())", marked, RUN, marked.replace("return ", "return -"), RUN]
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources))), tmp_path / "in.ipynb")
    done = papermill.execute_notebook(
        tmp_path / "in.ipynb", None, kernel_name="python3", language="python", progress_bar=False
    )
    kernel, before, after = (output.text for cell in done.cells for output in cell.outputs if output.name == "stdout")
    assert float(before) > 0 > float(after)
    workers = {path.stem for path in tmp_path.glob("*.pid")}
    assert workers
    assert kernel.strip() not in workers
