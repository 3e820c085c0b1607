"""Finding the column that names a table's rows, where no `name` or `title` does."""

import re
from collections.abc import Sequence
from enum import IntEnum

from cdec.text.inflection import lemmas
from cdec.writers.wording.clauses import heading_of, is_identifier, names_kind
from cdec.writers.wording.phrasing import table as roles
from cdec.writers.wording.phrasing.table import Phrase, phrase_table, role_of
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import UNNAMED, Topic
from cdec.writers.wording.survey import MOSTLY, TELLING, are_apart, columns_of, is_time

_LABEL = re.compile(r"(?:#| no| number| code| reference)$")  # a heading, of values such as "A-17"
_WORDED = re.compile(r"[^\W\d]{3}|^[A-Z]..")
_USUALLY = 0.7  # of the corpus's tables with a heading


class _Claim(IntEnum):
    """Why a column may name the rows, from the weakest reason to the strongest."""

    NONE = 0
    LABEL = 1  # for want of a better name
    UNKNOWN_HEADING = 2
    CORPUS = 3
    GLOSSARY = 4
    TITLE = 5


def naming_field(rows: Sequence[Topic], theme: str) -> str:
    """Return the field, `UNNAMED` if none names the rows, or "" if the reader's choice will do."""
    named = {row.name.name for row in rows if row.name}
    # In a table of orders, a `customer_name` does not name the row.
    default = UNNAMED if any(role_of(name, theme)[0] != roles.NAME for name in named) else ""
    if not (default or named.isdisjoint(("name", "title"))):
        return ""
    table = _Candidates(rows, theme)
    for field in (*named, *table.columns):
        if role_of(field)[0] == roles.FIRST:
            return field
    claims = {default: _Claim.NONE} | {field: table.claim_of(field) for field in table.columns}
    return max(claims, key=claims.__getitem__)


class _Candidates:
    def __init__(self, rows: Sequence[Topic], theme: str) -> None:
        self._rows, self._theme = rows, theme
        self._with_ids = columns_of(rows)
        self.columns = {f: own for f, own in self._with_ids.items() if not is_identifier(own[0])}
        self._meanings = {f: heading_of(own[0]).meaning.lower() for f, own in self.columns.items()}
        self._texts = [field for field, own in self.columns.items() if own[0].shape is Shape.TEXT]
        self._times = [field for field, own in self.columns.items() if is_time(own[0])]
        untimed = [field for field in self.columns if field not in self._times]
        self._labels = [
            f for f in untimed[:1] if _LABEL.search(self._meanings[f]) and not role_of(f)[0]
        ]
        self._early = [field for field in untimed if field not in self._labels][:2]

    def claim_of(self, field: str) -> _Claim:
        (role, share), is_apart = role_of(field, self._theme), self._is_apart(field)
        is_titled = self._meanings[field].endswith((" name", " title")) and is_apart
        is_in_glossary = share == 1
        if is_titled and self._early[:1] == [field] and len(self._rows) >= TELLING:
            return _Claim.TITLE
        if not self._holds_names(field, 0.5 if is_in_glossary else MOSTLY):
            return _Claim.NONE
        if field in self._labels:
            is_needed = not any(row.name for row in self._rows)
            return _Claim.LABEL if is_apart and is_needed else _Claim.NONE
        if self._phrase(field).values == roles.PLACE and self._is_beside_key(field):
            return _Claim.NONE
        if not is_in_glossary:
            return self._claim_by_place(field, role, share)
        # Many things lie in one place, so a place that recurs is a name only if the rows are dated.
        may_recur = field in self._early and (self._times or not self._phrase(field).values)
        if role == roles.NAME and (is_apart or may_recur):
            return _Claim.TITLE if is_titled else _Claim.GLOSSARY
        return _Claim.NONE

    def _claim_by_place(self, field: str, role: str, share: float) -> _Claim:
        """Judge a heading that the glossary lacks. It must come early, and before any name."""
        first, phrase, name = self.columns[field][0], self._phrase(field), self._rows[0].name
        if field not in self._early or (name and name.position < first.facts[0].position):
            return _Claim.NONE
        if role == roles.NAME and share > _USUALLY:
            return _Claim.CORPUS
        earlier = self._texts[: self._texts.index(field)] if field in self._texts else []
        if self._labels or any(map(self._is_apart, earlier)):
            return _Claim.NONE  # a coin's `ruler` follows its denomination
        if len(self._rows) < TELLING:
            is_name = field in self._texts and not _is_ordinary_word(first.text)
        elif role == roles.NAME or (phrase.values == roles.PLACE and field == self._early[0]):
            # A table's only text may name a thing that has several rows, as a country has years.
            is_series = len(self._texts) == 1 and not all(map(self._is_apart, self._times))
            return _Claim.CORPUS if self._is_apart(field) or is_series else _Claim.NONE
        else:
            is_name = self._is_apart(field)
        return _Claim.UNKNOWN_HEADING if is_name and not phrase.count else _Claim.NONE

    def _is_beside_key(self, field: str) -> bool:
        """Whether the rows are keyed as something else: with a `parcel id`, none is its county."""
        first = next(iter(self._with_ids.values()))
        noun, _, last = heading_of(first[0]).meaning.lower().rpartition(" ")
        return last == "id" and bool(lemmas(noun)) and noun not in self._meanings[field].split()

    def _holds_names(self, field: str, least_share: float) -> bool:
        own = self.columns[field]
        if own[0].shape in (Shape.PROSE, Shape.DATE) or names_kind(own[0], self._theme):
            return False
        worded = sum(_WORDED.search(statement.text) is not None for statement in own)
        is_dated = "date" in self._meanings[field].split()
        return not is_dated and worded >= least_share * len(self._rows)

    def _is_apart(self, field: str) -> bool:
        return are_apart(self.columns[field])

    def _phrase(self, field: str) -> Phrase:
        return phrase_table().phrase(self._meanings[field], Shape.TEXT, roles.ANY_THING)


def _is_ordinary_word(text: str) -> bool:
    """Whether it is an ordinary word, as "teacher" and "Dark" are, and so no name."""
    return bool(lemmas(text)) and (text.islower() or "ADJ" in lemmas(text))
