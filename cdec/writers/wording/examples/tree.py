"""A sentence as nested phrases, each with what becomes of it when a value is missing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from cdec.writers.wording.examples.words import Word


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


def is_valued(words: Sequence[Word]) -> bool:
    return any(word.field or word.flag for word in words)
