"""A small fit from end to end and, as slow tests, the full one and its guide."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import xarray as xr
from scipy import stats

import infantlib
from infantlib.fitting import posterior
from infantlib.fitting.predictions import fitted_curves, fitted_recording
from infantlib.fitting.results import factor_estimates, group_difference, recovery, truth_ranks
from infantlib.fitting.simulations import known_infants
from infantlib.pacifier.infant import Factors
from infantlib.pacifier.protocol import Protocol
from infantlib.pacifier.studies import SelfSupervised
from infantlib.recordings.export import pressure_recording, write_recording
from infantlib.running import runner
from infantlib.settings import SettingError

ROOT = Path(__file__).parents[2]
SHORT = Protocol.of(["baseline", "analog", "non-analog"], [400, 100, 100])
FIXED = {"memory": 2, "novelty": 0, "sensory_noise": 0.05}
SMALL = {"fixed": FIXED, "simulations": 800, "draws": 200, "seed": 7}


def through_a_file(recording, folder, rate=25, unit="psi"):
    """The recording as a lab's file at another rate, read as if it were in ``unit``."""
    parts = []
    for _, rows in recording.groupby("infant", sort=False):
        time = np.arange(len(rows) * rate // 10) / rate
        held = rows.iloc[np.searchsorted(rows["time"], time + 1e-9) - 1]
        parts.append(held.assign(time=time, pressure=np.interp(time, rows["time"], rows["pressure"]).round(4)))
    pd.concat(parts).drop(columns="threshold").to_csv(folder / "lab.csv", index=False)
    return infantlib.read_pressure(folder / "lab.csv", unit=unit)


def in_bursts(recording):
    """Sucks at 2 Hz for 5 s in every 10, with the same mean pressure."""
    time = recording["time"]
    return recording.assign(pressure=2 * recording["pressure"] * (1 - np.cos(4 * np.pi * time)) * (time % 10 < 5))


@pytest.fixture(scope="module")
def known():
    return known_infants(60, SHORT, fixed=FIXED, seed=7)


@pytest.fixture(scope="module")
def recording(known):
    strong = known["factors"].sel(factor="strength") > 0.45
    return pressure_recording(known.assign_coords(age=("agent", np.where(strong, "10mo", "9mo"))))


@pytest.fixture(scope="module")
def fit(recording):
    return infantlib.fit_pressure(recording, **SMALL)


def test_what_the_data_can_tell_is_recovered_and_the_rest_is_the_prior(fit, known):
    assert fit["factor"].values.tolist() == ["strength", "motor_noise", "prediction"]
    assert fit["strength"].dims == ("infant", "draw")
    assert fit.attrs["measured"] == "pressure"
    assert fit["plausible"].mean() > 0.8  # few simulations give narrow ranges
    scores = recovery(truth_ranks(fit, known)).map(lambda estimate: estimate.value)
    assert (scores["r_squared"][:2] > 0.7).all()
    assert (scores["coverage"] > 0.75).all()
    assert fit["r_squared"].values == pytest.approx(scores["r_squared"], abs=0.2)
    assert stats.kstest(fit["prediction"].dropna("infant").values.ravel(), stats.uniform(0, 2).cdf).statistic < 0.1


def test_groups_differ_by_about_their_true_difference(fit, known):
    strength = known["factors"].sel(factor="strength")
    gap = group_difference(fit).at["strength", "difference"]
    assert gap.low < strength[strength > 0.45].mean() - strength[strength <= 0.45].mean() < gap.high
    assert group_difference(fit, ("10mo", "9mo")).at["strength", "difference"].value == pytest.approx(-gap.value)
    assert np.isnan(group_difference(fit).at["prediction", "difference"].value)  # which the data cannot tell
    with pytest.raises(SettingError, match="Did you mean '9mo'"):
        group_difference(fit, ("9m", "10mo"))


def test_a_second_recording_neither_simulates_nor_trains_and_changes_no_infants_draws(fit, recording, monkeypatch):
    monkeypatch.setattr(runner, "finished", None)
    monkeypatch.setattr(posterior, "_train", None)
    names, state = ["sim59", "sim02", "sim60"], torch.get_rng_state()
    rows = pd.concat(recording[recording["infant"] == name] for name in names)
    xr.testing.assert_allclose(infantlib.fit_pressure(rows, **SMALL), fit.sel(infant=names), rtol=1e-12)
    assert torch.equal(state, torch.get_rng_state())


def test_a_file_at_another_rate_gives_the_same_estimates(fit, recording, tmp_path):
    again = infantlib.fit_pressure(through_a_file(recording, tmp_path), **SMALL)
    moved = abs(again["strength"] - fit["strength"]).mean("draw")
    assert moved.count() > 45
    assert moved.mean() < 0.2 * fit["strength"].std("draw").mean()


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (in_bursts, "variation in silence is too high"),
        (lambda rows: rows.assign(pressure=rows["pressure"] * 6.9), "level in silence is too high"),
        (lambda rows: rows.assign(pressure=0.1), "variation in silence is too low"),
        (lambda rows: rows.assign(pressure=rows["pressure"].where(rows["time"] < 30)), "share recorded is too low"),
    ],
)
def test_what_the_model_cannot_make_gets_a_reason_and_no_estimates(fit, recording, spoil, reason):
    spoilt = infantlib.fit_pressure(spoil(recording), **SMALL)
    assert not spoilt["plausible"].any()
    assert spoilt["strength"].isnull().all()
    assert spoilt["reason"].str.contains(reason).mean() > 0.8
    assert spoilt["unlike"].sel(feature=reason.partition(" is ")[0]).mean() > 0.8
    assert factor_estimates(spoilt).empty
    assert np.isnan(group_difference(spoilt).at["strength", "difference"].value)
    with pytest.raises(SettingError, match="No infant"):
        fitted_recording(spoilt)


