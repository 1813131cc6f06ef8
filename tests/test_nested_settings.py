"""A dict changes what it names and nothing else."""

import pytest

from infantbook.catalogue import STUDIES
from infantbook.pacifier.studies import Combined
from infantbook.parameters import Parameters
from infantlib.attention.behaviours import Mimicry, Periodic
from infantlib.attention.observer import PUBLISHED_OBSERVER, Observer
from infantlib.attention.room import Room
from infantlib.attention.signals import GammaProgress
from infantlib.pacifier.combined import Blend
from infantlib.pacifier.infant import EMBODIED, TEXT, Infant
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.ssl import SSL
from infantlib.pacifier.studies import Reinforcement, SelfSupervised
from infantlib.settings import SettingError, Settings, setting
from infantlib.study import SCALES


class Mine(SSL):
    push: float = setting(1.0, "An added field.")


class Scaled(Combined):
    sizes = {"quick": {"learner": {"sac": {"batch": 8}}}, "published": {"learner": Blend(share=0.1)}}  # noqa: RUF012


def one_field_at_a_time(settings):
    for name, value in settings:
        if isinstance(value, Settings):
            yield from ({name: inner} for inner in one_field_at_a_time(value))
        else:
            yield {name: value}


@pytest.mark.parametrize("scale", SCALES)
def test_naming_a_default_changes_nothing_in_any_study(scale):
    for study in STUDIES:
        default = study(scale=scale)
        for values in one_field_at_a_time(default):
            assert study(**values | {"scale": scale}) == default


def test_only_what_moved_is_changed_and_stamped():
    parameters = Parameters({"reinforcement": {"reading": {"gain": "text", "linger": 0}, "learner": {"rate": "1e-2"}}})
    study = parameters.study(Reinforcement)
    assert (study.reading, study.learner) == (TEXT, SAC(rate=0.01))
    assert study.changed() == {"reading.gain": "text", "learner.rate": 0.01}
    assert parameters.changed(STUDIES) == {"reinforcement.reading.gain": "text", "reinforcement.learner.rate": 0.01}
    assert Combined(learner={"sac": {"units": 8}}).changed() == {"learner.sac.units": 8}
    assert SelfSupervised(learner=Mine()).changed() == {"learner": Mine()}


def test_a_copy_keeps_its_own_nested_values_and_classes():
    study = SelfSupervised(learner=Mine(push=-1), reading=TEXT)
    for scale in SCALES:
        copy = study.replace(scale=scale, learner={"rate": 0.1}, reading={"gain": "released"})
        assert (copy.learner, copy.reading) == (Mine(push=-1, rate=0.1), EMBODIED)
    assert Infant(reading=TEXT).replace(reading={"gain": "released"}).reading == EMBODIED
    assert PUBLISHED_OBSERVER.replace(model={"head": 8}).model.hidden == 256


def test_a_list_as_long_as_the_one_it_replaces_changes_item_by_item():
    assert PUBLISHED_OBSERVER.replace(signals=[{"gamma": 0.5}]).signals == (GammaProgress(gamma=0.5, reset_after=100),)
    room = Observer(room={"behaviours": [{}, {"speed": 0.1}, {}, Mimicry()]}).room
    static, _, noise, animate = Room.mixture(Mimicry()).behaviours
    assert room.behaviours == (static, Periodic(speed=0.1), noise, animate)


def test_nested_sizes_follow_the_scale():
    quick = Scaled(scale="quick", learner={"sac": {"rate": 0.5}})
    assert quick.learner == Blend(sac=SAC(batch=8, rate=0.5))
    assert quick.changed() == {"learner.sac.rate": 0.5}
    published = quick.replace(scale="published", learner={"sac": {"units": 4}})
    assert published.learner == Blend(share=0.1, sac=SAC(rate=0.5, units=4))


def test_a_nested_mistake_is_named_with_its_place():
    with pytest.raises(SettingError, match=r"learner: sac: Unknown SAC setting 'rat'\. Did you mean 'rate'"):
        Combined(learner={"sac": {"rat": 1}})
