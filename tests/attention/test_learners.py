"""Each batched learner against a plain one-agent version, and each reward against its formula."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from benchmarks.plain import plain as plain_models
from infantbook.attention.plain_weights import copy_weights
from infantlib._batched.recurrent import Recurrent
from infantlib._batched.streams import Streams
from infantlib.attention.baselines import dqn
from infantlib.attention.behaviours import ANIMATE, Chasing
from infantlib.attention.controller import Controller, ControllerSettings
from infantlib.attention.environment import RoomEnv
from infantlib.attention.mind import Mind
from infantlib.attention.observer import PUBLISHED_OBSERVER, Observer
from infantlib.attention.room import FACING, Room
from infantlib.attention.signals import RND, Adversarial, DeltaProgress, Disagreement, GammaProgress, Random
from infantlib.attention.world import COMPASS, Heads, Stage
from infantlib.attention.world_model import ModelSettings, WorldModel
from infantlib.running.chunks import Chunk

CHAPTER = "social-attention/attention"


def plain_mlp(network, weights, agent):
    matrices = [matrix[agent].clone() for matrix in network.matrices(weights)]
    layers = [nn.Linear(*matrix.shape) for matrix in matrices[::2]]
    for layer, weight, bias in zip(layers, matrices[::2], matrices[1::2], strict=True):
        layer.weight.data, layer.bias.data = weight.T.contiguous(), bias[0]
    return nn.Sequential(layers[0], nn.ReLU(), layers[1])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 7) | st.just(70), min_size=1, max_size=4), *[st.integers(1, 40)] * 4)
def test_the_compiled_lstm_equals_the_padded_one(counts, inputs, hidden, head, outputs):
    network, counts = Recurrent(inputs, hidden, 1, 3, head, outputs), np.array(counts)
    weights = 3 * network.initial(Streams(0, ["a"], "w"), copies=len(counts))
    random = torch.Generator().manual_seed(0)
    sequences = torch.randn(counts.sum(), 4, inputs, generator=random)
    sequences *= torch.rand(sequences.shape, generator=random) < 0.1  # so that some inputs are always zero
    data = sequences, torch.randn(counts.sum(), 3, generator=random), counts
    torch.testing.assert_close(network(weights, *data), network.padded(weights, *data), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    "model",
    [
        ModelSettings(flag_weight=0.5),
        ModelSettings(architecture="joint", flag_weight=0.5),
        ModelSettings(hidden=5, pair_hidden=11, head=7, steps_in=2, steps_out=3, batch=5, output_scale=1),
    ],
)
def test_the_compiled_loss_and_update_equal_autograds(model, monkeypatch):
    rooms, names = [Room.mixture(each) for each in ANIMATE.values()][::2], list("abcd")
    experience = model.experience(4, 300, "cpu")
    headings = np.random.default_rng(0).choice(FACING[1:], (4, 20)).repeat(15, axis=1)  # one network is never used
    experience.add(Stage(rooms, 300, 0, names).show(headings))
    found = []
    for limit in (128, 0):
        monkeypatch.setattr("infantlib._batched.recurrent.KERNEL_LIMIT", limit)
        world = WorldModel([model] * 4, rooms[1:2] * 4, Streams(0, names, "w"), "cpu")
        assert world.network.compiles(world.weights) == bool(limit)
        for _ in range(3):
            world.learn(experience)
        found.append([world.loss(experience.windows(experience.latest(100))), world._optimiser._first])
    torch.testing.assert_close(*found, atol=2e-5, rtol=1e-3)


def test_weights_of_another_shape_are_refused():
    mind, _ = staring_mind(Adversarial())
    with pytest.raises(ValueError, match=r"weights have shape \(2,"):
        mind.model.loss(mind.experience.windows(mind.experience.latest(8)), mind.model.weights[:2])


def test_a_signal_can_ask_for_the_slope_of_the_loss():
    mind, _ = staring_mind(Adversarial())
    windows, weights = mind.experience.windows(mind.experience.latest(8)), mind.model.weights.clone().requires_grad_()
    loss = mind.model.loss(windows, weights)
    torch.testing.assert_close(loss, mind.model.loss(windows))
    assert torch.autograd.grad(loss.sum(), weights)[0].any(1).tolist() == [True, False, False, False]


@settings(max_examples=8, derandomize=True, deadline=None)
@given(counts=st.lists(st.integers(0, 7), min_size=1, max_size=4))
def test_a_deep_lstm_gives_the_same_one_network_at_a_time_as_padded(counts):
    network, counts = Recurrent(3, 5, 2, 2, 7, 4), np.array(counts)
    weights = (3 * network.initial(Streams(0, ["a"], "w"), copies=len(counts))).requires_grad_()
    random = torch.Generator().manual_seed(0)
    data = torch.randn(counts.sum(), 4, 3, generator=random), torch.randn(counts.sum(), 2, generator=random)
    results = [call(weights, *data, counts) for call in (network, network.padded)]
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(result.sin().sum(), weights)[0] for result in results))


def test_two_layers_equal_torchs_lstm_and_narrowed_units_stay_silent():
    network = Recurrent(3, 6, 2, 0, 5, 2)
    weights = network.initial(Streams(0, ["a"], "w"))
    network.narrow_(weights[0], 4)
    *layers, head, output, bias = (matrix[0] for matrix in network.matrices(weights))
    peer = nn.LSTM(3, 4, 2, batch_first=True)
    for number, (matrix, inputs) in enumerate(zip(layers, (3, 4), strict=True)):
        kept = matrix.view(-1, 4, 6)[..., :4].flatten(1)
        parts = {
            "bias_ih": kept[0],
            "bias_hh": 0 * kept[0],
            "weight_ih": kept[1 : 1 + inputs].T,
            "weight_hh": kept[-6:-2].T,
        }
        for name, value in parts.items():
            getattr(peer, f"{name}_l{number}").data = value.contiguous()
    sequences = torch.linspace(-2, 2, 30).view(2, 5, 3)
    ours = network(weights.requires_grad_(), sequences, torch.zeros(2, 0), np.array([2]))
    torch.testing.assert_close(ours, (peer(sequences)[0][:, -1] @ head[1:5] + head[0]).relu() @ output.T + bias)
    assert not torch.autograd.grad(ours.sum(), weights)[0][weights == 0].any()


@pytest.mark.parametrize("observer", [Observer(), PUBLISHED_OBSERVER])
def test_the_joint_model_has_as_many_weights(observer):
    room = observer.room
    joint = observer.model.replace(architecture="joint").network(room)
    assert joint.size == pytest.approx(4 * observer.model.network(room).size, rel=0.01)


@pytest.mark.parametrize(
    "name", ["reaching stochastic", "chasing deterministic", "peekaboo stochastic", "mimicry stochastic"]
)
def test_batched_gamma_progress_equals_the_plain_version(name):
    steps, rooms, identities = 520, [Room.mixture(Chasing()), Room.mixture(ANIMATE[name])], ("other", "me")
    chunk = Chunk(tuple(Observer(room=room, steps=steps) for room in rooms), identities, seed=5)
    mind, stage, heads = Mind(chunk), Stage(rooms, steps, 5, identities), Heads(rooms, steps, 5, identities)
    torch.manual_seed(0)
    plain = plain_models(CHAPTER).PlainGammaProgress(RoomEnv(rooms[1], steps, identity="me"))
    plain.reset(seed=5)
    copy_weights(plain, mind, observer=1)
    draws = Streams(5, ["me"], "world model")
    draws.uniform(4, mind.model.network.size)
    plain.recall = lambda: torch.from_numpy(draws.integers(9, plain.age, 48)[0])
    for step, action in enumerate(np.random.default_rng(0).choice([0, 0, 0, 1, 3, 5], steps), start=1):
        reward = plain.step(action)[1]
        heads.turn(np.array([2, action]))
        if step % 8 == 0:
            mind.experience.add(stage.show(heads.headings[:, step - 8 : step], heads.actions[:, step - 8 : step]))
            mind.appraise()
            for _ in range(mind.updates_due()):
                mind.learn()
    assert np.abs(plain.rewards).max() > 1e-2
    np.testing.assert_allclose(mind.raw_rewards[0, 1], plain.rewards, atol=1e-4)
    assert mind.rewards(mind.experience.latest(1))[1, 0] == pytest.approx(reward, abs=0.02)


def test_the_chapters_controller_has_the_librarys_settings():
    chapter, observer, learners = plain_models(CHAPTER), Observer(steps=480), []
    for make in (chapter.plain_controller, lambda env, seed: dqn(env, observer, seed)):
        torch.manual_seed(0)
        learners.append(make(chapter.PlainGammaProgress(RoomEnv(steps=480)), 1).learn(480))
    torch.testing.assert_close(*(each.policy.state_dict() for each in learners))
    assert len({(each.buffer_size, each.exploration_rate) for each in learners}) == 1


def test_the_batched_controller_equals_a_plain_dqn():
    rooms, chunk = [Observer().room] * 2, Chunk((Observer(),) * 2, ("other", "me"), seed=3)
    heads, greedy = Heads(rooms, 120, 3, chunk.identities), ControllerSettings(explore_steps=100, least_epsilon=0)
    ours = Controller([greedy] * 2, heads, np.zeros((2, 120, 50)), chunk.streams, "cpu")
    network = plain_mlp(ours.network, ours.weights, 1)
    target, optimiser = copy.deepcopy(network), torch.optim.Adam(network.parameters(), 3e-3)
    rewards, replaying = np.random.default_rng(0).normal(size=(2, 120)), Streams(3, ["me"], "controller replay")

    def state(t):
        return torch.tensor(np.array([COMPASS[heads.headings[1, s]] * (s >= 0) for s in (t - 2, t - 1, t)])).flatten()

    for _ in range(100):
        heads.turn(ours.choose())
    for _ in range(5):
        ours.learn(lambda steps: rewards[np.arange(2)[:, None, None], steps])
        loss = 0
        for t in replaying.integers(0, 92, 48)[0]:
            goal = sum(0.9**k * rewards[1, t + 1 + k] for k in range(8)) + 0.9**8 * target(state(t + 8)).max().item()
            loss = loss + (network(state(t))[heads.actions[1, t + 1]] - goal) ** 2 / 48
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        for slow, fast in zip(target.parameters(), network.parameters(), strict=True):
            slow.data = 0.95 * slow.data + 0.05 * fast.data
    torch.testing.assert_close(plain_mlp(ours.network, ours.weights, 1).state_dict(), network.state_dict())
    assert ours.choose()[1] == network(state(99)).argmax()


def staring_mind(signal):
    """It has stared at the static agent for 20 steps."""
    observer = Observer(signals=(signal,), steps=400)
    mind = Mind(Chunk((observer,), ("me",)))
    mind.experience.add(Stage([observer.room], 400, 0, ["me"]).show(np.full((1, 20), FACING[0])))
    return mind, mind.states[0]


def predict_always(model, weights, x, y):
    """Make a model predict the displacement (x, y), and certain visibility, whatever it reads."""
    weights.zero_()
    model.network.matrices(weights)[-1].view(-1, 3, 8)[:] = torch.tensor([x / 0.25, y / 0.25, 50])[:, None]


def reward(mind):
    mind.appraise()
    return mind.raw_rewards[0, 0, 19]


def test_adversarial_is_the_loss():
    mind, _ = staring_mind(Adversarial())
    predict_always(mind.model, mind.model.weights, 0.3, 0.4)
    assert reward(mind) == pytest.approx(0.5)


def test_gamma_progress_by_hand():
    mind, state = staring_mind(GammaProgress(gamma=0.75))
    predict_always(mind.model, state.old, 0.9, 0)
    predict_always(mind.model, mind.model.weights, 0.1, 0)
    state.signals[0].update(state)
    assert reward(mind) == pytest.approx(0.75 * 0.9 + 0.25 * 0.1 - 0.1)


@pytest.mark.parametrize(("delta", "expected"), [(1, 0.3 - 0.1), (2, 0.8 - 0.1)])
def test_delta_progress_by_hand(delta, expected):
    mind, state = staring_mind(DeltaProgress(delta=delta))
    for error in (0.9, 0.8, 0.3, 0.1):
        predict_always(mind.model, mind.model.weights, error, 0)
        state.signals[0].update(state)
    assert reward(mind) == pytest.approx(expected)


def test_disagreement_by_hand():
    mind, state = staring_mind(Disagreement())
    for model, x in zip([mind.model, *state.others], (0, 0.3, 0.6), strict=True):
        predict_always(model, model.weights, x, 0.2)
    assert reward(mind) == pytest.approx(4 * (0.3**2 + 0 + 0.3**2) / 3)  # four steps ahead


def test_rnd_equals_a_plain_version():
    mind, state = staring_mind(RND())
    fixed, trained = (plain_mlp(state.network, weights, 0) for weights in (state.fixed, state.trained))
    seen, draws = torch.from_numpy(mind.experience.observations[0]), copy.deepcopy(state.random)
    optimiser = torch.optim.Adam(trained.parameters(), 2e-3)
    for _ in range(3):
        state.signals[0].update(state)
        batch = seen[draws.integers(0, 20, 48)[0]]
        optimiser.zero_grad()
        nn.functional.mse_loss(trained(batch), fixed(batch).detach()).backward()
        optimiser.step()
    assert reward(mind) == pytest.approx((trained(seen[19]) - fixed(seen[19])).square().mean().item(), rel=1e-4)


def test_random_has_no_reward():
    mind, state = staring_mind(Random())
    predict_always(mind.model, mind.model.weights, 0.3, 0.4)  # an error, which a curious signal would reward
    windows = mind.experience.windows(mind.experience.latest(8))
    assert Adversarial().score(state, windows).min() > 0
    torch.testing.assert_close(Random().score(state, windows), torch.zeros(1, 8), rtol=0, atol=0)
