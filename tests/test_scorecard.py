"""Verdicts, and the sentences that report them, follow the data."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

from infantbook.claims import Claim, above
from infantbook.pages import tables
from infantbook.parameters import Parameters
from infantbook.scorecard import Scorecard
from infantlib.settings import setting
from infantlib.statistics import mean
from infantlib.study import Study


class Effect(Study):
    name = "effect"
    calls: ClassVar[list] = []
    size: float = setting(1.0, "The true effect.")
    infants: int = setting(20, "Infants.")

    def measures(self):
        self.calls.append(self)
        return pd.DataFrame({"effect": self.size + np.linspace(-0.3, 0.3, self.infants)})


def claim(id, published):
    def test(measures):
        return above(mean(measures.effect), published=published)

    return Claim(id, "There is an effect.", "Fig. 1", "our reconstruction", "Above 0.", "a/b", (Effect,), test)


SIZED, UNSIZED = claim("X1", 1.0), claim("X2", None)


@pytest.mark.parametrize(
    ("values", "verdict", "sentence"),
    [
        ({}, "holds", "2 hold"),
        ({"size": 5}, "direction only", "1 holds and 1 holds in direction only"),
        ({"size": 0}, "inconclusive", "2 are inconclusive"),
        ({"size": -1}, "fails", "2 fail"),
        ({"infants": 3}, "inconclusive", "2 are inconclusive"),
        ({"scale": "quick"}, "inconclusive", "2 are inconclusive"),
        ({"scale": "quick", "size": -1}, "inconclusive", "2 are inconclusive"),
    ],
)
def test_the_table_the_cards_and_the_headline_follow_the_effect(values, verdict, sentence):
    scorecard = Scorecard(Parameters(values))
    row, finding = scorecard.table([SIZED]).iloc[0], scorecard.finding(SIZED)
    assert (row.verdict, row.published, row.ours) == (verdict, 1, pytest.approx(values.get("size", 1)))
    assert row.low < row.ours < row.high
    assert f">{verdict}<" in tables.verdict(SIZED, finding)
    assert f">{verdict}<" in tables.overview({SIZED: finding}, "")
    assert scorecard.headline({"Paper": [SIZED, UNSIZED]}) == f"**Paper.** Of 2 claims, {sentence}."


def test_a_study_is_measured_once_and_no_caller_can_alter_it(monkeypatch):
    monkeypatch.setattr(Effect, "calls", [])
    scorecard = Scorecard(Parameters({}))
    borrowed = scorecard.measures(Effect)
    borrowed["effect"] = -1.0
    assert list(scorecard.table([SIZED, UNSIZED]).verdict) == ["holds", "holds"]
    assert len(Effect.calls) == 1
