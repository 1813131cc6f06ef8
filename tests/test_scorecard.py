"""Verdicts, and the sentences that report them, follow the data."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

from infantbook.claims import Claim, Derived, above
from infantbook.pages import cards
from infantbook.parameters import Parameters
from infantbook.scorecard import evidence, judge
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


def claim(id, published, need=Effect):
    def test(measures):
        return above(mean(measures.effect), published=published)

    return Claim(
        id, "There is an effect.", "Fig. 1", "our reconstruction", "Above 0.", "a/b", (need,), test, "points", "fig-1"
    )


SIZED, UNSIZED = claim("X1", 1.0), claim("X2", None)


@pytest.mark.parametrize(
    ("values", "verdict", "sentence"),
    [
        ({}, "holds", "2 hold"),
        ({"size": 5}, "direction only", "1 holds and 1 holds in direction only"),
        ({"size": 0}, "inconclusive", "2 are inconclusive"),
        ({"size": -1}, "fails", "2 fail"),
        ({"infants": 3}, "inconclusive", "2 are inconclusive"),
        ({"scale": "quick"}, "holds", "2 hold"),
        ({"scale": "quick", "size": -1}, "fails", "2 fail"),
    ],
)
def test_the_table_the_cards_and_the_headline_follow_the_effect(values, verdict, sentence):
    parameters = Parameters(values)
    verdicts = judge(SIZED, UNSIZED, **evidence([SIZED], parameters))
    row = verdicts.table(parameters).iloc[0]
    assert (row.verdict, row.published, row.ours) == (verdict, 1, pytest.approx(values.get("size", 1)))
    assert row.low < row.ours < row.high
    assert f">{verdict}<" in cards.cards(verdicts.of(["X1"]))
    assert f">{verdict}<" in cards.overview(verdicts.of([SIZED]))
    assert verdicts.tally() == sentence


def test_the_table_says_what_made_each_verdict():
    parameters = Parameters({"scale": "quick", "seed": 4, "effect": {"size": 1.5}, "scheduler": "tcp://127.0.0.1:1"})
    row = judge(SIZED, **evidence([SIZED], parameters)).table(parameters).iloc[0]
    assert (row.scale, row.seed, row.changed, row.unit) == ("quick", 4, "effect.size = 1.5", "points")


def test_a_claim_is_judged_on_the_table_that_it_is_given_and_on_no_other():
    table = Effect().measures()
    assert judge(SIZED, effect=table)["X1"].verdict == "holds"
    assert judge(SIZED, effect=-table)["X1"].verdict == "fails"
    with pytest.raises(TypeError, match="Add effect="):
        judge(SIZED, other=table)
    with pytest.raises(ValueError, match="Did you mean 'S1"):
        judge("S1x")


def test_a_study_is_measured_once_and_nothing_that_reads_it_can_alter_it(monkeypatch):
    def turned_round(table):
        table["effect"] *= -1
        return table

    monkeypatch.setattr(Effect, "calls", [])
    claims = [claim("X0", None, Derived("opposite", Effect, turned_round)), SIZED]
    assert judge(*claims, **evidence(claims, Parameters({}))).tally() == "1 holds and 1 fails"
    assert len(Effect.calls) == 1
