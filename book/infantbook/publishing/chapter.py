"""Running one chapter, or taking its outputs from an earlier build when nothing that they depend on has changed."""

import ast
import hashlib
import sys
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cache
from html import escape
from importlib.metadata import distributions
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
import papermill
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook
from traitlets.config import Config

from infantbook.pages import cells, stamps
from infantbook.parameters import public
from infantlib.running.files import replacing
from infantlib.running.fingerprint import FOLDERS


class Chapter:
    """A notebook in the book. Its last run is kept at ``kept``."""

    def __init__(self, source: Path, kept: Path) -> None:
        self.notebook = load_notebook_node(nbformat.read(source, as_version=4))
        self.kept = kept
        self.declared = cells.assigned(parameters_cell(self.notebook))
        self.code = "\n".join(cell.source for cell in _code(self.notebook))
        self.download = source.read_text(encoding="utf-8")
        """The notebook as a reader takes it away: unrun, with the build's parameters."""

    def run(self, parameters: Mapping[str, Any], data: Path, *, reuse: bool) -> bool:
        """Fill in the notebook's outputs, and return whether they are an earlier build's. The source is not touched."""
        self._declare(public(parameters))
        parameterize_notebook(self.notebook, dict(parameters))
        key = self._key(data)
        executed = self._earlier(key) if reuse else None
        reused = executed is not None
        if executed is None:
            self.kept.unlink(missing_ok=True)  # so that a failure is never papered over by an earlier success
            executed = self._execute(key)
        for cell, run in zip(_code(self.notebook), _code(executed), strict=True):
            cell.outputs, cell.execution_count = run.outputs, run.execution_count
            _fold(cell)
            for output in cell.outputs:
                _wrap(output)
                if reused and "text/html" in output.get("data", ()):
                    output.data["text/html"] = stamps.restamped(output.data["text/html"])
        _anchor(_code(self.notebook))
        return reused

    def alt_texts(self) -> dict[str, str]:
        """Each picture's description, under the name that myst-nb gives its file."""
        outputs = [output.get("data", {}) for cell in _code(self.notebook) for output in cell.outputs]
        return {
            f"{hashlib.sha256(b64decode(output['image/png'])).hexdigest()}.png": output.get("text/plain", "")
            for output in outputs
            if "image/png" in output
        }

    def _declare(self, values: Mapping[str, Any]) -> None:
        """Write the build's values into the parameters cell, on the page and in the download."""
        values = {name: value for name, value in values.items() if (name, value) != ("scale", "standard")}
        download = nbformat.reads(self.download, as_version=4)
        for cell in (*self.notebook.cells, *download.cells):
            if "parameters" in cell.metadata.get("tags", ()):
                cell.source = cells.with_values(cell.source, values)
        self.download = nbformat.writes(download)

    def _execute(self, key: str) -> NotebookNode:
        executed = papermill.execute_notebook(
            deepcopy(self.notebook),
            None,
            progress_bar=False,
            request_save_on_cell_execute=False,
            start_timeout=300,
            extra_arguments=["--log-level=CRITICAL"],  # a kernel may log its own shutdown as an error
            config=Config(KernelManager={"transport_encryption": "auto"}),
            stderr_file=sys.stderr,  # progress bars and warnings go to the terminal
        )
        executed.metadata.infantbook = {"key": key}
        self.kept.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.kept) as scratch:
            nbformat.write(executed, scratch)
        return executed

    def _earlier(self, key: str) -> NotebookNode | None:
        with suppress(OSError, ValueError, AttributeError, nbformat.ValidationError):  # absent or damaged
            earlier = nbformat.read(self.kept, as_version=4)
            if earlier.metadata.infantbook.key == key:
                return earlier
        return None

    def _key(self, data: Path) -> str:
        sources = [cell.source for cell in _code(self.notebook)]
        named = sorted({path for source in sources for path in _files_named(source)})
        return hashlib.sha256(repr([sources, installation(), [*map(_digest, [data, *named])]]).encode()).hexdigest()


def parameters_cell(notebook: NotebookNode) -> str:
    """The source of the cell that declares a chapter's parameters."""
    return next((cell.source for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())), "")


@cache
def installation() -> str:
    """A digest of the library and the book's package, and of the versions of everything installed beside it."""
    versions = sorted({f"{package.name} {package.version}" for package in distributions()})
    return hashlib.sha256(repr([*map(_digest, FOLDERS), versions]).encode()).hexdigest()


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _fold(cell: NotebookNode) -> None:
    """Keep the answer at the top of the page. The stamp shows which parameters were changed."""
    tags = cell.metadata.tags
    if "injected-parameters" in tags:
        tags.append("remove-cell")
    elif "parameters" in tags or "hide-cell" in tags:
        what = "this page's parameters" if "parameters" in tags else "a solution"
        cell.metadata.tags = sorted({*tags, "hide-cell"})
        cell.metadata.setdefault("mystnb", {"code_prompt_show": f"Show {what}", "code_prompt_hide": "Hide"})


def _wrap(output: NotebookNode) -> None:
    """Give an answer or a caption the class that its page asked for."""
    if kind := _asked(output, "class"):
        output.data["text/markdown"] = f'<div class="{kind}">\n\n{output.data["text/markdown"]}\n\n</div>'


def _anchor(code: list[NotebookNode]) -> None:
    """Let a caption's name lead to the top of the figure or table before it."""
    outputs = [(cell, place) for cell in code for place in range(len(cell.outputs))]
    for (cell, place), (later, caption) in reversed(list(pairwise(outputs))):
        if name := _asked(later.outputs[caption], "id"):
            anchor = {"text/html": f'<div class="anchor" id="{escape(name)}"></div>'}
            cell.outputs.insert(place, nbformat.v4.new_output("display_data", anchor))


def _asked(output: NotebookNode, attribute: str) -> str:
    return output.get("metadata", {}).get("infantbook", {}).get(attribute, "")


def _files_named(source: str) -> Iterator[Path]:
    """The files that a cell names in a string, and the modules that it imports from the working folder."""
    with suppress(SyntaxError):  # the kernel will report it
        for node in ast.walk(ast.parse(TransformerManager().transform_cell(source))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                with suppress(OSError, RuntimeError):  # most strings are no path at all
                    if (path := Path(node.value).expanduser()).is_file():
                        yield path
            elif isinstance(node, ast.Import | ast.ImportFrom):
                modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                packages = {module.partition(".")[0] for module in modules} - {"", "infantlib", "infantbook"}
                yield from (Path(package + suffix) for package in packages for suffix in ("", ".py"))


def _digest(path: Path) -> str:
    """A digest of a file, or of a folder's files and their names."""
    digest = hashlib.sha256()
    for file in [path, *sorted(path.rglob("*"))]:
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(bytes(file.relative_to(path)) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
