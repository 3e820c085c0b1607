"""A sentence as nested phrases, each with what becomes of it when a value is missing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from cdec.writers.wording.examples.words import Claim, Word


class Role(Enum):
    PART = auto()  # what holds it cannot do without it
    OPTIONAL = auto()
    SERIES = auto()  # any of its children may go
    ARTICLE = auto()  # its first word is an "a" that must suit the next
    SUBJECT = auto()  # it names the row, and another word can stand in for it


@dataclass
class Node:
    role: Role
    children: list["Node | Word"] = field(default_factory=list)
    last: str = "and"  # before the last item of a series

    def words(self) -> list[Word]:
        return [
            word
            for child in self.children
            for word in (child.words() if isinstance(child, Node) else [child])
        ]

    def claims(self) -> set[Claim]:
        return {word.claim for word in self.words() if word.claim}

    def descendants(self) -> Iterator["Node"]:
        for child in (child for child in self.children if isinstance(child, Node)):
            yield child
            yield from child.descendants()

    def changed(self, change: Callable[[Word], Word]) -> "Node":
        children = (c.changed(change) if isinstance(c, Node) else change(c) for c in self.children)
        return replace(self, children=list(children))

    def without(self, must_go: Callable[[Word], bool]) -> "Node | None":
        """Take out the least phrase around each such word. Return None if that is the whole."""
        kept: list[Node | Word] = []
        for child in self.children:
            if isinstance(child, Word):
                if must_go(child) and not child.is_spare:
                    return None
                kept += [] if must_go(child) else [child]
            elif own := child.without(must_go):
                kept.append(own)
            elif child.role is not Role.OPTIONAL and self.role is not Role.SERIES:
                return None
        return replace(self, children=kept) if kept or self.role is not Role.SERIES else None


def is_valued(words: Sequence[Word]) -> bool:
    return any(word.claim for word in words)
