"""Writing a parsed sentence as a template, less the phrases that must go."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from cdec.text import inflection
from cdec.verify.grammar import article_before
from cdec.writers.wording.composing import in_series
from cdec.writers.wording.examples.parsing import Node, Role, is_valued
from cdec.writers.wording.examples.words import Word, is_unit
from cdec.writers.wording.template.rendering import literal, quoted

Claim = tuple[str, bool | None]  # a field, and for a yes-or-no field which of the two


def claims(node: Node | None) -> set[Claim]:
    words = node.words() if node else ()
    return {word.flag or (word.field, None) for word in words if word.flag or word.field}


def pruned(node: Node, must_go: Callable[[Word], bool]) -> Node | None:
    """Take out each phrase that holds such a word. Return None if the whole cannot do without."""
    kept: list[Node | Word] = []
    for child in node.children:
        if isinstance(child, Word):
            if must_go(child) and not child.is_spare:
                return None
            kept += [] if must_go(child) else [child]
            continue
        own = pruned(child, must_go)
        if node.role is Role.SERIES:
            kept += [own] if own and _says_something(own) else []
        elif own:
            kept.append(own)
        elif child.role is not Role.OPTIONAL:
            return None
    return replace(node, children=kept) if kept or node.role is not Role.SERIES else None


def _says_something(item: Node) -> bool:
    def has_noun(node: Node) -> bool:
        return node.role is Role.ROW or any(has_noun(c) for c in node.children if isinstance(c, Node))

    return is_valued(list(item.words())) or has_noun(item)


def supports(node: Node) -> Iterator[tuple[Claim, set[Claim]]]:
    """Yield each claim, with the others without which it goes unsaid."""

    def needed(part: Node) -> set[Claim]:
        own = {claim for c in part.children if isinstance(c, Word) for claim in claims(Node(Role.PART, [c]))}
        inner = (c for c in part.children if isinstance(c, Node) and c.role is not Role.OPTIONAL)
        is_choice = part.role is Role.SERIES and len(part.children) > 1
        return set() if is_choice else own.union(*map(needed, inner))

    def walk(part: Node, above: set[Claim]) -> Iterator[tuple[Claim, set[Claim]]]:
        here = above | needed(part)
        for child in part.children:
            if isinstance(child, Node):
                yield from walk(child, here)
            else:
                yield from ((claim, here - {claim}) for claim in claims(Node(Role.PART, [child])))

    return walk(node, set())


@dataclass(frozen=True)
class Source:
    """`expressions` has what prints each field, and `pronouns` what stands for he, her and so on."""

    variables: Mapping[str, str]
    expressions: Mapping[str, str]
    pronouns: Mapping[str, str]
    is_english: bool
    lists: Collection[str]  # the fields that may have several items
    with_zeros: Collection[str]
    measured: Collection[str]  # the fields that print with a unit
    unnamed: str = ""  # what stands for a subject whose name is empty, if any row's is

    def sentence(self, node: Node, stop: str = "") -> str:
        return self._guarded(node, self._inside(node).strip() + literal(stop))

    def _inside(self, node: Node) -> str:
        if node.role is Role.SERIES:
            items = [self.sentence(item) for item in node.children if isinstance(item, Node)]
            is_plain = len(items) == 1 and not items[0].startswith("{% if")
            return node.space + (items[0] if is_plain else in_series(items, node.last))
        parts, words = [], list(node.children)
        while words:
            child = words.pop(0)
            is_label = bool(parts) and parts[-1].strip().istitle()  # as in "Category 1 storm"
            parts.append(self._part(child) if isinstance(child, Node) else self._word(child, [] if is_label else words))
        text = "".join(parts)
        if node.role is Role.ARTICLE and (only := node.children[0]) is node.children[-1]:
            if isinstance(only, Word) and only.field in self.lists:
                each = self.expressions[only.field].split(" | series")[0]
                return f'{node.space}{{{{ {each} | map("a") | series }}}}'
        if node.role is Role.SUBJECT and self.unnamed:
            return f"{node.space}{{% optional %}}{text.lstrip()}{{% or %}}{literal(self.unnamed)}{{% endoptional %}}"
        if node.role is Role.ARTICLE and not text.lstrip().startswith("{"):
            return f"{node.space}{article_before(text.strip())} {text.lstrip()}"
        if node.role is Role.ARTICLE:
            return f"{node.space}{{% filter a %}}{text.lstrip(' ')}{{% endfilter %}}"
        return text

    def _part(self, node: Node) -> str:
        text = self._inside(node)
        if node.role is not Role.OPTIONAL or not is_valued(list(node.words())):
            return text
        text = self._guarded(node, text)
        return f"{{% optional %}}{text}{{% endoptional %}}" if "{{" in text or "{% series" in text else text

    def _guarded(self, node: Node, text: str) -> str:
        """Put a phrase that speaks of a yes or a no under that condition."""
        flags = dict.fromkeys(_own_flags(node, self.with_zeros))
        tests = [self.variables[field] + ("" if is_yes else " == false") for field, is_yes in flags]
        return f"{{% if {' and '.join(tests)} %}}{text}{{% endif %}}" if tests else text

    def _word(self, word: Word, following: list[Node | Word]) -> str:
        space = " " if "\n" in word.space else word.space
        if not word.field:
            pronoun = self.pronouns.get(word.key)
            return space + (f"{{{{ {pronoun} }}}}" if pronoun else literal(word.text))
        expression = self.expressions[word.field]
        after = following[0] if following and isinstance(following[0], Word) else None
        has_unit = after is not None and (after.key in ("-", "%", "°") or after.is_content)
        if word.field in self.measured and not has_unit and "number" not in expression:
            expression += " | number"  # the sentence has its unit elsewhere
        if word.is_number and self.is_english and (noun := _counted(word, following)):
            one, other = inflection.singular(noun), inflection.plural(noun)
            zero = ', zero="no"' * (word.text.lower() == "no")
            expression += f" | count({quoted(one)}, {quoted(other)}{zero})"
        return f"{space}{{{{ {expression} }}}}"


def _own_flags(node: Node, with_zeros: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Yield the flags in a phrase that no smaller phrase can take away.

    A count in a compound is one too, since there is no "zero-car garage".
    """
    for i, child in enumerate(node.children) if node.role is not Role.SERIES else ():
        if isinstance(child, Node):
            yield from _own_flags(child, with_zeros) if child.role is not Role.OPTIONAL else ()
        elif child.flag:
            yield child.flag
        elif child.field in with_zeros and any(getattr(w, "key", "") == "-" for w in node.children[i + 1 : i + 2]):
            yield child.field, True


def _counted(number: Word, following: list[Node | Word]) -> str:
    """Take off the words that a number counts, and return them; or nothing."""
    nouns: list[Word] = []
    for word in following:
        if not isinstance(word, Word) or not (word.is_content or word.key == "-") or word.field:
            break
        if not nouns and not word.space:
            break
        nouns.append(word)
        is_one = number.text.lower() in ("1", "one") and word.may_be("NOUN") and len(word.text) > 3
        is_last = len(nouns) == len(following) or not getattr(following[len(nouns)], "is_content", False)
        if (inflection.is_plural(word.key) and len(word.key) > 3) or (is_one and (is_last or is_unit(word)) and inflection.is_countable(word.key)):
            del following[: len(nouns)]
            return "".join(w.space + w.text for w in nouns).strip()
    return ""
