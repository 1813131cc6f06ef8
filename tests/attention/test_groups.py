"""The groups chapter's test of whether one agent's past foretells another, run from its own cells."""

from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def chapter():
    names = {"np": np, "pd": pd}
    for cell in nbformat.read(Path(__file__).parents[2] / "book/beyond/groups.ipynb", 4).cells:
        if "method" in cell.metadata.get("tags", ()):
            exec(cell.source, names)
    return SimpleNamespace(**names)


def walks(random, count, steps=400):
    return random.normal(size=(count, steps, 2)).cumsum(1) / 10


def test_the_fourier_transform_gives_what_sliding_by_hand_gives(chapter):
    target, source = walks(np.random.default_rng(0), 2, steps=86)
    own, other = (np.array([x[t - 6 : t].ravel() for t in range(6, 86)]) for x in (target, source))
    own = np.column_stack([own, np.ones(80)])
    surprise = target[6:] - own @ np.linalg.pinv(own[:40]) @ target[6:46]
    hints = other[40:] @ np.linalg.pinv(other[:40]) @ surprise[:40]
    right, *wrong = (-np.square(surprise[40:] - np.roll(hints, k, 0)).sum() for k in (0, *range(6, 34)))
    found = chapter.evidence({"a": target, "b": source}, "a", ["b"])["b"]
    assert found == pytest.approx((right - np.mean(wrong)) / np.std(wrong))


def test_a_link_points_from_the_copied_to_the_copy_and_independent_tracks_give_unit_noise(chapter):
    random = np.random.default_rng(1)
    pairs = [dict(zip("ab", random.normal(size=(2, 400, 2)), strict=True)) for _ in range(200)]
    luck = [chapter.evidence(pair, "a", ["b"])["b"] for pair in pairs]
    assert (np.mean(luck), np.std(luck)) == pytest.approx((0, 1), abs=0.2)
    copied = {"a": pairs[0]["a"], "b": pairs[0]["b"] + np.roll(pairs[0]["a"], 2, 0)}
    assert chapter.evidence(copied, "b", ["a"])["a"] > 5 > abs(chapter.evidence(copied, "a", ["b"])["b"])
