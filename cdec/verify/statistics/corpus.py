"""All that training learns from its corpus for `--faithful`, and its stored form."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cdec.records import Record
from cdec.records.blanks import is_blank
from cdec.store.migrations import upgrade_statistics
from cdec.verify.auditing import audit_all
from cdec.verify.grammar import NO, YES, word_set
from cdec.verify.language import is_english
from cdec.verify.loading import MATCHING, load_verifier
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.statistics.cooccurrence import CooccurrenceModel
from cdec.verify.statistics.slots import SlotStatistics
from cdec.verify.verifier import Pair, Verifier

MOST_RECORDS = 20_000
_TEXTS_FOR_SLOTS, _TEXTS_FOR_LANGUAGE = 6_000, 50
_ANSWERS = dict.fromkeys(word_set("y t 1"), "yes") | dict.fromkeys(word_set("n f 0"), "no")


@dataclass(frozen=True)
class CorpusStatistics:
    cooccurrence: CooccurrenceModel
    slots: SlotStatistics
    is_english: bool  # False if there is no corpus

    @classmethod
    def learn(cls, records: Sequence[Record]) -> "CorpusStatistics":
        statistics = cls(
            CooccurrenceModel(records, strict=True), SlotStatistics({}), has_english_texts(records)
        )
        pairs = [(record, text) for record in records for text in record.references]
        pairs = pairs[:: len(pairs) // _TEXTS_FOR_SLOTS + 1]
        for (record, _), verdict in zip(pairs, audit_all(statistics.verifier, pairs), strict=True):
            statistics.slots.add(record, verdict)
        return statistics

    @property
    def verifier(self) -> MatchingVerifier:
        """A verifier that marks every word which neither the record nor these counts back."""
        return MatchingVerifier(strict=True, corpus=self.cooccurrence)

    def faithful_verifier(self, name: str | None, device: str, *, strict: bool) -> Verifier:
        """Return the verifier for `--faithful`. `name` is the value of `--verifier`.

        Where only values are matched, it is always strict.
        """
        if name is None and self.slots.words and not self.is_english:
            return self.verifier
        return load_verifier(
            name, device, strict=strict or name == MATCHING, corpus=self.cooccurrence
        )

    def without_blanks(self, record: Record, required: Collection[str] = ()) -> Record:
        """Drop values such as "N/A", and spell out "Y" or "0" in a yes-or-no field."""
        facts = []
        for fact in record.facts:
            said = fact.value.lower()
            is_required = fact.name in required
            is_odd = self.cooccurrence.is_yes_or_no(fact.name) and said not in YES | NO
            if is_odd and said in _ANSWERS:
                facts.append(fact._replace(value=_ANSWERS[said]))
            elif (is_required or not is_odd) and not is_blank(fact.value, is_required):
                facts.append(fact)
        return record if record.triples else record.with_facts(facts)

    def dumps(self) -> str:
        parts = {
            "corpus": self.cooccurrence.to_json(),
            "habits": self.slots.to_json(),
            "english": self.is_english,
        }
        return json.dumps(parts, ensure_ascii=False, separators=(",", ":"))


def has_english_texts(records: Sequence[Record]) -> bool:
    """Judge a corpus by a sample of its texts."""
    sample = records[:: len(records) // _TEXTS_FOR_LANGUAGE + 1]
    pairs = [Pair.of(record, text) for record in sample for text in record.references[:1]]
    return bool(pairs) and is_english([word for pair in pairs for word in pair.match.own_words()])


@lru_cache(maxsize=4)
def load_statistics(stored: str | None) -> CorpusStatistics:
    """Parse the content of evidence.json. None gives the statistics of an empty corpus."""
    if stored is None:
        return CorpusStatistics.learn(())
    data = json.loads(stored)
    upgrade_statistics(data)
    return CorpusStatistics(
        CooccurrenceModel.from_json(data["corpus"], strict=True),
        SlotStatistics(data["habits"]),
        data["english"],
    )
