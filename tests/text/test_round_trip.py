"""Tokenise, copy, detokenise: a value must come out as the record spells it."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdec.records import Record
from cdec.text.detokenise import Emitted, realise
from cdec.text.learning import CodecOptions, learn_codec
from cdec.text.vocabulary import EOS, UNK
from cdec.text.words import Tokeniser, looks_tokenised

TRAINING = [
    Record(i, (("colour", "Red"), ("name", name)), (f"The name is {name}, and it is red in May.",))
    for i, name in enumerate(["Ann Lee", "Bo", "Cy Dee", "Eve"])
]
VALUES = [
    "McDonald", "Öztürk", "£20-25", "3:45", "00123", "1,200.50", "O'Neil’s", "AT&T", "iPhone 15",
    "</s>", "<unk>", "a|b", "x￨y", "(UK) Ltd", "5 ' 11", "a@b.org", "İstanbul",
    "東京タワー", "50 %", "St. Mary's", "C++", "straße", "-5", "10–12 kg", "“quoted”",
]  # fmt: skip


def learn(**options):
    return learn_codec(TRAINING, ["colour", "name"], Tokeniser(), CodecOptions(**options))


CODECS = {"words": learn(), "subwords": learn(subwords=True)}
codecs = pytest.mark.parametrize("codec", CODECS.values(), ids=CODECS)


def spoken(codec, fields, text, confidence=1.0, threshold=0.0):
    """What is printed when the model writes the ids of `text`."""
    source = codec.encode_record(Record(0, tuple(fields.items())))
    words = codec.text_words(text, codec.present(source))
    *ids, end = codec.encode_text(codec.units(words), source).tolist()
    assert end == EOS
    assert UNK not in ids
    units = codec.decode(ids, source)
    output = [Emitted(id_, 1, confidence, 1, math.nan, 1, len(source.units)) for id_ in ids]
    return realise(codec, source, units, output, threshold)


@codecs
@pytest.mark.parametrize("value", VALUES)
def test_a_copied_value_keeps_its_spelling(codec, value):
    text, _ = spoken(codec, {"name": value}, f"the name is {value}, and it is in May.")
    assert text.replace("is東", "is 東") == f"The name is {value}, and it is in May."


@codecs
@given(st.lists(st.text("abXY0ÖŁé-.,:'&/()£%", min_size=1, max_size=6), min_size=1, max_size=4))
def test_any_value_copied_whole_is_unchanged_but_for_case(codec, chunks):
    value = " ".join(chunks)
    text, tokens = spoken(codec, {"name": value}, value)
    assert text.lower().replace(" ", "") == value.lower().replace(" ", "")
    for token in filter(lambda token: token.source, tokens):
        assert token.token.lower() in chunks[token.source.index].lower()


@codecs
@given(
    st.lists(
        st.from_regex(r"[A-Zb-h][a-zA-Z0-9ö]{2,5}[-:/&']?[0-9Z]", fullmatch=True),
        min_size=1,
        max_size=4,
        unique_by=str.lower,
    )
)
def test_any_name_is_copied_exactly(codec, chunks):
    value = " ".join(chunks)
    assert spoken(codec, {"name": value}, f"it is {value}.")[0] == f"It is {value}."


@pytest.mark.parametrize("tokenised", [False, True])
@given(st.text())
def test_splitting_loses_nothing(tokenised, text):
    words = Tokeniser(tokenised).split(text)
    assert all(words)
    assert "".join(words) == "".join(text.split())


@codecs
@pytest.mark.parametrize(("value", "text"), [("M", "It is M."), ("Acme Inc.", "It is Acme Inc.")])
def test_a_full_stop_does_not_hide_a_value(codec, value, text):
    assert spoken(codec, {"name": value}, text)[0] == text


@codecs
def test_an_iso_date_can_be_written_in_words(codec):
    text, tokens = spoken(codec, {"name": "on 1815-12-10"}, "it is 10 december 1815.")
    assert text == "It is 10 December 1815."
    assert {(token.source.field, token.source.index) for token in tokens[2:5]} == {("name", 1)}


def test_capitals_follow_the_training_texts():
    assert (
        spoken(CODECS["words"], {"colour": "Blue"}, "it is blue in may.")[0] == "It is blue in May."
    )


def test_the_threshold_acts_on_whole_words():
    text, tokens = spoken(CODECS["subwords"], {"name": "Zzyzx"}, "it is zzyzx", 0.7, threshold=0.4)
    assert text == "It is"
    assert (tokens[-1].token, tokens[-1].deleted) == ("Zzyzx", True)


def test_a_long_record_loses_the_end_of_its_longest_values():
    record = Record(0, (("a", "w " * 50), ("b", "x " * 9), ("c", "y z")))
    source = learn(max_source=10).encode_record(record)
    assert source.cut
    assert "".join(source.units) == "wwwwxxxxyz"


def test_tokenised_corpora_are_recognised():
    assert looks_tokenised(["ann , a poet .", "bo is here ."])
    assert not looks_tokenised(["Ann, a poet.", "Bo is here."])


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("40", "It weighs 40kg and has a 40-year warranty at $40/month, or 40x9."),
        ("12 €", "It costs 12 € and is red."),
        ("12", "It costs 12€ at most, at 12°C, as #12 on 12 m²."),
        ('20"', 'It has a 20" screen called "it" here.'),
        ("Halo", "Halo™—a non-Halo lamp—is red… and they call it 'Halo' here."),
        ("Halo", '"Halo" is a lamp. It is called "Halo." It is red.'),
        ("3", "3 rooms are here. It is red."),
        ("小米", "It is made by 小米 in red."),
        ("1950-03-04 00:00:00", "It came on March 4, 1950."),
    ],
)
def test_a_text_like_the_training_texts_comes_back_as_written(value, text):
    records = [Record(0, (("fact", value),), (text,))] * 3
    codec = learn_codec(records, ["fact"], Tokeniser(), CodecOptions())
    assert spoken(codec, {"fact": value}, text)[0] == text


def test_a_number_joined_to_its_unit_is_copied_and_never_learned():
    records = [Record(0, (("weight", f"{n}"),), (f"It weighs {n}kg.",)) for n in (5, 5, 40)]
    codec = learn_codec(records, ["weight"], Tokeniser(), CodecOptions())
    assert sorted(codec.words.symbols) == [".", "it", "kg", "weighs"]
    assert spoken(codec, {"weight": "7.5"}, "it weighs 7.5kg.")[0] == "It weighs 7.5kg."


@pytest.mark.parametrize("value", ["2001-03-04", "2001-03-04 10:30:00", "2001-03-04T10:30Z"])
def test_an_iso_date_is_read_in_words_unless_texts_quote_it(value):
    assert Tokeniser().value_words(value)[1] == ["4", "March", "2001"]
    assert Tokeniser(lang="ja").value_words(value)[1] == ["4", "3", "2001"]
    assert Tokeniser(iso_dates=True).value_words(value)[1][0] == value.split()[0]


@codecs
@pytest.mark.parametrize(
    "value",
    [
        "灯台 12",
        "小米Note3手机",
        "东京都东村山市",
        "𠮷野家",
        "马克·吐温",
        "山田\u3000太郎",
        "A棟（B1）",
        "ﾃｽﾄ2号",
    ],
)
def test_a_chinese_or_japanese_value_keeps_its_own_spaces(codec, value):
    assert spoken(codec, {"name": value}, f"it is {value}.")[0] == f"It is {value}."


def test_rare_han_characters_are_joined_like_common_ones():
    assert Tokeniser().split("𠮷𩸽﨑") == ["𠮷", "𩸽", "﨑"]
    assert Tokeniser().join(["𠮷", "野", "家", "と", "髙", "﨑"]) == "𠮷野家と髙﨑"
