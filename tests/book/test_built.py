"""One build from an installed wheel: its files, and its pages in Chromium."""

import csv
import functools
import json
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from affectlib.build.chapters import find_chapters
from affectlib.build.provenance import checksums
from affectlib.report import papers, records
from affectlib.resources import BOOK_ROOT

CHAPTERS = find_chapters()
PAGES = [f"notebooks/{chapter.name}.html" for chapter in CHAPTERS] + [
    path.relative_to(BOOK_ROOT).with_suffix(".html").as_posix()
    for path in sorted(BOOK_ROOT.glob("book/**/*.md"))
]
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 800}


def test_the_wheel_finds_its_own_book(installed_python, wheel_install):
    root = installed_python("-c", "from affectlib.resources import BOOK_ROOT; print(BOOK_ROOT)")
    assert Path(root.strip()) == wheel_install / "affectlib" / "_book"


def test_a_git_url_installs_the_same_files_as_the_wheel(git_install, wheel_install):
    from_git, from_wheel = (
        {name: value for name, value in checksums(site / "affectlib").items() if ".pyc" not in name}
        for site in (git_install, wheel_install)
    )
    assert {"_book/_toc.yml", "_book/data_manifest/published.csv"} <= set(from_git)
    assert from_git == from_wheel


def test_other_parameters_give_other_results_for_the_same_cells(built):
    def key(line):
        return tuple(str(line[name]) for name in records.RESULT_COLUMNS[:5])

    with (built / "results.csv").open(encoding="utf-8", newline="") as file:
        lines = list(csv.DictReader(file))
    stored = {key(line): line["value"] for line in records.results(c.stored for c in CHAPTERS)}
    assert set(map(key, lines)) == set(stored)
    computed = {key(line): float(line["value"]) for line in lines if line["status"] == "computed"}
    assert {("2015", "2"), ("2015", "3")} <= {cell[:2] for cell in computed}
    assert any(value != stored[cell] for cell, value in computed.items())


def test_the_record_and_the_exports_are_written(built):
    record = json.loads((built / "record.json").read_bytes())
    assert record["seed"] == 1
    assert record["inputs"][0]["files"]
    assert list(record["chapters"].values()).count("run") == 3  # with the ledger
    for pattern in ("tables/*table-2015-3.csv", "tables/*table-2015-3.tex", "figures/*.pdf"):
        assert any(built.glob(pattern))


def test_no_page_holds_a_path_of_this_machine(built):
    scratch = str(built.parent.parent).encode()  # holds the install, the corpus and the output
    files = filter(Path.is_file, (built / "html").rglob("*"))
    assert [path for path in files if scratch in path.read_bytes()] == []


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@functools.cache
def ids_in(path):
    return {element["id"] for element in parsed(path).select("[id]")}


@pytest.mark.parametrize("name", PAGES)
def test_every_link_within_the_book_leads_somewhere(built, name):
    path = built / "html" / name
    for href in {link["href"] for link in parsed(path).select("a[href]")}:
        address = urlsplit(href)
        if not address.scheme:
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert target.is_file(), href
            assert not address.fragment or unquote(address.fragment) in ids_in(target), href


def test_the_index_links_every_table_of_the_papers(built):
    links = parsed(built / "html" / "book" / "paper-index.html").select("article a[href]")
    anchors = {urlsplit(link["href"]).fragment for link in links}
    assert {f"table-{paper}-{table}" for paper, table in papers.TITLES} <= anchors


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


@pytest.mark.parametrize("name", PAGES)
def test_a_page_shows_its_math_and_images_and_fits_a_phone(page, name):
    page.goto(name)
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


@pytest.mark.parametrize("name", ["03_rvm", "04_annotation_delay", "08_staircase"])
def test_a_slider_changes_its_picture_when_opened_as_a_file(page, built, name):
    page.goto((built / "html" / "notebooks" / f"{name}.html").as_uri())
    frames = page.locator(".affectlib-frames").first
    shown = []
    for key in ("Home", "End"):
        frames.locator("input[type=range]").press(key)
        expect(frames.locator("img:visible")).to_have_count(1)
        shown.append(frames.locator("img:visible").get_attribute("src"))
    assert shown[0] != shown[1]


def test_a_solution_unfolds(page):
    page.goto("notebooks/03_rvm.html")
    fold = page.locator("details.solution:has(.cell)").first
    expect(fold.locator(".cell").first).to_be_hidden()
    fold.locator("summary").first.click()
    expect(fold.locator(".cell").first).to_be_visible()


def test_the_contents_open_on_a_phone(page):
    page.set_viewport_size(PHONE)
    page.goto("book/index.html")
    page.locator(".primary-toggle:visible").first.click()
    expect(page.locator(".bd-links a[href*='01_data']")).to_be_in_viewport(timeout=30_000)


def test_search_finds_a_chapter(page):
    page.goto("index.html")
    page.wait_for_url("**/book/index.html")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill("staircase")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?q=staircase")
    expect(page.locator("ul.search a[href*='08_staircase']").first).to_be_visible(timeout=30_000)
