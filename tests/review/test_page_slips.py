"""No slip of the hand loses a correction or makes a decision, in a real browser."""

import pytest

from cdec.records import Record
from tests.report.lines import generated

from .pages import (
    decisions,
    export,
    focused_id,
    numbered,
    on_each_device,
    pause,
    press,
    table,
    texts,
)

UNDECIDED = ["undecided"] * 3


@pytest.fixture
def page(show):
    return stop_clock(show(numbered([1] * 3, needs_review=())))


def stop_clock(page):
    """Gives every event the same time, so that a busy machine does not slow the hand."""
    page.evaluate("() => { Object.defineProperty(Event.prototype, 'timeStamp', { get: () => 0 }) }")
    return page


def centre(element):
    element.evaluate("(element) => element.scrollIntoView({ block: 'center' })")
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def push_twice(page, device, selector):
    """The second push lands on whatever the first has put in that place."""
    x, y = centre(page.locator(selector).first)
    if device == "phone":
        for _ in range(2):
            page.touchscreen.tap(x, y)
    else:
        page.mouse.dblclick(x, y)


def begin_correction(page, typed=" is oak"):
    page.locator(".text").first.press("c")
    page.keyboard.type(typed)


def published(cli, page, folder, *flags):
    lines = cli("review", "publish", export(page, folder), *flags).out.splitlines()
    return [line.split(",")[-1] for line in lines[1:]]


@on_each_device
def test_a_double_click_on_save_publishes_the_correction(cli, page, device, tmp_path):
    correction = "Item0" + " is oak" * (7 if device == "phone" else 24)  # puts Approve under Save
    begin_correction(page, "")
    page.fill("textarea", correction)
    push_twice(page, device, ".save")
    assert published(cli, page, tmp_path) == [correction]


@on_each_device
@pytest.mark.parametrize("button", ["approved", "rejected"])
def test_a_double_click_decides_once(page, device, button):
    push_twice(page, device, f"button.{button}")
    press(page, "Space")  # scrolls, and does not press the button again
    assert decisions(page) == [button, *UNDECIDED[1:]]


@on_each_device
def test_a_double_click_on_correct_or_cancel_decides_nothing(page, device):
    push_twice(page, device, "button.corrected")
    press(page, "Enter")  # there is nothing to save yet
    assert page.locator("textarea:focus").count() == 1
    push_twice(page, device, ".cancel")
    assert page.locator("textarea").count() == 0
    assert decisions(page) == UNDECIDED


def test_a_key_that_is_held_down_acts_once(page):
    for button, expected in [("corrected", "undecided"), ("rejected", "rejected")]:
        page.locator(f"button.{button}").first.focus()
        for _ in range(4):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")
        press(page, "Escape")
        assert decisions(page) == [expected, *UNDECIDED[1:]]


@pytest.mark.parametrize(("key", "decision"), [("a", "approved"), ("r", "rejected")])
@pytest.mark.parametrize("slip", ["doubled", "held", "drummed", "a", "r", "u"])
def test_a_second_key_does_not_decide_the_text_that_the_first_brought(page, key, decision, slip):
    page.locator("button.rejected").last.click()
    page.locator(".text").first.focus()
    if slip == "held":
        for _ in range(4):
            page.keyboard.down(key)
            pause(page)  # a keyboard waits before it repeats
        page.keyboard.up(key)
    else:
        press(page, key, *{"doubled": key, "drummed": key * 5}.get(slip, slip))
        assert "too soon" in page.inner_text("#warning")
    assert (decisions(page), focused_id(page)) == ([decision, "undecided", "rejected"], "1")
    pause(page)
    press(page, key, "u")
    assert decisions(page) == [decision, decision, "rejected"]


def test_nor_the_first_text_of_the_next_page(show):
    page = stop_clock(show(numbered([1] * 30)))
    page.locator(".text").nth(24).focus()
    press(page, "a", "a")
    assert (focused_id(page), page.inner_text("#progress")) == ("25", "1 of 30 decided")


def test_nor_one_that_the_first_only_outlined_or_that_enter_brought(page):
    press(page, "a", "a")
    assert (decisions(page), focused_id(page)) == (UNDECIDED, "0")
    pause(page)
    begin_correction(page)
    press(page, "Enter", "a")
    assert decisions(page) == ["corrected", *UNDECIDED[1:]]


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_a_doubled_key_presses_a_button_once(page, key):
    page.locator("button.approved").first.focus()
    for expected in ("approved", "undecided"):
        press(page, key, key)
        assert decisions(page) == [expected, *UNDECIDED[1:]]
        pause(page)


@pytest.mark.parametrize("before", ["", "r", "u"])
@pytest.mark.parametrize("by_key", [True, False])
def test_approving_a_corrected_text_accepts_the_correction(cli, page, before, by_key, tmp_path):
    begin_correction(page)
    press(page, "Enter", "k", *before)
    page.reload()
    assert texts(page, ".correction p") == ["Item0 is oak"]
    first = page.locator(".text").first
    first.press("a") if by_key else first.locator("button.approved").click()
    assert published(cli, page, tmp_path) == ["Item0 is oak"]


