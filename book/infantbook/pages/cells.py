"""Reading a chapter's parameters from its kernel. papermill accepts any name, so a misspelt one is caught here."""

import ast
from collections.abc import Mapping
from types import ModuleType
from typing import Any

_INJECTED = "# Parameters\n"  # how papermill starts its cell
UNLISTED = ("device", "scheduler", "backend")
"""Where and on what a study runs. Every chapter takes these, and none puts them before its reader."""


def assigned(cell: str) -> list[str]:
    """The names that a cell assigns at its top level."""
    try:
        statements = ast.parse(cell).body
    except SyntaxError:  # a reader's earlier typo stays in the kernel's history
        return []
    targets = [target for line in statements if isinstance(line, ast.Assign) for target in line.targets]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def read(namespace: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The names in the latest parameters cell, and the values in force, which include all that papermill added."""
    history = namespace["In"]
    declaring = [
        number
        for number, cell in enumerate(history)
        if not cell.startswith(_INJECTED) and assigned(cell)[:2] == ["scale", "seed"]
    ]
    if not declaring:
        raise RuntimeError("Run the parameters cell first. It starts with scale and seed.")
    declared = evaluate(history[declaring[-1]], namespace)
    injected = [cell for cell in history[declaring[-1] :] if cell.startswith(_INJECTED)]
    values = declared | (evaluate(injected[-1], namespace) if injected else {})
    # A reader may have set a name again by hand; an import may have taken it over.
    by_hand = {name: namespace[name] for name in declared if not isinstance(namespace[name], ModuleType)}
    return list(declared), values | by_hand


def evaluate(cell: str, namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The values that one of the chapter's own cells assigns."""
    values: dict[str, Any] = {}
    exec(cell, dict(namespace), values)
    return {name: values[name] for name in assigned(cell)}


def with_values(cell: str, values: Mapping[str, Any]) -> str:
    """A parameters cell with other values, and its comments kept. A name that it lacks gets a line of its own."""
    lines, left = cell.splitlines(), dict(values)
    for place, line in enumerate(lines):
        if (name := line.partition(" = ")[0]) in left:
            _, mark, comment = line.partition("  # ")
            lines[place] = f"{name} = {left.pop(name)!r}{mark}{comment}"
    return "\n".join([*lines, *(f"{name} = {value!r}" for name, value in left.items())])
