"""The build, on a book of one tiny chapter."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from papermill.exceptions import PapermillExecutionError

from infantbook.catalogue import STUDIES
from infantbook.pages.stamps import REUSED, SKETCH
from infantbook.parameters import Parameters
from infantbook.publishing.chapter import Chapter
from infantbook.publishing.edition import Edition, read_file
from infantbook.publishing.site import binder_address, web_address
from infantlib.settings import SettingError

ROOT = Path(__file__).parents[2]
DECLARED = ["scale", "seed", "infants", "resamples"]


def write_chapter(path, code, text="# Tiny", own="word"):
    parameters = new_code_cell(f"scale = None\nseed = 0\n{own} = None", metadata={"tags": ["parameters"]})
    metadata = {
        "kernelspec": {"name": "python3", "language": "python", "display_name": "Python"},
        "language_info": {"name": "python"},
    }
    nbformat.write(
        new_notebook(cells=[new_markdown_cell(text), parameters, new_code_cell(code)], metadata=metadata), path
    )


def test_a_chapter_is_reused_only_when_asked_and_nothing_but_its_text_has_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source, kept, data = Path("tiny.ipynb"), Path("kept.ipynb"), Path("data")
    data.mkdir()
    Path("mine.csv").write_text("1")
    Path("mine.py").write_text("")
    code = "import mine\nprint(open(word).read())"

    def run(*, reuse=True, **parameters):
        chapter = Chapter(source, kept)
        reused = chapter.run({"word": "mine.csv", **parameters}, data, reuse=reuse)
        return reused, chapter.notebook.cells[-1].outputs[0].text.strip()

    write_chapter(source, code)
    assert run() == (False, "1")
    write_chapter(source, code, "# Another title")
    assert run() == (True, "1")
    assert run(reuse=False) == (False, "1")
    Path("mine.csv").write_text("2")
    assert run() == (False, "2")
    for changed in (Path("mine.py"), data / "example.csv", kept):
        changed.write_text("# changed")
        assert run() == (False, "2")
    assert run(seed=1) == (False, "2")
    monkeypatch.setattr("infantbook.publishing.chapter.installation", lambda: "an edited library")
    assert run(seed=1) == (False, "2")

    write_chapter(source, "1 / 0")
    for _ in range(2):
        with pytest.raises(PapermillExecutionError):
            run()


def test_a_book_takes_parameters_says_when_it_reuses_and_survives_a_failure(tmp_path):
    root = tmp_path / "un livre d’été"
    (root / "book").mkdir(parents=True)
    for part in ("_static", "_templates"):
        shutil.copytree(ROOT / "book" / part, root / "book" / part)
    shutil.copy(ROOT / "_config.yml", root)
    shutil.copy(ROOT / "book/references.bib", root / "book")
    (root / "_toc.yml").write_text("format: jb-book\nroot: book/still\nchapters: [file: book/tiny]")
    (root / "book/still.md").write_text("# Still")
    (root / "mine.yml").write_text("seed: 3\nresamples: 77\nscheduler: tcp://127.0.0.1:1")
    chapter, page = root / "book/tiny.ipynb", root / "_build/html/book/tiny.html"
    code = """
