"""What examples show of a table's columns: each one's format, unit and codes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal

from cdec.records.meanings import Column
from cdec.text import inflection
from cdec.verify.grammar import AUXILIARIES, word_set
from cdec.writers.wording.clauses import Clause
from cdec.writers.wording.examples.formats import AS_IT_PRINTS, AS_WRITTEN, DECODED
from cdec.writers.wording.examples.words import Example, Word, is_unit, text_of
from cdec.writers.wording.template.printing import Style, read, rounded

_ERROR, _MONEY_ERROR = 0.05, 0.005  # by which rounding may change most numbers, and any price
_FILLER = re.compile(r"no|none|others?|misc(?:ellaneous)?|[*.]+", re.IGNORECASE)
_CLAUSE_WORDS = AUXILIARIES | word_set("not when while before after your if than")
_RUN_TOGETHER = re.compile(r"[a-z]{3,}(?:[A-Z][a-z]+|\.[a-z]{4,})+")


def format_of(
    mentions: Sequence[Word], cells: Counter[str], clause: Clause | None, is_money: bool
) -> str:
    """Return the format that most of a column's mentions allow, if it suits the other cells.

    `clause` is what the column's heading and cells call for.
    """
    filters = clause.filters if clause else ""
    preferred = [" | series", " | list"] * holds_lists(clause)
    votes = Counter(format for word in mentions for format in word.formats)
    format = max(votes, key=lambda own: (votes[own], any(p in own for p in preferred)))
    if format in (AS_IT_PRINTS, "{} | number") and all(word.is_number for word in mentions):
        shown = max(_decimals(word.text) for word in mentions)
        shown = max(shown, 2) if all(format in word.formats for word in mentions) else shown
        format = f"{{}} | round({shown})" if max(map(_decimals, cells)) > shown else format
    while _rounds_too_much(format, cells, is_money):
        places = int(format[-2]) + 1
        format = f"{{}} | round({places})" if places < 4 and not is_money else AS_IT_PRINTS
    is_whole = any(not _decimals(word.text) for word in mentions)  # "£249" for 249.00
    if is_money and format == AS_IT_PRINTS and is_whole and max(map(_decimals, cells)) == 2:
        format = "{} | round(2)"
    if _holds_names(cells) and sum(word.text.islower() for word in mentions) < 2:
        format = format.replace(" | common", "")
    is_coded = len(cells) < cells.total()  # unlike names, whose spelling is their own
    if (
        format in (AS_IT_PRINTS, "{} | common")
        and is_coded
        and any(map(_RUN_TOGETHER.fullmatch, cells))
    ):
        return "{} | apart | common"
    if format == AS_IT_PRINTS and (case := _case_of(mentions, cells)):
        format += case
    return format + " | span" * (" | span" in filters and " | span" not in format)


def _decimals(number: str) -> int:
    return len(found[1]) if (found := re.fullmatch(r"\W*[\d,]*\.(\d+)", number)) else 0


def holds_lists(clause: Clause | None) -> bool:
    return clause is not None and clause.is_open and "“" not in clause.pattern


def _case_of(mentions: Sequence[Word], cells: Counter[str]) -> str:
    """Return the filter that gives a column of mixed case that of its mentions."""
    texts = [cell for cell in cells if re.search(r"[^\W\d]{4}", cell)]
    if all(word.text.islower() for word in mentions) and not _holds_names(cells):
        return " | common" * any(not cell.islower() for cell in texts)
    return ""


def _holds_names(cells: Counter[str]) -> bool:
    """That Northwest was written as northwest does not allow mikawa."""
    words = [cell for cell in cells if cell.isalpha() and cell.istitle()]
    return 2 * sum(not inflection.lemmas(word) for word in words) > len(words) > 5


def _rounds_too_much(format: str, cells: Counter[str], is_money: bool) -> bool:
    """That 19.99 was written as 20 does not allow 5 for 5.49."""
    if not (places := re.fullmatch(r"\{\} \| \w+\((?:decimals=)?(\d)\)", format)):
        return False
    numbers = [n for cell in cells if (n := read(cell, Style("")).number)]
    errors = sorted(abs(rounded(n, int(places[1])) / n - 1) for n in numbers) or [Decimal()]
    return errors[-1] > _MONEY_ERROR if is_money else errors[len(errors) * 9 // 10] > _ERROR


def explained(
    column: Column, field: str, format: str, examples: Sequence[Example], cells: Counter[str]
) -> Column:
    """Add a column's unit to what is known of it, and empty the cells that say nothing."""
    places = [(e.words, i) for e in examples for i in e.places(field)]
    if not (column.currency or format.startswith("(") or "currency" in format):
        units = Counter(
            _unit_after(w, i) for w, i in places if w[i].is_number and w[i].formats[0][0] != "("
        )
        column = replace(column, unit=max(units, key=lambda u: (units[u], len(u)), default=""))
    if format == AS_WRITTEN and column == Column():
        column = Column(format="text")
    shown = {words[i].text.lower() for words, i in places}
    values = dict(column.values)
    if values and any(words[i].formats[0] != DECODED for words, i in places):
        values = {cell: cell for cell in cells if is_word(cell)} | values  # some need no decoding
    if any(not words[i].is_number and not words[i].is_name for words, i in places):
        wants_noun = all(_is_head(words, i) for words, i in places)
        misfits = (cell for cell in cells if _is_misfit(cell, shown, wants_noun))
        values |= {cell: "" for cell in misfits if values.get(cell, cell) == cell}
    return replace(column, values=tuple(values.items()))


def _is_head(words: Sequence[Word], i: int) -> bool:
    """Whether a value stands alone after an article, as in "came as a stray on"."""
    is_last = not any(word.field or word.may_be("NOUN") for word in words[i + 1 : i + 2])
    return i > 0 and words[i - 1].key in ("a", "an", "the") and is_last


def _is_misfit(cell: str, shown: Collection[str], wants_noun: bool) -> bool:
    """Whether a cell is a filler, a remark or no noun, in a place where the examples have none."""

    def is_remark(text: str) -> bool:
        return not _CLAUSE_WORDS.isdisjoint(
            re.findall(r"\b[a-z]+\b(?!-)", text.capitalize() if text.isupper() else text)
        )

    def is_no_noun(text: str) -> bool:
        classes = inflection.lemmas(text)
        return bool(classes) and "NOUN" not in classes

    is_new = cell.lower() not in shown
    return is_new and bool(
        _FILLER.fullmatch(cell)
        or (wants_noun and is_no_noun(cell) and not any(map(is_no_noun, shown)))
        or (is_remark(cell) and not any(map(is_remark, shown)))
    )


def is_word(cell: str) -> bool:
    is_known = (cell.istitle() and cell.replace(" ", "").isalpha()) or all(
        map(inflection.lemmas, cell.split())
    )
    return (len(cell) > 3 and is_known) or cell in ("USA", "UK")


def _unit_after(words: Sequence[Word], i: int) -> str:
    end = i + 1
    for word in words[end:]:
        is_attached = end > i + 1 and not word.space and (word.text.isalpha() or word.key == "/")
        if not (is_unit(word) or is_attached or word.key in ("sq", "square", "cubic")):
            break
        end += 1
    return text_of(words[i + 1 : end])
