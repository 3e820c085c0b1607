"""Finding what a record has in the place of a wrong word."""

from cdec.verify.matching.text import Kind, Match, MatchedText
from cdec.verify.values.amounts import find_amounts
from cdec.verify.values.index import Entry
from cdec.verify.values.terms import TokenType, is_year

_LONGEST_VALUE = 4  # terms
_NUMBER_CHARACTERS = "-−+.,0123456789"


def correction(text: MatchedText, i: int, match: Match, entry: Entry) -> str | None:
    """Return the entry's value, if it is of the same class as word `i`: a number, or a name.

    The caller has found that the word contradicts the entry. A text with the value put in may
    still be wrong, and must be verified again.
    """
    word, value = text.words[i], entry.value
    term, *more = text.terms_in(range(i, i + 1))
    if more:
        return None  # only a part of "1909-03-07" or "12-inch" is wrong
    if match.correction:
        return match.correction
    if entry.truth is not None or not 0 < len(value.terms) <= _LONGEST_VALUE or value.dates:
        return None
    if not word.strip(_NUMBER_CHARACTERS) and text.terms[term].type is TokenType.NUMBER:
        return (
            _number(text, i, entry)
            if is_year(text.terms[term]) == is_year(value.terms[0])
            else None
        )
    if match.source and match.kind is Kind.NEW_NAME:  # it stands for one word of the value
        return value.text.split()[match.source.index].strip(",;")
    if any(term.type is not TokenType.WORD for term in value.terms) or not word.isalpha():
        return None
    if text.is_name(term) and match.kind in (Kind.NEW_NAME, Kind.WHOLE):
        return value.text if value.text[0].isupper() else None
    return None


def _number(text: MatchedText, i: int, entry: Entry) -> str | None:
    """Return the entry's digits, unless the text gives them another unit or scale."""
    seen, known = text.document.visible, entry.amount
    said = [a for a in find_amounts(seen.text) if a.start <= seen.starts[i] < a.end]
    if known is None or not said or said[0].bound or said[0].partner:
        return None
    digits = "".join(char for char in entry.value.text if char in _NUMBER_CHARACTERS).strip(".,")
    before, after = seen.text[said[0].start : seen.starts[i]], seen.text[seen.ends[i] : said[0].end]
    mended = find_amounts(before + digits + after)
    return digits if mended and mended[0].error(entry.with_units(known, mended[0])) == 0 else None
