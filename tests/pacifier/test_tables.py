import pandas as pd
import pytest

from infantbook.pacifier import tables
from infantbook.published import published
from infantlib.pacifier.measures import COMPARISONS

TESTS = pd.DataFrame(
    {"age": age, "comparison": name, "difference": value, "significant": abs(value) > 0.05}
    for age in ("0mo", "2mo")
    for name in COMPARISONS
    for value in (-0.3, 0.0, 0.02, 0.06, float("nan"))
)


def test_a_row_keeps_only_its_sign():
    everyone, above, below = (tables.cell(TESTS[TESTS["age"] == "2mo"], row) for row in tables.ROWS[:3])
    assert above == pytest.approx({"mean": 0.04, "sd": 0.02 * 2**0.5, "n": 2, "significant": 1})
    assert (everyone["n"], everyone["significant"], below["n"], below["mean"]) == (4, 2, 1, -0.3)


def test_every_published_cell_is_shown_once_with_ours_beside_it():
    shown = pd.concat(tables.beside_published({"SSL": TESTS, "RL": TESTS}, table) for table in ("I", "II"))
    theirs = shown.filter(like="published").to_numpy().ravel()
    assert len(set(theirs)) == len(published("pacifier")) == shown.filter(like="ours").size
    assert " ".join(shown["2mo, published"].iloc[0].split()) == "0.139 ± 0.28, n = 20 (*18)"


def test_the_misprinted_cell_is_compared_with_its_corrected_sign():
    cells = tables.against_published(TESTS, "RL")
    assert (cells["published"][1], cells["same_size"][1]) == (-0.077, True)
    assert not cells["same_size"][0]
