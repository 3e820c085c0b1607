"""Codes that anyone can read, so that one example's words for a code teach the whole column's."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache

from cdec.records.meanings import Column
from cdec.writers.wording.phrasing.table import phrase_table
from cdec.writers.wording.template.filters import with_article

_MOST_CODES = 70  # different cells in a column that a wording file spells out one by one
_GENDER_WORDS = (("male", "female"), ("man", "woman"), ("boy", "girl"))
_GENDERS = {"m": 0, "male": 0, "f": 1, "female": 1}

Codebook = Callable[[str], str | None]  # gives the words for a cell, if it knows it


def readings(cell: str, column: Collection[str]) -> Iterator[Column]:
    """Yield each codebook that reads a cell, as the `values` that it gives the cell's column."""
    for book in _codebooks():
        if book(cell) in (None, cell, with_article(cell)):
            continue
        values = tuple((own, words) for own in column if (words := book(own)))
        if len(column) / 2 < len(values) and (len(values) <= _MOST_CODES or book is _nationality):
            yield Column(values=values)


def are_genders(cells: Counter[str]) -> bool:
    """Whether most of a column's cells are male or female. An M alone may be a size."""
    known = Counter(_GENDERS.get(cell.lower()) for cell in cells.elements())
    is_clear = (known[0] and known[1]) or any(cell.lower().endswith("male") for cell in cells)
    return bool(is_clear) and known[None] < cells.total() / 2


@cache
def _codebooks() -> list[Codebook]:
    glossary = (tuple(codes.items()) for codes in phrase_table().codes.values())
    return [
        *map(_gender, _GENDER_WORDS),
        *(dict(book).get for book in dict.fromkeys(glossary)),
        *(_country, _nationality, _numbered),
    ]


def _gender(words: tuple[str, str]) -> Codebook:
    return lambda cell: words[_GENDERS[cell.lower()]] if cell.lower() in _GENDERS else None


def _country(cell: str) -> str | None:
    """Read an ISO code, such as DE or DEU."""
    return _countries().get(cell, (None,))[0] if cell.isupper() else None


def _nationality(cell: str) -> str | None:
    return _countries().get(cell.upper(), (None, None))[1]


@cache
def _countries() -> dict[str, tuple[str, str | None]]:
    """Map each country's spellings, in capitals, to its name and its adjective."""
    from countryinfo import all_countries

    return {
        str(spelling).upper(): (country.name(), country.demonym())
        for country in sorted(all_countries(), key=lambda country: country.population() or 0)
        for spelling in (country.name(), *country.alt_spellings(), *(country.iso() or {}).values())
    }


def _numbered(cell: str) -> str | None:
    """Give the number of a label such as S07 or 8+."""
    found = re.fullmatch(r"[^\W\d]{1,6}[ _-]?0*(\d{1,3})|([\d,]+)\+", cell)
    return found and (found[1] or found[2])
