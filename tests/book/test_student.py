"""A student downloads a chapter, edits it and runs it in a folder of their own. What it shows must follow."""

import base64
import io
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from infantbook import judge
from infantlib.pacifier.studies import SelfSupervised

CHAPTER = Path(__file__).parents[2] / "book/self-exploration/self-supervised.ipynb"
SIZES = {"scale": "quick", "infants": 8, "phase_steps": (400, 20, 20, 10, 10, 10)}
SMALL = {f"{name} = None": f"{name} = {value!r}" for name, value in SIZES.items()}
SMALL |= {"seed = 0": "seed = 100", "replications = None": "replications = 1"}
EDITS = {
    "unchanged": {},
    "half the runs": {"runs = study.run()": "runs = study.run().isel(agent=slice(0, None, 2))"},
    "another loss": {
        "(command - habit) ** 2": "command ** 2",
        "use_plain_model = False": "use_plain_model = True",
    },
}


def edited(path, edits):
    """The chapter's code up to its exercises, with each edit made in its one place."""
    cells = nbformat.read(path, 4).cells
    cells = [cell for cell in cells if cell.cell_type == "code" and "hide-cell" not in cell.metadata.get("tags", ())]
    for old, new in edits.items():
        (cell,) = (cell for cell in cells if old in cell.source)
        cell.source = cell.source.replace(old, new)
    return cells


def shown(cells):
    """What a reader sees: Fig. 4 and its numbers, the sentences, and the verdict on newborns."""
    outputs = [output.data for cell in cells for output in cell.outputs if "data" in output]
    html = "\n".join(output.get("text/html", "") for output in outputs)
    numbers = re.search(r'download="fig-4ab.csv" href="[^,]*,([^"]*)"', html)[1]
    verdict, estimate = re.search(r'id="S10" data-verdict="([^"]*)".*?Ours: <b>(.*?)</b>', html).groups()
    sentences = [output["text/markdown"] for output in outputs if "text/markdown" in output]
    return SimpleNamespace(
        figure=next(output["image/png"] for output in outputs if output.get("text/plain", "").startswith("Mean activ")),
        newborns=pd.read_csv(io.BytesIO(base64.b64decode(numbers))).query("group == '0mo'"),
        answer=sentences[0],
        text=" ".join(sentences),
        verdict=verdict,
        estimate=estimate,
    )


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The chapter after each edit. As in JupyterLab, one kernel runs it again and again."""
    folder = tmp_path_factory.mktemp("my course")
    versions = {name: edited(shutil.copy(CHAPTER, folder), SMALL | edits) for name, edits in EDITS.items()}
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [cell for cells in versions.values() for cell in cells]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND")  # a kernel chooses its own
        NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": folder}}).execute()
    return {name: shown(cells) for name, cells in versions.items()}


@pytest.mark.parametrize(
    ("edit", "every", "settings"),
    [("unchanged", 1, {}), ("half the runs", 2, {}), ("another loss", 1, {"strength": 0})],  # which has that loss too
)
def test_a_page_is_about_the_infants_that_the_student_made(pages, edit, every, settings):
    page = pages[edit]
    table = SelfSupervised(**SIZES, seed=100, **settings).measures()[::every]
    newborns = table[table["age"] == "0mo"]  # whose runs are not chaotic
    first_sound = page.newborns.groupby("first").nth(1)  # each phase is one bin
    np.testing.assert_allclose(first_sound["value"], newborns.groupby("first")["activity_e1"].mean(), atol=1e-4)
    assert set(page.newborns["n"]) == {4 // every}
    assert f"a newborn by {0.6 * newborns['e1_minus_b1'].abs().mean():.2g}." in page.answer
    finding = judge("S10", self_supervised=table)["S10"]
    assert (page.verdict, page.estimate) == (finding.verdict, str(finding.ours))


@pytest.mark.parametrize("edit", ["half the runs", "another loss"])
def test_an_edit_changes_the_figure_the_answer_and_the_verdict(pages, edit):
    for part in ("figure", "answer", "verdict"):
        assert getattr(pages[edit], part) != getattr(pages["unchanged"], part), part


def test_a_page_says_whether_the_plain_model_is_still_the_librarys(pages):
    assert "The two agree" in pages["unchanged"].text
    assert "they are different models" in pages["another loss"].text
