"""The manual's Python examples, run page by page as a reader would."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
PAGES = {
    "README.md": [],
    "book/guide/analysing.md": ["activity.png", "room.gif", "mine.svg"],
    "book/guide/extending.md": [],
    "book/guide/observers.md": ["observers.zip", "move.gif"],
    "book/guide/saving.md": ["runs.nc", "two-month-olds.nc"],
}
"""Each page, and some files that it says it writes."""


@pytest.mark.parametrize(("page", "files"), PAGES.items(), ids=PAGES)
def test_a_pages_examples_run_in_order(page, files, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    made = {"__name__": __name__}
    for number, block in enumerate(blocks, 1):
        exec(compile(block, f"{page}, block {number}", "exec"), made)
        assert not [name for name, each in made.items() if isinstance(each, pd.DataFrame) and each.empty]
    plt.close("all")
    assert not re.search(r"\bNaN\b|n/a", capsys.readouterr().out)
    assert all((tmp_path / name).stat().st_size for name in files)
