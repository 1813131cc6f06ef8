import json
import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from infantlib.attention.studies import Population
from infantlib.pacifier.studies import SelfSupervised
from infantlib.recordings.export import write_recording
from infantlib.running.chunks import Cohort, Simulator
from infantlib.running.runner import run
from infantlib.settings import Settings, setting
from infantlib.storage import FORMAT, load, save

FORMAT_1 = Path(__file__).with_name("files") / "format-1.nc"


class Count(Settings):
    start: float = setting(0.5, "The first value.")


def count(chunk):
    values = chunk.each(lambda settings: settings.start)[:, None] + np.arange(3, dtype=np.float32)
    return xr.Dataset(
        {
            "value": (("agent", "step"), values, {"units": "seconds", "smoothed": False}),
            "whole": (("agent", "step"), values.astype(np.int8)),
            "large": (("agent", "step"), values > 2),
            "last": ("agent", values[:, -1].astype(float)),
        },
        {"step": np.arange(3), "phase": ("step", ["B1", "É1", ""])},
        {"threshold": 0.1, "phases": ["B1"], "note": None},
    )


@pytest.fixture(scope="module")
def runs():
    cohorts = [
        Cohort(Count(), 2, {"age": "0mo", "signal": "γ-Progress", "rate": 0.5, "memory": 3, "mixed": "1", "on": True}),
        Cohort(Count(start=2), 1, {"age": "2mo", "memory": 4, "mixed": 1.0, "on": False}),
    ]
    return run(Simulator(count, lambda _: 0, lambda _: 9, lambda _: 1, lambda _: 1), cohorts, seed=2**63 - 1)


def assert_same(loaded, runs):
    xr.testing.assert_identical(loaded, runs)
    assert {name: v.dtype for name, v in loaded.variables.items()} == {n: v.dtype for n, v in runs.variables.items()}


@pytest.mark.parametrize(
    "select",
    [
        lambda runs: runs,
        lambda runs: runs.sel(agent=runs.age == "0mo"),
        lambda runs: runs.sel(agent=runs.age == "9mo"),
        lambda runs: runs.isel(agent=0),
        lambda runs: runs.isel(agent=2, step=slice(1, 2)),
        lambda runs: runs[["last"]],
    ],
    ids=["all", "a cohort", "none", "one agent", "one with gaps", "one variable"],
)
def test_round_trip(runs, tmp_path, select):
    untouched, path = runs.copy(deep=True), tmp_path / "my runs é.nc"
    save(select(runs), path)
    assert_same(load(path), select(runs))
    save(load(path), str(path))
    assert_same(load(path), select(runs))
    assert_same(runs, untouched)
    assert list(tmp_path.iterdir()) == [path]


def test_plain_xarray_reads_the_file_and_its_provenance(runs, tmp_path):
    save(runs, tmp_path / "runs.nc")
    plain = xr.load_dataset(tmp_path / "runs.nc")
    assert (plain.infantlib_format, plain.seed) == (FORMAT, 2**63 - 1)
    assert json.loads(plain.versions)["numpy"] == np.__version__
    assert json.loads(plain.settings.values[2]) == {"class": "Count", "start": 2}
    assert plain.age.values.tolist() == ["0mo", "0mo", "2mo"]


def read_without_the_library(runs, path):
    save(runs, path)
    assert_same(load(path), runs)
    return xr.load_dataset(path, decode_timedelta=False)


def meanings(variable):
    assert variable.flag_values.dtype == variable.dtype
    words = dict(zip(variable.flag_values, variable.flag_meanings.split(), strict=True))
    return np.vectorize(words.__getitem__)(variable.values)


def test_a_pacifier_file_explains_its_codes_and_units(tmp_path):
    runs = SelfSupervised(scale="quick", seed=100, infants=2, phase_steps=5).run()
    plain = read_without_the_library(runs, tmp_path / "runs.nc")
    conditions = meanings(plain.condition)
    assert set(conditions[:, 0]) == {"baseline"}
    assert conditions[:, 5].tolist() == plain["first"].values.tolist()
    for name in ("command", "pressure"):
        assert plain.threshold * plain[name].psi_per_unit == pytest.approx(0.1, abs=1e-4)  # the paper's threshold


