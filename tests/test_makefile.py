"""How make looks after .venv. Environments are real but empty, and a stand-in plays pip."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = "import os, sys; 'install' in sys.argv and sys.exit(os.path.exists('offline') or open('installs', 'a').close())"
PYTHON = """#!/bin/sh
[ "$1" = -m ] && exec "{real}" "$@" --without-pip
exec "{real}" -c "import sys; {disguise}; exec(sys.argv[1])" "$2"
"""


class Clone:
    def __init__(self, folder):
        self.folder, self.venv, self.mark = folder, folder / ".venv", folder / ".venv/mine"
        for name in ("Makefile", "requirements.txt", "pyproject.toml"):
            shutil.copy(ROOT / name, folder)
        (folder / "pip.py").write_text(PIP)

    def python(self, version=None, name="chosen"):
        path = self.folder / "some pythons" / name
        path.parent.mkdir(exist_ok=True)
        disguise = f"sys.version_info = {version}; sys.version = '{version}'" if version else "pass"
        path.write_text(PYTHON.format(real=sys.executable, disguise=disguise))
        path.chmod(0o755)
        return f"PYTHON={path}"

    def make(self, *arguments):
        (self.folder / "installs").unlink(missing_ok=True)
        environment = {"PATH": f"{self.folder / 'some pythons'}{os.pathsep}{os.environ['PATH']}"}
        command = ["make", "--silent", "install", *arguments]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def installs(self, *arguments):
        done = self.make(*arguments)
        assert done.returncode == 0, done.stderr
        return (self.folder / "installs").exists()

    def set_up(self):
        assert self.installs(self.python())
        self.mark.touch()


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


@pytest.mark.parametrize("version", [(3, 13, 12), (3, 14, 1), (3, 15, 0)])
def test_a_python_that_the_pins_do_not_fit_is_refused_before_anything_changes(clone, version):
    refused = clone.make(clone.python(version))
    assert refused.returncode
    assert "need Python 3.14" in refused.stderr
    assert not list(clone.folder.glob(".venv*"))
    clone.set_up()
    assert clone.make(clone.python(version)).returncode
    assert clone.mark.exists()


def test_a_failed_first_install_leaves_nothing(clone):
    (clone.folder / "offline").touch()
    assert clone.make(clone.python()).returncode
    assert not list(clone.folder.glob(".venv*"))


def test_a_working_environment_is_kept(clone):
    clone.set_up()
    clone.python((3, 9, 0), name="python3.14")
    assert not clone.installs()
    assert not clone.installs(clone.python())
    os.utime(clone.venv / ".ready", (0, 0))  # as when the pins have changed
    (clone.folder / "offline").touch()
    assert clone.make().returncode
    assert clone.make(clone.python((3, 14, 98))).returncode
    (clone.folder / "offline").unlink()
    assert clone.installs()
    assert clone.mark.exists()


@pytest.mark.parametrize("version", [(3, 14, 0), (3, 14, 99)])
def test_asking_for_another_python_remakes_the_environment(clone, version):
    clone.set_up()
    assert clone.installs(clone.python(version))
    assert not clone.mark.exists()
    assert list(clone.folder.glob(".venv*")) == [clone.venv]


def test_an_environment_whose_python_is_gone_is_remade(clone):
    clone.set_up()
    (clone.venv / "bin/python").unlink()
    clone.python(name="python3.14")
    assert clone.installs()
    assert (clone.venv / "bin/python").exists()
