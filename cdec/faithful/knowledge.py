"""What `--faithful` learns from the training corpus. It travels in the model folder."""

import json
from collections.abc import Sequence
from functools import lru_cache

from cdec.faithful.habits import Habits
from cdec.phrases.record_table import RecordTable
from cdec.records import Record
from cdec.verify import Auditor
from cdec.verify.grammar import NO, YES
from cdec.verify.rules.cooccurrence import Corpus
from cdec.verify.rules.lexicon import words
from cdec.verify.rules.phrases import Phrases

MOST_RECORDS = 20_000
_TEXTS_FOR_HABITS = 6_000
_BLANKS = words("n/a n.a. #n/a unknown null nan tbd tba tbc unspecified - -- – — ? ?? ???")
_ANSWERS = dict.fromkeys(words("y t 1"), "yes") | dict.fromkeys(words("n f 0"), "no")


class Knowledge:
    def __init__(self, corpus: Corpus, habits: Habits, table: RecordTable | None = None) -> None:
        self.corpus, self.habits, self.table = corpus, habits, table
        self.auditor = Auditor(corpus, *([Phrases(table)] if table else []), strict=True)

    @classmethod
    def learn(cls, records: Sequence[Record]) -> "Knowledge":
        corpus, habits = Corpus(records, strict=True), Habits({})
        pairs = [(record, text) for record in records for text in record.references]
        pairs = pairs[:: len(pairs) // _TEXTS_FOR_HABITS + 1]
        verdicts = Auditor(corpus, strict=True).audit_all(pairs)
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
def loads(text: str | None) -> Knowledge:
    """With no text, the knowledge of a model that has learned nothing."""
    if text is None:
        return Knowledge.learn(())
    data = json.loads(text)
    table = RecordTable.from_json(data["phrases"]) if "phrases" in data else None
    return Knowledge(Corpus.from_json(data["corpus"], strict=True), Habits(data["habits"]), table)


def with_table(text: str | None, table: RecordTable) -> str:
    return json.dumps(json.loads(text or loads(None).dumps()) | {"phrases": table.to_json()})
