"""Verifying texts against records as a wording file explains them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cdec.records import Fact, Record, normalise_name
from cdec.records.meanings import Meanings
from cdec.records.whole_table import ROWS
from cdec.verify.matching.steps import match
from cdec.verify.verifier import Assessment, Code, Finding, Pair, Reason, Verifier

_BARE_NUMBER = re.compile(r"[-+]?[\d,]*\.?\d+")
_ROW = "instance_of"


class ExplainedVerifier:
    """Shows a verifier each column's meaning, unit and codes. Findings name the record's fields."""

    def __init__(self, verifier: Verifier, meanings: Meanings) -> None:
        self._verifier, self.meanings = verifier, meanings
        self.evidence = verifier.evidence

    def verify(self, pairs: Sequence[Pair]) -> list[Assessment]:
        records = [self._explained(pair.record) for pair in pairs]
        shown = [
            Pair(record, pair.document, match(record, pair.document))
            for record, pair in zip(records, pairs, strict=True)
        ]
        found = zip(self._verifier.verify(shown), records, pairs, strict=True)
        return [_restored(assessment, record, pair.record) for assessment, record, pair in found]

    def _explained(self, record: Record) -> Record:
        facts = []
        for fact in record.facts:
            is_of_row = fact.path[:1] == (ROWS,) and fact.name.startswith(ROWS)  # of a whole table
            column = self.meanings.of(fact.name.removeprefix(f"{ROWS}_" * is_of_row))
            value = column.decoded(fact.value) or column.iso_date(fact.value) or fact.value
            if _BARE_NUMBER.fullmatch(value):
                value = f"{value} {column.currency or column.unit}".strip()
            path = fact.path
            if column.means and path and isinstance(path[-1], str):
                path = (*path[:-1], column.means)
            facts.append(
                Fact(normalise_name(column.means) or fact.name, value, fact.position, path)
            )
        if self.meanings.row and not record.triples:
            last = max((fact.position for fact in facts), default=-1)
            facts.append(Fact(_ROW, self.meanings.row, last + 1, ()))
        return replace(record.with_facts(facts), origins=())


def explaining(verifier: Verifier, meanings: Meanings | None) -> Verifier:
    return ExplainedVerifier(verifier, meanings) if meanings else verifier


def _restored(assessment: Assessment, shown: Record, record: Record) -> Assessment:
    """Point the findings at the facts of `record`, which `shown` has under other names."""
    facts = {fact.position: fact for fact in record.facts}
    names = {new.name: old.name for new, old in zip(shown.facts, record.facts, strict=False)}

    def restored(finding: Finding) -> Finding:
        reason, source = finding.reason, finding.source
        message = reason.message and " ".join(names.get(w, w) for w in reason.message.split(" "))
        reason = reason._replace(message=message, field=reason.field and names.get(reason.field))
        if source is None:
            return finding._replace(reason=reason)
        if source.position not in facts:
            if reason.code in (Code.VALUE, Code.INFERRED):
                reason = Reason(Code.INFERRED, "the wording file says what a row is")
            return finding._replace(reason=reason, source=None)
        fact = facts[source.position]
        index = min(source.index, len(fact.value.split()) - 1)
        source = replace(source, field=fact.name, index=index, path=fact.path)
        return finding._replace(reason=reason, source=source)

    return replace(
        assessment,
        findings=list(map(restored, assessment.findings)),
        fields_covered=[names[name] for name in assessment.fields_covered if name in names],
    )
