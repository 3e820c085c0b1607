"""Counts from a training corpus: which words go with which values."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import groupby, islice
from typing import Any

from cdec.records import Record
from cdec.text.document import Document
from cdec.verify.grammar import NO, YES
from cdec.verify.matching.steps import match
from cdec.verify.matching.text import Kind, MatchedText
from cdec.verify.values.index import RecordIndex
from cdec.verify.values.terms import TokenType, terms_of
from cdec.verify.verifier import Code, Finding, Reason

MOST_TEXTS = 20_000  # enough for common pairs, and a bound on time and memory
_TEXTS_A_RECORD = 3
_WORDS_A_VALUE = 8
_LIFT = 2.0  # how much likelier than chance a pair must be
_STRICT_LIFT = 8.0
_PREDICTS = 0.4  # the least share of a feature's texts that have the word
IMPLIES = 0.55  # the same, for a word that is a claim of its own: "American", "former"
_EXPLAINS = 0.6  # the least share of a word's texts that have the feature
_EVERYWHERE = 0.5  # the least share of all texts that have a word of the corpus's own frame
_COMMON = 0.02  # the least share of all texts that have a word which any text may try
_FEWEST = 3  # records
_UNKNOWN = (Kind.UNKNOWN, Kind.NEW_NAME)

Feature = tuple[str, str]  # a field, with one word of its value or with ""


class CooccurrenceModel:
    """Counts are by record, less one, so a record cannot vouch for its own texts."""

    def __init__(self, records: Iterable[Record], strict: bool = False) -> None:
        """If `strict`, a rare word is backed only by a value that is specific to it."""
        self._rare_lift = _STRICT_LIFT if strict else _LIFT
        self.records = 0
        self._features: Counter[Feature] = Counter()
        self._words: Counter[str] = Counter()
        self._copied: Counter[str] = Counter()
        self._pairs: defaultdict[str, Counter[Feature]] = defaultdict(Counter)
        self._learn(records)

    def to_json(self) -> dict[str, Any]:
        """Leave out the counts that are too small to decide anything."""
        pairs = {
            word: [[*feature, n] for feature, n in sorted(counts.items()) if n >= _FEWEST]
            for word, counts in sorted(self._pairs.items())
            if self._words[word] >= _FEWEST
        }
        return {
            "records": self.records,
            "features": [[*key, n] for key, n in sorted(self._features.items()) if n >= _FEWEST],
            "words": {w: [self._words[w], self._copied[w], rows] for w, rows in pairs.items()},
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], strict: bool = False) -> "CooccurrenceModel":
        corpus = cls((), strict)
        corpus.records = data["records"]
        corpus._features.update({(field, word): n for field, word, n in data["features"]})
        for word, (uses, copied, pairs) in data["words"].items():
            corpus._words[word], corpus._copied[word] = uses, copied
            corpus._pairs[word].update({(field, value): n for field, value, n in pairs})
        return corpus

    def is_yes_or_no(self, field: str) -> bool:
        answers = sum(self._features[field, word] for word in YES | NO)
        return answers > 0.9 * self._features[field, ""] > 0

    def candidates(self, index: RecordIndex) -> set[str]:
        """Return the stems that go with this record, and the corpus's common wording."""
        return self._usual.union(*(self._implied.get(feature, ()) for feature in _features(index)))

    def is_usual(self, word: str) -> bool:
        """Is this word part of the corpus's common wording, whatever the record?"""
        return all(term.stem in self._usual for term in terms_of(word, "en"))

    @cached_property
    def _implied(self) -> dict[Feature, list[str]]:
        implied = defaultdict(list)
        for word, features in self._pairs.items():
            for feature in features:
                if self._strength(word, feature, self._is_plain(word)):
                    implied[feature].append(word)
        return implied

    @cached_property
    def _usual(self) -> set[str]:
        least = max(_FEWEST, _COMMON * self.records)
        common = {w for w, uses in self._words.items() if uses >= least and self._is_plain(w)}
        of_values = (words for (_, value), words in self._implied.items() if value)
        return common.difference(*of_values) | set(filter(self._is_everywhere, common))

    def backed_words(self, text: MatchedText) -> dict[int, Finding]:
        """Return, by its index, each word all of whose unknown terms go with the record."""
        unknown = [i for i in range(len(text.terms)) if text.kind(i) in _UNKNOWN]
        features, backed = _features(text.index) if unknown else {}, {}
        for word, terms in groupby(unknown, key=text.word_of.__getitem__):
            findings = [self._backing(text, i, features) for i in terms]
            if all(findings) and findings[0]:
                backed[word] = findings[0]
        return backed

    def _learn(self, records: Iterable[Record]) -> None:
        seen: set[int] = set()
        counted = 0
        for record in records:
            if not record.references or hash(record.fields) in seen:
                continue
            seen.add(hash(record.fields))
            documents = map(Document.from_text, record.references[:_TEXTS_A_RECORD])
            texts = [match(record, document) for document in documents]
            self._count(texts)
            counted += len(texts)
            if counted >= MOST_TEXTS:
                break

    def _count(self, texts: list[MatchedText]) -> None:
        unknown: set[str] = set()
        copied: set[str] = set()
        for text in texts:
            for i, term in enumerate(text.terms):
                if term.type is TokenType.WORD:
                    (copied if text.kind(i) <= Kind.PART else unknown).add(term.stem)
        features = list(_features(texts[0].index))
        self.records += 1
        self._features.update(features)
        self._words.update(unknown)
        self._copied.update(copied)
        for word in unknown:
            self._pairs[word].update(features)

    def _backing(
        self, text: MatchedText, i: int, features: dict[Feature, tuple[int, int]]
    ) -> Finding | None:
        term, span = text.terms[i], text.document.span(text.word_of[i])
        stem = term.stem
        if self._words[stem] < _FEWEST or term.month:
            return None
        plain = text.kind(i) is Kind.UNKNOWN and self._is_plain(stem)
        backing = [
            (*strength, feature)
            for feature in features.keys() & self._pairs[stem].keys()
            if (strength := self._strength(stem, feature, plain))
        ]
        if backing:
            _, predicts, (field, word) = max(backing)
            number, position = features[field, word]
            support = round(0.6 + 0.3 * predicts, 2)
            if not word:
                return Finding(
                    *span, support, Reason(Code.FIELD, f"goes with {field} in the corpus")
                )
            reason = Reason(Code.INFERRED, f"goes with {field}: {word} in the corpus")
            return Finding(*span, support, reason, text.index.entries[number].source(position))
        if plain and self._is_everywhere(stem):
            return Finding(*span, 0.8, Reason(Code.NO_CLAIM, "in most texts of the corpus"))
        return None

    def _is_plain(self, word: str) -> bool:
        """A word that is mostly some record's value is no paraphrase of another record's."""
        return self._copied[word] < self._words[word]

    def _strength(self, word: str, feature: Feature, plain: bool) -> tuple[float, float] | None:
        """Return the strength of association and P(word | feature); None if they are too low."""
        both, having, uses = self._pairs[word][feature], self._features[feature], self._words[word]
        if both < _FEWEST:
            return None
        predicts, explains = _at_least(both - 1, having - 1), _at_least(both - 1, uses - 1)
        elsewhere = (uses - both + 1) / (self.records - having + 1)
        if plain:
            own = explains >= _EXPLAINS and predicts >= self._rare_lift * elsewhere
            enough = predicts >= _PREDICTS or (feature[1] and own)
        else:
            enough = predicts >= IMPLIES
        return (predicts * explains, predicts) if enough and predicts >= _LIFT * elsewhere else None

    def _is_everywhere(self, word: str) -> bool:
        return _at_least(self._words[word] - 1, self.records - 1) >= _EVERYWHERE


def _features(index: RecordIndex) -> dict[Feature, tuple[int, int]]:
    """Map each feature of a record to the entry and the term that it comes from."""
    features = {}
    for number, entry in enumerate(index.entries):
        features[entry.fact.name, ""] = number, 0
        for position, term in islice(enumerate(entry.value.terms), _WORDS_A_VALUE):
            if term.type is TokenType.WORD or (position == 0 and term.type is TokenType.FUNCTION):
                features.setdefault((entry.fact.name, term.key), (number, position))
    return features


def _at_least(hits: int, trials: int, z: float = 1.28) -> float:
    """Return Wilson's lower bound on a share, at 90% confidence."""
    if trials <= 0:
        return 0.0
    spread = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return (hits + z * z / 2 - spread) / (trials + z * z)
