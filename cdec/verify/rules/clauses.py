"""Labelling the words that match nothing, by their type and by the clause that they are in."""

from collections.abc import Iterator, Mapping

from cdec.verify import grammar
from cdec.verify.grammar import word_set
from cdec.verify.rules.annotated import AnnotatedText, Label
from cdec.verify.rules.field_names import LINKING, UNITS
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.lexicon.wording import CLAIMS
from cdec.verify.values.terms import TokenType
from cdec.verify.verifier import SUPPORTED, Code

_WORDING = Label(1.0, Code.NO_CLAIM)
_LINKING = Label(0.9, Code.NO_CLAIM, "linking word")
_UNSURE = Label(0.6, Code.UNSURE, "not in the record; may be a paraphrase")
_NUMBER = Label(0.02, Code.NOT_IN_RECORD, "number or date not in the record")
_NAME = Label(0.05, Code.NOT_IN_RECORD, "not in the record")
_CLAIM = Label(0.25, Code.NOT_IN_RECORD, "not in the record")
_CLAUSE = Label(0.3, Code.NOT_IN_RECORD, "part of a statement that the record does not make")
_BOUNDARIES = frozenset(",;.!?()[]:。") | {"--", "-"}
_STATED = (Code.VALUE, Code.INFERRED, Code.CONTRADICTED, Code.WRONG_ROLE)
_SMALL = word_set("first second two three")  # often a count of the record's own values
_BEFORE_NAMES = word_set("in at near by from of for")
_LONGEST_NOUN = 12
_VERB_ENDINGS = ("ed", "ing", "ly")


def label_remaining(text: AnnotatedText, backed: Mapping[int, Label], strict: bool) -> None:
    """Label every term that has no label yet.

    `backed` holds other verifiers' backing, by word. It never counts for a name or a number.
    """
    ordinary = set()
    for i, term in enumerate(text.terms):
        if text.labels[i] is None:
            label = _judge(text, i) if term.content else _WORDING
            if term.month and _beside_number(text, i):
                label = _NUMBER
            elif term.month and text.is_capitalised(i) and not text.starts_sentence(i):
                label = _NAME  # "May"
            if label is _UNSURE or label is _CLAIM:
                if text.word_of[i] in backed:
                    label = backed[text.word_of[i]]
                else:
                    ordinary.add(i)
            text.labels[i] = label
    _extend_names(text)
    if ordinary:
        for clause in clauses(text):
            if not ordinary.isdisjoint(clause):
                _judge_clause(text, clause, ordinary)
    if strict:
        text.labels[:] = [_CLAIM if label is _UNSURE else label for label in text.labels]


def clauses(text: AnnotatedText) -> Iterator[range]:
    start = 0
    for i, term in enumerate(text.terms):
        label = text.labels[i]
        if label and label.code is Code.VALUE:
            continue
        if term.key in _BOUNDARIES:
            yield range(start, i)
            start = i + 1
        elif term.key in grammar.CLAUSE_OPENERS and text.key(i - 1) not in grammar.CLAUSE_OPENERS:
            yield range(start, i)
            start = i
    yield range(start, len(text.terms))


def _judge(text: AnnotatedText, i: int) -> Label:
    term = text.terms[i]
    if term.type is TokenType.NUMBER:
        return _UNSURE if term.spelling in _SMALL and not _counts(text, i) else _NUMBER
    if i in text.countries:
        return _NAME
    if term.key in CLAIMS and not (term.key == "best" and text.key(i + 1) == "known"):
        return _CLAIM
    if text.is_capitalised(i) and not text.starts_sentence(i):
        return _LINKING if term.stem in LINKING and not _beside_name(text, i) else _NAME
    if " ".join(text.keys[i - 1 : i + 2]) in grammar.LONG_PREPOSITIONS:
        return _LINKING
    if term.stem in LINKING or (term.stem in UNITS and _beside_number(text, i)):
        return _LINKING
    if len(term.key) > 4 and term.key.endswith(_VERB_ENDINGS) and not _beside_name(text, i):
        return _UNSURE
    if _stands_as_name(text, i):
        return _NAME
    return _CLAIM if not text.cased or _is_predicate(text, i) else _UNSURE


def _extend_names(text: AnnotatedText) -> None:
    """Extend each unknown name over the capitalised words beside it: "Addis Ababa City"."""
    names = [i for i, label in enumerate(text.labels) if label is _NAME]
    for i in names:
        for step in (-1, 1):
            j = i + step
            while 0 <= j < len(text.terms) and (label := text.labels[j]):
                capital = text.is_capitalised(j) and not text.starts_sentence(j)
                if not (capital or j in text.countries) or label is _NAME:
                    break
                if label.source:
                    break
                text.labels[j] = _NAME
                j += step


