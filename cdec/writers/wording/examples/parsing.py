"""Guessing which phrases a sentence can do without, from function words and word classes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from cdec.text import inflection
from cdec.verify.grammar import AUXILIARIES, COPULAS, DETERMINERS, PREPOSITIONS, word_set
from cdec.writers.wording.examples.words import Word, is_unit

PRONOUNS = word_set("it he she they there you we this these")
_ADJUNCT_OPENERS = (PREPOSITIONS - {"about", "around", "over", "under"}) | word_set(
    "which who that where when while whose plus including"
)
_LIST_OPENERS = word_set("with including featuring offering plus")
_RELATIVES = word_set("which who that where when while whose")
_JOINERS = word_set(", ; and but — –")
_ADVERBS = word_set("also currently now just only still then all both")


class Role(Enum):
    PART = auto()  # what holds it cannot do without it
    OPTIONAL = auto()
    SERIES = auto()  # any of its children may go
    ARTICLE = auto()  # its words take "a" or "an"
    SUBJECT = auto()  # it names the row, and another word can stand in for it
    ROW = auto()  # the noun that says what a row is


@dataclass
class Node:
    role: Role
    children: list["Node | Word"] = field(default_factory=list)
    last: str = "and"  # before the last item of a series
    space: str = ""  # before an article or a series

    def words(self) -> Iterator[Word]:
        for child in self.children:
            yield from child.words() if isinstance(child, Node) else [child]

    def find(self, role: Role) -> Iterator["Node"]:
        for child in (child for child in self.children if isinstance(child, Node)):
            yield from [child] if child.role is role else child.find(role)


class _Kind(Enum):
    CLAUSE = auto()  # it has a subject and a verb
    PREDICATE = auto()
    ADJUNCT = auto()  # "in Peru", "priced at £9", "which …"
    NOUN = auto()


class _Segment(NamedTuple):
    joiner: list[Word]
    words: list[Word]
    kind: _Kind
    verb: int  # the index of its finite verb, or -1

    @property
    def is_conjoined(self) -> bool:
        return any(word.key in ("and", "but") for word in self.joiner)


def is_valued(words: Sequence[Word]) -> bool:
    return any(word.field or word.flag for word in words)


def parse(words: list[Word], name: str, is_first: bool) -> Node:
    """Parse a sentence, less its full stop. `name` is the field that names a row."""
    return _Parser(name, is_first).sentence(_segments(words))


def parse_loosely(words: list[Word], conjunction: str) -> Node:
    """Parse a sentence in any language: what follows a comma or its "and" may go."""
    node = part = Node(Role.PART)
    for before, word in zip([None, *words], words, strict=False):
        if word.key in (",", ";", conjunction) and before and before.key != ",":
            node.children.append(part := Node(Role.OPTIONAL))
        part.children.append(word)
    return node


def _segments(words: Sequence[Word]) -> list[_Segment]:
    parts: list[tuple[list[Word], list[Word]]] = [([], [])]
    depth = 0
    for i, word in enumerate(words):
        depth += (word.key == "(") - (word.key == ")")
        is_range = word.key in ("–", "and") and not word.space
        is_range |= word.key == "and" and any(w.key == "between" for w in parts[-1][1])
        # "room and board" is one thing, and so is "August 22, 1976".
        is_pair = word.key == "and" and 0 < i < len(words) - 1 and words[i - 1].is_content and not is_valued(_until_joiner(words[i + 1 :])) and words[i + 1].is_content and len(_until_joiner(words[i + 1 :])) == 1
        is_date = word.key == "," and 0 < i < len(words) - 1 and words[i - 1].is_number and words[i + 1].is_number and "year" in words[i + 1].field
        if word.key == "," and _is_between_compounds(words, i):
            continue
        if word.key in _JOINERS and not (depth > 0 or is_range or is_pair or is_date):
            parts += [([], [])] if parts[-1][1] else []
            parts[-1][0].append(word)
        else:
            parts[-1][1].append(word)
    segments: list[_Segment] = []
    for joiner, own in (part for part in parts if part[1]):
        has_subject = any(s.kind in (_Kind.CLAUSE, _Kind.NOUN, _Kind.PREDICATE) for s in segments)
        verb = _finite_verb(own, may_start=has_subject)
        start = next((i for i, word in enumerate(own) if word.key not in _ADVERBS), 0)
        if verb == start and own[0].key not in _RELATIVES:
            is_past = own[verb].key not in AUXILIARIES and not own[verb].key.endswith("s")
            is_participle = is_past and not any(w.key in ("and", "but") for w in joiner) and any(s.verb >= 0 for s in segments)
            kind = _Kind.ADJUNCT if is_participle else _Kind.PREDICATE
        elif own[start].key in _ADJUNCT_OPENERS or _is_participle(own, start):
            kind = _Kind.ADJUNCT
        else:
            kind = _Kind.CLAUSE if verb > 0 else _Kind.NOUN
        segments.append(_Segment(joiner, own, kind, verb if kind in (_Kind.CLAUSE, _Kind.PREDICATE) else -1))
    return segments


def _is_between_compounds(words: Sequence[Word], i: int) -> bool:
    """Whether a comma stands as in "a 2-bed, 1-bath flat"."""
    is_inside = 1 < i < len(words) - 4 and words[i - 2].key == words[i + 2].key == "-"
    return is_inside and words[i + 4].key not in _JOINERS


def _until_joiner(words: Sequence[Word]) -> Sequence[Word]:
    return words[: next((i for i, word in enumerate(words) if word.key in _JOINERS), len(words))]


def _finite_verb(words: Sequence[Word], may_start: bool) -> int:
    depth = 0
    for i, word in enumerate(words):
        depth += (word.key == "(") - (word.key == ")")
        before, after = words[i - 1] if i else None, words[i + 1] if i + 1 < len(words) else None
        if word.key in _RELATIVES:
            break
        if depth > 0 or (not i and not may_start):
            continue
        if word.key in AUXILIARIES or _is_contraction(word, before):
            return i
        if not (word.may_be("VERB") and after and (word.space or not i)) or after.key == "-":
            continue
        if before and re.sub("['’].*", "", before.key) in PRONOUNS - {"this", "these"}:
            return i
        if before and (before.key in DETERMINERS | PREPOSITIONS or (before.is_number and "year" not in before.field)):
            continue
        takes_object = after.field or after.key in DETERMINERS or after.key in ("about", "around", "just", "up")
        if inflection.is_verb_form(word.key, "VBZ"):
            if not word.may_be("NOUN") or takes_object or (after.key in PREPOSITIONS - {"of"} and not any(w.key in AUXILIARIES for w in words[i:])):
                return i
        elif inflection.is_verb_form(word.key, "VBD") and word.key not in inflection.lemmas(word.key)["VERB"]:
            is_passive = after.key in PREPOSITIONS and (not before or not before.field)
            is_modifier = after.is_content and after.key != "us"
            if not (is_passive or is_modifier or any(w.key in AUXILIARIES for w in words[i:])):
                return i
        elif before and takes_object and inflection.is_plural(before.key or before.text) and not before.is_number:
            return i  # "Rooms cost £90"
    return -1


def _is_contraction(word: Word, before: Word | None) -> bool:
    is_is = word.key in ("'s", "’s") and before is not None and before.key in PRONOUNS
    return is_is or word.key.replace("’", "'").endswith("n't")


def _is_participle(words: Sequence[Word], i: int) -> bool:
    """Whether a participle starts a phrase here, unlike the one in "a heated seat"."""
    word, after = words[i], words[i + 1] if i + 1 < len(words) else None
    if not (word.may_be("VERB") and after and after.space) or (i and not word.space):
        return False
    is_form = inflection.is_participle(word.key) or inflection.is_verb_form(word.key, "VBG")
    is_noun = word.key.endswith("ing") and after.key == "of"
    after_determiner = i > 0 and words[i - 1].key in DETERMINERS
    opens = after.field or after.key in PREPOSITIONS | DETERMINERS or after.key in ("just", "up")
    return bool(is_form and opens and not (is_noun or after_determiner))


class _Parser:
    def __init__(self, name: str, is_first: bool) -> None:
        self._name, self._is_first = name or None, is_first

    def sentence(self, segments: list[_Segment]) -> Node:
        first = next((i for i, s in enumerate(segments) if s.verb >= 0), None)
        if first is None:
            return self._fragment(segments)
        starts = [i for i, s in enumerate(segments) if s.kind is _Kind.CLAUSE and i > first]
        bounds = list(zip([0, *starts], [*starts, len(segments)], strict=True))
        clauses = [self._clause(segments[start:end]) for start, end in bounds]
        last = "".join(w.space + w.text for w in segments[starts[-1]].joiner) if starts else ""
        return _series(clauses, {", and": ", and ", " but": "and", ", but": ", and "}.get(last, last.strip()))

    def _fragment(self, segments: list[_Segment]) -> Node:
        """A sentence with no verb may start with the row's noun, and is otherwise a list."""
        if self._is_first and segments[0].kind is _Kind.NOUN:
            return self._continued(segments[0].words, segments[1:], is_row=True)
        groups: list[list[_Segment]] = []
        for segment in segments:
            is_item = segment.kind is _Kind.NOUN and groups and _list_start(groups[-1][0].words) > 0
            groups += [] if segment.is_conjoined or is_item else [[]]
            groups[-1].append(segment) if groups else groups.append([segment])
        return _series([self._continued(own[0].words, own[1:]) for own in groups], ",")

    def _clause(self, segments: list[_Segment]) -> Node:
        at = next(i for i, segment in enumerate(segments) if segment.verb >= 0)
        main, node = segments[at], Node(Role.PART)
        subject = at if main.kind is _Kind.CLAUSE else next((i for i in range(at) if segments[i].kind is _Kind.NOUN), at - 1)
        if fronted := segments[: max(subject, 0)]:
            is_row = fronted[0].kind is _Kind.NOUN and fronted[0].words[0].key in ("a", "an")
            phrase = self._continued(fronted[0].words, fronted[1:], is_row=is_row)
            node.children.append(Node(Role.OPTIONAL, [phrase, *segments[subject].joiner]))
        words = main.words[: main.verb] if subject == at else segments[subject].words
        is_row = any(w.field == self._name for w in words) or words[0].key in ("this", "these")
        is_row |= self._is_first and words[0].key in ("the", "a", "an") and is_valued(words)
        phrase = self._phrases(words, is_row=is_row, is_subject=True)
        is_named = any(word.field == self._name for word in words) and words[-1].key not in ("'s", "’s")
        node.children.append(Node(Role.SUBJECT, [phrase], space=words[0].space) if is_named else phrase)
        if subject < at == subject + 1:
            node.children += main.joiner
        if aside := segments[subject + 1 : at]:
            is_row = aside[0].words[0].key in ("a", "an")
            phrase = self._continued(aside[0].words, aside[1:], is_row=is_row)
            node.children.append(Node(Role.OPTIONAL, [*aside[0].joiner, phrase, *main.joiner]))
        rest = [main._replace(words=main.words[main.verb :] if subject == at else main.words), *segments[at + 1 :]]
        node.children += self._predicates(rest, is_valued(words) and not is_row)
        return node

    def _predicates(self, segments: list[_Segment], has_valued_subject: bool) -> list[Node]:
        groups: list[list[_Segment]] = []
        for segment in segments:
            is_passive = groups and groups[-1][0].words[0].key in COPULAS and segment.words[0].key.endswith("ed")
            if not groups or (segment.kind is _Kind.PREDICATE and not is_passive):
                groups.append([])
            groups[-1].append(segment._replace(kind=_Kind.ADJUNCT) if is_passive and segment.kind is _Kind.PREDICATE else segment)
        # What follows a comma after the last predicate may outlast that one.
        tail = next((i for i, s in enumerate(groups[-1]) if i and s.kind is _Kind.ADJUNCT and not s.is_conjoined), None)
        after = []
        if tail and len(groups) > 1:
            groups[-1], own = groups[-1][:tail], groups[-1][tail:]
            after = [Node(Role.OPTIONAL, [*own[0].joiner, self._continued(own[0].words, own[1:])])]
        items = [self._continued(own[0].words, own[1:], has_verb=True) for own in groups]
        last = ", and" if len(groups[-1][0].joiner) > 1 else "and"
        return [items[0] if has_valued_subject and len(items) == 1 else _series(items, last, is_needed=True), *after]

    def _continued(
        self, words: list[Word], more: list[_Segment], has_verb: bool = False, is_row: bool = False
    ) -> Node:
        """Parse a phrase with the segments after it: further items of its list, or asides."""
        closing = next((i for i, s in enumerate(more) if s.is_conjoined), None)
        nouns = list(takewhile(lambda segment: segment.kind is _Kind.NOUN, more))
        closing = max((i for i, s in enumerate(nouns) if s.is_conjoined), default=closing)
        is_list = closing is not None and all(s.kind is _Kind.NOUN for s in more[:closing])
        items, more = (more[: closing + 1], more[closing + 1 :]) if closing is not None and is_list else ([], more)
        start = _list_start(words, has_verb, items[-1].kind is _Kind.ADJUNCT, items[-1].words[0].key) if items else 0
        if is_row and items and not start:  # the row's noun is no item; a list may follow it
            return Node(Role.PART, [self._phrases(words, is_row=True), Node(Role.OPTIONAL, [*items[0].joiner, self._continued(items[0].words, [*items[1:], *more])])])
        if items:
            has_article = words[start].key in ("a", "an")
            is_noun = has_article and start > 0 and words[start - 1].key in COPULAS
            own = [self._phrases(words[start:], is_row=is_noun)]
            own += [self._phrases(item.words) for item in items]
            last = ", and" if len(items[-1].joiner) > 1 else "and"
            node = self._phrases(words[:start], has_verb, is_row, _series(own, last, is_needed=True))
        else:
            node = self._phrases(words, has_verb, is_row)
        while more:
            end = next((i for i, s in enumerate(more) if i and s.kind is not _Kind.NOUN and not s.is_conjoined), len(more))
            if more[0].kind is _Kind.NOUN or not any(s.is_conjoined for s in more[1:end]):
                end = 1
            aside = self._continued(more[0].words, more[1:end], has_verb=_is_participle(more[0].words, 0))
            node = Node(Role.PART, [node, Node(Role.OPTIONAL, [*more[0].joiner, aside])])
            more = more[end:]
        return node

    def _phrases(
        self,
        words: list[Word],
        has_verb: bool = False,
        is_row: bool = False,
        ending: Node | None = None,
        is_subject: bool = False,
    ) -> Node:
        """Parse a run of phrases. `ending` is a series that completes the last of them.

        A phrase may go if what stands before it says something alone.
        """
        node = host = Node(Role.PART)
        chunks, is_whole = _chunks(words), False
        if has_verb and not ending and (at := _before_circumstances(chunks)):
            rest = [words[at:][: len(chunks[0]) - at] if at < len(chunks[0]) else [], *chunks[1:]]
            return Node(Role.PART, [*words[:at], _series([self._phrases(c) for c in rest if c], "")])
        for number, chunk in enumerate(chunks):
            start = _lead_length(chunk, has_verb and not number)
            lead, rest = chunk[:start], chunk[start:]
            is_named = any(word.field == self._name for word in rest)
            is_noun = not number and (is_row or (bool(lead) and lead[-1].key in COPULAS | {"'s", "’s"} and bool(rest) and rest[0].key in ("a", "an") and self._is_first))
            # Not "cup" in "a cup of X", nor "centre" in "the centre of X".
            is_noun &= not any(c[0].key == "of" and not any(w.is_number for w in c) for c in chunks[1:2])
            own = Node(Role.PART, [*lead, *self._noun_phrase(rest, is_noun or is_named)])
            has_value = is_valued(chunk)
            if ending and number == len(chunks) - 1:
                own.children.append(ending)
                has_value = True
            is_bound = chunk[0].key in ("of", "per", "out", "to") and not (is_whole and is_row and number == 1)
            is_distance = number and chunk[0].key == "from" and is_unit(chunks[number - 1][-1])
            is_bound |= bool(is_distance)
            if not has_value and number and chunk[0].key != "of":
                own.role = Role.OPTIONAL  # it goes if no column backs it
                (host if is_whole else node).children.append(own)
                if not is_whole and number < len(chunks) - 1:
                    own.role = Role.PART
            elif is_whole and not is_bound:
                own.role = Role.OPTIONAL
                # In "with flowers from May", the flowers are from May.
                (host if chunks[number - 1][0].key == "with" and host is not node else node).children.append(own)
                host = own
            else:
                host.children.append(own)
            is_whole |= has_value or is_noun or (is_subject and is_named)
        if ending and not chunks:
            node.children.append(ending)
        return node

    def _noun_phrase(self, words: list[Word], is_row: bool) -> list[Node | Word]:
        """In a phrase for the row itself, each value before the main noun may go."""
        if (opening := next((i for i, w in enumerate(words) if w.key == "("), None)) is not None:
            closing = next((i for i, w in enumerate(words) if w.key == ")" and i > opening), len(words) - 1)
            inner = _segments(words[opening + 1 : closing])
            items = _series([self._phrases(segment.words) for segment in inner], ",", is_needed=True)
            bracket = Node(Role.OPTIONAL, [words[opening], items, words[closing]])
            before = self._noun_phrase(words[:opening], is_row)
            return [*before, bracket, *self._noun_phrase(words[closing + 1 :], False)]
        if not words:
            return []
        has_article = words[0].key in ("a", "an") and len(words) > 1
        start = 1 if words[0].key in DETERMINERS and len(words) > 1 else 0
        groups = _modifiers(words[start:])
        is_headed = is_row or (groups[-1][-1].field != "" and not groups[-1][-1].is_number)
        children: list[Node | Word] = []
        for group in groups[:-1]:
            is_bare_count = len(group) == 1 and group[0].is_number and not is_row
            is_name = any(word.field == self._name for word in group)
            may_go = is_headed and is_valued(group) and not (is_bare_count or is_name)
            children += [Node(Role.OPTIONAL, list(group))] if may_go else group
            for word in group if not is_valued(group) else ():
                is_quality = word.may_be("ADJ") or word.may_be("ADV")
                word.is_spare = is_row or (is_quality and not groups[-1][0].is_number)
        head = groups[-1]
        is_noun = is_row and not is_valued(head) and (head[-1].may_be("NOUN") or head[-1].text.islower() or head[-1].text.isupper()) and head[-1].is_content and not is_unit(head[-1]) and not any(w.field == self._name for w in words)
        children += [Node(Role.ROW, list(head))] if is_noun else head
        if has_article:
            return [Node(Role.ARTICLE, children, space=words[0].space)]
        return [*words[:start], *children]


