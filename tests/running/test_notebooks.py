"""A user's own code, and the progress bar, in a real kernel."""

import nbformat
import papermill
import pytest
from jupyter_client.manager import run_kernel

SET_UP = """
import dataclasses, importlib, os, pathlib
import numpy as np
from infantlib import toy
from infantlib.settings import setting

pathlib.Path("mine.py").write_text("def level(): return 5")
import mine

def first_steps(simulator=toy.WALKS, **settings):
    runs = toy.run(simulator, [toy.Cohort(toy.Walk(**settings), 8)])
    return np.unique(runs.position[:, 0]).tolist()
"""
OWN_CLASS = '''
class Mine(toy.Push):
    level: float = setting(0.25, "Where the walk starts.", ge=0)
    """A docstring, which pydantic looks for in the source."""

    def __call__(self, noise):
        return np.full_like(noise, helper(self.level) + {})
'''
OWN_SIMULATOR = """
def simulate(chunk):
    return toy.simulate(chunk) * 0 + helper({})
"""
CELLS = [
    SET_UP,
    "def helper(x): return x",
    OWN_CLASS.format(0),
    "print(first_steps(push=Mine()), first_steps(push=Mine(level=0.5)))",
    OWN_CLASS.format(1),
    "print(first_steps(push=Mine()))",
    "def helper(x): return 2 * x",
    "print(first_steps(push=Mine()))",
    *(
        OWN_SIMULATOR.format(x) + "print(first_steps(dataclasses.replace(toy.WALKS, simulate=simulate)))"
        for x in (3, 4)
    ),
    "def helper(x): return mine.level()",
    "print(first_steps(push=Mine()))",
    'pathlib.Path("mine.py").write_text("def level(): return 50"); importlib.reload(mine);',
    "print(first_steps(push=Mine()))",
    "print(os.getpid())",
]


@pytest.fixture
def kernel_lab(lab, monkeypatch):
    lab.install()
    monkeypatch.setenv("PYTHONPATH", str(lab.folder))
    monkeypatch.chdir(lab.folder)
    return lab


def test_a_users_code_runs_on_workers_and_edits_take_effect(kernel_lab, monkeypatch):
    monkeypatch.setenv("INFANTLIB_WORKERS", "2")
    monkeypatch.setenv("INFANTLIB_REUSE", "1")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    nbformat.write(notebook, "in.ipynb")
    done = papermill.execute_notebook("in.ipynb", None, kernel_name="python3", language="python", progress_bar=False)
    outputs = [output for cell in done.cells for output in cell.outputs]
    assert [output for output in outputs if output.get("name") != "stdout"] == []
    *levels, kernel = "".join(output.text for output in outputs).splitlines()
    assert levels == ["[0.25] [0.5]", "[1.25]", "[1.5]", "[6.0]", "[8.0]", "[6.0]", "[51.0]"]
    assert int(kernel) not in {pid for pid, _ in kernel_lab.chunks()}
    assert not list(kernel_lab.cache.glob("*.chunk"))


def test_a_person_at_a_notebook_sees_progress(kernel_lab):
    messages = []
    with run_kernel() as client:
        code = "from infantlib import toy; toy.walks();"
        client.execute_interactive(code, allow_stdin=True, output_hook=messages.append, timeout=200)
    assert "0/8" in "".join(message["content"].get("text", "") for message in messages)
