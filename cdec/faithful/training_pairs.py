"""Repairing training pairs, so that each text says only what its record says, and says it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cdec.faithful.repair import shortened
from cdec.records import Record
from cdec.verify.auditing import audit_records
from cdec.verify.names import subject_names
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.slots import stated_fields
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Verifier

_USUALLY = 0.4  # a field stated in this share of its texts is one that a text should state


def repaired_pairs(
    statistics: CorpusStatistics,
    verifier: Verifier,
    records: Iterable[Record],
    counts: Counter[str],
) -> Iterator[Record]:
    """Yield a record for each usable text. `counts` gets the texts kept, repaired and left out."""
    slots = statistics.slots
    for record, verdicts in audit_records(verifier, ((r, r.references) for r in records)):
        sound = [v for v in verdicts if not v.unsupported_spans and not slots.is_flawed(v)]
        # A repair can be clumsy, so none is used where people wrote a sound text.
        repaired = (shortened(record, verdict, recast=True) for verdict in sound or verdicts)
        kept = [verdict for verdict in repaired if verdict and not slots.is_flawed(verdict)]
        counts["kept" if sound else "repaired"] += len(kept)
        counts["left out"] += len(verdicts) - len(kept)
        yield from (without_unstated(statistics, record, verdict) for verdict in kept)


def without_unstated(statistics: CorpusStatistics, record: Record, verdict: Verdict) -> Record:
    """Drop each usual field that the text skips, or the model would learn to skip it."""
    pair = replace(record, references=(verdict.text,), columns=())
    if record.triples:
        return pair
    needed = stated_fields(record, verdict) | {fact.name for fact in subject_names(record)}
    needed |= {word.source.field for word in verdict.tokens if word.source}
    rate = statistics.slots.rate
    return pair.with_facts([f for f in pair.facts if f.name in needed or rate(f.name) < _USUALLY])
