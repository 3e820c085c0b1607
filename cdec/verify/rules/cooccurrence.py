"""Counts from a training corpus: which words go with which values, and which fields go where."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

from cdec.records import Record
from cdec.text.document import Document
from cdec.verify.grammar import NO, YES
from cdec.verify.rules.annotated import FAINT, FAIR, AnnotatedText, Expectation, Label, Mention
from cdec.verify.rules.facts import FactIndex
from cdec.verify.rules.field_names import LINKING
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.lexicon.wording import CLAIMS
from cdec.verify.rules.matching import match_values
from cdec.verify.values import stemming
from cdec.verify.values.terms import Term, TokenType
from cdec.verify.verifier import Code

MOST_TEXTS = 20_000  # enough for common pairs, and a bound on time and memory
_TEXTS_A_RECORD = 3
_WORDS_A_VALUE = 8
_LIFT = 2.0  # how much likelier than chance a pair must be
_STRICT_LIFT = 8.0
_PREDICTS = 0.4  # the least share of a feature's texts that have the word
_IMPLIES = 0.55  # the same, for a word that is a claim of its own: "American", "former"
_EXPLAINS = 0.6  # the least share of a word's texts that have the feature
_EVERYWHERE = 0.5  # the least share of all texts that have a word of the corpus's own frame
_CHANCES = 30  # before a field that never stands in a place is taken not to belong there

_FEWEST, _FEWEST_CHOSEN = 3, 5  # records

# Counts by stem cannot be counted again without the corpus, so a stored model keeps its stemmer.
_STEMMERS = {"snowball": stemming.stem, "legacy": stemming.legacy_stem}
_NUMERIC = (Kind.TIME, Kind.AMOUNT)

Feature = tuple[str, str]  # a field, with one word of its value or with ""
Context = tuple[str, str]  # the two terms before a value, or "" and the one after


class CooccurrenceModel:
    """Counts are by record, less one, so a record cannot vouch for its own texts."""

    def __init__(self, records: Iterable[Record], strict: bool = False) -> None:
        """If `strict`, a rare word is backed only by a value that is specific to it."""
        self._rare_lift = _STRICT_LIFT if strict else _LIFT
        self._stemmer = "snowball"
        self.records = 0
        self._features: Counter[Feature] = Counter()
        self._words: Counter[str] = Counter()
        self._copied: Counter[str] = Counter()
        self._pairs: defaultdict[str, Counter[Feature]] = defaultdict(Counter)
        self._offered: defaultdict[Context, Counter[str]] = defaultdict(Counter)
        self._chosen: defaultdict[Context, Counter[str]] = defaultdict(Counter)
        self._learn(records)

    def to_json(self) -> dict[str, Any]:
        """Leave out the counts that are too small to decide anything."""
        pairs = {
            word: [[*feature, n] for feature, n in sorted(counts.items()) if n >= _FEWEST]
            for word, counts in sorted(self._pairs.items())
            if self._words[word] >= _FEWEST
        }
        return {
            "stemmer": self._stemmer,
            "records": self.records,
            "features": [[*key, n] for key, n in sorted(self._features.items()) if n >= _FEWEST],
            "words": {w: [self._words[w], self._copied[w], rows] for w, rows in pairs.items()},
            "contexts": [
                [
                    *context,
                    dict(sorted(offered.items())),
                    dict(sorted(self._chosen[context].items())),
                ]
                for context, offered in sorted(self._offered.items())
                if max(offered.values()) >= _FEWEST_CHOSEN
            ],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], strict: bool = False) -> "CooccurrenceModel":
        corpus = cls((), strict)
        corpus._stemmer = data.get("stemmer", "legacy")
        corpus.records = data["records"]
        corpus._features.update({(field, word): n for field, word, n in data["features"]})
        for word, (uses, copied, pairs) in data["words"].items():
            corpus._words[word], corpus._copied[word] = uses, copied
            corpus._pairs[word].update({(field, value): n for field, value, n in pairs})
        for first, second, offered, chosen in data["contexts"]:
            corpus._offered[first, second].update(offered)
            corpus._chosen[first, second].update(chosen)
        return corpus

    def stem(self, term: Term) -> str:
        """Return the stem under which this model counts a word."""
        return _STEMMERS[self._stemmer](term.key)

    def is_yes_or_no(self, field: str) -> bool:
        answers = sum(self._features[field, word] for word in YES | NO)
        return answers > 0.9 * self._features[field, ""] > 0

    def candidates(self, facts: FactIndex) -> set[str]:
        """Return the stems that `annotate` may back in a text about these facts."""
        return self._usual.union(*(self._implied.get(feature, ()) for feature in _features(facts)))

    @cached_property
    def _implied(self) -> dict[Feature, list[str]]:
        implied = defaultdict(list)
        for word, features in self._pairs.items():
            plain = self._copied[word] < self._words[word]
            for feature in features:
                if self._strength(word, feature, plain):
                    implied[feature].append(word)
        return implied

    @cached_property
    def _usual(self) -> set[str]:
        return set(filter(self._is_everywhere, self._words))

    def annotate(self, text: AnnotatedText) -> None:
        """Label the unknown words that go with the record, and say which fields fit each place."""
        words = [i for i, term in enumerate(text.terms) if term.type is TokenType.WORD]
        unknown = list(filter(text.is_open, words))
        features = _features(text.facts) if unknown else {}
        for i in unknown:
            text.labels[i] = self._backing(text, i, features)
        for mention in text.mentions:
            mention.expects += self._expectations(text, mention)

    def _learn(self, records: Iterable[Record]) -> None:
        seen: set[int] = set()
        counted = 0
        for record in records:
            if not record.references or hash(record.fields) in seen:
                continue
            seen.add(hash(record.fields))
            documents = map(Document.from_text, record.references[:_TEXTS_A_RECORD])
            texts = [AnnotatedText(record, document) for document in documents]
            self._count(texts)
            counted += len(texts)
            if counted >= MOST_TEXTS:
                break

    def _count(self, texts: list[AnnotatedText]) -> None:
        unknown: set[str] = set()
        copied: set[str] = set()
        for text in texts:
            match_values(text)
            for term, label in zip(text.terms, text.labels, strict=True):
                if term.type is TokenType.WORD:
                    (copied if label and label.support == 1 else unknown).add(self.stem(term))
            fields = {fact.name for fact in text.facts.all}
            for mention in text.mentions:
                for context in _contexts(text, mention):
                    self._offered[context].update(fields)
                    self._chosen[context].update({text.facts.all[n].name for n in mention.facts})
        features = list(_features(texts[0].facts))
        self.records += 1
        self._features.update(features)
        self._words.update(unknown)
        self._copied.update(copied)
        for word in unknown:
            self._pairs[word].update(features)

    def _backing(
        self, text: AnnotatedText, i: int, features: dict[Feature, tuple[int, int]]
    ) -> Label | None:
        term = text.terms[i]
        stem = self.stem(term)
        uses = self._words[stem]
        if uses < _FEWEST or term.month or term.stem in LINKING:
            return None
        # A word that is mostly some record's value is no paraphrase of this one's.
        plain = i not in text.countries and self._copied[stem] < uses
        plain = plain and term.key not in CLAIMS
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
                return Label(support, Code.FIELD, f"goes with {field} in the corpus")
            source = text.facts.all[number].source(position)
            return Label(support, Code.INFERRED, f"goes with {field}: {word} in the corpus", source)
        if plain and self._is_everywhere(stem):
            return Label(0.8, Code.NO_CLAIM, "in most texts of the corpus")
        return None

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
            enough = predicts >= _IMPLIES
        return (predicts * explains, predicts) if enough and predicts >= _LIFT * elsewhere else None

    def _is_everywhere(self, word: str) -> bool:
        return _at_least(self._words[word] - 1, self.records - 1) >= _EVERYWHERE

    def _expectations(self, text: AnnotatedText, mention: Mention) -> Iterator[Expectation]:
        for context in _contexts(text, mention):
            if context not in self._offered:
                continue
            offered, chosen = self._offered[context], self._chosen[context]
            fits, offends = set(), set()
            for number, fact in enumerate(text.facts.all):
                chances, times = offered[fact.name], chosen[fact.name]
                if chances >= _CHANCES and times <= 0.02 * chances:
                    offends.add(number)
                elif times >= _FEWEST_CHOSEN and times >= 0.2 * chances:
                    fits.add(number)
            if fits:
                message = "which the corpus does not put here"
                yield Expectation(frozenset(fits), frozenset(offends), FAINT, FAIR, message, True)


def _features(facts: FactIndex) -> dict[Feature, tuple[int, int]]:
    """Map each feature of a record to the fact and the term that it comes from."""
    features = {}
    for number, fact in enumerate(facts.all):
        features[fact.name, ""] = number, 0
        for position, term in islice(enumerate(fact.value.terms), _WORDS_A_VALUE):
            if term.type is TokenType.WORD or (position == 0 and fact.kind not in _NUMERIC):
                features.setdefault((fact.name, term.key), (number, position))
    return features


def _contexts(text: AnnotatedText, mention: Mention) -> tuple[Context, Context]:
    def shape(i: int) -> str:
        label = text.labels[i] if 0 <= i < len(text.terms) else None
        return "<value>" if label and label.code is Code.VALUE else text.key(i) or "<edge>"

    return (shape(mention.start - 2), shape(mention.start - 1)), ("", shape(mention.end))


def _at_least(hits: int, trials: int, z: float = 1.28) -> float:
    """Return Wilson's lower bound on a share, at 90% confidence."""
    if trials <= 0:
        return 0.0
    spread = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return (hits + z * z / 2 - spread) / (trials + z * z)
