"""A writer of one plain English sentence from a record's fields, for when a model has none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from cdec.records import Record
from cdec.results import NEEDS_REVIEW, Generation, Token
from cdec.text.words import Tokeniser, fold, plain
from cdec.verify.grammar import PREPOSITIONS, article_before, word_set
from cdec.verify.rules.facts import FactIndex, IndexedFact
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.statistics.slots import RARELY, SlotStatistics
from cdec.verify.values.terms import is_year
from cdec.writers.writer import Request, certain_token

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


@dataclass(frozen=True)
class Composer:
    """Writes "X, a painter, was born in P." or "The price of X is Y.", if either form fits."""

    statistics: SlotStatistics
    capitalise: bool = True
    most_words: int | None = None

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        return [list(self._compose(*request)) for request in requests]

    def _compose(self, record: Record, opening: Sequence[Token]) -> Iterator[Generation]:
        statistics, facts = self.statistics, FactIndex(record, "en").all
        names = [fact for fact in facts if fact.kind is Kind.NAME]
        if not statistics.is_english or record.triples or not names:
            return
        # A name in Latin letters is preferred, and then the one that texts use most.
        name = max(names, key=lambda fact: (fact.text[0] < "\u0250", statistics.rate(fact.name)))
        subject = _value(name, "(")
        facts = [
            fact
            for fact in facts
            if fact.kind is not Kind.NAME and fact.truth is None and fact.text != names[0].text
        ]
        kind, status, reason = _kind(statistics, facts), None, _REASON
        aside = [*_wording(","), *kind, *_wording(",")] if kind else []
        told = {token.token for token in opening} | {t.source.field for t in opening if t.source}
        untold = _events([fact for fact in facts if fact.name not in told])
        if opening and untold and all(told.isdisjoint(verb.split()) for verb in _EVENTS):
            tokens = [*opening, *aside, *_listed(untold)]
        elif events := _events(facts):
            tokens = [*subject, *aside, *_listed(events)]
        elif parts := _attributes(statistics, facts, subject):
            tokens = [*_wording("The" if self.capitalise else "the"), *_listed(parts)[1:]]
            status, reason = NEEDS_REVIEW, f"{_REASON}, and names of fields may not read well"
        else:
            return
        if not tokens[-1].token.endswith("."):
            tokens += _wording(".")
        if self.most_words is None or len(tokens) <= self.most_words:
            yield Generation(
                id=record.id,
                text=Tokeniser().join([token.token for token in tokens]),
                tokens=tuple(tokens),
                score=0.0,
                status=status,
                reason=reason,
                _made_by="composing",
            )


def _events(facts: Sequence[IndexedFact]) -> list[list[Token]]:
    return [event for verb in _EVENTS if (event := _event(verb, facts))]


def _event(verb: str, facts: Iterable[IndexedFact]) -> list[Token]:
    """Write "was born on D in P" from the fields that give the event's date and place."""
    when: list[Token] = []
    where: list[Token] = []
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


def _kind(statistics: SlotStatistics, facts: Iterable[IndexedFact]) -> list[Token]:
    """Write "a painter", if training texts use that very word after "is a"."""
    for fact in facts:
        value = _value(fact, "(,;/")
        if (
            fact.kind is Kind.CLASS
            and 0 < len(value) <= 4
            and statistics.is_kind(fold(value[-1].token))
        ):
            return [*_wording(article_before(value[0].token)), *value]
    return []


def _attributes(
    statistics: SlotStatistics, facts: Sequence[IndexedFact], subject: list[Token]
) -> list[list[Token]]:
    usable = {fact.text: fact for fact in facts if _is_plain(statistics, fact)}
    chosen = sorted(usable.values(), key=lambda fact: -statistics.rate(fact.name))[:_MOST_FIELDS]
    return [
        [
            *_wording(" ".join(["the", *_name_words(fact)])),
            *([*_wording("of"), *subject] if n == 0 else []),
            *_wording("is"),
            *_value(fact, ""),
        ]
        for n, fact in enumerate(sorted(chosen, key=facts.index))
    ]


def _is_plain(statistics: SlotStatistics, fact: IndexedFact) -> bool:
    """Is the name a singular noun in ordinary words, and the value short?"""
    name = _name_words(fact)
    readable = name and all(word in statistics.words or word in _NOUNS for word in name)
    noun = readable and name[-1] not in PREPOSITIONS and not re.search("[^su]s$|ed$", name[-1])
    short = fact.value.terms and len(fact.text.split()) <= _LONGEST_VALUE
    return bool(noun and short) and statistics.rate(fact.name) >= RARELY


def _name_words(fact: IndexedFact) -> list[str]:
    return re.findall(r"[^\W_]+", fact.name)


def _listed(parts: Sequence[list[Token]]) -> list[Token]:
    said = list(parts[0])
    for n, part in enumerate(parts[1:], 2):
        joint = "," if n < len(parts) else ", and" if any(t.token == "," for t in said) else "and"
        said += [*_wording(joint), *part]
    return said


def _wording(text: str) -> list[Token]:
    return list(map(certain_token, text.split()))


def _value(fact: IndexedFact, stops: str) -> list[Token]:
    """Copy a value up to the first of the characters `stops`, unless it starts with one."""
    said: list[Token] = []
    for index, chunk in enumerate(fact.text.split()):
        for word in map(plain, Tokeniser(tokenised=True).split(chunk)):
            if said and word[0] in stops:
                return said
            said.append(certain_token(word, fact.source_of_word(index)))
    return said
