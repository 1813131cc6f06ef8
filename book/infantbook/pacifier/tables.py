"""Tables I and II in the paper's layout, and the tests across infants as a reader sees them."""

import math
import re
from collections.abc import Mapping
from itertools import product
from typing import Any, Literal, NamedTuple

import pandas as pd

from infantbook.claims import FEWEST_UNITS, SIZE_FACTOR
from infantbook.published import published
from infantbook.words import escape_markdown
from infantlib.pacifier.effects import AGES, groups_in
from infantlib.pacifier.measures import COMPARISONS
from infantlib.statistics import CONFIDENCE, number
from infantlib.style import label

Table = Literal["I", "II"]


class Row(NamedTuple):
    """A row of one of the paper's tables: a comparison, over the infants whose difference has ``sign`` (0 for all)."""

    table: Table
    comparison: str
    sign: int
    infants: str
    printed_as: tuple[str, str]
    """Its comparison and subset in the file of published values."""


ROWS = (
    Row("I", "e1_minus_b1", 0, "all", ("E1-B1", "all")),
    Row("I", "e1_minus_b1", 1, "E1 > B1", ("E1-B1", "E1>B1")),
    Row("I", "e1_minus_b1", -1, "E1 < B1", ("E1-B1", "E1<B1")),
    Row("I", "n_minus_a", 0, "all", ("N-A", "all")),
    Row("I", "n_minus_a", 1, "A < N", ("N-A", "A<N")),
    Row("I", "n_minus_a", -1, "A > N", ("N-A", "A>N")),
    Row("I", "post_minus_pre", 1, "post > pre", ("post-pre extinction", "post>pre")),
    Row("II", "high_e1_minus_b1", 1, "E1 > B1", ("high-amplitude count E1-B1", "E1>B1")),
    Row("II", "just_at_threshold_a_minus_n", 1, "A > N", ("just-at-threshold count A-N", "A>N")),
    Row("II", "amplitude_n_minus_a", 1, "A < N", ("amplitude above threshold N-A", "A<N")),
)
FINDINGS = tuple(row.comparison for row in ROWS if row.table == "II")
"""Rochat and Striano's three comparisons. Each was positive in two-month-olds."""


def cell(tests: pd.DataFrame, row: Row) -> dict[str, float]:
    """One group's ``mean``, ``sd``, ``n`` and number ``significant``, from its per-infant tests."""
    own = tests[(tests["comparison"] == row.comparison) & tests["difference"].notna()]
    if row.sign:
        own = own[row.sign * own["difference"] > 0]
    values = own["difference"]
    return {"mean": values.mean(), "sd": values.std(), "n": len(own), "significant": int(own["significant"].sum())}


def published_cell(row: Row, learner: str, age: str) -> dict[Any, float]:
    """The same four numbers as the paper prints them."""
    cells = published("pacifier").set_index(["comparison", "subset", "model", "age"])
    return cells[["mean", "sd", "n", "significant"]].to_dict("index")[(*row.printed_as, learner, age)]


def _printed(numbers: Mapping[str, float], spec: str = "") -> str:
    if not numbers["n"]:
        return "no infants"
    spread = f"\xa0±\xa0{number(numbers['sd'], spec)}" if numbers["n"] > 1 else ""
    return f"{number(numbers['mean'], spec)}{spread}, n\xa0=\xa0{numbers['n']}\xa0(*{numbers['significant']})"


def beside_published(tests: Mapping[str, pd.DataFrame], table: Table, by: str = "age") -> pd.DataFrame:
    """One of the paper's tables for every group, beside its cell where it has one. ``tests`` has "SSL" or "RL"."""
    groups, lines = groups_in(pd.concat(tests), by), []
    for row in (row for row in ROWS if row.table == table):
        for learner, own in tests.items():
            line = {"Comparison": title(row.comparison), "Infants": _whole(row.infants), "Learner": learner}
            for group in groups:
                line[f"{group}, ours"] = _printed(cell(own[own[by] == group], row))
                if group in AGES:
                    line[f"{group}, published"] = _printed(published_cell(row, learner, group), "g")
            lines.append(line)
    return pd.DataFrame(lines)


def against_published(tests: pd.DataFrame, learner: str) -> pd.DataFrame:
    """For each cell of both tables: the two means, and whether they have the same sign and about the same size."""
    lines = []
    for row, age in product(ROWS, AGES):
        theirs = published_cell(row, learner, age)["mean"]
        if not row.sign:  # the sub-rows' sign, since one such cell is misprinted
            parts = (published_cell(part, learner, age) for part in ROWS if part[:2] == row[:2] and part.sign)
            theirs = math.copysign(theirs, sum(part["n"] * part["mean"] for part in parts))
        ours = cell(tests[tests["age"] == age], row)["mean"]
        name = title(row.comparison, age, row.infants)
        lines.append((name, ours, theirs, 1 / SIZE_FACTOR <= ours / theirs <= SIZE_FACTOR))
    return pd.DataFrame(lines, columns=["cell", "ours", "published", "same_size"])


