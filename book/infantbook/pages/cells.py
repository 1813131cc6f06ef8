"""Reading a chapter's parameters from its kernel. papermill accepts any name, so a misspelt one is caught here."""

import ast
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from infantlib.settings import SettingError

_INJECTED = "# Parameters\n"  # how papermill starts its cell


def assigned(cell: str) -> list[str]:
    """The names that a cell assigns at its top level."""
    try:
        statements = ast.parse(cell).body
    except SyntaxError:  # a reader's earlier typo stays in the kernel's history
        return []
    targets = [target for line in statements if isinstance(line, ast.Assign) for target in line.targets]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def read(namespace: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The defaults in the latest parameters cell, and the values in force, which include all that papermill added.

    Outside a notebook there are no cells, and the namespace is taken for both.
    """
    history = namespace.get("In", [])
    declaring = [
        number
        for number, cell in enumerate(history)
        if not cell.startswith(_INJECTED) and assigned(cell)[:2] == ["scale", "seed"]
    ]
    if not declaring:
        values = {name: value for name, value in namespace.items() if not name.startswith("_")}
        return values, values
    defaults = evaluate(history[declaring[-1]], namespace)
    injected = [cell for cell in history[declaring[-1] :] if cell.startswith(_INJECTED)]
    values = defaults | (evaluate(injected[-1], namespace) if injected else {})
    # A reader may have set a name again by hand; an import may have taken it over.
    return defaults, values | {
        name: namespace[name] for name in defaults if not isinstance(namespace[name], ModuleType)
    }


def like(default: Any, name: str, value: Any) -> Any:
    """A value as the type of its default, since ``papermill -p`` passes ``true`` and ``a,b`` as text, 7 as a number."""
    if value is None or default is None:
        return value
    kind: Any = type(default)
    if isinstance(default, list | tuple):
        kind = list[type(default[0]) if default else str]  # type: ignore[misc]
        if isinstance(value, str):
            value = [item.strip(" '\"") for item in value.strip("[]() ").split(",") if item.strip()]
        elif not isinstance(value, list | tuple):
            value = [value]
    try:
        checked = TypeAdapter(kind, config=ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))
        return type(default)(checked.validate_python(value))
    except ValidationError as error:
        raise SettingError(f"{name} = {value!r}: {error.errors()[0]['msg'].replace('Input', 'it', 1)}.") from None


def evaluate(cell: str, namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The values that one of the chapter's own cells assigns."""
    values: dict[str, Any] = {}
    exec(cell, dict(namespace), values)
    return {name: values[name] for name in assigned(cell)}
