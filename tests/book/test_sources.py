"""What every chapter's source keeps to."""

import ast
import builtins
import re
import symtable
from pathlib import Path

import nbformat
import papermill
import pytest
import yaml

import infantlib
from infantbook.catalogue import CLAIMS, SECTIONS, STUDIES
from infantbook.pages import cells
from infantbook.parameters import field_names
from infantbook.publishing.chapter import parameters_cell

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(path for path in (ROOT / "book").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
CHAPTERS = [path for path in NOTEBOOKS if path.parent.name != "book"]


def name_of(path):
    return path.relative_to(ROOT / "book").with_suffix("").as_posix()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_a_notebook_is_clean_and_its_parameters_are_live(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert f"book/{name_of(path)}\n" in (ROOT / "_toc.yml").read_text()

    defaults = cells.evaluate(parameters_cell(notebook), {})
    assert list(defaults.items())[:2] == [("scale", None), ("seed", 0)]
    documented = papermill.inspect_notebook(str(path))
    assert [name for name in defaults if documented.get(name, {}).get("help")] == list(defaults)
    for name, default in list(defaults.items())[2:]:
        assert name in field_names(SECTIONS), name
        assert name not in cells.UNLISTED
        assert default is None, name  # any other would part the chapter from the scorecard


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def tags(cell):
    return set(cell.metadata.get("tags", ()))


def names_in(source):
    """The global names that some code binds, and those that it reads."""
    bound, read, tables = set(), set(), [symtable.symtable(source, "cell", "exec")]
    for table in tables:
        tables += table.get_children()
        for symbol in filter(lambda symbol: symbol.is_global(), table.get_symbols()):
            if symbol.is_assigned() or symbol.is_imported():
                bound.add(symbol.get_name())
            if symbol.is_referenced():
                read.add(symbol.get_name())
    return bound, read


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_every_name_that_a_reader_sees_was_defined_where_they_can_see_it(path):
    in_view, out_of_view = set(dir(builtins)), set()
    for cell in code_cells(path):
        bound, read = names_in(cell.source)
        if tags(cell) & {"remove-input", "remove-cell", "parameters"}:
            imports = [node for node in ast.parse(cell.source).body if isinstance(node, ast.Import | ast.ImportFrom)]
            out_of_view |= bound - names_in("\n".join(map(ast.unparse, imports)))[0]
            continue
        assert not read - bound - (in_view - out_of_view), cell.source
        if "hide-cell" not in tags(cell):  # a reader need not open a solution
            in_view, out_of_view = in_view | bound, out_of_view - bound


@pytest.mark.parametrize("path", CHAPTERS, ids=name_of)
def test_only_words_are_hidden_and_jupyterlab_folds_them_too(path):
    for cell in code_cells(path):
        folded = bool(tags(cell) & {"remove-input", "hide-cell"})
        assert cell.metadata.get("jupyter", {}).get("source_hidden", False) == folded, cell.source
        if "remove-input" in tags(cell):
            assert cell.source.startswith("# "), cell.source  # the line that JupyterLab still shows
            assert not re.search(r"\b(plt|sns|plots)\.|\.(run|measures)\(|judge\(", cell.source), cell.source


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_the_text_needs_no_sphinx(path):
    text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    assert not re.search(r"\{[a-z:]+\}`|(```|:::)\{", text)


@pytest.mark.parametrize("path", CHAPTERS, ids=name_of)
def test_a_chapter_has_two_folded_solutions(path):
    notebook = nbformat.read(path, 4)
    assert sum("hide-cell" in cell.metadata.get("tags", ()) for cell in notebook.cells) >= 2


def test_every_claim_is_scored_once():
    ids = [claim.id for claim in CLAIMS]
    both_learners = {f"S{number}-{learner}" for number in range(2, 10) for learner in ("SSL", "RL")}
    assert len(ids) == len(set(ids))
    assert set(ids) >= {"S1", *both_learners, *(f"S{n}" for n in range(10, 18))}
    assert {id.partition("-")[0] for id in ids} >= {f"A{number}" for number in range(1, 18)}
    assert all(claim.unit and claim.figure for claim in CLAIMS)
    assert {study for claim in CLAIMS for study in claim.studies} <= set(STUDIES)


def test_papermill_can_assign_every_study_a_section():
    names = [study.name for study in SECTIONS]
    assert len(names) == len(set(names))
    assert all(name.isidentifier() for name in names)


def test_citation_has_the_package_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == infantlib.__version__


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_another_seed_changes_the_figures_and_the_sentences(path, tmp_path, monkeypatch):
    def outputs(seed):
        notebook = papermill.execute_notebook(path, None, {"scale": "quick", "seed": seed}, cwd=tmp_path)
        shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
        numbers = [data["text/html"] for data in shown if "download=" in data.get("text/html", "")]
        return numbers, [data["text/markdown"] for data in shown if "text/markdown" in data]

    monkeypatch.setenv("INFANTLIB_REUSE", "1")
    (numbers, sentences), (other_numbers, other_sentences) = outputs(0), outputs(1)
    assert numbers != other_numbers or path.stem in ("your-data", "published-scale")  # which read files
    assert sentences != other_sentences or path.stem in ("scorecard", "index", "published-scale")
