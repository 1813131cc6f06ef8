"""Recordings by group, as tables and figures. Nothing here judges an individual."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from infantbook.claims import FEWEST_UNITS
from infantbook.pacifier import tables
from infantbook.words import escape_markdown
from infantlib.pacifier.effects import in_age
from infantlib.pacifier.measures import COMPARISONS
from infantlib.recordings.files import listed, plain
from infantlib.recordings.gaps import gaps
from infantlib.recordings.pressure import EVERYONE
from infantlib.settings import SettingError
from infantlib.statistics import difference, mean
from infantlib.style import WIDTH, Chart, label, palette, subplots

GAZE_MEASURES = {
    "animate_share": "Animate share",
    "chance_share": "Animate share by chance",
    "above_chance": "Animate share − chance",
    "differential": "Attention differential",
    "chance_differential": "Attention differential by chance",
}


def _grouped(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(group=table["group"].astype(str) if "group" in table else EVERYONE)


def two_groups(table: pd.DataFrame, chosen: Sequence[str] = ()) -> tuple[str, ...]:
    """The groups to compare: those ``chosen``, or else the first two in alphabetical order. Empty if there is one."""
    groups = {plain(name): name for name in sorted(_grouped(table)["group"].unique())}
    if not chosen:
        return tuple(groups.values())[:2] if len(groups) > 1 else ()
    if len(chosen) != 2 or len(set(map(plain, chosen)) & set(groups)) != 2:
        raise SettingError(f"compare = {list(chosen)}. Allowed: two of {listed(groups.values())}.")
    return tuple(groups[plain(name)] for name in chosen)


def coverage(recording: pd.DataFrame) -> pd.DataFrame:
    """For each person: how many samples there are, how many have no value, and the gaps."""
    person, column = ("infant", "pressure") if "pressure" in recording else ("participant", "aoi")
    empty = recording[column].isna().groupby(recording[person], observed=True)
    missing = gaps(recording).groupby(person)["seconds"].agg(["size", "sum", "max"])
    missing = missing.reindex(empty.size().index, fill_value=0)
    return pd.DataFrame(
        {
            "Samples": empty.size(),
            "Without a value": empty.sum(),
            "Gaps": missing["size"],
            "In gaps (s)": missing["sum"],
            "Longest gap (s)": missing["max"],
        }
    ).rename_axis(person.capitalize())


def pressure_by_group(measures: pd.DataFrame) -> pd.DataFrame:
    """Each comparison's mean in each group."""
    unit, counted = measures[["unit", "counted"]].iloc[0]
    groups = sorted(measures["group"].unique())
    return pd.DataFrame(
        {"Comparison": tables.title(name, comparison.unit(unit, counted))}
        | {f"Group {group}": in_age(measures, name, group, by="group") for group in groups}
        for name, comparison in COMPARISONS.items()
    )


def gaze_by_group(measures: pd.DataFrame, pair: Sequence[str] = ()) -> pd.DataFrame:
    """Each gaze measure's mean in each group, and the second of ``pair`` minus the first. Indexed by measure."""
    table = _grouped(measures).assign(above_chance=measures["animate_share"] - measures["chance_share"])
    groups = {str(name): rows.dropna(subset="animate_share") for name, rows in table.groupby("group")}
    rows = {}
    for name, title in GAZE_MEASURES.items():
        rows[name] = {"Measure": title} | {f"Group {group}": mean(own[name]) for group, own in groups.items()}
        if pair:
            rows[name]["Second minus first"] = difference(groups[pair[1]][name], groups[pair[0]][name])
    return pd.DataFrame.from_dict(rows, orient="index")


def gaze_in_words(measures: pd.DataFrame, pair: Sequence[str] = ()) -> str:
    """The animate share against chance in each group, and the difference between two groups, as Markdown."""
    row = gaze_by_group(measures, pair).loc["above_chance"].drop("Measure").to_dict()
    gap = row.pop("Second minus first", None)
    each = "; ".join(
        f"{estimate} in {escape_markdown(str(name).replace('G', 'g', 1))}" for name, estimate in row.items()
    )
    said = f"The animate share minus its chance level is {each if 'group' in measures else row.popitem()[1]}."
    if gap is None:
        return said
    if gap.n < FEWEST_UNITS:
        return f"{said} A group has fewer than {FEWEST_UNITS} participants, so nothing is concluded."
    first, second = map(escape_markdown, pair)
    side = "higher" if gap.low > 0 else "lower" if gap.high < 0 else "not clearly different"
    return f"{said} Compared with group {first}, it is {side} in group {second}: {gap}."


def usual_window(recording: pd.DataFrame) -> float:
    """About a tenth of the usual trial, in seconds."""
    time = recording.groupby(["participant", "trial"], observed=True)["time"]
    return float(f"{(time.last() - time.first()).median() / 10:.1g}") or 1.0


def _means(table: pd.DataFrame, key: str, column: str) -> pd.DataFrame:
    """For each group and ``key``, the mean across participants. A participant's trials are averaged first."""
    own = _grouped(table).groupby(["group", key, "participant"], sort=False, observed=True)[column].mean()
    means = own.groupby(["group", key], sort=False).apply(lambda values: mean(values.dropna()))
    return pd.DataFrame([vars(each) for each in means], index=means.index).reset_index().assign(measure=column)


def gaze_chart(shares: pd.DataFrame, windows: pd.DataFrame) -> Chart:
    """Each group's share of gaze on each area, and its attention differential through a trial."""
    on_areas, over_time = _means(shares, "area", "share"), _means(windows, "window", "differential")
    chance = _means(windows, "window", "chance_differential")
    colours, areas = palette(sorted(on_areas["group"].unique())), list(shares["area"].unique())
    figure, (left, right) = subplots(1, 2, figsize=(WIDTH, 3.6))
    width, lines = 0.8 / len(colours), []
    for place, (group, colour) in enumerate(colours.items()):
        bars, line, level = (table[table["group"] == group] for table in (on_areas, over_time, chance))
        errors = (bars["high"] - bars["value"]).to_numpy()
        centres = np.arange(len(areas)) - 0.4 + width * (place + 0.5)
        left.bar(centres, bars["value"], width, yerr=errors, color=colour, alpha=0.6)
        line, level = line.sort_values("window"), level.sort_values("window")
        lines += right.plot(line["window"], line["value"], ".-", color=colour)
        right.fill_between(line["window"], line["low"], line["high"], color=colour, alpha=0.18, linewidth=0)
        right.plot(level["window"], level["value"], ":", color=colour)
    left.set_xticks(range(len(areas)), map(label, areas), rotation=30, ha="right")
    left.set(ylabel="Share of tracked samples", ylim=(0, 1))
    right.set(xlabel="Start of window (s into the trial)", ylabel="Attention differential (share)", ylim=(-1, 1))
    figure.legend(lines, map(label, colours), loc="outside lower center", ncols=min(4, len(colours)))
    data = pd.concat([on_areas, over_time, chance]).rename(columns={"n": "participants"})
    return Chart(figure, data[["group", "measure", "area", "window", "value", "low", "high", "participants"]])
