"""What the tests of the review page share."""

import csv

import pytest

from cdec.records import Record
from tests.report.lines import generated

DEVICES = {
    "laptop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True},
}
on_each_device = pytest.mark.parametrize("device", DEVICES)


def numbered(values, needs_review=None):
    """A row for each confidence. With `needs_review`, those rows do and the others are checked."""
    for i, value in enumerate(values):
        line = generated(f"Item{i}", [(f"Item{i}", value, "name", 0)], threshold=0.125)
        if needs_review is not None:
            line["status"] = "needs_review" if i in needs_review else "checked"
            line["reason"] = "it says too little" if i in needs_review else None
        yield Record(i, (("name", f"Item{i}"),)), [line]


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def ids(page):
    return texts(page, ".record h2 bdi")


def focused_id(page):
    return page.inner_text(".card:focus-within h2 bdi")


def decisions(page):
    return page.locator(".text").evaluate_all("(all) => all.map((text) => text.dataset.decision)")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def pause(page):
    """Puts the page's clock of events five seconds on."""
    page.evaluate(
        """() => { const { get } = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp");
          Object.defineProperty(Event.prototype, "timeStamp", {
            get() { return get.call(this) + 5000; } }); }"""
    )


def press_slowly(page, *keys):
    """As someone does who reads each text before deciding on it."""
    for key in keys:
        pause(page)
        press(page, key)


def export(page, folder):
    with page.expect_download() as download:
        page.click("#export")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
