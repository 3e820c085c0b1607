from dataclasses import replace

import pytest

from cdec.results import Generation
from cdec.writers.threshold import NEVER, choose
from cdec.writers.writer import certain_token

CHOICES = {"bold": 0.1, "careful": 0.3, "dull": 0.6}  # each text, with its weakest word


def choice(text, confidence):
    token = replace(certain_token(text), confidence=confidence)
    return Generation(id=0, text=text, score=0, tokens=(token,))


@pytest.mark.parametrize("keep_all", [False, True])
@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(0, "bold"), (0.1, "bold"), (0.125, "careful"), (0.31, "dull"), (1, "dull")],
)
def test_a_threshold_takes_the_first_text_that_passes_or_else_the_last(
    threshold, expected, keep_all
):
    assert choose(map(choice, CHOICES, CHOICES.values()), threshold, keep_all).text == expected


def test_each_choice_records_the_highest_threshold_that_takes_it():
    line = choose(map(choice, CHOICES, CHOICES.values()), 0, True).to_json()
    assert [other["up_to"] for other in line["by_threshold"]] == [0.1, 0.3, 1]


def test_no_choice_is_made_after_the_one_that_passes():
    choices = map(choice, CHOICES, CHOICES.values())
    choose(choices, 0.125, False)
    assert [left.text for left in choices] == ["dull"]


def test_a_flawed_text_is_passed_over_even_at_0():
    choices = [replace(choice("broken", 0.9), up_to=NEVER), choice("whole", 0.2)]
    assert [other.text for other in choose(choices, 0, True).by_threshold] == ["whole"]
    assert choose(choices, 0, False).text == "whole"
    assert choose([], 0, False) is None
