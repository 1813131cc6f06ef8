"""The command ``infantbook-report``, on a small chapter with every kind of output."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect, sync_playwright

from infantbook.report.__main__ import main

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
AWKWARD = r"<img src=x> $a$ \(b\) **c** [d](https://e.invalid) &amp;"

TEXT = r"""# A tiny chapter
See [another chapter](../scorecard.ipynb), [the figure](#line) and $x_0 < \boldsymbol{y}$.

$$
\begin{aligned} e &= u - x \\ F &= \tanh(e) \end{aligned}
$$
"""
CELLS = [
    ("parameters", "scale = None\nseed = 0  # root\npath = [\n    '/home/by-hand.csv',\n]\ntime = None"),
    (
        "remove-input",
        """from infantbook import page  # out of sight
from infantbook.recordings.options import YourData
page.start(YourData)""",
    ),
    (
        "",
        """import sys
import matplotlib.pyplot as plt, numpy as np, pandas as pd, plotly.express as px
from IPython.display import HTML, Audio, display
from matplotlib.animation import FuncAnimation
from infantbook.words import escape_markdown
print(sys.prefix, file=sys.stderr)
word = page.study(YourData).time
page.say(escape_markdown(word))
print(word)
display(pd.DataFrame({"label": [word, "=1+1"], "value": [1 / 3, 2]}))
page.caption("table", "A table.")
plt.plot([0, 1])
plt.show()
page.caption("line", "A line.", alt=word, data=pd.DataFrame({"y": [0, 1]}))
display(px.scatter(x=[0, 1], y=[0, 1], animation_frame=[0, 1], range_x=[-1, 2], range_y=[-1, 2]))
figure, axes = plt.subplots(figsize=(2, 1))
display(FuncAnimation(figure, lambda frame: axes.set_title(frame), 3))
display(Audio(np.sin(np.arange(16000)), rate=8000))
display(HTML('<div class="claim" data-verdict="holds"><b class="verdict">holds</b></div>'))
page.answer("It **does**.")""",
    ),
    ("hide-cell", "page.say('The solution is ' + 'seven.')"),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    cells = [new_code_cell(source, metadata={"tags": tag.split()}) for tag, source in CELLS]
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=[new_markdown_cell(TEXT), *cells], metadata=kernel), folder / "unrun.ipynb")
    given = {"seed": 3, "time": AWKWARD, "path": "/home/ann.csv", "your_data": {"sheet": "Ann Smith"}}
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND")  # a kernel chooses its own
        papermill.execute_notebook(
            folder / "unrun.ipynb", folder / "out.ipynb", given | {"scheduler": "tcp://127.0.0.1:1"}, progress_bar=False
        )
    main([str(folder / "out.ipynb")])
    return folder


def test_figures_and_numbers_are_in_the_folder(run):
    assert {path.name for path in run.glob("out_files/[!.]*")} == {"table.csv", "line.csv", "line.png", "line.svg"}
    assert pd.read_csv(run / "out_files/table.csv").to_dict("list") == {
        "label": [AWKWARD, "'=1+1"],
        "value": [1 / 3, 2],
    }
    assert (run / "out_files/line.png").read_bytes().startswith(b"\x89PNG")


def test_nothing_private_or_hidden_is_in_the_page(run):
    html = (run / "out.html").read_text()
    for private in ("ann.csv", "by-hand", "Ann Smith", "tcp://", sys.prefix, str(run), str(ROOT), "out of sight"):
        assert private not in html


@pytest.mark.skipif(not CHROMIUM, reason="the browser tests need Chromium on PATH")
def test_the_page_alone_works_with_no_network(run, tmp_path):
    alone, problems = Path(shutil.copy(run / "out.html", tmp_path)).as_uri(), []
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=["--host-resolver-rules=MAP * ~NOTFOUND"])
        tab = chromium.new_page(viewport={"width": 390, "height": 800})
        tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("request", lambda request: request.url.startswith((alone, "data:")) or problems.append(request.url))
        tab.goto(alone)
        tab.evaluate("MathJax.startup.promise")
        assert tab.title() == "A tiny chapter"
        assert tab.locator("mjx-container").count() == tab.locator(".math:has(svg)").count() == 2
        assert tab.locator("[data-mml-node=merror]").count() == 0
        assert tab.locator("article").inner_text().count(AWKWARD) == 4  # the stamp, a sentence, print and a table
        assert tab.locator("a:not([download])").all_inner_texts() == ["the figure"]
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390

        assert tab.locator(".answer").bounding_box()["y"] < tab.locator(".cell:visible").first.bounding_box()["y"]
        expect(tab.locator(".verdict")).to_have_css("background-color", "rgb(0, 112, 79)")
        for folded, inside in (("parameters", "seed = 3  # root"), ("a solution", "The solution is seven.")):
            assert inside not in tab.locator("article").inner_text()
            tab.locator("summary", has_text=folded).click()
            assert inside in tab.locator("article").inner_text()

        tab.wait_for_function("document.querySelector('audio').duration == 2")
        frame = tab.locator(".player img").get_attribute("src")
        tab.get_by_role("button", name="Play").click()
        expect(tab.locator(".player img")).not_to_have_attribute("src", frame, timeout=60_000)
        point = tab.locator(".scatterlayer .point")
        place = point.get_attribute("transform")
        tab.locator(".interactive").get_by_role("slider").press("End")
        expect(point).not_to_have_attribute("transform", place, timeout=60_000)
        chromium.close()
    assert not problems


def test_a_notebook_that_is_no_finished_run_is_refused_by_name(run, tmp_path):
    notebook = nbformat.read(run / "out.ipynb", 4)
    notebook.cells[-1].execution_count = None
    nbformat.write(notebook, tmp_path / "killed.ipynb")
    notebook.cells[-2].outputs.append(new_output("error", ename="SettingError", evalue="no\nsuch", traceback=[]))
    nbformat.write(notebook, tmp_path / "failed.ipynb")
    shutil.copy(run / "unrun.ipynb", tmp_path)
    for name, text in (("empty", ""), ("list", "[]"), ("other", '{"a": 1}')):
        (tmp_path / f"{name}.ipynb").write_text(text)
    causes = {"unrun": "has not been run", "killed": "to its end", "failed": "SettingError: no such", "absent": ""}
    for name, cause in (causes | dict.fromkeys(("empty", "list", "other"), "is not a notebook")).items():
        with pytest.raises(SystemExit, match=f"{name}.ipynb.*{cause}"):
            main([str(tmp_path / f"{name}.ipynb")])
    assert {path.suffix for path in tmp_path.iterdir()} == {".ipynb"}


@pytest.mark.parametrize("mine", ["a.html", "a.html/notes", "a_files", "a_files/notes"])
def test_what_is_not_a_report_is_left_alone(run, tmp_path, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text("mine")
    with pytest.raises(SystemExit, match="is not what an earlier report left"):
        main([str(run / "out.ipynb"), "-o", str(tmp_path / "a.html")])
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_an_earlier_report_is_replaced_but_not_what_the_user_did_there(run, tmp_path):
    notebook, folder = Path(shutil.copy(run / "out.ipynb", tmp_path)), tmp_path / "out_files"
    main([str(notebook)])
    (folder / "notes.txt").write_text("mine")
    edited = (folder / "table.csv").read_bytes() + b"mine,3\n"
    (folder / "table.csv").write_bytes(edited)
    with pytest.raises(SystemExit, match=r"table\.csv is not"):
        main([str(notebook)])
    with pytest.raises(SystemExit, match=r"End it in \.html"):
        main([str(notebook), "-o", str(notebook)])

    nbformat.write(new_notebook(cells=[new_code_cell("1", execution_count=1)]), notebook)
    main([str(notebook)])
    assert "tiny chapter" not in (tmp_path / "out.html").read_text()
    assert {path.name: path.read_bytes() for path in folder.glob("[!.]*")} == {
        "notes.txt": b"mine",
        "table.csv": edited,
    }


@pytest.mark.slow
def test_it_works_from_a_wheel(run, tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, tmp_path / "clone"], check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    assert "infantbook-report = " in next(site.glob("*/entry_points.txt")).read_text()
    command = [sys.executable, "-m", "infantbook.report", run / "out.ipynb", "-o", "a.html"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert (tmp_path / "a.html").read_bytes() == (run / "out.html").read_bytes()
