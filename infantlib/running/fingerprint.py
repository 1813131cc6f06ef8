"""Which code made a run: a digest of the modules that simulate it, and of the libraries under them."""

import ast
import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_NUMERICAL_LIBRARIES = ("gymnasium", "numba", "numpy", "pandas", "scipy", "stable-baselines3", "torch", "xarray")

# Read once, at import: a long-lived kernel keeps running the code it loaded, whatever is edited later.
_SOURCES = {
    ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path.read_bytes()
    for path in _PACKAGE.rglob("*.py")
}


@cache
def versions() -> dict[str, str]:
    """The versions that can change a simulation's numbers."""
    return {"python": platform.python_version()} | {
        name: version(name) for name in ("infantlib", *_NUMERICAL_LIBRARIES)
    }


def is_ours(module: str) -> bool:
    """Whether a module is part of the library, and so covered by the fingerprint."""
    return module in _SOURCES


@cache
def _imports(module: str) -> set[str]:
    names: set[str] = set()
    for node in ast.walk(ast.parse(_SOURCES[module])):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                names.add(submodule if is_ours(submodule) else str(node.module))
    return set(filter(is_ours, names))


@cache
def fingerprint(modules: frozenset[str]) -> str:
    """A digest of these modules' source and of all that they import from the library."""
    reached = set(filter(is_ours, modules))
    while added := set().union(*map(_imports, reached)) - reached:
        reached |= added
    digest = hashlib.sha256()
    for module in sorted(reached):
        digest.update(module.encode() + _SOURCES[module])
    return digest.hexdigest()