def test_a_saved_fit_plays_its_infants_as_they_were_recorded(fit, recording, tmp_path):
    infantlib.save(fit, tmp_path / "fit.nc")
    loaded = infantlib.load(tmp_path / "fit.nc")
    xr.testing.assert_identical(loaded, fit)
    twins = fitted_recording(loaded)
    write_recording(twins, tmp_path / "twins.csv")
    late = [rows[rows["time"] > 20].groupby("infant")["pressure"].mean().rename(str) for rows in (twins, recording)]
    assert late[0].corr(late[1]) > 0.7
    curves = fitted_curves(recording, fit).pivot(index=["first", "group", "seconds"], columns="source", values="value")
    assert curves["fitted model"].to_numpy() == pytest.approx(curves["recording"], rel=0.25)


def test_doubling_all_three_weights_changes_nothing():
    def commands(times):
        weights = {name: times * weight for name, weight in Factors(novelty=0.5).weights().items()}
        return SelfSupervised(infants=1, phase_steps=20, **weights).run()["command"].values

    assert commands(2) == pytest.approx(commands(1), abs=1e-3)


@pytest.mark.slow
def test_the_full_fit_is_calibrated_and_turns_down_what_the_model_cannot_make(tmp_path):
    known = known_infants(200, seed=2)
    recording = pressure_recording(known)
    fit = infantlib.fit_pressure(through_a_file(recording, tmp_path), seed=2)
    scores = recovery(truth_ranks(fit, known))
    spoilt = {"bursts": in_bursts(recording), "kPa": through_a_file(recording, tmp_path, 10, "kPa")}
    passed = {name: infantlib.fit_pressure(rows, seed=2)["plausible"].mean().item() for name, rows in spoilt.items()}
    print(scores.to_string(), passed | {"own": fit["plausible"].mean().item()})

    scores = scores.map(lambda estimate: estimate.value)
    assert scores["coverage"].between(0.85, 0.95).all()
    assert (scores.loc[["strength", "motor_noise"], "r_squared"] > 0.8).all()
    assert scores.at["prediction", "width"] == pytest.approx(0.9 * 2, abs=0.05)  # the prior's
    assert fit["plausible"].mean() >= 0.9
    assert max(passed.values()) <= 0.1


@pytest.mark.slow
def test_the_guide_runs_in_order(tmp_path, monkeypatch, capsys):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    made = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "book/guide/fitting.md").read_text(), re.DOTALL):
        exec(block, made)
    assert made["fit"]["plausible"].mean() > 0.8
    assert made["mine"]["memory"].max() > 5
    assert "is too low" in capsys.readouterr().out
    assert (tmp_path / "fit.png").stat().st_size
