import importlib.util
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from infantlib.running import cache, fingerprint

TOY = Path(__file__).with_name("toy.py")


class Lab:
    """A folder with a cache, a log of the chunks simulated, and its own copy of the library for other processes."""

    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "cache"
        self.library = folder / "infantlib"
        self.hold = folder / "hold"
        self.started = []
        (folder / "log").touch()

    def chunks(self):
        """The process and size of every chunk begun so far."""
        return [tuple(map(int, line.split())) for line in (self.folder / "log").read_text().splitlines()]

    def install(self):
        if not self.library.exists():
            shutil.copytree(fingerprint.PACKAGE, self.library, ignore=shutil.ignore_patterns("__pycache__"))
            shutil.copy(TOY, self.library)

    def start(self, code, stderr=subprocess.PIPE, **environment):
        self.install()
        process = subprocess.Popen(
            [sys.executable, "-c", "from infantlib import toy\n" + textwrap.dedent(code)],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder)} | environment,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )
        self.started.append(process)
        return process

    def finish(self, process):
        out, err = process.communicate(timeout=300)
        assert process.returncode == 0, err
        return out

    def python(self, code, **environment):
        return self.finish(self.start(code, **environment))

    @staticmethod
    def wait_until(condition):
        give_up = time.monotonic() + 200
        while not condition():
            assert time.monotonic() < give_up, "the condition was never met"
            time.sleep(0.02)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    monkeypatch.setenv("TOY_FOLDER", str(tmp_path))
    monkeypatch.setenv("INFANTLIB_CACHE", str(lab.cache))
    monkeypatch.setenv("INFANTLIB_WORKERS", "1")
    monkeypatch.delenv("INFANTLIB_REUSE", raising=False)
    monkeypatch.delenv("INFANTLIB_BUILD", raising=False)
    monkeypatch.setattr(cache, "reused", set())
    yield lab
    lab.hold.unlink(missing_ok=True)
    for process in lab.started:
        with process:
            process.kill()


@pytest.fixture
def toy(lab, monkeypatch):
    """The toy simulator, in this process."""
    name = "infantlib.toy"
    spec = importlib.util.spec_from_file_location(name, TOY)
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setitem(fingerprint._PATHS, name, TOY)
    monkeypatch.setitem(fingerprint._SOURCES, name, TOY.read_bytes())
    spec.loader.exec_module(module)
    return module
