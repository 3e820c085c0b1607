import io

import pytest

from cdec.records import Record
from cdec.report.lines import text_at
from cdec.review.page import write_page
from tests.report.lines import audited, generated

from .pages import ids, numbered, texts

ADA = Record("ada", (("name", "Ada Lovelace"), ("home", "São Paulo, Brazil")), ("Ada wrote.",))
WORDS = [
    ("Ada", 0.9, "name", 0), ("is", 0.6), ("famous", 0.12499), ("in", 0.3),
    ("Brazil", 0.8, "home", 2, 1), (".", 0.9),
]  # fmt: skip
LINE = generated("Ada is in Brazil.", WORDS, threshold=0.125)


def styles(page, name):
    script = "(words, name) => words.map((word) => getComputedStyle(word)[name])"
    return page.locator(".word").evaluate_all(script, name)


def test_rows_are_written_as_they_arrive():
    out = io.StringIO()

    def rows():
        yield ADA, [LINE]
        assert "Lovelace" in out.getvalue()

    write_page(out, rows(), ["ours"], title="$rows $script", threshold=0)
    assert "<title>$rows $script</title>" in out.getvalue()


def test_each_system_needs_a_text():
    with pytest.raises(ValueError, match="1 texts for 2 systems"):
        write_page(io.StringIO(), [(ADA, [LINE])], ["a", "b"], title="", threshold=0)


def test_the_record_and_the_systems_stand_side_by_side(show):
    page = show([(ADA, [LINE, generated("Ada.", [("Ada", 1), (".", 1)])])], ["one", "two"])
    assert texts(page, ".sentence") == ["Ada is famous in Brazil.", "Ada."]
    assert texts(page, ".text h3") == ["one", "two"]
    record, one, two = (box.bounding_box() for box in page.locator(".record, .text").all())
    assert record["y"] == one["y"] == two["y"]
    assert record["x"] < one["x"] < two["x"]


def test_pointing_and_tabbing_light_the_field(show):
    page = show([(ADA, [LINE])])
    page.locator(".word", has_text="Brazil").hover()
    assert texts(page, ".field.lit dd") == ["São Paulo, Brazil"]
    assert texts(page, "mark") == ["Brazil"]
    assert texts(page, "#tip dd") == [
        "home",
        "São Paulo, Brazil",
        "0.800",
        "0.750",
        "0.250",
        "0.900",
    ]
    page.locator(".field").first.hover()
    assert texts(page, ".word.lit") == ["Ada"]
    page.mouse.move(0, 0)
    assert texts(page, ".lit, mark") == []
    page.focus("#threshold")
    page.keyboard.press("Tab")
    assert texts(page, ".field.lit dt") == ["name"]
    page.keyboard.press("Tab")
    assert texts(page, ".lit") == ["is"]


def test_a_long_record_scrolls_to_the_field(show):
    record = Record(0, tuple((f"f{i}", f"v{i}") for i in range(80)))
    page = show([(record, [generated("v70", [("v70", 1, "f70", 0, 70)])])])
    page.focus(".word")
    panel, mark = (page.locator(name).bounding_box() for name in (".record dl", "mark"))
    assert panel["y"] < mark["y"] < panel["y"] + panel["height"]


def test_arrows_move_between_records(show):
    page = show(numbered([1, 1]))
    page.locator(".word").first.press("ArrowDown")
    assert texts(page, "mark") == ["Item1"]


def test_no_state_is_told_by_colour_alone(show):
    audit = audited("Ada sang", [("Ada", 1, "name", 0), ("sang", 0.1)], 0.5)
    page = show([(ADA, [LINE, audit])], ["generated", "audited"])
    lines = styles(page, "textDecorationLine")
    assert lines == ["none", "none", "line-through", *["none"] * 4, "underline"]
    assert styles(page, "fontWeight")[:2] == ["700", "400"]
    assert styles(page, "backgroundSize")[:2] == ["90% 2px", "60% 2px"]
    assert len(set(styles(page, "backgroundColor")[:5])) == 5
    description = page.locator(".word.deleted").get_attribute("aria-description")
    assert description == "Confidence 0.12, deleted"


def test_an_audit_gives_its_reasons(show):
    line = audited("Ada is a", [("Ada", 0.1), ("is", 1), ("a", 1)], 0.25) | {
        "unsupported_spans": [{"start": 0, "end": 1, "text": "Ada", "reason": "<b>unknown"}],
        "ill_formed": "breaks off",
    }
    page = show([(ADA, [line])], threshold=0.5)
    assert texts(page, ".notes li") == [
        "“Ada” <b>unknown",
        "Ill-formed breaks off",
    ]
    assert texts(page, ".score, #evidence") == ["Evidence used: match.", "faithfulness 0.25"]


def test_the_slider_moves_the_threshold(show):
    page = show([(ADA, [LINE])])
    for threshold, deleted in [("0", []), ("0.3", ["famous"]), ("0.305", ["famous", "in"])]:
        page.fill("#threshold", threshold)
        assert texts(page, ".word.deleted") == deleted
    assert texts(page, "#summary td") == ["0.60", "33.3%", "0.0%"]
    page.click("#reset")
    assert texts(page, ".word.deleted") == ["famous"]
    assert page.inner_text("#threshold-value") == "0.125"


