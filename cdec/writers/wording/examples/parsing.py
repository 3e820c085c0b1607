"""Guessing which phrases a sentence can do without, from function words and word classes."""

from collections.abc import Sequence
from itertools import takewhile

from cdec.verify.grammar import COPULAS, DETERMINERS
from cdec.writers.wording.examples.chunks import (
    before_circumstances,
    group_modifiers,
    lead_length,
    list_start,
    opens_with_participle,
    split_chunks,
)
from cdec.writers.wording.examples.segments import Kind, Segment, split_segments
from cdec.writers.wording.examples.tree import Node, Role, is_valued
from cdec.writers.wording.examples.words import Word, is_unit
from cdec.writers.wording.template.values import SERIAL


def parse(words: list[Word], name: str, is_first: bool) -> Node:
    """Parse a sentence, less its full stop. `name` is the field that names a row."""
    return _Parser(name, is_first).sentence(split_segments(words))


def parse_loosely(words: list[Word], conjunction: str) -> Node:
    """Parse a sentence in any language: what follows a comma or its "and" may go."""
    node = part = Node(Role.PART)
    for before, word in zip([None, *words], words, strict=False):
        if word.key in (",", ";", conjunction) and before and before.key != ",":
            node.children.append(part := Node(Role.OPTIONAL))
        part.children.append(word)
    return node


