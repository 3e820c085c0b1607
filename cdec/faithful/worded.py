"""`--faithful` for a wording: its values are true by construction, and its branches are checked."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from cdec.faithful.branches import BranchChecker, Fault, Ruling, is_claim, words_in
from cdec.records import Fact, Record
from cdec.records.blanks import is_blank
from cdec.results import CHECKED, NEEDS_REVIEW, Generation, Token
from cdec.writers.wording.template.finishing import Piece, Sentence
from cdec.writers.wording.tokens import source_in, tokens_of
from cdec.writers.wording.writer import Worded
from cdec.writers.writer import Request

logger = logging.getLogger(__name__)

_MOST_WARNINGS = 20
_OWN_WORD = "the template's own word"


class CheckedWording:
    """Gives each of a wording's texts a status. It never cuts a sentence that a user wrote."""

    def __init__(self, checker: BranchChecker) -> None:
        self._writer, self._checker = checker.writer, checker
        self._reported: set[Fault] = set()

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        return [[self._text(request.record)] for request in requests]

    def _text(self, record: Record) -> Generation:
        worded, rulings = self._word(record, [])
        self._writer.report([worded])
        draft, faults = worded.draft, [fault for ruling in rulings for fault in ruling.faults]
        self._report(faults)
        problems = [f"the template says “{words}”: {reason}" for words, reason in faults]
        problems += [f"{name} is empty, so its sentence is left out" for name in draft.empty]
        problems += self._unmet_demands(record, worded)
        notes = list(dict.fromkeys(ruling.caveat or "" for ruling in rulings))
        notes += [f"left out: {', '.join(worded.left_out)}"] * bool(worded.left_out)
        tokens: list[Token] = []
        for sentence, ruling in zip(draft.sentences, rulings, strict=True):
            backing = _with_facts(ruling.backing, record) if ruling.backing else ()
            for piece in sentence:
                tokens += (
                    tokens_of(piece) if piece.facts else _own_tokens(piece, backing, ruling.faults)
                )
        return Generation(
            id=record.id,
            text=draft.text,
            tokens=tuple(tokens),
            score=0.0,
            is_html=draft.is_html,
            status=NEEDS_REVIEW if problems else CHECKED,
            reason="; ".join(filter(None, [*dict.fromkeys(problems), *notes])) or None,
        )

    def doubts(self, record: Record) -> list[str]:
        """Return the fields of a record whose proposed phrases the verifier doubts."""
        self._word(record, doubted := list[str]())
        return doubted

    def _word(self, record: Record, doubted: list[str]) -> tuple[Worded, list[Ruling]]:
        """Word a record. A phrase that cdec proposed gives way, and its field joins `doubted`."""
        for _ in range(3):
            worded = self._writer.word(record, doubted)
            rulings = self._checker.rule(record, worded.draft)
            if not (self._writer.is_proposed and any(ruling.faults for ruling in rulings)):
                break
            for sentence, ruling in zip(worded.draft.sentences, rulings, strict=True):
                doubted += {
                    f for fault in ruling.faults for f in _fields_near(fault, sentence, worded)
                }
        return worded, rulings

    def _unmet_demands(self, record: Record, worded: Worded) -> Iterator[str]:
        options, draft = self._writer.options, worded.draft
        if not draft.sentences:
            yield (
                "the wording says nothing of this record"
                if record.fields
                else "the record is empty"
            )
            return
        if options.named_fields:
            present = {name for name, value in record.fields if not is_blank(value, True)}
            missing = present - {*draft.fields, *worded.implied}
            yield from (
                f"does not state {name}" for name in options.named_fields if name in missing
            )
        if self._writer.is_too_long(draft):
            yield f"has {len(draft.text.split())} words, over the limit of {options.max_words}"
        yield from (f"“{found[0]}” is banned" for found in options.banned_in(draft.text))

    def _report(self, faults: Sequence[Fault]) -> None:
        for fault in faults if not self._writer.is_proposed else ():
            if (
                fault._replace(reason="") not in self._reported
                and len(self._reported) < _MOST_WARNINGS
            ):
                self._reported.add(fault._replace(reason=""))
                logger.warning(
                    "%s says “%s”: %s. Its rows need review; reword it, explain the column under "
                    "[columns], or if it is true, add it to approved = […]",
                    *(self._writer.wording.source, *fault),
                )


def _fields_near(fault: Fault, sentence: Sentence, worded: Worded) -> list[str]:
    """Return the field whose clause holds a fault: the nearest value's, or else those unprinted."""
    for i, piece in enumerate(sentence):
        if piece.facts and f"{{{piece.facts[0].name}}}" in fault.words:
            return [piece.facts[0].name]
        if not piece.facts and (at := piece.text.lower().find(fault.words.lower())) >= 0:
            boundary = re.compile(r", | and |; ")
            sides = [(i + 1, piece.text[at:]), (i - 1, piece.text[:at])]
            for j, between in sides:
                if 0 <= j < len(sentence) and sentence[j].facts and not boundary.search(between):
                    return [sentence[j].facts[0].name]
    return [field for field in worded.implied if field not in worded.draft.fields]


def _with_facts(backing: Sequence[tuple[str, str]], record: Record) -> tuple[tuple[str, Fact], ...]:
    facts = {fact.name: fact for fact in record.facts}
    return tuple((word, facts[field]) for word, field in backing if field in facts)


@lru_cache(maxsize=1 << 12)
def _own_tokens(
    piece: Piece, backing: tuple[tuple[str, Fact], ...], faults: tuple[Fault, ...]
) -> tuple[Token, ...]:
    facts = dict(backing)
    reasons = {word: fault.reason for fault in faults for word in words_in(fault.words)}

    def with_evidence(token: Token) -> Token:
        if fact := facts.get(word := token.token.lower()):
            evidence = f"refers to the {fact.name} column"
            return replace(token, source=source_in(fact), evidence=evidence, inferred=True)
        return replace(token, evidence=reasons.get(word, _OWN_WORD)) if is_claim(word) else token

    return tuple(map(with_evidence, tokens_of(piece)))
