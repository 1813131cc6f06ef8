"""Pictures, animations and sliders, in forms that need neither a kernel nor a network."""

import json
import os
from collections.abc import Callable
from html import escape
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.animation import AbstractMovieWriter
from matplotlib.figure import Figure

from infantbook.pages.tables import data_uri

_PIXELS_PER_INCH = 96
_SHARPNESS = 1.75  # image pixels for each pixel of the page
_UNDESCRIBED = "The figure that the cell above draws."

_PLAYER = """<script>{
const player = document.currentScript.previousElementSibling, frames = %s;
const [picture, button, slider] = ["img", "button", "input"].map(tag => player.querySelector(tag));
let timer = null;
slider.oninput = () => { picture.src = frames[slider.value]; };
button.onclick = () => {
  const advance = () => { slider.value = (slider.valueAsNumber + 1) %% frames.length; slider.oninput(); };
  timer = timer ? clearInterval(timer) : setInterval(advance, %f);
  button.textContent = timer ? "Pause" : "Play";
};
}</script>"""

_SLIDER = """<script>{
const box = document.currentScript.previousElementSibling, steps = %s;
const [plot, slider, shown] = [".plotly-graph-div", "input", "output"].map(name => box.querySelector(name));
slider.oninput = () => {
  const step = steps[slider.value];
  shown.value = slider.ariaValueText = step.label;
  Plotly[step.method](plot, ...step.args);
};
}</script>"""

Output = tuple[dict[str, Any], dict[str, Any]]
"""An output's data and metadata."""


class Shown:
    """An output that is shown at once, and again in the same place when its caption describes it."""

    def __init__(self, output: Callable[[str], Output], figure: Figure | None = None) -> None:
        self._output, self.figure = output, figure
        data, metadata = output(_UNDESCRIBED)
        self._place = display(data, metadata=metadata, raw=True, display_id=True)

    def describe(self, alt: str) -> None:
        if alt:
            data, metadata = self._output(alt)
            self._place.update(data, metadata=metadata, raw=True)


def picture(figure: Figure) -> Shown:
    """Show a matplotlib figure."""
    file = BytesIO()
    figure.savefig(file, format="png", dpi=_PIXELS_PER_INCH * _SHARPNESS, facecolor="white", bbox_inches="tight")
    plt.close(figure)
    png = file.getvalue()
    width = round(int.from_bytes(png[16:20]) / _SHARPNESS)  # where a PNG file keeps it
    return Shown(
        lambda alt: ({"image/png": png, "text/plain": alt}, {"image/png": {"alt": alt, "width": width}}), figure
    )


def vector(figure: Figure) -> bytes:
    """A figure as SVG. The same figure gives the same bytes."""
    file = BytesIO()
    with plt.rc_context({"svg.hashsalt": "infantbook"}):
        figure.savefig(file, format="svg", facecolor="white", bbox_inches="tight", metadata={"Date": None})
    return file.getvalue()


class _Frames(AbstractMovieWriter):
    """Keeps an animation's frames in memory."""

    def setup(self, fig: Figure, outfile: Any, dpi: float | None = None) -> None:
        super().setup(fig, outfile, dpi)
        self.uris: list[str] = []

    def grab_frame(self, **options: Any) -> None:
        file = BytesIO()
        self.fig.savefig(file, format="webp", dpi=self.dpi, pil_kwargs={"method": 1})
        self.fig.set_layout_engine("none")  # the first frame's layout holds still, and is not worked out again
        self.uris.append(data_uri(file.getvalue(), "image/webp"))

    def finish(self) -> None:
        plt.close(self.fig)


def player(animation: Any) -> Shown:
    """Show a matplotlib animation, with a play button and a slider. Each frame adds about 15 kB to the page."""
    milliseconds, frames = animation.event_source.interval, _Frames()
    animation.save(os.devnull, writer=frames, dpi=_PIXELS_PER_INCH)
    script = _PLAYER % (json.dumps(frames.uris), milliseconds)

    def output(alt: str) -> Output:
        html = (
            f'<div class="player"><img alt="{escape(alt)}" src="{frames.uris[0]}">'
            '<p><button type="button">Play</button> '
            f'<input type="range" aria-label="Frame" min="0" max="{len(frames.uris) - 1}" value="0"></p></div>'
        )
        return {"text/html": html + script}, {}

    return Shown(output)


def plot(figure: Any) -> Shown:
    """Show a Plotly figure, for JupyterLab and as HTML. The book swaps the HTML's script for its own copy."""
    figure.update_layout(template="simple_white", width=None, autosize=True, dragmode=False)  # a drag scrolls the page
    figure.update_xaxes(fixedrange=True).update_yaxes(fixedrange=True)
    data = json.loads(figure.to_json())
    control = script = ""
    if sliders := data["layout"].get("sliders"):  # a browser's own slider takes the keyboard, and Plotly's does not
        figure = type(figure)(figure)
        figure.layout.sliders = figure.layout.updatemenus = ()
        control, script = _slider(sliders[0])
    html = figure.to_html(
        full_html=False,
        include_plotlyjs="cdn",
        auto_play=False,
        default_height=f"{figure.layout.height or 450}px",
        config={"displayModeBar": False, "responsive": True},
    )

    def output(alt: str) -> Output:
        described = f'<div class="interactive" role="group" aria-label="{escape(alt)}">{html}{control}</div>{script}'
        return {"application/vnd.plotly.v1+json": data, "text/html": described}, {}

    return Shown(output)


def _slider(slider: dict[str, Any]) -> tuple[str, str]:
    """A Plotly slider as a form control, and the script that ties it to the plot beside it."""
    steps, active = slider["steps"], slider.get("active", 0)
    name, value = escape(slider.get("currentvalue", {}).get("prefix", "").rstrip("=")), escape(steps[active]["label"])
    control = (
        f'<p class="slider"><span>{name} <output>{value}</output></span><input type="range" aria-label="{name}" '
        f'aria-valuetext="{value}" min="0" max="{len(steps) - 1}" value="{active}" autocomplete="off"></p>'
    )
    return control, _SLIDER % json.dumps(steps).replace("<", r"\u003c")
