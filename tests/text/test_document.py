import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdec.text.document import Document
from cdec.text.markup import visible

TEXT = "  Ada 🎨 (born 1815,\tLeeds) isn't a poet."
PIECES = st.sampled_from([*TEXT.split(), " ", "\n", "\u00a0", "\x1c", "-lrb-", "東京", " ."])


@given(st.lists(PIECES | st.text(max_size=3), max_size=12).map("".join))
def test_offsets_point_at_the_words_and_only_white_space_is_left(written):
    marked_up = Document.from_text(written)
    assert all(start < end for start, end in zip(marked_up.starts, marked_up.ends, strict=True))
    document = marked_up.visible  # emoji and markup are no words
    text = document.text
    assert text == visible(written).text
    spans = list(zip(document.starts, document.ends, strict=True))
    assert [text[start:end] for start, end in spans] == list(document.words)
    assert "".join(document.words) == "".join(text.split())
    for i, (word, chunk) in enumerate(zip(document.words, document.chunk_indices(), strict=True)):
        assert word in text.split()[chunk]
        assert document.words_in(*spans[i]) == range(i, i + 1)


def test_a_span_finds_every_word_that_it_touches():
    document = Document.from_text(TEXT)
    touched = document.words_in(TEXT.index("rn"), TEXT.index("eds"))
    assert document.quote(touched.start, touched.stop) == "born 1815,\tLeeds"
    assert not document.words_in(0, 2)
    assert document.words[document.word_at(TEXT.index("815"))] == "1815"


@pytest.mark.parametrize(
    ("text", "start", "end", "left"),
    [
        ("Ada (Irish; born 1815) sang.", 2, 4, "Ada (born 1815) sang."),
        ("ada ( irish ; born 1815 ) sang .", 2, 4, "ada ( born 1815 ) sang ."),
        ("Dame Ada sang well.", 0, 1, "Ada sang well."),
        ("Ada sang well.", 2, 3, "Ada sang."),
    ],
)
def test_removing_words_keeps_the_spacing_of_the_rest(text, start, end, left):
    assert Document.from_text(text).without(start, end) == Document.from_text(left)


def test_replacing_a_word_moves_the_offsets_after_it():
    document = Document.from_text("Ada is a poet, painter.")
    assert document.with_word(4, "and", " ") == Document.from_text("Ada is a poet and painter.")
