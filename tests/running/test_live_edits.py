"""A constant or function that is changed in a session takes effect, or is refused by name."""

import re

import numpy as np
import pytest

from infantbook.pacifier.studies import Mouth
from infantlib._batched import optimiser
from infantlib.attention import behaviours, experience, room
from infantlib.attention.studies import Population
from infantlib.pacifier import infant, mouth, protocol, ssl, world
from infantlib.pacifier.studies import SelfSupervised
from infantlib.running import cache, live_edits
from infantlib.settings import SettingError

INFANTS = SelfSupervised(infants=1, phase_steps=20)
OBSERVERS = Population(scale="quick", steps=800, seeds=1, signals=["random"])
KERNEL = """
from infantlib.limits import MOST
from infantlib._batched.compiling import compiled

@compiled()
def most():
    return MOST
"""
PRINT_MOST = "from infantlib.kernel import most; print(most(), sum(most.stats.cache_hits.values()))"


class Mine(ssl.SSL):
    pass


def test_a_stiffer_mouth_is_the_same_as_one_from_an_edited_file(lab, monkeypatch):
    before = Mouth(mouths=2).run().pressure
    entries = set(cache.folder().glob("*.chunk"))
    with monkeypatch.context() as patch:
        patch.setattr(mouth, "STIFFNESS", 60)
        stiffer = Mouth(mouths=2).run().pressure
    assert set(cache.folder().glob("*.chunk")) == entries
    assert not stiffer.equals(before)
    assert Mouth(mouths=2).run().pressure.equals(before)

    lab.install()
    source = lab.library / "pacifier/mouth.py"
    source.write_text(source.read_text().replace("STIFFNESS = 15.0", "STIFFNESS = 60"))
    edited = lab.python(
        "from infantbook.pacifier.studies import Mouth; print(Mouth(mouths=2).run().pressure.sum().item())"
    )
    assert float(edited) == stiffer.sum().item()


@pytest.mark.parametrize(
    ("study", "holder", "name", "value"),
    [
        (INFANTS, mouth, "STIFFNESS", 60),
        (Mouth(mouths=1), mouth, "stepped_commands", lambda: np.ones(9)),
        (INFANTS, ssl.SSL, "start", lambda self, chunk: ssl.SelfSupervisedMinds(chunk, 0.5)),
        (INFANTS, mouth.Mouths, "step", lambda self, desired, noise: desired),
        (INFANTS.replace(learner=Mine()), ssl, "PREDICTOR_UNITS", 2),
    ],
)
def test_a_change_takes_effect_whatever_the_number_of_workers(study, holder, name, value, monkeypatch):
    before = study.run()
    monkeypatch.setattr(holder, name, value)
    alone = study.run()
    monkeypatch.setenv("INFANTLIB_WORKERS", "2")
    assert study.run().equals(alone)
    assert not alone.equals(before)


@pytest.mark.parametrize(
    ("study", "module", "name", "reason"),
    [
        (INFANTS, protocol, "STEP_SECONDS", "own copy"),
        (INFANTS, world, "habit", "own copy"),
        (INFANTS, infant, "AGES", "own copy"),
        (INFANTS, optimiser, "BETA1", "imported or compiled"),
        (INFANTS, optimiser, "_EPSILON", "imported or compiled"),
        (INFANTS, mouth, "STIFNESS", "no such constant"),
        (OBSERVERS, behaviours, "MOST_OBJECTS", "own copy"),
        (OBSERVERS, experience, "VELOCITY_GAIN", "imported or compiled"),
        (OBSERVERS, room, "VIEW_DEGREES", "imported or compiled"),
    ],
)
def test_a_change_that_cannot_take_effect_is_refused_by_name(study, module, name, reason, monkeypatch):
    monkeypatch.setattr(module, name, 2, raising=False)
    with pytest.raises(SettingError, match=f"{re.escape(module.__name__)}.{name} .*{reason}"):
        study.run()


def test_a_default_set_on_a_class_is_refused(monkeypatch):
    monkeypatch.setattr(ssl.SSL, "rate", 0.5, raising=False)
    with pytest.raises(SettingError, match=r"SSL\.rate was set"):
        INFANTS.run()


def test_a_reload_that_leaves_an_old_copy_is_refused(lab):
    code = """
        import importlib, pathlib
        from infantbook.pacifier import studies
        from infantlib.pacifier import protocol
        source = pathlib.Path(protocol.__file__)
        source.write_text(source.read_text().replace("STEP_SECONDS = 0.1", "STEP_SECONDS = 0.05"))
        importlib.reload(protocol)
        studies.Mouth().run()
    """
    assert "STEP_SECONDS was changed after import" in lab.start(code).communicate()[1]


def test_a_change_in_place_is_seen():
    room.TURNS[1] += 1
    try:
        with pytest.raises(SettingError, match="TURNS"):
            OBSERVERS.run()
    finally:
        room.TURNS[1] -= 1


def test_a_cluster_is_not_given_work_that_it_would_do_with_the_old_value(monkeypatch):
    monkeypatch.setattr(mouth, "STIFFNESS", 60)
    monkeypatch.setattr("infantlib.running.runner.finished", lambda *_: pytest.fail("the work was sent"))
    with pytest.raises(SettingError, match=r"STIFFNESS .* cluster"):
        Mouth(scheduler="a mock").run()


def test_running_changes_nothing_by_itself():
    assert np.isfinite(OBSERVERS.run().animate_loss).all()
    INFANTS.measures()
    assert live_edits.changed() == []


def test_a_change_to_a_users_own_module_takes_effect_with_two_workers(lab):
    (lab.folder / "mine.py").write_text(
        "from infantlib import toy\nLEVEL = 1\ndef level(): return LEVEL\n"
        "class Mine(toy.Push):\n    def __call__(self, noise): return 0 * noise + level()\n"
    )
    code = """
        import mine
        def show(): print(*set(toy.walks(push=mine.Mine()).position.values[:, 0]))
        show(); mine.LEVEL = 2; show(); mine.LEVEL, mine.level = 1, lambda: 3; show()
    """
    assert lab.python(code, INFANTLIB_WORKERS="2").split() == ["1.0", "2.0", "3.0"]


@pytest.fixture
def limits(lab):
    lab.install()
    (lab.library / "kernel.py").write_text(KERNEL)
    (lab.library / "limits.py").write_text("MOST = 3")
    return lab.library / "limits.py"


def test_compiled_code_follows_a_constant_in_another_file(lab, limits):
    too_early = lab.start(f"from infantlib import limits; limits.MOST = 9; {PRINT_MOST}")
    assert "MOST was changed after import" in too_early.communicate()[1]
    assert [lab.python(PRINT_MOST) for _ in range(2)] == ["3 0\n", "3 1\n"]
    limits.write_text("MOST = 40")
    assert lab.python(PRINT_MOST) == "40 0\n"


def test_the_library_runs_where_nothing_can_be_written(lab):
    lab.install()
    for package in lab.library.rglob("__init__.py"):
        package.with_name("__pycache__").touch()  # a file in the folder's place stops root too
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "INFANTLIB_CACHE"], str(lab.folder / "log"))
    code = """
        from infantbook import catalogue
        print(len(catalogue.pacifier_studies.SelfSupervised(infants=1, phase_steps=20).measures()))
    """
    assert lab.python(code, **nowhere) == "2\n"
