"""The `Writer` protocol: a batch of records in, candidate texts for each out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from cdec.records import Record
from cdec.results import Generation, Source, Token


class Request(NamedTuple):
    record: Record
    rejections: Sequence[Generation] = ()  # this writer's earlier texts for it, with their reasons


class Writer(Protocol):
    def write(self, requests: Sequence[Request]) -> Sequence[Iterable[Generation]]:
        """Return the candidates for each request, best first. There may be none.

        A candidate's tokens spell its text. Candidates may be made lazily, since the caller
        stops at the first that it accepts.
        """


def best_texts(writer: Writer, records: Sequence[Record]) -> list[Generation]:
    """Return each record's best text, with the other candidates as its `alternatives`."""
    results = []
    for record, candidates in zip(records, writer.write(list(map(Request, records))), strict=True):
        best, *others = list(candidates) or [empty_text(record)]
        results.append(replace(best, alternatives=tuple(others)))
    return results


def empty_text(record: Record) -> Generation:
    return Generation(id=record.id, text="", tokens=(), score=0.0)


def certain_token(word: str, source: Source | None = None) -> Token:
    """Make a token for a word that no model chose: its confidence is 1."""
    return Token(
        token=word,
        confidence=1.0,
        source=source,
        deleted=False,
        probability=1.0,
        attention=float(source is not None),
        base_probability=None,
        evidence="in the record" if source else None,
    )
