"""Files as people save them, and files that must be refused."""

import io

import numpy as np
import pandas as pd
import pytest

import infantlib
from infantlib.recordings import files
from infantlib.recordings.files import RecordingError
from infantlib.recordings.gaps import gaps

CLEAN = """infant,phase,time,pressure
Zoë,baseline,0.0,0.05
Zoë,baseline,0.1,-0.01
Zoë,analog,0.2,
Zoë,non-analog,0.3,1.125
007,baseline,0.0,0.25
007,analog,0.1,0.5
"""
EXPECTED = {
    "infant": ["Zoë"] * 4 + ["007"] * 2,
    "phase": ["baseline", "baseline", "analog", "non-analog", "baseline", "analog"],
    "time": [0, 0.1, 0.2, 0.3, 0, 0.1],
    "pressure": pytest.approx([0.05, -0.01, np.nan, 1.125, 0.25, 0.5], nan_ok=True),
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, *ROWS = CLEAN.splitlines(keepends=True)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", 4)  # so that every file has several blocks

    def read(content, name="lab.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return infantlib.read_pressure(tmp_path / name, **{"unit": "psi", **options})

    return read


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
    return content.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "quoted decimal commas": "".join('"' + '","'.join(row.split(";")) + '"\n' for row in EUROPEAN.splitlines()),
    "tabs": CLEAN.replace(",", "\t"),
    "title": 'Study 2, "pilot"\n\nPressure\nexported;1.5\n' + CLEAN,
    "empty rows": CLEAN.replace("007,b", "\n,,,\n  \n# second infant\n007,b") + "\n\n",
    "letter case": CLEAN.replace(HEADER, HEADER.upper()).replace("baseline", "BaseLine").replace("Zoë,a", "ZOË,a"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "line ends": CLEAN.replace("\n", "\r\n"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": HEADER + "".join(ROWS).replace("\n", ",\n"),
    "units in the header": CLEAN.replace("time,pressure", "Time (s),Pressure_psi"),
    "a space in a unit": CLEAN.replace("time,pressure", "Time (sec),Pressure (P S I)"),
    "true minus and NA": CLEAN.replace("-0.01", "−0.01").replace("0.2,", "0.2,n/a"),
    "interleaved": HEADER + "".join(ROWS[i] for i in (0, 4, 1, 5, 2, 3)),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, content):
    assert read(content).to_dict("list") == EXPECTED


def test_workbooks(read):
    table = pd.read_csv(io.StringIO(CLEAN), dtype={"infant": str})
    assert read(workbook(notes=pd.DataFrame({"a": [1]}), data=table), "LAB.XLSX").to_dict("list") == EXPECTED
    assert read(workbook(data=table), "lab.xlsx", decimal=",").to_dict("list") == EXPECTED
    both = workbook(one=table[:2], two=table)
    assert read(both, "lab.xlsx", sheet="Two").to_dict("list") == EXPECTED
    with pytest.raises(RecordingError, match="'one', 'two' all have these columns"):
        read(both, "lab.xlsx")
    with pytest.raises(RecordingError, match="row 5: 'x' in column 'time'"):
        read(workbook(data=table.astype(object).replace({0.1: "x"})), "lab.xlsx")


def test_the_users_own_names(read):
    theirs = CLEAN.replace(HEADER, "Kind,Block,t,Druck\n").replace("baseline", "still") + "007,Pause,0.2,0\n"
    names = {"infant": "kind", "phase": "Block", "time": "t", "pressure": "Druck"}
    found = read(theirs.encode("cp1252"), **names, phases={"Still": "baseline", "pause": None}, encoding="cp1252")
    assert found.to_dict("list") == EXPECTED


REFUSED = {
    "row 1: no column is called 'phase'. Found: 'infant', 'stage'": CLEAN.replace("phase", "stage"),
    "row 6: 'high' in column 'pressure' is not a number": CLEAN.replace("0.25", "high"),
    "row 9: 'inf' in column 'pressure'": "Title\n\n" + CLEAN.replace("007,b", "\n007,b").replace("0.25", "inf"),
    "row 6: '1_0' in column": CLEAN.replace("0.25", "1_0"),
    "row 5: time runs backwards for infant 'Zoë': 0.15 follows 0.2 in row 4": CLEAN.replace("0.3", "0.15"),
    "row 5: time stands still": CLEAN.replace("0.3", "0.2"),
    "row 5: unknown phase 'trill'": CLEAN.replace("non-analog", "trill"),
    "row 5: column 'time' has no value": CLEAN.replace("0.3", ""),
    "row 6: column 'infant' has no value": CLEAN.replace("007", ""),
    "row 6: the header has 4 cells, and this row has 5": CLEAN.replace("0.25", "0,25"),
    "row 7: the header has 4 cells, and this row has 3": CLEAN.removesuffix(",0.5\n"),
    "row 7: a quotation mark": CLEAN.replace("007,b", '"007,b'),
    "row 6: '0.25' has one decimal mark": EUROPEAN.replace("0,25", "0.25"),
    "row 3: the ',' in '1,000' may be a decimal mark": "infant;phase;time;pressure\na;B1;0;1\na;B1;1,000;2\n",
    "row 3: the '.' in '1.000' may be a decimal mark": "infant;phase;time;pressure\na;B1;0;1\na;B1;1.000;2\n",
    "more than one column is called 'time'": CLEAN.replace("pressure", "pressure,time"),
    "heading says 'kpa'": CLEAN.replace("pressure", "pressure (kPa)"),
    "would last 150.0 hours. Give time_unit=": HEADER + "a,B1,0,0\na,A1,540000,0\n",
    "not utf-8 text": CLEAN.encode("cp1252"),
    "no samples under the header": HEADER,
    "the file is empty": "\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_row_and_cause(read, cause):
    with pytest.raises(RecordingError) as error:
        read(REFUSED[cause])
    assert cause in str(error.value)
    assert "lab.csv" in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(("decimal", "seconds"), [(",", 0.001), (".", 1)])
def test_an_ambiguous_number_is_read_as_the_user_says(read, decimal, seconds):
    found = read("infant;phase;time;pressure\na;B1;0;1\na;B1;1,000;2\n", decimal=decimal, time_unit="ms")
    assert list(found["time"]) == [0, seconds]


def test_a_unit_is_stated_or_refused(read):
    with pytest.raises(RecordingError, match="unit is not stated"):
        read(CLEAN, unit=None)
    with pytest.raises(RecordingError, match="'bar' is not known"):
        read(CLEAN, unit="bar")
    assert read(CLEAN.replace("pressure", "Pressure [psi]"), unit=None).to_dict("list") == EXPECTED


@pytest.mark.parametrize(("name", "limit"), [("big.csv", files.TEXT_LIMIT), ("big.xlsx", files.WORKBOOK_LIMIT)])
def test_a_file_past_the_limit_is_refused_unread(tmp_path, name, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit + 1)
    with pytest.raises(RecordingError, match=f"the limit is {limit // 10**6:,} MB"):
        infantlib.read_pressure(tmp_path / name, unit="psi")


def test_a_person_has_one_group(read):
    grouped = HEADER.replace("\n", ",age\n") + "".join(ROWS).replace("\n", ",young\n")
    assert set(read(grouped, group="age")["group"]) == {"young"}
    with pytest.raises(RecordingError, match="row 7: infant '007' is in a second group"):
        read(grouped.replace("0.5,young", "0.5,old"), group="age")


def test_gaps_are_reported_and_not_filled(read):
    recording = read(CLEAN.replace("007,b", "Zoë,baseline,0.9,0\n007,b"))
    assert len(recording) == 7
    assert gaps(recording).round(6).to_numpy().tolist() == [["Zoë", 0.2, 0.1, "no value"], ["Zoë", 0.4, 0.5, "no rows"]]
