import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdec.metrics.parent import _table_recall, parent

words = st.lists(st.sampled_from("abcd"), min_size=1, max_size=8)


@pytest.mark.parametrize(("key", "weight"), [("lambda_0.5", 0.5), ("lambda_heuristic", None)])
def test_equals_the_official_implementation(corpora, key, weight):
    with (corpora / "parent" / "golden.jsonl").open(encoding="utf-8") as lines:
        cases = list(map(json.loads, lines))
    assert len(cases) == 76
    for case in cases:
        values = [row[1] if len(row) == 2 else row[0] + row[2] for row in case["table"]]
        scores = parent(case["prediction"], case["references"], values, weight)
        assert list(scores) == pytest.approx(case[key], abs=1e-9, rel=0)


def test_a_case_worked_by_hand():
    scores = parent(list("abcdx"), [list("abcde")], [list("ab"), list("ez")], 0.5)
    precision = (4 / 5 * 3 / 4 * 2 / 3 * 1.25 / 2) ** 0.25
    recall = (2 / 3 * 3 / 4 * 3 / 4 * 1 / 2) ** 0.25
    assert scores.precision == pytest.approx(precision)
    assert scores.recall == pytest.approx((recall * 0.5) ** 0.5)


def test_an_empty_output_scores_nothing():
    assert parent([], [["a"]], [["a"]], 0.5).f1 == 0


@given(words, words)
def test_table_recall_is_the_longest_common_subsequence(value, text):
    def longest(a, b):
        if not a or not b:
            return 0
        return (
            1 + longest(a[1:], b[1:]) if a[0] == b[0] else max(longest(a[1:], b), longest(a, b[1:]))
        )

    assert _table_recall([value], text) == longest(value, text) / len(value)
