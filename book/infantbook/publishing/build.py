"""Runs every chapter before Sphinx reads any, so a failure leaves the earlier site as it was."""

import os
import re
import shutil
import time
from pathlib import Path
from uuid import uuid4

import nbformat
from docutils import nodes
from papermill.exceptions import PapermillExecutionError
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from infantbook.publishing.chapter import Chapter, installation
from infantbook.publishing.edition import Edition, read_file
from infantbook.publishing.schedule import Schedule
from infantlib.running.cache import reuse_requested
from infantlib.running.workers import available_workers
from infantlib.settings import SettingError

_log = logging.getLogger(__name__)


def chapter_sources(app: Sphinx) -> dict[str, Path]:
    """The notebooks in the table of contents."""
    sources = {name: Path(app.srcdir, f"{name}.ipynb") for name in app.config.external_site_map}
    return {name: source for name, source in sources.items() if source.is_file()}


class ChapterError(Exception):
    """A chapter has failed, in these words."""


class Build:
    """One run of the book."""

    def configure(self, app: Sphinx, config: Config) -> None:
        """Find the chapters in the table of contents, and check the parameters."""
        os.environ["INFANTLIB_BUILD"] = uuid4().hex  # kernels inherit it, and so share this build's runs
        self.chapters = {
            name: Chapter(source, Path(app.outdir.parent, "executed", f"{name}.ipynb"))
            for name, source in chapter_sources(app).items()
        }
        file = os.environ.get("INFANTLIB_PARAMS")
        try:
            self.reuse = reuse_requested()
            values = read_file(Path(file).expanduser()) if file else {}
            self.edition = Edition(values)
            self.schedule = Schedule(list(self.chapters), self.edition.parameters.scale, available_workers())
        except ValueError as error:  # a setting, or a file that one names
            raise SystemExit(f"{type(error).__name__}: {error}") from None
        config.infantlib_stamp = self.edition.stamp()
        config.infantlib_installation = installation()

    def run(self, app: Sphinx) -> None:
        """Run the chapters."""

        def run_chapter(name: str) -> str:
            chapter, start = self.chapters[name], time.perf_counter()
            parameters = self.edition.for_chapter(chapter.declared, chapter.code)
            try:
                reused = chapter.run(parameters, app.srcdir / "data", reuse=self.reuse)
            except PapermillExecutionError as error:
                cause = "" if error.ename == SettingError.__name__ else "\n".join([*error.traceback, ""])
                plain = re.sub(r"\x1b\[[\d;]*m", "", cause)
                raise ChapterError(f"{plain}{name} failed. {error.ename}: {error.evalue}") from None
            return "reused" if reused else f"ran in {time.perf_counter() - start:.0f} s"

        try:
            for line in self.schedule.run(run_chapter):
                _log.info("%s", line)
        except ChapterError as error:
            raise SystemExit(str(error)) from None
        for earlier_results in ("_images", "_downloads/numbers"):
            shutil.rmtree(app.outdir / earlier_results, ignore_errors=True)

    def outdated(self, app: Sphinx, env: BuildEnvironment, *_changes: set[str]) -> list[str]:
        """Sphinx would skip a page whose source is unchanged, and forget its warnings."""
        return [name for name in env.found_docs if name in self.chapters or not self.reuse]

    def read(self, app: Sphinx, name: str, source: list[str]) -> None:
        """Hand Sphinx the executed notebook in place of its source."""
        if name in self.chapters:
            source[0] = nbformat.writes(self.chapters[name].notebook)

    def describe_pictures(self, app: Sphinx, doctree: nodes.document) -> None:
        """myst-nb takes alt text from a cell, never from an output."""
        if app.env.docname in self.chapters:
            alt_texts = self.chapters[app.env.docname].alt_texts()
            for image in doctree.findall(nodes.image):
                image.setdefault("alt", alt_texts.get(Path(image["uri"]).name, ""))

    def offer_notebooks(self, app: Sphinx, failure: Exception | None) -> None:
        """Sphinx has copied each chapter's source, which knows nothing of this build's parameters."""
        for name, chapter in self.chapters.items():
            if not failure and (copy := app.outdir / "_sources" / f"{name}.ipynb").exists():
                copy.write_text(chapter.download, encoding="utf-8")


def connect(app: Sphinx) -> None:
    build = Build()
    app.add_config_value("infantlib_stamp", "", "env")
    app.add_config_value("infantlib_installation", "", "env")
    app.connect("config-inited", build.configure, priority=950)  # after the table of contents is read
    app.connect("builder-inited", build.run)
    app.connect("env-get-outdated", build.outdated)
    app.connect("source-read", build.read)
    app.connect("doctree-read", build.describe_pictures)
    app.connect("build-finished", build.offer_notebooks)
