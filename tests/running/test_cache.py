import functools
import os
import time
from dataclasses import replace

import pytest
import xarray as xr

from infantlib.running import cache, fingerprint
from infantlib.running.chunks import Cohort
from infantlib.running.files import replacing
from infantlib.running.runner import run


def test_a_build_simulates_each_chunk_once(toy, lab):
    xr.testing.assert_identical(toy.walks(), toy.walks())
    assert len(lab.chunks()) == 4
    assert not cache.reused


def test_a_new_build_reruns_unless_asked_to_reuse(toy, lab, monkeypatch):
    first = toy.walks()
    monkeypatch.setenv("INFANTLIB_BUILD", "second")
    xr.testing.assert_identical(toy.walks(), first)
    assert len(lab.chunks()) == 8
    monkeypatch.setenv("INFANTLIB_BUILD", "third")
    monkeypatch.setenv("INFANTLIB_REUSE", "1")
    xr.testing.assert_identical(toy.walks(), first)
    assert (len(lab.chunks()), len(cache.reused)) == (8, 4)


def test_builds_that_take_turns_keep_their_entries(toy, lab, monkeypatch):
    for build in "abab":
        monkeypatch.setenv("INFANTLIB_BUILD", build)
        toy.walks()
    assert len(lab.chunks()) == 8


def test_other_seeds_and_settings_get_other_results(toy):
    variants = [
        toy.walks(2),
        toy.walks(2, seed=1),
        toy.walks(2, push=toy.Push(size=0.01 + 1e-12)),
        toy.walks(2, steps=9),
    ]
    assert len({runs["mean"].values.tobytes() for runs in variants}) == 4


def test_only_an_edit_to_simulating_code_changes_the_key(lab):
    def chunks_simulated():
        before = len(lab.chunks())
        lab.python("from infantlib import toy_figures; toy.walks(2)", INFANTLIB_REUSE="1")
        return len(lab.chunks()) - before

    lab.install()
    (lab.library / "toy_figures.py").write_text("from infantlib import toy\n")
    assert chunks_simulated() == 1
    (lab.library / "toy_figures.py").write_text("from infantlib import toy\nCOLOUR = 'red'\n")
    assert chunks_simulated() == 0
    with (lab.library / "_batched/streams.py").open("a") as imported_indirectly:
        imported_indirectly.write("_BLOCK = 256\n")
    assert chunks_simulated() == 1


def test_code_edited_and_reloaded_does_not_get_the_old_results(lab):
    lab.python("""
        import importlib, pathlib
        before, source = toy.walks(), pathlib.Path(toy.__file__)
        source.write_text(source.read_text().replace("GROWTH = 3.9", "GROWTH = 3.75"))
        importlib.reload(toy)
        assert (toy.walks()["mean"] != before["mean"]).all()
    """)
    assert len(list(lab.cache.glob("*.chunk"))) == 4


def test_another_library_version_changes_the_fingerprint(monkeypatch):
    digest, modules = fingerprint.fingerprint.__wrapped__, frozenset({"infantlib.settings"})
    before = digest(modules)
    monkeypatch.setitem(fingerprint.versions(), "numpy", "0.0")
    assert digest(modules) != before


def test_a_users_wrapper_is_not_taken_for_the_library_function(toy):
    @functools.wraps(toy.simulate)
    def doubled(chunk):
        return 2 * toy.simulate(chunk)

    plain = toy.walks(2)
    wrapped = run(replace(toy.WALKS, simulate=doubled), [Cohort(toy.Walk(), 2)])
    assert (wrapped["mean"] == 2 * plain["mean"]).all()


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-9],
        lambda own, other: own[:500] + bytes([own[500] ^ 1]) + own[501:],
        lambda own, other: other,
    ],
    ids=["empty", "cut short", "one bit", "another entry"],
)
def test_a_damaged_entry_is_recomputed(toy, lab, damage):
    expected = toy.walks()
    victim, other, *_ = lab.cache.glob("*.chunk")
    victim.write_bytes(damage(victim.read_bytes(), other.read_bytes()))
    for _ in range(2):
        xr.testing.assert_identical(toy.walks(), expected)
    assert len(lab.chunks()) == 5


def test_a_cache_that_cannot_be_written_does_not_cost_the_run(toy, lab, caplog):
    lab.cache.write_text("a file where the folder should be")
    assert toy.walks().sizes["agent"] == 8
    assert "could not be cached" in caplog.text


def test_trimming_spares_what_was_used_recently(toy, lab, monkeypatch):
    toy.walks()
    (lab.cache / "notes.txt").write_text("not ours")
    long_ago = time.time() - 2 * cache.SPARED_SECONDS
    for path in lab.cache.iterdir():
        os.utime(path, (long_ago, long_ago))
    toy.walks(2)
    monkeypatch.setattr(cache, "LIMIT_BYTES", 0)
    cache.trim()
    assert sorted(path.suffix for path in lab.cache.iterdir()) == [".chunk", ".txt"]


def test_a_killed_writers_scratch_is_removed_and_a_live_ones_is_not(lab):
    lab.cache.mkdir()
    lab.python("""
        import os
        from infantlib.running import cache, files
        with files.replacing(cache.folder() / "x.chunk") as scratch:
            scratch.write_text("half")
            os._exit(0)
    """)
    with replacing(lab.cache / "y.chunk") as live:
        live.write_text("whole")
        assert len(list(lab.cache.iterdir())) == 2
        cache.trim()
        assert list(lab.cache.iterdir()) == [live]


@pytest.mark.parametrize("first_is_killed", [False, True])
def test_the_processes_of_a_build_share_a_study_out(lab, toy, first_is_killed):
    code = "print(toy.walks(agents=12).position.sum().item())"
    lab.hold.touch()
    first = lab.start(code, INFANTLIB_BUILD="one")
    lab.wait_until(lambda: len(lab.chunks()) == 3)  # it stalls in its third chunk
    second = lab.start(code, INFANTLIB_BUILD="one")
    lab.wait_until(lambda: len(lab.chunks()) == 4)
    if first_is_killed:
        first.kill()
    lab.hold.unlink()
    totals = {float(lab.finish(each)) for each in ([second] if first_is_killed else [first, second])}
    assert len(lab.chunks()) == 6 + first_is_killed
    assert totals == {toy.walks(agents=12).position.sum().item()}
