from dataclasses import replace

import pytest

from cdec.records import Record
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.writers.composer import Composer
from cdec.writers.writer import generate
from tests.faithful.conftest import ADA


def composed(statistics, *fields, **options):
    (result,) = generate(Composer(statistics.slots, **options), [Record(0, fields)])
    for token in result.tokens:
        if token.source:
            assert token.token in fields[token.source.position][1].split()[token.source.index]
    return result.text


def test_composed_sentences(learned):
    assert composed(learned, *ADA.fields) == (
        "Ada Quill, a painter, was born on 3 July 1966 in Port Ellen and died on 9 May 2001."
    )
    release = ("title", "Halo"), ("release_date", "1999")
    assert composed(learned, *release) == "Halo was released in 1999."
    poet = ("name", "Ada"), ("occupation", "poet")
    assert composed(learned, *poet) == "The occupation of Ada is poet."


@pytest.mark.parametrize("date", ["9:00", "before 3 May 1900", "1900 (disputed)"])
def test_an_uncertain_date_is_not_told_as_an_event(learned, date):
    assert "was born" not in composed(learned, ("name", "Ada"), ("birth_date", date))


@pytest.mark.parametrize("place", ["Adamstown", "Ada, Ohio"])
def test_a_fact_that_holds_the_name_is_kept(learned, place):
    assert composed(learned, ("name", "Ada"), ("birth_place", place)) == f"Ada was born in {place}."


def test_there_is_no_sentence_where_no_form_fits(learned):
    assert not composed(learned, ("name", "Ada"), ("birth_date", "unknown"), ("xq", "7"))
    assert not composed(learned, ("birth_date", "1966"))
    assert not composed(learned, *ADA.fields, most_words=5)
    triples = replace(ADA, triples=(("a", "b", "c"),))
    assert not generate(Composer(learned.slots), [triples])[0].text


def test_another_language_gets_no_english():
    fields, text = (
        (("name", "Ana Ruiz"), ("birth_place", "Alicante")),
        "Ana Ruiz nació en Alicante.",
    )
    records = [Record(i, (*fields, ("n", str(i))), (text,)) for i in range(20)]
    assert not composed(CorpusStatistics.learn(records), *fields)
