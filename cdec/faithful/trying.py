"""Trying a wording on rows that cover its branches, to find what is wrong with the wording."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cdec.faithful.branches import BranchChecker, branch_of
from cdec.records import Record
from cdec.records.limits import listing
from cdec.records.names import loose_name
from cdec.verify.verifier import Verifier
from cdec.writers.wording.covering import covering
from cdec.writers.wording.template.rendering import Draft
from cdec.writers.wording.writer import WordingWriter

_MOST_TRIED = 40  # rows
_SLIP = re.compile(
    r"\b([a-z]+) \1\b|\b(?:and|with|of|a|an|the|has|is)[.,]|^[.,]|[.,] ?[.,](?![.,])|\(\)"
)


class Tryout(NamedTuple):
    texts: list[tuple[Record, str]]  # the first cover most
    faults: list[str]


def try_wording(
    writer: WordingWriter, records: Sequence[Record], load: Callable[[], Verifier]
) -> Tryout:
    drafts = {id(record): writer.word(record).draft for record in records}

    def features(record: Record) -> list[object]:
        draft = drafts[id(record)]
        return [*map(branch_of, draft.sentences), *draft.empty, bool(draft.sentences)]

    checker, faults = BranchChecker(writer, load, records), dict[str, str]()
    rows = covering(records, features, _MOST_TRIED)
    for record in rows:
        draft = drafts[id(record)]
        for fault in (fault for ruling in checker.rule(record, draft) for fault in ruling.faults):
            faults.setdefault(fault.words, f"no column backs “{fault.words}”: {fault.reason}")
        for key, slip in _slips(writer, record, draft):
            faults.setdefault(key, f"{slip}, in: {draft.text}" if draft.text else slip)
    return Tryout([(record, drafts[id(record)].text) for record in rows], list(faults.values()))


def _slips(writer: WordingWriter, record: Record, draft: Draft) -> Iterator[tuple[str, str]]:
    """Yield the faults that need no verifier, each with a key by which it is told once."""
    for name in draft.empty:
        yield f"{{{name}}}", f"{name} is printed where it is empty, so its sentence is left out"
    if not draft.sentences and not draft.empty:
        filled = {loose_name(fact.name) for fact in record.facts if not writer.cells.is_blank(fact)}
        empty = [name for name in writer.wording.named_fields if loose_name(name) not in filled]
        yield "", "a row gets no text" + f" if it lacks {listing(empty)}" * bool(empty)
    for sentence in draft.sentences if writer.wording.lang.startswith("en") else ():
        own = "".join("X" if piece.facts else piece.text for piece in sentence)
        if slip := _SLIP.search(own):
            yield slip[0], f"a sentence breaks at “{slip[0]}”"
    for banned in writer.options.banned_in(draft.text):
        yield banned[0], f"“{banned[0]}” is banned"
    if writer.is_too_long(draft):
        yield "too long", f"a text has over {writer.options.max_words} words"
