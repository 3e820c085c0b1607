import pytest

from cdec.text.document import Document


@pytest.mark.parametrize(
    "written",
    [
        "The <em>Orb</em> lamp holds 2&nbsp;bulbs.",
        '<div class="a"><P>The Orb lamp holds 2 bulbs.</P></div><!-- draft -->',
        "<style>p { color: red }</style>The Orb lamp<br/>holds 2 bulbs.",
        "## The **Orb** _lamp_ holds `2` bulbs.",
        "- The [Orb](https://a.example/orb) lamp 💡 holds 2 bulbs. 👍🏽",
        "The Orb lamp\\nholds 2 bulbs.\\r\\n",
        "The &#79;rb l<b>am</b>p holds 2 bulbs.",
    ],
)
def test_markup_is_no_word_and_offsets_point_into_the_text_as_written(written):
    document = Document.from_text(written)
    assert list(document.words) == ["The", "Orb", "lamp", "holds", "2", "bulbs", "."]
    for i in (0, 3, 4, 5):
        assert written[slice(*document.span(i))] == document.words[i]


@pytest.mark.parametrize(
    "text", ["Its mass is <1 kg or >3 kg.", "2 * 3 * 4 is a_b_c.", "It is <made of gold>.", "AT&T;"]
)
def test_what_only_looks_like_markup_stays(text):
    assert "".join(Document.from_text(text).words) == text.replace(" ", "")


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("<p>A <b>fine</b> lamp.</p>", "<p>A lamp.</p>"),
        ("<p>A <b>fine old</b> lamp.</p>", "<p>A <b>old</b> lamp.</p>"),
        ("A **fine** lamp.", "A lamp."),
        ("A **old fine** lamp.", "A **old** lamp."),
        ("<ul><li>A lamp</li><li>fine</li></ul>", "<ul><li>A lamp</li></ul>"),
    ],
)
def test_cutting_a_word_leaves_the_markup_balanced(written, left):
    document = Document.from_text(written)
    at = document.words.index("fine")
    assert document.without(at, at + 1).text == left


def test_sentences_end_at_stops_and_list_items_but_not_at_wrapped_lines():
    document = Document.from_text('Dr. Orr said "go." It was\nlate.\n* red\n* blue')
    assert [document.quote(s.start, s.stop) for s in document.sentences()] == [
        'Dr. Orr said "go."',
        "It was\nlate.",
        "red",
        "blue",
    ]