def test_only_discard_removes_a_correction_and_it_asks_first(page):
    begin_correction(page)
    press(page, "Enter")
    for answer, left in [("false", ["Item0 is oak"]), ("true", [])]:
        page.evaluate(f"() => {{ window.confirm = () => {answer}; }}")
        pause(page)
        page.press(".discard", "Enter")
        assert texts(page, ".correction p") == left
    assert decisions(page) == UNDECIDED


def test_a_draft_outlasts_escape_and_keeps_the_original_from_being_published(cli, page, tmp_path):
    press(page, "j", "a", "k")
    pause(page)
    begin_correction(page)
    press(page, "Escape", "a")
    assert (decisions(page), texts(page, ".draft p")) == (UNDECIDED, ["Item0 is oak"])
    assert published(cli, page, tmp_path, "--with-checked") == ["Item1", "Item2"]
    page.locator(".text").first.press("c")
    assert page.input_value("textarea") == "Item0 is oak"


def test_a_correction_that_an_earlier_page_hid_behind_an_approval_comes_back(page):
    page.evaluate("save(0, { decision: 'approved', correction: 'Oak', draft: null })")
    page.reload()
    assert (decisions(page), texts(page, ".correction p")) == (UNDECIDED, ["Oak"])


@on_each_device
def test_typing_goes_on_in_the_draft_after_a_reload(page):
    page.select_option("#decision", "undecided")
    page.locator(".text").first.press("r")  # a reload would now filter it out
    pause(page)
    begin_correction(page, " oak")
    press(page, *["ArrowLeft"] * 3, "a")
    page.reload()
    page.keyboard.type(" rare ")
    assert page.input_value("textarea") == "Item0 a rare oak"
    assert decisions(page) == ["rejected", *UNDECIDED[1:]]


def test_typing_goes_on_in_the_draft_after_a_stray_click_or_another_tabs_work(page):
    begin_correction(page, " ")
    page.click("h1")
    page.keyboard.type("a rare")
    page.locator(".sentence").first.click()
    page.keyboard.type(" cup")
    with page.context.new_page() as other:
        other.goto(page.url)
        other.locator("button.rejected").last.click()
        page.wait_for_selector("#progress:has-text('1 of 3')")
    page.keyboard.type(", uncut")
    assert page.input_value("textarea") == "Item0 a rare cup, uncut"
    assert decisions(page) == [*UNDECIDED[1:], "rejected"]


@pytest.mark.parametrize("typed", ["and a rare jar", "rare", "actual", "a cup", "made of cork"])
def test_typing_on_after_an_early_enter_decides_nothing(page, typed):
    begin_correction(page)
    press(page, "Enter")
    page.keyboard.type(typed)
    assert decisions(page) == ["corrected", *UNDECIDED[1:]]
    assert (focused_id(page), page.locator("textarea").count()) == ("1", 0)
    pause(page)
    press(page, "a")
    pause(page)
    press(page, "x")  # long after, so no part of a word
    assert decisions(page) == ["corrected", "approved", "undecided"]


@pytest.mark.parametrize("device", ["phone"])
def test_a_tap_on_the_tooltip_does_not_reach_the_button_under_it(show):
    line = generated("Oak", [("Oak", 1, "wood", 0)])
    page = show([(Record(i, (("wood", "Oak"),)), [line]) for i in range(3)])
    x, y = centre(page.locator("button.approved").first)
    page.locator(".word").first.tap()
    # The tooltip keeps clear of the buttons if there is room.
    page.evaluate(
        "([x, y]) => { tip.style.translate = `${x - 20 + scrollX}px ${y - 20 + scrollY}px`; }",
        [x, y],
    )
    page.touchscreen.tap(x, y)
    assert page.is_hidden("#tip")
    assert decisions(page) == UNDECIDED
    page.wait_for_timeout(600)  # so that it is no double tap
    page.touchscreen.tap(x, y)
    assert decisions(page)[0] == "approved"


@pytest.mark.parametrize("control", ["#status", "#decision", "#order"])
def test_shortcuts_leave_a_focused_filter_as_it_is(page, control):
    before = page.input_value(control)
    for key in [*"acrujk", "ArrowRight", "ArrowDown"]:
        page.press(control, key)
        assert page.input_value(control) == before, key
    assert (decisions(page), focused_id(page)) == (UNDECIDED, "0")


def test_a_filter_that_was_reached_by_tab_keeps_its_arrows(page):
    page.press("#search", "Tab")
    press(page, "ArrowDown")
    assert page.input_value("#status") == "needs_review"


def test_another_tab_does_not_wipe_what_a_full_browser_could_not_store(page, tmp_path):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    begin_correction(page)
    press(page, "Enter")
    with page.context.new_page() as other:
        other.goto(page.url)
        other.locator("button.rejected").last.click()
        page.wait_for_selector("#progress:has-text('2 of 3')")
    assert table(export(page, tmp_path))[0]["final_text"] == "Item0 is oak"
