import pytest

from cdec.review.agreement import agreement

# The worked example of Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011).
UNITS = [
    [1, 1, 1], [2, 2, 3, 2], [3, 3, 3, 3], [3, 3, 3, 3], [2, 2, 2, 2], [1, 2, 3, 4],
    [4, 4, 4, 4], [1, 1, 2, 1], [2, 2, 2, 2], [5, 5, 5], [1, 1], [3],
]  # fmt: skip


@pytest.mark.parametrize(
    ("scale", "alpha"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_the_published_example(scale, alpha):
    assert agreement(UNITS, scale) == pytest.approx((80, alpha), abs=5e-4)


def test_alpha_needs_two_ratings_and_two_answers():
    assert agreement([[1], [0]], "nominal") is None
    assert agreement([[1, 1], [1, 1]], "nominal") == (100, None)
