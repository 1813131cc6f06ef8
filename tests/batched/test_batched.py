import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from infantlib._batched.layers import MLP
from infantlib._batched.optimiser import Adam
from infantlib._batched.streams import Streams


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 3000), min_size=1, max_size=6))
def test_an_agents_draws_ignore_the_batch(counts):
    alone, together = Streams(3, ["b"], "noise"), Streams(3, ["a", "c", "b"], "noise")
    for count in counts:
        assert np.array_equal(alone.uniform(count)[0], together.uniform(count)[2])
        assert np.array_equal(alone.normal(count, 2)[0], together.normal(count, 2)[2])


def test_seed_agent_and_purpose_each_change_the_stream():
    keys = [(0, ["a"], "x"), (1, ["a"], "x"), (0, ["b"], "x"), (0, ["a"], "y")]
    assert len({Streams(*key).uniform().item() for key in keys}) == 4


def test_integers_cover_their_range():
    assert set(Streams(0, ["a"], "x").integers(2, 5, 200).ravel()) == {2, 3, 4}


def test_mlp_matches_torch_layers():
    network = MLP(3, 5, 2)
    weights = network.initial(Streams(0, ["a", "b"], "weights"))
    inputs = torch.linspace(-2, 2, 24).view(2, 4, 3)
    w1, b1, w2, b2 = (matrix[1] for matrix in network.matrices(weights))
    plain = torch.nn.functional.linear(torch.nn.functional.linear(inputs[1], w1.T, b1[0]).relu(), w2.T, b2[0])
    torch.testing.assert_close(network(weights, inputs)[1], plain)


@pytest.mark.parametrize("gpu_path", [False, True])
def test_adam_matches_torch_with_a_rate_for_each_agent(gpu_path, monkeypatch):
    if gpu_path:
        monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    random = torch.Generator().manual_seed(0)
    weights, rates = torch.randn(2, 50, generator=random), [0.01, 0.003]
    rows = [row.clone().requires_grad_() for row in weights]
    ours = Adam(weights, rates)
    peer = torch.optim.Adam([{"params": [row], "lr": rate} for row, rate in zip(rows, rates, strict=True)])
    for _ in range(30):
        gradient = torch.randn(2, 50, generator=random)
        ours.step(gradient)
        for row, part in zip(rows, gradient, strict=True):
            row.grad = part
        peer.step()
    torch.testing.assert_close(weights, torch.stack(rows).detach())
