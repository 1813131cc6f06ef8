"""The built site, as files."""

import json
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import infantlib
from infantbook.catalogue import CLAIMS
from infantbook.pages.tables import REUSED, TOO_SMALL
from infantbook.scorecard import VERDICTS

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
            assert TOO_SMALL in stamps[0], path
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


def test_every_link_within_the_site_leads_somewhere(pages):
    anchors = {path: {element["id"] for element in page.select("[id]")} for path, page in pages.items()}
    broken = []
    for path, page in pages.items():
        for link in page.select("a[href]"):
            url = urlsplit(link["href"])
            if not url.scheme:
                target = (path.parent / unquote(url.path)).resolve() if url.path else path
                if not target.is_file() or (url.fragment and unquote(url.fragment) not in anchors.get(target, ())):
                    broken.append((path.name, link["href"]))
    assert not broken


def test_every_figure_has_alt_text_and_its_own_numbers(pages):
    for path, page in pages.items():
        for image in page.select("article img"):
            assert len(image["alt"]) > 20, (path, image["alt"])
            assert not image["alt"].startswith("<Figure"), path
        files = [link["href"] for link in page.select("article a[download]")]
        assert len(files) == len(set(files)) >= len(page.select(".cell_output :is(img, .interactive)")), path
        for file in files:
            assert not pd.read_csv(path.parent / unquote(file)).empty, file


def test_the_scorecard_its_csv_and_the_chapters_agree(site, pages, request):
    table = pd.read_csv(site / "scorecard.csv")
    assert ", ".join(table.columns) == "id, claim, basis, criterion, published, ours, low, high, verdict"
    assert list(table.id) == [claim.id for claim in CLAIMS]
    assert set(table.verdict) <= set(VERDICTS if request.config.getoption("site") else ["inconclusive"])
    for claim, verdict in zip(CLAIMS, table.verdict, strict=True):
        cards = [pages[site / f"book/{name}.html"].find(id=claim.id) for name in ("scorecard", claim.chapter)]
        assert [card["data-verdict"] for card in cards] == [verdict, verdict], claim.id
        assert len({card.select_one(".facts b").text for card in cards}) == 1, claim.id
