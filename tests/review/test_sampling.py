from collections import Counter
from math import comb

import pytest

from cdec.review.sampling import draw, error_count_bound, error_rate_bound


def test_every_text_is_as_likely_to_be_drawn():
    counts = Counter(number for seed in range(2000) for number in draw(str(seed), 10, 3))
    assert sorted(counts) == list(range(10))
    assert all(abs(count - 600) < 70 for count in counts.values())  # the deviation is 20


def test_a_smaller_draw_is_the_start_of_a_larger_one():
    assert sorted(draw("a", 50, 99)) == list(range(50))
    assert draw("a", 50, 5) == draw("a", 50, 99)[:5] != draw("b", 50, 5)


@pytest.mark.parametrize(("errors", "size"), [(0, 59), (1, 30), (7, 200), (9, 10)])
@pytest.mark.parametrize("confidence", [0.9, 0.95, 0.99])
def test_at_the_bound_so_few_errors_have_just_the_chance_that_is_left(errors, size, confidence):
    rate = error_rate_bound(errors, size, confidence)
    chance = sum(comb(size, k) * rate**k * (1 - rate) ** (size - k) for k in range(errors + 1))
    assert chance == pytest.approx(1 - confidence)


@pytest.mark.parametrize(("size", "population"), [(1, 7), (12, 40), (39, 41), (9, 9)])
def test_both_bounds_hold_as_often_as_they_say_whatever_the_truth(size, population):
    counts = [error_count_bound(k, size, population, 0.95) for k in range(size + 1)]
    rates = [error_rate_bound(k, size, 0.95) for k in range(size + 1)]

    def chance(wrong, found):
        ways = sum(comb(wrong, k) * comb(population - wrong, size - k) for k in found)
        return ways / comb(population, size)

    for wrong in range(population + 1):
        assert chance(wrong, (k for k, most in enumerate(counts) if most < wrong)) <= 0.05
        assert chance(wrong, (k for k, r in enumerate(rates) if r < wrong / population)) <= 0.05
    for errors, most in enumerate(counts):  # and no smaller count would do
        assert chance(most, range(errors + 1)) > 0.05
