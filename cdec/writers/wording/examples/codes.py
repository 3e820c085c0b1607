"""Finding where examples put a code in words that no codebook has."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cdec.verify.grammar import ORDINALS
from cdec.writers.wording.examples.conditions import NO, YES
from cdec.writers.wording.examples.formats import DECODED
from cdec.writers.wording.examples.words import (
    Condition,
    Example,
    Word,
    abbreviates,
    is_unit,
    refers_to,
    text_of,
)
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Statement
from cdec.writers.wording.template.values import Value, number_of

_MOST_WORDS = 3  # for one code
_ENOUGH = 2  # evidence for a code's words


class _Candidate(NamedTuple):
    score: float
    start: int
    end: int


def mark_codes(
    examples: Sequence[Example], statements: Sequence[Sequence[Statement]], coded: Sequence[str]
) -> dict[str, dict[str, str]]:
    """Mark the words that stand for a value of the `coded` fields. Return each code's words."""
    headers = {statement.header for own in statements for statement in own}
    found = defaultdict[str, dict[str, str]](dict)
    for field in coded:
        cells = [next((s for s in own if s.field == field), None) for own in statements]
        copies = [example.words[i] for example in examples for i in example.places(field)]
        if 2 * len(copies) >= len(examples) or any(word.is_number for word in copies):
            continue  # it is usually copied
        best = {}
        for number, (example, cell) in enumerate(zip(examples, cells, strict=True)):
            is_said = field in example.stated()
            if cell and isinstance(cell.value, Value) and not is_said:
                ranked = sorted(_candidates(examples, cells, number, headers), reverse=True)
                rivals = (
                    c for c in ranked[1:] if c.end <= ranked[0].start or c.start >= ranked[0].end
                )
                if (
                    ranked
                    and ranked[0].score >= _ENOUGH
                    and ranked[0].score > next(rivals, [0])[0] + 0.1
                ):
                    best[number] = ranked[0], cell
        for number, ((_, start, end), cell) in best.items():
            words = examples[number].words
            if cell.shape in (Shape.YES, Shape.NO):
                is_sure = len({*coded} - examples[number].stated()) == 1 or _likeness(
                    cell, words[start:end]
                )
                for word in words[start:end] if is_sure else ():
                    word.condition = Condition(YES if cell.shape is Shape.YES else NO, (field,))
                continue
            is_first = not start or words[start - 1].text in ".!?"
            word = examples[number].merge(start, end, field=field, formats=(DECODED,))
            is_common = is_first and Word(word.text.split()[0], "").may_be("NOUN")
            found[field].setdefault(
                cell.facts[0].value,
                word.text[0].lower() + word.text[1:] if is_common else word.text,
            )
    return found


def _candidates(
    examples: Sequence[Example], cells: Sequence[Statement | None], number: int, headers: set[str]
) -> Iterator[_Candidate]:
    """Score each run of free words as the wording of one example's cell."""
    words, cell = examples[number].words, cells[number]
    assert cell
    code = cell.facts[0].value
    others = [
        (e, c) for n, (e, c) in enumerate(zip(examples, cells, strict=True)) if c and n != number
    ]
    for start, end in _free_runs(words, headers):
        text = text_of(words[start:end])
        holders = [(f" {text.lower()} " in _plain(e), c.facts[0].value == code) for e, c in others]
        if (True, False) in holders:  # it is said of another value too
            continue
        beside = [w for w in (*words[start - 1 : start], *words[end : end + 1]) if w.is_content]
        score = _likeness(cell, words[start:end])
        score += 0.2 * bool(score and start and text.istitle() and code.istitle())  # R, Republican
        score += (
            2
            * any(refers_to(w.key, cell.header) for w in beside)
            * (end - start == 1 and words[start].may_be("ADJ"))
        )
        slots = [
            _in_same_place(words, start, end, e, cell.field)
            for e, c in others
            if c.facts[0].value != code and examples[number].is_like(e)
        ]
        score += (
            1.5 * any(slots) + 0.5 * ((True, True) in holders) + 0.3 * ((False, False) in holders)
        )
        yield _Candidate(score, start, end)


def _plain(example: Example) -> str:
    return f" {text_of(example.words).lower().replace(',', ' ,').replace('.', ' .')} "


def _free_runs(words: Sequence[Word], headers: set[str]) -> Iterator[tuple[int, int]]:
    def is_free(i: int) -> bool:
        word = words[i]
        is_measure = (
            i
            and words[i - 1].is_number
            and not re.fullmatch(r"(19|20)\d\d", words[i - 1].text)
            and (is_unit(word) or word.may_be("NOUN"))
        )
        is_verb = (
            word.may_be("VERB") and word.key.endswith(("s", "ed", "ing")) and not word.may_be("ADJ")
        )
        is_heading = word.text.islower() and any(refers_to(word.key, header) for header in headers)
        return word.is_content and not (
            word.condition
            or word.text[0].isdigit()
            or is_measure
            or is_heading
            or (is_verb and word.text.islower())
            or (not i and word.may_be("VERB") and not word.may_be("ADJ"))
        )

    def is_joined(i: int) -> bool:
        return (
            0 < i < len(words)
            and not words[i].space
            and words[i].text[0] not in ",.;:)!?"
            and words[i - 1].text != "("
        )

    for start in filter(is_free, range(len(words))):
        for end in range(start + 1, min(start + 2 * _MOST_WORDS, len(words)) + 1):
            last = words[end - 1]
            if not (is_free(end - 1) or last.key in ("-", "and", "'s", "’s")):
                break
            if last.key not in ("-", "and") and not (is_joined(start) or is_joined(end)):
                yield start, end


def _likeness(cell: Statement, words: Sequence[Word]) -> float:
    """How much the words look like a code: "full-time" for FT, or "Italian" for Italy."""
    code, text = cell.facts[0].value, text_of(words)
    content = [part for word in words if word.is_content for part in word.key.split("-")]
    if cell.shape in (Shape.YES, Shape.NO):  # "wired", for a wireless that is false
        return 2.0 * (len(content) == 1 and content[0][:4] in cell.header.lower())
    if (number := number_of(cell.value)) is not None:
        return 3.0 * (ORDINALS.get(text.lower()) == number)
    if "".join(word[0] for word in content) == code.lower() and len(code) > 1:
        return 3.5
    parts = [part.lower() for part in Word(code, "").text.replace("_", " ").split()]
    capitals = max(sum(map(str.isupper, code)) if not code.isupper() else 1, len(parts))
    if len(content) != capitals and not (len(content) == 2 and text.istitle()):
        return 0.0
    if len(code) > 3 and text.lower().startswith(code.lower()[:-1]):
        return 3.5
    return (1.8 + 0.2 * min(len(code), 4) + 0.1 * len(content)) * abbreviates(code, text)


def _in_same_place(words: Sequence[Word], start: int, end: int, other: Example, field: str) -> bool:
    """Whether another example has other free words between the same two neighbours."""
    if not 0 < start < end < len(words):
        return False
    left, right = (_role(word) for word in (words[start - 1], words[end]))
    for i, word in enumerate(other.words):
        for j in (
            range(i + 2, min(i + 2 + _MOST_WORDS, len(other.words))) if _role(word) == left else ()
        ):
            between = other.words[i + 1 : j]
            is_free = all(w.is_content or w.field == field or w.text == "-" for w in between)
            if _role(other.words[j]) == right and is_free:
                return True
    return False


def _role(word: Word) -> str:
    return f"{{{word.field}}}" if word.field else "a" if word.key == "an" else word.key
