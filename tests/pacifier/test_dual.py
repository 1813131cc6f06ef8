"""Slopes that arrays carry, against PyTorch's autograd."""

import math
from functools import partial

import numpy as np
import pytest
import torch
from scipy.special import expit

from infantlib.pacifier import dual
from infantlib.pacifier.dual import Dual

IN_TORCH = {"expit": "sigmoid", "power": "pow"}
EXPRESSIONS = [
    "1 - (x - y) ** 2 + (2 - x) ** 3 / y - 2**x + (x - 0.3) ** 2 * 3 / (1 + y)",
    "abs(x - y) * -x + x**0.5 + (c - x) * (c + y) - (x - c) ** 2",
    "xp.where(x > y, x * x, 3 * y) + xp.where(x < 0.5, 1.0, y) + (x >= 0.4) * y",
    "xp.clip(x * y, 0.2, 0.5) + xp.clip(y, None, 0.5) + xp.maximum(x, x) + xp.minimum(y, y)",
    "xp.exp(-((x[:, None] - m) ** 2)).mean(axis=1) + xp.sum(y[:, None] + m, axis=-1) + (x[:, None] + m)[:, 1]",
    "sum((x - m[:, i]) ** 2 for i in range(3)) * xp.mean(m * y[:, None], axis=1)",
    "least((x[:, None] - m) ** 2, axis=1) + most(y[:, None] + 0 * m, axis=1) + (x * y).clip(max=0.3)",
    "std(x[:, None] * m + y[:, None] ** m, axis=1) + xp.clip(y, min=0.4) * x.shape[0]",
]


def assert_as_autograd(ours, theirs):
    x, y, c, *m = np.random.default_rng(100).uniform(0.1, 1, (6, 20))
    result = ours(Dual(x, {"x": 1.0}), Dual(y, {"y": 1.0}), c, np.transpose(m))
    inputs = {"x": torch.tensor(x, requires_grad=True), "y": torch.tensor(y, requires_grad=True)}
    expected = theirs(*inputs.values(), torch.tensor(c), torch.tensor(np.transpose(m)))
    expected.sum().backward()
    np.testing.assert_allclose(result.value, expected.detach(), rtol=1e-12)
    for name, tensor in inputs.items():
        np.testing.assert_allclose(result.slopes[name], tensor.grad, rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("function", dual._CHAIN_RULES, ids=lambda function: function.__name__)
def test_every_rule_equals_autograd(function):
    def applying(each):
        return lambda x, y, *_: each(*[x * y, y][: function.nin])

    in_torch = getattr(torch, IN_TORCH.get(function.__name__, function.__name__))
    assert_as_autograd(applying(function), applying(in_torch))


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions_equal_autograd(expression):
    libraries = (
        {"xp": np, "least": np.min, "most": np.max, "std": np.std},
        {"xp": torch, "least": torch.amin, "most": torch.amax, "std": partial(torch.std, correction=0)},
    )
    assert_as_autograd(*(eval(f"lambda x, y, c, m: {expression}", names) for names in libraries))


@pytest.mark.filterwarnings("error")
def test_silence_has_no_slope_even_under_a_square_root():
    sound = Dual(np.array([0, 0.25]), {"command": np.array([0.0, 1.0])})
    for root in (np.sqrt(sound), sound**0.5):
        assert root.slopes["command"].tolist() == [0, 1]


def test_adding_in_place_changes_no_array():
    x, total = Dual(np.ones(2), {"x": 1.0}), np.zeros(2)
    y = x
    y -= 1
    y *= 3
    total += expit(y)
    assert (x.value.tolist(), total.value.tolist(), total.slopes["x"].tolist()) == ([1, 1], [0.5, 0.5], [0.75, 0.75])


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (np.arctan, "through arctan.*x.value.*tanh"),
        (np.median, "through median"),
        (np.asarray, "plain array"),
        (lambda x: np.add(x, 1, out=np.zeros(2)), "this use of add"),
        (lambda x: x.mean(), "share nothing"),
        (lambda x: np.sum(x, axis=-1), "share nothing"),
        (bool, "np.where"),
        (math.exp, "np.exp"),
        (lambda x: x - x[:, None], "Add an axis"),
        (lambda x: np.where(np.ones((2, 2), bool), x, 0), "Add an axis"),
        (lambda x: x[-1], r"memory\[:, -1\]"),
        (lambda x: x[::-1], "share nothing"),
    ],
)
def test_a_slope_is_never_lost_in_silence(mistake, advice):
    with pytest.raises((TypeError, ValueError, IndexError), match=advice):
        mistake(Dual(np.ones(2), {"x": 1.0}))
