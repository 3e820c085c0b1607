"""Which words a text about a record may hold at all. The check has the last word on each."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from cdec.records import Record
from cdec.verify import grammar
from cdec.verify.rules.facts import ROOT, FactIndex
from cdec.verify.rules.field_names import LINKING, SYNONYMS, UNITS
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.slots import RARELY
from cdec.verify.values.places import Name, words_for
from cdec.verify.values.terms import Term, TokenType, terms_of


class Mentionable(NamedTuple):
    """A field, or several with one value."""

    rate: float  # the share of training texts that state it
    words: set[str]  # folded; any one of them states it


class Permitter:
    """Chooses among `vocabulary`, the folded words that the model can write without copying."""

    def __init__(self, knowledge: CorpusStatistics, vocabulary: Iterable[str]) -> None:
        self._knowledge = knowledge
        self.free: list[str] = []  # they claim nothing
        self._needs: dict[str, frozenset[str]] = {}  # for each other word, the stems to be backed
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        self._by_corpus_stem: defaultdict[str, set[str]] = defaultdict(set)
        for word in dict.fromkeys(vocabulary):
            claims = list(filter(_claims, terms_of(word, knowledge.habits.lang)))
            for term in claims:
                self._by_corpus_stem[knowledge.corpus.stem(term)].add(term.stem)
            needs = frozenset(term.stem for term in claims)
            if needs:
                self._needs[word] = needs
                self._by_stem[min(needs)].append(word)
            else:
                self.free.append(word)
        self._by_root: defaultdict[str, list[str]] = defaultdict(list)
        for stem in self._by_stem:
            self._by_root[stem[:ROOT]].append(stem)

    def facts(self, record: Record) -> FactIndex:
        return FactIndex(record, self._knowledge.habits.lang)

    def backed(self, facts: FactIndex) -> list[str]:
        """The words of the vocabulary that these facts may back."""
        stems = {*facts.stems, *facts.places}
        stems.update(*(SYNONYMS.get(stem, ()) for stem in facts.stems))
        stems.update(*(self._by_root.get(root, ()) for root in facts.name_roots))
        stems.update(*(_country_stems(country) for country in facts.countries))
        months = {date.parts["month"].value for fact in facts.all for date in fact.value.dates}
        stems.update(*(_MONTHS[month] for month in months))
        stems |= facts.companions
        stems.update(*(self._by_corpus_stem[s] for s in self._knowledge.corpus.candidates(facts)))
        if table := self._knowledge.table:
            stems |= _stems(w for e, _ in table.backed(facts.record) for w in e.phrase.split())
        found = (word for stem in stems & self._by_stem.keys() for word in self._by_stem[stem])
        return [word for word in found if self._needs[word] <= stems]

    def mentionable(self, facts: FactIndex) -> list[Mentionable]:
        """What a complete text would state."""
        found: dict[str, Mentionable] = {}
        for fact in facts.all:
            if (rate := self._knowledge.habits.rate(fact.name)) < RARELY:
                continue
            stems = fact.meaning.cues if fact.truth is not None else ()
            words = {word for stem in stems for word in self._with_stem(stem)}
            if fact.truth is None:
                chunks = fact.text.lower().split()
                words = {
                    chunks[i]
                    for i, t in zip(fact.value.indices, fact.value.terms, strict=True)
                    if t.content
                }
                words.update(t.spelling for t in fact.value.terms if t.content)
            key = (
                ""
                if fact.kind is Kind.NAME
                else fact.text.lower() * (fact.truth is None) or fact.name
            )
            earlier = found.get(key, Mentionable(0, set()))
            found[key] = Mentionable(max(rate, earlier.rate), words | earlier.words)
        return list(found.values())

    def _with_stem(self, stem: str) -> list[str]:
        return [word for word, needs in self._needs.items() if stem in needs]


def _claims(term: Term) -> bool:
    if term.month and term.type is not TokenType.FUNCTION:
        return True
    return term.content and term.stem not in LINKING and term.stem not in UNITS


def _stems(words: Iterable[str]) -> set[str]:
    return {term.stem for word in words for term in terms_of(word, "en")}


@cache
def _country_stems(country: Name) -> set[str]:
    return _stems(words_for(country))


_MONTHS = {n: _stems(name for name, m in grammar.MONTHS.items() if m == n) for n in range(1, 13)}
