"""Telling the words that only link an example's values from those that add a claim."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from cdec.text import inflection
from cdec.verify.grammar import CARDINALS, COPULAS, word_set
from cdec.verify.values.stemming import stem
from cdec.writers.wording.examples.sources import claim_of
from cdec.writers.wording.examples.tree import Node, Role, is_valued
from cdec.writers.wording.examples.words import Example, Word, is_unit, refers_to, text_of

_ADDING = ("with", "for", "including", "plus", "featuring", "that", "which", "who")
_CHANGES = word_set("rose risen fell fallen grew dropped increased decreased declined")
_MEASURING = ("per", "a", "an", "out")  # "per night", "a month", "out of 10"


class Backing:
    """Marks unbacked words. `usual` has the sentence that each field's heading calls for."""

    def __init__(
        self,
        examples: Sequence[Example],
        headers: Mapping[str, str],
        usual: Mapping[str, str],
        cells: Mapping[str, Counter[str]],
    ) -> None:
        self._examples, self._headers = examples, headers
        self._usual = {f: set(map(stem, re.findall(r"\w+", own))) for f, own in usual.items()}
        self._varying = {field: _varying_words(own) for field, own in cells.items()}
        self._constant = {field for field, own in cells.items() if len(own) == 1}
        self._stated: set[str] = set()  # by the example that is being marked
        self._nominal: set[int] = set()  # its nouns that follow "a" with no value beside them
        self._uses = Counter(key for e in examples for key in {stem(w.key) for w in e.words})
        self._paraphrases = set(self._possible_paraphrases())
        self._opposites = {word for pair in permutations(examples, 2) for word in _opposites(*pair)}

    def mark(self, example: Example, sentence: Node, is_english: bool) -> None:
        if not is_english:
            return self._mark_loosely(sentence)
        if not is_valued(list(sentence.words())):
            return _mark_all(sentence)
        words = list(sentence.words())
        self._stated = {claim[0] for claim in map(claim_of, example.words) if claim}
        phrases = [list(node.words()) for node in sentence.find(Role.ARTICLE)]
        heads = [own[-1] for own in phrases if own and not is_valued(own)]
        self._nominal = {i for i, word in enumerate(words) if any(word is head for head in heads)}
        for i, word in enumerate(words):
            if word.key in ("up", "down") and [w.key for w in words[i + 1 : i + 2]] == ["from"]:
                word.is_unbacked = True  # another row's number may have gone the other way
            elif i and words[i - 1].is_number and re.match(r"[ap]\.?m\b", text_of(words[i:])):
                word.is_unbacked = True  # another row's hour may be in the other half of the day
            elif word.is_content and not word.flag:
                word.is_unbacked = self._is_claim(example, words, i)
        for node, before in _valueless_phrases(sentence, words):
            if not self._belongs(list(node.words()), before):
                _mark_all(node)

    def _mark_loosely(self, sentence: Node) -> None:
        """In another language, mark only the numbers and the phrases that hold no value."""
        for word in sentence.words():
            word.is_unbacked = word.key[:1].isdigit() and not self._is_habit(word)
        for node, _ in _valueless_phrases(sentence, list(sentence.words())):
            _mark_all(node)
        if not is_valued(list(sentence.words())):
            _mark_all(sentence)

    def is_heading(self, word: Word) -> bool:
        """Whether it names a column that the example states, or one that never varies."""
        return any(
            name in self._stated or name in self._constant for name in self._columns_of(word)
        )

    def _columns_of(self, word: Word) -> list[str]:
        return [name for name, header in self._headers.items() if refers_to(word.key, header)]

    def _possible_paraphrases(self) -> Iterator[str]:
        """Find the nouns that occur only where a cell seems unsaid, as "nurse" does for `rn`."""
        copied = {w.field for e in self._examples for w in e.words if w.field and not w.is_number}
        for field in copied:
            hiding = [
                e for e in self._examples if field in dict(e.record.fields) and not e.places(field)
            ]
            others = {stem(w.key) for e in self._examples if e.places(field) for w in e.words}
            for words in (example.words for example in hiding):
                yield from {stem(word.key) for word in words if word.may_be("NOUN")} - others

    def _is_habit(self, word: Word) -> bool:
        return self._uses[stem(word.key)] >= 2

    def _is_claim(self, example: Example, words: Sequence[Word], i: int) -> bool:
        word = words[i]
        near = [w for w in words[max(0, i - 4) : i + 5] if w.field or w.flag]
        fields = {claim[0] for claim in map(claim_of, near) if claim}
        measures = _follows_number(words, i)
        if self.is_heading(word) or (measures and (is_unit(word) or not word.text[0].isdigit())):
            return False
        if word.may_be("NOUN") and any(
            word.key.rstrip("s") == name.rstrip("s") for name in self._headers
        ):
            return True  # it names a column whose value was not found, and which may vary
        if stem(word.key) in self._opposites or word.key in _CHANGES:
            return True
        own = (cell.lower() for name, cell in example.record.fields if self._varying.get(name))
        if any(word.key.startswith(cell) for cell in own if len(cell) > 2):
            return True  # "daytime" holds only where the cell is "Day"
        if any(stem(word.key) in self._usual.get(field, ()) for field in fields):
            return False
        is_nominal = i in self._nominal or (i > 0 and words[i - 1].key == "-" and not measures)
        if is_nominal and stem(word.key) in self._paraphrases:
            return True
        is_everywhere = self._uses[stem(word.key)] == len(self._examples) > 1
        if any(
            word.key in self._varying.get(name, ()) and word.key in cell.lower()
            for name, cell in example.record.fields
        ):
            return word.text[0].isupper() or not is_everywhere  # it is about this row
        if (
            any(word.key in own for own in self._varying.values())
            and word.may_be("ADJ")
            and word.is_spare
        ):
            return not is_everywhere
        is_scale = (
            i > 0
            and words[i - 1].key in ("of", "/", "per", "to")
            and any(w.is_number for w in near)
        )
        if word.text[0].isdigit() or CARDINALS.get(word.key, 0) > 1:
            is_round = word.key in ("1", "5", "five", "10", "ten", "100")
            return not (is_everywhere or (is_scale and (is_round or self._is_habit(word))))
        if word.text[0].isupper() and (i or not inflection.lemmas(word.key)):
            return not (is_everywhere or (word.text.isupper() and self._is_habit(word)))
        if word.is_spare:
            is_noun = word.may_be("NOUN") and not word.may_be("ADJ")
            after = words[i + 1 : i + 2]  # as in "mountain bike" and "magnitude 6"
            is_compound = any(w.is_content or (is_noun and w.is_number) for w in after)
            return not (self._is_habit(word) and is_compound) and not (
                is_noun and len(self._examples) == 1
            )
        is_predicate = (
            i > 0 and words[i - 1].key in COPULAS and not inflection.is_participle(word.key)
        )
        is_predicate &= not any(w.flag for w in near) and not any(
            w.field and not w.is_number for w in words[i + 1 : i + 3]
        )
        if is_predicate and word.may_be("ADJ") and word.key != "available":
            return True
        is_quality = word.may_be("ADJ") or word.may_be("ADV")
        is_other = word.may_be("NOUN") or word.may_be("VERB")
        return is_quality and not (is_other or self._is_habit(word) or word.key == "available")

    def _belongs(self, words: Sequence[Word], before: Sequence[Word]) -> bool:
        """Whether a phrase with no value goes with the one before it, as "above sea level" does."""
        content = [word for word in words if word.is_content]
        lead = next((word.key for word in words if word.key[:1].isalpha()), "")
        if not content or any(map(self.is_heading, content)):
            return True
        if lead in _ADDING or words[0].key == "," or any(word.is_unbacked for word in content):
            return False
        is_measure = _follows_number([*before, content[0]], len(before), reach=3)
        if is_measure and (lead in _MEASURING or len(self._examples) == 1):
            return True
        return all(map(self._is_habit, content)) and (is_measure or is_valued(before[-3:]))


