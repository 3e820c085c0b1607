"""All that training learns from its corpus for `--faithful`, and its stored form."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from cdec.phrases.record_table import RecordTable
from cdec.records import Record
from cdec.records.blanks import is_blank
from cdec.verify.combiner import Auditor
from cdec.verify.grammar import NO, YES, word_set
from cdec.verify.loading import load_verifier
from cdec.verify.matching.verifier import MatchingVerifier
from cdec.verify.statistics.cooccurrence import CooccurrenceModel
from cdec.verify.statistics.phrases import PhraseVerifier
from cdec.verify.statistics.slots import SlotStatistics
from cdec.verify.verifier import Verifier

MOST_RECORDS = 20_000
_TEXTS_FOR_SLOTS = 6_000
_ANSWERS = dict.fromkeys(word_set("y t 1"), "yes") | dict.fromkeys(word_set("n f 0"), "no")


@dataclass(frozen=True)
class CorpusStatistics:
    cooccurrence: CooccurrenceModel
    slots: SlotStatistics
    table: RecordTable | None = None
    required_fields: tuple[str, ...] = ()  # of one run; not stored

    @classmethod
    def learn(cls, records: Sequence[Record]) -> "CorpusStatistics":
        statistics = cls(CooccurrenceModel(records, strict=True), SlotStatistics({}))
        pairs = [(record, text) for record in records for text in record.references]
        pairs = pairs[:: len(pairs) // _TEXTS_FOR_SLOTS + 1]
        for (record, _), verdict in zip(pairs, statistics.auditor().audit_all(pairs), strict=True):
            statistics.slots.add(record, verdict)
        return statistics

    def auditor(self, main: Verifier | None = None) -> Auditor:
        """Make a strict auditor. By default it matches values, helped by these statistics.

        A learned verifier gets no help from the counts: what is usual in a corpus is only a guess
        about one record.
        """
        main = main or MatchingVerifier(strict=True)
        counts = [self.cooccurrence] if isinstance(main, MatchingVerifier) else []
        return Auditor(main, *counts, *([PhraseVerifier(self.table)] if self.table else []))

    def faithful_auditor(self, verifier: str | None, device: str | None = None) -> Auditor:
        """Make the auditor for `--faithful`. `verifier` is the value of `--verifier`."""
        foreign = verifier is None and self.slots.words and not self.slots.is_english
        return self.auditor(None if foreign else load_verifier(verifier, True, device))

    def without_blanks(self, record: Record) -> Record:
        """Drop values such as "N/A", and spell out "Y" or "0" in a yes-or-no field."""
        facts = []
        for fact in record.facts:
            said = fact.value.lower()
            is_required = fact.name in self.required_fields
            is_odd = self.cooccurrence.is_yes_or_no(fact.name) and said not in YES | NO
            if is_odd and said in _ANSWERS:
                facts.append(fact._replace(value=_ANSWERS[said]))
            elif (is_required or not is_odd) and not is_blank(fact.value, is_required):
                facts.append(fact)
        return record if record.triples else record.with_facts(facts)

    def dumps(self) -> str:
        parts = {"corpus": self.cooccurrence.to_json(), "habits": self.slots.to_json()}
        return json.dumps(parts, ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=4)
def load_statistics(evidence: str | None) -> CorpusStatistics:
    """Parse the content of evidence.json. None gives the statistics of an empty corpus."""
    if evidence is None:
        return CorpusStatistics.learn(())
    data = json.loads(evidence)
    return CorpusStatistics(
        CooccurrenceModel.from_json(data["corpus"], strict=True),
        SlotStatistics(data["habits"]),
        RecordTable.from_json(data["phrases"]) if "phrases" in data else None,
    )


def with_table(evidence: str | None, table: RecordTable) -> str:
    """Add a record table to the content of evidence.json."""
    data = json.loads(evidence or load_statistics(None).dumps())
    return json.dumps(data | {"phrases": table.to_json()})
