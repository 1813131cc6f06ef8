"""Which code made a run: a digest of the modules that simulate it, and of the libraries under them."""

import ast
import hashlib
import platform
from functools import cache
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_NUMERICAL_LIBRARIES = ("gymnasium", "numba", "numpy", "pandas", "scipy", "stable-baselines3", "torch", "xarray")

FOLDERS: list[Path] = []
"""Of the packages that the fingerprint covers."""
_PATHS: dict[str, Path] = {}
_SOURCES: dict[str, bytes] = {}


def cover(init_file: str | Path) -> None:
    """Treat a package as part of the library, so that its simulations are cached too. Call it from its ``__init__``.

    The source is read once, now: a long-lived kernel keeps running the code it loaded, whatever is edited later.
    """
    FOLDERS.append(package := Path(init_file).parent)
    for path in package.rglob("*.py"):
        if path.stem.isidentifier():  # not an editor's lock file or backup
            module = ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
            _PATHS[module], _SOURCES[module] = path, path.read_bytes()


cover(PACKAGE / "__init__.py")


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
def fingerprint(modules: frozenset[str]) -> str:
    """A digest of these modules' source, of all that they import from the library, and of the versions."""
    return hashlib.sha256(f"{versions()}{source_digest(reached(modules))}".encode()).hexdigest()


def source_digest(modules: frozenset[str]) -> str:
    """A digest of the source of just these modules."""
    digest = hashlib.sha256()
    for module in sorted(filter(is_ours, modules)):
        digest.update(module.encode() + _SOURCES[module])
    return digest.hexdigest()


def edited(modules: frozenset[str]) -> list[str]:
    """The modules behind a fingerprint that have changed on disk since this process started."""
    ours = sorted(filter(is_ours, reached(modules)))
    return [module for module in ours if not _PATHS[module].exists() or _PATHS[module].read_bytes() != _SOURCES[module]]


@cache
def reached(modules: frozenset[str]) -> frozenset[str]:
    """These modules and every module that they import, followed as far as the library's edge."""
    found = modules | {origin for module in filter(is_ours, modules) for _, origin, _ in imports(module)}
    return found if found == modules else reached(found)


def syntax(module: str) -> ast.Module:
    """A module's source, parsed."""
    return ast.parse(_SOURCES[module])


@cache
def imports(module: str) -> list[tuple[str, str, str]]:
    """For each import: the name that it binds, the module that it is from, and its name there, or "" for a module."""
    package = module if _PATHS[module].stem == "__init__" else module.rpartition(".")[0]
    found = []
    for node in ast.walk(syntax(module)):
        if isinstance(node, ast.Import):
            found += [(alias.asname or alias.name, alias.name, "") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                bound, child = alias.asname or alias.name, f"{parent}.{alias.name}"
                found.append((bound, child, "") if is_ours(child) else (bound, parent, alias.name))
    return found
