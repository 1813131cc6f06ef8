import json
from typing import ClassVar

import pytest
import xarray as xr

from infantlib.running.chunks import Cohort, Simulator
from infantlib.settings import SettingError, Settings, setting
from infantlib.study import Study


def draw(chunk):
    return xr.Dataset({"draw": ("agent", chunk.streams("draw").uniform())})


class Draws(Study):
    name = "draws"
    sizes: ClassVar = {"quick": {"infants": 2, "steps": 5}, "published": {"infants": 100}}

    infants: int = setting(10, "Infants.", ge=1)
    steps: int = setting(50, "Length (steps).", ge=1)
    rate: float = setting(0.1, "Learning rate.", gt=0)
    rates: tuple[float, ...] = setting((0.1,), "Learning rates.")
    signals: tuple[str, ...] = setting(("rnd",), "Signals.")
    layers: tuple[int, ...] | None = setting(None, "Units in each layer.")
    limit: int | None = setting(None, "Most steps.")
    noisy: bool = setting(False, "Whether there is noise.")

    def run(self):
        simulator = Simulator(draw, lambda _: 0, lambda _: 4, lambda _: 8, lambda _: 8)
        return self.simulate(simulator, [Cohort(Settings(), self.infants)])


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    monkeypatch.delenv("INFANTLIB_SCALE", raising=False)
    monkeypatch.setenv("INFANTLIB_WORKERS", "1")


def test_a_parameter_beats_the_scale_which_beats_the_environment(monkeypatch):
    assert Draws().infants == 10
    monkeypatch.setenv("INFANTLIB_SCALE", "quick")
    assert [Draws().infants, Draws(scale="published").infants, Draws(infants=7).infants] == [2, 100, 7]
    assert Draws(infants=7, steps=5).changed() == {"infants": 7}


def test_a_copy_at_another_scale_takes_that_scales_sizes():
    assert Draws(scale="quick", steps=9, seed=4).replace(scale="published") == Draws(scale="published", steps=9, seed=4)


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("rate", "1e-3", 0.001),
        ("steps", "1e4", 10_000),
        ("steps", 1e4, 10_000),
        ("limit", "1e4", 10_000),
        ("noisy", "true", True),
        ("noisy", "false", False),
        ("rates", "[1e-3, 0.5]", (0.001, 0.5)),
        ("rates", "1e-3,0.5", (0.001, 0.5)),
        ("rates", 0.5, (0.5,)),
        ("layers", "[8, 8]", (8, 8)),
        ("layers", "[1e2, 8]", (100, 8)),
        ("layers", None, None),
        ("signals", "rnd", ("rnd",)),
        ("signals", "['rnd', 'delta-progress']", ("rnd", "delta-progress")),
        ("signals", "(rnd, off)", ("rnd", "off")),
    ],
)
def test_command_line_text_means_what_was_meant(name, typed, meant):
    assert getattr(Draws(**{name: typed}), name) == meant


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"infants": 0}, "infants = 0: .* Allowed: at least 1"),
        ({"infants": True}, "infants = 'True'"),
        ({"rate": "nan"}, "rate = 'nan': .* finite"),
        ({"rates": "[0.1, {"}, "rates = "),
        ({"seed": -1}, "seed = -1: .* Allowed: at least 0"),
        ({"scale": "quik"}, "Did you mean 'quick'. Allowed: quick, standard, published"),
        ({"device": "gpu"}, "'cpu' or 'cuda'"),
        ({"infnats": 3}, "Did you mean 'infants'"),
    ],
    ids=str,
)
def test_a_bad_parameter_gets_one_line(values, message):
    with pytest.raises(SettingError, match=message) as error:
        Draws(**values)
    assert "\n" not in str(error.value)


def test_cuda_needs_a_gpu_here_unless_a_cluster_does_the_work(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(SettingError, match=r"no GPU.*Allowed here: 'cpu'"):
        Draws(device="cuda")
    assert Draws(device="cuda", scheduler="tcp://127.0.0.1:8786").device == "cuda"


def test_runs_record_the_study_that_made_them():
    runs = Draws(scale="quick", seed=5).run()
    assert (runs.study, runs.scale, runs.seed, runs.sizes["agent"]) == ("draws", "quick", 5, 2)
    assert json.loads(runs.parameters)["steps"] == 5
    assert (runs.draw != Draws(scale="quick", seed=6).run().draw).all()