def _counts(text: AnnotatedText, i: int) -> bool:
    """Does this number word give a field's value, as in "three stars"?"""
    following = text.labels[i + 1] if text.is_content(i + 1) else None
    return text.key(i + 1) == "out" or (following is not None and following.code is Code.FIELD)


def _beside_number(text: AnnotatedText, i: int) -> bool:
    return any(term.type is TokenType.NUMBER for term in text.terms[max(i - 1, 0) : i + 2])


def _beside_name(text: AnnotatedText, i: int) -> bool:
    """Is an unknown, capitalised word next to this one?"""
    return text.is_capitalised(i) and (
        (i > 0 and text.labels[i - 1] is _NAME)
        or (text.is_open(i + 1) and text.is_capitalised(i + 1))
    )


def _stands_as_name(text: AnnotatedText, i: int) -> bool:
    """For a word whose case tells nothing: is it a subject, or a bare noun after "in"?"""
    if text.starts_sentence(i):
        following = text.key(i + 1)
        verb = following in grammar.COPULAS or following in ("has", "'s", "(", "serves")
        return verb or _beside_name(text, i) or (i == 0 and not _names_subject(text))
    if text.labels[i - 1] is _NAME and not (text.cased and _names_subject(text)):
        return True
    if text.key(i - 1) in _BEFORE_NAMES and not _names_subject(text):
        return True
    measure = i > 1 and text.terms[i - 2].stem in UNITS  # "30 litres of space"
    bare = text.key(i - 1) in _BEFORE_NAMES - {"for"} and not measure
    return bare and not text.is_content(i + 1) and not text.key(i).endswith("s")


def _names_subject(text: AnnotatedText) -> bool:
    names = text.facts.of_kind(Kind.NAME)
    return not names or any(m.facts & names for m in text.mentions)


def _is_predicate(text: AnnotatedText, i: int) -> bool:
    """Does this word say what the subject is, when the record has its own word for that?"""
    if text.key(i - 1) in grammar.COPULAS and text.key(i + 1) in _BOUNDARIES | {"and", ""}:
        return True  # "is waterproof."
    j = i - 1
    while text.is_content(j) and i - j < _LONGEST_NOUN:
        j -= 1
    if text.key(j) not in grammar.INDEFINITE or text.key(j - 1) not in grammar.COPULAS:
        return False
    return any(fact.kind is Kind.CLASS for fact in text.facts.all)


def _judge_clause(text: AnnotatedText, clause: range, ordinary: set[int]) -> None:
    """Mark the clause as a claim of its own, unless its unknown words only link values."""
    topic = {
        i
        for mention in text.mentions
        if mention.start in clause and _is_topic(text, mention.facts)
        for i in range(mention.start, mention.end)
    }
    found = {i: label for i in clause if (label := text.labels[i]) and text.is_content(i)}
    stated = [i for i, f in found.items() if f.code in _STATED and i not in topic]
    # A wrong nationality is the whole fault of its clause, as a wrong value is.
    stated += [
        i
        for i, f in found.items()
        if f is _NAME and i in text.peoples and not _leads(text, i, ordinary)
    ]
    worded = [i for i, f in found.items() if f.code is Code.FIELD]
    named = [i for i in worded if text.facts.announced_by(text.terms[i].stem)]
    unknown = [i for i, f in found.items() if f.code in (Code.UNSURE, Code.NOT_IN_RECORD)]
    if stated:
        # Only what trails after the last value, or is long, can be a statement of its own.
        clause = range(max(stated + worded) + 1, clause.stop)
        unknown = [i for i in unknown if i in clause]
        if len(ordinary.intersection(unknown)) < 2:
            return
    elif len(unknown) <= max(len(named), len(worded) - 1, bool(topic)):
        return
    elif len(unknown) == 1 and found[unknown[0]] is _UNSURE:
        goes_on = text.key(clause.stop) in grammar.CLAUSE_OPENERS  # "is a dish that ..."
        if goes_on or len(found) == 1:
            return
    for i in clause:
        label = text.labels[i]
        if label and label.support >= SUPPORTED and i not in topic and not label.source:
            text.mark(i, i + 1, _CLAUSE)


def _leads(text: AnnotatedText, i: int, ordinary: set[int]) -> bool:
    """Does this word begin a phrase that goes on to an unknown word?"""
    while text.is_content(i + 1) and i + 1 not in ordinary:
        i += 1
    return i + 1 in ordinary


def _is_topic(text: AnnotatedText, facts: frozenset[int]) -> bool:
    return facts <= text.facts.of_kind(Kind.NAME)
