"""What `--faithful` learns from the training corpus. It travels in the model folder."""

import json
from collections.abc import Sequence
from functools import lru_cache

from cdec.faithful.habits import Habits
from cdec.records import Record
from cdec.support import Auditor
from cdec.support.corpus import Corpus

MOST_RECORDS = 20_000
_TEXTS_FOR_HABITS = 6_000


class Knowledge:
    def __init__(self, corpus: Corpus, habits: Habits) -> None:
        self.corpus, self.habits = corpus, habits
        self.auditor = Auditor(corpus, strict=True)

    @classmethod
    def learn(cls, records: Sequence[Record]) -> "Knowledge":
        corpus, habits = Corpus(records), Habits({})
        pairs = [(record, text) for record in records for text in record.references]
        pairs = pairs[:: len(pairs) // _TEXTS_FOR_HABITS + 1]
        verdicts = Auditor(corpus, strict=True).audit_all(pairs)
        for (record, _), verdict in zip(pairs, verdicts, strict=True):
            habits.add(record, verdict)
        return cls(corpus, habits)

    def dumps(self) -> str:
        parts = {"corpus": self.corpus.to_json(), "habits": self.habits.to_json()}
        return json.dumps(parts, ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=4)
def loads(text: str | None) -> Knowledge:
    """With no text, the knowledge of a model that has learned nothing."""
    if text is None:
        return Knowledge.learn(())
    data = json.loads(text)
    return Knowledge(Corpus.from_json(data["corpus"]), Habits(data["habits"]))
