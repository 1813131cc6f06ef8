from functools import partial

import numpy as np
import pytest
import torch
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from torch import nn

from benchmarks.plain import plain
from infantlib._batched import backprop
from infantlib._batched.replay import Replay
from infantlib._batched.streams import Streams, generator
from infantlib.pacifier.baselines import PredictionReward, make_sac
from infantlib.pacifier.environment import PacifierEnv
from infantlib.pacifier.infant import AGES, EMBODIED, RELEASED, Factors, Infant
from infantlib.pacifier.life import last_pass
from infantlib.pacifier.protocol import Protocol
from infantlib.pacifier.sac import SAC, Policy, SoftActorCritic
from infantlib.running.chunks import Chunk
from infantlib.running.stable_baselines import unlogged

TWO_MONTHS = Infant(factors=AGES["2mo"], reading=EMBODIED, learner=SAC())


def linear_layers(module):
    return [layer for layer in module.modules() if isinstance(layer, nn.Linear)]


def flat(layers):
    """Weights and biases in the order of a row of batched weights."""
    return torch.cat([part.detach().flatten() for layer in layers for part in (layer.weight.T, layer.bias)])


def weights_of(model):
    actor = model.actor
    heads = [torch.cat([getattr(actor.mu, part), getattr(actor.log_std, part)]).detach() for part in ("weight", "bias")]
    return {
        "actor": torch.cat([flat(linear_layers(actor.latent_pi)), heads[0].T.flatten(), heads[1]])[None],
        "critics": torch.stack([flat(linear_layers(q)) for q in model.critic.q_networks]),
        "targets": torch.stack([flat(linear_layers(q)) for q in model.critic_target.q_networks]),
    }


@pytest.mark.parametrize("log_spread", [0.0, 2.0])  # the second is at the edge, where some rows are clipped
def test_updates_equal_stable_baselines(monkeypatch, log_spread):
    model = make_sac(PacifierEnv(infant=TWO_MONTHS), SAC(), seed=100)
    model.actor.log_std.bias.data += log_spread - model.actor.log_std.bias.data
    ours = SoftActorCritic(Chunk((TWO_MONTHS,) * 3, tuple("abc")), SAC())
    for name, weights in weights_of(model).items():
        getattr(ours, name).weights.unflatten(0, (3, -1))[1] = weights
    rng, draws = np.random.default_rng(100), []
    monkeypatch.setattr("torch.distributions.normal._standard_normal", lambda *_, **__: draws.pop(0))
    for _ in range(10):
        batch = [rng.uniform(-1, 1, (3, 1, width, 64)).astype(np.float32) for width in (5, 1, 1, 5)]
        noise = rng.normal(0, np.exp(-log_spread), (3, 1, 2, 64)).astype(np.float32)
        state, action, reward, next_state = (torch.tensor(part[1, 0].T) for part in batch)
        samples = ReplayBufferSamples(state, action, next_state, torch.zeros(64, 1), reward)
        monkeypatch.setattr(model.replay_buffer, "sample", lambda *_, samples=samples, **__: samples)
        draws.extend(torch.tensor(noise[1, 0, :, :, None]))
        model.train(1, 64)
        ours.update(*batch, noise)
    for name, weights in weights_of(model).items():
        torch.testing.assert_close(getattr(ours, name).weights.unflatten(0, (3, -1))[1], weights, rtol=0, atol=1e-5)
    assert ours.log_temperature[1].item() == pytest.approx(model.log_ent_coef.item(), abs=1e-5)
    assert ours.log_temperature[1].item() != 0


@pytest.mark.parametrize("reading", [EMBODIED, EMBODIED.replace(fatigue_on="pressure"), RELEASED])
def test_the_forward_model_and_the_reward_equal_the_chapters_plain_ones(reading):
    settings = SAC(replay=20, warm_up=5, batch=8, update_every=2, rate=0.01)
    factors = Factors(memory=2, prediction=3, novelty=0.5, fatigue=2)
    infant = Infant(factors=factors, reading=reading, protocol=Protocol.of(steps=15), learner=settings)
    expected = plain("self-exploration/reinforcement").PlainReward(infant, partial(generator, 100, "a"))
    ours = PredictionReward(PacifierEnv(infant=infant), settings, seed=100, identity="a")
    actions = np.random.default_rng(100).uniform(-1, 1, (90, 1)).astype(np.float32)
    rewards = []
    for environment in (ours, expected):
        environment.reset(seed=101)
        rewards.append([environment.step(action)[1] for action in actions])
    assert any(step["sound"] for step in expected.record)
    np.testing.assert_allclose(*rewards, rtol=0, atol=1e-5)


def test_the_chapters_learner_has_the_librarys_settings():
    settings = SAC(units=4, batch=8, update_every=2, warm_up=6, rate=0.01, smoothing=0.1, discount=0.5, replay=10)
    makers = (make_sac, plain("self-exploration/reinforcement").plain_learner)
    trained = [unlogged(make(PacifierEnv(), settings, 100)).learn(20).policy.state_dict() for make in makers]
    torch.testing.assert_close(*trained, rtol=0, atol=0)


def test_each_learner_solves_its_own_toy_task():
    """The best action is half the state for one learner, and minus half of it for the other."""
    learner = SoftActorCritic(Chunk((Infant(),) * 2, ("a", "b"), seed=100), SAC(rate=0.005, discount=0))
    rng, best = np.random.default_rng(100), np.float32([0.5, -0.5]).reshape(2, 1, 1, 1)
    for _ in range(600):
        state, action = rng.uniform(-1, 1, (2, 2, 1, 1, 64)).astype(np.float32)
        reward = -10 * (action - best * state) ** 2
        learner.update(state, action, reward, state, rng.standard_normal((2, 1, 2, 64), np.float32))
    assert abs(Policy(learner.actor(state), 0).action - best * state).mean(axis=3).max() < 0.05


def test_the_autograd_of_gpus_and_wide_networks_agrees_with_the_kernels(monkeypatch):
    chunk = Chunk((TWO_MONTHS.replace(protocol=Protocol.of(steps=30)),) * 2, ("a", "b"), seed=100)
    compiled = last_pass(chunk)
    monkeypatch.setattr(backprop, "KERNEL_LIMIT", 0)
    np.testing.assert_allclose(last_pass(chunk)["command"], compiled["command"], atol=1e-4)


def test_replay_holds_each_agents_own_latest_rows():
    replay = Replay(Streams(100, ["a", "b"], "replay"), capacity=5, width=1)
    rows = (np.arange(1, 17) * np.array([[1.0], [-1.0]]))[..., None]
    for start, stop in [(0, 3), (3, 7), (7, 16)]:
        replay.add(rows[:, start:stop])
        for drawn, own in zip(replay.sample(200), rows, strict=True):
            assert set(drawn.ravel().tolist()) == set(own[:stop][-5:].ravel().tolist())
