"""Read the words of a `jsonl` line, whether `cdec-generate` or `cdec-audit` wrote it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cdec.text.markup import visible
from cdec.text.words import Tokeniser, looks_tokenised, plain, with_spaces


class MarkedWord(NamedTuple):
    text: str
    space: bool  # before it
    value: float  # its confidence or its support
    marked: bool  # deleted by the threshold, or unsupported
    token: Mapping[str, Any]

    @property
    def is_inferred(self) -> bool:
        """Whether it rests on a field, without stating that field's value."""
        stated = self.token.get("code", "value") == "value" and not self.token.get("inferred")
        return bool(self.token.get("source")) and not stated

    @property
    def is_unverified(self) -> bool:
        return self.token.get("code") == "unverified"


def is_audit(line: Mapping[str, Any]) -> bool:
    return "faithfulness" in line


def has_words(line: Mapping[str, Any]) -> bool:
    """Whether a line from a user's file has the tokens that `words_of` needs."""
    tokens, measure = line.get("tokens"), "support" if is_audit(line) else "confidence"
    choices = line.get("by_threshold", [])
    if not (isinstance(choices, list) and all(map(_is_choice, choices))):
        return False
    if choices and choices[-1]["up_to"] < 1:
        return False
    return isinstance(tokens, list) and all(
        isinstance(token, dict)
        and isinstance(token.get("token"), str)
        and isinstance(token.get(measure), int | float)
        and 0 <= token[measure] <= 1
        for token in tokens
    )


def _is_choice(choice: object) -> bool:
    return (
        isinstance(choice, dict)
        and isinstance(choice.get("text"), str)
        and isinstance(choice.get("up_to"), int | float)
        and has_words(choice)
    )


def words_of(line: Mapping[str, Any]) -> list[MarkedWord]:
    """List every word, including the deleted ones, spaced as in the line's text."""
    text: str = line["text"]
    spellings: list[str] = []
    spaces: list[bool | None] = []  # None next to a word that the text lacks
    end, after_gap = 0, False
    for token in line["tokens"]:
        # In an audited text, markup may stand between words.
        if all(isinstance(token.get(key), int) for key in ("char_start", "char_end")):
            gap, end = text[end : token["char_start"]], token["char_end"]
            spellings.append(token["token"])
            spaces.append(bool(visible(gap).text.strip("*_`[]")))
            continue
        start = end
        while start < len(text) and text[start].isspace():
            start += 1
        written = None if token.get("deleted") else _spelling_at(text, start, token["token"])
        spellings.append(written or token["token"])
        spaces.append(None if written is None or after_gap else start > end)
        after_gap = written is None
        end = end if written is None else start + len(written)
    words = zip(spellings, _fill_spaces(spaces, spellings, text), line["tokens"], strict=True)
    if is_audit(line):
        return [
            MarkedWord(w, s, t["support"], not t.get("supported", True), t) for w, s, t in words
        ]
    return [MarkedWord(w, s, t["confidence"], bool(t.get("deleted")), t) for w, s, t in words]


def choice_at(line: Mapping[str, Any], threshold: float) -> Mapping[str, Any]:
    """Return the one of a line's `by_threshold` texts that `threshold` prints."""
    choices: list[Mapping[str, Any]] = line["by_threshold"]
    return next(choice for choice in choices if threshold <= choice["up_to"])


def words_lost(line: Mapping[str, Any], threshold: float) -> int:
    """Count the words of the text at threshold 0 that the text at `threshold` lacks."""
    if "by_threshold" not in line:
        return sum(word.value < threshold for word in words_of(line))
    before, after = (
        Counter(word.text for word in words_of(choice_at(line, t)) if not word.marked)
        for t in (0, threshold)
    )
    return (before - after).total()


def text_at(line: Mapping[str, Any], threshold: float) -> str:
    """Return the text that `cdec-generate` prints at `threshold`, whichever made the line."""
    if "by_threshold" in line:
        return str(choice_at(line, threshold)["text"])
    words = words_of(line)
    kept = [i for i, word in enumerate(words) if word.value >= threshold]
    if kept == [i for i, word in enumerate(words) if not word.token.get("deleted")]:
        return str(line["text"])
    spellings = [words[i].text for i in kept]
    spaces = [words[i].space if i == 0 or words[i - 1].value >= threshold else None for i in kept]
    return with_spaces(spellings, _fill_spaces(spaces, spellings, line["text"]))


def _spelling_at(text: str, start: int, word: str) -> str | None:
    """Return the word as the text spells it at `start`, or None if it does not stand there."""
    for spelling in (word, plain(word)):
        found = text[start : start + len(spelling)]
        if found.lower() == spelling.lower():
            return found
    return None


def _fill_spaces(spaces: Sequence[bool | None], words: Sequence[str], text: str) -> list[bool]:
    """Decide the unknown spaces: by the Moses rules, unless `text` looks tokenised."""
    usual = [True] * len(words)
    if None in spaces and all(map(str.strip, words)) and not looks_tokenised([text]):
        usual = Tokeniser().spaces(words)
    return [i > 0 and (usual[i] if space is None else space) for i, space in enumerate(spaces)]
