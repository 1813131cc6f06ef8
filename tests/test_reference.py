"""The reference pages cover what users get."""

import re
from pathlib import Path

import pytest

from infantlib.attention.measures import summary
from infantlib.attention.studies import Population
from infantlib.pacifier.studies import Reinforcement, SelfSupervised

BOOK = Path(__file__).parents[1] / "book"
TINY = {
    "Self-exploration": [SelfSupervised(infants=1, phase_steps=5), Reinforcement(infants=1, phase_steps=5, passes=1)],
    "Social attention": [Population(seeds=1, steps=800, signals="random", behaviours="mimicry deterministic")],
}


@pytest.mark.parametrize("paper", TINY)
def test_every_variable_and_column_is_explained_and_none_is_invented(paper):
    sections = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", (BOOK / "api/results.md").read_text(), re.M | re.S))
    rows = [
        line.split("|") for line in (sections["In all runs"] + sections[paper]).splitlines() if line.startswith("| `")
    ]
    explained = {name for row in rows for name in re.findall(r"`(\w+)`", row[1] + row[2] * ("_minus_" in row[1]))}
    for study in TINY[paper]:
        table = study.measures()
        names = {*study.run().variables, *table, *(summary(table) if isinstance(study, Population) else ())}
        assert {re.sub("_on_(command|pressure)$", "", name) for name in names} == explained
