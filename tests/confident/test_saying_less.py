"""What `--threshold` makes of the texts that a stand-in for the search offers."""

import pytest

from cdec.confident.saying_less import ThresholdWriter
from cdec.report.lines import text_at
from cdec.writers.writer import best_texts
from tests.confident.ferries import offering, ship

THRESHOLDS = (0, 0.125, 0.5, 0.9, 1)
RNN = {"family": "pointer_generator"}  # its search gives the confidences that the threshold reads


def at(threshold, *texts, record=None, **settings):
    model = offering(*texts, threshold=threshold, **settings)
    return best_texts(ThresholdWriter(model), [record or ship()])[0]


def test_the_weakest_phrase_goes_first_and_the_sentence_stays_whole():
    text = "Orla is an old ferry from Kelby.", {"old": 0.1, "Kelby": 0.4}
    assert [at(t, text, **RNN).text for t in (0, 0.125, 0.5)] == [
        "Orla is an old ferry from Kelby.",
        "Orla is a ferry from Kelby.",
        "Orla is a ferry.",
    ]


def test_a_doubted_claim_is_never_replaced_by_another():
    record = ship(kind="")
    texts = ("Orla is a tug from Kelby.", {"tug": 0.1}), "Orla is a liner from Kelby."
    found = at(0.125, *texts, record=record, **RNN).text
    assert "Kelby" in found
    assert not {"tug", "liner"} & set(found.split())


@pytest.mark.parametrize("other", ["Kelby.", "Orla from Kelby.", "Orla is a Orla from Kelby."])
def test_another_text_must_be_a_sentence_that_says_nothing_else(other):
    record, first = ship(kind=""), ("Orla is a tug from Kelby.", {"tug": 0.1})
    assert at(0.125, first, other, record=record, **RNN) == at(0.125, first, record=record, **RNN)


@pytest.mark.parametrize("other", ["Orla is not a ferry.", "Orla is a ferry. It is from Kelby."])
def test_a_negation_stays_with_its_word(other):
    first = "Orla is an old ferry. It is not from Kelby.", {"old": 0.1}
    found = at(0.125, first, other, **RNN).text
    assert found == "Orla is a ferry. It is not from Kelby."


def test_a_kind_that_only_the_title_gives_is_more_than_a_name():
    text = "Orla is a ferry."
    assert at(0.125, text, record=ship(kind="", name="Orla (ferry)"), **RNN).text == text


def test_a_doubted_tense_becomes_one_that_is_true_either_way():
    record, text = ship(service="1971–1979"), "Orla is a ferry from Kelby."
    assert at(0, text, record=record).text == text
    assert at(0.125, text, record=record).text == "Orla has been a ferry from Kelby."


@pytest.mark.parametrize("threshold", THRESHOLDS)
@pytest.mark.parametrize("family", ["seq2seq", "pointer_generator"])
@pytest.mark.parametrize(
    "text", ["Orla is a.", "Orla is a ferry and.", "Orla is a ferry ferry.", "Orla is a dredger."]
)
def test_no_threshold_prints_a_broken_or_an_empty_text(text, family, threshold):
    found = at(threshold, (text, dict.fromkeys(["Orla", "dredger", "ferry"], 0.01)), family=family)
    assert found.text.endswith(".")
    assert not found.text.endswith((" a.", " and.", " is.", "ferry ferry."))
    assert len(found.text.split()) > 3
    assert min(token.confidence for token in found.tokens) >= threshold


def test_one_line_tells_what_every_threshold_prints():
    text = "Orla is an old ferry from Kelby.", {"old": 0.1, "Kelby": 0.4, "ferry": 0.8}
    line = at(0.125, text, every_threshold=True, **RNN).to_json()
    printed = [at(t, text, **RNN).text for t in THRESHOLDS]
    assert [text_at(line, t) for t in THRESHOLDS] == printed
    assert len(set(printed)) == 4
