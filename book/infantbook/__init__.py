"""What only the book needs: its pages, its side studies, and the papers' claims with their published values."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from infantlib.running import fingerprint

if TYPE_CHECKING:
    from infantbook.pages.notebook import page as page
    from infantbook.scorecard import judge as judge

fingerprint.cover(__file__)

# Imported on first use, so that a worker process does not pay for them.
_HOMES = {"page": "infantbook.pages.notebook", "judge": "infantbook.scorecard"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'infantbook' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
