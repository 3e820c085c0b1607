"""The result of auditing one text. The fields of each type are the keys of `cdec-audit`'s lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import msgspec

from cdec.results import CHECKED, NEEDS_REVIEW, Source
from cdec.text.document import Document
from cdec.verify.values.terms import is_punctuation
from cdec.verify.verifier import Code, Flaw, tokenised

_MOST_QUOTED = 5


@dataclass(frozen=True, kw_only=True)
class AuditedToken:
    """One word of an audited text: `text[char_start:char_end]`."""

    token: str
    char_start: int
    char_end: int
    support: float  # from 0 to 1
    supported: bool
    source: Source | None  # what backs the word, or what it contradicts
    code: Code
    evidence: str | None  # a reason for people to read
    field: str | None  # with `Code.FIELD`, the field that the word refers to
    verbatim: bool  # it repeats a word of a value as it stands there
    correction: str | None = None  # what the record has in its place; neighbours may share it

    @property
    def punctuation(self) -> bool:
        return is_punctuation(self.token)

    @property
    def is_error(self) -> bool:
        """Whether it was found wrong, which an unverified word was not."""
        return not self.supported and self.code is not Code.UNVERIFIED


@dataclass(frozen=True, kw_only=True)
class Span:
    """A run of words that the record does not support, with the reason of the weakest."""

    start: int  # indices of tokens, the end excluded
    end: int
    char_start: int
    char_end: int
    text: str
    code: Code  # it never changes, unlike the wording of `reason`
    reason: str | None

    @property
    def description(self) -> str:
        return f"“{self.text}”: {self.reason or self.code}"


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The audit of one text. The library calls it `AuditResult`."""

    id: str | int
    text: str
    faithfulness: float  # from 0 to 1
    # These four are set together, by `with_tokens`.
    status: str = NEEDS_REVIEW  # or "checked"
    reason: str | None = None
    tokens: tuple[AuditedToken, ...] = ()
    unsupported_spans: tuple[Span, ...] = ()
    fields_covered: tuple[str, ...]
    ill_formed: Flaw | None
    evidence: tuple[str, ...]  # the names of what judged it
    caveat: str | None  # why the check was weaker than usual

    @property
    def document(self) -> Document:
        """The text cut into words, one for each token."""
        return tokenised(self.text)

    @property
    def unjudged(self) -> list[str]:
        """The words that the record lacks, and that no model was asked about."""
        return [token.token for token in self.tokens if token.code is Code.UNSURE]

    @property
    def errors(self) -> list[Span]:
        """The unsupported spans, less those that are only unverified."""
        return [span for span in self.unsupported_spans if span.code is not Code.UNVERIFIED]

    def with_tokens(self, tokens: Sequence[AuditedToken]) -> "Verdict":
        """Return a copy with these tokens, and the spans and the status that follow from them."""
        spans = tuple(_unsupported_spans(self.text, tokens))
        judged = replace(self, tokens=tuple(tokens), unsupported_spans=spans)
        objections = judged.objections()
        reason = "; ".join(filter(None, [*objections, self.caveat])) or None
        return replace(judged, status=NEEDS_REVIEW if objections else CHECKED, reason=reason)

    def objections(self) -> list[str]:
        """List why the text needs review. A text with no objection is `checked`."""
        found = [span.description for span in self.unsupported_spans]
        if unsure := self.unjudged:
            found.append(f"“{' … '.join(unsure[:_MOST_QUOTED])}” could not be judged")
        if self.ill_formed:
            found.append(f"ill-formed: {self.ill_formed}")
        return found

    def to_json(self) -> dict[str, Any]:
        """Return one line of `cdec-audit --output-format jsonl`."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])


def _unsupported_spans(text: str, tokens: Sequence[AuditedToken]) -> Iterator[Span]:
    runs = groupby(range(len(tokens)), key=lambda i: (tokens[i].supported, tokens[i].is_error))
    for (supported, _), group in runs:
        if not supported:
            run = list(group)
            char_start, char_end = tokens[run[0]].char_start, tokens[run[-1]].char_end
            weakest = min((tokens[i] for i in run), key=lambda token: token.support)
            yield Span(
                start=run[0],
                end=run[-1] + 1,
                char_start=char_start,
                char_end=char_end,
                text=text[char_start:char_end],
                code=weakest.code,
                reason=weakest.evidence,
            )
