"""Pages, in a real IPython shell, with their cells run as papermill would run them."""

import io
import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from markdown_it import MarkdownIt
from papermill.translators import PythonTranslator
from traitlets.config import Config

from infantbook.options import Options
from infantbook.pages import cells, stamps, tables
from infantbook.pages.notebook import AWAITED, Page
from infantbook.words import escape_markdown
from infantlib import statistics, style
from infantlib.running import cache
from infantlib.settings import SettingError, setting
from infantlib.study import Study

PARAMETERS = """
scale = None
seed = 0
infants = None
rate = None
memories = None
noisy = None
column = None
lost = None
strict = None
path = None
"""


class Toy(Study):
    name = "toy"
    infants: int = setting(20, "Infants.", ge=1)
    rate: float = setting(0.1, "A rate.", gt=0)
    memories: tuple[int, ...] = setting((1, 5), "Sounds.")
    noisy: bool = setting(False, "A switch.")
    steps: int = setting(100, "A field that the chapter does not list.")


class Own(Options):
    name = "own"
    column: str = setting("time", "A heading.")
    lost: tuple[str, ...] = setting(("", "-"), "Labels.")
    strict: bool = setting(False, "A switch.")
    path: str = setting("", "A file.")


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(cache, "reused", set())
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.push({"page": Page(), "Toy": Toy, "Own": Own})
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def outputs(shell, *sources):
    with capture_output() as captured:
        for source in sources:
            shell.run_cell(source, store_history=True).raise_error()
    return captured.outputs


def run(shell, *sources):
    """Run cells, and return the HTML that they show."""
    return "\n".join(output.data.get("text/html", "") for output in outputs(shell, *sources))


def open_page(shell, given, then="page.start(Toy, Own)"):
    html = run(shell, PARAMETERS, PythonTranslator.codify(given), then)
    return shell.user_ns["page"], html


def test_command_line_text_means_what_the_user_meant(shell):
    given = {"memories": "[2, 3]", "rate": "1e-3", "noisy": "true", "column": "t", "lost": "NA, 0", "strict": "true"}
    page, _ = open_page(shell, given)
    assert page.study(Toy) == Toy(memories=(2, 3), rate=0.001, noisy=True)
    assert page.study(Own) == Own(column="t", lost=("NA", "0"), strict=True)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"infant": 3}, "Unknown parameter 'infant'. Did you mean 'infants'?"),
        ({"infant": None}, "Did you mean 'infants'?"),
        ({"colum": "t"}, "Did you mean 'column'?"),
        ({"steps": 3}, "Unknown parameter 'steps'"),
        ({"infants": 0}, "Allowed: at least 1"),
        ({"rate": float("nan")}, "finite"),
        ({"scale": "quik"}, "Did you mean 'quick'?"),
        ({"strict": "perhaps"}, "strict = 'perhaps'"),
        ({"toy": {"step": 3}}, "Did you mean 'steps'?"),
        ({"toys": {"steps": 3}}, "Unknown study 'toys'. Did you mean 'toy'?"),
        ({"infants": {"steps": 3}}, "infants"),
    ],
)
def test_a_bad_parameter_stops_the_page_with_one_line(shell, given, message):
    with pytest.raises(SettingError, match=re.escape(message)) as raised:
        open_page(shell, given)
    assert "\n" not in str(raised.value)


def test_a_section_wins_over_the_cell_even_when_an_import_takes_its_name(shell):
    then = "import os as toy, os as infants\npage.start(Toy, Own)"
    page, html = open_page(shell, {"infants": 4, "toy": {"seed": 7, "steps": 9}}, then)
    assert page.study(Toy) == Toy(infants=4, seed=7, steps=9)
    assert re.findall("<mark>(.*?)</mark>", html) == ["toy.seed = 7", "infants = 4", "toy.steps = 9"]


def test_a_page_for_the_whole_book_takes_any_field(shell):
    page, _ = open_page(shell, {"steps": 16_000}, "page.start(Toy, Own, whole_book=True)")
    assert page.study(Toy).steps == 16_000


def test_where_a_study_runs_can_be_set_though_no_cell_lists_it_and_no_private_value_is_shown(shell):
    page, html = open_page(shell, {"scheduler": "tcp://127.0.0.1:1", "path": "/lab/secret.csv"})
    assert page.study(Toy).scheduler == "tcp://127.0.0.1:1"
    assert page.study(Own).path == "/lab/secret.csv"
    assert not re.search("127.0.0.1|secret", html)


