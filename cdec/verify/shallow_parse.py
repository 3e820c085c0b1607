"""Guessing an audited text's structure from function words, endings and the audit's reasons."""

from collections.abc import Iterable, Sequence

from cdec.text.document import SENTENCE_ENDS
from cdec.text.words import fold
from cdec.verify import grammar
from cdec.verify.values.places import find_places
from cdec.verify.values.stemming import stem
from cdec.verify.values.terms import terms_of
from cdec.verify.verdict import AuditedToken
from cdec.verify.verifier import Code

WordRange = tuple[int, int]  # indices of words, the end excluded

_FUNCTION = frozenset().union(*grammar.FUNCTION_WORDS.values())
_BEFORE_NOUN = grammar.DETERMINERS | grammar.PREPOSITIONS


class ShallowParse:
    """`keys` are the folded words and then a full stop, so both ends of the text read as one."""

    def __init__(self, audited: Sequence[AuditedToken]) -> None:
        self.words = audited
        self.keys = [fold(word.token) for word in audited] + ["."]

    def is_content(self, i: int) -> bool:
        key = self.keys[i]
        return 0 <= i < len(self.words) and key not in _FUNCTION and not self.words[i].punctuation

    def is_value(self, i: int) -> bool:
        return self.is_content(i) and self.words[i].code is Code.VALUE

    def is_filler(self, i: int) -> bool:
        """Did the audit have nothing to say about this word?"""
        return self.words[i].code is Code.NO_CLAIM and not self.words[i].evidence

    def is_wrong(self, start: int, end: int) -> bool:
        return any(
            word.code in (Code.CONTRADICTED, Code.WRONG_ROLE) for word in self.words[start:end]
        )

    def is_verb(self, i: int) -> bool:
        """Guess from the ending, for a word that is no value: "plays", "served", "riding"."""
        ending = self.keys[i].endswith(("ed", "s", "born", "known", "ing", "ly"))
        return self.is_content(i) and not self.is_value(i) and ending

    def main_verbs(self, sentence: range) -> list[int]:
        """Return each word that may be the verb of the sentence's first clause.

        An auxiliary is surely a verb, so it stands alone. An irregular verb is not found.
        """
        found: list[int] = []
        for i in sentence[1:]:
            key, before = self.keys[i], self.keys[i - 1]
            if found and key in grammar.CLAUSE_OPENERS:
                break
            sure = key in grammar.AUXILIARIES
            likely = self.is_verb(i) and key.endswith(("s", "ed")) and before not in _BEFORE_NOUN
            if (sure or likely) and before not in grammar.RELATIVES and not self.bracket(i):
                if sure:
                    return [i]
                found.append(i)
        return found

    def in_one_field(self, words: Iterable[int]) -> bool:
        """Are these words all from values of the same field?"""
        sources = [self.words[i].source if self.is_value(i) else None for i in words]
        return all(sources) and len({source.field for source in sources if source}) == 1

    def names_field(self, i: int) -> bool:
        """Is this word a part of a field's name, as "rating" is of `customer_rating`?"""
        field = self.words[i].field or ""
        return stem(self.keys[i]) in map(stem, field.split("_"))

    def is_nationality(self, i: int) -> bool:
        """Is this word a nationality after "a" or "an"?"""
        _, place = next(find_places(terms_of(self.keys[i], "en")), (None, None))
        return bool(place and place.adjective) and self.keys[i - 1] in grammar.INDEFINITE

    def can_end(self, i: int) -> bool:
        """Can a phrase stop on this word? Not on a verb, as in "born [in Leeds]"."""
        if self.is_nationality(i):
            return False
        if self.keys[i] in (")", '"') or self.is_value(i):
            return True
        backed = self.is_content(i) and self.words[i].code in (Code.FIELD, Code.INFERRED)
        return backed and not self.is_verb(i)

    def sentence(self, inside: int) -> range:
        """Return the words of the sentence around this word, without its full stop."""
        first = max((i + 1 for i in range(inside) if self.keys[i] in SENTENCE_ENDS), default=0)
        return range(first, next(i for i in self._onward(inside) if self.keys[i] in SENTENCE_ENDS))

    def bracket(self, inside: int) -> range | None:
        """Return the words inside the brackets around this word, if there are any."""
        for i in reversed(range(self.sentence(inside).start, inside)):
            if self.keys[i] in ("(", ")"):
                opens = self.keys[i] == "(" and ")" in self.keys[inside:]
                return range(i + 1, self.keys.index(")", inside)) if opens else None
        return None

    def run(self, start: int, end: int) -> WordRange:
        """Extend a range of words over the content words on both sides of it."""
        while self.is_content(start) and self.is_content(start - 1):
            start -= 1
        while self.is_content(end - 1) and self.is_content(end):
            end += 1
        return start, end

    def core(self, start: int, end: int) -> WordRange:
        """Narrow a range of words to its first and last content words, if it has any."""
        content = [i for i in range(start, end) if self.is_content(i)]
        return (content[0], content[-1] + 1) if content else (start, end)

    def _onward(self, start: int) -> range:
        return range(start, len(self.keys))
