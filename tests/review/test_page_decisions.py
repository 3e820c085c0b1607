"""A review in a real browser, from the command that writes the page to those that read its file."""

import csv
import io
import json

import pytest

from cdec.records import Record, read_records, records_from_objects
from cdec.report.spreadsheet import safe_cell
from cdec.review import sampling
from cdec.verify.training.datasets import read_spans
from tests.conftest import STORED
from tests.report.lines import audited, generated

from .pages import (
    decisions,
    export,
    focused_id,
    ids,
    numbered,
    on_each_device,
    press,
    press_slowly,
    table,
    texts,
)

PEOPLE = """id,Full Name,city,fee,bio
007,Åsa Quill,Leeds,12,Åsa Quill is from Leeds.
008,Bo Li,York,15,Bo Li is a Swedish potter from York.
009,Cy Orr,Hull,9,Cy Orr is from Paris.
010,Di Fox,Bath,,Di Fox is from Bath.
"""
CORRECTION = "Bo Li is from York."


def by_pointer(page, device):
    def push(number, label):
        button = page.locator(".text").nth(number).get_by_role("button", name=label)
        button.tap() if device == "phone" else button.click()

    push(0, "Approve")
    push(1, "Correct")
    page.fill("textarea", CORRECTION)
    push(1, "Save")
    push(2, "Reject")
    push(3, "Approve")
    page.wait_for_timeout(600)  # so that it is no double click
    push(3, "Approve")  # takes it back


def by_keyboard(page, device):
    press_slowly(page, "j", "a", "c", "Control+a")
    page.keyboard.type(CORRECTION)
    press_slowly(page, "Enter", "r", "a", "u")


@on_each_device
@pytest.mark.parametrize("decide", [by_pointer, by_keyboard])
def test_an_audit_is_reviewed_and_read_back(cli, visit, device, decide, tmp_path):
    (tmp_path / "people.csv").write_text(PEOPLE, encoding="utf-8")
    flags = "--verifier", "matching", "--ignore-fields", "fee", "--output-format", "html"
    cli("audit", "--input", tmp_path / "people.csv", *flags, "--output", tmp_path / "a b.html")
    page = visit(tmp_path / "a b.html")
    decide(page, device)
    page.reload()
    assert decisions(page) == ["approved", "corrected", "rejected", "undecided"]
    assert texts(page, ".correction p, #progress") == [CORRECTION, "3 of 4 decided"]

    path = export(page, tmp_path)
    assert path.name == "a b-reviewed.csv"
    header, *rows = (row[:3] + row[4:] for row in csv.reader(io.StringIO(PEOPLE)))  # no fee
    assert list(table(path)[0])[:6] == [*header, "final_text", "decision"]
    assert [list(row.values())[:6] for row in table(path)] == [
        [*rows[0], "Åsa Quill is from Leeds.", "approved"],
        [*rows[1], CORRECTION, "corrected"],
        [*rows[2], "", "rejected"],
        [*rows[3], "", "undecided"],
    ]
    assert cli("review", "publish", path, "--input", tmp_path / "people.csv").out.splitlines() == [
        *PEOPLE.splitlines()[:2],
        f"008,Bo Li,York,15,{CORRECTION}",
    ]
    cli("review", "labels", path, "--output", tmp_path / "labels.jsonl")
    assert [
        (text.record.fields[1], [text.text[span.start : span.end] for span in text.spans[1:]])
        for text in read_spans(tmp_path / "labels.jsonl")
    ] == [(("city", "Leeds"), []), (("city", "York"), ["a Swedish potter"]), (("city", "York"), [])]


