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

# The share of the wrong texts that may pass: in an audit, and where they can be written again.
MOST_PASSING, MOST_PASSING_STRICTLY = 0.2, 0.07
_LIMITS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9)


class Point(NamedTuple):
    """How many texts pass at one limit."""

    limit: float
    true: int
    wrong: int


def calibrated(model: Model) -> Model:
    """Give a model the highest limits that few of the wrong validation texts pass."""
    texts = list(read_descriptions(VALIDATION))
    points = curve(texts, predictions_for(LearnedVerifier(model), texts), model.calibration)
    wrong = sum(text.is_wrong for text in texts)
    checked, strict = (
        max((point.limit for point in points if point.wrong <= share * wrong), default=_LIMITS[0])
        for share in (MOST_PASSING, MOST_PASSING_STRICTLY)
    )
    return model._replace(calibration=with_limits(model.calibration, checked, strict))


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
        own, passed = with_limits(calibration, limit, limit), []
        for text, match, words in zip(texts, matched, predictions, strict=True):
            if all(
                f.support >= SUPPORTED for f in assess(match, *judge(match, words, own)).findings
            ):
                passed.append(text.is_wrong)
        points.append(Point(limit, passed.count(False), passed.count(True)))
    return points


def with_limits(calibration: Calibration, checked: float, strict: float) -> Calibration:
    """A word that is vouched for is no error, so the limit for those rises with it if it must."""
    return replace(
        calibration,
        checked_limit=checked,
        strict_limit=strict,
        limit=max(checked, calibration.limit),
    )
