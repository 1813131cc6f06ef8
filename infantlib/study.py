"""A study is a named experiment: a scale, a seed and overrides in, runs and tidy measures out."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

import pandas as pd
import xarray as xr
import yaml
from pydantic import ValidationInfo, field_validator, model_validator

from infantlib.running.chunks import Cohort, S, Simulator
from infantlib.running.runner import check_device, run
from infantlib.settings import Settings, as_json, setting, unknown_name

Scale = Literal["quick", "standard", "published"]
SCALES: tuple[Scale, ...] = get_args(Scale)


class Study(Settings):
    """Base of all studies. A field's default is its value at the standard scale."""

    name: ClassVar[str]
    """The study's key in a parameter file."""
    sizes: ClassVar[Mapping[Scale, Mapping[str, Any]]] = {}
    """The defaults that differ at the other scales."""

    scale: Scale = setting("standard", "How large the study is. INFANTLIB_SCALE sets the default.")
    seed: int = setting(0, "Root of every random stream.", ge=0, lt=2**63)
    device: Literal["cpu", "cuda"] = setting("cpu", "Where the networks run.")
    scheduler: str | None = setting(None, "Address of a Dask scheduler, to run on its cluster.")

    def run(self) -> xr.Dataset:
        """The study's runs, simulated now or shared with an earlier call in this build."""
        raise NotImplementedError

    def measures(self) -> pd.DataFrame:
        """The tidy table that this study's claims are decided on."""
        raise NotImplementedError

    def simulate(self, simulator: Simulator[S], cohorts: Sequence[Cohort[S]]) -> xr.Dataset:
        """Run cohorts with this study's seed, device and cluster."""
        runs = run(simulator, cohorts, seed=self.seed, device=self.device, scheduler=self.scheduler, name=self.name)
        parameters = as_json(self.model_copy(update={"scheduler": None}))
        return runs.assign_attrs(study=self.name, scale=self.scale, parameters=parameters)

    def replace(self, **changes: Any) -> Self:
        """A checked copy. At a new scale, the sizes that were left at their defaults become that scale's."""
        if changes.get("scale", self.scale) == self.scale:
            return super().replace(**changes)
        return type(self)(**{**self.changed(), **changes})

    def changed(self) -> dict[str, Any]:
        """The parameters that differ from this scale's defaults."""
        default = type(self)(scale=self.scale)
        return {name: value for name, value in self if value != getattr(default, name)}

    @model_validator(mode="before")
    @classmethod
    def _fill_in_scale(cls, values: dict[str, Any]) -> dict[str, Any]:
        scale = values.get("scale") or os.environ.get("INFANTLIB_SCALE") or "standard"
        if scale not in SCALES:
            raise unknown_name("scale", scale, SCALES)
        return {**cls.sizes.get(scale, {}), **values, "scale": scale}

    @field_validator("*", mode="before")
    @classmethod
    def _read_command_line_text(cls, value: Any, info: ValidationInfo) -> Any:
        """papermill passes ``[1, 2]``, ``1,2`` and ``1e4`` as text, and a one-item list as the item."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        if get_origin(annotation) is tuple:
            if isinstance(value, str):
                try:
                    return yaml.safe_load(f"[{value.strip().strip('[]()')}]")
                except yaml.YAMLError:
                    return value
            return (value,) if isinstance(value, int | float | Settings) else value
        if annotation in (int, float) and isinstance(value, bool):
            return str(value)  # refused as text, where a bool would pass for 1
        if annotation is int and isinstance(value, str) and re.fullmatch(r"\d+(\.\d*)?[eE]\+?\d+", value):
            return float(value)
        return value

    @model_validator(mode="after")
    def _device_exists(self) -> Self:
        check_device(self.device, self.scheduler)
        return self
