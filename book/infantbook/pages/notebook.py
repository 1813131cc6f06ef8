"""A chapter's parameters, studies and outputs."""

import inspect
import textwrap
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Audio, Markdown, display
from numpy.typing import ArrayLike

from infantlib import style
from infantbook.claims import Claim, Finding
from infantbook.pages import cells, media, tables
from infantbook.parameters import Parameters, T, field_names
from infantlib.running import cache
from infantbook.scorecard import Scorecard
from infantlib.study import Study


class Page:
    """Checks a chapter's parameters before anything is simulated, and shows its results.

    ``namespace`` is the notebook's ``globals()``, whose parameters cell starts with ``scale`` and ``seed``. papermill
    may set the names in that cell, and give a section for a study; with ``whole_book`` it may set any study's field.
    Sentences and captions are MyST, so pass a user's text through :func:`infantlib.text.escape_markdown`.
    """

    def __init__(self, namespace: Mapping[str, Any], *studies: type[Study], whole_book: bool = False) -> None:
        defaults, values = cells.read(namespace)
        fields = field_names(studies)
        allowed = list(dict.fromkeys([*defaults, *(fields if whole_book else [])]))
        known = studies
        for name, value in values.items():
            if name in defaults and name not in fields:
                values[name] = cells.like(defaults[name], name, value)
            elif isinstance(value, dict) and name not in [study.name for study in known]:
                from infantbook.catalogue import STUDIES  # slow, and only a whole book's file needs it

                known = (*studies, *STUDIES)
        self._own = {name: values[name] for name in defaults if name not in fields}
        self.parameters = Parameters({name: value for name, value in values.items() if name not in self._own})
        self.parameters.check(known, allowed)
        self.scale, self.seed = self.parameters.scale, self.parameters.seed
        self.scorecard = Scorecard(self.parameters)

        style.use()
        warnings.filterwarnings("ignore", "IProgress not found")  # Optuna looks for widgets, which no page uses
        changed = self.parameters.changed(studies)
        changed |= {name: value for name, value in self._own.items() if value != defaults[name]}
        self._stamp = tables.stamp(self.scale, self.seed, changed)
        self._shown_stamp = display(HTML(self._stamp), display_id=True)
        if studies and not whole_book:
            display(HTML(tables.settings(map(self.study, studies))))
        if shell := get_ipython():
            shell.events.register("post_run_cell", self._tell_of_reuse)

    def study(self, study: type[T]) -> T:
        """A study with this page's parameters."""
        return self.parameters.study(study)

    def measures(self, study: type[Study]) -> pd.DataFrame:
        """A study's tidy table, computed once for the page and its claims."""
        return self.scorecard.measures(study)

    def finding(self, claim: Claim) -> Finding:
        """A claim's estimate and verdict, as on the scorecard."""
        return self.scorecard.finding(claim)

    def parameter(self, name: str) -> Any:
        """A parameter that belongs to the chapter and to no study, as the type of its default."""
        return self._own[name]

    def answer(self, markdown: str) -> None:
        """The chapter's computed headline."""
        self._block("answer", markdown)

    def say(self, markdown: str) -> None:
        """Computed prose."""
        display(Markdown(markdown))

    def figure(self, chart: style.Chart, *, name: str, caption: str, alt: str) -> None:
        """A matplotlib figure, with its numbers as ``name.csv``."""
        png, width = media.picture(chart.figure)
        metadata = {"image/png": {"alt": alt, "width": width}}
        display({"image/png": png, "text/plain": alt}, metadata=metadata, raw=True)
        self._caption(chart.data, name, caption)

    def animation(self, chart: style.Chart, *, name: str, caption: str, alt: str) -> None:
        """A matplotlib animation. Each frame adds about 15 kB to the page."""
        display(HTML(media.player(chart.figure, alt)))
        self._caption(chart.data, name, caption)

    def interactive(self, chart: style.Chart, *, name: str, caption: str, alt: str) -> None:
        """A Plotly figure."""
        display(media.plot(chart.figure, alt), raw=True)
        self._caption(chart.data, name, caption)

    def table(self, frame: pd.DataFrame, *, name: str, caption: str) -> None:
        """A table, with its unrounded numbers as ``name.csv``."""
        display(HTML(tables.table(frame)))
        self._caption(frame, name, caption)

    def audio(self, samples: ArrayLike, rate: int, *, caption: str) -> None:
        """Sound, from samples between −1 and 1 at ``rate`` a second."""
        display(Audio(np.clip(np.asarray(samples), -1, 1), rate=rate, normalize=False))
        self._block("legend", caption)

    def verdicts(self, *claims: Claim, linked: bool = False) -> None:
        """Claims with their verdicts. ``linked`` adds links to their chapters."""
        display(HTML("\n".join(tables.verdict(claim, self.finding(claim), linked=linked) for claim in claims)))

    def overview(self, *claims: Claim, evidence: str = "") -> None:
        """Claims and verdicts in brief, linked to their :meth:`verdicts` on this page or at ``evidence``."""
        display(HTML(tables.overview({claim: self.finding(claim) for claim in claims}, evidence)))

    def download(self, frame: pd.DataFrame, *, name: str) -> None:
        """A link to a table, as ``name.csv``."""
        display(HTML(tables.download(frame, name)))

    def source(self, code: Any) -> None:
        """The source of a library function or class."""
        self.say(f"````python\n{textwrap.dedent(inspect.getsource(code))}````")

    def _caption(self, data: pd.DataFrame, name: str, caption: str) -> None:
        self._block("legend", caption, anchor=name)
        self.download(data, name=name)

    def _block(self, kind: str, markdown: str, anchor: str = "") -> None:
        # The book wraps it in a div. JupyterLab would not render the MyST inside one.
        display(Markdown(markdown), metadata={"infantlib": {"class": kind, "id": anchor}})

    def _tell_of_reuse(self, _result: object) -> None:
        if cache.reused and self._stamp != tables.restamped(self._stamp):
            self._stamp = tables.restamped(self._stamp)
            self._shown_stamp.update(HTML(self._stamp))
