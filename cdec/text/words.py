"""Text to words and words to text, for raw and for already tokenised corpora."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from cdec.text.dates import ISO_DATE, TIME, date_words
from cdec.text.markup import shown_value
from cdec.text.paragraphs import BREAKS

# Penn Treebank escapes, as WikiBio has them.
_ESCAPES = {
    "-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}",
    "``": '"', "''": '"',
}  # fmt: skip

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff{_HAN}\uff01-\uff9f"
HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_WIDE_NUMBER = re.compile("[０-９]+(?:[．，][０-９]+)*")
_BY_CHARACTER = re.compile(f"[{_UNSPACED}]|[^{_UNSPACED}]+")
CLITIC = re.compile(r"n't|'(?:s|t|d|m|re|ve|ll)", re.IGNORECASE)
# Moses cuts at these, but between letters or digits they are part of a word: 3:45, AT&T, km/h.
_JOINERS = frozenset(":/&_@+|=#*\\–×")
_SUFFIXES = frozenset("+#²³½¼¾")  # C++, m², 1½
_PREFIXES = frozenset("#°")  # #FF00AA, °C
# Between digits and letters, beside a hyphen or a joiner, and before a last full stop.
_SEAM = re.compile(
    r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)|(?<=\w)(?=[-–/×²³+]|\.$)|(?<=[-–/×#°])(?=\w)"
)
_CLOSERS = frozenset("\"')]”’»")
_BRACKETS = _CLOSERS | frozenset("([“‘„«¿¡")
_LONGEST_CUT = 64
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


def with_narrow_numbers(text: str) -> str:
    """Write `１２．５` as `12.5`. Every character keeps its offset."""
    return _WIDE_NUMBER.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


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
    iso_dates: bool = False  # texts quote them, or their times, so they are read as they are too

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
        """`split`, but doubtful cuts go as in the record, whose folded words are `present`.

        Otherwise "size M.", "40kg" and "Acme Inc. Europe" could not be copied from `M`, `40` and
        `Acme Inc.`, and the model would learn to invent them.
        """
        if self.tokenised:
            return self.split(text)
        words: list[str] = []
        for word in self.split(text):
            before = fold(words[-1]) if word == "." and words else None
            if before and before not in present and before + "." in present:
                words[-1] += "."
            else:
                words += _cut_around(word, present)
        return words

    def value_words(self, value: str) -> tuple[list[str], list[str], list[int] | None]:
        """A value as `split` cuts it; as the model reads it, with ISO dates in words; and for
        each word that is read, the one that it stands for, unless they are the same."""
        words = self.split(shown_value(value))
        if "-" not in value or not ISO_DATE.search(value):
            return words, words, None
        read: list[str] = []
        origins: list[int] = []
        date: tuple[str, ...] = ()
        for i, word in enumerate(words):
            timed, date = date and TIME.fullmatch(word), date_words(word, self.lang)
            parts = (word, *date) if self.iso_dates or not (date or timed) else date
            read += parts
            origins += [i] * len(parts)
        return words, read, origins

    def spaces(self, words: Sequence[str]) -> list[bool]:
        """For each word, whether running text has a space before it."""
        shapes = [word.replace("’", "'") for word in words]
        text = _moses_detokeniser(self.lang).detokenize(shapes, unescape=False)
        spaces, end = [], 0
        for i, word in enumerate(shapes):
            start = max(text.find(word, end), end)
            spaces.append(start > end and not self._tight(shapes[i - 1], word))
            end = start + len(word)
        return spaces

    def join(self, words: Sequence[str]) -> str:
        return with_spaces(words, self.spaces(words))

    def _tight(self, left: str, right: str) -> bool:
        """Pairs that the Moses rules leave a space between."""
        unspaced = [HAS_UNSPACED.match(edge) for edge in (left[-1], right[0])]
        if all(unspaced) or (self.tokenised and any(unspaced)):
            return True
        return left in "“‘" or right == "”" or CLITIC.fullmatch(right) is not None


def starts_sentence(words: Sequence[str], i: int) -> bool:
    """Looks past quotes and brackets: `called "Halo." It`, `(It`, `¿Qué`."""
    j = i - 1
    while j >= 0 and words[j] in _BRACKETS:
        j -= 1
    # In `"Help!" is a song`, the sentence goes on.
    return (
        j < 0
        or words[j] in (".", *BREAKS)
        or (words[j] in ("!", "?") and words[j + 1] not in _CLOSERS)
    )


def with_spaces(words: Sequence[str], spaces: Sequence[bool]) -> str:
    return "".join(" " * space + word for word, space in zip(words, spaces, strict=True))


def _cut_around(word: str, present: Container[str]) -> list[str]:
    """Free a record's word from the start or the end of a longer one."""
    if word.isalpha() or len(word) > _LONGEST_CUT or fold(word) in present:
        return [word]
    seams = [match.start() for match in _SEAM.finditer(word)]
    for at in reversed(seams):
        if word[0].isalnum() and fold(word[:at]) in present:
            stop = ["."] if at < word.find(".", at) == len(word) - 1 else []  # 7.5kg.
            return [word[:at], *_cut_around(word[at : len(word) - len(stop)], present), *stop]
    for at in seams:
        if word[at].isalnum() and fold(word[at:]) in present:
            return [*_cut_around(word[:at], present), word[at:]]
    return [word]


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
    if len(chunk) == 1 or chunk.lower() in _ESCAPES or CLITIC.fullmatch(shape):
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
        elif words and _belongs(words[-1], word):
            words[-1] += word
        else:
            words.append(word)
    return tuple(words)


def _belongs(left: str, right: str) -> bool:
    if left in _PREFIXES:
        return right[0].isalpha() or (left == "#" and right[0].isalnum())
    return left[0].isalnum() and (right in _SUFFIXES or (left[-1] in "+#" and right[0].isalnum()))


@cache
def _moses_tokeniser(lang: str) -> Any:
    from sacremoses import MosesTokenizer  # half a second, which `--help` should not pay

    return MosesTokenizer(lang)


@cache
def _moses_detokeniser(lang: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(lang)
