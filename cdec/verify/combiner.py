"""Running every source of evidence over texts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from cdec.records import Record
from cdec.verify.rules.annotated import Case, Evidence
from cdec.verify.rules.clauses import settle
from cdec.verify.rules.expectations import read_slots
from cdec.verify.rules.matching import match
from cdec.verify.rules.negation import check_truths
from cdec.verify.rules.people import check_people
from cdec.verify.rules.roles import judge_roles
from cdec.verify.verdict import Verdict, conclude

_BATCH = 64


class Matching:
    """The evidence that needs nothing but the record."""

    name = "matching"

    def weigh(self, cases: Sequence[Case]) -> None:
        for case in cases:
            match(case)
            check_truths(case)
            read_slots(case)
            check_people(case)


class Auditor:
    """Matching comes first, then each further source in the order given.

    A `strict` one does not give a possible paraphrase the benefit of the doubt.
    """

    def __init__(self, *further: Evidence, strict: bool = False) -> None:
        self._strict = strict
        self._sources: tuple[Evidence, ...] = (Matching(), *further)
        self.evidence = tuple(source.name for source in self._sources)

    def audit(self, record: Record, text: str) -> Verdict:
        return next(self.audit_all([(record, text)]))

    def audit_all(self, pairs: Iterable[tuple[Record, str]]) -> Iterator[Verdict]:
        stream = iter(pairs)
        while cases := [Case(record, text) for record, text in islice(stream, _BATCH)]:
            for source in self._sources:
                source.weigh(cases)
            for case in cases:
                judge_roles(case)
                settle(case, self._strict)
                yield conclude(case, self.evidence)