def test_an_attention_file_explains_its_codes_and_units(tmp_path):
    runs = Population(
        scale="quick", seed=100, seeds=1, steps=800, signals="random", behaviours="chasing stochastic"
    ).run()
    plain = read_without_the_library(runs, tmp_path / "runs.nc")
    degrees = plain.heading.values.astype(int) * plain.heading.degrees_per_unit
    expected = np.where(
        abs(degrees % 90 - 45) <= 30, np.char.add("quadrant_", (degrees // 90).astype(str)), "no_quadrant"
    )
    np.testing.assert_array_equal(meanings(plain.gaze), expected)


def test_format_1_still_opens(runs):
    """The file was written by release 0.1.0. Never regenerate it."""
    old = load(FORMAT_1)
    assert json.loads(old.versions)["infantlib"] == "0.1.0"
    assert_same(old, runs.drop_vars("identity").assign_attrs(versions=old.versions))  # runs had none then


def test_a_newer_format_is_named(runs, tmp_path):
    save(runs, tmp_path / "runs.nc")
    with h5py.File(tmp_path / "runs.nc", "r+") as file:
        file.attrs["infantlib_format"] = FORMAT + 1
    with pytest.raises(ValueError, match=f"has format {FORMAT + 1}.*Upgrade"):
        load(tmp_path / "runs.nc")


def test_a_foreign_file_is_named(tmp_path):
    xr.Dataset({"rain": ("day", [1.0])}).to_netcdf(tmp_path / "weather.nc", engine="h5netcdf")
    with pytest.raises(ValueError, match=r"weather\.nc was not written by infantlib"):
        load(tmp_path / "weather.nc")


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"infant,time\n1,2\n",
        lambda whole: whole[:-100],
        lambda whole: whole.replace(np.float32([0.5, 1.5, 2.5]).tobytes(), np.float32([0.5, 7, 2.5]).tobytes()),
    ],
    ids=["empty", "text", "cut short", "a changed number"],
)
def test_a_damaged_file_is_named(tmp_path, damage):
    (tmp_path / "runs.nc").write_bytes(damage(FORMAT_1.read_bytes()))
    with pytest.raises(ValueError, match=r"runs\.nc is not .* cut short or damaged"):
        load(tmp_path / "runs.nc")


def test_bad_requests_name_their_cause(runs, tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        save(runs, tmp_path / "absent" / "runs.nc")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        save(runs, tmp_path)
    with pytest.raises(TypeError, match="not a DataArray"):
        save(runs["last"], tmp_path / "runs.nc")
    with pytest.raises(ValueError, match="lost their seed and versions"):
        save(runs.drop_attrs(), tmp_path / "runs.nc")
    with pytest.raises(FileNotFoundError, match=r"runs\.nc"):
        load(tmp_path / "runs.nc")


@pytest.fixture(params=["save", "write_recording"])
def writer(request, runs, tmp_path):
    """A file that holds an earlier version, and a call that would replace it."""
    path = tmp_path / "earlier.csv"
    if request.param == "save":
        save(runs.isel(agent=0), path)
        return path, lambda: save(runs, path)
    path.write_text("infant\nearlier\n")
    return path, lambda: write_recording(pd.DataFrame({"time": range(1000)}), path, overwrite=True)


def test_a_full_disk_leaves_the_earlier_file_whole(writer, tmp_path):
    resource = pytest.importorskip("resource")
    path, write = writer
    earlier, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"nothing was changed.*earlier\.csv"):
            write()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == earlier
    assert list(tmp_path.iterdir()) == [path]
    write()
    assert path.read_bytes() != earlier


def test_a_write_protected_file_is_kept(writer, monkeypatch):
    path, write = writer
    earlier = path.read_bytes()
    path.chmod(0o444)
    if os.access(path, os.W_OK):  # root may write to anything
        monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(PermissionError, match="write-protected"):
        write()
    assert path.read_bytes() == earlier


@pytest.mark.parametrize(
    "contents",
    [
        lambda: b"infant,time\n1,2\n",
        lambda: bytes(xr.Dataset({"rain": ("day", [1.0])}).to_netcdf(engine="h5netcdf")),
        lambda: FORMAT_1.read_bytes()[:-100],
    ],
    ids=["a recording", "other NetCDF", "cut short"],
)
def test_only_a_file_of_runs_is_replaced(runs, tmp_path, contents):
    path, earlier = tmp_path / "mine.nc", contents()
    path.write_bytes(earlier)
    with pytest.raises(FileExistsError, match=r"mine\.nc is not a file of runs.* another name"):
        save(runs, path)
    assert path.read_bytes() == earlier


@pytest.mark.parametrize("version", [1, FORMAT + 1])
def test_runs_of_any_format_are_replaced(runs, tmp_path, version):
    path = tmp_path / "runs.nc"
    path.write_bytes(FORMAT_1.read_bytes())
    with h5py.File(path, "r+") as file:
        file.attrs["infantlib_format"] = version
    save(runs[["last"]], path)
    assert_same(load(path), runs[["last"]])


def test_saving_over_a_file_keeps_its_permissions_and_links(runs, tmp_path):
    private, link = tmp_path / "private.nc", tmp_path / "link.nc"
    private.touch(0o600)
    link.symlink_to(private)
    save(runs, link)
    assert_same(load(private), runs)
    assert private.stat().st_mode & 0o777 == 0o600
