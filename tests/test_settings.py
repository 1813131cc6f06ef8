import json
import math
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import Field, ValidationError, model_validator

from infantlib.settings import SettingError, Settings, as_json, classes_in, setting


class Phase(Settings):
    steps: int = setting(10, "Length (steps).", ge=1)


class Infant(Settings):
    memory: int = setting(5, "Length of the memory (steps).", "paper", ge=1, le=100)
    noise: float = setting(0.1, "Noise (psi).", ge=0)
    order: Literal["analog", "non-analog"] = setting("analog", "The first condition.")
    rate: float | Literal["auto"] = setting("auto", "Learning rate.")
    limit: int | None = setting(None, "Most steps.", gt=0)
    widths: tuple[Annotated[int, Field(ge=1)], ...] = setting((4,), "Units in each layer.", min_length=1)
    first: Phase = setting(Phase(), "The first phase.")
    later: tuple[Phase, ...] = setting((), "The other phases.")

    @model_validator(mode="after")
    def _memory_fits(self):
        if self.memory > self.first.steps:
            raise ValueError("The memory is longer than the first phase.")
        return self


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"memory": -1}, ["memory = -1", "Allowed: at least 1 and at most 100."]),
        ({"memory": 2.5}, ["memory = 2.5", "integer"]),
        ({"memory": 11}, ["The memory is longer than the first phase."]),
        ({"noise": math.nan}, ["noise = nan", "finite", "Allowed: at least 0."]),
        ({"noise": np.eye(3)}, ["noise = array", "number"]),
        ({"order": "analogue"}, ["order = 'analogue'", "'analog' or 'non-analog'"]),
        ({"rate": "fast"}, ["rate = 'fast'", "number", "or 'auto'"]),
        ({"limit": 0}, ["limit = 0", "Allowed: above 0."]),
        ({"widths": (4, 0)}, ["widths = 0", "greater than or equal to 1"]),
        ({"widths": ()}, ["widths = ()", "at least 1 item"]),
        ({"memroy": 3}, ["'memroy'", "Did you mean 'memory'?", "Allowed: memory, noise"]),
        ({"first": {"steps": 0}}, ["first: steps = 0", "Allowed: at least 1."]),
        ({"first": {"step": 3}}, ["first: Unknown Phase setting 'step'", "Did you mean 'steps'?"]),
        ({"first": 3}, ["first = 3", "Phase"]),
        ({"later": [{}, {"steps": -2}]}, ["later[1]: steps = -2", "Allowed: at least 1."]),
    ],
    ids=str,
)
def test_a_bad_setting_gets_one_line_with_the_allowed_values(values, words):
    with pytest.raises(SettingError) as error:
        Infant(**values)
    assert "\n" not in str(error.value)
    for expected in words:
        assert expected in str(error.value)


def test_settings_are_frozen_and_copies_are_checked():
    with pytest.raises(ValidationError, match="frozen"):
        Infant().memory = 3
    assert {Infant(noise=0.3).replace(memory=3)} == {Infant(noise=0.3, memory=3)}
    with pytest.raises(SettingError, match="memory = 0"):
        Infant().replace(memory=0)


def test_a_nested_subclass_keeps_its_class_and_fields():
    class Loud(Phase):
        volume: float = 2.0
        shape: object = math.sin

    infant = Infant(later=[Loud()]).replace(memory=2)
    assert json.loads(as_json(infant))["later"] == [{"class": "Loud", "steps": 10, "volume": 2.0, "shape": "sin"}]
    assert classes_in(infant) == {Infant, Phase, Loud, type(math.sin)}
