"""Evidence from a training corpus: which words go with which values, and which fields go where."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from cdec.records import Record
from cdec.support.case import FAINT, FAIR, Basis, Case, Expectation, Finding, Mention
from cdec.support.lexicon.relations import Kind
from cdec.support.lexicon.wording import CLAIMS
from cdec.support.matching import match
from cdec.support.meanings import LINKING
from cdec.support.terms import Sort

MOST_TEXTS = 20_000  # enough for common pairs, and a bound on time and memory
_TEXTS_A_RECORD = 3
_WORDS_A_VALUE = 8
_LIFT = 2.0  # how much likelier than chance a pair must be
_PREDICTS = 0.4  # the least share of a feature's texts that have the word
_IMPLIES = 0.55  # the same, for a word that is a claim of its own: "American", "former"
_EXPLAINS = 0.6  # the least share of a word's texts that have the feature
_EVERYWHERE = 0.5  # the least share of all texts that have a word of the corpus's own frame
_CHANCES = 30  # before a field that never stands in a place is taken not to belong there

_NUMERIC = (Kind.TIME, Kind.AMOUNT)

Feature = tuple[str, str]  # a field, with one word of its value or with ""
Context = tuple[str, str]  # the two terms before a value, or "" and the one after


class Corpus:
    """Counts are by record, less one, so a record cannot vouch for its own texts."""

    name = "corpus"

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = 0
        self._features: Counter[Feature] = Counter()
        self._words: Counter[str] = Counter()
        self._copied: Counter[str] = Counter()
        self._pairs: defaultdict[str, Counter[Feature]] = defaultdict(Counter)
        self._offered: defaultdict[Context, Counter[str]] = defaultdict(Counter)
        self._chosen: defaultdict[Context, Counter[str]] = defaultdict(Counter)
        self._learn(records)

    def weigh(self, cases: Sequence[Case]) -> None:
        for case in cases:
            unknown = [
                i for i, t in enumerate(case.terms) if t.sort is Sort.WORD and case.is_open(i)
            ]
            features = _features(case) if unknown else {}
            for i in unknown:
                case.findings[i] = self._backing(case, i, features)
            for mention in case.mentions:
                mention.expects += self._expectations(case, mention)

    def _learn(self, records: Iterable[Record]) -> None:
        seen: set[int] = set()
        texts = 0
        for record in records:
            if not record.references or hash(record.fields) in seen:
                continue
            seen.add(hash(record.fields))
            cases = [Case(record, text) for text in record.references[:_TEXTS_A_RECORD]]
            self._count(cases)
            texts += len(cases)
            if texts >= MOST_TEXTS:
                break

    def _count(self, cases: list[Case]) -> None:
        unknown: set[str] = set()
        copied: set[str] = set()
        for case in cases:
            match(case)
            for term, finding in zip(case.terms, case.findings, strict=True):
                if term.sort is Sort.WORD:
                    (copied if finding and finding.support == 1 else unknown).add(term.stem)
            fields = {fact.name for fact in case.facts.all}
            for mention in case.mentions:
                for context in _contexts(case, mention):
                    self._offered[context].update(fields)
                    self._chosen[context].update({case.facts.all[n].name for n in mention.facts})
        features = list(_features(cases[0]))
        self.records += 1
        self._features.update(features)
        self._words.update(unknown)
        self._copied.update(copied)
        for word in unknown:
            self._pairs[word].update(features)

    def _backing(
        self, case: Case, i: int, features: dict[Feature, tuple[int, int]]
    ) -> Finding | None:
        term = case.terms[i]
        uses = self._words[term.stem]
        if uses < 3 or term.month or term.stem in LINKING:
            return None
        # A word that is mostly some record's value is no paraphrase of this one's.
        plain = i not in case.countries and self._copied[term.stem] < uses
        plain = plain and term.key not in CLAIMS
        pairs = self._pairs[term.stem]
        backing = []
        for feature in features.keys() & pairs.keys():
            both, having = pairs[feature], self._features[feature]
            predicts, explains = _at_least(both - 1, having - 1), _at_least(both - 1, uses - 1)
            elsewhere = (uses - both + 1) / (self.records - having + 1)
            if plain:
                enough = predicts >= _PREDICTS or (feature[1] and explains >= _EXPLAINS)
            else:
                enough = predicts >= _IMPLIES
            if enough and both >= 3 and predicts >= _LIFT * elsewhere:
                backing.append((predicts * explains, predicts, feature))
        if backing:
            _, predicts, (field, word) = max(backing)
            number, position = features[field, word]
            support = round(0.6 + 0.3 * predicts, 2)
            if not word:
                return Finding(support, Basis.FIELD, f"goes with {field} in the corpus")
            source = case.facts.all[number].source(position)
            return Finding(
                support, Basis.INFERRED, f"goes with {field}: {word} in the corpus", source
            )
        if plain and _at_least(uses - 1, self.records - 1) >= _EVERYWHERE:
            return Finding(0.8, Basis.WORDING, "in most texts of the corpus")
        return None

    def _expectations(self, case: Case, mention: Mention) -> Iterator[Expectation]:
        for context in _contexts(case, mention):
            if context not in self._offered:
                continue
            offered, chosen = self._offered[context], self._chosen[context]
            fits, offends = set(), set()
            for number, fact in enumerate(case.facts.all):
                chances, times = offered[fact.name], chosen[fact.name]
                if chances >= _CHANCES and times <= 0.02 * chances:
                    offends.add(number)
                elif times >= 5 and times >= 0.2 * chances:
                    fits.add(number)
            if fits:
                reason = "which the corpus does not put here"
                yield Expectation(frozenset(fits), frozenset(offends), FAINT, FAIR, reason, True)


def _features(case: Case) -> dict[Feature, tuple[int, int]]:
    """Each with the fact and the position that it comes from."""
    features = {}
    for number, fact in enumerate(case.facts.all):
        features[fact.name, ""] = number, 0
        for position, term in islice(enumerate(fact.value.terms), _WORDS_A_VALUE):
            if term.sort is Sort.WORD or (position == 0 and fact.kind not in _NUMERIC):
                features.setdefault((fact.name, term.key), (number, position))
    return features


def _contexts(case: Case, mention: Mention) -> tuple[Context, Context]:
    def shape(i: int) -> str:
        finding = case.findings[i] if 0 <= i < len(case.terms) else None
        return "<value>" if finding and finding.basis is Basis.VALUE else case.key(i) or "<edge>"

    return (shape(mention.start - 2), shape(mention.start - 1)), ("", shape(mention.end))


def _at_least(hits: int, trials: int, z: float = 1.28) -> float:
    """Wilson's lower bound on a share, at 90% confidence."""
    if trials <= 0:
        return 0.0
    spread = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return (hits + z * z / 2 - spread) / (trials + z * z)
