"""Comparing numbers together with their units: 1500 g is 1.5 kg, and €40 is not $40."""

from collections.abc import Iterator
from typing import NamedTuple

from cdec.verify.grammar import word_set
from cdec.verify.rules.annotated import AnnotatedText, Label, Mention, contradicts
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.values.amounts import Quantity, convert, implied_by, may_have_units, quantity_at
from cdec.verify.values.terms import TokenType
from cdec.verify.verifier import Code

ROUNDING = 0.01  # the most that rounding may move a number, as a share of it
_UNSTATED = word_set("money temperature share")
_BOUNDS = word_set("under below over")
_COMPARATIVES = word_set("less more fewer greater higher lower")
_BOUNDING = _BOUNDS | {"than"}


class _Known(NamedTuple):
    fact: int
    quantity: Quantity
    dimensions: set[str]  # of its unit, or else of its field


def check_quantities(text: AnnotatedText) -> None:
    if may_have_units(text.keys):
        found = (quantity_at(text.terms, i) for i in range(len(text.terms)))
        if said := [q for q in found if q and (q.units or q.end > q.at + 1)]:
            known = list(_known(text))
            for quantity in said:
                _check(text, quantity, known)
    if not _BOUNDING.isdisjoint(text.keys):
        for mention in text.mentions:
            _check_bound(text, mention)


def _known(text: AnnotatedText) -> Iterator[_Known]:
    for number, fact in enumerate(text.facts.all):
        terms = fact.value.terms
        if fact.value.dates or fact.kind is Kind.NAME:
            continue
        for position, term in enumerate(terms):
            if term.type is TokenType.NUMBER and (quantity := quantity_at(terms, position)):
                units, dimension = implied_by(fact.name)
                if not quantity.units and len(terms) == quantity.end - position:
                    quantity = quantity._replace(units=units)
                yield _Known(
                    number, quantity, quantity.dimensions or set(filter(None, [dimension]))
                )


def _check(text: AnnotatedText, said: Quantity, known: list[_Known]) -> None:
    facts, label = text.facts.all, text.labels[said.at]
    mention = next((m for m in text.mentions if m.start <= said.at < m.end), None)
    own = range(
        min(said.at, said.unit_at) if said.units else said.at, max(said.end, said.unit_at + 1)
    )
    if mention and mention.whole and mention.start <= own.start and own.stop <= mention.end:
        return  # copied, unit and all
    longer = mention is not None and (mention.start < own.start or mention.end > own.stop)
    if agreeing := [k for k in known if _agrees(said, k)]:
        if not longer:
            _accept(text, said, own, agreeing)
        return
    if not (said.units and label and label.code is Code.VALUE and label.source):
        return
    sources = {facts[n].name for n in mention.facts} if mention else {label.source.field}
    same = [k for k in known if _is_rounded(said, k.quantity.amount)]
    if any(
        not k.quantity.units and (not k.dimensions or k.dimensions & said.dimensions) for k in same
    ):
        return  # the record gives no unit to disagree with
    if alike := [k for k in same if k.dimensions & said.dimensions]:
        text.labels[said.unit_at] = contradicts(facts[alike[0].fact], alike[0].quantity.at)
    elif not longer and (same or all(f.kind is Kind.NAME for f in facts if f.name in sources)):
        rival = next((k for k in known if k.dimensions & said.dimensions), None)
        if rival:
            text.labels[said.at] = contradicts(facts[rival.fact], rival.quantity.at)
        else:  # nothing is measured so, and the unit is the fault
            fact = facts[same[0].fact] if same else next(f for f in facts if f.name in sources)
            text.labels[said.unit_at if same else said.at] = contradicts(fact)
        _forget(text, own)


def _agrees(said: Quantity, known: _Known) -> bool:
    theirs = known.quantity
    if not said.units:  # "85k"
        return _is_rounded(said, theirs.amount)
    if not theirs.units:
        fits = not known.dimensions or bool(known.dimensions & said.dimensions)
        fraction = "share" in said.dimensions and 0 < theirs.amount < 1
        if fits and fraction and _is_rounded(said, 100 * theirs.amount):
            return True
        # A bare `runtime` backs neither "days" nor "minutes"; a bare `price` is in some currency.
        named = bool(known.dimensions & _UNSTATED) or said.end > said.at + 1
        return fits and named and _is_rounded(said, theirs.amount)
    amounts = (convert(theirs.amount, unit, to) for unit in theirs.units for to in said.units)
    return any(amount is not None and _is_rounded(said, amount) for amount in amounts)


def _is_rounded(said: Quantity, amount: float) -> bool:
    error = abs(said.amount - amount)
    scaled = said.end > said.at + 1
    return error <= said.step / 2 and (scaled or error <= ROUNDING * abs(amount))


def _accept(text: AnnotatedText, said: Quantity, own: range, agreeing: list[_Known]) -> None:
    first = agreeing[0]
    source = text.facts.all[first.fact].source(first.quantity.at)
    exact = said.amount == first.quantity.amount
    for i in own:
        label = text.labels[i]
        copied = label and label.code is Code.VALUE and label.source
        if not (label and copied and copied.field == source.field):
            text.mark(i, i + 1, Label(1.0 if exact else 0.9, Code.VALUE, "same amount", source))
    numbers = frozenset(k.fact for k in agreeing)
    inside = [m for m in text.mentions if own.start <= m.start and m.end <= own.stop]
    if len(inside) == 1 and inside[0].facts & numbers:
        inside[0].facts &= numbers
    else:
        _forget(text, own)
        text.mentions.append(Mention(said.at, said.end, numbers, True))


def _forget(text: AnnotatedText, own: range) -> None:
    text.mentions[:] = [m for m in text.mentions if m.start < own.start or m.end > own.stop]


def _check_bound(text: AnnotatedText, mention: Mention) -> None:
    """Mark the "less than" of "less than $40" if the record says exactly $40."""
    fact, label = text.facts.all[min(mention.facts)], text.labels[mention.end - 1]
    if not (mention.whole and label and label.support == 1 and fact.kind is Kind.AMOUNT):
        return
    end = mention.start - may_have_units([text.key(mention.start - 1)])
    compared = text.key(end - 1) == "than" and text.key(end - 2) in _COMPARATIVES
    start = end - 1 - compared
    if (compared or text.key(start) in _BOUNDS) and text.key(start - 1) not in ("no", "not", "or"):
        measure = quantity_at(text.terms, mention.start)
        during = text.key(start) == "over" and measure and "duration" in measure.dimensions
        if not during and text.key(start) not in fact.name.split("_"):
            text.mark(start, end, contradicts(fact))
