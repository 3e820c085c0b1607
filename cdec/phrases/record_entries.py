"""Choosing a record table's entries: the aligned pairs that chance cannot explain."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from cdec.phrases.record_table import LONGEST, Cue, Entry

FEWEST = 3  # records, for a cue, a word or an entry
_ALIGNED = 1.0  # the least sum of posteriors
_ALIGNED_SHARE = 0.1  # the same, for each record that has both sides
_SIGNIFICANT = 15.0  # Dunning's G², about p = 0.0001
_LIFT = 2.0  # how much likelier than elsewhere a phrase must be
_PREDICTS, _EXPLAINS = 0.6, 0.5  # an entry needs one of them
_COMMON = 0.15  # the share of records from which a word may be mere grammar
_OWN = 0.9  # unless this share of them have one field
_SHORT = 3  # letters; "and" is no entry, but "american" is as common

_Key = TypeVar("_Key")
Words = tuple[str, ...]
Aligned = defaultdict[tuple[Cue, Words], float]  # summed posteriors


class Example(NamedTuple):
    fields: list[tuple[str, list[list[str]]]]  # each with its items
    cues: set[Cue]
    texts: list[list[str]]


def choose_entries(shares: Iterable[Aligned], examples: Sequence[Example]) -> list[Entry]:
    counts = _Counts(examples)
    aligned: Aligned = defaultdict(float)
    for share in shares:
        for (cue, words), posterior in share.items():
            if all(word[0].isalnum() or word[0] in "'£$€" for word in words):
                aligned[cue, counts.trimmed(cue, words)] += posterior
    likely = [key for key, total in aligned.items() if total >= _ALIGNED and counts.is_new(*key)]
    counts.add_phrases({words for _, words in likely})
    entries = []
    for cue, words in likely:
        both, predicts, explains = counts.shares(cue, words)
        if (
            FEWEST <= both <= aligned[cue, words] / _ALIGNED_SHARE
            and (predicts >= _PREDICTS or explains >= _EXPLAINS)
            and counts.tied(cue, words)
            and (cue[1] or counts.is_general(cue[0], words))
        ):
            phrase = " ".join(words)
            entries.append(Entry(*cue, phrase, both, round(predicts, 3), round(explains, 3)))
    return entries


class _Counts:
    """Which examples have each cue, word and phrase, as the bits of a number."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._everything = (1 << len(examples)) - 1
        self._having = _bits(example.cues for example in examples)
        self._saying: dict[Words, int] = _bits(
            {(word,) for text in example.texts for word in text} for example in examples
        )
        self._common = {
            word: uses
            for (word,), said in self._saying.items()
            if (uses := said.bit_count()) >= _COMMON * len(examples)
        }
        self._tied: dict[tuple[Cue, Words], bool] = {}

    def add_phrases(self, wanted: set[Words]) -> None:
        self._saying |= _bits(wanted.intersection(_phrases(e.texts)) for e in self._examples)

    def shares(self, cue: Cue, words: Words) -> tuple[int, float, float]:
        """`records`, `predicts` and `explains` of an `Entry`."""
        own, said = self._having[cue], self._saying.get(words, 0)
        both = (own & said).bit_count()
        return both, both / own.bit_count(), both / max(said.bit_count(), 1)

    def tied(self, cue: Cue, words: Words) -> bool:
        """A value is set against its field's other values, and a field against its absence."""
        if (cue, words) not in self._tied:
            own, said = self._having[cue], self._saying.get(words, 0)
            others = (self._having[cue[0], ""] if cue[1] else self._everything) & ~own
            hits, size, elsewhere, rest = map(
                int.bit_count, (own & said, own, others & said, others)
            )
            apart = _fit(hits, size) + _fit(elsewhere, rest)
            self._tied[cue, words] = (
                hits * rest >= _LIFT * elsewhere * size
                and 2 * (apart - _fit(hits + elsewhere, size + rest)) >= _SIGNIFICANT
            )
        return self._tied[cue, words]

    def trimmed(self, cue: Cue, words: Words) -> Words:
        """Less the grammar at its ends, the commoner first: "is an american" is "american"."""
        while len(words) > 1:
            first, last = (self._grammar(cue, word) for word in (words[0], words[-1]))
            if not first and not last:
                break
            words = words[1:] if first >= last else words[:-1]
        return words

    def is_new(self, cue: Cue, words: Words) -> bool:
        """Does it say more than the value, and all of that for the value's sake or its field's?

        "born may" does not, nor "good italian".
        """
        if len(words) == 1 and len(words[0]) <= _SHORT and self._grammar(cue, words[0]):
            return False
        added = [word for word in words if word not in cue[1].split()]
        return any(self.tied(cue, (word,)) for word in added) and all(
            word in self._common or self.tied(cue, (word,)) or self.tied((cue[0], ""), (word,))
            for word in added
        )

    def is_general(self, field: str, words: Words) -> bool:
        """Not if the phrase is mostly some of the field's values': not every price is "cheap"."""
        said, claimed = self._saying[words] & self._having[field, ""], 0
        for cue, own in self._having.items():
            if cue[0] == field and cue[1] and own & said and self.tied(cue, words):
                claimed |= own & said
        return 2 * claimed.bit_count() < said.bit_count()

    def _grammar(self, cue: Cue, word: str) -> int:
        """The records with a word if it is common and none of the field's own; otherwise 0."""
        if word not in self._common or word in cue[1].split():
            return 0
        field = cue[0], ""
        own = self.tied(field, (word,)) and self.shares(field, (word,))[2] >= _OWN
        return 0 if own else self._common[word]


def _bits(examples: Iterable[Collection[_Key]]) -> dict[_Key, int]:
    """For each key that enough examples have, a number with their bits set."""
    places: defaultdict[_Key, list[int]] = defaultdict(list)
    for number, keys in enumerate(examples):
        for key in keys:
            places[key].append(number)
    return {key: sum(1 << n for n in own) for key, own in places.items() if len(own) >= FEWEST}


def _phrases(texts: list[list[str]]) -> Iterator[Words]:
    for text in texts:
        for size in range(2, LONGEST + 1):
            yield from zip(*(text[start:] for start in range(size)), strict=False)


def _fit(hits: int, trials: int) -> float:
    """The log-likelihood of a share under itself."""
    return sum(k * math.log(k / trials) for k in (hits, trials - hits) if k)
