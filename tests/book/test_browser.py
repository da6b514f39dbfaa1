"""The built book in Chromium, served and opened from disk, on a laptop and a phone."""

import base64
import functools
import io
import re
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from affectlib.build.chapters import find_chapters

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 800}
LEGIBLE = 10  # pixels of lettering

expect.set_options(timeout=30_000)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def site(built):
    handler = functools.partial(QuietHandler, directory=built / "html")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(params=["served", "from disk"])
def root(request, site, built):
    """The address of the book's folder."""
    return site if request.param == "served" else f"{(built / 'html').as_uri()}/"


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "google-chrome", "chromium-browser")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"none of {', '.join(names)} is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, site):
    """A tab that blocks outside requests, and fails the test on one or on a console error."""
    context = browser.new_context(viewport=DESKTOP, base_url=site)
    faults = []

    def block(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(lambda url: not url.startswith((site, "file:")), block)
    tab = context.new_page()
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on(
        "console", lambda line: line.type == "error" and faults.append(f"{line} {line.location}")
    )
    yield tab
    context.close()
    assert not faults


def failing(page, selector, condition):
    """Return the start of each element's HTML that meets a JavaScript condition on ``e``."""
    script = f"all => all.filter(e => {condition}).map(e => e.outerHTML.slice(0, 200))"
    return page.eval_on_selector_all(selector, script)


def test_a_page_shows_its_math_and_images_and_fits_a_phone(page, page_name):
    page.goto(page_name)
    page.evaluate("window.MathJax?.startup?.promise")
    assert not failing(page, "article .math", "!e.querySelector('mjx-container svg')")
    assert not failing(page, "[data-mml-node=merror], [data-mml-node=mtext][fill=red]", "true")
    assert not failing(page, "article img", "!e.naturalWidth || e.alt.trim().length < 10")
    assert not failing(page, "article img", "/_images|\\.png$/.test(e.alt)")

    assert not failing(page, "article .tag_solution", "!e.closest('details.solution:not([open])')")
    page.eval_on_selector_all("details.solution", "folds => folds.forEach(f => f.open = true)")
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        assert page.eval_on_selector("article", "e => e.scrollWidth - e.clientWidth") <= 1
        expect(page.locator(".look-up a:visible")).to_have_count(3)


@pytest.mark.parametrize("chapter", [chapter.name for chapter in find_chapters()])
def test_each_figure_names_its_data_and_reads_on_a_phone(page, chapter):
    page.set_viewport_size(PHONE)
    page.goto(f"notebooks/{chapter}.html")
    page.eval_on_selector_all("details.solution", "folds => folds.forEach(f => f.open = true)")
    images = "figure[class^=affectlib-] img"
    lettering = "e.dataset.lettering * e.clientWidth / e.getAttribute('width')"  # in pixels
    assert not failing(page, images, f"e.checkVisibility() && !({lettering} >= {LEGIBLE})")

    script = (
        "all => all.map(e => [e.src, e.closest('figure').querySelector('figcaption').textContent])"
    )
    for address, caption in page.eval_on_selector_all(images, script):
        if data := caption.partition("Data:")[2].lower():
            image = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
            assert image.info.get("Source"), caption
            assert ("simulated" in image.info["Source"].lower()) == ("simulated" in data), caption


@pytest.mark.parametrize(
    "name", ["11_vocal_tract_coordination", "12_token_words", "13_depression_fusion"]
)
def test_each_f1_keeps_its_class_in_view_on_a_phone(page, name):
    page.set_viewport_size(PHONE)
    page.goto(f"notebooks/{name}.html")
    rows = page.locator("figure[id^=table-2016]:has-text('depressed)') tbody tr:visible").all()
    assert rows
    for row in rows:
        row.locator("td").last.evaluate(
            "e => e.scrollIntoView({block: 'center', behavior: 'instant'})"
        )
        expect(row.locator("th").get_by_text("depressed")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("width", [320, 1280])
@pytest.mark.parametrize(
    ("label", "target"),
    [("Ledger", "claims"), ("Papers", "paper-index"), ("Glossary", "glossary")],
)
def test_the_look_up_pages_are_one_click_away(page, root, width, label, target):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{root}book/manual/commands.html")
    page.locator(".prev-next-footer").scroll_into_view_if_needed()
    link = page.locator(".look-up").get_by_text(label)
    expect(link).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    link.click()
    page.wait_for_url(f"**/*{target}.html")


def test_the_contents_open_on_a_phone(page):
    page.set_viewport_size(PHONE)
    page.goto("book/index.html")
    page.locator(".primary-toggle:visible").first.click()
    expect(page.locator(".bd-links a[href*='01_data']")).to_be_in_viewport()


def test_an_exercise_shows_its_answer_cell_and_check_before_the_folded_solution(page):
    page.goto("notebooks/05_fusion.html")
    for tag, label in {"answer": "Your answer", "check": "checks"}.items():
        cell = page.locator(f".cell.tag_{tag}").first
        expect(cell).to_be_visible()
        assert label in cell.evaluate("e => getComputedStyle(e, '::before').content")


def test_a_solution_unfolds(page):
    page.goto("notebooks/03_rvm.html")
    fold = page.locator("details.solution:has(.cell)").first
    expect(fold.locator(".cell").first).to_be_hidden()
    fold.locator("summary").first.click()
    expect(fold.locator(".cell").first).to_be_visible()


@pytest.mark.parametrize("name", ["03_rvm", "04_annotation_delay", "08_staircase"])
def test_a_slider_s_picture_follows_its_handle_also_after_back(page, root, name):
    page.goto(f"{root}notebooks/{name}.html")
    frames = page.locator(".affectlib-frames").first
    handle = frames.locator("input[type=range]")

    def shown():
        expect(frames.locator("img:visible")).to_have_count(1)
        return frames.locator("img").evaluate_all("all => all.findIndex(e => !e.hidden)")

    start = shown()
    for key in ("End", "Home") if start else ("Home", "End"):
        handle.press(key)
        assert shown() == int(handle.input_value())
    assert shown() != start
    page.locator(".look-up").get_by_text("Glossary").click()
    page.wait_for_url("**/glossary.html")
    page.go_back()
    assert shown() == int(handle.input_value())


def download(page, address):
    page.goto(address)
    page.locator(".dropdown-download-buttons > button").hover()
    with page.expect_download() as started:
        page.locator(".btn-download-source-button").click()
    assert len(page.context.pages) == 1
    return started.value


def test_a_chapter_is_saved_as_a_notebook_for_jupyterlab(page, root):
    saved = download(page, f"{root}notebooks/04_annotation_delay.html")
    assert saved.suggested_filename == "04_annotation_delay.ipynb"
    notebook = nbformat.read(saved.path(), as_version=4)
    nbformat.validate(notebook)
    assert any(cell.get("outputs") for cell in notebook.cells)
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    assert not any("{glue:" in text or "{cite:" in text for text in prose)


def test_a_prose_page_is_saved_as_it_was_written(page, root):
    saved = download(page, f"{root}book/glossary.html")
    assert saved.suggested_filename == "glossary.md"
    assert saved.path().read_text(encoding="utf-8").startswith("# Glossary")


def search(page, root, query):
    """Search as a reader does, and return each result's address and snippet."""
    page.goto(f"{root}index.html")
    page.wait_for_url("**/book/index.html")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill(query)
    page.keyboard.press("Enter")
    expect(page.locator("#search-results [role=status]")).to_contain_text(query)
    script = "all => all.map(e => [e.querySelector('a').href, e.querySelector('p').textContent])"
    return page.locator("ul.search li").evaluate_all(script)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Table 9", ["#table-2015-9", "#table-2016-9"]),
        ("Table 10", ["#table-2015-10", "#table-2016-10"]),
        ("table1", ["#table-2015-1", "#table-2016-1"]),
        ("Table 9 of the 2016 paper", ["#table-2016-9"]),
        ("Figure 7", ["#figure-2015-7"]),
        ("fig. 7", ["#figure-2015-7"]),
        ("delay", ["annotation_delay.html"]),
        ("VTC", ["vocal_tract_coordination.html"]),
        ("staircase", ["staircase.html"]),
        ("RVMRegressor", ["#affectlib.rvm.RVMRegressor"]),
    ],
)
def test_search_puts_first_what_was_asked_for(page, root, query, first):
    results = search(page, root, query)
    for position, ending in enumerate(first):
        address, snippet = results[position]
        assert address.endswith(ending)
        assert len(snippet.split()) >= 4
        assert not re.search(r"\.ipynb|[\\{`¶]", snippet)
    page.locator("ul.search a").first.click()
    page.wait_for_url(results[0][0])
    expect(page.locator(":target" if "#" in page.url else "article")).to_be_in_viewport()


@pytest.mark.parametrize("query", ["the", "zzzz", "<img src=zzzz>"])
def test_a_search_that_finds_nothing_says_so(page, root, query):
    assert search(page, root, query) == []
    expect(page.locator("#search-results")).to_contain_text("No results")
