"""A repair puts in the record's value where it can, and cuts only where it cannot."""

import pytest

from cdec.faithful.checking import Checker
from cdec.faithful.loop import FaithfulWriter, Stage
from cdec.faithful.repair import clean, corrected
from cdec.options import Options
from cdec.verify.auditing import audit
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.writers.writer import best_texts
from tests.verify.marks import learned, record
from tests.writers.toy import TemplateWriter

HALL = record(
    {
        "name": "Elm Hall",
        "city": "Bath",
        "architect": "Ida Lorn",
        "opened": "1921-06-05",
        "seats": "730",
        "fee": "12",
        "height": "18 m",
        "rooms": "Oak, Ash, Yew",
    }
)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("Elm Hall has 640 seats.", "Elm Hall has 730 seats."),
        ("Elm Hall is **25 m** high.", "Elm Hall is **18 m** high."),
        ("Elm Hall opened on 9 June 1921.", "Elm Hall opened on 5 June 1921."),
        ("Elm Hall opened on 6 May 1921.", "Elm Hall opened on 5 June 1921."),
        ("Elm Hall has a fee of $12.", "Elm Hall has a fee of 12."),
        ("Elm Hall has a fee of 12 euros.", "Elm Hall has a fee of 12."),
        ("Elm Hall is in Bath. It is 76% full.", "Elm Hall is in Bath."),
        ("Elm Hall has five rooms.", "Elm Hall has three rooms."),
        ("Elm Hall is in the city of New York.", "Elm Hall is in the city of Bath."),
        ("Elm Hall has 640 seats. It won a prize.", "Elm Hall has 730 seats."),
        ("Elm Hall is in Bath. It is 25 km high.", "Elm Hall is in Bath."),
    ],
)
def test_a_cleaned_text_has_the_records_value(wrong, right):
    assert clean(learned(), HALL, audit(learned(), HALL, wrong)) == right


@pytest.mark.parametrize(
    ("fields", "wrong", "right"),
    [
        ({"born": "1908-03-07"}, "It was born on 1909-03-07.", None),
        ({"from": "2001-05-04", "to": "2010-06-08"}, "It is from 8 June 2001.", None),
        ({"sizes": "S, M"}, "It is a three-size coat.", None),
        ({"weight": "15"}, "Its weight is 15 **kg**.", "Its weight is 15."),
    ],
)
def test_a_correction_is_whole_and_plain_or_is_not_made(fields, wrong, right):
    mended = corrected(audit(MatchingVerifier(), record(fields), wrong))
    assert (mended and mended.text) == right


def test_a_generated_text_is_corrected_verified_again_and_says_so():
    stage = Stage(TemplateWriter("{name} has 640 seats."), Checker(learned(), Options()))
    (result,) = best_texts(FaithfulWriter(stage), [HALL])
    assert (result.text, result.status) == ("Elm Hall has 730 seats.", "checked")
    assert result.reason.startswith("corrected: ")
    assert "seats is 730" in result.reason
    words = {t.token: (t.source and t.source.field, t.inferred) for t in result.tokens}
    assert (words["730"], words["seats"]) == (("seats", False), ("seats", True))
