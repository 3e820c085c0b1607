"""Finding the words of an example that hold only for some rows, and the test for those rows."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise, product

from cdec.text import inflection
from cdec.verify.calculating import cues
from cdec.verify.values.stemming import stem
from cdec.writers.wording.examples.codebooks import are_genders
from cdec.writers.wording.examples.words import (
    Condition,
    Example,
    Word,
    abbreviates,
    denies,
    echoes,
    is_year,
    refers_to,
    sentences_of,
    split,
)
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Statement
from cdec.writers.wording.template.rendering import quoted
from cdec.writers.wording.template.values import number_of

YES, NO = "{0}", "{0} == false"  # a zero is a no
FEW = 8  # different cells, in a column whose phrases are worth learning one by one
_BOUNDARIES = (",", ".", ";", "and", "but", "with")
_SIGNED = cues.POSITIVE | cues.NEGATIVE | cues.stems("late early ahead behind")
_RANKING = cues.stems("lead led beat trailed defeat ahead behind") | cues.EXCEEDS | {*cues.MORE}
_RESULTS = cues.WINS | cues.LOSSES | cues.DRAWS
_COMPARABLE = 4  # the most by which one number may exceed another that it is set against


def mark_flags(example: Example, statements: Sequence[Statement]) -> None:
    """Mark the words of each yes-or-no heading. Those that its cell denies are unbacked."""
    words = example.words
    for statement in (s for s in statements if s.shape in (Shape.YES, Shape.NO)):
        is_yes, term = statement.shape is Shape.YES, _joined_term(example, statement.header)
        lacked = re.search(r"([a-z]+)less\b", statement.header.lower())  # wireless, and wired
        for i, word in enumerate(words):
            is_opposite = bool(lacked and stem(word.key) == stem(lacked[1]))
            is_of_value = any(
                w.field and refers_to(word.key, w.field) for w in words[i + 1 : i + 3]
            )
            is_named = refers_to(word.key, statement.header) and not is_of_value  # "operated by X"
            if word.is_content and (is_opposite or is_named or word.key == term):
                agrees = (_is_denied(words, i) != is_opposite) != is_yes
                if not word.condition:
                    word.is_unbacked = not agrees
                if agrees and not word.condition:
                    word.condition = Condition(YES if is_yes else NO, (statement.field,))


def _joined_term(example: Example, heading: str) -> str:
    """Make one word of a heading such as "5G" or "Title I", whose parts mean nothing apart."""
    parts = [word.key for word in split(heading.replace("_", " ").rstrip("?"))]
    if len(parts) == 1 or all(len(part) > 1 and part.isalpha() for part in parts):
        return ""
    keys = [word.key for word in example.words]
    starts = (i for i in range(len(keys)) if keys[i : i + len(parts)] == parts)
    start = next(starts, None)
    return "" if start is None else example.merge(start, start + len(parts)).key


def mark_zeros(example: Example, statements: Sequence[Statement], prices: Sequence[str]) -> None:
    """Mark "free", and the heading's words in "no fat", which only a zero backs."""
    zeros = [s for s in statements if number_of(s.value) == 0 and not example.places(s.field)]
    for statement in zeros:
        for i, word in enumerate(example.words):
            is_free = word.key == "free" and statement.field in prices
            is_denied = word.is_content and _is_denied(example.words, i)
            is_named = is_denied and refers_to(word.key, statement.header)
            if is_free or is_named:
                word.condition = Condition(NO, (statement.field,))
    amounts = [
        s.field for s in zeros if s.field not in example.stated() and s.shape is not Shape.NO
    ]
    denials = [word for word in example.words if word.key == "no"]
    if len(amounts) == len(denials) == 1:
        denials[0].condition = Condition(NO, (amounts[0],))