import os, pandas
from infantbook import page
from infantbook.options import Resampling
page.start(Resampling)
page.download(pandas.DataFrame({page.study(Resampling).resamples: [os.environ["INFANTLIB_BUILD"]]}), "numbers")
"""

    def build(**variables):
        command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "."]
        environment = os.environ | {f"INFANTLIB_{name}": value for name, value in variables.items()}
        return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)

    def download():
        return (root / "_build/html/_downloads/numbers/book/tiny/numbers.csv").read_text("utf-8-sig").split()

    write_chapter(chapter, code, own="resamples")
    written = chapter.read_bytes()
    assert build(PARAMS="mine.yml", SCALE="quick", BUILD="stale").returncode == 0
    assert chapter.read_bytes() == written
    for html in (page.read_text(), page.with_name("still.html").read_text()):
        assert re.findall("<mark>(.*?)</mark>", html) == ["seed = 3", "resamples = 77"]
        assert SKETCH in html
        assert "mybinder" not in html
        assert "btn-source-repository-button" not in html
    taken_away = nbformat.read(root / "_build/html/_sources/book/tiny.ipynb", 4)
    assert taken_away.cells[1].source == "scale = 'quick'\nseed = 3\nresamples = 77"
    assert taken_away.cells[1].source in BeautifulSoup(page.read_text(), "html.parser").text
    assert not [file for file in page.parents[1].rglob("tiny.*") if "127.0.0.1" in file.read_text()]
    first = download()
    assert first[0] == "77"
    assert first[1] != "stale"

    write_chapter(chapter, code, "# Retitled", "resamples")
    subprocess.run(["git", "init", "-q", "-b", "trunk"], cwd=root, check=True)
    subprocess.run(["git", "remote", "add", "origin", "git@gitlab.com:lab/team/book.git"], cwd=root, check=True)
    assert build(PARAMS="mine.yml", SCALE="quick", REUSE="1").returncode == 0
    assert download() == first
    for expected in ("Retitled", REUSED, "mybinder.org/v2/gl/lab%2Fteam%2Fbook/trunk?urlpath=lab/tree/book/tiny.ipynb"):
        assert expected in page.read_text()

    assert build(REUSE="1").returncode == 0
    assert download()[0] == "100000"
    standard = page.read_text()
    assert not any(mark in standard + page.with_name("still.html").read_text() for mark in (SKETCH, REUSED, "<mark"))

    write_chapter(chapter, "1 / 0")
    failed = build()
    assert failed.returncode == 1
    assert "book/tiny failed. ZeroDivisionError" in failed.stderr
    assert page.read_text() == standard


def test_every_chapter_gets_the_same_studies_whatever_it_lists():
    sized = next(study for study in STUDIES if "infants" in study.model_fields)
    values = {"scale": "quick", "seed": 2, "infants": 6, "resamples": 50, sized.name: {"infants": 10, "seed": 5}}
    edition = Edition(values)
    for declared in (DECLARED, ["scale", "seed"]):
        given = edition.for_chapter(declared, "")
        assert ("resamples" in given) == ("resamples" in declared)
        assert Parameters(given).study(sized) == sized(scale="quick", infants=10, seed=5)
        assert [*map(Parameters(given).study, STUDIES)] == [*map(Parameters(values).study, STUDIES)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("infnts: 3", "Did you mean 'infants'?"),
        ("infnts:", "Did you mean 'infants'?"),
        ("infants: 0", "at least"),
        ("resample: 100", "Did you mean 'resamples'?"),
        ("resamples: [a, b]", "resamples = "),
        ("resamples: 5", "Allowed: 40 to"),
        ("infants: 1e9", "at most"),
        ("seed: 010", "010 in line 1 would be read in base 8"),
        ("population: {steps: 20:00}", "base 8 or 60"),
        ("mouth: {mouths: 3}\nseed: 1\nmouth: {gain: text}", "'mouth' is given twice, again in line 3"),
        ("mouth: {mouths: 3, mouths: 4}", "'mouths' is given twice"),
        (f"{STUDIES[0].name}s: {{seed: 1}}", f"Did you mean '{STUDIES[0].name}'?"),
        (f"{STUDIES[0].name}: {{sed: 1}}", "Did you mean 'seed'?"),
        (f"{STUDIES[0].name}: {{scale: quick}}", "for all studies at once"),
        (f"{STUDIES[0].name}: 3", "'name: value' pairs"),
        ("- infants", "'name: value' pairs"),
        ("infants: [3", "Cannot read"),
    ],
)
def test_a_bad_parameter_file_is_refused_in_one_line(tmp_path, text, message):
    (tmp_path / "mine.yml").write_text(text)
    with pytest.raises(SettingError, match=re.escape(message)) as raised:
        Edition(read_file(tmp_path / "mine.yml"))
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("git@github.com:a/b.git", "https://github.com/a/b"),
        ("https://user:token@github.com/a/b.js", "https://github.com/a/b.js"),
        ("ssh://git@gitlab.com:22/a/b.git", "https://gitlab.com/a/b"),
        ("/home/a/github.com/a/b", None),
        ("", None),
    ],
)
def test_only_a_public_remote_gives_an_address(remote, address):
    assert web_address(remote) == address


def test_binder_is_given_each_host_s_own_form():
    assert binder_address("https://github.com/a/b", "fix/#1") == "https://mybinder.org/v2/gh/a/b/fix%2F%231"
    assert binder_address("https://gitlab.com/a/b", "main") == "https://mybinder.org/v2/gl/a%2Fb/main"
