"""Judging the words that no evidence spoke for, by what they are and where they stand."""

from collections.abc import Iterator

from cdec.verify import grammar
from cdec.verify.rules.annotated import SUPPORTED, Basis, Case, Finding
from cdec.verify.rules.field_names import LINKING, UNITS
from cdec.verify.rules.lexicon import words
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.lexicon.wording import CLAIMS
from cdec.verify.values.terms import Sort

_WORDING = Finding(1.0, Basis.WORDING)
_LINKING = Finding(0.9, Basis.WORDING, "linking word")
_UNSURE = Finding(0.6, Basis.UNSURE, "not in the record; may be a paraphrase")
_NUMBER = Finding(0.02, Basis.ABSENT, "number or date not in the record")
_NAME = Finding(0.05, Basis.ABSENT, "not in the record")
_CLAIM = Finding(0.25, Basis.ABSENT, "not in the record")
_CLAUSE = Finding(0.3, Basis.ABSENT, "part of a statement that the record does not make")
_BOUNDARIES = frozenset(",;.!?()[]:。") | {"--", "-"}
_STATED = (Basis.VALUE, Basis.INFERRED, Basis.WRONG, Basis.MISPLACED)
_SMALL = words("first second two three")  # often a count of the record's own values
_BEFORE_NAMES = words("in at near by from of for")
_LONGEST_NOUN = 12
_VERB_ENDINGS = ("ed", "ing", "ly")


def settle(case: Case, strict: bool = False) -> None:
    """Leave no term without a finding."""
    ordinary = set()
    for i, term in enumerate(case.terms):
        if case.findings[i] is None:
            finding = _judge(case, i) if term.content else _WORDING
            if term.month and _beside_number(case, i):
                finding = _NUMBER
            elif term.month and case.is_capitalised(i) and not case.starts_sentence(i):
                finding = _NAME  # "May"
            if finding is _UNSURE or finding is _CLAIM:
                if i in case.opinions:
                    finding = case.opinions[i]
                else:
                    ordinary.add(i)
            case.findings[i] = finding
    _extend_names(case)
    if ordinary:
        for clause in clauses(case):
            if not ordinary.isdisjoint(clause):
                _judge_clause(case, clause, ordinary)
    if strict:
        case.findings[:] = [_CLAIM if finding is _UNSURE else finding for finding in case.findings]


def clauses(case: Case) -> Iterator[range]:
    start = 0
    for i, term in enumerate(case.terms):
        finding = case.findings[i]
        if finding and finding.basis is Basis.VALUE:
            continue
        if term.key in _BOUNDARIES:
            yield range(start, i)
            start = i + 1
        elif term.key in grammar.CLAUSE_OPENERS and case.key(i - 1) not in grammar.CLAUSE_OPENERS:
            yield range(start, i)
            start = i
    yield range(start, len(case.terms))


def _judge(case: Case, i: int) -> Finding:
    term = case.terms[i]
    if term.sort is Sort.NUMBER:
        return _UNSURE if term.spelling in _SMALL and not _counts(case, i) else _NUMBER
    if i in case.countries:
        return _NAME
    if term.key in CLAIMS and not (term.key == "best" and case.key(i + 1) == "known"):
        return _CLAIM
    if case.is_capitalised(i) and not case.starts_sentence(i):
        return _LINKING if term.stem in LINKING and not _beside_name(case, i) else _NAME
    if " ".join(case.keys[i - 1 : i + 2]) in grammar.LONG_PREPOSITIONS:
        return _LINKING
    if term.stem in LINKING or (term.stem in UNITS and _beside_number(case, i)):
        return _LINKING
    if len(term.key) > 4 and term.key.endswith(_VERB_ENDINGS) and not _beside_name(case, i):
        return _UNSURE
    if _stands_as_name(case, i):
        return _NAME
    return _CLAIM if not case.cased or _is_predicate(case, i) else _UNSURE


def _extend_names(case: Case) -> None:
    """An unknown name takes in the capitalised words beside it: "City" in "Addis Ababa City"."""
    names = [i for i, finding in enumerate(case.findings) if finding is _NAME]
    for i in names:
        for step in (-1, 1):
            j = i + step
            while 0 <= j < len(case.terms) and (finding := case.findings[j]):
                capital = case.is_capitalised(j) and not case.starts_sentence(j)
                if not (capital or j in case.countries) or finding is _NAME:
                    break
                if finding.source:
                    break
                case.findings[j] = _NAME
                j += step


