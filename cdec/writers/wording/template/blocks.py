"""The tags that cdec adds to Jinja. Each leaves out what an empty cell would spoil."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zlib import crc32

from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from markupsafe import Markup, escape

from cdec.writers.wording.template import marks
from cdec.writers.wording.template.values import series


@dataclass
class Progress:
    """The state of the row that is being rendered."""

    key: object  # what `choose` goes by
    has_started: bool = False  # a `sentence` has printed
    said: set[str] = field(default_factory=set)  # the positions of the values in such sentences


progress: ContextVar[Progress] = ContextVar("progress")


class Mention(NamedTuple):
    """Prints as a name in the first `sentence`, and as its pronoun in later ones."""

    name: str
    pronoun: str

    def now(self) -> str:
        return self.pronoun if progress.get().has_started else self.name


class Blocks(Extension):
    """Parses `{% optional %}…{% or %}…{% endoptional %}` and its like into filter blocks."""

    tags = {"optional", "sentence", "choose", "series"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        tag = next(parser.stream)
        arguments = [] if parser.stream.current.type == "block_end" else [parser.parse_expression()]
        body: list[nodes.Node] = []
        while True:
            body += parser.parse_statements((f"name:end{tag.value}", "name:or"))
            if next(parser.stream).value != "or":
                break
            body.append(nodes.Output([nodes.TemplateData(marks.OR)]))
        finish = nodes.Filter(None, f"_{tag.value}", arguments, [], None, None)
        return nodes.FilterBlock(body, finish).set_lineno(tag.lineno)


def optional(body: str) -> str:
    """Return the first alternative that has words, and no empty cell; or nothing."""
    return _like(body, next(filter(str.strip, _whole(body.split(marks.OR))), ""))


def sentence(body: str, capital: bool = True) -> str:
    """Like `optional`, and start with a capital."""
    if text := str(optional(body)).strip():
        state = progress.get()
        state.has_started = True
        state.said.update(at for at, _ in marks.VALUE.findall(text))
    return _like(body, text and marks.CAPITAL * bool(capital) + text)


def is_said(value: Any) -> bool:
    """Whether an earlier `sentence` has printed a value."""
    first = marks.VALUE.search(str(value))
    return first is not None and not progress.get().said.isdisjoint((first[1], f"={first[1]}"))


def chosen(body: str) -> str:
    """Return one of the alternatives in which no cell is empty."""
    alternatives = body.split(marks.OR)
    return _like(body, choose(*_whole(alternatives) or alternatives[:1]))


def choose(*alternatives: Any) -> Any:
    """Return one of them; always the same one for the same row."""
    key = ascii((progress.get().key, len(marks.unmarked(alternatives[0]))))
    return alternatives[(crc32(key.encode()) >> 8) % len(alternatives)]


def in_series(body: str, last: str = "and", *, lang: str) -> str:
    """Join the lines in which no cell is empty. With no such line, the series is a hole itself."""
    lines = [line.strip() for line in str(body).replace(marks.PARAGRAPH, "").split("\n")]
    items = _whole([line for line in lines if line])
    hole = marks.HOLES.search(body)
    missing = hole[0] if hole else f"{marks.HOLE}every item of a series{marks.HOLE}"
    return _like(
        body,
        series(items, lang, str(escape(last[:]) if isinstance(body, Markup) else last[:]))
        or missing,
    )


def _whole(texts: Sequence[str]) -> list[str]:
    return [text for text in texts if marks.HOLE not in text]


def _like(body: str, text: str) -> str:
    return Markup(text) if isinstance(body, Markup) else text
