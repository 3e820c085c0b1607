"""The result of auditing one text."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from cdec.results import CHECKED, NEEDS_REVIEW, Source, Token
from cdec.text.document import Document
from cdec.verify.verifier import SUPPORTED, Code, Flaw, Reason

ENTAILED = 0.5  # the least probability with which a text counts as entailed
_MOST_QUOTED = 5
_MODEL_SCORES = ("confidence", "probability", "attention", "base_probability")


class AuditedWord(NamedTuple):
    token: str
    support: float
    reason: Reason
    source: Source | None
    punctuation: bool
    model_token: Token | None  # a trained model's scores, if one was asked

    @property
    def supported(self) -> bool:
        return self.support >= SUPPORTED

    def to_json(self) -> dict[str, Any]:
        line: dict[str, Any] = {
            "token": self.token,
            "support": self.support,
            "source": self.source and vars(self.source) | {"path": list(self.source.path)},
            "supported": self.supported,
            "evidence": self.reason.message,
        }
        if self.model_token:
            line |= {name: getattr(self.model_token, name) for name in _MODEL_SCORES}
        return line


class UnsupportedSpan(NamedTuple):
    """A run of unsupported words, with the support and the reason of the weakest."""

    start: int  # indices of words, the end excluded
    end: int
    text: str
    support: float
    reason: Reason

    @property
    def description(self) -> str:
        return f"“{self.text}”: {self.reason.message or self.reason.code}"


@dataclass(frozen=True, slots=True)
class Verdict:
    id: str | int
    document: Document
    faithfulness: float
    words: tuple[AuditedWord, ...]  # one for each word of the document
    spans: tuple[UnsupportedSpan, ...]
    fields_covered: tuple[str, ...]
    flaw: Flaw | None
    entailment: float | None
    evidence: tuple[str, ...]
    caveat: str | None = None  # why the check was weaker than usual

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def unjudged(self) -> list[str]:
        """The words that the record lacks, and that no model was asked about."""
        return [word.token for word in self.words if word.reason.code is Code.UNSURE]

    def objections(self) -> list[str]:
        """List why the text needs review. A text with no objection is `checked`."""
        found = [span.description for span in self.spans]
        if unsure := self.unjudged:
            found.append(f"“{' … '.join(unsure[:_MOST_QUOTED])}” could not be judged")
        if self.flaw:
            found.append(f"ill-formed: {self.flaw}")
        if self.entailment is not None and self.entailment < ENTAILED:
            found.append("the record does not entail it")
        return found

    def to_json(self) -> dict[str, Any]:
        """Return one line of `cdec-audit --output-format jsonl`."""
        objections = self.objections()
        return {
            "id": self.id,
            "text": self.text,
            "faithfulness": round(self.faithfulness, 4),
            "status": NEEDS_REVIEW if objections else CHECKED,
            "reason": "; ".join(filter(None, [*objections, self.caveat])) or None,
            "tokens": [self._word_to_json(i) for i in range(len(self.words))],
            "unsupported_spans": [self._span_to_json(span) for span in self.spans],
            "fields_covered": list(self.fields_covered),
            "ill_formed": self.flaw,
            "entailment": None if self.entailment is None else round(self.entailment, 4),
            "evidence": list(self.evidence),
            "caveat": self.caveat,
        }

    def _word_to_json(self, i: int) -> dict[str, Any]:
        start, end = self.document.span(i)
        return self.words[i].to_json() | {"char_start": start, "char_end": end}

    def _span_to_json(self, span: UnsupportedSpan) -> dict[str, Any]:
        return {
            "start": span.start,
            "end": span.end,
            "char_start": self.document.starts[span.start],
            "char_end": self.document.ends[span.end - 1],
            "text": span.text,
            "code": span.reason.code,
            "reason": span.reason.message,
        }
