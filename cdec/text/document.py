"""A text that is tokenised once, and knows the character offsets of each word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cdec.text import markup
from cdec.text.words import Tokeniser, looks_tokenised, with_narrow_numbers

SENTENCE_ENDS = frozenset(".!?。！？")
_CLOSERS = frozenset("\"')”’")


@dataclass(frozen=True, slots=True)
class Document:
    """Word i is written at `text[starts[i] : ends[i]]`. Between words lie space and markup."""

    text: str
    words: Sequence[str]
    starts: Sequence[int]
    ends: Sequence[int]
    _visible: "Document | None" = None  # only if the text has markup, or loose accents

    @classmethod
    def from_text(cls, text: str) -> "Document":
        """Tokenise a text from anywhere. One that is already tokenised keeps its tokens."""
        seen = markup.visible(text)
        tokenised = "-lrb-" in text or looks_tokenised([seen.text])
        # The tokeniser would part full-width digits, as it does the script that they come with.
        narrow = with_narrow_numbers(seen.text)
        cut = cls.from_words(narrow, Tokeniser(tokenised).split(narrow))
        words = [seen.text[start:end] for start, end in zip(cut.starts, cut.ends, strict=True)]
        plain = cls(seen.text, words, cut.starts, cut.ends)
        if seen.text == text:
            return plain
        starts = [seen.starts[start] for start in plain.starts]
        return cls(text, plain.words, starts, [seen.ends[end - 1] for end in plain.ends], plain)

    @classmethod
    def from_words(cls, text: str, words: Sequence[str]) -> "Document":
        """Find the offsets of `words`, which another tokeniser has cut from `text`."""
        starts, ends, end = [], [], 0
        for word in words:
            start = text.index(word, end)
            end = start + len(word)
            starts.append(start)
            ends.append(end)
        return cls(text, words, starts, ends)

    @property
    def visible(self) -> "Document":
        """The same words in the text that a reader sees, without markup."""
        return self._visible or self

    def sentences(self) -> list[range]:
        """Return the indices of each sentence's words. A line break ends a sentence too."""
        starts, ended = [], True
        for i, (word, space) in enumerate(zip(self.words, self.visible.spaces(), strict=True)):
            closes = word in SENTENCE_ENDS or (word in _CLOSERS and not space)
            # A line that goes on in lower case has only been wrapped.
            if (ended and not closes) or not i or space.count("\n") > word[0].islower():
                starts.append(i)
            ended = word in SENTENCE_ENDS or (ended and closes)
        return [range(start, end) for start, end in pairwise([*starts, len(self.words)])]

    def span(self, i: int) -> tuple[int, int]:
        """Return the characters at which word `i` is written."""
        return self.starts[i], self.ends[i]

    def quote(self, start: int, end: int) -> str:
        """Return words `start` to `end` as they are written, the end excluded."""
        return self.text[self.starts[start] : self.ends[end - 1]]

    def words_in(self, char_start: int, char_end: int) -> range:
        """Return the indices of the words that overlap a span of characters."""
        return range(bisect_right(self.ends, char_start), bisect_left(self.starts, char_end))

    def word_at(self, char: int) -> int:
        """Return the index of the word that holds a character, or else of the next word."""
        return bisect_right(self.ends, char)

    def chunk_indices(self) -> list[int]:
        """For each word, return the index of the item of `text.split()` that holds it."""
        chunk_ends = [chunk.end() for chunk in re.finditer(r"\S+", self.text)]
        return [bisect_right(chunk_ends, start) for start in self.starts]

    def spaces(self) -> list[str]:
        """Return the white space before each word."""
        previous_ends = [0, *self.ends]
        return [self.text[previous_ends[i] : start] for i, start in enumerate(self.starts)]

    def with_word(self, i: int, word: str, space: str | None = None) -> "Document":
        """Return a copy with word `i` replaced, and with `space` before it if that is given."""
        if self._visible:
            before = self.text[: self.starts[i]] + (space or "")
            return self.from_text(before + word + self.text[self.ends[i] :])
        words, spaces = list(self.words), self.spaces()
        words[i] = word
        if space is not None:
            spaces[i] = space
        return _joined(words, spaces)

    def without(self, start: int, end: int) -> "Document":
        """Return a copy without words `start` to `end`, the end excluded."""
        words, spaces = list(self.words), self.spaces()
        if self._visible:
            first, last = self.starts[start], self.ends[end - 1]
            if spaces[start].isspace():
                first -= len(spaces[start])
            elif end < len(words) and spaces[end].isspace():
                last = self.starts[end]
            return self.from_text(markup.cut(self.text, first, last))
        if 0 < start < end < len(words) and words[start - 1] == "(" and not spaces[start]:
            spaces[end] = ""  # the bracket stays attached to whatever now follows it
        del words[start:end], spaces[start:end]
        return _joined(words, spaces)


def _joined(words: Sequence[str], spaces: Iterable[str]) -> Document:
    text = "".join(space + word for space, word in zip(spaces, words, strict=True))
    return Document.from_words(text.lstrip(), words)
