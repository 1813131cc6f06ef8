"""The package as others install it."""

import re
import shutil
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PINS = re.findall(r"^([\w.-]+)[=>]=([\w.]+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE)


def test_every_dependency_is_pinned_to_a_version_that_the_package_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    versions = {canonicalize_name(name): version for name, version in PINS}
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            assert needed.name == "infantlib" or versions[canonicalize_name(needed.name)] in needed.specifier
    assert f"pytorch-cpu={versions['torch']}\n" in (ROOT / "environment.yml").read_text()


def test_every_pin_allows_every_python_that_make_accepts():
    pythons = {f"3.14.{patch}" for patch in range(20)} - {"3.14.1"}
    for name, _ in PINS:
        assert set(SpecifierSet(metadata(name).get("Requires-Python", "")).filter(pythons)) == pythons, name


@pytest.mark.slow
def test_the_readme_example_runs_outside_the_checkout_from_a_wheel_and_from_git(tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("git", "clone", ROOT, "clone")
    run(sys.executable, "-m", "build", "--outdir", "dist", "clone")
    shutil.rmtree(tmp_path / "clone")
    venv.create(tmp_path / "empty", with_pip=True)
    python = tmp_path / "empty/bin/python"
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    for source in (next((tmp_path / "dist").glob("*.whl")), f"git+{ROOT.as_uri()}"):
        run(python, "-m", "pip", "install", "--constraint", ROOT / "requirements.txt", source)
        printed = run(python, "-c", example)
        assert re.search(r"2mo +-?\d", printed)
        assert re.search(r"gamma-progress +0\.\d", printed)
        run(python, "-c", "import infantbook.catalogue")
        run(python, "-m", "pip", "uninstall", "--yes", "infantlib")
