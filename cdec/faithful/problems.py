"""Tests for the mistakes that writers make even with the record's own words."""

from collections.abc import Iterator, Sequence

from cdec.records import Record
from cdec.results import Source, Token
from cdec.verify.grammar import PREPOSITIONS, QUALIFIERS
from cdec.verify.rules.facts import IndexedFact
from cdec.verify.rules.field_names import meaning_of
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.shallow_parse import ShallowParse
from cdec.verify.statistics.phrasing import slots
from cdec.verify.statistics.slots import Problem, SlotStatistics
from cdec.verify.values.stemming import stem
from cdec.verify.values.terms import is_year, terms_of
from cdec.verify.verifier import Code

_SURE = 0.3  # the least probability of a phrase's main word, if it is no value
_SURER = 0.7  # the same, for any word whose support is under _FAINT
_FAINT = 0.72  # the corpus gives this to a word that comes with a value under 40% of the time
_FORCED = 0.05  # under this, a word is there only because the search allowed nothing better
_CLEAR = 0.5  # for what the subject is to need no review, if it is no value


def repeated_words(text: ShallowParse) -> Iterator[Problem]:
    """Yield a word that stands twice in a phrase, or a value's word twice in a sentence."""
    seen: dict[tuple[int, str], int] = {}
    for i in filter(text.is_content, range(len(text.words))):
        key = text.sentence(i).start, stem(text.keys[i])
        telling = text.keys[i].isalpha() or is_year(terms_of(text.keys[i], "en")[0])
        if telling and (before := seen.get(key)) is not None:
            one, other = text.words[before].source, text.words[i].source
            same = text.is_value(before) and text.is_value(i) and one == other
            twins = one and other and one.field == other.field and one != other
            if same or (text.run(before, before + 1)[1] > i and not twins):
                yield Problem(f"“{text.words[i].token}” is said twice", i, i + 1)
        seen[key] = i


def reused_amounts(record: Record, text: ShallowParse) -> Iterator[Problem]:
    """Yield a number that a later sentence uses again, as a weight for a missing price."""
    first: dict[Source, int] = {}
    for i, word in enumerate(text.words):
        if word.source and text.is_value(i) and word.token[0].isdecimal() and not record.triples:
            later = first.setdefault(word.source, i) < text.sentence(i).start
            if later and not word.source.index:  # not the 12 of a name such as "Halo 12"
                yield Problem(f"“{word.token}” is said twice", i, i + 1)


def gives_name(text: ShallowParse, name: IndexedFact) -> bool:
    """Does the text hold the name's words in order, up to its first bracket or comma?"""
    said = (term.key for word in text.keys for term in terms_of(word, "en"))
    end = min(
        at for at in name.value.breaks | {len(name.value.terms)} if at or not name.value.terms
    )
    return all(term.key in said for term in name.value.terms[:end])


def lost_qualifiers(record: Record, text: ShallowParse) -> Iterator[Problem]:
    """Yield a value that lacks its qualifier, as "£20" for `less than £20`."""
    for i, word in enumerate(text.words):
        if word.source and word.source.index and text.is_value(i) and not text.is_value(i - 1):
            field, index = word.source.field, word.source.index
            values = (value.lower().split() for name, value in record.fields if name == field)
            before = next((chunks[:index] for chunks in values if index < len(chunks)), [])
            before = before[:-1] if before[-1:] in (["than"], ["to"]) else before
            said = {key.rstrip(".") for key in text.keys[max(0, i - 4) : i]}
            if before and before[-1].rstrip(".") in QUALIFIERS and QUALIFIERS.isdisjoint(said):
                yield Problem(f"“{word.token}” lacks the “{before[-1]}” of {field}", i, i + 1)


def guesses(text: ShallowParse, tokens: Sequence[Token]) -> Iterator[Problem]:
    """Yield improbable words that the record only suggests, or that the search forced."""
    heads = {slot.head for slot in slots(text)}
    for i, (word, token) in enumerate(zip(text.words, tokens, strict=True)):
        main = i in heads and not (text.is_value(i) or text.is_verb(i))
        faint = word.reason.code is Code.INFERRED and word.support < _FAINT
        if token.probability < (_SURER if faint else _SURE if main else 0):
            yield Problem(f"“{word.token}” is a guess: the record only suggests it", i, i + 1)
        elif i and token.probability < _FORCED:
            yield Problem(f"the model would hardly have written “{word.token}”", i, i + 1)


def unsure_kind(
    statistics: SlotStatistics, text: ShallowParse, tokens: Sequence[Token]
) -> Iterator[str]:
    """Yield a message if the noun after "is a" may not say rightly what the subject is."""
    head = next((slot.head for slot in slots(text) if slot.lead in ("is a", "ist ein")), None)
    if head is None or text.is_verb(head) or text.keys[head] in PREPOSITIONS:
        return
    word, source = tokens[head].token, text.words[head].source
    if tokens[head].probability < (_SURE if text.is_value(head) else _CLEAR):
        yield f"the model is unsure of “{word}”"
    elif source and text.is_value(head) and statistics.is_english:
        named = meaning_of(source.field, "en").kind is Kind.CLASS
        if not (named or statistics.is_kind(text.keys[head])):
            yield f"“{word}”, from {source.field}, may not be a kind of thing"
