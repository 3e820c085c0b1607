"""Tests for the mistakes that writers make even with the record's own words."""

from collections.abc import Iterator, Sequence

from cdec.records import Record
from cdec.records.record import Fact
from cdec.results import Source, Token
from cdec.verify.shallow_parse import ShallowParse
from cdec.verify.statistics.phrasing import slots
from cdec.verify.statistics.slots import Problem
from cdec.verify.values.index import value_of
from cdec.verify.values.stemming import stem
from cdec.verify.values.terms import is_year, terms_of
from cdec.verify.verdict import Verdict

_SURE = 0.3  # the least probability of a phrase's main word, if it is no value
_FORCED = 0.05  # under this, a word is there only because the search allowed nothing better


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


def repeated_sentences(verdict: Verdict) -> Iterator[Problem]:
    """Yield a sentence that has no word which an earlier one lacks."""
    earlier: list[set[str]] = []
    for sentence in verdict.document.sentences():
        words = {word.token.lower() for word in verdict.tokens[sentence.start : sentence.stop]}
        if any(words <= other for other in earlier):
            yield Problem("a sentence is said twice", sentence.start, sentence.stop)
        earlier.append(words)


def gives_name(text: ShallowParse, name: Fact) -> bool:
    """Does the text hold the name's words in order, up to its first bracket or comma?"""
    said = (term.key for word in text.keys for term in terms_of(word, "en"))
    value = value_of(name.value, "en")
    end = min(at for at in value.breaks if at or not value.terms)
    return all(term.key in said for term in value.terms[:end])


def guesses(text: ShallowParse, tokens: Sequence[Token], judge_values: bool) -> Iterator[Problem]:
    """Yield improbable words that the record only suggests, or that the search forced."""
    heads = {slot.head for slot in slots(text)}
    for i, (word, token) in enumerate(zip(text.words, tokens, strict=True)):
        main = i in heads and not (text.is_value(i) or text.is_verb(i))
        if main and token.probability < _SURE:
            yield Problem(f"“{word.token}” is a guess: the record only suggests it", i, i + 1)
        elif i and token.probability < _FORCED and (judge_values or not text.is_value(i)):
            yield Problem(f"the model would hardly have written “{word.token}”", i, i + 1)
