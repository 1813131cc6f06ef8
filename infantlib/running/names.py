"""What a module's source says about its names: which it copies from other modules, and which it reads only once."""

import ast
from collections.abc import Iterator
from functools import cache

from infantlib.running.fingerprint import imports, is_ours, syntax

Name = tuple[str, str]
"""A module, and a name in it."""

# Decorators that keep what a function read.
_FREEZING = ("cache", "lru_cache", "compiled", "_compiled", "kernel", "_kernel", "inner_kernel")


@cache
def copies(module: str) -> dict[Name, Name]:
    """The names that a module takes from the library by ``from … import``, each with its origin."""
    return {(module, alias): (origin, name) for alias, origin, name in imports(module) if name and is_ours(origin)}


@cache
def read_once(module: str) -> set[Name]:
    """The names that a module reads while it is imported, or in functions that it compiles or caches."""
    tree = syntax(module)
    definitions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    modules = {alias: origin for alias, origin, name in imports(module) if not name}
    frozen = [node for node in definitions.values() if any(map(_freezes, node.decorator_list))]
    nodes = [*_run_at_import(tree), *(inner for node in frozen for inner in ast.walk(node))]
    names: set[Name] = set()
    while nodes:
        match nodes.pop():
            case ast.Name(id=name, ctx=ast.Load()):
                names.add((module, name))
            case ast.Attribute(value=ast.Name(id=alias), attr=name) if alias in modules:
                names.add((modules[alias], name))
            case ast.Call(func=function, args=arguments):
                for called in [function, *(arguments if _freezes(function) else ())]:
                    definition = definitions.pop(getattr(called, "id", ""), None)
                    nodes += _run_by_a_call(definition) if definition else ()
    return names


def _freezes(decorator: ast.expr) -> bool:
    return ast.unparse(decorator).partition("(")[0].rpartition(".")[2] in _FREEZING


def _run_at_import(node: ast.AST) -> Iterator[ast.AST]:
    """Everything but annotations and the bodies of functions."""
    yield node
    deferred = {"annotation", "returns", *(["body"] if isinstance(node, ast.FunctionDef | ast.Lambda) else [])}
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if field not in deferred and isinstance(child, ast.AST):
                yield from _run_at_import(child)


def _run_by_a_call(definition: ast.FunctionDef | ast.ClassDef) -> list[ast.AST]:
    if isinstance(definition, ast.FunctionDef):
        return list(ast.walk(definition))
    return [inner for node in definition.body if getattr(node, "name", "") == "__init__" for inner in ast.walk(node)]
