"""Writing a parsed sentence as a template."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from cdec.text import inflection
from cdec.verify.grammar import COPULAS, article_before, word_set
from cdec.writers.wording.composing import in_series
from cdec.writers.wording.examples.conditions import YES
from cdec.writers.wording.examples.formats import DECODED, ONE
from cdec.writers.wording.examples.tree import Node, Role, is_valued
from cdec.writers.wording.examples.words import POSSESSIVES, Condition, Tag, Word, is_unit, text_of
from cdec.writers.wording.template.rendering import literal, quoted

_LEADING = (Tag.VERB, Tag.PREPOSITION, Tag.PARTICIPLE)
_BEFORE_FIGURES = COPULAS | word_set("of to than about around roughly some over under")


@dataclass(frozen=True, kw_only=True)
class Source:
    """Writes parsed sentences. The mappings and collections are by field, but for `pronouns`."""

    variables: Mapping[str, str]
    formats: Mapping[str, str]
    units: Mapping[str, str]
    pronouns: Mapping[str, str]  # the expression for each of he, his, him and so on
    is_english: bool
    lists: Collection[str]  # a cell may have several items
    with_zeros: Collection[str]
    with_remarks: Collection[str]  # a cell may hold words in place of a number
    with_articles: Collection[str]  # a cell may be a place that takes "the"
    unnamed: str = ""  # what stands for a subject whose name is empty, if any row's is

    def sentence(self, node: Node, stop: str = "") -> str:
        return self._guarded(node, self._inside(node, node.words()).strip() + literal(stop))

    def _inside(self, node: Node, sentence: Sequence[Word]) -> str:
        words = node.words()
        space = _space_before(words[0]) if words else ""
        if node.role is Role.SERIES:
            own = (item for item in node.children if isinstance(item, Node))
            items = [self._guarded(item, self._inside(item, sentence).strip()) for item in own]
            is_plain = len(items) == 1 and not items[0].startswith("{% if")
            return space + (items[0] if is_plain else in_series(items, node.last))
        text, rest = "", node.children[node.role is Role.ARTICLE :]
        while rest:
            child = rest.pop(0)
            if isinstance(child, Node):
                text += self._part(child, sentence)
            else:
                text += self._word(child, rest, sentence, opens=not text)
        if node.role is Role.ARTICLE:
            return space + self._with_article(words[1:], text.lstrip())
        if node.role is Role.SUBJECT and self.unnamed:
            has_noun = any(word.is_row for word in sentence)  # not "this lamp is a lamp"
            either = f"{text.lstrip()}{{% or %}}{'this' if has_noun else literal(self.unnamed)}"
            return f"{space}{{% optional %}}{either}{{% endoptional %}}"
        return text

    def _with_article(self, words: Sequence[Word], text: str) -> str:
        if len(words) == 1 and words[0].field in self.lists:
            each = self._expression(words[0]).split(" | series")[0]
            return f'{{{{ {each} | map("a") | series }}}}'
        if text.startswith("{"):
            return f"{{% filter a %}}{text}{{% endfilter %}}"
        return f"{article_before(text)} {text}"

    def _part(self, node: Node, sentence: Sequence[Word]) -> str:
        text = self._inside(node, sentence)
        if node.role is not Role.OPTIONAL:
            return text
        text = self._guarded(node, text)
        has_gaps = is_valued(node.words()) and ("{{" in text or "{% series" in text)
        return f"{{% optional %}}{text}{{% endoptional %}}" if has_gaps else text

    def _guarded(self, node: Node, text: str) -> str:
        return self._under(list(self._conditions(node)), text)

    def _under(self, conditions: Sequence[Condition], text: str) -> str:
        tests = dict.fromkeys(own.in_jinja(self.variables) for own in conditions)
        return f"{{% if {' and '.join(tests)} %}}{text}{{% endif %}}" if tests else text

    def _conditions(self, node: Node) -> Iterator[Condition]:
        """Yield the conditions of a phrase's words, but for those that a smaller phrase meets."""
        children = node.children if node.role is not Role.SERIES else []
        for i, child in enumerate(children):
            if isinstance(child, Node):
                yield from self._conditions(child) if child.role is not Role.OPTIONAL else ()
                continue
            yield from [child.condition] if child.condition and not child.is_spare else ()
            # There is no "zero-car garage", and nothing "costs £0".
            after = [own.key for own in children[i + 1 : i + 3] if isinstance(own, Word)]
            is_compound = after[:1] == ["-"] and after[-1] != ""  # unlike the score 0-2
            is_money = child.is_number and not child.text[0].isalnum() and child.text[0] != "-"
            if child.field in self.with_zeros and (is_compound or is_money):
                yield Condition(YES, (child.field,))
            if child.field in self.with_remarks and child.is_number:
                yield Condition("{0} is number", (child.field,))

    def _word(
        self,
        word: Word,
        following: list[Node | Word],
        sentence: Sequence[Word],
        opens: bool = False,
    ) -> str:
        """Write a word, and take from `following` any noun that must agree with it.

        It `opens` its phrase, if no word of that stands before it.
        """
        at = sentence.index(word)
        before, after = sentence[:at], list(sentence[at + 1 :])
        if word.key in ("a", "an") and following[:1] == after[:1] != [] and after[0].field:
            del following[0]
            value = self._word(after[0], following, sentence).lstrip()
            return f"{_space_before(word)}{{% filter a %}}{value}{{% endfilter %}}"
        if not word.field:
            text = _space_before(word) + self._own(word, before, after)
            return self._under([word.condition], text) if word.condition and word.is_spare else text
        expression = self._expression(word)
        if "| word(" in expression and not before:  # the whole name, if the opening is left out
            whole = self._expression(replace(word, formats=[self.formats[word.field]]))
            expression = f"{whole} | then({expression})"
        has_unit = text_of(after).lstrip(" -").startswith(self.units.get(word.field, ""))
        if not has_unit and "number" not in expression:
            expression += " | number"  # the sentence has its unit elsewhere, or in other words
        if word.is_number and self.is_english:
            is_spelled = not before and word.text.isalpha() and "| words" not in expression
            expression += " | words" * is_spelled + self._count(word, before, following, opens)
        is_bare = not before or before[-1].tag in (Tag.PREPOSITION, Tag.MARK)
        is_head = not after or after[0].tag is not Tag.NOMINAL or after[0].key in POSSESSIVES
        expression += " | the" * (word.field in self.with_articles and is_bare and is_head)
        return f"{_space_before(word)}{{{{ {expression} }}}}"

    def _count(
        self, number: Word, before: Sequence[Word], following: list[Node | Word], opens: bool
    ) -> str:
        """Return the filter that makes a number's noun agree with it, or nothing."""
        last = before[-1] if before else Word("", "")
        is_label = last.may_be("NOUN") and last.tag is Tag.NOMINAL and not last.is_unclear
        if (is_label and not opens) or not (noun := _counted(number, following)):  # "block 1"
            return ""
        # "Has no doors" and "trained no workers", but not "is no years old" or "about no people".
        is_said_no = last.key not in _BEFORE_FIGURES and not is_unit(Word(noun, ""))
        zero = ', zero="no"' * (is_said_no and number.field in self.with_zeros)
        one, other = quoted(inflection.singular(noun)), quoted(inflection.plural(noun))
        return f" | count({one}, {other}{zero})"

    def _own(self, word: Word, before: Sequence[Word], after: Sequence[Word]) -> str:
        """Write a word as it is, unless it is a pronoun for the row."""
        is_object = word.key == "her" and not (after and after[0].tag is Tag.NOMINAL)
        pronoun = self.pronouns.get("him" if is_object else word.key)
        if not pronoun:
            return literal(word.text)
        # The subject of a first sentence names the row, unless the sentence does so later.
        is_subject = word.key in ("it", "they", "he", "she") and all(
            w.tag is not Tag.VERB for w in before
        )
        if is_subject and not any(w.is_name or w.key == "this" for w in (*before, *after)):
            return "{{ it }}"
        # A pronoun may stand for someone whom every text names.
        is_other = sum(own.is_content and own.text.istitle() for own in before) > 1
        is_other &= not any(own.is_name or own.is_row for own in before)
        return (
            literal(word.text) if is_other or word.key in ("it", "they") else f"{{{{ {pronoun} }}}}"
        )

    def _expression(self, word: Word) -> str:
        """Use the column's format, unless this mention is another part or form of the value."""
        format = self.formats[word.field]
        if word.is_number:  # its sign and its scale go with the words around it
            is_unlike = format.partition(")")[0] != word.formats[0].partition(")")[0]
            is_scaled = "(" in (format[0], word.formats[0][0])
            is_own = "| abs" in format + word.formats[0] or (is_scaled and is_unlike)
        else:
            is_own = True
        if is_own and format != DECODED and not _is_variant(format, word):
            format = word.formats[0]
        return format.replace(" | string", "").replace("{}", self.variables[word.field], 1)


def _is_variant(format: str, word: Word) -> bool:
    """Whether a column's format prints a mention as it stands, apart from its case."""
    plain = format.replace(" | apart", "").replace(" | common", "").removesuffix(" | span")
    return format in word.formats or plain in word.formats or f"{plain} | common" in word.formats


def _space_before(word: Word) -> str:
    return " " if "\n" in word.space else word.space


def _counted(number: Word, following: list[Node | Word]) -> str:
    """Take off the words that a number counts, and return them; or nothing."""
    nouns: list[Word] = []
    for word, after in zip(following, [*following[1:], None], strict=False):
        if isinstance(word, Node) or not (word.is_content and word.space) or word.tag in _LEADING:
            break
        nouns.append(word)
        is_last = not (isinstance(after, Word) and after.is_content) or is_unit(word)
        is_one = number.text.lower() in ("1", "one", ONE) and word.may_be("NOUN") and is_last
        is_one = is_one and inflection.is_countable(word.key)
        if (
            len(word.key) > 2
            and (is_one or inflection.singular(word.key) != word.key)
            and (word.may_be("NOUN") or word.key[3:])
        ):
            del following[: len(nouns)]
            return text_of(nouns)
    return ""