def test_the_slider_shows_the_sentence_that_each_threshold_prints(show):
    bold = generated("Ada is famous", [("Ada", 0.9), ("is", 0.6), ("famous", 0.1)])
    careful = generated("Ada is here", [("Ada", 0.9), ("is", 0.6), ("here", 0.3)])
    line = careful | {"by_threshold": [bold | {"up_to": 0.1}, careful | {"up_to": 1}]}
    page = show([(ADA, [line])])
    assert texts(page, ".sentence") == ["Ada is here"]
    for threshold in ("0", "0.1", "0.105", "0.3", "0.305"):
        page.fill("#threshold", threshold)
        assert " ".join(texts(page, ".word:not(.deleted)")) == text_at(line, float(threshold))
    assert texts(page, ".word:not(.deleted)") == ["Ada", "is", "here"]


def test_search_ignores_case_and_accents(show):
    page = show([(ADA, [LINE]), *numbered([1, 1])])
    for query, found in [("SAO famous", ["ada"]), ("item1", ["1"]), (".*", [])]:
        page.fill("#search", query)
        assert ids(page) == found
    assert page.inner_text("#records") == "No record matches."


def test_search_finds_corrections_and_takes_any_apostrophe(show):
    curly = generated("Ada’s “Notes”", [("Ada’s", 1), ("“", 1), ("Notes", 1), ("”", 1)])
    page = show([(Record("ada", (("home", "O'Hare"),)), [curly]), *numbered([1, 1])])
    page.fill("#search", "item")  # what was searched once must not be remembered
    page.locator(".text").last.press("c")
    page.fill("textarea", "A walnut stool")
    page.keyboard.press("Enter")
    for query, found in [("walnut", "1"), ("ada's", "ada"), ('"notes"', "ada"), ("o’hare", "ada")]:
        page.fill("#search", query)
        assert ids(page) == [found]


def test_worst_first_follows_the_slider(show):
    def line(*values):
        choices = [generated(f"at{value}", [(f"at{value}", value)]) for value in values]
        limits = zip(choices, [*values[:-1], 1], strict=True)
        return choices[0] | {"by_threshold": [text | {"up_to": limit} for text, limit in limits]}

    page = show([(Record(0, ()), [line(0.2, 0.9)]), (Record(1, ()), [line(0.6)])], threshold=0)
    page.select_option("#order", "worst")
    for threshold, order in [("0.5", "10"), ("0.1", "01")]:
        page.fill("#threshold", threshold)
        assert ids(page) == list(order)


def test_worst_first_by_any_system_or_by_one(show):
    scores = [(0.9, 0.5), (0.6, 0.9), (0.7, 0.2)]
    rows = [
        (Record(i, ()), [audited("a", [("a", 1)], s) for s in pair])
        for i, pair in enumerate(scores)
    ]
    page = show(rows, ["one", "two"], threshold=0.5)
    for order, expected in [
        ("Worst first", "201"),
        ("Worst first: one", "120"),
        ("Input order", "012"),
    ]:
        page.select_option("#order", label=order)
        assert ids(page) == list(expected)


def test_a_sentence_opens_into_figure_2(show):
    page = show([(ADA, [LINE, generated("Ada", WORDS[:1], base=False)])], ["one", "two"])
    page.locator(".open").first.click()
    assert [" ".join(row.split()) for row in texts(page, "figure tr")] == [
        "Attention score" + " 0.75" * 6,
        "Base-LM probability" + " 0.25" * 6,
        "Confidence 0.90 0.60 0.12 0.30 0.80 0.90",
        "one Ada is famous in Brazil .",
    ]
    assert texts(page, "figure th.deleted") == ["famous"]
    for button in page.locator(".open").all():
        button.click()
    assert texts(page, "figure th[scope=row]") == ["Attention score", "Confidence", "two"]


@pytest.mark.parametrize(
    "text", ["</script></title><script>alert(1)</script>", "<!--<script>", "<img/src=x>&lt;\u2028é"]
)
def test_markup_stays_text(show, text):
    [word, *_] = text.split()
    line = generated(word, [(word, 1, text, 0)])
    page = show([(Record(text, ((text, word),), (word + "!",)), [line, line])], [text, "b"], text)
    page.locator(".open").first.click()
    page.locator(".word").first.hover()
    for selector in ("h1", ".record h2 bdi", ".field dt", ".text h3", "#tip dd"):
        assert page.locator(selector).first.text_content() == text
    for selector in (".word", "mark", "figure th[scope=col]", "#tip b"):
        assert page.locator(selector).first.text_content() == word
    assert page.locator("script, img").count() == 4  # the page's own


def test_ten_thousand_records_are_searched_and_sorted_but_not_all_drawn(show):
    page = show(numbered([0.9] * 9998 + [0.2, 0.1]))
    assert ids(page) == [str(i) for i in range(25)]
    page.click("#next")
    assert page.inner_text("#count") == "26–50 of 10,000"
    page.select_option("#order", "worst")
    assert ids(page)[:3] == ["9999", "9998", "0"]
    page.check("#only-marked")
    assert ids(page) == ["9999"]
    page.fill("#threshold", "0.5")
    assert ids(page) == ["9999", "9998"]


def test_nothing_to_show(show):
    assert show([]).inner_text("#records") == "No records."
    assert texts(show([(Record(0, ()), [generated("", [])])]), ".sentence") == ["No text"]