def _series(items: Sequence[Node], last: str, is_needed: bool = False) -> Node:
    """One item is a series only if it `is_needed`, to be dropped where it holds no value."""
    if len(items) == 1 and not is_needed:
        return items[0]
    first = next(items[0].words(), None) if items else None
    return Node(Role.SERIES, list(items), last, _space_before(items[0]) if first else "")


def _space_before(node: Node | Word) -> str:
    if isinstance(node, Word) or node.role in (Role.ARTICLE, Role.SERIES):
        return node.space
    return next((_space_before(c) for c in node.children if isinstance(c, Word) or any(c.words())), "")


def _list_start(words: Sequence[Word], has_verb: bool = False, is_adjunct: bool = False, like: str = "") -> int:
    """Return the index of the first item, in a phrase that further items continue."""
    if is_adjunct:
        same = [i for i, w in enumerate(words) if w.key == like or (like not in PREPOSITIONS and _is_participle(words, i))]
        if same or not has_verb:
            return same[0] if same else 0
        return _lead_length(words, True) if words[0].key in COPULAS else 0
    openers = [i + 1 for i, word in enumerate(words[:-1]) if word.key in _LIST_OPENERS]
    relative = next((i for i, word in enumerate(words) if word.key in _RELATIVES), None)
    if openers:
        return openers[-1]
    if relative is not None:
        return min(relative + 1 + _lead_length(words[relative + 1 :], True), len(words) - 1)
    start = _lead_length(words, has_verb)
    while has_verb and start < len(words) - 1 and words[start].key in PREPOSITIONS - {"about", "around"}:
        start += 1
    return min(start, len(words) - 1)


