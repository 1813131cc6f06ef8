"""Any named ages, from a study to the paper's figure, tables and tests."""

import pickle

import pytest
import xarray as xr

from infantbook.parameters import Parameters
from infantlib.pacifier.infant import AGES, Factors
from infantlib.pacifier.studies import Reinforcement, SelfSupervised
from infantlib.settings import SettingError

SMALL = {"scale": "quick", "seed": 100, "infants": 2, "phase_steps": 20}
ONE_MONTH = {"1mo": {"memory": 3, "novelty": 0.5}}


@pytest.mark.parametrize("kind", [SelfSupervised, Reinforcement])
def test_a_new_age_leaves_the_papers_infants_as_they_were(kind):
    study = kind(**SMALL, ages={"0mo": {}, **ONE_MONTH, "2mo": {}})
    runs = study.run()
    assert study.measures()["age"].tolist() == ["0mo"] * 2 + ["1mo"] * 2 + ["2mo"] * 2
    assert '"novelty": 0.5, "fatigue": 1.0, "strength": 0.45, "memory": 3' in runs["settings"].values[2]
    xr.testing.assert_equal(runs["command"][[0, 1, 4, 5]].variable, kind(**SMALL).run()["command"].variable)


def test_a_studys_factor_reaches_every_age_that_does_not_name_it():
    study = SelfSupervised(ages={"weak": {"strength": 0.1}, "2mo": {}, "whole": Factors(memory=2)}, memory=[3, 8])
    for scale in ("quick", "published"):
        assert study.replace(strength=0.3, scale=scale).ages == {
            "weak": Factors(strength=0.1, memory=3),
            "2mo": Factors(strength=0.3, memory=8, novelty=1),
            "whole": Factors(memory=2),
        }
    assert Reinforcement(ages=study.ages).ages == study.ages
    assert pickle.loads(pickle.dumps(study)) in {study}
    assert SelfSupervised().ages == AGES


def test_only_ages_that_were_given_are_stamped():
    assert SelfSupervised(memory=3, ages="0mo,2mo").changed() == {"memory": (3,)}
    assert Parameters({"reinforcement": {"ages": ONE_MONTH}}).changed([SelfSupervised, Reinforcement]) == {
        "reinforcement.ages": ONE_MONTH
    }


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("{1mo: {memory: 3, novelty: 5e-1}}", ONE_MONTH),
        ("2mo", {"2mo": {}}),
        ("[2mo]", {"2mo": {}}),
        ({"2mo": None, 3: {"memory": 2}}, {"2mo": {}, "3": {"memory": 2}}),
    ],
)
def test_ages_are_read_as_typed_on_a_command_line_or_in_a_file(typed, meant):
    assert SelfSupervised(ages=typed) == SelfSupervised(ages=meant)


@pytest.mark.parametrize(
    ("ages", "cause"),
    [
        ({}, "each age's name with its factors"),
        ({"memory": 3}, "memory = 3.*each age's name"),
        (["1mo"], "'1mo' .* needs factors"),
        ("{1mo: [", "each age's name"),
        ({"1mo": {"memry": 3}}, "1mo: Unknown factor 'memry'. Did you mean 'memory'"),
        ({"1mo": {"memory": 0}}, "1mo: memory = 0"),
        ({1: {}, "1": {}}, "different, non-empty name"),
        ({" ": {}}, "different, non-empty name"),
        (dict.fromkeys(range(101)), "at most 100"),
    ],
)
def test_bad_ages_are_refused_before_any_run(ages, cause):
    with pytest.raises(SettingError, match=f"^ages.*{cause}"):
        SelfSupervised(ages=ages)
