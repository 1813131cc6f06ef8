import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Before any test imports a numerical library: spare threads would only spin, beside the other process.
os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")


def pytest_addoption(parser):
    parser.addoption("--site", type=Path, help="check this built site, and do not build the quick book")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process builds the book and reads it, while the other takes the rest, a file at a time."""
    items.sort(key=lambda item: "site" not in item.fixturenames)
    for item in items:
        item.add_marker(pytest.mark.xdist_group("site" if "site" in item.fixturenames else item.nodeid.split("::")[0]))


@pytest.fixture(scope="session", autouse=True)
def isolated_from_the_user(tmp_path_factory):
    """No test sees the user's settings, or touches their cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("INFANTLIB_")]:
            patch.delenv(name)
        patch.setenv("INFANTLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("INFANTLIB_WORKERS", "1")  # a test that is about workers asks for them
        yield


@pytest.fixture(scope="session")
def site(request, tmp_path_factory, isolated_from_the_user):
    """The folder of the built site: the quick book, in a folder of its own, unless another is given."""
    if given := request.config.getoption("site"):
        return given.resolve()
    folder = tmp_path_factory.mktemp("quick book é")
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "--keep-going", "--path-output", folder]
    environment = os.environ | {"INFANTLIB_SCALE": "quick", "INFANTLIB_CACHE": str(folder / "cache")}
    environment["INFANTLIB_WORKERS"] = "2"
    del environment["MPLBACKEND"]  # a kernel chooses its own
    build = subprocess.run([*command, "."], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert build.returncode == 0, build.stdout + build.stderr
    return folder / "_build" / "html"
