"""Choosing the limit for `checked` by how many wrong texts it lets through."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cdec.verify.assessing import assess
from cdec.verify.learned.folder import Model
from cdec.verify.learned.judging import Calibration, Prediction, judge
from cdec.verify.learned.verifier import LearnedVerifier
from cdec.verify.training.mistakes import VALIDATION, Description, read_descriptions
from cdec.verify.verifier import SUPPORTED, Pair

MOST_PASSING = 0.15  # the share of the wrong texts that may pass
_LIMITS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9)


class Point(NamedTuple):
    """How many texts pass at one limit."""

    limit: float
    true: int
    wrong: int


def calibrated(model: Model) -> Model:
    """Give a model the highest `checked_limit` that few of the wrong validation texts pass."""
    texts = list(read_descriptions(VALIDATION))
    points = curve(texts, predictions_for(LearnedVerifier(model), texts), model.calibration)
    wrong = sum(text.is_wrong for text in texts)
    good = [point.limit for point in points if point.wrong <= MOST_PASSING * wrong]
    limit = min(max(good, default=_LIMITS[0]), model.calibration.limit)
    return model._replace(calibration=with_limit(model.calibration, limit))


def predictions_for(
    verifier: LearnedVerifier, texts: Sequence[Description]
) -> list[list[Prediction]]:
    return verifier.predict([Pair.of(text.record, text.text).match for text in texts])


def curve(
    texts: Sequence[Description],
    predictions: Sequence[Sequence[Prediction]],
    calibration: Calibration,
) -> list[Point]:
    """Count the true and the wrong texts that have no unsupported word, at each of some limits."""
    matched, points = [Pair.of(text.record, text.text).match for text in texts], []
    for limit in _LIMITS:
        own, passed = with_limit(calibration, limit), []
        for text, match, words in zip(texts, matched, predictions, strict=True):
            if all(
                f.support >= SUPPORTED for f in assess(match, *judge(match, words, own)).findings
            ):
                passed.append(text.is_wrong)
        points.append(Point(limit, passed.count(False), passed.count(True)))
    return points


def with_limit(calibration: Calibration, limit: float) -> Calibration:
    negligible = min(calibration.negligible, limit / 2)
    return replace(
        calibration, checked_limit=limit, limit=max(limit, calibration.limit), negligible=negligible
    )
