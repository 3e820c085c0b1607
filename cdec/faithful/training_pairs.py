"""Repairing training pairs, so that each text says only what its record says, and says it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cdec.faithful.cleaning import clean
from cdec.records import Record
from cdec.verify.combiner import Auditor
from cdec.verify.rules.facts import FactIndex
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.slots import SlotStatistics, stated_fields
from cdec.verify.verdict import Verdict

_USUALLY = 0.4  # a field stated in this share of its texts is one that a text should state


def repaired_pairs(
    statistics: CorpusStatistics, records: Iterable[Record], counts: Counter[str]
) -> Iterator[Record]:
    """Yield a record for each usable text. `counts` gets the texts kept, repaired and left out."""
    auditor, slots = statistics.auditor(), statistics.slots
    for record in records:
        verdicts = list(auditor.audit_all((record, text) for text in record.references))
        sound = [v for v in verdicts if not v.spans and not slots.is_flawed(v)]
        # A repair can be clumsy, so none is used where people wrote a sound text.
        texts = filter(None, (clean(auditor, record, v, recast=True) for v in sound or verdicts))
        kept = [v for v in (auditor.audit(record, t) for t in texts) if not slots.is_flawed(v)]
        counts["kept" if sound else "repaired"] += len(kept)
        counts["left out"] += len(verdicts) - len(kept)
        yield from (_without_unstated(auditor, slots, record, verdict) for verdict in kept)


def _without_unstated(
    auditor: Auditor, slots: SlotStatistics, record: Record, verdict: Verdict
) -> Record:
    """Drop each usual field that the text skips, or the model would learn to skip it."""
    pair = replace(record, references=(verdict.text,), columns=())
    stated = stated_fields(record, verdict)
    facts = [] if record.triples else FactIndex(record, "en").all
    for name in dict.fromkeys(fact.name for fact in facts if fact.kind is not Kind.NAME):
        if name not in stated and slots.rate(name) >= _USUALLY:
            shorter = pair.with_facts([fact for fact in pair.facts if fact.name != name])
            if not auditor.audit(shorter, verdict.text).spans:
                pair = shorter
    return pair
