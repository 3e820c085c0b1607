"""A model learns where its training texts have line breaks, and learns no markup."""

import pytest

from cdec.metrics.normaliser import Normaliser
from cdec.records import Record
from cdec.text.learning import CodecOptions, learn_codec
from cdec.text.paragraphs import running_text
from cdec.text.piece_codec import WritesPieces
from cdec.text.pieces import Pieces
from cdec.text.words import Tokeniser

from . import test_round_trip


def spoken(codec, fields, text):
    return test_round_trip.spoken(codec, fields, running_text(text))


def learn(text, **options):
    records = [Record(0, (("name", "Orb"),), (text,))] * 3
    return learn_codec(records, ["name"], Tokeniser(), CodecOptions(**options))


@pytest.mark.parametrize("subwords", [False, True])
@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<p>The <b>Orb</b> glows.</p>\n<p>It is small.</p>", "The Orb glows.\n\nIt is small."),
        ('<h2>Orb™</h2><ul class="x"><li>Oak &amp; ash</li></ul>', "Orb™\n\nOak & ash"),
        ("The Orb glows.<br>It is small.", "The Orb glows.\nIt is small."),
        ("The Orb glows.\\nIt is small.", "The Orb glows.\nIt is small."),
        ("The Orb glows. \n\n\nIt is\nsmall.\nBuy it.", "The Orb glows.\n\nIt is small.\nBuy it."),
    ],
)
def test_a_text_comes_back_with_its_paragraphs(subwords, written, shown):
    text, tokens = spoken(learn(written, subwords=subwords), {"name": "Orb"}, written)
    assert text == shown
    assert "".join(token.token for token in tokens) == "".join(shown.split())


def test_a_text_on_one_line_with_no_html_keeps_its_symbols():
    assert running_text("* 1950, *not* <5") == "* 1950, *not* <5"


def test_tags_are_no_words():
    text = '<p style="margin: 0">Orb&nbsp;glows</p>'
    assert learn(text).words.symbols == ["glows"]


@pytest.mark.parametrize(
    ("value", "shown", "last"),
    [
        ("<b>Lumo</b>", "Lumo", 0),
        ('<a href="b" title="Co">Caf&eacute;&nbsp;Co</a> Ltd', "Café Co Ltd", 3),
        ("Halo™ <i>b</i>", "Halo™ b", 1),
        ("<1 kg & up", "<1 kg & up", 3),
    ],
)
def test_a_value_is_copied_without_its_html(value, shown, last):
    codec = learn("Orb glows.")
    source = codec.encode_record(Record(0, (("name", value),)))
    assert "".join(source.units) == "".join(shown.lower().split())
    text, tokens = spoken(codec, {"name": value}, shown)
    assert (text, tokens[-1].source.index) == (shown, last)


def test_a_text_neither_starts_nor_ends_with_a_break():
    codec = learn("Orb glows.\n\nOrb hums.\nOrb fits.")
    assert (
        spoken(codec, {"name": "Orb"}, "⁋ Orb glows. ↵ ⁋ Orb hums. ↵")[0]
        == "Orb glows.\n\nOrb hums."
    )


def test_a_reference_is_scored_without_its_tags():
    assert Normaliser(False).words("<p>Oak&nbsp;<b>lid</b></p>") == ["oak", "lid"]


@pytest.mark.parametrize("subwords", [False, True])
def test_a_pretrained_tokeniser_that_lacks_the_breaks_still_writes_them(checkpoints, subwords):
    text = "Orb glows.\n\nOrb hums.\nOrb fits."
    pieces = Pieces((checkpoints / "t5" / "tokenizer.json").read_text("utf-8"), 512)
    codec = WritesPieces.over(learn(text, subwords=subwords), pieces)
    assert spoken(codec, {"name": "Orb"}, text)[0] == text


def test_a_break_that_the_training_texts_lack_is_left_out(checkpoints):
    pieces = Pieces((checkpoints / "t5" / "tokenizer.json").read_text("utf-8"), 512)
    words = learn("Orb glows. Orb hums.")
    for codec in (words, WritesPieces.over(words, pieces)):
        assert (
            spoken(codec, {"name": "Orb"}, "Orb glows.\n\nOrb hums.")[0] == "Orb glows. Orb hums."
        )


def test_even_a_rare_break_can_be_written():
    assert learn("Orb glows.\n\nOrb hums.", text_threshold=9).words.symbols == ["⁋"]