def _opposites(one: Example, other: Example) -> Iterator[str]:
    """Find the words that `other` has where `one` states a yes or a no that `other` lacks.

    If one says "to work remotely", the other's "to work on site" holds only for rows like it.
    """
    cells, stated = dict(other.record.fields), {word.flag[0] for word in other.words if word.flag}
    shared = {stem(word.key) for word in one.words}
    for i, flag in ((i, word.flag) for i, word in enumerate(one.words) if word.flag):
        own = dict(one.record.fields)[flag[0]]
        if flag[0] not in stated and cells.get(flag[0], own) != own:
            yield from (
                stem(word.key)
                for j, word in enumerate(other.words)
                if word.is_content and stem(word.key) not in shared
                if _neighbours(one.words, i) & _neighbours(other.words, j)
            )


def _neighbours(words: Sequence[Word], i: int) -> set[tuple[int, str]]:
    """Return the nearest value or content word on either side, if it is within two words."""
    sides = {-1: words[max(0, i - 2) : i][::-1], 1: words[i + 1 : i + 3]}
    near = {side: [w for w in own if w.field or w.is_content] for side, own in sides.items()}
    return {(side, own[0].field or stem(own[0].key)) for side, own in near.items() if own}


def _mark_all(node: Node) -> None:
    for word in node.words():
        word.is_unbacked, word.is_spare = word.key[:1].isalnum(), False


def _varying_words(cells: Counter[str]) -> set[str]:
    """Return the words that some of a column's cells hold, and others do not."""
    uses = Counter(w for cell in cells.elements() for w in set(re.findall(r"\w{3,}", cell.lower())))
    return {word for word, count in uses.items() if count < cells.total()}


def _follows_number(words: Sequence[Word], i: int, reach: int = 1) -> bool:
    """Whether a word comes right after a number, or after a number and its unit."""
    for word in reversed(words[:i]):
        if word.is_number:
            return "year" not in word.field or reach > 1
        if not (is_unit(word) or word.key in ("-", "/")):
            reach -= 1
        if not reach or word.field or word.key in (",", "and"):
            break
    return False


def _valueless_phrases(node: Node, words: Sequence[Word]) -> Iterator[tuple[Node, Sequence[Word]]]:
    """Yield each optional phrase that holds no value, with the words before it."""
    for child in (child for child in node.children if isinstance(child, Node)):
        own = list(child.words())
        if child.role is Role.OPTIONAL and own and not is_valued(own):
            yield child, words[: next(i for i, word in enumerate(words) if word is own[0])]
        else:
            yield from _valueless_phrases(child, words)
