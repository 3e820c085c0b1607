"""What a reader must be able to see, and where the page leaves them, on a laptop and a phone."""

import json
import re

import pytest

from cdec.records import Record
from tests.report.lines import audited, generated

from .pages import focused_id, ids, numbered, on_each_device, press, texts

# Whether the element is in the window, with nothing over it. The tooltip lets the pointer through.
IS_IN_SIGHT = """(element) => {
  const box = element.getBoundingClientRect();
  const tip = document.getElementById("tip").getBoundingClientRect();
  const corners = [[box.left + 2, box.top + 2], [box.right - 2, box.bottom - 2]];
  const isUnderTip = tip.top < box.bottom && tip.bottom > box.top
    && tip.left < box.right && tip.right > box.left;
  const isOnTop = ([x, y]) => element.contains(document.elementFromPoint(x, y));
  return !isUnderTip && corners.every(isOnTop);
}"""
# The elements that spill out of the page, or out of a box that hides what does not fit.
CUT_OFF = """() => [...document.querySelectorAll("body, h1, h2, h3, th, dt, dd, dl, .card, .text")]
  .filter((each) => each.checkVisibility() && !each.closest("figure td, .words th[scope=col]"))
  .filter((each) => each.scrollWidth > each.clientWidth + 1)
  .map((each) => each.tagName + "." + each.className)"""


def in_sight(page, selector):
    return [each.evaluate(IS_IN_SIGHT) for each in page.locator(selector).all()]


def top_of(page, number):
    return page.locator(".text", has_text=f"Item{number}").bounding_box()["y"]


def scroll_to(page, number):
    """Scrolls as a wheel does, which moves no focus, and waits for the page to see it."""
    page.locator(".card", has_text=f"Item{number}").evaluate(
        """(card) => new Promise((done) => {
          addEventListener("scroll", done, { once: true });
          scrollBy(0, card.getBoundingClientRect().top - 70);
        })"""
    )


def test_a_copied_word_an_inferred_one_and_an_unverified_one_look_different(show):
    line = audited(
        "Ada sang well", [("Ada", 1, "name", 0), ("sang", 1, "name", 0), ("well", 0.4)], 0.7
    )
    for token, code in zip(line["tokens"], ("value", "inferred", "unverified"), strict=True):
        token["code"] = code
    page = show([(Record(0, (("name", "Ada"),)), [line])])
    shown = {kind: texts(page, f".word.{kind}") for kind in ("sourced", "inferred", "unverified")}
    assert shown == {"sourced": ["Ada"], "inferred": ["sang"], "unverified": ["well"]}
    assert not texts(page, ".word.unsupported")
    assert page.is_visible("#key-unverified")


@on_each_device
def test_texts_that_need_review_are_counted_and_can_be_shown_alone(show):
    page = show(numbered([1] * 80, needs_review=range(3, 79, 4)))
    summary = dict(zip(texts(page, "thead th")[1:], texts(page, "#summary td"), strict=True))
    assert summary == {
        "Mean confidence": "1.00", "Words deleted": "0.0%", "Checked": "61", "Need review": "19",
    }  # fmt: skip
    page.click("#summary .needs_review")
    assert ids(page) == [str(i) for i in range(3, 79, 4)]
    assert texts(page, ".badge") == ["needs review"] * 19
    assert set(texts(page, ".notes")) == {"Reason it says too little"}
    page.select_option("#status", "checked")
    assert page.inner_text("#count") == "1–25 of 61"


def test_of_fields_with_one_name_the_right_one_lights_up(cli, visit, tmp_path):
    clubs = [("Leeds", 5), ("York", 7), ("Hull", 5), ("Bath", 5)]
    seasons = {"name": "Ada", "seasons": [{"club": c, "goals": n} for c, n in clubs]}
    towns = [["Aarhus", "country", "Denmark"], ["Odense", "country", "Denmark"]]
    awards = [["award", "Gold Medal"], ["award", "Silver Medal"]]
    cases = [
        ({"table": seasons}, "Ada got 7 for York and 5 for Hull.", "5", ["seasons_goals (3)"]),
        (
            {"table": seasons}, "Ada got 5 goals for Bath and 5 goals for Hull.", "5",
            ["seasons_goals (4)", "seasons_goals (3)"],
        ),
        (
            {"triples": towns}, "Odense is in Denmark. Aarhus is in Denmark.", "Denmark",
            ["country (2)", "country (1)"],
        ),
        ({"table": awards}, "A Silver Medal, a Gold Medal.", "Medal", ["award (2)", "award (1)"]),
    ]  # fmt: skip
    lines = [json.dumps(record | {"text": text}) for record, text, *_ in cases]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    flags = "--verifier", "matching", "--output-format", "html", "--output", tmp_path / "a.html"
    cli("audit", "--input", tmp_path / "in.jsonl", *flags)
    page = visit(tmp_path / "a.html")
    for card, (*_, word, names) in zip(page.locator(".card").all(), cases, strict=True):
        for element, name in zip(card.locator(".word", has_text=word).all(), names, strict=True):
            element.focus()
            assert texts(page, ".field.lit dt, #tip dd:first-of-type") == [name, name]


