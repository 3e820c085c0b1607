"""Writing a parsed sentence as a template, less the phrases that must go."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from cdec.text import inflection
from cdec.verify.grammar import article_before
from cdec.writers.wording.composing import in_series
from cdec.writers.wording.examples.tree import Node, Role, is_valued
from cdec.writers.wording.examples.words import Word, is_unit, text_of
from cdec.writers.wording.template.rendering import literal, quoted

Claim = tuple[str, bool | None]  # a field, and for a yes-or-no field which of the two


def claim_of(word: Word) -> Claim | None:
    return word.flag or ((word.field, None) if word.field else None)


def claims(node: Node | None) -> set[Claim]:
    return set(filter(None, map(claim_of, node.words() if node else ())))


def unbacked_runs(node: Node) -> Iterator[str]:
    """Quote what must go: each phrase that holds no value, and the unbacked words of others."""
    if (
        not claims(node)
        and not any(node.find(Role.ROW))
        and node.role is not Role.ROW
        and any(w.is_unbacked for w in node.words())
    ):
        yield text_of(list(node.words())).strip(" ,;()")
        return
    for is_lost, group in groupby(node.children, lambda child: _is_lost(child, node)):
        own = Node(Role.PART, list(group))
        if is_lost:
            yield text_of(list(own.words())).strip(" ,;()")
        else:
            yield from (
                run
                for part in own.children
                if isinstance(part, Node)
                for run in unbacked_runs(part)
            )


def _is_lost(child: Node | Word, holder: Node) -> bool:
    if isinstance(child, Word):
        return child.is_unbacked and not child.field
    words = list(child.words())
    is_item = holder.role is Role.SERIES and not _says_something(child)
    is_cut = (
        child.role is Role.OPTIONAL
        and not is_valued(words)
        and any(w.is_unbacked and not w.is_spare for w in words)
    )
    return any(word.is_content for word in words) and (is_item or is_cut)


def pruned(node: Node, must_go: Callable[[Word], bool]) -> Node | None:
    """Take out each phrase that holds such a word. Return None if the whole cannot do without."""
    kept: list[Node | Word] = []
    lost = {id(word) for own in _compounds(node) if any(map(must_go, own)) for word in own}
    for child in node.children:
        if isinstance(child, Word):
            if must_go(child) and not child.is_spare:
                return None
            kept += [] if must_go(child) or (id(child) in lost and not child.field) else [child]
            continue
        own = pruned(child, must_go)
        if node.role is Role.SERIES:
            kept += [own] if own and _says_something(own) else []
        elif own:
            kept.append(own)
        elif child.role is not Role.OPTIONAL:
            return None
    return replace(node, children=kept) if kept or node.role is not Role.SERIES else None


def _compounds(node: Node) -> Iterator[list[Word]]:
    """Yield the words on either side of each hyphen, with it, since they go together."""
    for own in zip(node.children, node.children[1:], node.children[2:], strict=False):
        words = [word for word in own if isinstance(word, Word)]
        if len(words) == 3 and words[1].key == "-" and not words[1].space:
            yield words


def _says_something(item: Node) -> bool:
    return is_valued(list(item.words())) or any(item.find(Role.ROW))


@dataclass(frozen=True, kw_only=True)
class Source:
    """Writes parsed sentences. `pronouns` has the expression for each of he, her and so on."""

    variables: Mapping[str, str]
    formats: Mapping[str, str]
    pronouns: Mapping[str, str]
    is_english: bool
    lists: Collection[str]  # the fields that may have several items
    with_zeros: Collection[str]
    units: Mapping[str, str]  # of the fields that print with one
    unnamed: str = ""  # what stands for a subject whose name is empty, if any row's is

    def sentence(self, node: Node, stop: str = "") -> str:
        if (
            self.unnamed.startswith("this ")
            and any(node.find(Role.SUBJECT))
            and any(node.find(Role.ROW))
        ):
            return replace(self, unnamed="this").sentence(node, stop)  # not "this lamp is a lamp"
        return self._guarded(node, self._inside(node).strip() + literal(stop))

    def _inside(self, node: Node) -> str:
        if node.role is Role.SERIES:
            items = [self.sentence(item) for item in node.children if isinstance(item, Node)]
            is_plain = len(items) == 1 and not items[0].startswith("{% if")
            return node.space + (items[0] if is_plain else in_series(items, node.last))
        parts, words = list[str](), list(node.children)
        while words:
            child = words.pop(0)
            is_label = bool(parts) and parts[-1].strip().istitle()  # as in "Category 1 storm"
            parts.append(
                self._part(child)
                if isinstance(child, Node)
                else self._word(child, [] if is_label else words)
            )
        text = "".join(parts)
        only = node.children[0] if len(node.children) == 1 else None
        if node.role is Role.ARTICLE and isinstance(only, Word) and only.field in self.lists:
            each = self.formats[only.field].format(self.variables[only.field]).split(" | series")[0]
            return f'{node.space}{{{{ {each} | map("a") | series }}}}'
        if node.role is Role.SUBJECT and self.unnamed:
            either = f"{text.lstrip()}{{% or %}}{literal(self.unnamed)}"
            return f"{node.space}{{% optional %}}{either}{{% endoptional %}}"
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
        return (
            f"{{% optional %}}{text}{{% endoptional %}}"
            if "{{" in text or "{% series" in text
            else text
        )

    def _guarded(self, node: Node, text: str) -> str:
        """Put a phrase that speaks of a yes or a no under that condition."""
        flags = dict.fromkeys(_own_flags(node, self.with_zeros))
        tests = [self.variables[field] + ("" if is_yes else " == false") for field, is_yes in flags]
        return f"{{% if {' and '.join(tests)} %}}{text}{{% endif %}}" if tests else text

    def _word(self, word: Word, following: list[Node | Word]) -> str:
        space = " " if "\n" in word.space else word.space
        first = following[0] if following else None
        if word.key in ("a", "an") and isinstance(first, Word) and first.field:
            del following[0]
            return f"{space}{{% filter a %}}{self._word(first, following).strip()}{{% endfilter %}}"
        if not word.field:
            pronoun = self.pronouns.get(word.key)
            return space + (f"{{{{ {pronoun} }}}}" if pronoun else literal(word.text))
        format = self.formats[word.field]
        format = format if word.is_number or format in word.formats else word.formats[0]
        expression = format.replace(" | string", "").format(self.variables[word.field])
        after = text_of(list(Node(Role.PART, following).words())).lstrip(" -")
        if not after.startswith(self.units.get(word.field, "")) and "number" not in expression:
            expression += " | number"  # the sentence has its unit elsewhere, or in other words
        if word.is_number and self.is_english and (noun := _counted(word, following)):
            one, other = inflection.singular(noun), inflection.plural(noun)
            zero = ', zero="no"' * (word.text.lower() == "no")
            expression += f" | count({quoted(one)}, {quoted(other)}{zero})"
        return f"{space}{{{{ {expression} }}}}"


def _own_flags(node: Node, with_zeros: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Yield the flags in a phrase that no smaller phrase can take away.

    A count in a compound is one too, since there is no "zero-car garage"; and so is a price.
    """
    for i, child in enumerate(node.children) if node.role is not Role.SERIES else ():
        if isinstance(child, Node):
            yield from _own_flags(child, with_zeros) if child.role is not Role.OPTIONAL else ()
        elif child.flag:
            yield child.flag
        elif child.field in with_zeros and (
            not child.text[0].isalnum()
            or any(getattr(w, "key", "") == "-" for w in node.children[i + 1 : i + 2])
        ):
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
        is_last = len(nouns) == len(following) or not getattr(
            following[len(nouns)], "is_content", False
        )
        if (inflection.is_plural(word.key) and len(word.key) > 3) or (
            is_one and (is_last or is_unit(word)) and inflection.is_countable(word.key)
        ):
            del following[: len(nouns)]
            return "".join(w.space + w.text for w in nouns).strip()
    return ""
