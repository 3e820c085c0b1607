"""Finding which clauses, asides and items a sentence can do without.

A parse only says what may be left out. It keeps every word in its place, and a part that it cannot
make out is one that must stay.
"""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from cdec.text import inflection
from cdec.verify.grammar import word_set
from cdec.writers.wording.examples.phrases import lead_length, parse_phrases
from cdec.writers.wording.examples.tagging import main_verbs, tag
from cdec.writers.wording.examples.tree import Node, Role, is_valued
from cdec.writers.wording.examples.words import POSSESSIVES, Tag, Word, depths, text_of
from cdec.writers.wording.template.values import SERIAL

_LIST_OPENERS = ("with", "including", "featuring", "plus")
BACK_REFERENCES = word_set("them another also too so remaining former latter")


class _Kind(Enum):
    CLAUSE = auto()  # it has a subject and a verb
    PREDICATE = auto()
    ADJUNCT = auto()  # "in Peru", "priced at £9", "which …"
    NOUN = auto()


class _Segment(NamedTuple):
    """The words between two commas or conjunctions."""

    joiner: Sequence[Word]
    words: Sequence[Word]

    @property
    def verb(self) -> int | None:
        """The index of its main verb."""
        return next(iter(main_verbs(self.words)), None)

    @property
    def kind(self) -> _Kind:
        start = next((i for i, word in enumerate(self.words) if word.tag is not Tag.ADVERB), 0)
        if self.verb is not None:
            return _Kind.PREDICATE if self.verb == start else _Kind.CLAUSE
        is_led = self.words[start].tag in (Tag.PREPOSITION, Tag.PARTICIPLE, Tag.RELATIVE)
        return _Kind.ADJUNCT if is_led or self.words[0].key == "or" else _Kind.NOUN

    @property
    def is_conjoined(self) -> bool:
        return any(word.tag is Tag.CONJUNCTION for word in self.joiner)


class _Item(NamedTuple):
    joiner: Sequence[Word]
    node: Node


def parse(words: Sequence[Word], is_first: bool) -> Node:
    """Parse an English sentence, less its full stop. One that `is_first` says what the row is."""
    tag(words)
    segments = _segments(words)
    if not segments or any(word.key == "respectively" for word in words):
        return Node(Role.PART, list(words))
    verbs = [i for i, segment in enumerate(segments) if segment.verb is not None]
    starts = [
        i
        for i, segment in enumerate(segments)
        if (segment.kind is _Kind.CLAUSE and i > verbs[0]) or text_of(segment.joiner) == ";"
    ]
    clauses = [
        _Item(own[0].joiner, _clause(own, is_first and own[0] is segments[0]))
        for own in _split(segments, starts)
    ]
    return _joined(clauses, needs_first=is_first)


def parse_loosely(words: Sequence[Word], conjunction: str) -> Node:
    """Parse a sentence in any language: what follows a comma or its "and" may go."""
    node = part = Node(Role.PART)
    for before, word in zip([None, *words], words, strict=False):
        if word.key in (",", ";", conjunction) and before and before.key != ",":
            node.children.append(part := Node(Role.OPTIONAL))
        part.children.append(word)
    return node


def _segments(words: Sequence[Word]) -> list[_Segment]:
    """Return nothing for words that start or end with a joiner."""
    parts: list[tuple[list[Word], list[Word]]] = [([], [])]
    for i, (word, depth) in enumerate(zip(words, depths(words), strict=True)):
        if not depth and _joins(word, parts[-1][1], words[i + 1 :]):
            parts += [([], [])] if parts[-1][1] else []
            parts[-1][0].append(word)
        else:
            parts[-1][1].append(word)
    return [_Segment(*part) for part in parts] if parts[-1][1] and not parts[0][0] else []


def _joins(word: Word, before: Sequence[Word], after: Sequence[Word]) -> bool:
    """Whether a comma or an "and" parts two segments, unlike that of a date or of a pair."""
    if word.tag is not Tag.CONJUNCTION and not (word.tag is Tag.MARK and word.key in ",;—–"):
        return False
    if not before or not after:
        return True
    rest = list(takewhile(lambda w: w.tag not in (Tag.CONJUNCTION, Tag.MARK), after))
    if word.key == ",":
        is_date = before[-1].is_number and after[0].is_number and len(after[0].text) == 4
        article = max((i for i, w in enumerate(before) if w.tag is not Tag.NOMINAL), default=0)
        is_modifier = before[article].key in ("a", "an", "this") and len(before) - article < 5
        is_modifier |= (
            any(w.key == "-" for w in before[-2:-1])
            and before[-1].is_content
            and any(w.key == "-" for w in rest[1:2])
        )
        return not (is_date or (is_modifier and _is_compound(rest)))
    is_open = sum(w.key in ("between", "both") for w in before) > sum(
        w.key == "and" for w in before
    )
    is_bare = len(rest) == 2 and all(w.tag is Tag.NOMINAL for w in rest) and before[-1].is_content
    is_pair = (len(rest) == 1 or is_bare) and not is_valued(rest)  # "room and board"
    is_shared = before[-1].tag in (Tag.VERB, Tag.PARTICIPLE)  # "made and sold by"
    return not (is_open or is_pair or is_shared)


