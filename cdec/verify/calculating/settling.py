"""Recording what a calculation found, on the words of its claim."""

from collections.abc import Iterable, Sequence

from cdec.verify.calculating.clauses import Said
from cdec.verify.calculating.tables import Figure
from cdec.verify.matching.text import Calculation, Kind, MatchedText, Outcome
from cdec.verify.values.terms import TokenType

_MOST_SHOWN = 6  # terms of a sum


def shown(value: float) -> str:
    """Write a result as people do, to two decimals or three digits."""
    if abs(value) < 1:
        return f"{value:.3g}"
    return f"{value:{',' if abs(value) >= 10_000 else ''}.2f}".rstrip("0").removesuffix(".")


def shown_sum(figures: Sequence[Figure]) -> str:
    terms = [shown(figure.value) for figure in figures[: _MOST_SHOWN + 1]]
    return " + ".join(terms if len(terms) <= _MOST_SHOWN else [*terms[:3], "…"])


def decide(
    text: MatchedText,
    terms: Iterable[int],
    holds: bool,
    working: str,
    entries: Iterable[int],
    correction: str | None = None,
) -> None:
    outcome, correction = (Outcome.HOLDS, None) if holds else (Outcome.FAILS, correction)
    text.settle(terms, Calculation(outcome, working, tuple(entries), correction))


def leave_open(text: MatchedText, terms: Iterable[int]) -> None:
    """Mark a claim that could not be worked out, unless another calculation has settled it."""
    unsettled = [i for i in terms if text.word_of[i] not in text.calculations]
    text.settle(unsettled, Calculation(Outcome.OPEN, "could not be worked out from the record"))


def accept(
    text: MatchedText, said: Said, working: str, entries: Sequence[int], is_sure: bool = True
) -> None:
    """Match an amount that was worked out, so that a model reads it as the record's.

    Unless it `is_sure` that the text means this calculation, the model still judges its role.
    """
    match = text.found(Kind.EQUAL, working, [(number, 0) for number in entries[:_MOST_SHOWN]])
    # Its sign or scale may have looked wrong, before the words around it were read.
    differing = [i for i in said.terms if text.kind(i) in (Kind.DIFFERS, Kind.NEW_NUMBER)]
    words = [i for i in differing if text.terms[i].type is TokenType.WORD]
    text.mark([*said.numbers, *words], match)
    decide(text, said.numbers if is_sure else (), True, working, entries)
