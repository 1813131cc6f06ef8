"""The paper's conclusion: that memory, more than a wish for novelty, sets the ages apart."""

from functools import partial

import pandas as pd

from infantbook.claims import Claim, Finding, above, every, under
from infantbook.pacifier.claims.rules import (
    FROM_ONE_ROW,
    TWO_SIGNALS,
    in_both_learners,
    margin,
    on_both_signals,
    published_age_gap,
    unit_of,
)
from infantbook.pacifier.sweeps import MAIN_EFFECT, TEXTS, MemoryAndNovelty, ReinforcementMemory, TextMemory
from infantlib.pacifier.effects import interaction
from infantlib.statistics import Estimate

CHAPTER, FIGURE, UNIT = "self-exploration/audit", "memory-and-novelty", unit_of(MAIN_EFFECT)


def _added_by_memory(table: pd.DataFrame, novelty: float) -> Estimate:
    return interaction(table[table["novelty"] == novelty], MAIN_EFFECT, by="memory", groups=(1, 5))


def memory_makes_the_difference(learner: str, table: pd.DataFrame) -> Finding:
    published, negligible = published_age_gap(MAIN_EFFECT, learner), margin(MAIN_EFFECT, learner)
    return every(
        {
            f"what memory adds at novelty {novelty}": above(
                _added_by_memory(table, novelty), published=published, margin=negligible, unit=UNIT
            )
            for novelty in (0, 1)
        }
    )


_TEXT = "memory, with novelty held fixed, produces the age difference in just-at-threshold pressures."
_CRITERION = (
    "At novelty 0 and again at novelty 1, memory 5 gives a larger just-at-threshold A − N than memory 1, "
    "by about the published age difference." + FROM_ONE_ROW
)
S9_SSL = Claim(
    "S9-SSL",
    f"SSL, in the released program: {_TEXT}",
    where="II-E, IV",
    basis="released program",
    criterion=_CRITERION,
    chapter=CHAPTER,
    needs=(MemoryAndNovelty,),
    test=partial(memory_makes_the_difference, "SSL"),
    unit=UNIT,
    figure="what-memory-adds",
)


def in_each_text(table: pd.DataFrame) -> Finding:
    return under({name: memory_makes_the_difference("SSL", table[table["variant"] == name]) for name in TEXTS})


S9_TEXT = Claim(
    "S9-text",
    f"SSL, in the model that the text describes: {_TEXT}",
    where="II-E, IV",
    basis="our reconstruction",
    criterion=_CRITERION + " The reading closest to the text has its printed gain, and lets the wish for novelty reach "
    "the motor network through the mouth. The others have the program's gain, or no gradient there, or both.",
    chapter=CHAPTER,
    needs=(TextMemory,),
    test=in_each_text,
    unit=UNIT,
    figure="what-memory-adds",
)
S9_RL = Claim(
    "S9-RL",
    f"RL: {_TEXT}",
    where="II-E, IV",
    basis="our reconstruction",
    criterion=_CRITERION + TWO_SIGNALS,
    chapter=CHAPTER,
    needs=(ReinforcementMemory,),
    test=lambda rl: under(on_both_signals(partial(memory_makes_the_difference, "RL"), rl)),
    unit=UNIT,
    figure=FIGURE,
)


def only_ssl_needs_novelty(ssl: pd.DataFrame, rl: pd.DataFrame) -> Finding:
    added = interaction(ssl[ssl["memory"] == 5], MAIN_EFFECT, by="novelty", groups=(0, 1))
    in_ssl = above(added, margin=margin(MAIN_EFFECT, "SSL"), unit=UNIT)

    def test(table: pd.DataFrame) -> Finding:
        in_rl = above(_added_by_memory(table, novelty=0), margin=margin(MAIN_EFFECT, "RL"), unit=UNIT)
        return in_both_learners(
            {"what memory adds without novelty in RL": in_rl, "what novelty adds to memory in SSL": in_ssl}
        )

    return under(on_both_signals(test, rl))


S22 = Claim(
    "S22",
    "A preference for novelty is needed in SSL but not in RL.",
    where="IV",
    basis="our reconstruction",
    criterion="In SSL at memory 5, novelty adds to the just-at-threshold A − N. In RL, memory adds to it without "
    "novelty." + TWO_SIGNALS,
    chapter=CHAPTER,
    needs=(MemoryAndNovelty, ReinforcementMemory),
    test=only_ssl_needs_novelty,
    unit=UNIT,
    figure=FIGURE,
)

CLAIMS = (S9_SSL, S9_TEXT, S9_RL, S22)