def _is_compound(words: Sequence[Word]) -> bool:
    """Whether words start as "10-inch foam mattress" does, and unlike "10 cm tall"."""
    nouns = list(takewhile(lambda word: word.tag is Tag.NOMINAL, words))
    is_count = bool(nouns) and nouns[0].is_number and [w.key for w in nouns[1:2]] != ["-"]
    return len(nouns) > 1 and not is_count and not nouns[-1].is_number


def _split(segments: Sequence[_Segment], starts: Sequence[int]) -> list[Sequence[_Segment]]:
    return [segments[a:b] for a, b in zip([0, *starts], [*starts, len(segments)], strict=True)]


def _joined(items: Sequence[_Item], needs_first: bool = False) -> Node:
    """Make a series. Each conjunction closes one, which is then the first item of the next."""
    node, run = items[0].node, list[_Item]()
    for item in items[1:]:
        run.append(item)
        last = "".join(word.space + word.text for word in item.joiner).strip()
        if last == "," and item is not items[-1]:
            continue
        later: list[Node | Word] = [own.node for own in run]
        last = SERIAL if last == ", and" and run[1:] else last
        needs_first |= any(
            word.key in BACK_REFERENCES or word.is_unclear
            for own in run
            for word in own.node.words()
        )
        if needs_first or (run[1:] and "but" in last):
            rest = Node(Role.SERIES, later, last) if run[1:] else later[0]
            if run[1:] and last not in ("and", SERIAL):
                rest = _joined(run)
            node = Node(Role.PART, [node, Node(Role.OPTIONAL, [*run[0].joiner, rest])])
        else:
            node = Node(Role.SERIES, [node, *later], last)
        run = []
    return node


def _clause(segments: Sequence[_Segment], is_first: bool) -> Node:
    """Parse "In 1990, X, a lamp, won A and lost B"; or words with no verb."""
    at = next((i for i, segment in enumerate(segments) if segment.verb is not None), None)
    if at is None:
        return _continued(segments, is_row=True) if is_first else _fragment(segments)
    main, verb = segments[at], segments[at].verb or 0
    verb -= len(list(takewhile(lambda word: word.tag is Tag.ADVERB, main.words[:verb][::-1])))
    start = at
    if not verb or main.is_conjoined:
        start = next((i for i in range(at) if segments[i].kind is _Kind.NOUN), 0)
    node = Node(Role.PART)
    if start:
        is_row = is_first and segments[0].words[0].key in ("a", "an")
        fronted = _continued(segments[:start], is_row)
        first = segments[0].words[0]
        may_go = first.tag is not Tag.DETERMINER or first.key in ("a", "an")  # else it is a subject
        role = Role.OPTIONAL if may_go else Role.PART
        node.children.append(Node(role, [fronted, *segments[start].joiner]))
    if start == at:
        node.children += _subject(main.words[:verb], is_first)
    elif verb:  # "A and B won"
        both = [word for own in segments[start:at] for word in (*own.joiner, *own.words)]
        node.children += [*both[len(segments[start].joiner) :], *main.joiner, *main.words[:verb]]
    else:
        node.children += _subject(segments[start].words, is_first)
        asides = segments[start + 1 : at]
        if asides and not asides[0].is_conjoined:
            aside = _continued(asides, is_row=is_first and asides[0].words[0].key in ("a", "an"))
            node.children.append(Node(Role.OPTIONAL, [*asides[0].joiner, aside, *main.joiner]))
        else:
            node.children += [
                *(w for own in asides for w in (*own.joiner, *own.words)),
                *main.joiner,
            ]
    subject = main.words[:verb] if start == at else segments[start].words
    is_told = is_valued([word for word in subject if not word.is_name])  # as "46%" is, by its verb
    is_told &= not any(word.is_name or word.is_row for word in subject)
    predicates = [main._replace(words=main.words[verb:]), *segments[at + 1 :]]
    return Node(Role.PART, [*node.children, _predicates(predicates, is_told)])


def _subject(words: Sequence[Word], is_first: bool) -> list[Node]:
    """Parse a subject, and any phrase that stands before it with no comma."""
    if not words:
        return []
    if words[0].tag is Tag.PREPOSITION:
        starts = (
            i
            for i, word in enumerate(words)
            if i
            and words[i - 1].field
            and (word.is_name or word.tag in (Tag.DETERMINER, Tag.PRONOUN))
        )
        if at := next(starts, 0):
            fronted = Node(Role.OPTIONAL, [parse_phrases(words[:at])])
            return [fronted, *_subject(words[at:], is_first)]
    is_named = any(word.is_name for word in words) and POSSESSIVES.isdisjoint(w.key for w in words)
    is_measure = any(word.key == "of" for word in words[:4])  # "a time of 2:10 won"
    is_row = words[0].key == "this" or (is_first and words[0].tag is Tag.DETERMINER)
    node = parse_phrases(
        words, is_row and (words[0].key == "this" or (is_valued(words) and not is_measure))
    )
    is_plain = all(word.tag in (Tag.NOMINAL, Tag.DETERMINER, Tag.MARK) for word in words)
    return [Node(Role.SUBJECT, [node]) if is_named and is_plain else node]


