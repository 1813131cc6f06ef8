"""A chapter's parameters, and the words around what its cells show."""

import warnings
from collections.abc import Callable
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display
from matplotlib.animation import Animation
from matplotlib.figure import Figure

from infantbook.pages import cards, cells, media, stamps, tables
from infantbook.parameters import Parameters, field_names
from infantbook.scorecard import Verdicts
from infantlib import style
from infantlib.running import cache
from infantlib.statistics import Estimate
from infantlib.study import Scale, Scaled

AWAITED = "*The answer appears here once every cell has run.*"


class Page:
    """The running chapter. After :meth:`start`, a cell's figures and tables are shown in the book's style.

    Sentences and captions are Markdown, so pass a user's text through :func:`infantbook.words.escape_markdown`.
    """

    parameters: Parameters
    _latest: media.Shown | pd.DataFrame | None
    """What a caption would be about."""

    def start(self, *studies: type[Scaled], whole_book: bool = False) -> None:
        """Check the parameters before anything is simulated, say what made the page, and keep a place for its answer.

        papermill may set the names in the parameters cell, and give a section for a study. With ``whole_book`` it may
        set anything that a parameter file may.
        """
        shell = get_ipython()
        declared, values = cells.read(shell.user_ns)
        known = studies
        if whole_book or any(isinstance(value, dict) for value in values.values()):
            from infantbook.catalogue import SECTIONS  # slow, and only a whole book's file needs it

            known = tuple(dict.fromkeys([*studies, *SECTIONS]))
        fields = field_names(known if whole_book else studies)
        listed = [name for name in (*declared, *cells.UNLISTED) if name in fields]
        self.parameters = Parameters(values)
        self.parameters.check(known, fields if whole_book else listed)

        style.use()
        warnings.filterwarnings("ignore", "IProgress not found")  # Optuna looks for widgets, which no page uses
        self._take_over_outputs(shell)
        self._stamp = stamps.stamp(self.scale, self.seed, self.parameters.changed(studies))
        self._shown_stamp = display(HTML(self._stamp), display_id=True)
        if studies and not whole_book:
            display(HTML(stamps.settings(map(self.study, studies))))
        self._shown_answer = display(Markdown(AWAITED), display_id=True)

    @property
    def scale(self) -> Scale:
        return self.parameters.scale

    @property
    def seed(self) -> int:
        return self.parameters.seed

    def study[T: Scaled](self, study: type[T]) -> T:
        """``study()``, with this page's parameters."""
        return self.parameters.study(study)

    def answer(self, markdown: str) -> None:
        """Put the computed answer at the top of the page. It is worked out last, from what the cells made."""
        self._shown_answer.update(Markdown(markdown), metadata=_block("answer"))

    def say(self, markdown: str) -> None:
        """Computed prose."""
        display(Markdown(markdown))

    def caption(self, name: str, text: str, *, alt: str = "", data: pd.DataFrame | None = None) -> None:
        """Caption the figure or table that was shown last, and offer it as ``name.svg`` and ``name.csv``.

        ``alt`` describes a figure for those who cannot see it. ``data`` is a figure's numbers, or those behind a table
        whose cells are text.
        """
        shown, self._latest = self._latest, None
        links = []
        if isinstance(shown, media.Shown):
            shown.describe(alt)
            if shown.figure is not None:
                links.append(tables.link(f"{name}.svg", media.vector(shown.figure), "image/svg+xml"))
        elif data is None:
            data = shown
        if data is not None:
            links.append(tables.csv_link(data, name))
        display(Markdown(text), metadata=_block("legend", name))
        if links:
            display(HTML(tables.downloads(links)))

    def download(self, data: pd.DataFrame, name: str) -> None:
        """Offer a table that is not shown, as ``name.csv``."""
        display(HTML(tables.downloads([tables.csv_link(data, name)])))

    def overview(self, verdicts: Verdicts) -> None:
        """A line for each claim, on the page that also has their :meth:`cards`."""
        display(HTML(cards.overview(verdicts)))

    def cards(self, verdicts: Verdicts) -> None:
        """Claims' cards on a page at the top of the book, which link to their chapters."""
        display(HTML(cards.cards(verdicts, from_top=True)))

    def _take_over_outputs(self, shell: Any) -> None:
        self._latest = None

        def remembering(show: Callable[[Any], Any]) -> Callable[[Any], None]:
            return lambda thing: setattr(self, "_latest", show(thing))

        outputs = shell.display_formatter.ipython_display_formatter
        outputs.for_type(Figure, remembering(media.picture))
        outputs.for_type(Animation, remembering(media.player))
        outputs.for_type("plotly.basedatatypes.BaseFigure", remembering(media.plot))
        outputs.for_type(pd.DataFrame, remembering(_show_table))
        outputs.for_type(pd.Series, remembering(lambda series: _show_table(series.to_frame(series.name or ""))))
        outputs.for_type(Verdicts, lambda verdicts: display(HTML(cards.cards(verdicts))))
        outputs.for_type(Estimate, lambda estimate: self.say(str(estimate)))
        if self._tell_of_reuse not in shell.events.callbacks["post_run_cell"]:
            shell.events.register("post_run_cell", self._tell_of_reuse)

    def _tell_of_reuse(self, _result: object) -> None:
        if cache.reused and self._stamp != stamps.restamped(self._stamp):
            self._stamp = stamps.restamped(self._stamp)
            self._shown_stamp.update(HTML(self._stamp))


def _show_table(frame: pd.DataFrame) -> pd.DataFrame:
    display(HTML(tables.table(frame)))
    return frame.copy()


def _block(kind: str, anchor: str = "") -> dict[str, Any]:
    """The book wraps such an output in a div. JupyterLab would not render the Markdown inside one."""
    return {"infantbook": {"class": kind, "id": anchor}}


page = Page()
