"""Eq. P1 and P2, on texts that a stand-in for the search offers."""

import pytest

from cdec.confident.claims import ClaimWriter
from cdec.writers.writer import best_texts
from tests.confident.ferries import offering, ship


def best(record, *texts, **settings):
    return best_texts(ClaimWriter(offering(*texts, **settings)), [record])[0]


def confidences(record, text, **scores):
    return {token.token: token.confidence for token in best(record, (text, scores)).tokens}


def test_eq_5_counts_as_far_as_nothing_else_vouches_for_a_word():
    unsure = dict.fromkeys(["Orla", "famous", "ferry", "from", "Kelby"], 0.5)
    found = confidences(ship(), "Orla is a famous ferry from Kelby.", **unsure)
    assert found["from"] == found["."] == 1
    assert found["Kelby"] > 0.9 > found["ferry"] > 0.5
    assert found["famous"] < 0.125
    assert confidences(ship(), "Orla is a famous ferry.", famous=0.9)["famous"] > found["famous"]


def test_a_verb_is_as_sure_as_its_tense():
    text = "Orla is a ferry."
    assert confidences(ship(), text)["is"] > 0.9
    assert confidences(ship(service="1971–1979"), text)["is"] < 0.125


def test_a_word_that_is_said_again_is_doubted():
    tokens = best(ship(), "Orla is a Kelby ferry Kelby.").tokens
    assert [token.confidence < 0.125 for token in tokens if token.token == "Kelby"] == [False, True]


@pytest.mark.parametrize(
    ("fields", "loser", "winner"),
    [
        ({}, "Orla is a famous ferry.", "Orla is a ferry."),
        ({}, "Orla is a ferry.", "Orla is a ferry from Kelby."),
        ({}, "Orla is a ferry from.", "Orla is a ferry."),
        ({"service": "1971–1979"}, "Orla is a ferry.", "Orla is a former ferry."),
    ],
)
def test_of_equally_likely_texts_the_truer_and_fuller_wins(fields, loser, winner):
    assert best(ship(**fields), loser, winner).text == winner
    assert best(ship(**fields), loser, winner, calibrated=False).text == loser
