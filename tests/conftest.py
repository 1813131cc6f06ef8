import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Before any test imports a numerical library: spare threads would only spin, beside the book's build.
os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")


def pytest_addoption(parser):
    parser.addoption("--site", type=Path, help="check this built site, and do not build the quick book")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "site" in item.fixturenames)  # the book builds while the other tests run


@pytest.fixture(scope="session", autouse=True)
def isolated_from_the_user(tmp_path_factory):
    """No test sees the user's settings, or touches their cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("INFANTLIB_")]:
            patch.delenv(name)
        patch.setenv("INFANTLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("INFANTLIB_WORKERS", "1")  # a test that is about workers asks for them
        yield


@pytest.fixture(scope="session", autouse=True)
def book_in_the_making(request, tmp_path_factory, isolated_from_the_user):
    """Starts the quick book, in a folder of its own, if any test will read it."""
    if request.config.getoption("site") or not any("site" in item.fixturenames for item in request.session.items):
        yield None
        return
    folder = tmp_path_factory.mktemp("quick book é")
    command = [Path(sys.executable).with_name("jupyter-book"), "build", "-W", "--keep-going", "--path-output", folder]
    environment = os.environ | {"INFANTLIB_SCALE": "quick", "INFANTLIB_CACHE": str(folder / "cache")}
    del environment["MPLBACKEND"]  # a kernel chooses its own
    with (folder / "log").open("w") as log:
        build = subprocess.Popen([*command, "."], cwd=ROOT, env=environment, stdout=log, stderr=log)
    yield build, folder
    build.terminate()
    build.wait()


@pytest.fixture(scope="session")
def site(request, book_in_the_making):
    """The folder of the built site."""
    if not book_in_the_making:
        return request.config.getoption("site").resolve()
    build, folder = book_in_the_making
    assert build.wait() == 0, (folder / "log").read_text()
    return folder / "_build" / "html"
