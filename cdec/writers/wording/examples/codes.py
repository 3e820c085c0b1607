"""Finding where examples put a value in other words: a yes or a no, or a code."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cdec.verify.grammar import NEGATIONS, ORDINALS
from cdec.verify.values.places import find_places
from cdec.verify.values.stemming import stem
from cdec.verify.values.terms import terms_of
from cdec.writers.wording.examples.words import (
    Example,
    Word,
    abbreviates,
    is_unit,
    refers_to,
    text_of,
)
from cdec.writers.wording.planning import GENDERS
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Statement
from cdec.writers.wording.template.values import Value, number_of

DECODED = "{} | decoded"
_MOST_WORDS = 3  # for one code
_ENOUGH = 2  # evidence for a code's words
_GENDERED_NOUNS = (("man", "woman"), ("boy", "girl"))
_BOUNDARIES = (",", ".", ";", "and", "but", "with")


class _Candidate(NamedTuple):
    score: float
    start: int
    end: int


def mark_flags(example: Example, statements: Sequence[Statement]) -> None:
    """Mark the words of each yes-or-no heading, where the text agrees with the cell."""
    words = example.words
    for statement in (s for s in statements if s.shape in (Shape.YES, Shape.NO)):
        is_yes = statement.shape is Shape.YES
        own = [
            i for i, w in enumerate(words) if w.is_content and refers_to(w.key, statement.header)
        ]
        for i in own:
            if not words[i].flag and _is_denied(words, i) != is_yes:
                words[i].flag = statement.field, is_yes
        if lacked := re.search(r"([a-z]+)less\b", statement.header.lower()):  # wireless, wired
            for i, word in enumerate(words):
                if stem(word.key) == stem(lacked[1]) and _is_denied(words, i) == is_yes:
                    word.flag = statement.field, is_yes


def mark_gendered_nouns(example: Example, field: str, cells: Sequence[str]) -> dict[str, str]:
    """Mark "man" or "girl" as the words of the gender column. Return each cell's word."""
    for pair in _GENDERED_NOUNS:
        for word in (word for word in example.words if word.key in pair):
            word.field, word.formats, word.is_coded = field, (DECODED,), True
            return {c: pair[c[0] in "fF"] for c in cells if c.lower() in GENDERS}
    return {}


def mark_free(example: Example, prices: Sequence[str]) -> None:
    """Mark "free", which only a price of nothing backs."""
    zeros = [
        name for name, value in example.record.fields if name in prices and not value.strip("0.")
    ]
    for word in example.words:
        if word.key == "free" and word.space and len(zeros) == 1:
            word.flag = zeros[0], False


def _is_denied(words: Sequence[Word], i: int) -> bool:
    start = max((j for j in range(i) if words[j].key in _BOUNDARIES), default=0)
    end = next((j for j in range(i, len(words)) if words[j].key in _BOUNDARIES), len(words))
    keys = [word.key for word in words[start:end]]
    is_prefixed = words[i].key.startswith("un") and not words[i].key.startswith(("uni", "under"))
    return is_prefixed or any(
        key in NEGATIONS or key.endswith(("n't", "n’t")) or key == "lacks" for key in keys
    )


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
            is_said = example.places(field) or any(
                w.flag and w.flag[0] == field for w in example.words
            )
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
                for word in words[start:end]:
                    word.flag = field, cell.shape is Shape.YES
                continue
            is_first = not start or words[start - 1].text in ".!?"
            word = examples[number].merge(
                start, end, field=field, formats=(DECODED,), is_coded=True
            )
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
        score += (
            2
            * any(refers_to(w.key, cell.header) for w in beside)
            * (end - start == 1 and words[start].may_be("ADJ"))
        )
        slots = [
            _in_same_place(words, start, end, e, cell.field)
            for e, c in others
            if c.facts[0].value != code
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
            word.flag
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
    content = [word.key for word in words if word.is_content]
    if cell.shape in (Shape.YES, Shape.NO):  # "wired", for a wireless that is false
        return 2.0 * (len(content) == 1 and content[0][:4] in cell.header.lower())
    if (number := number_of(cell.value)) is not None:
        return 3.0 * (ORDINALS.get(text.lower()) == number)
    own, theirs = (_countries(spelled) for spelled in (code, text))
    if own and own == theirs:
        return 4 + len(content) / 10 * text.istitle()
    if "".join(word[0] for word in content) == code.lower() and len(code) > 1:
        return 3.5
    parts = [part.lower() for part in Word(code, "").text.replace("_", " ").split()]
    capitals = max(sum(map(str.isupper, code)) if not code.isupper() else 1, len(parts))
    if len(content) != capitals and not (len(content) == 2 and text.istitle()):
        return 0.0
    if len(code) > 3 and text.lower().startswith(code.lower()[:-1]):
        return 3.5
    return (1.8 + 0.2 * min(len(code), 4) + 0.1 * len(content)) * abbreviates(code, text)


def _countries(text: str) -> list[tuple[str, ...]]:
    terms = [term for word in text.split() for term in terms_of(word, "en")]
    return [
        place.country
        for span, place in find_places(terms)
        if place.country and len(span) == len(terms)
    ]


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


def with_nationalities(codes: Mapping[str, str], values: Sequence[str]) -> dict[str, str]:
    """If the examples call countries by their adjectives, do so for the table's other countries."""
    from countryinfo import all_countries

    def is_adjective(text: str) -> bool:
        return any(
            p.adjective
            for _, p in find_places([t for w in text.split() for t in terms_of(w, "en")])
        )

    if not all(_countries(code) and is_adjective(words) for code, words in codes.items()):
        return dict(codes)
    adjectives = {
        tuple(_countries(c.name())): str(c.demonym()) for c in all_countries() if c.demonym()
    }
    adjectives.pop((), None)
    return {
        v: adjectives[key] for v in values if (key := tuple(_countries(v))) in adjectives
    } | dict(codes)
