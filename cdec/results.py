"""What generating and scoring return. These types are public, as are verify/verdict.py's."""

import dataclasses
import math
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

CHECKED, NEEDS_REVIEW = "checked", "needs_review"  # the statuses of a verified text
_OF_THE_CHECK = ("evidence", "inferred")  # keys of a token that only a verified text has


def _unlisted(default: Any) -> Any:
    """Declare a field that is neither shown nor compared."""
    return dataclasses.field(default=default, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where in the record a word stands: `value.split()[index]` holds it."""

    field: str
    index: int
    # These two tell fields of one name apart. Sources with equal `field` and `index` are equal.
    position: int | None = dataclasses.field(default=None, compare=False)  # of the field, from 0
    path: tuple[str | int, ...] = dataclasses.field(default=(), compare=False)  # if it is nested

    def to_json(self) -> dict[str, Any]:
        """Return the `source` of a token in a `jsonl` line."""
        return vars(self) | {"path": list(self.path)}


@dataclass(frozen=True, kw_only=True)
class Token:
    """One word of the output, with its evidence."""

    token: str
    confidence: float  # Eq. S3, or Eq. 5; the word's probability in a model with no base LM
    source: Source | None
    deleted: bool  # by the threshold, so absent from the text
    probability: float  # the one that the search used: Eq. 10 where the model is calibrated
    attention: float  # Eq. 9
    base_probability: float | None  # None in a model with no base LM
    evidence: str | None = None  # with `faithful`: what in the record or the corpus backs it
    inferred: bool = False  # with `faithful`: it rests on its source, but is no form of that value


@dataclass(frozen=True, kw_only=True)
class Generation:
    """The text for one record."""

    id: str | int
    text: str
    tokens: tuple[Token, ...]
    score: float  # natural log of the probability, over length ** lenpen
    alternatives: tuple["Generation", ...] = ()  # the runners-up, when `nbest` is above 1
    status: str | None = None  # with `faithful`: "checked" or "needs_review"
    reason: str | None = None  # why it needs review, or how it was made if not by the model
    # From a model that keeps sentences whole: the texts that rising thresholds choose among.
    by_threshold: tuple["Generation", ...] = _unlisted(())
    up_to: float | None = _unlisted(None)  # in those: the highest threshold that takes this text
    end_score: float = _unlisted(0.0)  # natural log of the probability that the text ends here
    is_html: bool = _unlisted(False)  # a template wrote it as HTML, with its values escaped

    def to_json(self) -> dict[str, Any]:
        """Return one line of `cdec-generate --output-format jsonl`."""
        tokens = [vars(t) | {"source": t.source and t.source.to_json()} for t in self.tokens]
        line: dict[str, Any] = {"id": self.id, "text": self.text, "score": self.score}
        if self.status is None:
            tokens = [{key: t[key] for key in t if key not in _OF_THE_CHECK} for t in tokens]
        else:
            line |= {"status": self.status, "reason": self.reason}
        if self.alternatives:
            line["alternatives"] = [other.to_json() for other in self.alternatives]
        if self.by_threshold:
            line["by_threshold"] = [
                choice.to_json() | {"up_to": choice.up_to} for choice in self.by_threshold
            ]
        return line | {"tokens": tokens}

    @property
    def kept_tokens(self) -> list[Token]:
        """The tokens that the threshold has not deleted: those of the text."""
        return [token for token in self.tokens if not token.deleted]

    @property
    def log_probabilities(self) -> list[float]:
        """The natural log of each kept token's probability, and then of the end's."""
        logs = (math.log(max(token.probability, 1e-30)) for token in self.kept_tokens)
        return [*logs, self.end_score]


@dataclass(frozen=True, kw_only=True)
class Parent:
    """PARENT (Dhingra et al. 2019), from 0 to 100."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One system's scores. A figure is None if it needs references, fields or a verifier."""

    name: str
    length: float  # the mean, in words
    bleu: float | None
    parent: Parent | None
    # Both have the keys "bleu", "precision", "recall" and "f1".
    interval: dict[str, list[float]] | None = None  # 95%, from a paired bootstrap
    p: dict[str, float | None] | None = None  # against the first system
    faithfulness: float | None = None  # the audit's mean
    divergent: float | None = None  # percent of texts with an unsupported word
    unsupported_words: float | None = None  # percent of words
    fields_covered: float | None = None  # the mean for a text
    ill_formed: float | None = None  # percent of texts
    signatures: dict[str, str]  # the settings behind BLEU and PARENT
    _row: dict[str, Any] = dataclasses.field(repr=False, compare=False)

    @classmethod
    def from_json(cls, row: dict[str, Any], signatures: dict[str, str]) -> "Scores":
        """`row` is one of the `systems` of `cdec-score --json`."""
        known: dict[str, Any] = {
            key: row[key] for key in row.keys() & cls.__dataclass_fields__.keys()
        }
        known["parent"] = row["parent"] and Parent(**row["parent"])
        return cls(**known, signatures=signatures, _row=row)

    def to_json(self) -> dict[str, Any]:
        """Return this system's entry in the `systems` of `cdec-score --json`."""
        return deepcopy(self._row)
