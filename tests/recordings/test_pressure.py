import numpy as np
import pandas as pd
import pytest

import infantlib
from infantlib.pacifier.measures import COMPARISONS, measure
from infantlib.pacifier.studies import SelfSupervised
from infantlib.recordings.export import pressure_recording, write_recording
from infantlib.recordings.files import RecordingError
from infantlib.recordings.pressure import measure_pressure

NAMES = list(COMPARISONS)


def sucking(hertz, seconds=10):
    """One suck a second, with a peak that depends on the phase. Peaks fall on samples at any rate used here."""
    time = np.arange(6 * seconds * hertz) / hertz
    phase = (time // seconds).astype(int)
    peak = np.array([0.08, 0.12, 0.2, 0.4, 0.2, 0.15])[phase]
    labels = np.array(["B1", "A1", "N1", "A2", "N2", "B2"])[phase]
    return pd.DataFrame({"infant": "a", "phase": labels, "time": time, "pressure": peak * np.sin(np.pi * time) ** 2})


@pytest.mark.parametrize("signal", ["command", "pressure"])
def test_a_simulated_run_exported_and_read_back_has_the_same_measures(tmp_path, signal):
    runs = SelfSupervised(scale="quick", seed=100, infants=2, phase_steps=155).run()
    write_recording(pressure_recording(runs, signal), tmp_path / "run.csv")
    ours = measure(runs, signal)
    theirs = measure_pressure(infantlib.read_pressure(tmp_path / "run.csv", group="group"))
    assert theirs[["group", "first"]].to_numpy().tolist() == ours[["age", "first"]].to_numpy().tolist()
    to_psi = [0.6 if comparison.seconds is None else 1 for comparison in COMPARISONS.values()]
    np.testing.assert_allclose(theirs[NAMES], ours[NAMES] * to_psi, atol=1e-9)
    with pytest.raises(RecordingError, match="the file exists"):
        write_recording(pressure_recording(runs), tmp_path / "run.csv")


def test_sucks_are_counted_alike_at_10_hz_and_1_khz():
    for hertz in (10, 1000):
        row = measure_pressure(sucking(hertz), "sucks").iloc[0]
        assert (row["just_at_threshold_a"], row["just_at_threshold_n"]) == pytest.approx((90, 0))
        assert (row["amplitude_a"], row["amplitude_n"], row["high_e1"]) == pytest.approx((0.26, 0.2, 0))


def test_time_is_counted_alike_at_10_hz_and_1_khz():
    slow = sucking(10)
    held = slow.loc[slow.index.repeat(100)].assign(time=np.arange(100 * len(slow)) / 1000)
    np.testing.assert_allclose(measure_pressure(held)[NAMES], measure_pressure(slow)[NAMES], atol=1e-9)

    def drifting(hertz):  # not in step with the samples, as no real rhythm is
        recording = sucking(hertz, 90)
        height = 0.14 + 0.3 * recording["phase"].str.startswith("A")
        return measure_pressure(recording.assign(pressure=height * np.sin(2.9 * recording["time"]) ** 2))[NAMES]

    ours, theirs = drifting(10), drifting(1000)
    counts = [name for name in NAMES if COMPARISONS[name].seconds]
    np.testing.assert_allclose(ours.drop(columns=counts), theirs.drop(columns=counts), atol=0.002)
    assert (abs(ours - theirs) < 2 * abs(theirs) ** 0.5)[counts].all(axis=None)  # a count's sampling error


def test_sensor_noise_adds_no_sucks_and_a_gap_changes_no_rate():
    recording = sucking(1000)
    recording["pressure"] += np.random.default_rng(0).normal(0, 0.001, len(recording))
    assert measure_pressure(recording, "sucks")["above_threshold_n"][0] == pytest.approx(180)
    gap = recording["time"].between(22, 24.9995)
    for version in (recording[~gap], recording.assign(pressure=recording["pressure"].mask(gap))):
        assert measure_pressure(version, "sucks")["above_threshold_n"][0] == pytest.approx(180)


@pytest.mark.parametrize(("unit", "per_psi"), [("kPa", 6.894757), ("cmH2O", 70.30696), ("mm Hg", 51.71493)])
def test_every_unit_gives_the_same_measures(tmp_path, unit, per_psi):
    recording = sucking(10)
    recording.assign(pressure=recording["pressure"] * per_psi, time=recording["time"] * 1000).to_csv(tmp_path / "a.csv")
    read = infantlib.read_pressure(tmp_path / "a.csv", unit=unit, time_unit="ms")
    np.testing.assert_allclose(read["pressure"], recording["pressure"], atol=1e-6)
    np.testing.assert_allclose(measure_pressure(read)[NAMES], measure_pressure(recording)[NAMES], atol=1e-6)
