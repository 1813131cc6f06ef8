"""Which module may know of which, and what a name may mean."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import infantbook  # noqa: F401  (which asks to be covered)
from infantlib.running import fingerprint

ROOT = Path(__file__).parents[1]
PATHS = {
    ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for package in (ROOT / "infantlib", ROOT / "book/infantbook")
    for path in package.rglob("*.py")
}
TREES = {module: ast.parse(path.read_text()) for module, path in PATHS.items()}
LIBRARY = [module for module in PATHS if module.startswith("infantlib")]
PLOTTING = {"matplotlib", "seaborn", "plotly"}
MODELS = {"torch", "stable_baselines3", "infantlib.running.chunks", "infantlib._batched"}


def imported(module):
    """What a module imports anywhere in its text, but for type checking."""
    nodes = [
        node for node in TREES[module].body if "TYPE_CHECKING" not in ast.unparse(getattr(node, "test", ast.Pass()))
    ]
    for node in (inner for statement in nodes for inner in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            children = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (child if child in PATHS else node.module for child in children)


IMPORTS = {module: set(imported(module)) for module in PATHS}


def reaches(module, unwanted):
    found, fresh = set(), {module}
    while fresh:
        found |= fresh
        fresh = {name for each in fresh for name in IMPORTS.get(each, ())} - found
    return sorted(name for name in found if any(f"{name}.".startswith(f"{each}.") for each in unwanted))


def test_the_library_knows_nothing_of_the_book():
    unwanted = {"infantbook", "sphinx", "docutils", "papermill", "IPython", "nbformat", "nbconvert"}
    assert not {module: found for module in LIBRARY if (found := reaches(module, unwanted))}


def test_no_modules_import_each_other():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) > len(PATHS)  # a cycle raises


@pytest.mark.parametrize(("one", "other"), [("pacifier", "attention"), ("attention", "pacifier")])
def test_neither_paper_imports_the_other(one, other):
    own = [module for module in PATHS if module.split(".")[1:2] == [one]]
    assert own
    assert not [module for module in own if reaches(module, {f"infantlib.{other}", f"infantbook.{other}"})]


@pytest.mark.parametrize("part", ["world", "life", "studies", "measures", "plots", "environment", "baselines"])
def test_both_papers_have_the_same_parts(part):
    assert {f"infantlib.pacifier.{part}", f"infantlib.attention.{part}"} <= set(PATHS)


@pytest.mark.parametrize(
    "module", ["pacifier.measures", "pacifier.effects", "attention.measures", "recordings.gaze", "recordings.pressure"]
)
def test_measures_import_no_model_and_no_plotting(module):
    assert f"infantlib.{module}" in PATHS
    assert not reaches(f"infantlib.{module}", MODELS | PLOTTING)


def test_reading_and_simulating_know_nothing_of_fitting():
    others = [module for module in LIBRARY if not module.startswith("infantlib.fitting")]
    assert not [module for module in others if reaches(module, {"infantlib.fitting", "zuko"})]


def test_claims_import_no_plotting():
    claims = [module for module in PATHS if "claims" in module.split(".")]
    assert len(claims) >= 3
    assert not {module: found for module in claims if (found := reaches(module, PLOTTING))}


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, tree in TREES.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(module)
    assert not {name: modules for name, modules in homes.items() if len(modules) > 1}


def test_the_caches_fingerprint_covers_both_packages():
    assert all(map(fingerprint.is_ours, PATHS))
    assert "infantlib.attention.world_model" in fingerprint.reached(frozenset({"infantbook.attention.offline"}))
