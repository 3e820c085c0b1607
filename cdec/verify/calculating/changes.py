"""Rises and falls, and signs that a text puts in words: "fell 2.4%" for -2.4%."""

from collections.abc import Set
from itertools import pairwise

from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause, Said
from cdec.verify.calculating.differences import verb_before
from cdec.verify.calculating.operands import changed, stated_after
from cdec.verify.calculating.settling import accept, decide, leave_open, shown
from cdec.verify.values.index import label_stems

_PAIRS = "rose-fell risen-fallen rises-falls increased-decreased increase-decrease up-down"
_OPPOSITES = {
    word: opposite
    for pair in _PAIRS.split()
    for word, opposite in (pair.split("-"), reversed(pair.split("-")))
} | {"grew": "fell", "climbed": "fell", "dropped": "rose", "declined": "rose"}
_NO_CHANGE = ("a", "an", "under", "into", "within")  # "gained a name", "falls under"
_NEARBY = 3  # terms between an amount and the word that gives its sign
_ROUGHLY = 0.1  # how far from twice "doubled" may be


def check_signs(clause: Clause) -> None:
    """Check each amount that has the size of a number in the record, but perhaps not its sign."""
    text, entries = clause.text, clause.text.index.entries
    for said in clause.amounts:
        if min(said.amount.readings) <= 0:
            continue
        word, sign = _sign_word(clause, said)
        if number := _negative_of(clause, said):
            entry = entries[number[0]]
            if sign < 0:
                accept(text, said, entry.description, number)
                zero = [i for i in (word + 1,) if text.key(i) == "0"]  # "12 below zero"
                decide(text, zero, True, entry.description, number)
            if sign or clause.sentence.naming(entry.name):
                own = [word] if sign else said.numbers
                decide(
                    text, own, sign < 0, entry.description, number, _OPPOSITES.get(text.keys[word])
                )
        elif sign and word == verb_before(clause, said) and (figures := clause.stated(said)):
            entry = entries[figures[0].entry]
            known = _sign_of(label_stems(entry.name), cues.POSITIVE | cues.CHANGES)
            if known := known or int(entry.value.text.startswith("+")):
                correction = _OPPOSITES.get(text.keys[word])
                decide(text, [word], sign == known, entry.description, said.entries, correction)


def _sign_of(stems: Set[str], positive: Set[str] = cues.POSITIVE) -> int:
    return -1 if stems & cues.NEGATIVE else int(bool(stems & positive))


def _sign_word(clause: Clause, said: Said) -> tuple[int, int]:
    """Return the nearest word that gives the amount a sign, and that sign; 0 if there is none."""
    text, verb = clause.text, verb_before(clause, said)
    nearby = (verb, *range(said.terms.stop, said.terms.stop + _NEARBY), verb - 1, verb - 2)
    for i in (i for i in nearby if i in clause.terms and not text.kind(i).is_value):
        is_bound = i < said.terms.start and text.keys[i] in ("below", "under", "above")
        if not is_bound and (sign := _sign_of({text.terms[i].stem})):
            # "fell to 7" gives a level, and not a change.
            return i, 0 if text.key(said.terms.start - 1) in ("to", "from") else sign
    return verb, 0


def _negative_of(clause: Clause, said: Said) -> list[int]:
    """Return the entries that are minus the amount, if none is the amount itself."""
    index = clause.text.index
    if clause.stated(said):
        return []
    negative = said.amount._replace(readings=tuple(-value for value in said.amount.readings))
    return [
        number
        for number, known in index.amounts_near(negative)
        if index.entries[number].amount
        and negative.error(index.entries[number].with_units(known, negative)) is not None
    ]


def check_directions(clause: Clause) -> None:
    text = clause.text
    verbs = [i for i in clause.cues(cues.RISES | cues.FALLS) if _is_verb(clause, i)]
    for at, i in enumerate(verbs):
        if text.word_of[i] in text.calculations:
            continue
        # In "fell in 2022 before rising in 2023", each verb has the words up to the next.
        stop = verbs[at + 1] if at + 1 < len(verbs) else clause.terms.stop
        own = clause.part(i if at else clause.terms.start, stop)
        if (pair := changed(own)) and not clause.is_denied(i) and not _has_exception(own):
            sign = 1 if text.terms[i].stem in cues.RISES else -1
            names = label_stems(text.index.entries[pair.base.entry].name) | own.stems
            sign *= -1 if names & cues.RANKS else 1
            holds = pair.gap * sign > 0
            if holds and (factor := cues.MULTIPLIES.get(text.keys[i])):
                holds = abs(
                    pair.subject.value - factor * pair.base.value
                ) <= _ROUGHLY * factor * abs(pair.base.value)
            word = "an increase" if pair.gap > 0 else "a decrease" if pair.gap else "no change"
            working = f"from {shown(pair.base.value)} to {shown(pair.subject.value)} is {word}"
            if _is_unsteady(own, sign, holds):
                leave_open(text, [i])
            else:
                correction = _OPPOSITES.get(text.keys[i]) if pair.gap * sign < 0 else None
                decide(text, [i], holds, working, pair.entries, correction)
        elif _is_of_numbers(own, i):
            leave_open(text, [i])


def _is_of_numbers(clause: Clause, i: int) -> bool:
    """Does the verb compare two numbers? "It grows to 55 cm" states one."""
    following, series = clause.text.key(i + 1), clause.series()
    has_before = clause.record_has(cues.EARLIER) or any(t.timeline for t in clause.tables)
    is_measured = following in ("by", "from") or (has_before and "to" in clause.keys)
    return bool(series and series.table.has_peers) or (is_measured and bool(clause.amounts))


def _is_verb(clause: Clause, i: int) -> bool:
    """ "Up" and "down" tell of a change only before an amount, as in "up 5%" and "up from 4"."""
    text = clause.text
    if text.keys[i] not in ("up", "down"):
        return text.key(i + 1) not in _NO_CHANGE
    starts = {said.terms.start for said in clause.amounts}
    return i + 1 in starts or (text.key(i + 1) in ("by", "from") and i + 2 in starts)


def _has_exception(clause: Clause) -> bool:
    return not clause.keys.isdisjoint(cues.EXCEPTIONS - {"but"})


def _is_unsteady(clause: Clause, sign: int, holds: bool) -> bool:
    """Do the steps between a series' ends differ, where the claim may be about one or all?"""
    series = clause.series()
    if not series or (stated_after(clause, "from") and stated_after(clause, "to")):
        return False
    rows = clause.sentence.rows(series.table, series.column)
    is_steady = bool(clause.keys & cues.STEADILY)
    if not is_steady and (holds or rows is not None):
        return False
    figures = series.column.figures
    values = [figures[row].value for row in series.table.timeline if row in figures]
    return len({sign * (b - a) > 0 for a, b in pairwise(values)}) > 1
