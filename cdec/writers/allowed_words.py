"""Which words a model may write about a record. The check still judges the finished text."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from cdec.verify import grammar
from cdec.verify.rules.facts import ROOT, FactIndex, IndexedFact
from cdec.verify.rules.field_names import LINKING, SYNONYMS, UNITS
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.slots import RARELY
from cdec.verify.values.places import Name, words_for
from cdec.verify.values.terms import Term, TokenType, terms_of


class CoverageTarget(NamedTuple):
    """A field that a complete text would state, or several fields with one value."""

    rate: float  # the share of training texts that state it
    words: set[str]  # folded; any one of them states it


class AllowedWords:
    """Chooses among `vocabulary`, the folded words that the model can write without copying."""

    def __init__(self, statistics: CorpusStatistics, vocabulary: Iterable[str]) -> None:
        self._statistics = statistics
        self.always: list[str] = []  # the words that claim nothing
        self._needs: dict[str, frozenset[str]] = {}  # for each other word, the stems to be backed
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        self._stems_by_root: defaultdict[str, set[str]] = defaultdict(set)
        self._stems_by_corpus_stem: defaultdict[str, set[str]] = defaultdict(set)
        for word in dict.fromkeys(vocabulary):
            claims = list(filter(_claims, terms_of(word, statistics.slots.lang)))
            if not claims:
                self.always.append(word)
                continue
            self._needs[word] = frozenset(term.stem for term in claims)
            first = min(self._needs[word])
            self._by_stem[first].append(word)
            self._stems_by_root[first[:ROOT]].add(first)
            for term in claims:
                self._stems_by_corpus_stem[statistics.cooccurrence.stem(term)].add(term.stem)

    def backed_by(self, facts: FactIndex) -> list[str]:
        """Return the words of the vocabulary that these facts may back."""
        stems = {*facts.stems, *facts.places, *facts.companions}
        stems.update(*(SYNONYMS.get(stem, ()) for stem in facts.stems))
        stems.update(*(self._stems_by_root.get(root, ()) for root in facts.name_roots))
        stems.update(*map(_country_stems, facts.countries))
        months = {date.parts["month"].value for fact in facts.all for date in fact.value.dates}
        stems.update(*(_MONTHS[month] for month in months))
        learned = self._statistics.cooccurrence.candidates(facts)
        stems.update(*(self._stems_by_corpus_stem.get(stem, ()) for stem in learned))
        if table := self._statistics.table:
            stems |= _stems(w for e, _ in table.backed(facts.record) for w in e.phrase.split())
        found = (word for stem in stems & self._by_stem.keys() for word in self._by_stem[stem])
        return [word for word in found if self._needs[word] <= stems]

    def coverage_targets(self, facts: FactIndex) -> list[CoverageTarget]:
        targets: dict[str, CoverageTarget] = {}
        for fact in facts.all:
            if (rate := self._statistics.slots.rate(fact.name)) < RARELY:
                continue
            if fact.kind is Kind.NAME:
                key = ""  # the subject's names are one target
            elif fact.truth is None:
                key = fact.text.lower()
            else:
                key = fact.name
            earlier = targets.get(key, CoverageTarget(0, set()))
            targets[key] = CoverageTarget(max(rate, earlier.rate), earlier.words | self._cues(fact))
        return list(targets.values())

    def _cues(self, fact: IndexedFact) -> set[str]:
        """Return the words that state a fact: its value's, or for a yes or no, its field's."""
        if fact.truth is not None:
            return {word for word, needs in self._needs.items() if needs & fact.meaning.cues}
        chunks, terms = fact.text.lower().split(), fact.value.terms
        content = [(i, t) for i, t in zip(fact.value.indices, terms, strict=True) if t.content]
        return {word for i, term in content for word in (chunks[i], term.spelling)}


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