class _Parser:
    def __init__(self, name: str, is_first: bool) -> None:
        self._name, self._is_first = name or None, is_first

    def sentence(self, segments: list[Segment]) -> Node:
        first = next((i for i, s in enumerate(segments) if s.verb >= 0), None)
        if first is None:
            return self._fragment(segments)
        starts = [i for i, s in enumerate(segments) if s.kind is Kind.CLAUSE and i > first]
        bounds = list(zip([0, *starts], [*starts, len(segments)], strict=True))
        clauses = [self._clause(segments[start:end]) for start, end in bounds]
        last = "".join(w.space + w.text for w in segments[starts[-1]].joiner) if starts else ""
        return _series(clauses, {" but": "and", ", but": ", and"}.get(last, last.strip()))

    def _fragment(self, segments: list[Segment]) -> Node:
        """A sentence with no verb may start with the row's noun, and is otherwise a list."""
        if self._is_first and segments[0].kind is Kind.NOUN:
            return self._continued(segments[0].words, segments[1:], is_row=True)
        groups: list[list[Segment]] = []
        for segment in segments:
            is_item = segment.kind is Kind.NOUN and groups and list_start(groups[-1][0].words) > 0
            groups += [] if segment.is_conjoined or is_item else [[]]
            groups[-1].append(segment) if groups else groups.append([segment])
        return _series([self._continued(own[0].words, own[1:]) for own in groups], ",")

    def _clause(self, segments: list[Segment]) -> Node:
        at = next(i for i, segment in enumerate(segments) if segment.verb >= 0)
        main, node = segments[at], Node(Role.PART)
        subject = (
            at
            if main.kind is Kind.CLAUSE
            else next((i for i in range(at) if segments[i].kind is Kind.NOUN), at - 1)
        )
        if fronted := segments[: max(subject, 0)]:
            is_row = fronted[0].kind is Kind.NOUN and fronted[0].words[0].key in ("a", "an")
            phrase = self._continued(fronted[0].words, fronted[1:], is_row=is_row)
            node.children.append(Node(Role.OPTIONAL, [phrase, *segments[subject].joiner]))
        words = main.words[: main.verb] if subject == at else segments[subject].words
        is_row = any(w.field == self._name for w in words) or words[0].key in ("this", "these")
        is_row |= self._is_first and words[0].key in ("the", "a", "an") and is_valued(words)
        phrase = self._phrases(words, is_row=is_row, is_subject=True)
        is_named = any(word.field == self._name for word in words) and words[-1].key not in (
            "'s",
            "’s",
        )
        node.children.append(
            Node(Role.SUBJECT, [phrase], space=words[0].space) if is_named else phrase
        )
        if subject < at == subject + 1:
            node.children += main.joiner
        if aside := segments[subject + 1 : at]:
            is_row = aside[0].words[0].key in ("a", "an")
            phrase = self._continued(aside[0].words, aside[1:], is_row=is_row)
            node.children.append(Node(Role.OPTIONAL, [*aside[0].joiner, phrase, *main.joiner]))
        rest = [
            main._replace(words=main.words[main.verb :] if subject == at else main.words),
            *segments[at + 1 :],
        ]
        node.children += self._predicates(rest, is_valued(words) and not is_row)
        return node

    def _predicates(self, segments: list[Segment], has_valued_subject: bool) -> list[Node]:
        groups: list[list[Segment]] = []
        for segment in segments:
            is_passive = (
                groups
                and groups[-1][0].words[0].key in COPULAS
                and segment.words[0].key.endswith("ed")
            )
            if not groups or (segment.kind is Kind.PREDICATE and not is_passive):
                groups.append([])
            groups[-1].append(
                segment._replace(kind=Kind.ADJUNCT)
                if is_passive and segment.kind is Kind.PREDICATE
                else segment
            )
        # What follows a comma after the last predicate may outlast that one.
        tail = next(
            (
                i
                for i, s in enumerate(groups[-1])
                if i and s.kind is Kind.ADJUNCT and not s.is_conjoined
            ),
            None,
        )
        after = []
        if tail and len(groups) > 1:
            groups[-1], own = groups[-1][:tail], groups[-1][tail:]
            after = [Node(Role.OPTIONAL, [*own[0].joiner, self._continued(own[0].words, own[1:])])]
        items = [self._continued(own[0].words, own[1:], has_verb=True) for own in groups]
        last = SERIAL if len(groups[-1][0].joiner) > 1 else "and"
        return [
            items[0]
            if has_valued_subject and len(items) == 1
            else _series(items, last, is_needed=True),
            *after,
        ]

    def _continued(
        self, words: list[Word], more: list[Segment], has_verb: bool = False, is_row: bool = False
    ) -> Node:
        """Parse a phrase with the segments after it: further items of its list, or asides."""
        closing = next((i for i, s in enumerate(more) if s.is_conjoined), None)
        nouns = list(takewhile(lambda segment: segment.kind is Kind.NOUN, more))
        closing = max((i for i, s in enumerate(nouns) if s.is_conjoined), default=closing)
        is_list = closing is not None and all(s.kind is Kind.NOUN for s in more[:closing])
        items, more = (
            (more[: closing + 1], more[closing + 1 :])
            if closing is not None and is_list
            else ([], more)
        )
        start = (
            list_start(words, has_verb, items[-1].kind is Kind.ADJUNCT, items[-1].words[0].key)
            if items
            else 0
        )
        if is_row and items and not start:  # the row's noun is no item; a list may follow it
            return Node(
                Role.PART,
                [
                    self._phrases(words, is_row=True),
                    Node(
                        Role.OPTIONAL,
                        [*items[0].joiner, self._continued(items[0].words, [*items[1:], *more])],
                    ),
                ],
            )
        if items:
            start = min(start, len(words) - 1)
            has_article = words[start].key in ("a", "an")
            is_noun = has_article and start > 0 and words[start - 1].key in COPULAS
            own = [self._phrases(words[start:], is_row=is_noun)]
            own += [self._phrases(item.words) for item in items]
            last = SERIAL if len(items[-1].joiner) > 1 else "and"
            node = self._phrases(
                words[:start], has_verb, is_row, _series(own, last, is_needed=True)
            )
        else:
            node = self._phrases(words, has_verb, is_row)
        while more:
            end = next(
                (
                    i
                    for i, s in enumerate(more)
                    if i and s.kind is not Kind.NOUN and not s.is_conjoined
                ),
                len(more),
            )
            if more[0].kind is Kind.NOUN or not any(s.is_conjoined for s in more[1:end]):
                end = 1
            aside = self._continued(
                more[0].words, more[1:end], has_verb=opens_with_participle(more[0].words, 0)
            )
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
        chunks, is_whole = split_chunks(words), False
        if has_verb and not ending and (at := before_circumstances(chunks)):
            phrases = [self._phrases(own) for own in (chunks[0][at:], *chunks[1:]) if own]
            return Node(Role.PART, [*words[:at], _series(phrases, "")])
        for number, chunk in enumerate(chunks):
            start = lead_length(chunk, has_verb and not number)
            lead, rest = chunk[:start], chunk[start:]
            is_named = any(word.field == self._name for word in rest)
            is_noun = not number and (
                is_row
                or (
                    bool(lead)
                    and lead[-1].key in COPULAS | {"'s", "’s"}
                    and bool(rest)
                    and rest[0].key in ("a", "an")
                    and self._is_first
                )
            )
            # Not "cup" in "a cup of X", nor "centre" in "the centre of X".
            is_noun &= not any(
                c[0].key == "of" and not any(w.is_number for w in c) for c in chunks[1:2]
            )
            own = Node(Role.PART, [*lead, *self._noun_phrase(rest, is_noun or is_named)])
            has_value = is_valued(chunk)
            if ending and number == len(chunks) - 1:
                own.children.append(ending)
                has_value = True
            is_bound = chunk[0].key in ("of", "per", "out", "to") and not (
                is_whole and is_row and number == 1
            )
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
                (
                    host if chunks[number - 1][0].key == "with" and host is not node else node
                ).children.append(own)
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
            closing = next(
                (i for i, w in enumerate(words) if w.key == ")" and i > opening), len(words) - 1
            )
            inner = split_segments(words[opening + 1 : closing])
            items = _series(
                [self._phrases(segment.words) for segment in inner], ",", is_needed=True
            )
            bracket = Node(Role.OPTIONAL, [words[opening], items, words[closing]])
            before = self._noun_phrase(words[:opening], is_row)
            return [*before, bracket, *self._noun_phrase(words[closing + 1 :], False)]
        if not words:
            return []
        has_article = words[0].key in ("a", "an") and len(words) > 1
        start = 1 if words[0].key in DETERMINERS and len(words) > 1 else 0
        groups = group_modifiers(words[start:])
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
        is_noun = (
            is_row
            and not is_valued(head)
            and (head[-1].may_be("NOUN") or head[-1].text.islower() or head[-1].text.isupper())
            and head[-1].is_content
            and not is_unit(head[-1])
            and not any(w.field == self._name for w in words)
        )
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
    return next(
        (_space_before(c) for c in node.children if isinstance(c, Word) or any(c.words())), ""
    )
