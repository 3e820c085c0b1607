"""Which tense a record calls for, learned from a corpus's records and texts.

A small language model cannot compare years, and does not know today's. So how long ago each
field's dates end is worked out here, and a logistic regression learns what that means for this
subject: that `years` which ended long ago make a former footballer, but not a former economist.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import numpy.typing as npt

from cdec.records import Record
from cdec.text.document import Document
from cdec.verify.tense import Tense, main_statement
from cdec.verify.values.periods import period_of

Floats = npt.NDArray[np.float64]

_TENSES = (Tense.PRESENT, Tense.ENDED, Tense.PAST)  # the classes, in order
_AGES = (0, 1, 2, 3, 5, 10, 20, 30, 40, 50, 70, 90, 120)  # years
_LATEST = 0.98  # the quantile of the records' last years; a few lie in the future
_FEWEST = 3  # records with a feature
_FOLDS = 4
_RIDGE = 2.0  # the precision of the weights' normal prior
_LEAST_GAIN = 0.2  # the share of the log loss that the features must save, on unseen records
# The least probabilities at which each tense is used. An ended thing told as current is false,
# while texts often leave "former" out where it would be true; so the present needs the most.
_SURE = {Tense.PRESENT: 0.8, Tense.ENDED: 0.55, Tense.PAST: 0.7, Tense.NEUTRAL: 0.7}


@dataclass(frozen=True)
class TenseModel:
    year: int  # when the corpus was written
    weights: Mapping[str, Sequence[float]]  # for each feature, a logit for each of `_TENSES`

    @classmethod
    def learn(cls, records: Sequence[Record], year: int | None = None) -> "TenseModel | None":
        """Return None if the corpus's tense does not follow from its records, or never varies."""
        year = year or corpus_year(records)
        rows, labels = [], []
        for record in records:
            for text in record.references[:1]:
                statement = main_statement(Document.from_text(text).words)
                if statement and statement.tense in _TENSES:
                    rows.append(_features(record, year))
                    labels.append(_TENSES.index(statement.tense))
        if len(labels) - max(Counter(labels).values(), default=0) < _FOLDS * _FEWEST:
            return None
        counts = Counter(feature for row in rows for feature in row)
        names = sorted(name for name, count in counts.items() if count >= _FEWEST)
        inputs, classes = _indicators(rows, names), np.array(labels)
        if _held_out_gain(inputs, classes) < _LEAST_GAIN:
            return None
        return cls(year, dict(zip(names, _fit(inputs, classes).round(3).tolist(), strict=True)))

    def truth(self, record: Record, year: int | None = None) -> dict[Tense, float]:
        """Return the probability that each tense is true of the record in `year`."""
        features = sorted(self.weights.keys() & _features(record, year or self.year))
        odds = np.exp(np.sum([self.weights[feature] for feature in features], axis=0))
        present, ended, past = map(float, odds / odds.sum())
        return {
            Tense.PRESENT: present,
            Tense.ENDED: ended,
            Tense.PAST: ended + past,  # "was a" is true of what has only ended, too
            Tense.NEUTRAL: present + ended,
        }

    def is_sure(self, tense: Tense, record: Record, year: int | None = None) -> bool:
        return self.truth(record, year)[tense] >= _SURE[tense]

    def choose(self, record: Record, year: int | None = None) -> Tense:
        """Return the most telling tense that is likely enough to be true."""
        truth = self.truth(record, year)
        safest = max(Tense.NEUTRAL, Tense.PAST, key=truth.__getitem__)
        return next((tense for tense in _TENSES if truth[tense] >= _SURE[tense]), safest)


def last_year(record: Record) -> int | None:
    periods = (period_of(value) for _, value in record.fields)
    return max((period.last_year for period in periods if period), default=None)


def corpus_year(records: Sequence[Record]) -> int:
    """Estimate when the records were written, from the latest dates that they hold."""
    today = date.today().year
    years = [year for year in map(last_year, records) if year and year <= today]
    return int(np.quantile(years, _LATEST, method="higher")) if years else today


def _features(record: Record, year: int) -> set[str]:
    """List the record's fields and words, and how long before `year` its dates end."""
    features, ages = {"any record"}, []
    for name, value in record.fields:
        # `death_date` and `date_of_death` share what their words mean.
        labels = [f"field {name}", *(f"field word {word}" for word in name.split("_"))]
        features.update(labels, (f"word {w}" for w in value.lower().split() if w.isalpha()))
        if period := period_of(value):
            ages.append(0 if period.is_open else year - period.last_year)
            features.update(feature for label in labels for feature in _older(label, ages[-1]))
            if period.is_open:
                features.update(f"{label} is open" for label in ["a period", *labels])
    if not ages:
        features.add("no date")
    else:
        features.update(_older("last date", min(ages)), _older("first date", max(ages)))
    if len(set(ages)) > 1:  # the last date then ends something, and is not just the first again
        features.update(["two dates"], _older("last of several dates", min(ages)))
    return features


def _older(label: str, age: int) -> list[str]:
    return [f"{label} over {limit} years ago" for limit in _AGES if age > limit]


def _indicators(rows: Sequence[set[str]], names: Sequence[str]) -> Any:
    """Make a sparse (records, features) matrix."""
    from scipy import sparse  # only training needs scipy, which loads slowly

    column = {name: i for i, name in enumerate(names)}
    cells = sorted((r, column[name]) for r, row in enumerate(rows) for name in row & column.keys())
    shape = len(rows), len(names)
    return sparse.csr_array((np.ones(len(cells)), tuple(np.transpose(cells))), shape=shape)


def _fit(inputs: Any, classes: npt.NDArray[np.int64]) -> Floats:
    """Return the (features, tenses) weights of a logistic regression."""
    from scipy import optimize, special

    wanted, shape = np.eye(len(_TENSES))[classes], (inputs.shape[1], len(_TENSES))

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        logs = special.log_softmax(inputs @ flat.reshape(shape), axis=1)
        gradient = (inputs.T @ (np.exp(logs) - wanted)).ravel() + _RIDGE * flat
        return _RIDGE * flat @ flat / 2 - (logs * wanted).sum(), gradient

    found = optimize.minimize(
        loss_and_gradient, np.zeros(shape).ravel(), method="L-BFGS-B", jac=True
    )
    weights: Floats = found.x.reshape(shape)
    return weights


def _held_out_gain(inputs: Any, classes: npt.NDArray[np.int64]) -> float:
    """Return the share of the log loss of guessing by frequency that a fitted model saves."""
    from scipy import special

    folds, loss = np.arange(len(classes)) % _FOLDS, 0.0
    for held in (folds == fold for fold in range(_FOLDS)):
        logits = inputs[held] @ _fit(inputs[~held], classes[~held])
        loss -= special.log_softmax(logits, axis=1)[np.arange(held.sum()), classes[held]].sum()
    guessing = -np.log(np.bincount(classes)[classes] / len(classes)).sum()
    return float(1 - loss / guessing)
