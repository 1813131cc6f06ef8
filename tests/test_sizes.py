"""An absurd size is refused when a study is made, which is all that the check of a parameter file does."""

import re

import pytest

from infantbook.catalogue import STUDIES
from infantlib.settings import SettingError, Settings


def whole_numbers(settings, path=()):
    for name, value in settings:
        if isinstance(value, Settings):
            yield from whole_numbers(value, (*path, name))
        elif name != "seed" and re.search(r"\bint\b", str(type(settings).model_fields[name].annotation)):
            yield (*path, name)


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
@pytest.mark.parametrize("size", [1e9, 10**10, 10**30])
def test_every_whole_number_of_every_study_has_a_bound(study, size):
    paths = list(whole_numbers(study()))
    assert paths
    for path in paths:
        values = size
        for name in reversed(path):
            values = {name: values}
        with pytest.raises(SettingError, match=rf"{path[-1]} = .*Allowed: .*at most"):
            study(**values)
