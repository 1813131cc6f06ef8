from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from infantlib.pacifier.measures import COMPARISONS, measure, sessions
from infantlib.settings import SettingError

ANALOG_FIRST, NON_ANALOG_FIRST = (0, 1, 2, 1, 2, 0), (0, 2, 1, 2, 1, 0)


def runs_of(pressure, orders=(ANALOG_FIRST,), lengths=900, threshold=1 / 6):
    phase = np.arange(len(orders[0])).repeat(lengths)
    pressure = np.broadcast_to(pressure, (len(orders), len(phase)))
    by_step = ("agent", "step")
    return xr.Dataset(
        {
            "pressure": (by_step, pressure),
            "command": (by_step, pressure / 2),
            "condition": (by_step, np.array(orders, np.int8)[:, phase]),
        },
        {"time": ("step", np.arange(len(phase)) / 10), "phase": ("step", phase), "name": ("agent", range(len(orders)))},
        {"threshold": threshold},
    )


def by_hand(x, order):
    phases = x.reshape(6, 900)
    b1, e1 = phases[0, 450:], phases[1]
    a, n = (phases[np.array(order) == code].ravel() for code in (1, 2))

    def near(values):
        return sum(0.1 < 0.6 * value <= 0.125 for value in values)

    return {
        "e1_minus_b1": e1.mean() - b1.mean(),
        "n_minus_a": n.mean() - a.mean(),
        "post_minus_pre": phases[5, :180].mean() - phases[4, -180:].mean(),
        "high_e1_minus_b1": (e1 > 0.5).sum() - 2 * (b1 > 0.5).sum(),
        "just_at_threshold_a_minus_n": near(a) - near(n),
        "amplitude_n_minus_a": n[n > 1 / 6].mean() - a[a > 1 / 6].mean(),
        "above_threshold_total": (a > 1 / 6).sum() + (n > 1 / 6).sum(),
    }


def test_measures_match_a_plain_calculation_and_keep_the_infants_in_order():
    orders = (NON_ANALOG_FIRST, ANALOG_FIRST, NON_ANALOG_FIRST)
    pressure = np.random.default_rng(0).random((3, 5400))
    table = measure(runs_of(pressure, orders))
    assert list(table["name"]) == [0, 1, 2]
    assert set(table["unit"]) == {"model units"}
    for (_, row), x, order in zip(table.iterrows(), pressure, orders, strict=True):
        expected = by_hand(x, order)
        assert dict(row[list(expected)]) == pytest.approx(expected)


def test_the_signal_is_an_argument():
    runs = runs_of(np.linspace(0, 1, 5400))
    assert measure(runs, "command")["e1_minus_b1"][0] == pytest.approx(measure(runs)["e1_minus_b1"][0] / 2)
    with pytest.raises(SettingError, match="Did you mean 'command'"):
        measure(runs, "comand")


@pytest.mark.parametrize("level", [0.18, 0.7])
def test_an_infant_who_changes_nothing_has_no_differences_however_long_the_phases(level):
    row = measure(runs_of(level, lengths=(301, 50, 777, 20, 333, 41))).iloc[0]
    assert list(row[list(COMPARISONS)]) == [0] * 6
    assert (row["high_e1"], row["just_at_threshold_a"]) == ((0, 1800) if level < 0.5 else (900, 0))


def test_an_infant_who_never_crosses_has_no_amplitude():
    row = measure(runs_of(0.1)).iloc[0]
    assert np.isnan(row["amplitude_n_minus_a"])
    assert row["above_threshold_total"] == 0


def test_gaps_count_for_nothing():
    pressure = np.full(5400, 0.7)
    pressure[900:1500] = np.nan
    row = measure(runs_of(pressure)).iloc[0]
    assert (row["high_e1"], row["activity_e1"]) == pytest.approx((900, 0.7))


def test_the_band_follows_the_threshold():
    runs = runs_of(0.3, (ANALOG_FIRST,) * 2).assign(threshold=("agent", [0.25, 1 / 6]))
    assert list(measure(runs)["just_at_threshold_a"]) == [1800, 0]


def test_other_protocols_find_their_spans_or_lack_them():
    spans = sessions(runs_of(0.2, [(0, 0, 1, 0, 2, 0, 0)], lengths=10))[0].spans
    assert [(spans[name][0], len(spans[name])) for name in ("b1", "e1", "pre", "post")] == [
        (15, 5),
        (20, 10),
        (48, 2),
        (50, 2),
    ]
    assert measure(runs_of(0.2, [(1,)]))[list(COMPARISONS)].isna().all(axis=None)


def test_a_released_trace_is_measured_as_its_columns_say():
    trace = pd.read_csv(Path(__file__).parents[2] / "data/released-traces/0mo-analog-first.csv.gz")
    condition = trace["condition"].map({"baseline": 0, "analog": 1, "non-analog": 2})
    phases = condition.groupby(condition.diff().ne(0).cumsum())
    row = measure(runs_of(trace["command"].to_numpy(), [phases.first().tolist()], phases.size().tolist())).iloc[0]
    means = trace.groupby("condition")["command"].mean()
    assert row["activity_a"] == pytest.approx(means["analog"])
    assert row["activity_b1"] == pytest.approx(trace["command"][450:900].mean())
