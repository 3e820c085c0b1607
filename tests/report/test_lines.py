import pytest

from cdec.records import Record
from cdec.records.record import triple_fields
from cdec.report.lines import has_words, text_at, words_of
from cdec.review.fields import shown_fields, source_fields

from .lines import audited, generated


def line_of(text, tokens):
    """A token that starts with ~ was deleted."""
    words = [(t.lstrip("~"), 0.1 if t.startswith("~") else 0.9) for t in tokens.split()]
    return generated(text, words, threshold=0.5)


@pytest.mark.parametrize(
    ("text", "tokens", "whole"),
    [
        ("Ada (1815) wrote, too.", "Ada ( 1815 ) wrote , too .", "Ada (1815) wrote, too."),
        ("Ada is a.", "Ada is a ~poet .", "Ada is a poet."),
        ("Ada (1815)", "Ada ( ~born 1815 )", "Ada (born 1815)"),
        ("Ada wrote", "~Lady Ada ~, wrote", "Lady Ada, wrote"),
        ('"Notes" sold', '" Notes " ~never sold', '"Notes" never sold'),
        ("ada is a .", "ada is a ~poet .", "ada is a poet ."),
        ("東京です。", "東 京 ~都 で す 。", "東京都です。"),
        ("a a b", "a ~a a b", "a a a b"),
        ("", "~All ~gone", "All gone"),
        ("", "", ""),
    ],
)
def test_deleted_words_go_back_with_the_texts_spacing(text, tokens, whole):
    line = line_of(text, tokens)
    assert "".join(" " * word.space + word.text for word in words_of(line)) == whole
    assert text_at(line, 0.0) == whole
    assert text_at(line, 0.5) == text


def test_a_higher_threshold_closes_the_gaps():
    words = [("Ada", 1), ("(", 1), ("born", 0.3), ("1815", 0.5), (")", 1), ("sang", 0.2), (".", 1)]
    assert text_at(generated("Ada (born 1815) sang.", words), 0.5) == "Ada (1815)."


def test_an_audited_word_is_spelled_as_in_the_text():
    line = audited("Ada (poet)", [("ada", 1), ("-lrb-", 1), ("poet", 0.2), ("-rrb-", 1)], 0.5)
    assert [(w.text, w.marked) for w in words_of(line)] == [
        ("Ada", False), ("(", False), ("poet", True), (")", False),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "tokens",
    [None, "a", ["a"], [{"token": "a"}], [{"token": 1, "confidence": 1}],
     [{"token": "a", "confidence": "high"}], [{"token": "a", "confidence": float("nan")}]],
)  # fmt: skip
def test_malformed_tokens_are_noticed(tokens):
    assert not has_words({"text": "a", "tokens": tokens})


def test_a_repeated_name_is_settled_by_the_position():
    triples = (("Ada", "home", "New York"), ("Ada", "home", "New Delhi"), ("Bo", "home", "Rome"))
    fields = shown_fields(Record(0, triple_fields(triples), triples=triples))
    assert [field.name for field in fields] == ["subject", "home", "home", "subject", "home"]
    words = [
        ("Bo", 1, "subject", 0, 4), ("left", 1), ("New", 1, "home", 0, 3),
        ("for", 1), ("Ada", 1, "subject", 0, 2),
    ]  # fmt: skip
    line = generated("Bo left New for Ada", words)
    assert source_fields(fields, words_of(line)) == [3, None, 2, None, 0]
