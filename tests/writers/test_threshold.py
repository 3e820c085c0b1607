from dataclasses import replace

import pytest

from cdec.results import Generation
from cdec.writers.threshold import choose, search_levels
from cdec.writers.writer import certain_token

# For each record, its sentences from likeliest to least likely, each with its weakest word.
SENTENCES = [{"bold": 0.1, "careful": 0.3, "dull": 0.6}, {"sure": 0.9}, {"rash": 0.05}, {}]


def texts_at(threshold, enough, calls=None):
    def search(numbers, floor):
        if calls is not None:
            calls.extend((i, floor) for i in numbers)
        return [
            [
                Generation(id=i, text=text, score=0, tokens=(token,))
                for text, confidence in SENTENCES[i].items()
                if (token := replace(certain_token(text), confidence=confidence)).confidence
                >= floor
            ]
            for i in numbers
        ]

    choices = search_levels(search, len(SENTENCES), enough)
    return [[found.text for found in choose(own, threshold)] for own in choices]


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [
        (0, [["bold", "careful", "dull"], ["sure"], ["rash"], []]),
        (0.125, [["careful", "dull"], ["sure"], [""], []]),
        (0.31, [["dull"], ["sure"], [""], []]),
        (1, [[""], [""], [""], []]),
    ],
)
def test_a_threshold_gives_one_text_however_far_the_searches_went(threshold, expected):
    assert texts_at(threshold, enough=threshold) == texts_at(threshold, enough=1) == expected


def test_a_text_that_passes_is_not_searched_again():
    calls = []
    texts_at(0.125, 0.125, calls)
    assert [call for call in calls if call[1]] == [(2, 0.0625), (0, 0.125)]