def _predicates(segments: Sequence[_Segment], needs_first: bool) -> Node:
    starts, is_subordinate = [], False
    for i, segment in enumerate(segments):
        is_outside = not is_subordinate or text_of(segment.joiner).startswith(", ")
        if i and segment.kind is _Kind.PREDICATE and is_outside:
            starts.append(i)
            is_subordinate = False
        is_subordinate |= any(word.tag is Tag.RELATIVE for word in segment.words)
    items = [_Item(own[0].joiner, _continued(own)) for own in _split(segments, starts)]
    is_closed = not starts or segments[starts[-1]].is_conjoined
    return _joined(items, needs_first or not is_closed)


def _fragment(segments: Sequence[_Segment]) -> Node:
    """Words with no verb are a list, unless they hold one."""
    if any(segment.is_conjoined for segment in segments):
        return _continued(segments)
    starts = [i for i, own in enumerate(segments) if i and own.words[0].tag is not Tag.RELATIVE]
    return _joined([_Item(own[0].joiner, _continued(own)) for own in _split(segments, starts)])


def _continued(segments: Sequence[_Segment], is_row: bool = False) -> Node:
    """Parse a phrase with the segments after it: further items of its list, and then asides."""
    words, more = segments[0].words, segments[1:]
    items = more[: _list_length(more)]
    nodes = [_Item(item.joiner, parse_phrases(item.words)) for item in items]
    start = _first_item(words, items[0].words) if items else None
    if start is None or (is_row and not start):
        node = _joined([_Item((), parse_phrases(words, is_row)), *nodes], needs_first=True)
    else:
        series = _joined([_Item((), parse_phrases(words[start:])), *nodes])
        node = parse_phrases(words[:start], is_row, series)
    more = more[len(items) :]
    while more:
        end = 1 + _list_length(more[1:]) * (more[0].kind is _Kind.ADJUNCT)
        while more[end:] and text_of(more[end].joiner) == "and":  # it goes on with this aside
            end += 1
        is_apposed = is_row and more[0].words[0].key in ("a", "an")
        aside = Node(Role.OPTIONAL, [*more[0].joiner, _continued(more[:end], is_apposed)])
        node, more = Node(Role.PART, [node, aside]), more[end:]
    return node


def _list_length(segments: Sequence[_Segment]) -> int:
    """Count the segments that go on with a list: some nouns, and then one after "and"."""
    nouns = len(list(takewhile(lambda s: s.kind is _Kind.NOUN and not s.is_conjoined, segments)))
    closing = segments[nouns : nouns + 1]
    is_closed = closing and closing[0].is_conjoined and (not nouns or closing[0].kind is _Kind.NOUN)
    is_apart = closing and not nouns and closing[0].joiner[0].key == ","
    return nouns + 1 if is_closed and not is_apart else 0


def _first_item(words: Sequence[Word], second: Sequence[Word]) -> int | None:
    """Find where a list starts in a phrase, from how its second item does. None is for doubt."""
    like = next((word for word in second if word.tag is not Tag.ADVERB), second[0])
    places = range(len(words))
    if like.tag in (Tag.PREPOSITION, Tag.PARTICIPLE):
        alike = [i for i in places if words[i].tag is like.tag and words[i].key != "of"]
        is_helped = like.tag is Tag.PARTICIPLE and alike and words[alike[-1] - 1].tag is Tag.VERB
        return alike[-1] if alike and not is_helped else None
    if like.tag is Tag.VERB or (like.tag is Tag.DETERMINER and like.key not in ("a", "an", "no")):
        return None  # as in "his height is 9 and his weight 7"
    after_verbs = [
        i + lead_length(words[i:])
        for i in places
        if words[i].tag in (Tag.VERB, Tag.PARTICIPLE) or words[i].key in _LIST_OPENERS
    ]
    start = max((i for i in after_verbs if is_valued(words[i:])), default=lead_length(words))
    if start == len(words) or any(word.key == ":" for word in words[start:]):
        return None
    for at in range(max(start, 2), len(words)) if like.is_number else ():
        if (
            words[at].is_number
            and words[at - 1].key == "of"
            and inflection.is_plural(words[at - 2].key)
        ):
            return at  # "scores of 64 in X and 31 in Y"
    # A noun before the first value may belong to each item, as in "a bill 43 mm long and 14 deep".
    is_like = words[start].is_number or not like.is_number or len(second) != 3
    return start if is_like and not (words[start].key == "no" and like.is_content) else None
