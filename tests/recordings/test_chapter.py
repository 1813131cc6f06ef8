"""The chapter ``your-data`` and its report, on a lab's files that name people."""

import re
from pathlib import Path

import pandas as pd
import papermill
import pytest

from infantbook.recordings.opening import example
from infantbook.report.__main__ import main

CHAPTER = Path(__file__).parents[2] / "book/beyond/your-data.ipynb"
AWKWARD = r"_$\nope$ <b>*x*</b>"


def report(folder, **parameters):
    """The page's text, and its tables by name."""
    given = {"path": str(folder / "Zebedee*.csv"), "infant": "(none)", "participant": "(none)", "resamples": 200}
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND")  # a kernel chooses its own
        papermill.execute_notebook(CHAPTER, folder / "out.ipynb", given | parameters, cwd=folder, progress_bar=False)
    main([str(folder / "out.ipynb")])
    files = sorted((folder / "out_files").iterdir())
    text = "".join(path.read_text() for path in [folder / "out.html", *files] if path.suffix != ".png")
    return re.sub(r'data:[^"]*', "", text), {path.stem: pd.read_csv(path) for path in files if path.suffix == ".csv"}


@pytest.fixture
def lab(tmp_path):
    """A file for each of 16 infants, with pressure and gaze. One is a group alone, and one has an order alone."""
    table = pd.read_csv(example("pressure")).iloc[::10]
    table["aoi"] = (table["pressure (psi)"] > 0.13).map({True: "animate", False: "inanimate"})
    table["group"] = table["group"].replace("2mo", AWKWARD).mask(table["infant"] == "sim01", "Zebedee's own")
    first_sound = table[table["phase"] != "B1"].groupby("infant")["phase"].transform("first").reindex(table.index)
    non_analog = table.loc[(first_sound == "N1") & (table["group"] == "0mo"), "infant"].unique()
    table.loc[table["infant"].isin(non_analog[1:]), "group"] = "third"
    for name, rows in table.groupby("infant"):
        rows.drop(columns="infant").to_csv(tmp_path / f"Zebedee-{name}.csv", index=False)
    return tmp_path


def test_by_default_nobody_is_named_and_no_value_rests_on_one_or_two(lab):
    text, tables = report(lab)
    assert not re.search(f"Zebedee|sim\\d|{re.escape(lab.name)}", text)
    assert "leave out 2 of 16 infants" in text
    assert "leave out 1 of 16 participants" in text
    assert "sampled at 1 Hz" in text  # too slow to be fitted, which costs the page nothing else
    assert "<b>*x*" not in text.partition("</html>")[0]
    for name in ("recorded-activity", "recorded-gaze", "recorded-windows"):
        assert tables[name]["n"].min() >= 3
    assert tables["recorded-tables"]["Infants"].min() >= 3
    assert not [name for name in tables if name.endswith(("-measures", "-read", "-tests"))]


def test_individuals_adds_everyone_and_still_no_path(lab):
    text, tables = report(lab, individuals="true")
    assert len(tables["pressure-measures"]) == len(tables["gaze-measures"]) == 16
    assert "Zebedee-sim01" in text
    assert lab.name not in text