def mark_comparisons(
    example: Example,
    statements: Sequence[Statement],
    signed: Collection[str],
    unsigned: Collection[str],
) -> None:
    """Tie "rose", "beat" or "higher" to the order or the sign of its numbers.

    The `signed` columns have negative cells. Some example writes the `unsigned` with no minus.
    """
    numbers = {s.field: n for s in statements if (n := number_of(s.value)) is not None}
    for _, words, _ in sentences_of(example.words):
        places = {i: w.field for i, w in enumerate(words) if w.field in numbers and not is_year(w)}
        for i, word in enumerate(words):
            key = stem(word.key)
            following = [w.key or w.field in numbers for w in words[i + 1 : i + 4]]
            has_score = following in ([True, "-", True], [True, "–", True])
            is_ranking = key in _RANKING or _outdoes(word) or (key in _RESULTS and has_score)
            is_change = key in cues.RISES | cues.FALLS and following[:1] != ["to"]
            is_graded = word.key in cues.COMPARATIVES
            is_heading = any(refers_to(word.key, s.header) for s in statements)
            if word.field in unsigned:
                word.condition = _as_ordered([word.field], numbers)
            elif word.condition or (is_heading and not (is_change or is_graded or has_score)):
                continue
            elif key in _SIGNED and (near := _nearest(places, i)) in signed:
                word.condition = _as_ordered([near], numbers)
            elif is_ranking or is_change or is_graded:
                later = {at: field for at, field in places.items() if at > i}
                fields = _compared(later if has_score else places, numbers, i)
                fields = fields or [*later.values()][: is_change and following[:1] == [True]]
                word.condition = _as_ordered(fields, numbers) if fields else None
                word.is_spare = is_graded and words[i - 1].may_be("VERB")


def _outdoes(word: Word) -> bool:
    return re.fullmatch(r"out[a-z]{3,}(?:ed|ing)", word.key) is not None and not word.may_be("ADJ")


def _nearest(places: Mapping[int, str], at: int) -> str:
    return places[min(places, key=lambda i: abs(i - at))] if places else ""


def _compared(places: Mapping[int, str], numbers: Mapping[str, Decimal], at: int) -> list[str]:
    """Return the fields of the two numbers that a word compares: of like size, if any are."""
    before = [field for i, field in places.items() if i < at][-1:]
    after = [field for i, field in places.items() if i > at][:2]
    for fields in (before + after[:1], after):
        sizes = sorted(abs(numbers[field]) for field in fields)
        if sizes[1:] and sizes[1] <= _COMPARABLE * (sizes[0] + 1):
            return fields
    return after if after[1:] else []


def _as_ordered(fields: Sequence[str], numbers: Mapping[str, Decimal]) -> Condition:
    """Return the test that two fields are in an example's order, or that one has its sign."""
    difference = numbers[fields[0]] - sum(numbers[field] for field in fields[1:])
    sign = ">" if difference > 0 else "<" if difference < 0 else "=="
    return Condition(f"{{0}} {sign} {'{1}' if fields[1:] else 0}", tuple(fields), states=False)


def mark_unstated(
    example: Example,
    statements: Sequence[Statement],
    examples: Sequence[Example],
    cells: Mapping[str, Counter[str]],
) -> None:
    """Tie a word to a cell that the text does not copy, if it seems to speak of that cell.

    "Daytime" then holds where the cell is "Day". In a column of many values, it is unbacked.
    """
    unstated = example.unstated(cells)
    stated = [s.header for s in statements if s.field not in unstated]
    for word in (w for w in example.words if w.is_content and not (w.condition or w.is_unbacked)):
        users = [other for other in examples if stem(word.key) in other.stems()]
        unlike = [other for other in examples if other not in users and example.is_like(other)]
        for statement in (s for s in statements if s.field in unstated):
            field, cell = statement.field, example.cell(statement.field)
            if any(refers_to(word.key, header) for header in stated):
                break
            is_echo = all(echoes(word.key, user.cell(field)) for user in users)
            if len(cells[field]) > FEW:
                word.is_unbacked |= is_echo and not all(echoes(word.key, c) for c in cells[field])
                continue
            is_short = word.text.istitle() and abbreviates(cell, word.text)
            is_named = len(users) > 1 and (is_short or refers_to(word.key, statement.header))
            is_named |= word.key != field and stem(word.key) == stem(field)  # "accepted"
            is_replaced = bool(unlike) and all(other.cell(field) != cell for other in unlike)
            is_replaced &= not are_genders(cells[field])  # of which the pronouns tell
            is_replaced &= not word.key[0].isdigit()  # a number may be any cell's
            is_own = all(user.cell(field) == cell for user in users)
            if is_echo or (is_own and (is_named or is_replaced)):
                word.condition = Condition(f"{{0}} == {quoted(cell)}", (field,))


