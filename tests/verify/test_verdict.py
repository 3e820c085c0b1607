import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cdec.faithful.repair import clean
from cdec.records import Record
from cdec.text.markup import visible
from cdec.verify import auditing

from .marks import ADA, COLLEGE, KETTLE, PUB, STRICT, audit, learned, record

PIECES = """Ada Quill is a an the of in on by near not born died capital leader students and who
    10 December 1815 1815-12-10 0000-13-40 1.2.3 -5 1e9 ² ٣ 5 out Leeds Norland Port Avon pub kg $
    family , . ( ) -lrb- " 's - -- … 東京 ́ İ million U.S. <b> </b> ** &amp; \\n 🎨 1/2 x £ <1"""
WORDS = st.sampled_from(PIECES.split()) | st.text(max_size=4)
TEXTS = st.lists(WORDS, max_size=16).map(" ".join)
FIELDS = st.lists(
    st.tuples(st.sampled_from([*ADA, *PUB, "", "?"]), TEXTS.filter(str.strip)), max_size=4
)
RECORDS = st.sampled_from([ADA, PUB, KETTLE, COLLEGE]).map(record) | FIELDS.map(
    lambda fields: Record(0, tuple(fields))
)


@settings(max_examples=400)
@given(RECORDS, TEXTS)
@example(Record(0, (("name", "Ada"),)), "Ada {Ð ,")
def test_any_text_gets_a_consistent_verdict_from_matching(record, text):
    assert_consistent(STRICT, record, text)


@settings(max_examples=80)
@given(RECORDS, TEXTS)
@example(Record(0, ()), "Ada is.")
def test_any_text_gets_a_consistent_verdict_from_the_learned_verifier(record, text):
    assert_consistent(learned(), record, text)


def assert_consistent(verifier, record, text):
    verdict = auditing.audit(verifier, record, text)
    line = json.loads(json.dumps(verdict.to_json(), allow_nan=False))
    assert 0 <= line["faithfulness"] <= 1
    assert "".join(token["token"] for token in line["tokens"]) == "".join(
        visible(text).text.split()
    )
    spanned = {i for span in line["unsupported_spans"] for i in range(span["start"], span["end"])}
    for span in line["unsupported_spans"]:
        assert text[span["char_start"] : span["char_end"]] == span["text"]
    unjudged = "could not be judged" in (line["reason"] or "")
    assert (line["status"] == "checked") == (not (spanned or line["ill_formed"] or unjudged))
    for i, token in enumerate(line["tokens"]):
        assert token["supported"] == (token["support"] >= 0.5) == (i not in spanned)
        if source := token["source"]:
            values = [value for name, value in record.fields if name == source["field"]]
            assert any(source["index"] < len(value.split()) for value in values)
    if cleaned := clean(verifier, record, verdict):
        assert not auditing.audit(verifier, record, cleaned).unsupported_spans


def test_each_further_error_lowers_the_score():
    texts = [
        "Ada Quill was an English painter born in 1815.",
        "Ada Quill was an English painter born in 1816.",
        "Ada Quill was an Irish painter born in 1816.",
    ]
    first, second, third = (audit(ADA, text).faithfulness for text in texts)
    assert first > second > third


@pytest.mark.parametrize(
    ("text", "flaw"),
    [
        ("Ada Quill was a painter.", None),
        ('Ada Quill was a "painter."', None),
        ("Leeds is the city that Ada Quill was born in.", None),
        ("", "empty"),
        ("ada quill is a .", "breaks off"),
        ("Ada Quill was born in ().", "breaks off"),
        ("Ada Quill:\n- painter", None),
        ("Ada Quill was a painter and.", "breaks off"),
        ("Ada Quill was born in.", "breaks off"),
        ("ada quill -lrb- born 1815 was a painter .", "unpaired bracket"),
        ("Ada Quill was a painter and painter.", "repeats itself"),
        ("Ada Quill was a painter", "no full stop"),
    ],
)
def test_ill_formed_texts_are_named(text, flaw):
    assert audit(ADA, text).ill_formed == flaw


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Ada Quill was a famous English painter.", "Ada Quill was an English painter."),
        ("Ada May Quill was a poet and painter.", "Ada Quill was a painter."),
        ("Ada Quill was a painter, who won a medal in 1840.", "Ada Quill was a painter."),
        ("Ada Quill was a painter from Paris.", "Ada Quill was a painter."),
        ("Ada Quill was a painter. Critics adored her.", "Ada Quill was a painter."),
        ("Ada Quill was a sculptor.", None),
        ("Ada Quill was born in Paris.", None),
    ],
)
def test_cleaning_leaves_a_whole_sentence_or_nothing(text, cleaned):
    assert clean(STRICT, record(ADA), audit(ADA, text, main=STRICT)) == cleaned


def test_cleaning_keeps_no_word_that_nothing_judged():
    verifier, text = learned(), "Ada Quill est une painter qui guérit tous les malades."
    assert clean(verifier, record(ADA), auditing.audit(verifier, record(ADA), text)) is None


VAN = {"name": "Tern", "price": "$9,200", "colour": "red", "type": "van", "city": "Leeds"}


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Tern sells at $9,200.", None),
        ("Tern fetched $9,200.", None),
        ("Tern cost $9,200.", None),
        ("Tern cost $9,200 and is red.", None),
        ("Yours truly for $9,200.", None),
        ("At $9,200, this is an absolute steal.", None),
        ("Tern, which is red, delights Leeds.", None),
        ("Tern is a van worth $9,200.", None),
        ("Tern is a van serving Leeds.", None),
        ("Tern is a van that won Leeds.", "Tern is a van."),
        ("Tern is red. It costs $9,200.", "Tern is red."),
        ("Tern is a red panel van.", "Tern is a red van."),
        ("Tern is in Leeds, is red and is a van.", "Tern is in Leeds, is red and is a van."),
    ],
)
def test_cleaning_never_takes_a_verb_from_what_it_keeps(text, cleaned):
    assert clean(STRICT, record(VAN), audit(VAN, text, main=STRICT)) == cleaned
