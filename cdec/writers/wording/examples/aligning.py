"""Finding each value of an example's row in its text, and the format that it has there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cdec.records import Record
from cdec.records.meanings import Column, Meanings
from cdec.verify.values.stemming import stem
from cdec.writers.wording.examples.formats import near_misses, occurrences, spelled_forms
from cdec.writers.wording.examples.words import (
    Example,
    Word,
    around,
    is_unit,
    refers_to,
    split,
    text_of,
)
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Statement
from cdec.writers.wording.template.values import CURRENCIES, Items, Value, number_of

_MARGIN = 0.3  # by which a mention must beat that of an equal cell


class Mention(NamedTuple):
    """A place where a value may stand: `words[start:end]`."""

    start: int
    end: int
    statement: Statement
    formats: tuple[str, ...]
    score: float
    date_order: str = ""
    is_doubtful: bool = False  # an equal cell suits the place as well


def align(
    records: Sequence[Record],
    statements: Sequence[Sequence[Statement]],
    usual: Mapping[str, str],
    lang: str,
) -> tuple[list[Example], Meanings]:
    """Return the examples with their values marked, and the currencies and date orders seen.

    Where two cells are alike, the words beside them decide: a heading's own, those of its `usual`
    sentence, and those beside the same column in the other examples. If none does, neither is kept.
    """
    examples = [Example(record, split(record.references[0])) for record in records]
    found = [
        [
            mention
            for statement in own
            for mention in _mentions(example, statement, usual.get(statement.field, ""), lang)
        ]
        for example, own in zip(examples, statements, strict=True)
    ]
    company = defaultdict[str, Counter[tuple[int, str]]](Counter)
    for number, (example, mentions) in enumerate(zip(examples, found, strict=True)):
        for mention in (m for m in _chosen(mentions) if not m.is_doubtful):
            near = around(example.words, mention.start, mention.end)
            company[mention.statement.field].update((number, stem(w.key)) for w, _ in near)
    columns: dict[str, Column] = {}
    chosen = []
    for number, (example, mentions) in enumerate(zip(examples, found, strict=True)):
        rescored = [_with_company(m, example, company[m.statement.field], number) for m in mentions]
        rescored = [m for m in rescored if not _is_constant(m, number, examples, found)]
        chosen.append(_chosen(rescored))
    for example, mentions in zip(examples, chosen, strict=True):
        for mention in sorted(mentions, key=lambda mention: -mention.start):
            _mark(example, mention, columns)
    return examples, Meanings(columns=columns)


def mark_short_names(example: Example, name: str) -> None:
    """Mark a person's first or last name, where it follows the whole one."""
    parts = dict(example.record.fields).get(name, "").split()
    for word in example.words[min(example.places(name), default=len(example.words)) :]:
        if len(parts) > 1 and not word.field and word.text in (parts[0], parts[-1]):
            word.field, word.formats = name, (f"{{}} | word({1 if word.text == parts[0] else -1})",)


def drop_own_articles(examples: Sequence[Example], name: str) -> None:
    """Take out the "the" of "in the Netherlands", if the column's other values have none."""

    def has_own(words: Sequence[Word], i: int) -> bool:
        is_last = not any(word.is_content or word.field for word in words[i + 1 : i + 2])
        return i > 1 and words[i - 1].key == "the" and is_last

    values = [(e.words, i, w) for e in examples for i, w in enumerate(e.words) if w.field]
    bare = {word.field for words, i, word in values if not i or words[i - 1].key != "the"}
    for words, i, word in reversed(values):
        if word.field in bare - {name} and not word.is_number and has_own(words, i):
            del words[i - 1]


def common_format(words: Sequence[Word], preferred: Sequence[str] = ()) -> str:
    """Return the format that most of a column's mentions allow; of equals, the first."""
    votes = Counter(format for word in words for format in word.formats)
    return max(votes, key=lambda format: (votes[format], any(p in format for p in preferred)))


