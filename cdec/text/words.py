"""Text to words and words to text, for raw and for already tokenised corpora."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

# Penn Treebank escapes, as WikiBio has them.
_ESCAPES = {
    "-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}",
    "``": '"', "''": '"',
}  # fmt: skip

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f"
HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_BY_CHARACTER = re.compile(f"[{_UNSPACED}]|[^{_UNSPACED}]+")
_CLITIC = re.compile(r"n't|'(?:s|t|d|m|re|ve|ll)", re.IGNORECASE)
# Moses cuts at these, but between letters or digits they are part of a word: 3:45, AT&T, km/h.
_JOINERS = frozenset(":/&_@+|=#*\\–×")
_ATTACHED = re.compile(r"[(\[]\w|\w[,;)\]]+(?:\s|$)")
_PEELED = re.compile(r"([(\[]*)(.*?\w)([,;)\]]*)")
_LOOSE_PUNCTUATION = re.compile(r" [.,。、](?: |$)")
_TIGHT_PUNCTUATION = re.compile(r"\w[,、](?: |$)|\w[.。]$")


def plain(word: str) -> str:
    """The word with its Treebank escape, if it is one, undone."""
    return _ESCAPES.get(word.lower(), word)


def fold(word: str) -> str:
    """The form under which two spellings of a word are the same word."""
    word = word.lower()
    return _ESCAPES.get(word) or word.replace("’", "'")


def looks_tokenised(texts: Iterable[str]) -> bool:
    """Do more of these texts set commas and full stops apart than attach them?"""
    votes = 0
    for text in texts:
        votes += bool(_LOOSE_PUNCTUATION.search(text)) - bool(_TIGHT_PUNCTUATION.search(text))
    return votes > 0


@dataclass(frozen=True)
class Tokeniser:
    """Cuts text without changing it: the words, joined, are the text less its white space."""

    tokenised: bool = False
    lang: str = "en"

    def split(self, text: str) -> list[str]:
        chunks = text.split()
        if self.tokenised:
            # A model of a tokenised corpus still meets raw values such as "Leeds, England".
            if not _ATTACHED.search(text):
                return chunks
            return [word for chunk in chunks for word in _peel(chunk)]
        words: list[str] = []
        for i, chunk in enumerate(chunks):
            if chunk.isascii() and chunk.isalnum():
                words.append(chunk)
            else:
                words += _split_chunk(chunk, _stand_in(chunk, chunks[i + 1 : i + 2]), self.lang)
        return words

    def split_like(self, text: str, present: Container[str]) -> list[str]:
        """`split`, but a doubtful full stop goes as in the record, whose words are `present`.

        Otherwise "size M." and "Acme Inc. Europe" could not be copied from `M` and `Acme Inc.`.
        """
        if self.tokenised:
            return self.split(text)
        words: list[str] = []
        for word in self.split(text):
            if word == "." and words and fold(words[-1]) not in present:
                if fold(words[-1]) + "." in present:
                    word = words.pop() + "."
            elif word[-1] == "." and fold(word) not in present and fold(word[:-1]) in present:
                words.append(word[:-1])
                word = "."
            words.append(word)
        return words

    def spaces(self, words: Sequence[str]) -> list[bool]:
        """For each word, whether running text has a space before it."""
        shapes = [word.replace("’", "'") for word in words]
        text = _moses_detokeniser(self.lang).detokenize(shapes, unescape=False)
        spaces, end = [], 0
        for i, word in enumerate(shapes):
            start = max(text.find(word, end), end)
            spaces.append(start > end and not _tight(shapes[i - 1], word))
            end = start + len(word)
        return spaces

    def join(self, words: Sequence[str]) -> str:
        return with_spaces(words, self.spaces(words))


def with_spaces(words: Sequence[str], spaces: Sequence[bool]) -> str:
    return "".join(" " * space + word for word, space in zip(words, spaces, strict=True))


def word_indices(text: str, words: Sequence[str]) -> list[int]:
    """For each word that `split` cut from `text`, its index in `text.split()`."""
    chunks = text.split()
    indices, index, used = [], 0, 0
    for word in words:
        if used == len(chunks[index]):
            index, used = index + 1, 0
        indices.append(index)
        used += len(word)
    return indices


def _tight(left: str, right: str) -> bool:
    """Pairs that the Moses rules leave a space between."""
    if HAS_UNSPACED.match(left[-1]) or HAS_UNSPACED.match(right):
        return True
    return left in "“‘" or right == "”" or _CLITIC.fullmatch(right) is not None


def _peel(chunk: str) -> list[str]:
    match = _PEELED.fullmatch(chunk)
    return [*match[1], match[2], *match[3]] if match else [chunk]


def _stand_in(chunk: str, following: list[str]) -> str:
    """All that Moses asks of the next word, to tell a full stop from an abbreviation's."""
    if not following or not chunk.endswith("."):
        return ""
    first = following[0][0]
    return "a" if first.islower() else "1" if first.isdigit() else "A"


@lru_cache(maxsize=1 << 17)  # Moses is slow, and most chunks of a corpus repeat
def _split_chunk(chunk: str, next_word: str, lang: str) -> tuple[str, ...]:
    if len(chunk) > 1 and HAS_UNSPACED.search(chunk):
        parts = _BY_CHARACTER.findall(chunk)
        return tuple(word for part in parts for word in _split_chunk(part, "", lang))
    shape = chunk.replace("’", "'")
    if len(chunk) == 1 or chunk.lower() in _ESCAPES or _CLITIC.fullmatch(shape):
        return (chunk,)
    pieces: list[str] = _moses_tokeniser(lang).tokenize(f"{shape} {next_word}", escape=False)
    if next_word:
        pieces.pop()
    if "".join(pieces) != shape:  # Moses drops control characters and rewrites its own markers
        return (chunk,)
    words: list[str] = []
    start = 0
    for piece in pieces:
        word = chunk[start : start + len(piece)]
        start += len(piece)
        if (
            len(words) > 1
            and words[-1] in _JOINERS
            and words[-2][-1].isalnum()
            and word[0].isalnum()
        ):
            words[-2:] = [words[-2] + words[-1] + word]
        else:
            words.append(word)
    return tuple(words)


@cache
def _moses_tokeniser(lang: str) -> Any:
    from sacremoses import MosesTokenizer  # half a second, which `--help` should not pay

    return MosesTokenizer(lang)


@cache
def _moses_detokeniser(lang: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(lang)
