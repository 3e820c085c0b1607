"""What the network reads: a few sentences of a text, after the facts retrieved for them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from cdec.text.markdown_tables import column_headings
from cdec.text.words import plain
from cdec.verify.learned.retrieval import Passage, Retriever
from cdec.verify.matching.text import Kind, Match, MatchedText
from cdec.verify.values.index import RecordIndex
from cdec.verify.values.terms import is_punctuation

# Beside a judged word's `Kind`, a token's hint is one of these.
_OTHER, _LABEL, _VALUE, _MATCHED_VALUE = range(len(Kind), len(Kind) + 4)
HINTS = len(Kind) + 4
_SPECIAL = re.compile(r"\[[A-Z]{3,4}\]")
_NUMBER = re.compile(r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_CONTEXT_WORDS = 10  # of the sentence before, from its start, where its subject stands
_LONGEST_SENTENCE = 80  # words; a longer one is judged in parts
SHOWN_CHARACTERS = 40  # of a word


class Sizes(NamedTuple):
    words: int = 72  # sentences share a window while they have no more than this in all
    fact_tokens: int = 224


class Window(NamedTuple):
    """T tokens, which hold S passages of the record and W words to judge."""

    ids: NDArray[np.int32]  # (T,)
    hints: NDArray[np.uint8]  # (T,)
    word_spans: NDArray[np.int16]  # (W, 2): each word's tokens
    passage_spans: NDArray[np.int16]  # (S, 2)
    links: NDArray[np.bool_]  # (W, S): exact matching found the word in the passage's fact
    words: range  # in the document
    entries: Sequence[int]  # (S,) in the record's index


class WindowMaker:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._first, self._separator = tokenizer.encode("").ids
        self._ids = lru_cache(maxsize=1 << 16)(self._tokenise)
        self._retriever = lru_cache(maxsize=128)(self._index)

    def __reduce__(self) -> tuple[type, tuple[Tokenizer]]:
        return WindowMaker, (self._tokenizer,)  # the caches cannot be pickled

    def windows(self, text: MatchedText, sizes: Sizes) -> Iterator[Window]:
        """Yield windows that judge each word of the text once."""
        matches, retriever = text.by_word(), self._retriever(text.index)
        for context, words in _stretches(text.sentences, sizes.words):
            passages = retriever.retrieve(text, words, sizes.fact_tokens)
            yield self._window(text, matches, passages, context, words)

    def _tokenise(self, text: str) -> list[int]:
        return list(self._encode(text).ids)

    def _encode(self, text: str) -> Encoding:
        """Tokenise a text as text: in lower case, "[SEP]" is no special token."""
        plain_text = _SPECIAL.sub(lambda found: found[0].lower(), text)
        return self._tokenizer.encode(plain_text, add_special_tokens=False)

    def _index(self, index: RecordIndex) -> Retriever:
        return Retriever(index, lambda text: len(self._ids(text)))

    def _window(
        self,
        text: MatchedText,
        matches: Sequence[Match],
        passages: Sequence[Passage],
        context: range,
        words: range,
    ) -> Window:
        linked = [set(matches[i].entries) for i in words]
        said = set[int]().union(*(matches[i].entries for i in words if matches[i].kind.is_value))
        ids, hints, passage_spans = [self._first], [_OTHER], []
        for (number, _), parts in zip(passages, _layout(text.index, passages), strict=True):
            start = len(ids)
            for part, hint in zip(parts, (_OTHER, _LABEL, _VALUE + (number in said)), strict=True):
                ids += self._ids(part)
                hints += [hint] * (len(ids) - len(hints))
            passage_spans.append((start, len(ids)))
        before = _spelled(text, matches, context)[0] + "..." * (0 < context.stop < words.start)
        ids += [self._separator, *self._ids(before)]

        written, word_chars = _spelled(text, matches, words)
        encoding = self._encode(written)
        starts, ends = [start for start, _ in encoding.offsets], [e for _, e in encoding.offsets]
        word_spans = [
            (len(ids) + bisect_right(ends, start), len(ids) + bisect_left(starts, end))
            for start, end in word_chars
        ]
        ids += [*encoding.ids, self._separator]
        hints += [_OTHER] * (len(ids) - len(hints))
        for i, (start, end) in zip(words, word_spans, strict=True):
            hints[start:end] = [matches[i].kind] * (end - start)
        entries = [passage.entry for passage in passages]
        links = [[number in own for number in entries] for own in linked]
        return Window(
            np.array(ids, np.int32),
            np.array(hints, np.uint8),
            np.array(word_spans, np.int16),
            np.array(passage_spans, np.int16).reshape(-1, 2),
            np.array(links, np.bool_).reshape(len(words), len(entries)),
            words,
            entries,
        )


def _stretches(sentences: Sequence[range], most_words: int) -> Iterator[tuple[range, range]]:
    """Yield the words to judge together, each stretch after some words of context."""
    parts = [
        sentence[start : start + _LONGEST_SENTENCE]
        for sentence in sentences
        for start in range(0, len(sentence), _LONGEST_SENTENCE)
    ]
    first = 0
    for last, part in enumerate(parts):
        if last + 1 == len(parts) or parts[last + 1].stop - parts[first].start > most_words:
            context = parts[first - 1][:_CONTEXT_WORDS] if first else range(0)
            yield context, range(parts[first].start, part.stop)
            first = last + 1


def _spelled(
    text: MatchedText, matches: Sequence[Match], words: range
) -> tuple[str, list[tuple[int, int]]]:
    """Write the words on one line, and return it with each word's characters."""
    seen, written, spans = text.document.visible, "", []
    headings, openers = column_headings(text.document), text.openers
    for i in words:
        if i > words.start and (space := seen.text[seen.ends[i - 1] : seen.starts[i]]):
            # A heading, a bullet or a table's row ends with its line.
            ends_line = "\n" in space and i in openers and not is_punctuation(seen.words[i - 1])
            written += "; " if ends_line else " "
        if heading := headings.get(i):
            written += f"({heading[:SHOWN_CHARACTERS]}) "
        word = _as_in_record(text.index, matches[i], plain(seen.words[i]))[:SHOWN_CHARACTERS]
        spans.append((len(written), len(written) + len(word)))
        written += word
    return written, spans


