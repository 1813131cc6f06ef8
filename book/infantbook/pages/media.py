"""Pictures, sound, animations and sliders, in forms that need neither a kernel nor a network."""

import json
import os
from html import escape
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.animation import AbstractMovieWriter
from matplotlib.figure import Figure

from infantbook.pages.tables import data_uri

_PIXELS_PER_INCH = 96
_SHARPNESS = 1.75  # image pixels for each pixel of the page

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


def picture(figure: Figure) -> tuple[bytes, int]:
    """A figure as PNG, and its width on the page in pixels."""
    file = BytesIO()
    figure.savefig(file, format="png", dpi=_PIXELS_PER_INCH * _SHARPNESS, facecolor="white")
    plt.close(figure)
    return file.getvalue(), round(figure.get_figwidth() * _PIXELS_PER_INCH)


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


def player(animation: Any, alt: str) -> str:
    """A matplotlib animation with a play button and a slider."""
    milliseconds = animation.event_source.interval
    frames = _Frames()
    animation.save(os.devnull, writer=frames, dpi=_PIXELS_PER_INCH)
    return (
        f'<div class="player"><img alt="{escape(alt)}" src="{frames.uris[0]}"><p><button type="button">Play</button> '
        f'<input type="range" aria-label="Frame" min="0" max="{len(frames.uris) - 1}" value="0"></p></div>'
    ) + _PLAYER % (json.dumps(frames.uris), milliseconds)


def plot(figure: Any, alt: str) -> dict[str, Any]:
    """A Plotly figure, for JupyterLab and as HTML. The book swaps the HTML's script for its own copy."""
    figure.update_layout(template="simple_white", width=None, autosize=True)
    html = figure.to_html(
        full_html=False,
        include_plotlyjs="cdn",
        auto_play=False,
        default_height=f"{figure.layout.height or 450}px",
        config={"displayModeBar": False, "responsive": True},
    )
    return {
        "application/vnd.plotly.v1+json": json.loads(figure.to_json()),
        "text/html": f'<div class="interactive" role="group" aria-label="{escape(alt)}">{html}</div>',
    }
