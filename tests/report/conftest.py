import os
import shutil

import pytest

from cdec.report.page import write_page

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("CDEC_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not found:
        pytest.skip("no browser: install chromium, or set CDEC_BROWSER to Chrome's path")
    api = pytest.importorskip("playwright.sync_api", reason="pip install playwright")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since opening it takes longer than most of them."""
    return browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)


@pytest.fixture
def show(tab, tmp_path):
    """Opens a page of rows. A script error, a dialog or a request fails the test."""
    path = tmp_path / "page.html"
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url == path.as_uri() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def show(rows, systems=("ours",), title="Review", threshold=0.125):
        with path.open("w", encoding="ascii") as out:
            write_page(out, rows, systems, title=title, threshold=threshold)
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        return tab

    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
