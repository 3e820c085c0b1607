"""Select a record table's entries: the aligned pairs that chance cannot explain."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from cdec.phrases.record_table import LONGEST, RecordCue, RecordPhrase

FEWEST = 3  # records, for a cue, a word or an entry
_LEAST_POSTERIOR = 1.0  # summed over the corpus
_LEAST_MEAN_POSTERIOR = 0.1  # over the records that have both the cue and the phrase
_SIGNIFICANT = 15.0  # Dunning's G², about p = 0.0001
_LIFT = 2.0  # how much likelier than elsewhere a phrase must be
_PREDICTS, _EXPLAINS = 0.6, 0.5  # an entry needs one of them
_COMMON = 0.15  # a word in this share of records is taken for a function word
_OWN = 0.9  # unless this share of those records have the same field
_SHORT = 3  # letters; a longer common word, such as "american", may still be an entry

_Key = TypeVar("_Key")
Ngram = tuple[str, ...]
PosteriorSums = defaultdict[tuple[RecordCue, Ngram], float]


class TokenisedRecord(NamedTuple):
    fields: list[tuple[str, list[list[str]]]]  # each with its items
    cues: set[RecordCue]
    texts: list[list[str]]


def choose_entries(
    shares: Iterable[PosteriorSums], examples: Sequence[TokenisedRecord]
) -> list[RecordPhrase]:
    counts = _Cooccurrences(examples)
    aligned: PosteriorSums = defaultdict(float)
    for share in shares:
        for (cue, words), posterior in share.items():
            if all(word[0].isalnum() or word[0] in "'£$€" for word in words):
                aligned[cue, counts.trim(cue, words)] += posterior
    likely = [
        key
        for key, total in aligned.items()
        if total >= _LEAST_POSTERIOR and counts.adds_words(*key)
    ]
    counts.add_phrases({words for _, words in likely})
    entries = []
    for cue, words in likely:
        both, predicts, explains = counts.shares(cue, words)
        if (
            FEWEST <= both <= aligned[cue, words] / _LEAST_MEAN_POSTERIOR
            and (predicts >= _PREDICTS or explains >= _EXPLAINS)
            and counts.is_associated(cue, words)
            and (cue[1] or counts.is_general(cue[0], words))
        ):
            phrase = " ".join(words)
            entries.append(RecordPhrase(*cue, phrase, both, round(predicts, 3), round(explains, 3)))
    return sorted(entries, key=lambda e: (e.field, e.value, -e.records, e.phrase))


class _Cooccurrences:
    """Bitsets of the records that have each cue, word and phrase, and tests on them."""

    def __init__(self, examples: Sequence[TokenisedRecord]) -> None:
        self._examples = examples
        self._everything = (1 << len(examples)) - 1
        self._with_cue = _bitsets(example.cues for example in examples)
        self._with_phrase: dict[Ngram, int] = _bitsets(
            {(word,) for text in example.texts for word in text} for example in examples
        )
        self._common = {
            word: uses
            for (word,), said in self._with_phrase.items()
            if (uses := said.bit_count()) >= _COMMON * len(examples)
        }
        self._associated: dict[tuple[RecordCue, Ngram], bool] = {}

    def add_phrases(self, wanted: set[Ngram]) -> None:
        self._with_phrase |= _bitsets(wanted.intersection(_ngrams(e.texts)) for e in self._examples)

    def shares(self, cue: RecordCue, words: Ngram) -> tuple[int, float, float]:
        """Return the `records`, `predicts` and `explains` of a `RecordPhrase`."""
        own, said = self._with_cue[cue], self._with_phrase.get(words, 0)
        both = (own & said).bit_count()
        return both, both / own.bit_count(), both / max(said.bit_count(), 1)

    def is_associated(self, cue: RecordCue, words: Ngram) -> bool:
        """Dunning's test: a value against its field's other values, a field against its absence."""
        if (cue, words) not in self._associated:
            own, said = self._with_cue[cue], self._with_phrase.get(words, 0)
            others = (self._with_cue[cue[0], ""] if cue[1] else self._everything) & ~own
            hits, size, elsewhere, rest = map(
                int.bit_count, (own & said, own, others & said, others)
            )
            apart = _log_likelihood(hits, size) + _log_likelihood(elsewhere, rest)
            self._associated[cue, words] = (
                hits * rest >= _LIFT * elsewhere * size
                and 2 * (apart - _log_likelihood(hits + elsewhere, size + rest)) >= _SIGNIFICANT
            )
        return self._associated[cue, words]

    def trim(self, cue: RecordCue, words: Ngram) -> Ngram:
        """Strip function words from both ends: "is an american" becomes "american"."""
        while len(words) > 1:
            first, last = (self._function_word_count(cue, word) for word in (words[0], words[-1]))
            if not first and not last:
                break
            words = words[1:] if first >= last else words[:-1]
        return words

    def adds_words(self, cue: RecordCue, words: Ngram) -> bool:
        """Whether the phrase adds words to the value, each common or associated with the cue.

        "born may" adds nothing associated with "may", and "good italian" adds an unrelated word.
        """
        if len(words) == 1 and len(words[0]) <= _SHORT and self._function_word_count(cue, words[0]):
            return False
        added = [word for word in words if word not in cue[1].split()]
        return any(self.is_associated(cue, (word,)) for word in added) and all(
            word in self._common
            or self.is_associated(cue, (word,))
            or self.is_associated((cue[0], ""), (word,))
            for word in added
        )

    def is_general(self, field: str, words: Ngram) -> bool:
        """Whether a phrase goes with the whole field, and not, like "cheap", with some values."""
        said, claimed = self._with_phrase[words] & self._with_cue[field, ""], 0
        for cue, own in self._with_cue.items():
            if cue[0] == field and cue[1] and own & said and self.is_associated(cue, words):
                claimed |= own & said
        return 2 * claimed.bit_count() < said.bit_count()

    def _function_word_count(self, cue: RecordCue, word: str) -> int:
        """The number of records with a common word that is not specific to the field; else 0."""
        if word not in self._common or word in cue[1].split():
            return 0
        field = cue[0], ""
        own = self.is_associated(field, (word,)) and self.shares(field, (word,))[2] >= _OWN
        return 0 if own else self._common[word]


def _bitsets(examples: Iterable[Collection[_Key]]) -> dict[_Key, int]:
    """Map each key that enough records have to an integer with those records' bits set."""
    places: defaultdict[_Key, list[int]] = defaultdict(list)
    for number, keys in enumerate(examples):
        for key in keys:
            places[key].append(number)
    return {key: sum(1 << n for n in own) for key, own in places.items() if len(own) >= FEWEST}


def _ngrams(texts: list[list[str]]) -> Iterator[Ngram]:
    for text in texts:
        for size in range(2, LONGEST + 1):
            yield from zip(*(text[start:] for start in range(size)), strict=False)


def _log_likelihood(hits: int, trials: int) -> float:
    """The binomial log-likelihood of `hits` in `trials`, at the rate that fits them best."""
    return sum(k * math.log(k / trials) for k in (hits, trials - hits) if k)
