"""Priors, features and protocols, none of which needs a simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import infantlib
from infantlib.fitting.features import FEATURES, bin_starts, features, on_steps
from infantlib.fitting.priors import chosen
from infantlib.fitting.protocols import sittings
from infantlib.pacifier.protocol import Protocol
from infantlib.recordings.pressure import recorded_sessions
from infantlib.recordings.tables import RecordingError
from infantlib.settings import SettingError

SHARES = (np.arange(1000) + 0.5) / 1000


def infant(name, seconds=(60, 90, 90), phases=("B1", "A1", "N1"), rate=20, pause=0):
    """Pressure is a thousandth of the seconds since the phase began."""
    starts = np.cumsum([0, *np.add(seconds, pause)])
    clocks = [np.arange(round(length * rate)) / rate for length in seconds]
    return pd.concat(
        pd.DataFrame({"infant": name, "phase": phase, "time": start + clock, "pressure": clock / 1000})
        for phase, start, clock in zip(phases, starts, clocks, strict=False)
    )


def sorted_out(*infants):
    return sittings(recorded_sessions(pd.concat(infants, ignore_index=True)))


def test_a_prior_is_a_range_a_distribution_or_one_value():
    priors = {each.factor: each for each in chosen({"memory": (2, 5), "strength": stats.beta(2, 5)}, {"novelty": 0.5})}
    assert np.bincount(priors["memory"].at(SHARES).astype(int)).tolist() == [0, 0, 250, 250, 250, 250]
    assert stats.kstest(priors["strength"].at(SHARES), stats.beta(2, 5).cdf).statistic < 0.005
    assert set(priors["novelty"].at(SHARES)) == {0.5}
    assert [name for name, prior in priors.items() if not prior.is_free] == ["novelty", "fatigue"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"priors": {"novelity": (0, 1)}}, "Did you mean 'novelty'"),
        ({"priors": {"novelty": (2, 1)}}, "prior of novelty"),
        ({"priors": {"novelty": 1}}, "use fixed="),
        ({"priors": {"novelty": (0, np.inf)}}, "novelty = inf"),
        ({"priors": {"memory": (1, 2.5)}}, "memory = 2.5"),
        ({"priors": {"memory": (1, 50)}}, "too wide"),
        ({"priors": {"strength": stats.norm(0, 1)}}, "strength = -3"),
        ({"priors": {"fatigue": (0, 2)}}, "only ratios"),
        ({"fixed": {"fatigue": 0}}, "only ratios"),
        ({"fixed": ["memory"]}, "are dicts"),
        ({"priors": {"memory": (1, 3)}, "fixed": {"memory": 2}}, "also fixed"),
        ({"fixed": {each.factor: 1 for each in chosen()}}, "nothing to fit"),
        ({"simulations": 10}, "simulations = 10"),
        ({"draws": 0}, "draws = 0"),
        ({"seed": -1}, "seed = -1"),
        ({"measured": "sound"}, "Unknown signal"),
        ({"reading": "text"}, "reading = 'text'"),
    ],
)
def test_a_bad_request_is_refused_by_name(arguments, cause):
    with pytest.raises(SettingError, match=cause):
        infantlib.fit_pressure(infant("a"), **arguments)


@pytest.mark.parametrize(
    ("recording", "cause"),
    [
        ("sucking.csv", "read_pressure"),
        (infant("a").head(0), "no rows"),
        (infant("a", rate=2), "sampled at 2 Hz"),
        (infant("a", (4000,), rate=5), "67 minutes"),
        (infant("a").assign(threshold=0.7), "threshold is 0.7 psi"),
        (pd.concat(infant(f"a{n}", (10 * 2**n, 10)) for n in range(5)), "more than 4 protocols"),
    ],
)
def test_a_recording_that_cannot_be_fitted_is_refused_and_only_the_note_names_anyone(recording, cause):
    with pytest.raises(RecordingError, match=cause) as refusal:
        infantlib.fit_pressure(recording)
    assert "'a" not in str(refusal.value)


def test_features_of_a_sine_wave_are_those_of_trigonometry_even_with_scattered_gaps():
    protocol = Protocol.of(["baseline", "analog"], 200, threshold=0.3)
    wave = 0.3 + 0.1 * np.sin(2 * np.pi * np.arange(400) / 10 + 0.3)
    holed = np.where(np.random.default_rng(0).random(400) < 0.1, np.nan, wave)
    holed[300:360] = np.nan
    whole, gappy = features(np.array([wave, holed]), protocol)
    expected = {"mean": 0.3, "variance": 0.005, "above": 0.5, "change_2": 0.005 * (1 - np.cos(0.4 * np.pi))}
    for name, value in expected.items():
        assert whole[1:, FEATURES.index(name)] == pytest.approx(value, rel=0.01)
        assert gappy[1, FEATURES.index(name)] == pytest.approx(value, rel=0.1)
    assert np.isnan(gappy).all(axis=1).tolist() == [False, False, True]


def test_the_first_half_of_the_opening_phase_is_in_no_bin_and_no_bin_spans_two_phases():
    assert bin_starts(Protocol.of(["baseline", "analog", "baseline"], [400, 30, 250])).tolist() == [
        200,
        300,
        400,
        430,
        555,
    ]


def test_a_gap_is_never_filled():
    time = np.delete(np.arange(50) / 25, np.s_[11:20])
    pressure = np.where(np.isclose(time, 1.2), np.nan, time)
    trace = on_steps(100 + time, pressure, 22)
    assert np.flatnonzero(np.isnan(trace)).tolist() == [5, 6, 7, 12, 20, 21]
    assert trace[~np.isnan(trace)] == pytest.approx(np.flatnonzero(~np.isnan(trace)) / 10)


def test_one_protocol_covers_both_orders_any_fast_rate_slips_pauses_missing_rows_and_early_ends():
    dropout = infant("dropout").query("not 130 < time < 150")
    (sitting,) = sorted_out(
        infant("early", (60, 40)),
        infant("usual"),
        infant("other order", phases=("B1", "N1", "A1"), rate=62.5),
        infant("slips", (61.3, 86, 93)),
        infant("pauses", pause=17),
        dropout,
    )
    assert sitting.protocol == Protocol.of(["baseline", "analog", "non-analog"], [600, 900, 900])
    means = dict(zip(sitting.places, sitting.features()[..., 0], strict=True))
    assert sitting.orders[np.argsort(sitting.places)].tolist() == [0, 0, 1, 0, 0, 0]
    assert means[1][3] == pytest.approx(4.95 / 1000 / 0.6)
    assert means[2] == pytest.approx(means[1])
    assert means[4] == pytest.approx(means[1])
    assert [np.isnan(means[place]).sum() for place in (0, 1, 5)] == [14, 0, 2]


def test_other_lengths_and_slow_rates_get_protocols_of_their_own():
    found = sorted_out(infant("a"), infant("b", (60, 30, 90)), infant("c", rate=5))
    assert sorted((each.protocol.lengths, each.rate) for each in found) == [
        ((600, 300, 900), 10),
        ((600, 900, 900), 5),
        ((600, 900, 900), 10),
    ]