def _chosen(mentions: Sequence[Mention]) -> list[Mention]:
    """Take the best that do not overlap. A number is said once; a name may come again."""
    chosen: list[Mention] = []
    for mention in sorted(
        mentions, key=lambda m: (-m.score, m.statement.facts[0].position, m.start)
    ):
        is_free = all(mention.end <= other.start or other.end <= mention.start for other in chosen)
        is_new = all(other.statement is not mention.statement for other in chosen)
        is_telling = mention.score > 3 or mention.statement.text.istitle()
        may_recur = is_telling and number_of(mention.statement.value) is None
        if is_free and mention.score > 0 and (is_new or may_recur):
            chosen.append(mention)
    best = {id(mention.statement): mention.score for mention in chosen[::-1]}

    def has_rival(own: Mention) -> bool:
        rivals = (m for m in mentions if m[:2] == own[:2] and m.statement is not own.statement)
        return any(m.score + _MARGIN > max(own.score, best.get(id(m.statement), 0)) for m in rivals)

    return [
        m._replace(is_doubtful=m.statement.text[-1:].isdigit() and has_rival(m)) for m in chosen
    ]


def _is_constant(
    mention: Mention, number: int, examples: Sequence[Example], found: Sequence[Sequence[Mention]]
) -> bool:
    """Whether another example has the same "3-year", though its cell is not 3."""
    own = examples[number].words[mention.start : mention.end + 2]
    for other, mentions in zip(examples, found, strict=True):
        taken = {m.start for m in mentions if m.statement.field == mention.statement.field}
        places = {start for start, _ in occurrences(other.words, text_of(own))}
        if (
            own[0].text[0].isdigit()
            and own[-1].is_content
            and places - {m.start for m in mentions}
            and not taken
        ):
            return True
    return False


def _with_company(
    mention: Mention, example: Example, seen: Counter[tuple[int, str]], number: int
) -> Mention:
    others = {word for own, word in seen if own != number}
    near = around(example.words, mention.start, mention.end)
    bonus = sum(1 / (1 + distance) for word, distance in near if stem(word.key) in others)
    return mention._replace(score=mention.score + min(bonus, 1.5))


def _mark(example: Example, mention: Mention, columns: dict[str, Column]) -> None:
    start, statement, value = mention.start, mention.statement, mention.statement.value
    is_number = number_of(value) is not None and statement.shape is not Shape.DATE
    if mention.date_order:
        columns[statement.field] = Column(format=mention.date_order)
    before = example.words[start - 1] if start and not example.words[start].space else None
    formats = mention.formats
    value = value[0] if isinstance(value, Items) else value
    if before and before.text in CURRENCIES and isinstance(value, Value) and value.reading.is_bare:
        currency = value.style.column.currency or CURRENCIES[before.text]
        if str(value.explained(currency=currency).text).startswith(before.text):
            columns[statement.field], start = Column(currency=currency), start - 1
            formats = tuple(
                f.replace("number(", "currency(decimals=").replace(" | number", "") for f in formats
            )
    if start and example.words[start - 1].key in ("about", "around", "roughly", "some"):
        formats = tuple(format.replace("compact", "compact(3)") for format in formats)
    example.merge(
        start,
        mention.end,
        field=statement.field,
        formats=tuple(dict.fromkeys(formats)),
        is_number=is_number,
        is_unbacked=mention.is_doubtful,
    )


def _mentions(example: Example, statement: Statement, usual: str, lang: str) -> Iterator[Mention]:
    places = defaultdict[tuple[int, int, str], dict[str, float]](dict)
    for format, score, order, text in spelled_forms(example.record, statement, lang):
        for start, end in occurrences(example.words, text):
            places[start, end, order].setdefault(format, score)
    if not places:
        for start, end, format, score in near_misses(example.words, statement):
            places[start, end, ""][format] = score
    for (start, end, order), formats in places.items():
        near = around(example.words, start, end)
        cues = (
            2.5 / (1 + d)
            for w, d in near
            if refers_to(w.key, statement.header) or w.key in usual.split()
        )
        cue = max(cues, default=0)
        after = [word for word in example.words[end : end + 2] if word.key != "-"][:1]
        if (
            not cue
            and re.search(r"\{value\} \w+s\b", usual)
            and statement.shape is Shape.NUMBER
            and any(map(is_unit, after))
        ):
            continue  # a count of bulbs is not the 3 of "3-year"
        length = len(text_of(example.words[start:end]))
        if length == 1 and not cue and all(re.search(r"\(\d\)", format) for format in formats):
            continue  # too many numbers round to one digit
        score = max(formats.values()) + cue + min(length, 40) / 4 * (end - start > 1 or length > 3)
        is_bound = start > 1 and text_of(example.words[start - 2 : start]) == "out of" and not cue
        yield Mention(start, end, statement, tuple(formats), score - 3 * is_bound, order)
