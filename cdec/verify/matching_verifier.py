"""A verifier that only matches values. It needs no model, and sees no wrong role."""

from collections.abc import Sequence
from dataclasses import replace

from cdec.verify.assessing import assess
from cdec.verify.corrections import correction
from cdec.verify.matching.text import Kind, Match, MatchedText
from cdec.verify.statistics.cooccurrence import CooccurrenceModel
from cdec.verify.verifier import Assessment, Code, Finding, Pair, Reason

ONLY_VALUES = "only values were matched"
_UNSURE_PENALTY = 0.25  # if no word could be judged
_MEANINGS = {
    Kind.LINK: (1.0, Code.NO_CLAIM),
    Kind.WHOLE: (1.0, Code.VALUE),
    Kind.EQUAL: (1.0, Code.VALUE),
    Kind.PART: (1.0, Code.VALUE),
    Kind.NEAR: (0.9, Code.VALUE),
    Kind.PLACE: (0.9, Code.INFERRED),
    Kind.FIELD: (0.9, Code.FIELD),
    Kind.UNKNOWN: (0.6, Code.UNSURE),
    Kind.DERIVABLE: (0.45, Code.UNVERIFIED),
    Kind.NEW_UNIT: (0.45, Code.UNVERIFIED),
    Kind.POLARITY: (0.25, Code.CONTRADICTED),
    Kind.OTHER_ITEM: (0.45, Code.UNVERIFIED),
    Kind.DIFFERS: (0.02, Code.CONTRADICTED),
}
_ABSENT = 0.25, Code.NOT_IN_RECORD


class MatchingVerifier:
    """It marks the names, numbers and dates that the record lacks. If `strict`, all such words."""

    def __init__(
        self,
        strict: bool = False,
        corpus: CooccurrenceModel | None = None,
        caveat: str = ONLY_VALUES,
    ) -> None:
        """A `corpus` backs the words that its texts use for this record's values."""
        self._strict, self._corpus, self._caveat = strict, corpus, caveat
        self.evidence = ("matching", "corpus") if corpus else ("matching",)

    def verify(self, pairs: Sequence[Pair]) -> list[Assessment]:
        return [self._assess(pair.match) for pair in pairs]

    def _assess(self, text: MatchedText) -> Assessment:
        backed, findings = self._corpus.backed_words(text) if self._corpus else {}, []
        for i, found in enumerate(text.by_word()):
            own = matched_finding(text, i, found, self._strict)
            # Only counts that are tied to a value can vouch for a name.
            is_open = found.kind in (Kind.UNKNOWN, Kind.NEW_UNIT) or (
                found.kind is Kind.NEW_NAME and i in backed and backed[i].source
            )
            findings.append(backed.get(i, own) if is_open else own)
        unsure = sum(finding.reason.code is Code.UNSURE for finding in findings)
        assessment = assess(text, findings, _UNSURE_PENALTY * unsure / max(1, len(findings)))
        return replace(assessment, caveat=self._caveat, evidence=self.evidence)


def matched_finding(text: MatchedText, i: int, found: Match, strict: bool = False) -> Finding:
    """Judge word `i` by its match alone."""
    support, code = _MEANINGS.get(found.kind, _ABSENT)
    if code is Code.UNSURE and strict:
        support, code = _ABSENT
    if code is Code.NOT_IN_RECORD and found.source:
        code = Code.CONTRADICTED
    default = "not in the record" if found.kind >= Kind.UNKNOWN else None
    reason = Reason(code, found.message or default, verbatim=found.verbatim)
    if found.kind is Kind.FIELD:
        reason = reason._replace(field=text.index.entries[found.entries[0]].fact.name)
    elif code is Code.CONTRADICTED:
        entry = text.index.entries[found.entries[0]]
        reason = reason._replace(correction=correction(text, i, found, entry))
    return Finding(*text.document.span(i), support, reason, found.source)
