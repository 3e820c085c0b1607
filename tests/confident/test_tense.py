from dataclasses import replace

import pytest

from cdec.faithful.requirements import sure_tense
from cdec.text.document import Document
from cdec.verify.auditing import audit
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.statistics.tense import TenseModel
from cdec.verify.tense import Tense, in_neutral_tense, main_statement
from cdec.verify.values.periods import period_of
from tests.confident.ferries import WRITTEN, records, ship


@pytest.mark.parametrize(
    ("value", "period"),
    [
        ("1990–1998", (1998, False)),
        ("2001 -- 2004 2004 --", (2004, True)),
        ("1999 & ndash ; present", (1999, True)),
        ("since March 2009", (2009, True)),
        ("2009 to date", (2009, True)),
        ("1908-03-07", (1908, False)),
        ("3 July 1966", (1966, False)),
        ("present", None),
        ("12500 km", None),
    ],
)
def test_periods(value, period):
    assert period_of(value) == period


@pytest.mark.parametrize(
    ("text", "tense"),
    [
        ("Orla is a ferry.", Tense.PRESENT),
        ("Orla is a Danish former ferry.", Tense.ENDED),
        ("Orla is a retired tug.", Tense.ENDED),
        ("Orla is a ferry of the former navy.", Tense.PRESENT),
        ("Orla (it was a tug) is a ferry.", Tense.PRESENT),
        ("The Owls were a band.", Tense.PAST),
        ("Orla has been a ferry.", Tense.NEUTRAL),
        ("Orla was built in 1990.", None),
    ],
)
def test_the_tense_of_a_text(text, tense):
    statement = main_statement(Document.from_text(text).words)
    assert (statement and statement.tense) == tense


@pytest.mark.parametrize(
    ("text", "neutral"),
    [
        ("Orla is a former icebreaker.", "Orla has been an icebreaker."),
        ("The Owls are a band from Kelby.", "The Owls have been a band from Kelby."),
        ("Orla is a ferry which sails to Kelby.", None),
        ("Orla was built in 1990.", None),
    ],
)
def test_a_tense_that_is_true_either_way(text, neutral):
    found = in_neutral_tense(Document.from_text(text))
    assert (found and found.text) == neutral


@pytest.fixture(scope="module")
def tenses():
    return TenseModel.learn(records())


@pytest.mark.parametrize(
    ("fields", "tense"),
    [
        ({"service": "1971–present"}, Tense.PRESENT),
        ({"service": "1971–1979"}, Tense.ENDED),
        ({"service": "1971–1979", "scrapped": "1985"}, Tense.PAST),
        ({"service": ""}, Tense.NEUTRAL),
    ],
)
def test_the_tense_is_learned_for_a_subject_that_is_no_person(tenses, fields, tense):
    assert tenses.year == WRITTEN
    assert tenses.choose(ship(**fields)) is tense


def test_time_is_measured_from_the_year_that_is_given(tenses):
    record = ship(service="2001–2010")
    then, later = tenses.truth(record), tenses.truth(record, WRITTEN + 20)
    assert then[Tense.PRESENT] > 3 * later[Tense.PRESENT]
    assert tenses.choose(record, WRITTEN + 20) is Tense.ENDED


def test_nothing_is_learned_where_the_records_do_not_decide_the_tense():
    corpus = records()
    shuffled = [replace(r, references=corpus[i - 1].references) for i, r in enumerate(corpus)]
    assert TenseModel.learn(shuffled) is None
    assert TenseModel.learn([r for r in corpus if "former" in r.references[0]]) is None


@pytest.mark.parametrize(
    ("service", "text", "passes"),
    [
        ("1971–present", "Orla is a ferry.", True),
        ("1971–1979", "Orla is a ferry.", False),
        ("1971–1979", "Orla is a former ferry.", True),
        ("", "Orla is a former ferry.", False),
        ("", "Orla was built in 1971.", True),
    ],
)
def test_a_faithful_text_needs_a_tense_that_the_dates_settle(tenses, service, text, passes):
    record = ship(service=service)
    problems = list(sure_tense(tenses, None)(record, audit(MatchingVerifier(), record, text)))
    assert (not problems) == passes
