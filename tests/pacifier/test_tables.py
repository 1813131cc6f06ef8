import pandas as pd
import pytest

from infantbook.pacifier.hits import hits_by_setting
from infantbook.pacifier.sweeps import GRID
from infantbook.pacifier.tables import published_cells, published_size
from infantbook.published import published, released_correlations
from infantlib.pacifier.measures import COMPARISONS


def test_every_published_cell_has_one_row_under_our_names():
    cells = published_cells().set_index(["comparison", "learner", "age", "kept"])
    assert cells.index.nunique() == len(published("pacifier"))
    assert list(cells.index.unique("comparison")) == list(COMPARISONS)
    assert cells.loc["n_minus_a", "SSL", "2mo", "negative"].tolist() == ["I", -0.164, 0.166, 10, 10]


def test_only_the_misprinted_mean_is_corrected():
    cells = published_cells()
    changed = cells.loc[cells["mean"] != published("pacifier")["mean"], ["comparison", "learner", "age", "mean"]]
    assert changed.to_numpy().tolist() == [["e1_minus_b1", "RL", "2mo", -0.077]]


def test_published_sizes_come_from_the_tables_sub_rows():
    assert published_size("e1_minus_b1", "RL", "2mo", signed=True) == pytest.approx(-0.077)
    assert published_size("e1_minus_b1", "RL", "2mo") == pytest.approx((2 * 0.04 + 18 * 0.09) / 20)
    assert published_size("just_at_threshold_a_minus_n", "SSL", "2mo") == pytest.approx(13 * 306 / 20)


def test_a_settings_hits_are_each_orders_median_summed():
    analog, non_analog = pd.Series([1, 2, 90, 10, 20, 30]), pd.Series([7, 0, 5, 40, 40, 0])
    infants = pd.DataFrame(
        {name: levels[0] for name, levels in GRID.items()}
        | {"first": ["analog"] * 3 + ["non-analog"] * 3}
        | {"just_at_threshold_total_on_pressure": analog + non_analog}
        | {"just_at_threshold_a_minus_n_on_pressure": analog - non_analog}
    )
    (row,) = hits_by_setting(infants)[released_correlations().columns].to_numpy().tolist()
    assert row == [2 + 20, 5 + 40, -23, False]


def test_the_released_correlations_cover_the_grids_factors():
    assert set(released_correlations().index) == set(GRID)
