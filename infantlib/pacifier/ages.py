"""Named groups of infants, and motives of your own, from the forms in which a user writes them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

import yaml

from infantlib.pacifier.infant import AGES, Factors, FactorsWithMotives, Motive
from infantlib.settings import SettingError, unknown_name

MOST_AGES = 100
_AGES_FORM = "Allowed: each age's name with its factors, such as {'1mo': {'memory': 3, 'novelty': 0.5}}."
_MOTIVES_FORM = "Allowed: a list of functions, or a dict from each function to its weight."

Given = Mapping[str, Mapping[str, Any] | Factors]


class Ages(Mapping[str, Factors]):
    """Each age's factors. ``given`` is what was asked for, before a study filled in the rest."""

    def __init__(self, given: Given, papers: Mapping[str, Factors] | None = None) -> None:
        self.given = given
        self._factors = {name: _factors(name, own, papers) for name, own in given.items()} if papers else {}

    @classmethod
    def read(cls, value: Any) -> Self:
        """From a dict, from a list of the paper's ages, or from either as a command line's text."""
        if isinstance(value, str):
            with suppress(yaml.YAMLError):
                value = yaml.load(value if ":" in value or "[" in value else f"[{value}]", yaml.BaseLoader)
        if isinstance(value, list | tuple) and all(isinstance(name, str) for name in value):
            if unknown := [name for name in value if name not in AGES]:
                raise SettingError(f"{unknown[0]!r} is not one of the paper's ages, so it needs factors. {_AGES_FORM}")
            value = dict.fromkeys(value)
        if not isinstance(value, Mapping) or not value:
            raise SettingError(f"ages = {value!r}. {_AGES_FORM}")
        names = {str(name) for name in value if isinstance(name, str | int | float) and str(name).strip()}
        if len(value) > MOST_AGES:
            raise SettingError(f"ages has {len(value)} groups. Allowed: at most {MOST_AGES}.")
        if len(names) < len(value):
            raise SettingError(f"ages has the names {list(value)}. Allowed: a different, non-empty name for each.")
        return cls({str(name): _changes(name, own) for name, own in value.items()})

    def __getitem__(self, name: str) -> Factors:
        return self._factors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._factors)

    def __len__(self) -> int:
        return len(self._factors)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        return repr(self._factors)


def _changes(name: Any, own: Any) -> Mapping[str, Any] | Factors:
    if isinstance(own, Factors):
        return own
    if not isinstance(own, Mapping) and own not in (None, ""):
        raise SettingError(f"{name} = {own!r}. {_AGES_FORM}")
    return dict(own or {})


def _factors(name: str, own: Mapping[str, Any] | Factors, papers: Mapping[str, Factors]) -> Factors:
    """The paper's age of this name, or else its newborn, with some changes. A motive's name sets its weight."""
    start = papers.get(name, papers["0mo"])
    try:
        if isinstance(own, Factors):
            return own if own.own_motives() else with_motives(own, start.own_motives())
        allowed = [*Factors.model_fields, *(motive.name for motive in start.own_motives())]
        if unknown := [factor for factor in own if factor not in allowed]:
            raise unknown_name("factor", unknown[0], allowed)
        changed = start.replace(**{factor: own[factor] for factor in Factors.model_fields if factor in own})
        motives = (motive.replace(weight=own.get(motive.name, motive.weight)) for motive in start.own_motives())
        return with_motives(changed, motives)
    except SettingError as error:
        raise SettingError(f"ages: {name}: {error}") from None


def with_motives(factors: Factors, motives: Iterable[Motive]) -> Factors:
    """The same factors, with these motives of your own."""
    fields: dict[str, Any] = dict(factors) | {"motives": (motives := tuple(motives))}
    return FactorsWithMotives(**fields) if motives else factors


def read_motives(value: Any) -> tuple[Motive, ...]:
    """From a function, a list of them, each of weight 1, or a dict from each to its weight."""
    if isinstance(value, Mapping):
        return tuple(_motive(loss, weight=weight) for loss, weight in value.items())
    return tuple(map(_motive, value if isinstance(value, list | tuple) else [value]))


def _motive(loss: Motive | Callable[..., Any], **weight: float) -> Motive:
    if isinstance(loss, Motive):
        return loss.replace(**weight)
    if not callable(loss):
        raise SettingError(f"{loss!r} is not a function. {_MOTIVES_FORM}")
    named = loss if hasattr(loss, "__name__") else getattr(loss, "func", loss)  # a partial has its function's name
    return Motive(name=getattr(named, "__name__", type(named).__name__), loss=loss, **weight)