def _as_in_record(index: RecordIndex, match: Match, word: str) -> str:
    """Spell a number as its fact does. The network takes 1,299 and 1299.0 for two numbers."""
    if match.kind.is_value and _NUMBER.fullmatch(word):
        return _spellings(index.entries[match.entries[0]].fact.value).get(_number(word), word)
    return word


@lru_cache(maxsize=1 << 14)
def _spellings(value: str) -> dict[Decimal, str]:
    """Map each number in a value to its first spelling there."""
    return {_number(spelling): spelling for spelling in reversed(_NUMBER.findall(value))}


def _number(spelling: str) -> Decimal:
    return Decimal(spelling.replace(",", ""))


def _layout(index: RecordIndex, passages: Sequence[Passage]) -> Iterator[tuple[str, str, str]]:
    """Yield each passage's heading, label and value. A heading or a label is not repeated."""
    previous, subject, headings = None, None, set()
    for number, passage in passages:
        entry = index.entries[number]
        value = " ".join(map(plain, passage.split())) + ";"
        if index.record.triples and number % 2 == 0:
            yield ("", "", "") if passage == subject else ("|", "", value)
            subject = passage
        elif previous and previous.group == entry.group:
            again = previous.label == entry.label and not index.record.triples
            yield "", "" if again else f"{entry.label}:", value
        else:
            heading = "" if entry.heading in headings else entry.heading
            headings.add(entry.heading)
            yield f"| {heading}".strip() if previous else heading, f"{entry.label}:", value
        previous = entry