def _counts(case: Case, i: int) -> bool:
    """Does this number word give a field's value, as in "three stars"?"""
    following = case.findings[i + 1] if case.is_content(i + 1) else None
    return case.key(i + 1) == "out" or (following is not None and following.basis is Basis.FIELD)


def _beside_number(case: Case, i: int) -> bool:
    return any(term.sort is Sort.NUMBER for term in case.terms[max(i - 1, 0) : i + 2])


def _beside_name(case: Case, i: int) -> bool:
    """Is an unknown, capitalised word next to this one?"""
    return case.is_capitalised(i) and (
        (i > 0 and case.findings[i - 1] is _NAME)
        or (case.is_open(i + 1) and case.is_capitalised(i + 1))
    )


def _stands_as_name(case: Case, i: int) -> bool:
    """For a word whose case tells nothing: is it a subject, or a bare noun after "in"?"""
    if case.starts_sentence(i):
        following = case.key(i + 1)
        verb = following in grammar.COPULAS or following in ("has", "'s", "(", "serves")
        return verb or _beside_name(case, i) or (i == 0 and not _names_subject(case))
    if case.findings[i - 1] is _NAME and not (case.cased and _names_subject(case)):
        return True
    if case.key(i - 1) in _BEFORE_NAMES and not _names_subject(case):
        return True
    measure = i > 1 and case.terms[i - 2].stem in UNITS  # "30 litres of space"
    bare = case.key(i - 1) in _BEFORE_NAMES - {"for"} and not measure
    return bare and not case.is_content(i + 1) and not case.key(i).endswith("s")


def _names_subject(case: Case) -> bool:
    names = case.facts.of_kind(Kind.NAME)
    return not names or any(m.facts & names for m in case.mentions)


def _is_predicate(case: Case, i: int) -> bool:
    """In "is a famous painter", where the record has its own word for what the subject is."""
    if case.key(i - 1) in grammar.COPULAS and case.key(i + 1) in _BOUNDARIES | {"and", ""}:
        return True  # "is waterproof."
    j = i - 1
    while case.is_content(j) and i - j < _LONGEST_NOUN:
        j -= 1
    if case.key(j) not in grammar.INDEFINITE or case.key(j - 1) not in grammar.COPULAS:
        return False
    return any(fact.kind is Kind.CLASS for fact in case.facts.all)


def _judge_clause(case: Case, clause: range, ordinary: set[int]) -> None:
    """Unknown words are a paraphrase while they link the record's values, and a claim otherwise."""
    topic = {
        i
        for mention in case.mentions
        if mention.start in clause and _is_topic(case, mention.facts)
        for i in range(mention.start, mention.end)
    }
    found = {i: finding for i in clause if (finding := case.findings[i]) and case.is_content(i)}
    stated = [i for i, f in found.items() if f.basis in _STATED and i not in topic]
    # A wrong nationality is the whole fault of its clause, as a wrong value is.
    stated += [
        i
        for i, f in found.items()
        if f is _NAME and i in case.peoples and not _leads(case, i, ordinary)
    ]
    worded = [i for i, f in found.items() if f.basis is Basis.FIELD]
    named = [i for i in worded if case.facts.announced_by(case.terms[i].stem)]
    unknown = [i for i, f in found.items() if f.basis in (Basis.UNSURE, Basis.ABSENT)]
    if stated:
        # Only what trails after the last value, or is long, can be a statement of its own.
        clause = range(max(stated + worded) + 1, clause.stop)
        unknown = [i for i in unknown if i in clause]
        if len(ordinary.intersection(unknown)) < 2:
            return
    elif len(unknown) <= max(len(named), len(worded) - 1, bool(topic)):
        return
    elif len(unknown) == 1 and found[unknown[0]] is _UNSURE:
        goes_on = case.key(clause.stop) in grammar.CLAUSE_OPENERS  # "is a dish that ..."
        if goes_on or len(found) == 1:
            return
    for i in clause:
        finding = case.findings[i]
        if finding and finding.support >= SUPPORTED and i not in topic and not finding.source:
            case.mark(i, i + 1, _CLAUSE)


def _leads(case: Case, i: int, ordinary: set[int]) -> bool:
    """Does this word begin a phrase that goes on to an unknown word?"""
    while case.is_content(i + 1) and i + 1 not in ordinary:
        i += 1
    return i + 1 in ordinary


def _is_topic(case: Case, facts: frozenset[int]) -> bool:
    return facts <= case.facts.of_kind(Kind.NAME)