def _chunks(words: Sequence[Word]) -> list[list[Word]]:
    """Split before each preposition, relative pronoun and participle, but keep those together."""
    chunks: list[list[Word]] = [[]]
    depth = 0
    for i, word in enumerate(words):
        opens = word.key in _ADJUNCT_OPENERS | {"out"} or _is_participle(words, i)
        # "a hotel 2 km from the centre"
        is_place = word.is_number and i and words[i - 1].may_be("NOUN") and [w.key for w in words[i + 2 : i + 3]] == ["from"]
        opens |= bool(is_place)
        is_hyphenated = not word.space or (i + 1 < len(words) and words[i + 1].key == "-")
        has_noun = _lead_length(chunks[-1], True) < len(chunks[-1]) or is_valued(chunks[-1])
        if opens and has_noun and not (depth or is_hyphenated or i == len(words) - 1 and not word.key in _LIST_OPENERS):
            chunks.append([])
        depth += (word.key == "(") - (word.key == ")")
        chunks[-1].append(word)
    joined: list[list[Word]] = []
    for chunk in filter(None, chunks):
        if len(joined) > 1 and _leads_on(joined[-2], joined[-1], chunk):
            joined[-1] += chunk
        else:
            joined.append(chunk)
    return joined


def _before_circumstances(chunks: Sequence[Sequence[Word]]) -> int:
    """In "was born in X on Y" either phrase may go. Count the words before them, or return 0."""
    if len(chunks) < 2:
        return 0
    first = chunks[0]
    at = _lead_length(first, True) - 1 if is_valued(first) else len(first)
    is_passive = at > 0 and first[at - 1].is_content and inflection.is_participle(first[at - 1].key)
    phrases = [own for own in (first[at:], *chunks[1:]) if own]
    is_plain = all(
        own[0].key in ("in", "on", "by", "for") and any(w.field and (not w.is_number or own[0].key == "in") for w in own)
        for own in phrases
    )
    has_object = at == len(first) and first[0].key not in COPULAS
    return at if len(phrases) > 1 and is_plain and (is_passive or has_object) else 0


