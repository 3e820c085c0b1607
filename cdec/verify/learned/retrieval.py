"""Choosing the parts of a long record that bear on a few sentences."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cdec.records.record import KeyPath
from cdec.verify.matching.runs import MOST_PLACES
from cdec.verify.matching.text import Kind, MatchedText
from cdec.verify.values.index import Entry, RecordIndex, label_stems

_PASSAGE = re.compile(r"\S.{0,160}?[.!?](?=\s)|\S.{0,200}(?=\s|$)|\S.{0,200}", re.DOTALL)
_LONG_VALUE = 160  # characters, past which a value is retrieved a sentence at a time
_LONGEST_ADDRESS = 24  # characters shown of one
_ROOT = 4  # letters that "temp" and "temperature" share
_FROM_GROUP = 0.3  # the share of its list item's relevance that a passage inherits
_PRIOR = 1.0
_ITEM_NAMES = 2  # values that say which item of a list a passage is from
_SHORT, _LEAST_COST = 20, 5  # tokens
_DECAY = 0.5  # of a word's weight, each time that a chosen passage has it

Cue = str | int  # a word's stem, its first letters, or the number of an entry that it matched


class Passage(NamedTuple):
    entry: int
    text: str  # the value, or a sentence of a long one


class Retriever:
    """Scores passages by the rare words that they share with a text, for each token they cost."""

    def __init__(self, index: RecordIndex, count_tokens: Callable[[str], int]) -> None:
        self._entries = entries = index.entries
        self.passages = [Passage(n, text) for n, e in enumerate(entries) for text in _passages(e)]
        self._costs = [
            count_tokens(f"{entries[n].label}: {text};") + 1 for n, text in self.passages
        ]
        self._total = sum(self._costs)
        self._is_triples = bool(index.record.triples)
        self._holders: defaultdict[Cue, list[int]] = defaultdict(list)
        self._members: defaultdict[KeyPath, list[int]] = defaultdict(list)
        for i, (n, text) in enumerate(self.passages):
            for cue in set(_cues(entries[n], n, text)):
                self._holders[cue].append(i)
            if _is_item(entries[n].group):
                self._members[entries[n].group].append(i)
        # What no word asks for is shown if there is room: a paraphrase may rest on it.
        self._fillers = sorted(range(len(self.passages)), key=self._filler_rank)[:MOST_PLACES]

    def retrieve(self, text: MatchedText, words: range, budget: int) -> list[Passage]:
        """Return passages of at most `budget` tokens in all, in the record's order."""
        if self._total <= budget:
            return self.passages
        chosen: set[int] = set()
        for i in (*self._fillers[:1], *self._ranked(text, words), *self._fillers):
            new = {i, *self._context(i)} - chosen
            if (cost := sum(self._costs[j] for j in new)) <= budget:
                chosen |= new
                budget -= cost
            if budget < _LEAST_COST:
                break
        return [self.passages[i] for i in sorted(chosen)]

    def _asked(self, text: MatchedText, words: range) -> Iterator[tuple[float, tuple[int, ...]]]:
        """Yield, for each cue in the text, how much it counts and the passages that have it."""
        for i in text.terms_in(words):
            term, match = text.terms[i], text.matches[i]
            if term.content:
                yield 1.0, tuple(self._holders.get(term.stem, ())[:MOST_PLACES])
                yield 0.3, tuple(self._holders.get(term.key[:_ROOT] + "-", ())[:MOST_PLACES])
            if match and match.kind is not Kind.PART:
                yield 1.5, tuple(j for number in match.entries for j in self._holders[number][:1])

    def _ranked(self, text: MatchedText, words: range) -> Iterator[int]:
        """Yield passages greedily. A cue that has been served counts for less."""
        weights: list[float] = []
        cues: defaultdict[int, list[int]] = defaultdict(list)  # by passage
        by_group: defaultdict[KeyPath, float] = defaultdict(float)
        for share, holders in dict.fromkeys(self._asked(text, words)):
            weights.append(share * math.log(1 + len(self.passages) / max(1, len(holders))))
            for i in holders:
                cues[i].append(len(weights) - 1)
            for group in dict.fromkeys(map(self._group, holders)):
                by_group[group] += weights[-1] / len(holders)
        # A short fact may bear on the text with no word in common: one outside any list, or one
        # in a list item that the text is about.
        priors = {i: _PRIOR for i in self._fillers if not self._depth(i)}
        for group, weight in by_group.items():
            priors |= dict.fromkeys(
                self._members.get(group, ())[:MOST_PLACES], _FROM_GROUP * weight
            )
        priors = {
            i: p for i, p in priors.items() if self._is_telling(i) and self._costs[i] < _SHORT
        }

        def gain(i: int) -> float:
            return (sum(weights[cue] for cue in cues[i]) + priors.get(i, 0)) / math.pow(
                self._costs[i], 0.7
            )

        heap = sorted((-gain(i), i) for i in {*cues, *priors})
        while heap:
            _, i = heapq.heappop(heap)
            if heap and gain(i) < -heap[0][0]:
                heapq.heappush(heap, (-gain(i), i))
                continue
            for cue in cues[i]:
                weights[cue] *= _DECAY
            yield i

    def _context(self, i: int) -> Iterator[int]:
        """Yield what a passage needs beside it: its triple's other half, or its item's name."""
        if self._is_triples:
            number = self.passages[i].entry
            yield from self._holders[number ^ 1][:1]
        group = self._group(i)
        for end in range(1, len(group) + 1):
            members = self._members.get(group[:end], ())[:MOST_PLACES]
            named = (j for j in members if self._is_telling(j) and self._costs[j] < _SHORT)
            yield from [j for j in named if self.passages[j].text[0].isalpha()][:_ITEM_NAMES]

    def _group(self, i: int) -> KeyPath:
        return self._entries[self.passages[i].entry].group

    def _is_telling(self, i: int) -> bool:
        entry = self._entries[self.passages[i].entry]
        return not entry.value.is_address and entry.label.rpartition(" ")[2] != "id"

    def _depth(self, i: int) -> int:
        return sum(isinstance(key, int) for key in self._group(i))

    def _filler_rank(self, i: int) -> tuple[bool, int, bool]:
        return not self._is_telling(i), self._depth(i), self._costs[i] >= _SHORT


def _is_item(group: KeyPath) -> bool:
    return bool(group) and isinstance(group[-1], int)


def _passages(entry: Entry) -> list[str]:
    text = " ".join(entry.value.text.split())
    if entry.value.is_address:
        return [text[:_LONGEST_ADDRESS]]
    if text.isdecimal() and entry.value.dates:  # no network can read a Unix time
        return [str(entry.value.dates[0].day)]
    return _PASSAGE.findall(text) if len(text) > _LONG_VALUE else [text or "-"]


def _cues(entry: Entry, number: int, passage: str) -> Iterable[Cue]:
    yield number
    for text in (f"{entry.heading} {entry.label}", "" if entry.value.is_address else passage):
        for stem in label_stems(text):
            yield stem
            if stem.isalpha():
                yield stem[:_ROOT] + "-"