def by_group(tests: pd.DataFrame, table: Table, unit: str, counted: str = "steps", by: str = "age") -> pd.DataFrame:
    """One of the paper's tables for any groups, with a column each and nothing published."""
    return pd.DataFrame(
        {"Comparison": title(row.comparison, COMPARISONS[row.comparison].unit(unit, counted))}
        | {"Infants": _whole(row.infants)}
        | {f"{by.capitalize()} {group}": _printed(cell(own, row)) for group, own in tests.groupby(by)}
        for row in ROWS
        if row.table == table
    )


def _whole(text: str) -> str:
    """Text whose "E1 − B1" or "180 s" a narrow column cannot break."""
    return re.sub(r" ([−<>]) ", "\xa0\\1\xa0", text).replace("0 s", "0\xa0s")


def title(name: str, *notes: str) -> str:
    """A comparison's name for a reader, such as "Activity, N − A (size, psi)"."""
    given = ", ".join(filter(None, notes))
    return _whole(COMPARISONS[name].title + (f" ({given})" if given else ""))


def _titles(effects: pd.DataFrame, unit: str = "", counted: str = "steps") -> list[str]:
    return [
        title(name, "size" if size else "", unit and COMPARISONS[name].unit(unit, counted))
        for name, size in zip(effects["comparison"], effects["size"], strict=True)
    ]


def _pairs(effects: pd.DataFrame) -> dict[str, list[str]]:
    """A column that names each row's groups, if there are more than two."""
    named = [f"{first}, {second}" for first, second in effects["pair"]]
    return {"Groups": named} if len(set(named)) > 1 else {}


def estimates(effects: pd.DataFrame, unit: str, counted: str = "steps") -> pd.DataFrame:
    """The estimates of :func:`infantlib.pacifier.effects.across_infants`."""
    names = [label(group) if group in AGES else f"Group {group}" for group in effects["pair"].iloc[0]]
    first, second = ("First group", "Second group") if _pairs(effects) else names
    return pd.DataFrame(
        {
            **_pairs(effects),
            "Comparison": _titles(effects, unit, counted),
            first: effects["first_group"],
            second: effects["second_group"],
            "Second minus first": effects["interaction"],
        }
    )


def in_words(effects: pd.DataFrame) -> str:
    """Which comparisons differ between each pair of groups, by both the corrected p-value and the interval."""
    return "\n\n".join(_pair_in_words(own) for _, own in effects.groupby("pair", sort=False))


def _pair_in_words(effects: pd.DataFrame) -> str:
    first, second = (
        label(group).lower() if group in AGES else f"group {escape_markdown(group)}"
        for group in effects["pair"].iloc[0]
    )
    if not any(gap.n >= FEWEST_UNITS for gap in effects["interaction"]):
        return f"For {second} and {first}, no comparison has {FEWEST_UNITS} infants in each, so nothing is concluded."
    sides: dict[str, list[str]] = {"higher": [], "lower": []}
    for name, gap, p in zip(_titles(effects), effects["interaction"], effects["p"], strict=True):
        if p < 1 - CONFIDENCE and gap.n >= FEWEST_UNITS and gap.low * gap.high > 0:
            sides["higher" if gap.value > 0 else "lower"].append(name)
    count = sum(map(len, sides.values()))
    opening = f"After correction, {count or 'none'} of the {len(effects)} tests {'tell' if count > 1 else 'tells'}"
    parts = [f"\n- **{side.capitalize()} in {second}.** {'. '.join(names)}." for side, names in sides.items() if names]
    return f"{opening} {second} from {first}.\n{''.join(parts)}"


def significance(effects: pd.DataFrame, by: str = "age") -> pd.DataFrame:
    """Its effect sizes and corrected p-values."""

    def shown(column: str) -> list[str]:
        return ["<\xa00.001" if p < 0.001 else number(p, ".3f") for p in effects[column]]

    return pd.DataFrame(
        {
            **_pairs(effects),
            "Comparison": _titles(effects),
            "Hedges’ g": effects["hedges_g"],
            "Partial η²": [number(value, ".2f") for value in effects["eta_squared"]],
            "F": [number(value, ",.1f") for value in effects["F"]],
            f"p, {by}": shown("p"),
            "p, order": shown("p_order"),
            f"p, {by} × order": shown("p_group_by_order"),
        }
    )
