import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from infantlib.running import memory
from infantlib.running.chunks import Cohort
from infantlib.running.runner import DivergedError, run
from infantlib.settings import SettingError


def test_runs_come_back_in_the_order_asked_for(toy):
    cohorts = [
        Cohort(toy.Walk(), 3, {"age": "young", "rate": 0.5}, family="a"),
        Cohort(toy.Walk(width=2), 2, {"age": "old"}, family="b"),
        Cohort(toy.Walk(push=toy.Push(size=0.2)), 2, {"age": "young"}, family="c", first=10),
    ]
    runs = run(toy.WALKS, cohorts, seed=3)
    alone = np.concatenate([run(toy.WALKS, [cohort], seed=3).position for cohort in cohorts])
    np.testing.assert_array_equal(runs.position, alone)
    assert runs.age.values.tolist() == ["young"] * 3 + ["old"] * 2 + ["young"] * 2
    assert runs.replicate.values.tolist() == [0, 1, 2, 0, 1, 10, 11]
    np.testing.assert_array_equal(runs.rate, [0.5] * 3 + [np.nan] * 4)
    assert json.loads(runs.settings.values[-1])["push"] == {"class": "Push", "size": 0.2}
    assert runs.attrs["seed"] == 3


def test_one_family_gives_twins_and_two_do_not(toy):
    first, twin, stranger = run(toy.WALKS, [Cohort(toy.Walk(), 1, family=name) for name in "aab"]).position.values
    assert (first == twin).all()
    assert (first != stranger).all()


@pytest.mark.parametrize(
    ("agents", "most", "sizes"), [(2, 2, [2]), (10, 4, [2, 2, 3, 3]), (3, 1, [1, 1, 1]), (43, 2, [1] + [2] * 21)]
)
def test_a_large_request_runs_in_chunks_that_two_cores_can_share(toy, lab, agents, most, sizes):
    runs = run(replace(toy.WALKS, chunk_size=lambda _: most), [Cohort(toy.Walk(), agents)])
    assert sorted(size for _, size in lab.chunks()) == sizes
    assert len(np.unique(runs["mean"])) == agents


@pytest.mark.parametrize(("agents", "steps", "estimate"), [(10**12, 20, "1,320,000.0"), (1, 10**13, "400,000.0")])
def test_what_cannot_fit_is_refused_with_the_estimate(toy, lab, agents, steps, estimate):
    with pytest.raises(SettingError, match=f"need about {estimate} GB"):
        toy.walks(agents, steps=steps)
    assert not lab.chunks()


@pytest.mark.parametrize(
    ("membership", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/hidden/id\n3:cpu:/", "memory/memory.limit_in_bytes")],
)
def test_a_containers_limit_counts(toy, tmp_path, monkeypatch, membership, file):
    (tmp_path / "cgroup").write_text(membership)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text("max\n")
    assert toy.walks().sizes["agent"] == 8
    (tmp_path / file).write_text("1000\n")
    with pytest.raises(SettingError, match=r"0\.0 GB is free"):
        toy.walks()


def test_fewer_workers_are_used_when_memory_is_short(toy, monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 5e9)
    hungry = replace(toy.WALKS, working_bytes=lambda walk: 1e9)
    assert memory.workers_that_fit(hungry, [Cohort(toy.Walk(), 100)]) == 2


def test_peak_memory_is_within_the_estimate(toy):
    roomy = replace(toy.WALKS, chunk_size=lambda walk: 20)
    toy.walks()
    tracemalloc.start()
    run(roomy, [Cohort(toy.Walk(steps=200), 1000)])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * 1000 * (8 * 200 + 500) + 20 * 24 * 200


def test_nan_is_reported_by_agent_and_step_also_from_the_cache(toy, lab):
    cohorts = [Cohort(toy.Walk(), 3), Cohort(toy.Walk(breaks_at=7), 1, {"age": "old"})]
    for _ in range(2):
        with pytest.raises(
            DivergedError, match=r"1 of 4 .* agent 3 \(age old, replicate 0\) in position at step 7\."
        ) as e:
            run(toy.WALKS, cohorts)
    assert e.value.runs.sizes["agent"] == 4
    assert len(lab.chunks()) == 2


@pytest.mark.parametrize(
    ("variables", "place"),
    [
        ({"x": (("agent", "step", "lap"), [[[0, np.nan], [np.inf, np.nan]]])}, "in x at step 1, lap 0"),
        ({"mean": ("agent", [np.nan]), "diverged_at": ("agent", [12])}, "at step 12"),
    ],
    ids=["repeated passes", "a summary"],
)
def test_the_step_reported_is_the_first(toy, variables, place):
    with pytest.raises(DivergedError, match=rf"agent 0 \(replicate 0\) {place}\."):
        run(replace(toy.WALKS, simulate=lambda chunk: xr.Dataset(variables)), [Cohort(toy.Walk(), 1)])


def test_one_cohorts_attribute_is_not_passed_off_as_anothers(toy):
    stamped = replace(toy.WALKS, simulate=lambda chunk: toy.simulate(chunk).assign_attrs(width=chunk.settings[0].width))
    with pytest.raises(SettingError, match=r"cannot share a dataset.*width"):
        run(stamped, [Cohort(toy.Walk(width=width), 1) for width in (1, 2)])


def test_many_nan_runs_are_counted(toy):
    with pytest.raises(DivergedError, match=r"8 of 8 .* and 3 more"):
        toy.walks(breaks_at=0)


@pytest.mark.parametrize("label", ["replicate", "settings", "position", "step"])
def test_a_label_cannot_overwrite_data(toy, label):
    with pytest.raises(SettingError, match=f"cannot be called '{label}'"):
        run(toy.WALKS, [Cohort(toy.Walk(), 1, {label: 1.0})])


def test_bad_requests_name_their_cause(toy, monkeypatch):
    with pytest.raises(SettingError, match="empty"):
        toy.walks(0)
    with pytest.raises(SettingError, match=r"'step' \(5 and 6\)"):
        run(toy.WALKS, [Cohort(toy.Walk(steps=5), 1), Cohort(toy.Walk(steps=6), 1)])
    with pytest.raises(TypeError, match="2 runs along 'agent'"):
        run(replace(toy.WALKS, simulate=lambda chunk: xr.Dataset({"x": ("agent", [1])})), [Cohort(toy.Walk(), 2)])
    for variable in ("INFANTLIB_REUSE", "INFANTLIB_WORKERS"):
        monkeypatch.setenv(variable, "many")
        with pytest.raises(SettingError, match=f"{variable} = 'many'. Allowed"):
            toy.walks()


def test_torch_has_one_thread_during_a_chunk_and_gets_its_threads_back(toy):
    import torch

    def count_threads(chunk):
        return xr.Dataset({"threads": ("agent", [torch.get_num_threads()])})

    before = torch.get_num_threads()
    torch.set_num_threads(3)
    runs = run(replace(toy.WALKS, simulate=count_threads), [Cohort(toy.Walk(), 1)])
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert (runs.threads.item(), after) == (1, 3)
