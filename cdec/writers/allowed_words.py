"""Which words a model may write about a record. The check still judges the finished text."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from cdec.verify import grammar
from cdec.verify.names import subject_names
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.slots import RARELY
from cdec.verify.values.index import Entry, RecordIndex, label_stems
from cdec.verify.values.places import Name, words_for
from cdec.verify.values.terms import Term, terms_of
from cdec.verify.values.units import spellings

_ROOT = 6  # letters that "produces" and "product" share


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
        for word in dict.fromkeys(vocabulary):
            claims = list(filter(_claims, terms_of(word, statistics.slots.lang)))
            if not claims:
                self.always.append(word)
                continue
            self._needs[word] = frozenset(term.stem for term in claims)
            first = min(self._needs[word])
            self._by_stem[first].append(word)
            self._stems_by_root[first[:_ROOT]].add(first)

    def backed_by(self, index: RecordIndex) -> list[str]:
        """Return the words of the vocabulary that this record may back."""
        if not self._statistics.cooccurrence.records:  # with no counts, only the check can judge
            return list(self._needs)
        stems = {*index.stems, *index.places, *index.labels}
        stems.update(*(self._stems_by_root.get(stem[:_ROOT], ()) for stem in index.labels))
        stems.update(*map(_country_stems, index.countries))
        stems.update(*(_MONTHS[date.parts["month"].value] for _, date in index.dates))
        stems.update(self._statistics.cooccurrence.candidates(index))
        found = (word for stem in stems & self._by_stem.keys() for word in self._by_stem[stem])
        return [word for word in found if self._needs[word] <= stems]

    def coverage_targets(self, index: RecordIndex) -> list[CoverageTarget]:
        targets: dict[str, CoverageTarget] = {}
        names = subject_names(index.record)
        for entry in index.entries:
            if (rate := self._statistics.slots.rate(entry.fact.name)) < RARELY:
                continue
            if entry.fact in names:
                key = ""  # the subject's names are one target
            elif entry.truth is None:
                key = entry.fact.value.lower()
            else:
                key = entry.fact.name
            earlier = targets.get(key, CoverageTarget(0, set()))
            cues = earlier.words | self._cues(entry)
            targets[key] = CoverageTarget(max(rate, earlier.rate), cues)
        return list(targets.values())

    def _cues(self, entry: Entry) -> set[str]:
        """Return the words that state a fact: its value's, or for a yes or no, its field's."""
        if entry.truth is not None:
            return {word for word, needs in self._needs.items() if needs & label_stems(entry.label)}
        chunks, value = entry.fact.value.lower().split(), entry.value
        content = [(i, t) for i, t in zip(value.indices, value.terms, strict=True) if t.content]
        return {word for i, term in content for word in (chunks[i], term.spelling)}


def _claims(term: Term) -> bool:
    return term.content and term.key not in spellings()


def _stems(words: Iterable[str]) -> set[str]:
    return {term.stem for word in words for term in terms_of(word, "en")}


@cache
def _country_stems(country: Name) -> set[str]:
    return _stems(words_for(country))


_MONTHS = {n: _stems(name for name, m in grammar.MONTHS.items() if m == n) for n in range(1, 13)}
