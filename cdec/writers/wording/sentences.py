"""Filling patterns and joining them into sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum, auto
from itertools import groupby
from typing import NamedTuple

from cdec.verify.grammar import PREPOSITIONS, article_before
from cdec.writers.wording.file import NAME, Wording
from cdec.writers.wording.patterns import VALUE, is_plural, singular
from cdec.writers.wording.statements import Statement, Topic
from cdec.writers.wording.values import Phrase, Shape, copied, joined, listed, literal

_SLOT = re.compile(r"(\{value\}|\{name\})")
_ARTICLE = re.compile(r"\ban?(?= \{value)")
_POSSESSIVE = re.compile(r"Its (.+?) ((?:is|are|was|were|includes?|reads) .*)")
_PRONOUNS = {"it": ("it", "its"), "they": ("", "their")}
_GENDERED = {"male": ("he", "his"), "female": ("she", "her")}
_LONG_SENTENCE = 110  # characters, after which no further clause is joined on


class Form(IntEnum):
    """How a pattern starts. A text has its clauses in this order."""

    KIND = auto()  # It is a {value}.
    VERB = auto()  # It was built in {value}.
    HAS = auto()  # It has {value} doors.
    OWN = auto()  # Its colour is {value}.
    OTHER = auto()  # any other sentence, which stays as it is


class Clause(NamedTuple):
    form: Form
    pattern: str  # without its full stop
    statement: Statement


def describe(topic: Topic, wording: Wording) -> list[Phrase]:
    """Write the sentences that make all of a topic's statements."""
    clauses = [_clause(statement, topic, wording) for statement in topic.statements]
    clauses.sort(key=_place)
    if topic.name:
        name = _filled(wording.subject, copied(topic.name))
    else:
        name = literal("this" if clauses and clauses[0].form is Form.KIND else "this entry")
    they, their = _PRONOUNS.get(wording.pronoun, ("", ""))
    if wording.pronoun != "it":
        values = (statement.value.text.lower() for statement in topic.statements)
        they, their = next((_GENDERED[v] for v in values if v in _GENDERED), (they, their))
    sentences: list[Phrase] = []
    for run in _runs(clauses):
        first = not sentences
        if run[0].form is Form.OTHER:
            sentence = _filled(run[0].pattern, name, run[0].statement)
        elif run[0].form is not Form.OWN:
            subject = name if first or not they else literal(they)
            sentence = subject | literal(" ") | _predicates(run, name)
        elif first and topic.is_setting:
            sentence = (
                literal("for ") | name | literal(", ") | _possessives(run, name, "the", False)
            )
        else:
            named = first or not (their or topic.is_setting)
            sentence = _possessives(run, name, their or "the", named)
        ended = sentence.text.endswith((".", ".”", "!”", "?”"))
        sentences.append(sentence if ended else sentence | literal("."))
    return sentences


def capitalised(sentence: Phrase) -> Phrase:
    """Capitalise the first word, unless it has a capital of its own, as "iPod" has."""
    first, *rest = sentence.tokens
    if not first.token.islower():
        return sentence
    word = first.token[0].upper() + first.token[1:]
    text = word + sentence.text[len(first.token) :]
    return Phrase(text, (replace(first, token=word), *rest), sentence.owners)


def _place(clause: Clause) -> tuple[Form, bool, bool]:
    """Put counts first and denials last: "no lid and a price of 9 and 4 doors" is unclear."""
    is_count = clause.pattern.startswith(f"It has {VALUE}")
    return clause.form, not is_count, clause.statement.shape is Shape.NO


def _clause(statement: Statement, topic: Topic, wording: Wording) -> Clause:
    pattern = wording.pattern(statement).removesuffix(".")
    if pattern.startswith("It has ") and topic.is_setting and VALUE in pattern:
        verb = "are" if is_plural(statement.heading) else "is"
        pattern = f"Its {statement.heading} {verb} {VALUE}"  # a year or a rank has nothing
    if pattern in (f"It is a {VALUE}", f"It is an {VALUE}"):
        form = Form.KIND
    elif pattern.startswith("It "):
        form = Form.HAS if pattern.startswith("It has ") else Form.VERB
    else:
        form = Form.OWN if _POSSESSIVE.fullmatch(pattern) else Form.OTHER
    return Clause(form, pattern, statement)


def _runs(clauses: Sequence[Clause]) -> Iterator[list[Clause]]:
    """Yield the clauses of each sentence."""
    for form, group in groupby(clauses, lambda clause: max(clause.form, Form.VERB)):
        own = list(group)
        most = {Form.OTHER: 1, Form.HAS: 4}.get(form, 3)
        size = -(-len(own) // -(-len(own) // most))  # four clauses are two and two
        run: list[Clause] = []
        for clause in own:
            run.append(clause)
            length = sum(len(c.pattern) + len(c.statement.value.text) - len(VALUE) for c in run)
            is_open = clause.statement.shape in (Shape.LIST, Shape.PROSE)  # "and" would run on
            if len(run) == size or length > _LONG_SENTENCE or is_open:
                yield run
                run = []
        if run:
            yield run


def _predicates(run: Sequence[Clause], name: Phrase) -> Phrase:
    """Join verb phrases, and say a verb that all share only once."""
    patterns = [clause.pattern.removeprefix("It ") for clause in run]
    verbs = {pattern.split()[0] for pattern in patterns}
    negative = any(pattern.split()[1:2] == ["not"] for pattern in patterns)
    if (verbs in ({"has"}, {"was"}) and not negative) or run[-1].form is Form.KIND:
        patterns[1:] = [pattern.partition(" ")[2] for pattern in patterns[1:]]
    return _joined([_filled(p, name, c.statement) for p, c in zip(patterns, run, strict=True)])


def _possessives(run: Sequence[Clause], name: Phrase, their: str, named: bool) -> Phrase:
    patterns = [f"{their} {clause.pattern.removeprefix('Its ')}" for clause in run]
    if named and (match := _POSSESSIVE.fullmatch(run[0].pattern)):
        noun, rest = match.groups()
        words = noun.split()
        takes_of = len(words) <= 2 and PREPOSITIONS.isdisjoint(words) and not noun.endswith("ed")
        patterns[0] = f"the {noun} of {NAME} {rest}" if takes_of else f"{NAME}'s {noun} {rest}"
    clauses = [_filled(p, name, c.statement) for p, c in zip(patterns, run, strict=True)]
    return _joined(clauses, ", and ")


def _joined(clauses: Sequence[Phrase], last: str = " and ") -> Phrase:
    if any(", " in clause.text for clause in clauses[:-1]):
        return (
            listed(clauses, "; ", "; and ") if len(clauses) > 2 else listed(clauses, last=", and ")
        )
    return listed(clauses, last=last)


def _filled(pattern: str, name: Phrase, statement: Statement | None = None) -> Phrase:
    """Put the name and the value into a pattern, and make the words beside the value agree."""
    slots = {NAME: name}
    if statement:
        slots[VALUE] = value = statement.value
        if article := _ARTICLE.search(pattern):
            fitted = article_before(value.text, article[0])
            pattern = pattern[: article.start()] + fitted + pattern[article.end() :]
        if value.text == "1":
            pattern = re.sub(r"(?<=\{value\} )[a-z]{4,}\b", _one, pattern)
    result = joined([slots.get(part) or literal(part) for part in _SLOT.split(pattern)])
    return result.owned_by(statement.facts[0] if statement else None)


def _one(noun: re.Match[str]) -> str:
    return singular(noun[0]) if is_plural(noun[0]) else noun[0]
