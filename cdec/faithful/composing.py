"""A plain English sentence of fields and values, for when the model has no sound one."""

import re
from collections.abc import Iterable, Sequence

from cdec.records import Record
from cdec.results import CHECKED, NEEDS_REVIEW, Generation, Source, Token
from cdec.text.words import Tokeniser, fold, plain
from cdec.verify.grammar import PREPOSITIONS, article_before, word_set
from cdec.verify.rules.facts import FactIndex, IndexedFact
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.statistics.slots import RARELY, SlotStatistics
from cdec.verify.values.terms import is_year

_MOST_FIELDS, _LONGEST_VALUE = 4, 8
# A field such as `release_date` or `birth_place` is told as an event, in this order.
_EVENTS = {
    "was born": word_set("birth born"),
    "was founded": word_set("founded founding foundation"),
    "was established": word_set("established"),
    "was built": word_set("built construction"),
    "was published": word_set("published publication"),
    "was released": word_set("release released"),
    "was launched": word_set("launch launched"),
    "died": word_set("death died"),
}
_REASON = "composed: no sentence of the model passed the check"
_CIRCUMSTANCES = word_set("date year place")
# Names of fields that a corpus's own texts may never use.
_NOUNS = word_set(
    """date place year type size price rating colour color material weight height length width
    nationality occupation profession origin genre category brand author publisher location"""
)
_Word = tuple[str, Source | None]


def compose(
    habits: SlotStatistics, record: Record, capitalise: bool, opening: Sequence[Token] = ()
) -> Generation | None:
    """`X, a painter, was born in P.` or `The price of X is Y.`; None if neither form fits.

    `opening` is a sound start of the model's, as in `X (1900 - 1950)`, to go on from if possible.
    """
    facts = FactIndex(record, "en").all
    names = [fact for fact in facts if fact.kind is Kind.NAME]
    if not habits.is_english or record.triples or not names:
        return None
    subject = _value(max(names, key=lambda f: (f.text[0] < "\u0250", habits.rate(f.name))), "(")
    facts = [
        fact
        for fact in facts
        if fact.kind is not Kind.NAME and fact.truth is None and fact.text != names[0].text
    ]
    kind, status, reason = _kind(habits, facts), CHECKED, _REASON
    aside = [*_wording(","), *kind, *_wording(",")] if kind else []
    told = {token.token for token in opening} | {t.source.field for t in opening if t.source}
    left = [fact for fact in facts if fact.name not in told]
    events = [event for verb in _EVENTS if (event := _event(verb, left))]
    if opening and events and all(told.isdisjoint(verb.split()) for verb in _EVENTS):
        said = [*aside, *_listed(events)]
    elif events := [event for verb in _EVENTS if (event := _event(verb, facts))]:
        opening, said = (), [*subject, *aside, *_listed(events)]
    elif parts := _attributes(habits, facts, subject):
        opening, said = (), _listed(parts)
        said[0] = "The" if capitalise else "the", None
        status, reason = NEEDS_REVIEW, f"{_REASON}, and names of fields may not read well"
    else:
        return None
    said += _wording(".") if said[-1][0][-1] != "." else []
    tokens = (*opening, *(_token(*word) for word in said))
    text = Tokeniser().join([token.token for token in tokens])
    return Generation(
        id=record.id, text=text, tokens=tokens, score=0.0, status=status, reason=reason
    )


def _token(word: str, source: Source | None) -> Token:
    return Token(
        token=word,
        confidence=1.0,
        source=source,
        deleted=False,
        probability=1.0,
        attention=float(source is not None),
        base_probability=None,
        evidence="in the record" if source else None,
    )


def _event(verb: str, facts: Iterable[IndexedFact]) -> list[_Word]:
    when: list[_Word] = []
    where: list[_Word] = []
    for fact in facts:
        name = set(_name_words(fact))
        if name & _EVENTS[verb] and name <= _EVENTS[verb] | _CIRCUMSTANCES:
            value, dates = _value(fact, "("), fact.value.dates
            if (
                "place" in name
                and 0 < len(value) <= _LONGEST_VALUE
                and fact.value.kind is Kind.UNKNOWN
            ):
                where = [*_wording("in"), *value]
            elif len(fact.value.terms) > fact.value.aside and "age" not in fact.text:
                continue  # "1900 (disputed)"
            elif len(dates) == 1 and fact.value.aside == len(dates[0].parts):
                when = [*_wording("on" if "day" in dates[0].parts else "in"), *value]
            elif len(value) == 1 and fact.value.terms and is_year(fact.value.terms[0]):
                when = [*_wording("in"), *value]
    return [*_wording(verb), *when, *where] if when or where else []


def _kind(habits: SlotStatistics, facts: Iterable[IndexedFact]) -> list[_Word]:
    """`a painter`, if the corpus has used that very word so."""
    for fact in facts:
        value = _value(fact, "(,;/")
        if fact.kind is Kind.CLASS and 0 < len(value) <= 4 and habits.is_kind(fold(value[-1][0])):
            return [*_wording(article_before(value[0][0])), *value]
    return []


def _attributes(
    habits: SlotStatistics, facts: Sequence[IndexedFact], subject: list[_Word]
) -> list[list[_Word]]:
    usable = {fact.text: fact for fact in facts if _is_plain(habits, fact)}
    chosen = sorted(usable.values(), key=lambda fact: -habits.rate(fact.name))[:_MOST_FIELDS]
    return [
        [
            *_wording(" ".join(["the", *_name_words(fact)])),
            *([*_wording("of"), *subject] if n == 0 else []),
            *_wording("is"),
            *_value(fact, ""),
        ]
        for n, fact in enumerate(sorted(chosen, key=facts.index))
    ]


def _is_plain(habits: SlotStatistics, fact: IndexedFact) -> bool:
    """Is the name a singular noun in ordinary words, and the value short?"""
    name = _name_words(fact)
    readable = name and all(word in habits.words or word in _NOUNS for word in name)
    noun = readable and name[-1] not in PREPOSITIONS and not re.search("[^su]s$|ed$", name[-1])
    short = fact.value.terms and len(fact.text.split()) <= _LONGEST_VALUE
    return bool(noun and short) and habits.rate(fact.name) >= RARELY


def _name_words(fact: IndexedFact) -> list[str]:
    return re.findall(r"[^\W_]+", fact.name)


def _listed(parts: Sequence[list[_Word]]) -> list[_Word]:
    said = list(parts[0])
    for n, part in enumerate(parts[1:], 2):
        joint = "," if n < len(parts) else ", and" if any(w == "," for w, _ in said) else "and"
        said += [*_wording(joint), *part]
    return said


def _wording(text: str) -> list[_Word]:
    return [(word, None) for word in text.split()]


def _value(fact: IndexedFact, stops: str) -> list[_Word]:
    """Up to the first of the characters `stops`, unless the value starts with it."""
    said: list[_Word] = []
    for index, chunk in enumerate(fact.text.split()):
        for word in map(plain, Tokeniser(tokenised=True).split(chunk)):
            if said and word[0] in stops:
                return said
            said.append(
                (word, Source(field=fact.name, index=index, position=fact.position, path=fact.path))
            )
    return said
