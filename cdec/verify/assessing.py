"""What every verifier does alike, once each word has its finding."""

from collections.abc import Sequence

from cdec.records.record import SUBJECT
from cdec.verify.form import find_flaw
from cdec.verify.matching.text import Calculation, Kind, Match, MatchedText, Outcome
from cdec.verify.names import subject_names
from cdec.verify.values.terms import terms_of
from cdec.verify.verifier import SUPPORTED, Assessment, Code, Finding, Reason

_SAYS_NOTHING = Reason(Code.NOT_IN_RECORD, "says nothing about the record")
_UNVERIFIED, _REFUTED = 0.45, 0.02  # support
_OMISSION_PENALTY = 0.15  # if a text states none of its triples


def assess(text: MatchedText, findings: Sequence[Finding], penalty: float) -> Assessment:
    """`findings` has one for each word. What was calculated overrules them."""
    record, findings = text.index.record, list(findings)
    for i, calculation in text.calculations.items():
        findings[i] = _calculated(text, findings[i], calculation)
    for i, (finding, match) in enumerate(zip(findings, text.by_word(), strict=True)):
        is_alone = not any(map(str.isdecimal, text.words[i])) and not text.words[i].endswith(".")
        if match.kind is Kind.NEW_UNIT and finding.support < SUPPORTED and is_alone:
            findings[i] = finding._replace(reason=finding.reason._replace(correction=""))
    if not any(f.source or f.support < SUPPORTED for f in findings):  # a refusal, say
        findings = [f._replace(support=0.0, reason=_SAYS_NOTHING) for f in findings]
    covered = _covered(text, findings)
    if record.triples:  # each is meant to be stated, which a table's fields are not
        predicates = {name for name, _ in record.fields[1::2]}
        penalty += _OMISSION_PENALTY * (1 - len(covered) / len(predicates))
    return Assessment(findings, penalty, find_flaw(text), covered)


def _calculated(text: MatchedText, finding: Finding, calculation: Calculation) -> Finding:
    outcome, working, entries, correction = calculation
    if outcome is Outcome.OPEN:
        if finding.support < SUPPORTED and finding.reason.code is not Code.UNVERIFIED:
            return finding
        support = min(finding.support, _UNVERIFIED)
        return finding._replace(
            support=support, reason=Reason(Code.UNVERIFIED, working), source=None
        )
    source = text.index.entries[entries[0]].source() if entries else None
    if outcome is Outcome.FAILS:
        written = text.document.text[finding.char_start : finding.char_end]
        is_whole = len(terms_of(written, text.lang)) == 1  # not "three-bedroom"
        reason = Reason(Code.CONTRADICTED, working, correction=correction if is_whole else None)
        return finding._replace(support=_REFUTED, reason=reason, source=source)
    code = Code.VALUE if finding.reason.verbatim else Code.INFERRED
    reason = Reason(code, working, verbatim=finding.reason.verbatim)
    return finding._replace(support=1.0, reason=reason, source=source)


def _covered(text: MatchedText, findings: Sequence[Finding]) -> list[str]:
    """Return the fields whose values are stated rightly. The subject's several names count once."""
    record, stated = text.index.record, set()
    for finding, match in zip(findings, text.by_word(), strict=True):
        if finding.source and finding.support >= SUPPORTED and _states(finding, match):
            stated.add(finding.source.field)
            if record.triples and match.kind is Kind.WHOLE:  # it may be a subject too
                stated.update(text.index.entries[number].fact.name for number in match.entries)
    names = [fact.name for fact in subject_names(record) if fact.name in stated]
    stated -= {SUBJECT} if record.triples else set(names) - set(names[:1])
    return [name for name in dict(record.fields) if name in stated]


def _states(finding: Finding, match: Match) -> bool:
    """A nationality rests on a birthplace, but does not state it."""
    paraphrase = finding.reason.code is Code.INFERRED and match.kind is not Kind.PLACE
    return finding.reason.code is Code.VALUE or paraphrase
