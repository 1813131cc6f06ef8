"""Reference pages made from the code: every study's parameters, and the public names' docstrings."""

import pkgutil
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import nbformat
from docutils import nodes
from pydantic.fields import FieldInfo
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from infantbook.parameters import setting_text
from infantbook.publishing.build import chapter_sources
from infantbook.publishing.chapter import parameters_cell
from infantbook.words import escape_markdown
from infantlib.settings import Settings
from infantlib.study import SCALES, Scaled, Study

_TABLE_HEAD = "| Parameter | Default | Meaning | Source |\n|---|---|---|---|"


def _parameter_rows(study: type[Scaled]) -> Iterator[tuple[str, str]]:
    at_scale = {scale: study(scale=scale) for scale in SCALES}
    for name, field in study.model_fields.items():
        values = {scale: setting_text(getattr(at_scale[scale], name)) for scale in SCALES}
        others = [f"{s}: {value}" for s, value in values.items() if value != values["standard"] and name != "scale"]
        default = values["standard"] + (f" ({'; '.join(others)})" if others else "")
        yield (
            name,
            f"| `{name}` | {escape_markdown(default)} | {escape_markdown(field.description)} | {_source(field)} |",
        )


def _source(field: FieldInfo) -> str:
    return str(field.json_schema_extra.get("source", "")) if isinstance(field.json_schema_extra, dict) else ""


class StudyParameters(SphinxDirective):
    """``{study-parameters}``: a section for each study."""

    def run(self) -> list[nodes.Node]:
        from infantbook.catalogue import SECTIONS

        first_seen = {row: "" for _, row in _parameter_rows(Study)}
        lines = ["## Every study", _TABLE_HEAD, *first_seen]
        for study in SECTIONS:
            summary = escape_markdown((study.__doc__ or "").partition("\n\n")[0].replace("``", ""))
            lines += ["", f"## `{study.name}`", f"`{study.__module__}.{study.__name__}`. {summary}", ""]
            rows, repeated = [], defaultdict(list)
            for name, row in _parameter_rows(study):
                if row not in first_seen:
                    first_seen[row] = study.name
                    rows.append(row)
                elif first_seen[row]:
                    repeated[first_seen[row]].append(f"`{name}`")
            lines += [_TABLE_HEAD, *rows] if rows else []
            lines += [f"\nAs in `{earlier}`: {', '.join(names)}." for earlier, names in repeated.items()]
        return self.parse_text_to_nodes("\n".join(lines), allow_section_headings=True)


class ChapterParameters(SphinxDirective):
    """``{chapter-parameters}``: each chapter's parameters cell."""

    def run(self) -> list[nodes.Node]:
        blocks = []
        for name, source in chapter_sources(self.env.app).items():
            self.env.note_dependency(str(source))
            blocks.append(f"{{doc}}`/{name}`\n```python\n{parameters_cell(nbformat.read(source, 4))}\n```")
        return self.parse_text_to_nodes("\n\n".join(blocks))


class Names(SphinxDirective):
    """``{names} package``: on each line, a public name in that package, then any of its members to document."""

    required_arguments, has_content = 1, True

    def run(self) -> list[nodes.Node]:
        entries = []
        for name, *members in map(str.split, self.content):
            path = f"{self.arguments[0]}.{name}"
            kind = "class" if isinstance(pkgutil.resolve_name(path), type) else "function"
            options = f"\n   :members: {', '.join(members)}" if members else ""
            entries.append(f".. auto{kind}:: {path}{options}")
        return self.parse_text_to_nodes("```{eval-rst}\n" + "\n\n".join(entries) + "\n```")


def _list_settings(_app: Sphinx, what: str, _name: str, documented: Any, _options: Any, lines: list[str]) -> None:
    if what == "class" and issubclass(documented, Settings) and not issubclass(documented, Study):
        lines.append("")
        for name, field in documented.model_fields.items():
            if field.description:
                default = "" if field.is_required() else f" Default: ``{setting_text(field.default) or repr('')}``."
                lines.append(f":param {name}: {' '.join(field.description.split())}{default}")


def _omit_signature(_app: Sphinx, what: str, _name: str, documented: Any, *_rest: Any) -> tuple[str, None] | None:
    """Settings are listed with their meanings instead."""
    return ("", None) if what == "class" and issubclass(documented, Settings) else None


def connect(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    app.setup_extension("sphinx.ext.viewcode")
    app.add_directive("study-parameters", StudyParameters)
    app.add_directive("chapter-parameters", ChapterParameters)
    app.add_directive("names", Names)
    app.connect("autodoc-process-docstring", _list_settings)
    app.connect("autodoc-process-signature", _omit_signature)