def _leads_on(before: Sequence[Word], chunk: Sequence[Word], after: Sequence[Word]) -> bool:
    """Whether a phrase with no value belongs to the next, as in "at a price | of £9"."""
    is_verbal = chunk[0].key in _RELATIVES or chunk[0].is_content
    is_measure = before[-1].is_number or any(w.is_number for w in before[-3:-1])
    return not is_valued(chunk) and (is_verbal or after[0].key == "of" or not is_measure) and chunk[0].key != "out"


def _lead_length(words: Sequence[Word], has_verb: bool) -> int:
    """Count the verbs, adverbs and prepositions that come before a phrase's noun."""
    for i, word in enumerate(words):
        is_verb = (has_verb and not i and (word.may_be("VERB") or word.key in ("'s", "’s"))) or word.key in AUXILIARIES
        is_verb |= i > 0 and words[i - 1].key in _RELATIVES and word.may_be("VERB")
        is_order = not (i or word.space) and word.may_be("VERB") and len(words) > 1 and words[1].space
        is_verb |= bool(is_order and (words[1].key in PREPOSITIONS | DETERMINERS or (words[1].field and not words[1].is_number and not word.may_be("ADJ"))))
        is_link = word.key in PREPOSITIONS | _ADJUNCT_OPENERS | _ADVERBS | {"out"}
        is_passive = i == len(words) - 1 and i > 0 and word.is_content and inflection.is_participle(word.key)
        if word.flag or not (is_verb or is_link or is_passive or _is_participle(words, i)):
            return i
    return len(words)


def _modifiers(words: Sequence[Word]) -> list[list[Word]]:
    """Group each number with its unit, and words that a hyphen or an apostrophe joins."""
    groups: list[list[Word]] = []
    for i, word in enumerate(words):
        before = groups[-1] if groups else []
        is_measure = bool(before) and before[0].is_number and not word.field and (is_unit(word) or (len(before) == 1 and i < len(words) - 1 and "year" not in before[0].field and word.is_content and not word.may_be("ADJ")))
        is_label = word.is_number and len(before) == 1 and before[0].is_content and before[0].text.istitle() and i < len(words) - 1
        is_same_flag = bool(before) and word.flag is not None and word.flag == before[-1].flag
        if groups and (not word.space or is_measure or is_label or is_same_flag):
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups
