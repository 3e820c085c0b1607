"""Counts of how a corpus builds sentences: which fields it states, and what may stand where."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from cdec.records import Record
from cdec.results import Source
from cdec.verify.grammar import INDEFINITE
from cdec.verify.language import language
from cdec.verify.names import is_name_field
from cdec.verify.shallow_parse import ShallowParse
from cdec.verify.statistics.phrasing import Slot, shapes, slots, stretches
from cdec.verify.values.terms import terms_of
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Code, Flaw

RARELY = 0.1  # a field stated in a smaller share of its texts is not worth stating
_COMPLETE = 0.75  # of all values
_KNOWN_SLOT = 30  # uses, before what a slot has never held counts against a text
_EXPECTED = 2.0  # times that chance alone would have put two words together
_WHOLE_ODDS = 20
_FIELD_SHARE = 0.1  # of the texts with a field, for any of its values to fit a place


class Problem(NamedTuple):
    """Something that is, or may be, wrong with a text."""

    message: str
    start: int = 0  # the words at fault, if some are
    end: int = 0


class SlotStatistics:
    """A slot is the noun phrase after some function words, such as "is a" or "plays for"."""

    def __init__(self, counts: Mapping[str, Mapping[str, int]]) -> None:
        """`counts` are named tables; `add` shows what each one counts."""
        self._counts = defaultdict(Counter[str], {k: Counter(v) for k, v in counts.items()})

    def add(self, record: Record, verdict: Verdict) -> None:
        text, counts = ShallowParse(verdict.tokens), self._counts
        counts["flaws"][verdict.ill_formed or ""] += 1
        counts["languages"][language(text.keys)] += 1
        counts["words"].update(text.keys[:-1])
        counts["offered"].update(list(dict(record.fields)))
        counts["stated"].update(sorted(stated_fields(record, verdict)))
        for slot in slots(text):
            counts["slots"][slot.lead] += 1
            for i in range(slot.start, slot.head + 1):
                counts[_place(slot, i)].update(_fillers(text, i))
        for stretch in stretches(record, text):
            counts["copied"].update(text.keys[stretch.first : stretch.last + 1])
            counts["cut" if stretch.cut_left or stretch.cut_right else "whole"][stretch.field] += 1
            counts["starts"][text.keys[stretch.first]] += 1
            counts["ends"][text.keys[stretch.last]] += 1
        for left, right in pairwise(shapes(text)):
            counts["all"]["shapes"] += 1
            counts["shapes"][right] += 1
            counts["pairs"][f"{left} {right}"] += 1

    def to_json(self) -> dict[str, dict[str, Any]]:
        """Leave out what was seen once, unless its absence would count against a text."""
        counts = self._counts
        unknown = {lead for lead, n in counts["slots"].items() if n < _KNOWN_SLOT}
        kept = {
            name: {key: n for key, n in table.items() if n > 1 or name in ("flaws", "languages")}
            for name, table in counts.items()
            if name.partition(": ")[2] not in unknown
        }
        pairs = counts["pairs"].items()
        return kept | {"pairs": {pair: n for pair, n in pairs if self._is_expected(pair)}}

    @property
    def lang(self) -> str:
        """The commonest language among those with known function words; English if in doubt."""
        return max(self._counts["languages"].items(), key=lambda item: item[1], default=["en"])[0]

    @property
    def words(self) -> Collection[str]:
        return self._counts["words"].keys()

    @cached_property
    def names_subjects(self) -> bool:
        """Do most records have a name?"""
        offered = self._counts["offered"].items()
        named = [n for field, n in offered if is_name_field(field)]
        return 2 * sum(named) > self._counts["flaws"].total()

    @cached_property
    def states_everything(self) -> bool:
        """Are the texts meant to state all of a record's fields, rather than a choice of them?"""
        return self._counts["stated"].total() > _COMPLETE * self._counts["offered"].total()

    def rate(self, field: str) -> float:
        """Return the share of texts that state this field when they could, smoothed towards 0."""
        return self._counts["stated"][field] / (self._counts["offered"][field] + 2)

    def is_given_whole(self, field: str) -> bool:
        """Do training texts nearly always copy this field's items whole?"""
        return self._counts["whole"][field] > _WHOLE_ODDS * (self._counts["cut"][field] + 1)

    def is_usually_whole(self, field: str) -> bool:
        """Do training texts copy all of this field's items more often than a part of one?"""
        return self._counts["whole"][field] > self._counts["cut"][field]

    def is_flawed(self, verdict: Verdict) -> bool:
        """Is the text ill-formed? A missing full stop is no flaw if most texts lack one."""
        flaws = self._counts["flaws"]
        usual = verdict.ill_formed is Flaw.NO_FULL_STOP and flaws[Flaw.NO_FULL_STOP] > flaws[""]
        return verdict.ill_formed is not None and not usual

    def unusual_wording(self, text: ShallowParse) -> Iterator[Problem]:
        """Yield words and bigrams that training texts never use in this position."""
        for slot in slots(text):
            # After "the" or "for" comes a name, and any name may.
            closed = slot.lead.rpartition(" ")[2] in INDEFINITE
            if closed and self._counts["slots"][slot.lead] >= _KNOWN_SLOT:
                for i in range(slot.start, slot.head + 1):
                    if not self._fits(text, slot, i):
                        reason = f"“{text.words[i].token}” is unusual after “{slot.lead}”"
                        yield Problem(reason, i, i + 1)
        for pair in map(" ".join, pairwise(shapes(text))):
            if not self._counts["pairs"][pair] and self._is_expected(pair):
                yield Problem(f"no training text has “{pair.strip()}”")

    def fragments(self, record: Record, text: ShallowParse) -> Iterator[Problem]:
        """Yield parts of values that training texts do not use without the rest."""
        for first, last, field, cut_left, cut_right in stretches(record, text):
            if (cut_left and not self._mostly("starts", text.keys[first])) or (
                cut_right and not self._mostly("ends", text.keys[last])
            ):
                said = " ".join(word.token for word in text.words[first : last + 1])
                yield Problem(f"“{said}” is only a part of {field}", first, last + 1)

    def _mostly(self, table: str, word: str) -> bool:
        return self._counts[table][word] >= max(2, self._counts["copied"][word] / 2)

    def _is_expected(self, pair: str) -> bool:
        counts, (left, right) = self._counts["shapes"], pair.split(" ")
        return counts[left] * counts[right] >= _EXPECTED * self._counts["all"]["shapes"] > 0

    def _fits(self, text: ShallowParse, slot: Slot, i: int) -> bool:
        """Has the corpus put word `i`, or other values of its field, in this slot?"""
        here, (word, *fields) = self._counts[_place(slot, i)], _fillers(text, i)
        if i == slot.head and (modifies := self._counts[_place(slot, -1)][word]) >= 5:
            return here[word] >= modifies / 5  # "a British", "a football"
        if i < slot.head and fields and text.words[i + 1].source == _next(text.words[i].source):
            return True  # it stands before the same word in the value
        offered = self._counts["offered"]
        usual = any(here[f] >= max(2, _FIELD_SHARE * offered[f[1:-1]]) for f in fields)
        inferred = i < slot.head and (text.words[i].code is Code.INFERRED or text.is_nationality(i))
        return here[word] > 1 or usual or inferred


def stated_fields(record: Record, verdict: Verdict) -> set[str]:
    """Return the fields whose values the text states, and any that repeat those values."""
    names = {w.source.field for w in verdict.tokens if w.source and w.code is Code.VALUE}
    names.update(verdict.fields_covered)
    for day, month in pairwise(verdict.tokens):  # a day beside an invented month states nothing
        invented = not month.supported and terms_of(month.token, "en")[0].month
        if invented and day.source and day.token.isdecimal():
            names.discard(day.source.field)
    values = {value.lower() for name, value in record.fields if name in names and len(value) > 3}
    return names | {name for name, value in record.fields if value.lower() in values}


def _next(source: Source | None) -> Source | None:
    return source and replace(source, index=source.index + 1)


def _place(slot: Slot, i: int) -> str:
    return f"{'heads' if i == slot.head else 'modifiers'}: {slot.lead}"


def _fillers(text: ShallowParse, i: int) -> list[str]:
    """Return the keys under which word `i` is counted: itself, and its field if it has one."""
    source = text.words[i].source if text.is_value(i) else None
    return [text.keys[i], f"<{source.field}>"] if source else [text.keys[i]]
