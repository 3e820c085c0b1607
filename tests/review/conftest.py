import os
import shutil
from functools import cache

import pytest

from cdec.review.page import write_page

from .pages import DEVICES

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
def tabs(browser):
    """One of each device for all tests, since opening a tab takes longer than most of them."""

    @cache
    def tab_of(device):
        return browser.new_context(**DEVICES[device], offline=True).new_page()

    return tab_of


@pytest.fixture
def device():
    """Tests marked with `on_each_device` get the phone too."""
    return "laptop"


@pytest.fixture
def visit(tabs, device):
    """Opens a file. A script error, a dialog or a request fails the test."""
    tab = tabs(device)
    tab.set_default_timeout(10_000)
    faults, opened = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url in opened or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(path):
        opened.append(path.as_uri())
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri())
        return tab

    yield visit
    if opened:  # a late scroll event must not store the place again
        tab.evaluate("() => { Storage.prototype.setItem = () => {}; localStorage.clear(); }")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def show(visit, tmp_path):
    """Writes a page of rows, and opens it."""

    def show(rows, systems=("ours",), title="Review", threshold=0.125):
        with (tmp_path / "page.html").open("w", encoding="ascii") as out:
            write_page(out, rows, systems, title=title, threshold=threshold)
        return visit(tmp_path / "page.html")

    return show