def mark_states(
    example: Example, examples: Sequence[Example], cells: Mapping[str, Counter[str]]
) -> None:
    """Tie a value such as that of "went unsold" to itself, if other states get other words."""
    for before, word in pairwise(example.words):
        own, cell = cells.get(word.field, Counter()), example.cell(word.field)
        is_state = "ADJ" in inflection.lemmas(cell.lower()) or inflection.is_participle(cell)
        is_state &= len(own) <= min(FEW, own.total() / 2)
        unlike = [other for other in examples if other.cell(word.field) not in (cell, "")]
        if is_state and unlike and (before.may_be("VERB") or before.key == "been"):
            pairs = (pair for other in unlike for pair in pairwise(other.words))
            if not any((one.key, to.field) == (before.key, word.field) for one, to in pairs):
                word.condition = Condition(f"{{0}} == {quoted(cell)}", (word.field,))


def mark_agreements(example: Example, unstated: Collection[str]) -> None:
    """Tie the "both" of "both chose tea" to the two cells that one value stands for."""
    for _, words, _ in sentences_of(example.words):
        for value, other in product((word.field for word in words if word.field), unstated):
            for word in words if example.cell(value) == example.cell(other) else ():
                if word.key in ("both", "each", "all", "also"):
                    word.condition = Condition("{0} == {1}", (other, value), states=False)


def mark_opposites(example: Example, other: Example, cells: Mapping[str, Counter[str]]) -> None:
    """Mark the words that stand where another example states a yes or a no that this row lacks.

    If that one says "to work remotely", this one's "to work on site" holds only for a no.
    """
    unstated = [field for field in example.unstated(cells) if len(cells[field]) <= FEW]
    for i, own in ((i, word.condition) for i, word in enumerate(other.words) if word.condition):
        field = own.fields[0]
        if own.test in (YES, NO) and field in unstated and example.cell(field) != other.cell(field):
            for j, word in enumerate(example.words):
                is_new = (
                    word.is_content and not word.condition and stem(word.key) not in other.stems()
                )
                if is_new and _neighbours(other.words, i) & _neighbours(example.words, j):
                    word.condition = own._replace(test=NO if own.test == YES else YES)
                    word.is_unbacked = len(unstated) > 1  # it may speak of another of them


def _neighbours(words: Sequence[Word], i: int) -> set[tuple[int, str]]:
    """Return the nearest value or content word on either side, if it is within two words."""
    sides = {-1: words[max(0, i - 2) : i][::-1], 1: words[i + 1 : i + 3]}
    near = {side: [w for w in own if w.field or w.is_content] for side, own in sides.items()}
    return {(side, own[0].field or stem(own[0].key)) for side, own in near.items() if own}


def _is_denied(words: Sequence[Word], i: int) -> bool:
    start = max((j for j in range(i) if words[j].key in _BOUNDARIES), default=0)
    end = next((j for j in range(i, len(words)) if words[j].key in _BOUNDARIES), len(words))
    key = words[i].key
    is_undone = key.startswith("un") and len(key) > 5 and bool(inflection.lemmas(key[2:]))
    others = (word for word in words[start:end] if "-" not in word.key)
    return is_undone or key.startswith("non") or any(map(denies, others))
