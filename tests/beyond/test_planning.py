import pytest

from infantbook.options import Planning
from infantbook.publishing.edition import Edition
from infantlib.settings import SettingError


@pytest.mark.parametrize("name", ["spreads", "phase_seconds"])
@pytest.mark.parametrize("value", [[-1], [], "wide", [float("nan")], [1e9]])
def test_a_parameter_file_with_a_bad_plan_is_refused_before_any_chapter_runs(name, value):
    with pytest.raises(SettingError, match=name):
        Edition({name: value})


def test_a_plan_is_read_as_typed_on_a_command_line():
    plan = Planning(spreads="2, 0.5, 2", phase_seconds=45)
    assert (plan.spreads, plan.phase_seconds) == ((0.5, 2), (45,))
