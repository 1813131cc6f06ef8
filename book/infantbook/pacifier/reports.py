"""Tables and phrases for the chapters on the two learners and on the audit."""

import math
from collections.abc import Mapping

import pandas as pd
import xarray as xr

from infantbook.claims import SIZE_FACTOR
from infantbook.pacifier import findings
from infantbook.pacifier.sweeps import MAIN_EFFECT
from infantbook.pacifier.tables import ROWS, published_cell, title
from infantbook.words import side
from infantlib.pacifier.effects import AGES, groups_in, in_age, interaction, order_effect, overall
from infantlib.pacifier.infant import Learner, Measured
from infantlib.pacifier.measures import COMPARISONS, measure
from infantlib.pacifier.protocol import ORDERS
from infantlib.statistics import Estimate


def _title(name: str, size: bool = False) -> str:
    return title(name, "size" if size else "", COMPARISONS[name].unit("model units"))


def beside_published(table: pd.DataFrame, learner: str, by: str = "age") -> pd.DataFrame:
    """Each comparison in each group, as the paper summarises it, beside the printed value where there is one."""
    lines = []
    for row in (row for row in ROWS if not row.sign or row.comparison not in findings.SIZES):
        for group in groups_in(table, by):
            ours = overall(table[table[by] == group], row.comparison, row.sign)
            line = {"Comparison": _title(row.comparison), "Infants": row.infants, by.capitalize(): group}
            line |= {"Ours": ours, "n": ours.n, "Published": math.nan, "Published n": math.nan}
            if group in AGES:
                printed = published_cell(row, learner, group)
                # One cell's sign is misprinted, so the sign is that of the sub-rows.
                sign = findings.printed(row.comparison, learner, group, signed=True)
                line |= {"Published": math.copysign(printed["mean"], sign), "Published n": printed["n"]}
            lines.append(line)
    return pd.DataFrame(lines)


def age_differences(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Two-month-olds minus newborns in every comparison, with a column for each table."""
    rows = {
        _title(name, name in findings.SIZES): {
            heading: interaction(table, name, size=name in findings.SIZES) for heading, table in tables.items()
        }
        for name in COMPARISONS
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Comparison")


def far_from_published(beside: pd.DataFrame) -> str:
    """A sentence on the rows of :func:`beside_published` whose size is not the paper's."""
    beside = beside.dropna(subset="Published")
    ratio = beside["Ours"].map(lambda ours: ours.value) / beside["Published"]
    far = beside[~ratio.between(1 / SIZE_FACTOR, SIZE_FACTOR)]
    names = "; ".join(f"{name.split(' (')[0]} ({age})" for name, age in zip(far["Comparison"], far["Age"], strict=True))
    near = f"Of these {len(beside)} means, {len(beside) - len(far)} are within a factor of two of the published one."
    return f"{near} The rest: {names}." if names else near


def one_change(crossed: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """From memory crossed with novelty: the paper's newborns, paired with older infants who differ in one or both."""
    older = {"Memory alone": (5, 0), "Novelty alone": (1, 1), "Both": (5, 1)}
    cell = pd.Series(list(zip(crossed["memory"], crossed["novelty"], strict=True)), crossed.index)
    return {name: crossed.assign(age=cell.map({(1, 0): "0mo", own: "2mo"}.get)) for name, own in older.items()}


def stronger_factor(crossed: pd.DataFrame) -> str:
    """Sentences on which comparisons memory alone changes more in a newborn, up or down, and which novelty alone."""
    leaders = {name: side(findings.novelty_over_memory(crossed, name), "Novelty", "Memory", "") for name in COMPARISONS}
    sentences = [
        f"{factor} makes the larger change, up or down, in {len(led)} of the {len(leaders)} comparisons: "
        f"{'; '.join(led)}."
        for factor in ("Memory", "Novelty")
        if (led := [title(name) for name, leader in leaders.items() if leader == factor])
    ]
    return " ".join(sentences) or "Neither factor clearly makes the larger change in any comparison."


def paired_change(changed: pd.DataFrame, original: pd.DataFrame) -> Estimate:
    """What a variant adds to each two-month-old's just-at-threshold difference. The tables hold the same infants."""
    gains = changed[MAIN_EFFECT].to_numpy() - original[MAIN_EFFECT].to_numpy()
    return in_age(original.assign(gain=gains), "gain", "2mo")


def learner_settings(learner: Learner) -> pd.DataFrame:
    fields = type(learner).model_fields
    rows = [(name, str(value), fields[name].description) for name, value in learner]
    return pd.DataFrame(rows, columns=["Setting", "Value", "Meaning"])


def by_order(table: pd.DataFrame) -> pd.DataFrame:
    """Two-month-olds' comparisons in each order, and the difference between the orders."""
    rows = {
        _title(name): {f"{first.capitalize()} first": findings.in_order(table, name, first) for first in ORDERS}
        | {"Difference": order_effect(table, name, "2mo")}
        for name in COMPARISONS
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Comparison")


def expected_sign(table: pd.DataFrame, learner: str) -> pd.DataFrame:
    """The rows that the paper averages over one sign only, averaged that way and over all two-month-olds."""
    rows = {}
    for row in (row for row in ROWS if row.comparison not in findings.SIZES):
        older = table[table["age"] == "2mo"]
        rows[_title(row.comparison)] = {
            "Published": published_cell(row, learner, "2mo")["mean"],
            "Ours, expected sign only": overall(older, row.comparison, row.sign),
            "Share kept": (older[row.comparison].dropna() > 0).mean(),
            "Ours, all infants": in_age(table, row.comparison, "2mo"),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Comparison")


def by_pass(passes: xr.Dataset, on: Measured | None = None) -> pd.DataFrame:
    """The measures of every pass, with its number in ``pass``."""
    tables = {int(number): measure(passes.sel(repetition=number, drop=True), on) for number in passes["repetition"]}
    return pd.concat(tables, names=["pass"]).reset_index(level=0).reset_index(drop=True)
