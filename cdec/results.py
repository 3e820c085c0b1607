"""What generating, auditing and scoring return. These types are public."""

import dataclasses
import math
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

CHECKED, NEEDS_REVIEW = "checked", "needs_review"  # the statuses of a verified text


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
    _by_threshold: tuple["Generation", ...] = dataclasses.field(
        default=(), repr=False, compare=False
    )
    _up_to: float | None = dataclasses.field(default=None, repr=False, compare=False)  # in those
    _end: float = dataclasses.field(
        default=0.0, repr=False, compare=False
    )  # log P(end), for P- lines
    # With `faithful`, "shortening", "rewriting" or "composing" if this is no first attempt.
    _made_by: str | None = dataclasses.field(default=None, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """Return one line of `cdec-generate --output-format jsonl`."""
        tokens = [vars(t) | {"source": t.source and t.source.to_json()} for t in self.tokens]
        line: dict[str, Any] = {"id": self.id, "text": self.text, "score": self.score}
        if self.status is None:
            tokens = [{key: t[key] for key in t if key != "evidence"} for t in tokens]
        else:
            line |= {"status": self.status, "reason": self.reason}
        if self.alternatives:
            line["alternatives"] = [other.to_json() for other in self.alternatives]
        if self._by_threshold:
            line["by_threshold"] = [
                choice.to_json() | {"up_to": choice._up_to} for choice in self._by_threshold
            ]
        return line | {"tokens": tokens}

    def _kept(self) -> tuple[list[Token], list[float]]:
        """The words of the text; the natural logs of their probabilities, then of the end's."""
        kept = [token for token in self.tokens if not token.deleted]
        return kept, [*(math.log(max(token.probability, 1e-30)) for token in kept), self._end]


@dataclass(frozen=True, kw_only=True)
class AuditedToken:
    """One word of an audited text: `text[char_start:char_end]`."""

    token: str
    char_start: int
    char_end: int
    support: float  # from 0 to 1
    supported: bool
    source: Source | None  # what backs the word, or what it contradicts
    evidence: str | None  # a reason for people to read
    confidence: float | None = None  # a trained model's, if the auditor has one


@dataclass(frozen=True, kw_only=True)
class Span:
    """A run of words that the record does not support."""

    text: str
    char_start: int
    char_end: int
    start: int  # indices of tokens, the end excluded
    end: int
    code: str  # such as "contradicted"; it never changes, unlike the wording of `reason`
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class AuditResult:
    """The audit of one text. The fields are the keys of `cdec-audit`'s `jsonl`."""

    id: str | int
    text: str
    faithfulness: float  # from 0 to 1
    status: str  # "checked" or "needs_review"
    reason: str | None
    tokens: tuple[AuditedToken, ...]
    unsupported_spans: tuple[Span, ...]
    fields_covered: tuple[str, ...]
    ill_formed: str | None
    entailment: float | None
    evidence: tuple[str, ...]  # the verifiers that judged it
    caveat: str | None  # why the check was weaker than usual
    _line: dict[str, Any] = dataclasses.field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """Return one line of `cdec-audit --output-format jsonl`."""
        return deepcopy(self._line)


@dataclass(frozen=True, kw_only=True)
class Parent:
    """PARENT (Dhingra et al. 2019), from 0 to 100."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One system's scores. A figure is None if it needs references or fields that were lacking."""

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
    entailed: float | None = None  # percent of texts, with `entailment`
    signatures: dict[str, str]  # the settings behind BLEU and PARENT
    _row: dict[str, Any] = dataclasses.field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """Return this system's entry in the `systems` of `cdec-score --json`."""
        return deepcopy(self._row)
