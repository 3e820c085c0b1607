"""Where the training texts put spaces, which no detokeniser knows: `12 €`, `40kg`, `Halo™`."""

from collections import Counter
from collections.abc import Mapping, Sequence

from cdec.text.document import Document
from cdec.text.words import CLITIC, HAS_UNSPACED, fold

_AGREEMENT = 0.85
_SHAPES = _LETTER, _DIGIT, _UNSPACED = "A", "N", "U"  # capitals, which no folded word has


class SpacingCounts:
    def __init__(self) -> None:
        self._seen: Counter[tuple[str, str]] = Counter()
        self._spaced: Counter[tuple[str, str]] = Counter()

    def add(self, text: str, words: Sequence[str]) -> None:
        spaces = Document.from_words(text, words).spaces()
        for i in range(1, len(words)):
            pairs = set(_pairs(words[i - 1], words[i]))
            self._seen.update(pairs)
            if spaces[i]:
                self._spaced.update(pairs)

    def rules(self) -> dict[str, bool]:
        """Whether there is a space: after a shape of character, before a shape or a word."""
        shares = {pair: self._spaced[pair] / seen for pair, seen in sorted(self._seen.items())}
        general = {
            pair: share > 0.5
            for pair, share in shares.items()
            if pair[1] in _SHAPES or (len(pair[1]) == 1 and not pair[1].isalnum())
            if max(share, 1 - share) >= _AGREEMENT and not set(pair) <= {_LETTER, _DIGIT}
        }
        rules = dict(general)
        for (left, right), share in shares.items():
            shapes = left, right if right in _SHAPES else _shape(right[0])
            if right == shapes[1]:
                continue
            if set(shapes) <= {_LETTER, _DIGIT}:  # words stand apart, but for one such as `kg`
                exception = share < 0.5
            else:
                agreed = self._seen[left, right] >= 3 and max(share, 1 - share) >= _AGREEMENT
                exception = agreed and general.get(shapes) != (share > 0.5)
            if exception:
                rules[left, right] = share > 0.5
        return {" ".join(pair): space for pair, space in rules.items()}


def learned_space(rules: Mapping[str, bool], left: str, right: str) -> bool | None:
    if CLITIC.fullmatch(right):  # a corpus that was once tokenised may say otherwise
        return None
    return next((rules[key] for key in map(" ".join, _pairs(left, right)) if key in rules), None)


def _pairs(left: str, right: str) -> list[tuple[str, str]]:
    before = _shape(left[-1])
    return [(before, fold(right)), (before, _shape(right[0]))]


def _shape(character: str) -> str:
    if not character.isalnum():
        return character
    return (
        _UNSPACED if HAS_UNSPACED.match(character) else _DIGIT if character.isdigit() else _LETTER
    )
