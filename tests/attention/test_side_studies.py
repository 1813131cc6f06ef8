"""The designs of the side studies, and training on a recording."""

import numpy as np
import pandas as pd
import pytest

from infantbook.attention import studies
from infantbook.attention.offline import Offline, train_offline
from infantbook.claims import FEWEST_UNITS
from infantlib.attention.behaviours import Mimicry, Static
from infantlib.attention.room import Room
from infantlib.attention.world_model import ModelSettings
from infantlib.running.chunks import Chunk


def design(cohorts):
    return pd.DataFrame(
        {**cohort.labels, "replicate": replicate, "identity": identity}
        for cohort in cohorts
        for replicate, identity in zip(cohort.replicates, cohort.identities, strict=True)
    )


@pytest.mark.parametrize("kind", [studies.GammaSweep, studies.NoiseRoom, studies.Sensitivity, studies.JointAgents])
def test_every_condition_has_enough_seeds_and_no_two_seeds_share_random_numbers(kind):
    runs = design(kind(scale="standard").cohorts())
    assert runs["replicate"].nunique() == runs["identity"].nunique() == len(runs.groupby(["replicate", "identity"]))
    for _, own in runs.groupby(list(runs.columns.drop(["behaviour", "replicate", "identity"]))):
        assert own["replicate"].is_unique
        assert sorted(own["replicate"]) == list(range(len(own)))  # so each has its twin in every other condition
        assert len(own) >= FEWEST_UNITS
        assert own["behaviour"].value_counts().nunique() == 1


@pytest.mark.parametrize("scale", ["quick", "standard", "published"])
def test_every_joint_model_has_one_partner_and_the_recording_that_its_label_says(scale):
    study = studies.Architectures(scale=scale)
    for behaviour in study.animate():
        cohorts = study.cohorts(behaviour)
        for joint in (each for each in cohorts if each.labels["architecture"] == "joint"):
            s = joint.settings
            assert s.model.network(s.room).size / s.steps == pytest.approx(joint.labels["weights_per_step"], rel=0.01)
            (partner,) = (
                each
                for each in cohorts
                if each.labels["architecture"] == "per-group"
                and (each.settings.steps, each.settings.updates) == (s.steps, s.updates)
            )
            assert set(joint.identities) <= set(partner.identities)


def trained(architecture, rooms, steps, updates):
    model = ModelSettings(architecture=architecture)
    settings = tuple(Offline(room=room, model=model, steps=steps, updates=updates) for room in rooms)
    return train_offline(Chunk(settings, ("twin",) * len(rooms), seed=1000))


def test_a_per_group_network_is_the_same_in_every_room():
    still = Room(behaviours=(Static(), Static(), Static(), Mimicry()))
    losses = trained("per-group", [Room.mixture(Mimicry()), Room.noisy(Mimicry()), still], 200, 40).animate_loss.values
    assert losses[0, -1] < losses[0, 0]
    np.testing.assert_allclose(losses[1:], losses[[0, 0]], rtol=1e-4)


def test_noise_is_memorised_only_from_a_short_recording():
    short, long = (trained("joint", [Room.noisy(Mimicry())], n, 200).noise_memorised.item() for n in (100, 8000))
    assert short > 0.3
    assert long == pytest.approx(0, abs=0.05)