def test_the_answer_takes_the_place_kept_for_it(shell):
    kept = outputs(shell, PARAMETERS, "page.start(Toy, Own)")[-1]
    (answer,) = outputs(shell, "page.answer('Yes.')")
    assert (kept.data["text/markdown"], answer.data["text/markdown"]) == (AWAITED, "Yes.")
    assert answer.update
    assert answer.transient == kept.transient


def test_a_caption_describes_and_offers_what_the_cell_above_showed(shell):
    open_page(shell, {})
    drawing = "import pandas, matplotlib.figure as f; figure = f.Figure(); figure.gca().set_title('Mine')"
    (picture,) = outputs(shell, drawing, "display(figure)")
    described, _, links = outputs(shell, "page.caption('one', 'A.', alt='Axes.', data=pandas.DataFrame({'x': [0.25]}))")
    assert (described.transient, described.data["text/plain"]) == (picture.transient, "Axes.")
    files = {
        name: b64decode(text) for name, text in re.findall('download="(.*?)".*?base64,(.*?)"', links.data["text/html"])
    }
    assert b"<!-- Mine -->" in files["one.svg"]
    assert files["one.csv"] == b"x\n0.25\n"

    html = run(shell, "display(pandas.DataFrame({'y': [1 / 3]}))", "page.caption('two', 'B.')")
    assert ">0.333<" in html
    assert downloaded(html)["y"].item() == pytest.approx(1 / 3)
    assert not run(shell, "page.caption('three', 'Nothing was shown.')")


def test_other_values_are_written_into_a_parameters_cell():
    cell = cells.with_values("scale = None  # a\nseed = 0  # b = c\nseeds = None", {"seed": 3, "toy": {"a": "x'"}})
    assert cells.evaluate(cell, {}) == {"scale": None, "seed": 3, "seeds": None, "toy": {"a": "x'"}}
    assert "seed = 3  # b = c" in cell


def test_a_reader_can_edit_the_cell_and_run_again(shell):
    open_page(shell, {"infants": 4})
    run(shell, PARAMETERS.replace("infants = None", "infants = 6"), "rate = 0.5", "page.start(Toy, Own)")
    assert shell.user_ns["page"].study(Toy) == Toy(infants=6, rate=0.5)


def test_the_stamp_tells_of_the_quick_scale_and_of_reuse(shell, monkeypatch):
    assert stamps.SKETCH not in open_page(shell, {})[1]
    monkeypatch.setenv("INFANTLIB_SCALE", "quick")
    _, html = open_page(shell, {})
    assert stamps.SKETCH in html
    assert stamps.REUSED not in html + run(shell, "pass")
    cache.reused.add("a chunk")
    assert stamps.REUSED in run(shell, "pass")
    assert not run(shell, "pass")


def downloaded(html):
    return pd.read_csv(io.BytesIO(b64decode(re.search('base64,(.*?)"', html)[1])))


def test_a_download_has_unrounded_numbers_intervals_and_the_index():
    estimate = statistics.mean([1, 2, 4])
    frame = pd.DataFrame({"effect": [estimate], "share": [-1 / 3]}, index=pd.Index(["2mo"], name="age"))
    expected = {
        "age": "2mo",
        "effect": 7 / 3,
        "effect low": estimate.low,
        "effect high": estimate.high,
        "share": -1 / 3,
    }
    assert downloaded(tables.csv_link(frame, "x")).iloc[0].to_dict() == pytest.approx(expected)
    assert "2.3 [−1.5, 6.1]" in re.sub("<.*?>", "", tables.table(frame))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-A1", "@SUM(A1)", " =1"])
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_text_is_no_formula_in_a_spreadsheet(text, dtype):
    saved = downloaded(tables.csv_link(pd.DataFrame({text: pd.Series([text], dtype=dtype), "n": [-2]}), "x"))
    assert saved.to_dict("list") == {f"'{text}": [f"'{text}"], "n": [-2]}


def test_text_stays_text_in_tables_sentences_and_figures():
    text = r"<b>P_1_</b> $\nonsense$ *x* [a](b) {doc}`c` &amp;"
    assert "<b>" not in tables.table(pd.DataFrame({text: [text]}))
    tokens = MarkdownIt().parseInline(escape_markdown(text))[0].children
    assert [(token.type, token.content) for token in tokens] == [("text", text)]
    figure, axes = style.subplots()
    axes.set_title(style.label(text))
    figure.canvas.draw()  # a formula with an unknown symbol would raise
    assert np.asarray(figure.canvas.buffer_rgba()).std() > 0


def test_names_keep_their_colours_and_newcomers_get_their_own():
    colours = style.palette(["mine", "gamma-progress", "animate", "yours", "mine"])
    assert colours["gamma-progress"] == style.colour("gamma-progress")
    assert len(set(colours.values())) == 4
