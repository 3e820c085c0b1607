"""Finding each value of an example's row in its text, and the format that it has there."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from cdec.records import Record
from cdec.records.meanings import UNEXPLAINED, Column
from cdec.verify.grammar import PREPOSITIONS
from cdec.verify.values.stemming import stem
from cdec.writers.wording.examples.formats import near_misses, occurrences, spellings
from cdec.writers.wording.examples.words import (
    POSSESSIVES,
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
from cdec.writers.wording.template.filters import with_article
from cdec.writers.wording.template.values import CURRENCIES, Items, Value, number_of

_MARGIN = 0.3  # by which a mention must beat that of an equal cell


class Mention(NamedTuple):
    """A place where a value may stand: `words[start:end]`."""

    start: int
    end: int
    statement: Statement
    formats: tuple[str, ...]
    score: float
    column: Column = UNEXPLAINED  # what the column must mean, to be written so
    is_reworded: bool = False  # no format prints the value so
    is_doubtful: bool = False  # an equal cell suits the place as well


def align(
    records: Sequence[Record],
    statements: Sequence[Sequence[Statement]],
    usual: Mapping[str, str],
    cells: Mapping[str, Counter[str]],
    lang: str,
) -> tuple[list[Example], dict[str, Column]]:
    """Return the examples with their values marked, and the currencies and date orders seen.

    Where two cells are alike, the words beside them decide: a heading's own, those of its `usual`
    sentence, and those beside the same column in the other examples. If none does, neither is kept.
    """
    examples = [Example(record, split(_without_id(record))) for record in records]
    found = [
        [
            mention
            for statement in own
            for mention in _mentions(
                example, statement, usual.get(statement.field, ""), cells[statement.field], lang
            )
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
        chosen.append(_chosen([m for m in rescored if not _is_heading(m, rescored)]))
    for example, mentions in zip(examples, chosen, strict=True):
        for mention in sorted(mentions, key=lambda mention: -mention.start):
            _mark(example, mention, columns)
    return examples, columns


def _without_id(record: Record) -> str:
    """An id is no field, and so cannot be printed: "Order 17" becomes "This order"."""
    text = record.references[0]
    if not isinstance(record.id, str) or any(value == record.id for _, value in record.fields):
        return text
    labelled = rf"^([A-Z][a-z]+) (?:#|No\. )?{re.escape(record.id)}(?=,? )"
    return re.sub(labelled, lambda found: f"This {found[1].lower()}", text)


def mark_names(example: Example, name: str) -> None:
    """Mark the values that name the row, and a first or last name that follows the whole one."""
    places = example.places(name) if name else []
    parts = example.words[places[0]].text.split() if places else []
    cell = dict(example.record.fields).get(name, "").split()
    for word in example.words[min(places, default=len(example.words)) :]:
        if len(parts) > 1 and not word.field and word.text in (parts[0], parts[-1]):
            is_first = cell[0].rstrip(",") == word.text
            word.field, word.formats = name, (f"{{}} | word({1 if is_first else -1})",)
        word.is_name = word.field == name


def drop_own_articles(examples: Sequence[Example]) -> None:
    """Take out the "the" of "in the Netherlands", which the column's other values would lack."""
    values = [(e.words, i, w) for e in examples for i, w in enumerate(e.words) if w.field]
    bare = {w.field for words, i, w in values if not i or words[i - 1].key in {*PREPOSITIONS, ","}}
    for words, i, word in reversed(values):
        after = words[i + 1 : i + 2]
        is_last = not any(w.field or w.key in POSSESSIVES or _may_be_noun(w) for w in after)
        is_own = with_article(word.text) != word.text or word.field in bare
        if i and words[i - 1].key == "the" and is_last and is_own and not word.is_number:
            word.space = words.pop(i - 1).space


def _may_be_noun(word: Word) -> bool:
    is_verb = word.may_be("VERB") and word.key.endswith(("s", "ed"))
    return word.is_content and not is_verb


