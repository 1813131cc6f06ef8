import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from infantlib._batched.backprop import CompiledNetwork, Network
from infantlib._batched.layers import MLP
from infantlib._batched.optimiser import Adam
from infantlib._batched.products import dots, product, transposed_product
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


@settings(max_examples=150, derandomize=True, deadline=None)
@given(*[st.integers(1, 9) | st.integers(1, 70)] * 3)
def test_the_compiled_products_equal_numpys_and_stay_in_their_bounds(rows, depth, width):
    random = np.random.default_rng(0)
    a, b = random.standard_normal((rows, depth), np.float32), random.standard_normal((depth, width), np.float32)
    for compute, *factors in [(product, a, b), (transposed_product, a.T.copy(), b), (dots, a, b.T.copy())]:
        framed = np.full((rows + 2, width), np.nan, np.float32)
        compute(framed[1:-1], *factors)
        np.testing.assert_allclose(framed[1:-1], a @ b, atol=1e-4)
        assert np.isnan(framed[[0, -1]]).all()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(widths=st.lists(st.integers(1, 40), min_size=2, max_size=4), copies=st.integers(1, 2), batch=st.integers(1, 40))
def test_a_compiled_network_equals_autograd(widths, copies, batch):
    mlp, random = MLP(*widths), np.random.default_rng(0)
    inputs, slope = random.normal(size=(3, 1, widths[0], batch)), random.normal(size=(3, copies, widths[-1], batch))
    found = []
    for kind in (CompiledNetwork, Network):
        network, gradients = kind(mlp, mlp.initial(Streams(0, "abc", "w"), copies=copies), 0, copies), []
        network.optimiser.step = gradients.append
        outputs = network(inputs)
        network.descend(slope)
        network(inputs)
        found.append([outputs, np.asarray(gradients[0]), network.slope_at_last_input(slope)])
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
