"""What `--faithful` learns from the training corpus. It travels in the model folder."""

import json
from collections.abc import Sequence
from functools import lru_cache

from cdec.phrases.record_table import RecordTable
from cdec.records import Record
from cdec.verify.combiner import Auditor
from cdec.verify.grammar import NO, YES, word_set
from cdec.verify.rules.cooccurrence import CooccurrenceModel
from cdec.verify.rules.verifier import RuleVerifier
from cdec.verify.statistics.slots import SlotStatistics

MOST_RECORDS = 20_000
_TEXTS_FOR_HABITS = 6_000
_BLANKS = word_set("n/a n.a. #n/a unknown null nan tbd tba tbc unspecified - -- – — ? ?? ???")
_ANSWERS = dict.fromkeys(word_set("y t 1"), "yes") | dict.fromkeys(word_set("n f 0"), "no")


class CorpusStatistics:
    def __init__(
        self, corpus: CooccurrenceModel, habits: SlotStatistics, table: RecordTable | None = None
    ) -> None:
        self.corpus, self.habits, self.table = corpus, habits, table
        self.auditor = Auditor(RuleVerifier(corpus, table, strict=True))

    @classmethod
    def learn(cls, records: Sequence[Record]) -> "CorpusStatistics":
        corpus, habits = CooccurrenceModel(records, strict=True), SlotStatistics({})
        pairs = [(record, text) for record in records for text in record.references]
        pairs = pairs[:: len(pairs) // _TEXTS_FOR_HABITS + 1]
        verdicts = Auditor(RuleVerifier(corpus, strict=True)).audit_all(pairs)
        for (record, _), verdict in zip(pairs, verdicts, strict=True):
            habits.add(record, verdict)
        return cls(corpus, habits)

    def facts_only(self, record: Record) -> Record:
        """Without the cells that say nothing; and with any form of yes or no as that word."""
        facts = []
        for fact in record.facts:
            said = fact.value.lower()
            if self.corpus.is_yes_or_no(fact.name) and said not in YES | NO:
                facts += [fact._replace(value=_ANSWERS[said])] if said in _ANSWERS else []
            elif said not in _BLANKS:
                facts.append(fact)
        return record if record.triples or facts == record.facts else record.with_facts(facts)

    def dumps(self) -> str:
        parts = {"corpus": self.corpus.to_json(), "habits": self.habits.to_json()}
        return json.dumps(parts, ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=4)
def loads(text: str | None) -> CorpusStatistics:
    """With no text, the knowledge of a model that has learned nothing."""
    if text is None:
        return CorpusStatistics.learn(())
    data = json.loads(text)
    table = RecordTable.from_json(data["phrases"]) if "phrases" in data else None
    return CorpusStatistics(
        CooccurrenceModel.from_json(data["corpus"], strict=True),
        SlotStatistics(data["habits"]),
        table,
    )


def with_table(text: str | None, table: RecordTable) -> str:
    return json.dumps(json.loads(text or loads(None).dumps()) | {"phrases": table.to_json()})