def _chosen(mentions: Sequence[Mention]) -> list[Mention]:
    """Take the best that do not overlap. A number is said once; a name may come again."""
    chosen: list[Mention] = []
    for mention in sorted(
        mentions, key=lambda m: (-m.score, m.statement.facts[0].position, m.start)
    ):
        is_free = all(mention.end <= other.start or other.end <= mention.start for other in chosen)
        is_new = all(
            other.statement is not mention.statement or _is_time(other) != _is_time(mention)
            for other in chosen
        )
        is_telling = mention.score > 3 or mention.statement.text.istitle()
        may_recur = (
            is_telling and not mention.is_reworded and number_of(mention.statement.value) is None
        )
        may_recur &= all(m.statement is mention.statement or m[:2] != mention[:2] for m in mentions)
        if is_free and mention.score > 0 and (is_new or may_recur):
            chosen.append(mention)
    best = {id(mention.statement): mention.score for mention in chosen[::-1]}

    def has_rival(own: Mention) -> bool:
        rivals = (m for m in mentions if m[:2] == own[:2] and m.statement is not own.statement)
        return any(m.score + _MARGIN > max(own.score, best.get(id(m.statement), 0)) for m in rivals)

    return [
        m._replace(is_doubtful=m.statement.text[-1:].isdigit() and has_rival(m)) for m in chosen
    ]


def _is_time(mention: Mention) -> bool:
    return "| time" in mention.formats[0]


def _is_constant(
    mention: Mention, number: int, examples: Sequence[Example], found: Sequence[Sequence[Mention]]
) -> bool:
    """Whether another example has the same "3-year", though its cell is not 3."""
    words, field = examples[number].words, mention.statement.field
    if number_of(mention.statement.value) is None:
        return False
    start, end = mention.start, mention.end
    texts = [
        text_of(words[start : i + 1]) for i in range(end, len(words))[:2] if words[i].is_content
    ]
    texts += [text_of(words[start - 2 : end])] * (start > 1 and words[start - 1].key == "-")
    for other, mentions in zip(examples, found, strict=True):
        taken = {i for m in mentions for i in range(m.start, m.end)}
        places = (range(*at) for text in texts for at in occurrences(other.words, text))
        if other.cell(field) != examples[number].cell(field) and any(map(taken.isdisjoint, places)):
            return True
    return False


def _is_heading(mention: Mention, mentions: Sequence[Mention]) -> bool:
    """Whether it heads the next value: "Registered on 4 May" tells of no status Registered."""
    following = (other for other in mentions if 0 <= other.start - mention.end <= 1)
    return any(
        other.statement.header.lower() == mention.statement.text.lower() for other in following
    )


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
    is_number &= not _is_time(mention) and "| month" not in mention.formats[0]
    if mention.column is not UNEXPLAINED:
        columns.setdefault(statement.field, mention.column)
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
        is_reworded=mention.is_reworded,
    )


def _mentions(
    example: Example, statement: Statement, usual: str, cells: Collection[str], lang: str
) -> Iterator[Mention]:
    places = defaultdict[tuple[int, int, Column], dict[str, float]](dict)
    for text, format, score, column in spellings(example.record, statement, cells, lang):
        for start, end in occurrences(example.words, text):
            written = text_of(example.words[start:end])
            if "| time" not in format or written.rstrip(".") == text.rstrip("."):  # 2pm or 2 pm
                places[start, end, column].setdefault(format, score)
    if is_reworded := not places:
        for start, end, format, score in near_misses(example.words, statement):
            places[start, end, UNEXPLAINED][format] = score
    for (start, end, column), formats in places.items():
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
        score += [word.key for word in after] == ["%"]  # as 40% is a share of 0.4
        is_bound = start > 1 and text_of(example.words[start - 2 : start]) == "out of" and not cue
        yield Mention(
            start, end, statement, tuple(formats), score - 3 * is_bound, column, is_reworded
        )
