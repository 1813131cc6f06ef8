"""The built site in Chromium, which can reach nothing but the site."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PAGES = [line.split()[-1] for line in (ROOT / "_toc.yml").read_text().splitlines() if "book/" in line]
PATIENCE = 60_000  # milliseconds

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need Chromium on PATH")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def browser(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        with sync_playwright() as playwright:
            offline = ["--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
            chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=offline)
            context = chromium.new_context(base_url=f"http://127.0.0.1:{server.server_port}")
            context.set_default_timeout(PATIENCE)
            yield context
            chromium.close()
        server.shutdown()


@pytest.fixture
def tab(browser):
    """A tab, which fails the test on any console error or failed request."""
    tab, problems = browser.new_page(), []
    tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(str(error)))
    tab.on("requestfailed", lambda request: problems.append(request.url))
    tab.on("response", lambda response: response.status >= 400 and problems.append(response.url))
    yield tab
    seen = list(problems)
    tab.close()
    assert not seen


@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders_its_formulas_and_fits_a_phone(tab, name):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto(f"/{name}.html")
    tab.evaluate("window.MathJax?.startup?.promise")
    tab.evaluate("document.querySelectorAll('article details').forEach(folded => folded.open = true)")
    assert tab.locator(".math:not(:has(mjx-container)), mjx-merror").count() == 0
    prose = tab.evaluate("""() => {
        const article = document.querySelector("article").cloneNode(true);
        article.querySelectorAll("pre, code, script, .math, .sig").forEach(element => element.remove());
        return article.textContent;
    }""")
    assert not [markup for markup in ("$$", "$\\", "\\(", "{cite", "**", "](") if markup in prose]
    sticking_out = tab.evaluate("""() => {
        const scrolls = element => element.tagName != "ARTICLE"
            && (["auto", "scroll"].includes(getComputedStyle(element).overflowX) || scrolls(element.parentElement));
        return [...document.querySelectorAll("article :not(svg *, mjx-assistive-mml *)")]
            .filter(element => element.getBoundingClientRect().right > 391 && !scrolls(element.parentElement))
            .map(element => element.outerHTML.slice(0, 80));
    }""")
    assert not sticking_out
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    scales = "figures => figures.map(figure => figure.getBoundingClientRect().width / parseFloat(figure.style.width))"
    assert all(scale > 0.8 for scale in tab.locator(".cell_output > a > img").evaluate_all(scales))


def test_a_wide_table_scrolls_on_a_phone_and_keeps_its_row_labels(tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto("/book/scorecard.html")
    table = tab.locator(".overview").first
    label = table.locator("td").first
    before = label.bounding_box()["x"]
    assert table.evaluate("table => (table.scrollLeft = 1000, table.scrollLeft)") > 0
    assert label.bounding_box()["x"] == pytest.approx(before, abs=1)


@pytest.mark.parametrize("name", [name for name in PAGES if (ROOT / f"{name}.ipynb").exists()])
def test_no_table_is_cut_on_a_laptop(tab, name):
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto(f"/{name}.html")
    tab.evaluate("document.querySelectorAll('article details').forEach(folded => folded.open = true)")
    cut = "tables => tables.filter(table => table.scrollWidth > table.clientWidth + 1).map(table => table.innerText)"
    assert not tab.locator(".results").evaluate_all(cut)


@pytest.mark.parametrize(
    "link", ["self-exploration/comparisons.html#table-1", "social-attention/curiosity.html#fig-3c"]
)
def test_a_link_to_a_figure_or_table_lands_at_its_top(tab, link):
    tab.goto(f"/book/{link}")
    shown = tab.locator(":target").locator("xpath=following::*[self::img or self::thead][1]")
    expect(shown).to_be_in_viewport(timeout=PATIENCE)


def test_the_root_leads_to_the_front_page(tab):
    tab.goto("/")
    tab.wait_for_url("**/book/index.html")
    expect(tab.locator(".answer")).to_contain_text("two-month-olds")


def test_the_menu_opens_on_a_phone(tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto("/book/glossary.html")
    tab.locator(".primary-toggle:visible").click()
    expect(tab.get_by_role("link", name="Scorecard", exact=True)).to_be_in_viewport(timeout=PATIENCE)


def test_search_finds_extinction(tab):
    tab.goto("/search.html?q=extinction")
    expect(tab.locator('#search-results a[href*="self-exploration/"]').first).to_be_visible(timeout=PATIENCE)
    tab.wait_for_load_state("networkidle")


def test_search_quotes_prose_and_not_the_stamp(tab):
    tab.goto("/search.html?q=scorecard")
    quotes = tab.locator("#search-results .context")
    expect(quotes.first).to_be_visible(timeout=PATIENCE)
    tab.wait_for_load_state("networkidle")
    assert not [quote for quote in quotes.all_inner_texts() if "· seed" in quote]


@pytest.mark.parametrize("name", ["self-exploration/audit", "social-attention/diagnosis"])
def test_a_slider_changes_its_plot_from_the_keyboard(tab, name):
    tab.goto(f"/book/{name}.html")
    plot = tab.locator(".interactive").first
    drawn, value = plot.locator(".cartesianlayer"), plot.locator("output")
    first_picture, first_value = drawn.inner_html(), value.inner_text()
    plot.get_by_role("slider").press("End")
    expect(value).not_to_have_text(first_value)
    tab.wait_for_function("([drawn, first]) => drawn.innerHTML != first", arg=[drawn.element_handle(), first_picture])


def test_the_gaze_animation_plays(tab, site):
    animated = [path for path in site.glob("book/social-attention/*.html") if 'class="player"' in path.read_text()]
    tab.goto(f"/{animated[0].relative_to(site).as_posix()}")
    player = tab.locator(".player").first
    first_frame = player.locator("img").get_attribute("src")
    player.get_by_role("button", name="Play").click()
    expect(player.locator("img")).not_to_have_attribute("src", first_frame, timeout=PATIENCE)


def test_both_pacifiers_can_be_heard(tab):
    tab.goto("/book/self-exploration/mouth.html")
    tab.wait_for_function("[...document.querySelectorAll('audio')].filter(sound => sound.duration > 1).length >= 2")
