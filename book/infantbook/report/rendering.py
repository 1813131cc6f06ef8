"""From a notebook that has been run to a page's HTML, and the files that it offers."""

import ast
import codecs
from base64 import b64decode
from collections.abc import Iterable, Iterator
from copy import deepcopy
from html import escape
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from infantbook.pages import cells
from infantbook.parameters import PRIVATE, public
from infantbook.report import ReportError
from infantbook.report.saving import SIGNATURE

_SHOWN = ["text/html", "text/markdown", "image/png", "image/jpeg", "text/plain"]
_MATHJAX = ("sphinx-mathjax-offline", "static/mathjax/tex-svg-full.js")  # the one build that fetches no fonts or parts
_PLOTLY = ("plotly", "package_data/plotly.min.js")


def read_run(path: Path) -> NotebookNode:
    """A notebook in which every cell has run without an error."""
    try:
        notebook = nbformat.read(path, as_version=4)
        code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    except ValueError, AttributeError, nbformat.ValidationError:
        raise ReportError(f"{path} is not a notebook.") from None
    for error in (output for cell in code for output in cell.outputs if output.output_type == "error"):
        raise ReportError(f"{path} is from a run that failed. {error.ename}: {' '.join(error.evalue.split())}")
    finished = [
        cell.execution_count and cell.metadata.get("papermill", {}).get("status", "completed") == "completed"
        for cell in code
    ]
    if not any(finished):
        raise ReportError(
            f"{path} has not been run. Run it with papermill, and give the notebook that papermill writes."
        )
    if not all(finished):
        raise ReportError(f"{path} has not been run to its end. Run it again.")
    return notebook


def render(notebook: NotebookNode) -> tuple[str, dict[str, bytes]]:
    """The page, and its figures and tables by file name."""
    notebook = _without_private_parameters(notebook)
    exporter = HTMLExporter(template_name="basic", raw_template=_text("infantbook.report", "page.html.j2"))
    exporter.register_filter("prose", _markdown().render)
    styles = [_text("infantbook.pages", "book.css"), _text("infantbook.report", "report.css")]
    styles.append(HtmlFormatter(style="friendly").get_style_defs(".highlight"))
    html, _ = exporter.from_notebook_node(notebook, {"signature": SIGNATURE, "styles": styles, "shown": _SHOWN})
    page = BeautifulSoup(html, "html.parser")
    heading = page.select_one("h1")
    page.select("title")[0].string = heading.get_text() if heading else "Report"
    _cut_loose(page)
    return str(page), _named_apart([*_pictures(notebook), *_downloads(page)])


def _text(package: str, name: str) -> str:
    return (files(package) / name).read_text("utf-8")


def _markdown() -> MarkdownIt:
    """The book's own parser. It marks each formula, so that a dollar sign in a user's text never starts one."""

    def formula(tex: str, options: dict[str, Any]) -> str:
        return (r"\[%s\]" if options["display_mode"] else r"\(%s\)") % escape(tex)

    parser = MarkdownIt().enable("table").use(deflist_plugin).use(anchors_plugin, max_level=3)
    return parser.use(dollarmath_plugin, renderer=formula)


def _without_private_parameters(notebook: NotebookNode) -> NotebookNode:
    """A copy whose parameters cell has the run's values, but for those that tell of the user's machine."""
    notebook = deepcopy(notebook)
    given = public(notebook.metadata.get("papermill", {}).get("parameters", {}))
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            lines = cell.source.splitlines()
            for statement in reversed(ast.parse(cell.source).body):
                if set(cells.assigned(ast.unparse(statement))) & set(PRIVATE):  # it may have been set here by hand
                    del lines[statement.lineno - 1 : statement.end_lineno]
            cell.source = cells.with_values("\n".join(lines), given)
    return notebook


def _cut_loose(page: BeautifulSoup) -> None:
    """Bring in the scripts that the page needs, and turn what points into the rest of the book into plain text."""
    anchors = {f"#{element['id']}" for element in page.select("[id]")}
    for link in page.select("a[href]"):
        if (
            not (target := str(link["href"])).startswith(("data:", "https:", "http:"))
            and unquote(target) not in anchors
        ):
            link.unwrap()
    for picture in page.select("img:not([src^='data:'])"):
        picture.replace_with(str(picture["alt"]))
    from_the_web = page.select("script[src^='https://cdn.plot.ly/']")
    for script in from_the_web:
        script.decompose()
    for needed, script_file in ((from_the_web, _PLOTLY), (page.select(".math"), _MATHJAX)):
        if needed:
            page.select("head")[0].append(page.new_tag("script", string=_text(*script_file)))


def _pictures(notebook: NotebookNode) -> Iterator[tuple[str, bytes]]:
    """Each picture, named as the caption that follows it is."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    for output, following in pairwise([*outputs, NotebookNode()]):
        if "image/png" in output.data:
            name = following.get("metadata", {}).get("infantbook", {}).get("id") or "figure"
            yield f"{name}.png", b64decode(output.data["image/png"])


def _downloads(page: BeautifulSoup) -> Iterator[tuple[str, bytes]]:
    for link in page.select("a[download][href^='data:']"):
        name = str(link["download"])
        for_excel = name.endswith(".csv") and name != "scorecard.csv"  # as on the site
        yield name, codecs.BOM_UTF8 * for_excel + b64decode(str(link["href"]).partition(",")[2])


def _named_apart(offered: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    """Files under bare names, with a number where a name comes again."""
    named: dict[str, bytes] = {}
    for name, content in offered:
        path, turn, free = Path(name), 1, Path(name).name
        while free in named:
            turn += 1
            free = f"{path.stem}-{turn}{path.suffix}"
        named[free] = content
    return named
