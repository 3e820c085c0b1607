"""What the headings and the other examples bear out of one example's words.

A word that they use of other rows is not about this one, unless those rows share a cell with it.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from cdec.text.inflection import is_participle
from cdec.verify.grammar import YES
from cdec.verify.values.stemming import stem
from cdec.writers.wording.examples.codebooks import are_genders
from cdec.writers.wording.examples.conditions import FEW
from cdec.writers.wording.examples.words import Condition, Example, Word, refers_to
from cdec.writers.wording.template.rendering import quoted

_OUTCOMES = 4  # the most values of a column that says how something turned out


class Witnesses:
    """`usual` has the sentence that each field's heading calls for."""

    def __init__(
        self,
        example: Example,
        examples: Sequence[Example],
        headers: Mapping[str, str],
        usual: Mapping[str, str],
        cells: Mapping[str, Counter[str]],
    ) -> None:
        self._example = example
        self.others = [other for other in examples if other is not example]
        self.unstated = example.unstated(cells)
        self._codes = [field for field in self.unstated if len(cells[field]) <= FEW]
        self.outcomes = [
            field
            for field in self._codes
            if len(cells[field]) <= _OUTCOMES and not are_genders(cells[field])
            if not (len(cells[field]) > 2 and all(map(str.isdecimal, cells[field])))  # a count
        ]
        stated = [field for field in headers if field not in self.unstated]
        self._headers = [headers[field] for field in stated]
        self._usual = {stem(w) for f in stated for w in re.findall(r"\w+", usual.get(f, ""))}
        self._varying = {field: _varying_words(own) for field, own in cells.items()}

    def is_heading(self, word: Word) -> bool:
        """Whether it is a word or a number from the heading of a column that the text states."""
        return any(
            refers_to(word.key, header) or word.key in re.findall(r"\d+", header)
            for header in self._headers
        )

    def is_usual(self, word: Word) -> bool:
        return stem(word.key) in self._usual

    def users(self, word: Word) -> list[Example]:
        return [other for other in self.others if stem(word.key) in other.stems()]

    def is_borne_out(self, word: Word) -> bool:
        return self.is_heading(word) or self.is_usual(word) or bool(self.users(word))

    def is_echo(self, word: Word, example: Example | None = None) -> bool:
        """Whether a cell of the row has the word, and other cells of its column lack it."""
        fields = (example or self._example).record.fields
        return any(word.key in self._varying[f] and word.key in cell.lower() for f, cell in fields)

    def is_table_wide(self, word: Word) -> bool:
        """Whether all the others have a word; or some, with no unstated cell to account for it."""
        users = self.users(word)
        if self.is_echo(word) and not word.is_row:
            users = [user for user in users if not self.is_echo(word, user)]
        is_everywhere = word.is_row or len(users) == len(self.others)
        return bool(users) and (is_everywhere or self._differ(users, self.unstated))

    def is_shown_apart(self, word: Word) -> bool:
        """Whether a word is table-wide, and is said beside two values of each unstated code."""
        return self.is_table_wide(word) and self._differ(self.users(word), self._codes)

    def outcome_of(self, verb: Word) -> Condition | None:
        """Return the test for the outcomes that a verb may tell of, as "turned down" does.

        An outcome is an unstated cell with few rivals: a yes, one in which the examples differ, or
        one under a heading such as `survived`.
        """
        own = self._example
        users = [
            own,
            *(user for user in self.users(verb) if _voices(user, verb) == _voices(own, verb)),
        ]

        def is_news(field: str) -> bool:
            is_yes = own.cell(field).lower() in ("1", *YES) and len(users) <= len(self.others)
            differs = any(other.cell(field) != own.cell(field) for other in self.others)
            return is_yes or differs or refers_to(verb.key, field) or is_participle(field)

        shared = (f for f in self.outcomes if len({user.cell(f) for user in users}) == 1)
        fields = tuple(filter(is_news, shared))
        if not fields or self.is_heading(verb) or self.is_usual(verb):
            return None
        tests = (f"{{{i}}} == {quoted(own.cell(field))}" for i, field in enumerate(fields))
        return Condition(" and ".join(tests), fields, states=False)

    def has_rival(self, modifier: Word, noun: Word) -> bool:
        """Whether an example without a modifier has another word of its own before the noun."""
        unlike = (other for other in self.others if other not in self.users(modifier))
        pairs = (pair for other in unlike for pair in pairwise(other.words))
        return any(one.is_content and not one.claim and to.key == noun.key for one, to in pairs)

    def has_number(self, number: Word, neighbours: Sequence[Word]) -> bool:
        """Whether another example has a number beside one of the same words."""
        cells = re.findall(r"\d+", " ".join(map(self._example.cell, self.unstated)))
        if number.key in cells and len(self.users(number)) < len(self.others):
            return False
        own = [{number.key, word.key} for word in neighbours if word.key[:2].isalpha()]
        return any({a.key, b.key} in own for e in self.others for a, b in pairwise(e.words))

    def _differ(self, users: Sequence[Example], fields: Sequence[str]) -> bool:
        return all(any(user.cell(f) != self._example.cell(f) for user in users) for f in fields)


def _voices(example: Example, verb: Word) -> set[bool]:
    """Say of each use of a verb whether it is passive: "was beaten by" bears out no "beat"."""
    return {
        to.key == "by" for one, to in pairwise(example.words) if stem(one.key) == stem(verb.key)
    }


def _varying_words(cells: Counter[str]) -> set[str]:
    """Return the words that some of a column's cells hold, and others do not."""
    uses = Counter(w for cell in cells.elements() for w in set(re.findall(r"\w{3,}", cell.lower())))
    return {word for word, count in uses.items() if count < cells.total()}
