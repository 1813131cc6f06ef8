import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

from infantbook.beyond import trial
from infantbook.beyond.studies import Intervention
from infantlib.settings import SettingError


def losses_with(cue, gap=1.0, n=34):
    """Skewed losses that differ widely between learners, with planted gains."""
    random = np.random.default_rng(0)
    gains = {"no help": 0, "sham": 0, "quiet": 0.1, "cue": cue, "gamma-progress": gap}
    own = random.normal(-2, 1, n)
    return pd.DataFrame({arm: np.exp(own - gain + random.normal(0, 0.1, n)) for arm, gain in gains.items()})


@pytest.fixture(scope="module")
def study():
    return Intervention(scale="quick", seed=100, learners=4, unflagged=1, starts=800)


def without_help(study):
    return study.screened().run(study.steps - study.flag_age)


def test_twins_share_a_history_until_help_starts_and_then_part(study):
    runs, ordinary = study.run(), without_help(study)
    roll = study.roll(ordinary)
    untreated, twins = (runs.isel(agent=(runs["arm"] == trial.CONTROL) == control) for control in (True, False))
    assert np.array_equal(untreated["heading"], ordinary["heading"])
    assert roll["flagged"].sum() == 2
    assert twins.sizes["agent"] == 2 * 4 + 3
    for arm in trial.TREATED:
        treated = twins.isel(agent=twins["arm"] == arm)
        alone = untreated.isel(agent=treated["replicate"].values)
        assert np.array_equal(treated["heading"][:, :800], alone["heading"][:, :800])
        assert np.array_equal(treated["animate_loss"][:, :2], alone["animate_loss"][:, :2])
        assert (treated["heading"].values != alone["heading"].values).any(1).all()
    during = (twins["gaze"][:, 800:1200] == 3).mean("step").groupby("arm").mean()
    assert during.sel(arm="cue") > 0.4 > during.sel(arm="sham")


def test_twins_carry_their_learners_flag_and_start(study):
    columns = ["replicate", "flagged", "start"]
    carried = study.measures()[columns].drop_duplicates()
    assert carried.values.tolist() == study.roll(without_help(study))[columns].values.tolist()


def test_flags_come_from_early_gaze_alone():
    gaze = np.zeros((6, 800), int)
    for learner, steps in enumerate([10, 90, 0, 50, 200, 20]):
        gaze[learner, 400 - steps : 400] = 2
    gaze[2, 400:] = 2
    stimulus = np.tile(["static", "periodic", "noise", "animate"], (6, 1))
    runs = xr.Dataset({"gaze": (("agent", "step"), gaze), "stimulus": (("agent", "quadrant"), stimulus)})
    assert np.flatnonzero(trial.flag(runs, 400)).tolist() == [1, 4]


def test_allocation_is_random_and_balanced():
    strata = ["a", "b", "a"] * 7
    draws = [trial.allocate(strata, (1, 2, 3), np.random.default_rng(seed)) for seed in range(5)]
    assert len(set(map(tuple, draws))) == 5
    for starts in draws:
        counts = pd.crosstab(np.array(strata), starts)
        assert (counts.max(axis=1) - counts.min(axis=1) <= 1).all()
        assert (counts.sum() == 7).all()


def test_the_analysis_is_a_paired_t_test_on_log_losses():
    losses = losses_with(cue=0.4)
    peer = stats.ttest_rel(np.log(losses["no help"]), np.log(losses["cue"])).confidence_interval()
    ours = trial.effect(losses["cue"], losses["no help"])
    assert (ours.low, ours.high) == pytest.approx(np.exp(peer))
    closed = trial.gap_closed(losses, "cue")
    assert closed.low < 0.4 < closed.high


def test_there_is_no_gap_to_close_unless_gamma_progress_is_ahead():
    assert np.isnan(trial.gap_closed(losses_with(cue=0.8, gap=-0.1), "cue").value)


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"starts": 2000}, "flag_age"),
        ({"starts": (4000, 4000)}, "distinct"),
        ({"starts": 4100}, "multiple"),
        ({"help_steps": 4000}, "at least 12800"),
    ],
)
def test_a_bad_design_is_refused_by_name(bad, words):
    with pytest.raises(SettingError, match=words):
        Intervention(scale="standard", **bad)
