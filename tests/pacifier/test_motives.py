"""One function gives the self-supervised gradient and the reinforcement reward."""

from functools import partial

import numpy as np
import pytest
import xarray as xr

import infantlib
from infantlib.pacifier import motives
from infantlib.pacifier.baselines import PredictionReward
from infantlib.pacifier.combined import Blend
from infantlib.pacifier.environment import PacifierEnv
from infantlib.pacifier.infant import EMBODIED, Infant
from infantlib.pacifier.life import SIGNALS
from infantlib.pacifier.protocol import Protocol
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.ssl import SSL
from infantlib.pacifier.studies import Reinforcement, SelfSupervised
from infantlib.pacifier.world import World
from infantlib.running import cache
from infantlib.running.chunks import Chunk
from infantlib.settings import SettingError

SMALL = {"scale": "quick", "seed": 100, "infants": 2, "phase_steps": 12, "ages": ["2mo"]}
EAGER = SAC(warm_up=4, rate=0.02)


def loudness(step):
    return step.sound


def running_total(step):
    before = step.state["total"]
    step.state["total"] += step.command
    step.state["steps"] += 1
    return before + 10 * step.state.setdefault("first", step.command)


def under_new_names(**weights):
    def renamed(name):
        def motive(step):
            return getattr(motives, name)(step)

        motive.__name__ = f"my_{name}"
        return motive

    return dict.fromkeys(weights, 0) | {"motives": {renamed(name): weight for name, weight in weights.items()}}


def environment(own, **factors):
    older = SelfSupervised(motives=own, **factors).ages["2mo"]
    return PacifierEnv(infant=Infant(factors=older, reading=EMBODIED, protocol=Protocol.of(steps=5)))


@pytest.mark.parametrize("learner", [SSL(), EAGER, Blend(sac=EAGER)], ids=["ssl", "sac", "blend"])
def test_the_papers_three_are_motives_like_any_other(learner):
    study, weights = SelfSupervised(**SMALL, learner=learner, reading=EMBODIED), {"novelty": 2, "fatigue": 0.5}
    weights["prediction"] = 3
    built_in, own = study.replace(**weights).run(), study.replace(**under_new_names(**weights)).run()
    np.testing.assert_allclose(own["command"], built_in["command"], rtol=0, atol=1e-5)
    for name in weights:
        without = study.replace(**weights | {name: 0}).run()
        assert abs(without["command"] - built_in["command"]).max() > 1e-4, name


@pytest.mark.parametrize(
    "loss",
    [
        lambda step: -step.sound,
        lambda step: 0.5 - step.change,
        lambda step: (step.sound + step.change) ** 2,
        lambda step: step.effort / (1 + step.sound) - step.pressure,
    ],
)
def test_a_slope_in_the_real_world_is_the_costs_derivative(loss):
    infant = SelfSupervised(**SMALL, motives=loss, novelty=0, fatigue=0, phases=["analog"]).cohorts()[0].settings
    chunk = Chunk((infant,), ("one",), seed=100)
    own, outcome = motives.Motives(chunk), World(chunk).step(np.array([0.5]))
    assert outcome.sound > 0

    def cost(nudge):
        moved = ("command", "pressure", "sound", "change", "effort")
        return own.cost(outcome._replace(**{name: getattr(outcome, name) + nudge for name in moved}))

    assert own.slopes(outcome)["command"] == pytest.approx((cost(1e-5) - cost(-1e-5)) / 2e-5)


def test_a_function_is_used_twice_under_two_names():
    low, high = (partial(loudness) for _ in range(2))
    high.__name__ = "high"
    assert list(SelfSupervised(motives=[low, high]).ages["2mo"].weights())[3:] == ["loudness", "high"]


def test_the_reward_is_minus_the_weighted_loss_and_a_state_lasts_for_one_life():
    env = environment({running_total: 2}, novelty=0, fatigue=0)
    for _ in range(2):
        env.reset(seed=100)
        rewards, commands = np.transpose([(r, i["command"]) for _, r, *_, i in map(env.step, np.zeros((9, 1)))])
        np.testing.assert_allclose(rewards, -2 * (commands.cumsum() - commands + 10 * commands[0]))


def test_an_environment_guesses_with_its_wrappers_forward_model():
    def rewards(env):
        env.reset(seed=100)
        return [env.step(action)[1] for action in np.linspace(-1, 1, 20, dtype=np.float32)[:, None]]

    values = under_new_names(prediction=3)
    own, usual = environment(values.pop("motives"), **values), environment([], prediction=3)
    with pytest.raises(SettingError, match="PredictionReward"):
        rewards(own)
    np.testing.assert_allclose(*(rewards(PredictionReward(env, EAGER)) for env in (own, usual)), atol=1e-6)


def test_each_age_has_its_own_weight_and_state():
    ages = {"a": {"loudness": 0}, "b": {"loudness": -1}}
    study = SelfSupervised(**SMALL | {"ages": ages}, motives=[loudness, running_total])
    together, plain = study.run(), study.replace(motives=[], ages={"a": {}, "b": {}}).run()
    alone = study.replace(ages={"b": ages["b"]}).run()
    np.testing.assert_array_equal(together["command"][:2], plain["command"][:2])
    np.testing.assert_allclose(together["command"][2:], alone["command"], atol=1e-6)
    assert (together["command"][2:] - plain["command"][2:]).mean() > 1e-3


def test_runs_with_a_motive_are_saved_but_never_cached(tmp_path):
    def towards(step, level):
        return (step.pressure - level) ** 2

    entries = set(cache.folder().glob("*.chunk"))
    low, high = (Reinforcement(**SMALL, learner=EAGER, motives=partial(towards, level=x)).run() for x in (0, 1))
    assert set(cache.folder().glob("*.chunk")) == entries
    assert high["command"].mean() > low["command"].mean()
    infantlib.save(high, tmp_path / "runs.nc")
    xr.testing.assert_equal(infantlib.load(tmp_path / "runs.nc")[list(SIGNALS)], high[list(SIGNALS)])
    assert '"name": "towards"' in high["settings"].values[0]


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(
    ("motive", "cause"),
    [
        (lambda step: None, "gave None"),
        (lambda step: step.memory, r"gave the shape \(2, 5\)"),
        (lambda step: np.log(step.sound), "not finite"),
        (lambda step: np.sqrt(step.command - step.command.value), "slope that is not finite"),
        (lambda step: step.pitch, "(?s)pitch.*in the motive"),
    ],
)
def test_a_motives_mistake_is_named(motive, cause):
    with pytest.raises((SettingError, AttributeError), match=cause):
        SelfSupervised(**SMALL, motives=motive).run()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("familiarity", "not a function"),
        ([loudness, loudness], "'loudness' is taken"),
        ([motives.novelty], "'novelty' is taken"),
        ({loudness: float("nan")}, "weight = nan"),
    ],
)
def test_bad_motives_are_refused_before_any_run(given, cause):
    with pytest.raises(SettingError, match=f"motives: .*{cause}"):
        SelfSupervised(motives=given)
