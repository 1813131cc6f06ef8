"""The built site, as files."""

import json
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import infantlib
from infantbook.catalogue import CLAIMS
from infantbook.claims import VERDICTS
from infantbook.pages.notebook import AWAITED
from infantbook.pages.stamps import REUSED, SKETCH

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def pages(site):
    paths = [*(site / "book").rglob("*.html"), site / "search.html"]
    return {path: BeautifulSoup(path.read_text(), "html.parser") for path in paths}


def test_every_page_says_what_made_it(pages, request):
    for path, page in pages.items():
        stamps = [stamp.text for stamp in page.select(".stamp")]
        assert len(stamps) == 1, path
        assert re.match(rf"Scale \w+ · seed \d+ · infantlib {infantlib.__version__}", stamps[0]), path
        if not request.config.getoption("site"):
            assert SKETCH in stamps[0], path
            assert REUSED not in stamps[0], path


def test_no_page_is_over_five_megabytes_with_its_pictures(pages):
    for path, page in pages.items():
        pictures = {path.parent / image["src"] for image in page.select('img:not([src^="data:"])')}
        assert sum(file.stat().st_size for file in {path, *pictures}) < 5e6, path


def test_no_page_shows_a_warning_a_progress_bar_or_a_machine_path(pages, site):
    unwanted = re.compile(r"\wWarning\b|Traceback \(most|\d%\||run/s|it/s|site-packages| at 0x[0-9a-f]+")
    for path, page in pages.items():
        text = page.select_one("main").text
        assert not unwanted.search(text), (path, unwanted.search(text))
        assert not any(f"{folder}/" in text for folder in (ROOT, site.parent, sys.prefix)), path
        assert not page.select(".stderr, .problematic, .system-message"), path


def test_no_chapter_warned_while_it_ran(site):
    notebooks = list((site.parent / "executed").rglob("*.ipynb"))
    assert notebooks
    for path in notebooks:
        outputs = [output for cell in json.loads(path.read_text())["cells"] for output in cell.get("outputs", ())]
        assert not [output["text"] for output in outputs if output.get("name") == "stderr"], path


def test_every_link_within_the_site_leads_somewhere(pages, site):
    anchors = {path: set(re.findall(' id="(.*?)"', path.read_text())) for path in site.rglob("*.html")}
    broken = []
    for path, page in pages.items():
        for link in page.select("a[href]"):
            url = urlsplit(link["href"])
            if not url.scheme:
                target = (path.parent / unquote(url.path)).resolve() if url.path else path
                if not target.is_file() or (url.fragment and unquote(url.fragment) not in anchors.get(target, ())):
                    broken.append((path.name, link["href"]))
    assert not broken


def test_every_figure_has_alt_text_and_a_vector_file(pages):
    for path, page in pages.items():
        for image in page.select("article img"):
            assert len(image["alt"]) > 20, (path, image["alt"])
            assert not image["alt"].startswith(("<Figure", "The figure that the cell")), path
        drawings = [path.parent / unquote(link["href"]) for link in page.select('article a[download$=".svg"]')]
        assert len(set(drawings)) == len(page.select(".cell_output > a > img")), path
        assert all(ElementTree.parse(file).getroot().tag.endswith("svg") for file in drawings)


def test_downloaded_tables_hold_numbers_and_not_the_text_that_shows_them(pages):
    shown_as_text = re.compile(r"\d.*(±|\(\*|\[−?\d.*, )|^[−<×]\W?[\d.]+$|^[\d.]+%$")
    for path, page in pages.items():
        files = [link["href"] for link in page.select('article a[download$=".csv"]')]
        assert len(files) == len(set(files)), path
        for file in files:
            table = pd.read_csv(path.parent / unquote(file), dtype=str).drop(columns="criterion", errors="ignore")
            assert not table.empty, file
            assert not [text for text in table.stack().dropna().unique() if shown_as_text.search(text)], file


def test_every_chapter_opens_with_its_answer(pages, site):
    chapters = {path: page for path, page in pages.items() if page.select(".cell")}
    assert len(chapters) == len(list((site.parent / "executed").rglob("*.ipynb")))
    for path, page in chapters.items():
        assert page.select_one("article :is(.answer, h2)").get("class") == ["answer"], path
        assert AWAITED.strip("*") not in page.text, path


def test_the_scorecard_its_csv_and_the_chapters_agree(site, pages):
    table = pd.read_csv(site / "scorecard.csv")
    assert ", ".join(table.columns) == (
        "id, claim, basis, criterion, published, ours, low, high, verdict, "
        "unit, margin, readings_agreeing, readings, scale, seed, changed"
    )
    assert list(table.id) == [claim.id for claim in CLAIMS]
    assert {"holds", "fails"} < set(table.verdict) <= set(VERDICTS)  # so that agreeing is no accident
    for claim, verdict in zip(CLAIMS, table.verdict, strict=True):
        cards = [pages[site / f"book/{name}.html"].find(id=claim.id) for name in ("scorecard", claim.chapter)]
        assert [card["data-verdict"] for card in cards] == [verdict, verdict], claim.id
        assert cards[0].text == cards[1].text, claim.id


def test_the_self_supervised_claims_are_decided_at_any_scale(site):
    verdicts = pd.read_csv(site / "scorecard.csv", index_col="id")["verdict"]
    assert "inconclusive" not in {verdicts[f"S{number}-SSL"] for number in range(2, 9)}