@on_each_device
def test_generated_texts_are_reviewed_and_become_training_texts(cli, visit, tmp_path):
    flags = "--path", STORED / "model", "--input", STORED / "data" / "test.jsonl"
    written = cli("generate", *flags).out.splitlines()
    cli("generate", *flags, "--output-format", "html", "--output", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert page.locator(".written:visible, #status:visible, #sampling:visible").count() == 0
    press_slowly(page, "j", "r", *"a" * 7)
    cli("review", "training", export(page, tmp_path), "--output", tmp_path / "train.jsonl")
    trained, given = (list(read_records(path)) for path in (tmp_path / "train.jsonl", flags[-1]))
    assert [(r.fields, r.references) for r in trained] == [
        (record.fields, (text,)) for record, text in zip(given[1:], written[1:], strict=True)
    ]


@on_each_device
def test_a_random_sample_gives_a_bound_and_a_hand_picked_set_does_not(cli, show, tmp_path):
    page = show(numbered([1] * 80, needs_review=range(19)))
    page.select_option("#status", "checked")
    page.locator(".text").first.focus()
    press_slowly(page, "a", "a", "k", "u", "k")
    cli("review", "bound", export(page, tmp_path), fails="picked by hand")
    page.locator(".text").first.press("u")

    page.fill("#sample-size", "62")
    page.click("#draw")
    assert page.inner_text("#sample-state") == ""
    page.fill("#sample-size", "30")
    page.click("#draw")
    assert page.inner_text("#count") == "1–25 of 30"
    press_slowly(page, "j", "r", *"a" * 28)
    assert page.is_disabled("#draw")
    cli("review", "bound", export(page, tmp_path), fails="1 of the 30 sampled texts have no")
    page.reload()
    press(page, "a")
    assert page.inner_text("#sample-state") == "30 of 30 sampled texts decided"

    path = export(page, tmp_path)
    bound = json.loads(cli("review", "bound", path, "--json").out)
    assert (bound["checked"], bound["sample"], bound["errors"]) == (61, 30, 1)
    assert bound["error_rate_at_most"] == pytest.approx(0.1486, abs=1e-4)
    drawn = {str(19 + index) for index in sampling.draw(bound["seed"], 61, 30)}
    assert {row["id"] for row in table(path) if row["in_sample"]} == drawn


def test_the_samples_size_is_free_until_work_on_the_sample_begins(show):
    page = show(numbered([1] * 6, needs_review=()))
    page.click("#draw")  # no size is chosen for the reader
    assert page.inner_text("#sample-state") == ""
    page.locator(".text").first.press("a")
    page.fill("#sample-size", "6")
    press(page, "Enter")
    page.reload()
    assert page.inner_text("#sample-state") == "1 of 6 sampled texts decided"
    assert page.is_enabled("#sample-size")
    page.locator(".text").last.press("a")
    page.reload()
    assert page.is_disabled("#sample-size")


def test_decisions_stay_with_their_own_page_and_text(show):
    record = Record("same", (("name", "Ada"),))
    rows = [(record, [generated(text, [(text, 1)])] * 2) for text in ("Ada", "Ada", "Bo")]
    page = show(rows, ["one", "two"])
    page.locator("button.rejected").nth(1).click()
    assert set(decisions(show(rows[:2], ["one", "two"]))) == {"undecided"}
    assert decisions(show(rows, ["one", "two"])) == ["undecided", "rejected", *["undecided"] * 4]


def test_two_tabs_share_their_decisions_and_either_clears_them(show):
    first = show(numbered([1, 1]))
    with first.context.new_page() as second:
        second.goto(first.url)
        first.locator("button.approved").first.click()
        second.locator("button.rejected").last.click()
        for page in (first, second):
            page.wait_for_selector("#progress:has-text('2 of 2')")
            assert decisions(page) == ["approved", "rejected"]
        second.once("dialog", lambda dialog: dialog.accept())
        second.click("#clear")
        first.wait_for_selector("#progress:has-text('0 of 2')")


def test_a_browser_that_keeps_nothing_says_so_and_still_exports(show, tmp_path):
    page = show(numbered([1]))
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    page.click("button.approved")
    assert "not keeping your decisions" in page.inner_text("#warning")
    assert table(export(page, tmp_path))[0]["decision"] == "approved"


def test_a_correction_is_not_lost_half_way(show, tmp_path):
    page = show(numbered([1]))
    press(page, "j", "c", "End")
    page.keyboard.type(" jar")  # these letters are keys elsewhere
    page.reload()
    assert page.input_value("textarea") == "Item0 jar"
    assert table(export(page, tmp_path))[0]["decision"] == "undecided"
    assert "correction to record 0" in page.inner_text("#warning")
    page.click(".save")
    press(page, "r", "c")
    assert page.input_value("textarea") == "Item0 jar"
    page.fill("textarea", " ")
    assert page.is_disabled(".save")
    press(page, "Escape")
    assert decisions(page) == ["rejected"]
    press(page, "c")
    page.fill("textarea", "Item0 ")  # the original again, which is still to be decided on
    press(page, "Enter")
    assert (decisions(page), texts(page, ".correction")) == (["undecided"], [])


def test_no_key_decides_on_a_text_that_is_out_of_sight_or_empty(show):
    page = show([*numbered([1] * 20), (Record("empty", ()), [generated("", [])])])
    page.press("#search", "a")
    page.fill("#search", "")
    page.locator(".text").first.press("Control+r")
    page.evaluate("scrollTo(0, 1500)")
    press(page, "a")
    assert focused_id(page) != "0"
    page.locator(".text").last.press("a")
    assert page.inner_text("#progress") == "0 of 21 decided"


def test_the_decision_filter_keeps_a_text_until_it_is_set_again(show):
    page = show(numbered([1] * 3))
    page.select_option("#decision", "undecided")
    page.locator(".text").first.press("a")
    assert (ids(page), focused_id(page)) == (["0", "1", "2"], "1")
    press_slowly(page, "r", "k")
    assert focused_id(page) == "1"
    page.select_option("#decision", "approved")
    assert ids(page) == ["0"]


def test_the_text_under_decision_is_shown_when_the_words_differ_from_it(show):
    marked_up = audited("<b>Ada</b>", [("Ada", 1)], 1)
    page = show(
        [(Record(0, ()), [generated("Ada sang", [("Ada", 1), ("sang", 0.3)]), marked_up])], "ab"
    )
    assert texts(page, ".written:visible p") == ["<b>Ada</b>"]
    page.fill("#threshold", "0.5")
    assert texts(page, ".written:visible p") == ["Ada sang", "<b>Ada</b>"]


def test_users_text_stays_text_in_the_export_and_comes_back_whole(cli, show, tmp_path):
    cells = [
        "=1+1", "+44 20", "-5", "-5 °C", "@home", "＝1", "\t=1", " =1", "'=1", "''-5", "'tis", "--",
        'a "b"; =c,\nd', "<img src=x>", "😀 東京",
    ]  # fmt: skip
    records = list(records_from_objects({"=head": cell} for cell in cells))
    page = show([(r, [generated(r.columns[0][1], [])]) for r in records], ["-system"])
    page.locator(".text").first.focus()
    press_slowly(page, *"a" * len(cells), "c")
    page.fill("textarea", "=SUM(A1)\n<i>")
    press(page, "Enter")
    assert texts(page, ".correction p") == ["=SUM(A1)\n<i>"]

    path = export(page, tmp_path)
    finals = [*cells[:-1], "=SUM(A1)\n<i>"]
    names = "'=head", "original_text", "final_text", "written_by"
    assert [[row[name] for name in names] for row in table(path)] == [
        list(map(safe_cell, (cell, cell, final, "-system")))
        for cell, final in zip(cells, finals, strict=True)
    ]
    assert table(path)[0]["final_text"] == "'=1+1"
    run = cli("review", "publish", path, "--output", tmp_path / "published.csv")
    assert "warning" not in run.err
    assert [r.columns for r in read_records(tmp_path / "published.csv")] == [
        (("=head", cell), ("text", final.strip()))
        for cell, final in zip(cells, finals, strict=True)
    ]


def test_every_shape_of_record_comes_back(cli, show, tmp_path):
    objects = [
        {"id": 2**60 + 1, "decision": "guilty", "final text": "none", "cdec_review": "x"},
        {"name": "Ada", "sizes": [{"eu": "38"}, {}, {"eu": "40", "tags": ["a", "b"]}]},
        {"table": [["award", "Gold"], ["award", "Silver"]]},
        {"triples": [["Ada", "knows", "Bo"], ["Bo", "subject", "Art"]]},
        {"notes": "é " * 20_000},
    ]
    records = list(records_from_objects(objects))
    page = show([(record, [generated("Ada", [("Ada", 1)])]) for record in records])
    press_slowly(page, "j", *"a" * len(records))
    path = export(page, tmp_path)
    first, *_, last = table(path)
    assert (first["decision"], first["review_decision"]) == ("guilty", "approved")
    assert max(len(cell) for name, cell in last.items() if name != "notes") < 32_767
    cli("review", "training", path, "--output", tmp_path / "train.jsonl")
    assert [(r.id, r.facts, r.triples) for r in read_records(tmp_path / "train.jsonl")] == [
        (r.id, r.facts, r.triples) for r in records
    ]