@on_each_device
def test_a_word_and_its_field_are_in_sight_together(show, device):
    fields = [(f"f{i}", f"v{i}") for i in range(80)]
    fields[40] = "f40", "filler " * 300 + "v40"
    words = [(f"v{i}", 1, f"f{i}", 300 * (i == 40), i) for i in [79, 0, 40, 70] * 60]
    line = generated(" ".join(word[0] for word in words), words)
    page = show([(Record(i, tuple(fields)), [line]) for i in range(2)])
    for number in (0, 118, 239, 240, 479, 238):
        word = page.locator(".word").nth(number)
        word.evaluate("(word) => word.scrollIntoView({ block: 'center' })")
        word.tap() if device == "phone" else word.hover()
        assert in_sight(page, ".word.lit, mark, .field.lit dt") == [True] * 3, number
    page.locator(".word").nth(239).focus()
    for key in ["Shift+Tab"] * 3 + ["ArrowDown", "Tab", "Tab", "ArrowUp"]:
        press(page, key)
        assert in_sight(page, ".word.lit, mark, .field.lit dt") == [True] * 3, key


@on_each_device
def test_the_tooltip_leaves_the_reasons_in_sight(show):
    words = [("Ada", 1, "name", 0), *[("is", 1), ("a", 1), ("famous", 0.1), ("painter", 0.1)] * 3]
    span = {"text": "famous painter", "reason": "not in the record, " * 3}
    line = audited(" ".join(word[0] for word in words), words, 0.3) | {
        "unsupported_spans": [span] * 2
    }
    page = show([(Record(i, (("name", "Ada"),)), [line]) for i in range(7)], threshold=0.5)
    card = page.locator(".card").nth(3)
    for edge in ("start", "center", "end"):
        card.evaluate("(card, block) => card.scrollIntoView({ block })", edge)
        for number in (0, 4, 12):
            card.locator(".word").nth(number).hover()
            tip, window = page.locator("#tip").bounding_box(), page.viewport_size
            assert 0 <= tip["y"] <= window["height"] - tip["height"]
            assert 0 <= tip["x"] <= window["width"] - tip["width"]
            assert in_sight(card, ".notes li, .word.lit") == [True] * 3, (edge, number)


@on_each_device
def test_the_keyboard_moves_between_pages(show):
    page = show(numbered([1] * 60))
    page.locator(".text").nth(24).focus()
    for key, number, count in [
        ("j", "25", "26–50"), ("ArrowUp", "24", "1–25"), ("k", "23", "1–25"),
        ("ArrowRight", "25", "26–50"), ("ArrowRight", "50", "51–60"), ("ArrowRight", "50", "51–60"),
        ("ArrowLeft", "25", "26–50"), ("ArrowLeft", "23", "1–25"),
    ]:  # fmt: skip
        press(page, key)
        assert (focused_id(page), page.inner_text("#count")) == (number, f"{count} of 60")
        assert in_sight(page, ".text:focus-within .word") == [True]
    for _ in range(2):
        page.press("#next", "Enter")
    assert focused_id(page) == "50"  # not lost with the button, which is now disabled


@on_each_device
def test_the_place_outlasts_a_reload_and_a_turn_of_the_page(show):
    page = show(numbered([1] * 80, needs_review=range(10, 80)))
    page.select_option("#status", "needs_review")
    page.click("#next")
    scroll_to(page, 45)
    before = top_of(page, 45)
    page.click("#next")
    page.click("#previous")
    assert top_of(page, 45) == pytest.approx(before, abs=1)
    page.reload()
    assert top_of(page, 45) == pytest.approx(before, abs=1)
    assert page.input_value("#status") == "needs_review"


def test_the_place_outlasts_a_filter_a_search_and_the_threshold(show):
    page = show(numbered([0.3, 0.1] * 40, needs_review=range(1, 80, 2)))
    page.click("#next")
    page.locator(".text", has_text="Item41").locator(".open").click()
    scroll_to(page, 41)
    before = top_of(page, 41)
    page.fill("#search", "item7")
    assert ids(page)[0] == "7"
    for change in (
        lambda: page.fill("#search", ""),
        lambda: page.select_option("#status", "needs_review"),
        lambda: page.select_option("#status", ""),
        lambda: page.locator("#only-marked").press("Space"),
        lambda: page.fill("#threshold", "0.5"),
    ):
        change()
        assert top_of(page, 41) == pytest.approx(before, abs=1)
    assert page.locator("figure").count() == 1


def test_printing_gives_every_record_with_its_decision(show):
    page = show(numbered([1] * 60))
    press(page, "ArrowRight", "j", "r")
    page.evaluate(
        """addEventListener("beforeprint", () => {
          const elements = [...document.querySelectorAll(".sentence, .badge")];
          window.printed = elements.map((element) => element.textContent);
        })"""
    )
    sheets = len(re.findall(rb"/Type /Page\b", page.pdf(format="A6")))
    items = [f"Item{i}" for i in range(60)]
    assert page.evaluate("printed") == [*items[:26], "rejected", *items[26:]]
    assert sheets >= 60 / 7  # no more than seven fit on a sheet
    assert (page.inner_text("#count"), focused_id(page)) == ("26–50 of 60", "27")


@on_each_device
@pytest.mark.parametrize("media", ["screen", "print"])
def test_long_names_are_not_cut_off(show, media):
    name = "checkpoints_of_the_long_run_" * 4
    record = Record(name, ((name, name), *((f"f{i}", "v") for i in range(40))))
    line = generated(name, [(name, 1, name, 0)]) | {"status": "checked"}
    page = show([(record, [line] * 2)], [name + "1", name + "2"], title=name)
    page.select_option("#order", "1")
    page.locator(".open").first.click()
    page.emulate_media(media=media)
    try:
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
        is_whole = page.locator(".record dl").evaluate("(dl) => dl.scrollHeight <= dl.clientHeight")
        assert is_whole == (media == "print")
    finally:
        page.emulate_media(media="null")
