"""A study is a named experiment: a scale, a seed and overrides in, runs and tidy measures out."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, Union, get_args, get_origin

import pandas as pd
import xarray as xr
import yaml
from pydantic import ValidationInfo, field_validator, model_validator

from infantlib.running import live_edits
from infantlib.running.chunks import Cohort, Simulator
from infantlib.running.fingerprint import reached
from infantlib.running.runner import check_device, run
from infantlib.settings import Settings, as_json, moved, overlaid, setting, unknown_name

Scale = Literal["quick", "standard", "published"]
SCALES: tuple[Scale, ...] = get_args(Scale)
LARGEST_SIZE = 1_000_000
"""The bound on a study's whole numbers that have none of their own. The largest published size is 150,000."""


class Scaled(Settings):
    """Named settings whose defaults depend on a scale, and which may be given as a command line's text.

    A field's default is its value at the standard scale.
    """

    name: ClassVar[str]
    """Its key in a parameter file."""
    sizes: ClassVar[Mapping[Scale, Mapping[str, Any]]] = {}
    """The defaults that differ at the other scales."""

    scale: Scale = setting("standard", "How large the study is. INFANTLIB_SCALE sets the default.")

    def replace(self, **changes: Any) -> Self:
        """A checked copy. At a new scale, the sizes that were left at their defaults become that scale's."""
        if changes.get("scale", self.scale) == self.scale:
            return super().replace(**changes)
        own = overlaid(dict(type(self)(scale=changes["scale"])), moved(type(self)(scale=self.scale), self))
        return type(self)(**overlaid(own, changes))

    def default(self, name: str) -> Any:
        """A parameter's default at this scale."""
        return self.sizes.get(self.scale, {}).get(name, type(self).model_fields[name].default)

    def changed(self) -> dict[str, Any]:
        """The parameters that differ from this scale's defaults. A nested one has a name such as ``reading.gain``."""
        return dict(_dotted(self, moved(type(self)(scale=self.scale), self)))

    @classmethod
    def _completed(cls, values: dict[str, Any]) -> dict[str, Any]:
        scale = values.get("scale") or os.environ.get("INFANTLIB_SCALE") or "standard"
        if scale not in SCALES:
            raise unknown_name("scale", scale, SCALES)
        sizes = super()._completed(dict(cls.sizes.get(scale, {})))
        return super()._completed(overlaid(sizes, values) | {"scale": scale})

    @field_validator("*", mode="before")
    @classmethod
    def _read_command_line_text(cls, value: Any, info: ValidationInfo) -> Any:
        return _as_meant(value, cls.model_fields[str(info.field_name)].annotation)

    @field_validator("*")
    @classmethod
    def _size_is_within_reach(cls, value: Any, info: ValidationInfo) -> Any:
        limits = cls.model_fields[str(info.field_name)].metadata
        if not any(hasattr(limit, "le") or hasattr(limit, "lt") for limit in limits):
            for size in value if isinstance(value, tuple) else [value]:
                if isinstance(size, int) and size > LARGEST_SIZE:
                    raise ValueError(f"{info.field_name} = {size} is too large. Allowed: at most {LARGEST_SIZE}.")
        return value


class Study(Scaled):
    """Base of all studies."""

    seed: int = setting(0, "Root of every random stream.", ge=0, lt=2**63)
    device: Literal["cpu", "cuda"] = setting("cpu", "Where the networks run.")
    scheduler: str | None = setting(None, "Address of a Dask scheduler, to run on its cluster.")

    def run(self) -> xr.Dataset:
        """The study's runs, simulated now or shared with an earlier call in this build."""
        raise NotImplementedError

    def measures(self) -> pd.DataFrame:
        """The tidy table that this study's claims are decided on."""
        raise NotImplementedError

    def simulate[S: Settings](self, simulator: Simulator[S], cohorts: Sequence[Cohort[S]]) -> xr.Dataset:
        """Run cohorts with this study's seed, device and cluster."""
        live_edits.check_effective(reached(frozenset(cls.__module__ for cls in type(self).__mro__)))
        runs = run(simulator, cohorts, seed=self.seed, device=self.device, scheduler=self.scheduler, name=self.name)
        parameters = as_json(self.model_copy(update={"scheduler": None}))
        return runs.assign_attrs(study=self.name, scale=self.scale, parameters=parameters)

    @model_validator(mode="after")
    def _device_exists(self) -> Self:
        check_device(self.device, self.scheduler)
        return self


def _dotted(settings: Settings, changes: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, change in changes.items():
        if isinstance(part := getattr(settings, name), Settings) and isinstance(change, Mapping):
            yield from ((f"{name}.{inner}", value) for inner, value in _dotted(part, change))
        else:
            yield name, change


def _as_meant(value: Any, annotation: Any) -> Any:
    """papermill passes ``[1, 2]``, ``1,2`` and ``1e4`` as text, and a one-item list as the item."""
    kinds = _alternatives(annotation)
    if len(kinds) == 1 and get_origin(kinds[0]) is tuple:
        if isinstance(value, str):
            items = re.sub(r"^[\[(](.*)[\])]$", r"\1", value.strip())
            with suppress(yaml.YAMLError):  # left as text, to be refused by name
                value = yaml.load(f"[{items}]", yaml.BaseLoader)
        elif isinstance(value, Real | Settings):
            value = [value]
        if isinstance(value, list | tuple) and get_args(kinds[0])[1:] == (...,):
            return tuple(_as_meant(item, get_args(kinds[0])[0]) for item in value)
    elif kinds in ([int], [float]) and isinstance(value, bool):
        return str(value)  # refused as text, where a bool would pass for 1
    elif int in kinds and isinstance(value, str) and re.fullmatch(r"\d+((\.\d*)?[eE]\+?\d+)?", value):
        return int(value) if value.isdecimal() else float(value)
    return value


def _alternatives(annotation: Any) -> list[Any]:
    """The types that an annotation allows, other than None."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _alternatives(arguments[0])
    if origin in (Union, UnionType):
        return [kind for argument in arguments for kind in _alternatives(argument)]
    if origin is Literal:
        return list(dict.fromkeys(map(type, arguments)))
    return [] if annotation is NoneType else [annotation]
