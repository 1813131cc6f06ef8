import os

import matplotlib
import pytest

matplotlib.use("agg")


@pytest.fixture(scope="session", autouse=True)
def isolated_from_the_user(tmp_path_factory):
    """No test sees the user's settings, or touches their cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("INFANTLIB_")]:
            patch.delenv(name)
        patch.setenv("INFANTLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("INFANTLIB_WORKERS", "1")  # a test that is about workers asks for them
        yield
