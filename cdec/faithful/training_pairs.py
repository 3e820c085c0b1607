"""Training pairs whose text says only what the record says, and whose record is said."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cdec.faithful.cleaning import clean
from cdec.records import Record
from cdec.verify.rules.facts import FactIndex
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.slots import stated
from cdec.verify.verdict import Verdict

_USUALLY = 0.4  # a field stated in this share of its texts is one that a text should state


def repaired(
    knowledge: CorpusStatistics, records: Iterable[Record], counts: Counter[str]
) -> Iterator[Record]:
    """Each with one text. `counts` gets the texts kept, repaired and left out."""
    auditor, habits = knowledge.auditor, knowledge.habits
    for record in records:
        verdicts = list(auditor.audit_all((record, text) for text in record.references))
        sound = [v for v in verdicts if not v.spans and not habits.is_flawed(v)]
        # A repair can be clumsy, so none is used where people wrote a sound text.
        texts = filter(None, (clean(auditor, record, v, recast=True) for v in sound or verdicts))
        kept = [v for v in (auditor.audit(record, t) for t in texts) if not habits.is_flawed(v)]
        counts["kept" if sound else "repaired"] += len(kept)
        counts["left out"] += len(verdicts) - len(kept)
        yield from (_without_unsaid(knowledge, record, verdict) for verdict in kept)


def _without_unsaid(knowledge: CorpusStatistics, record: Record, verdict: Verdict) -> Record:
    """A text that skips a usual field would teach the model to skip it, so the field goes."""
    pair, said = replace(record, references=(verdict.text,), columns=()), stated(record, verdict)
    facts = [] if record.triples else FactIndex(record, "en").all
    for name in dict.fromkeys(fact.name for fact in facts if fact.kind is not Kind.NAME):
        if name not in said and knowledge.habits.rate(name) >= _USUALLY:
            shorter = pair.with_facts([fact for fact in pair.facts if fact.name != name])
            if not knowledge.auditor.audit(shorter, verdict.text).spans:
                pair = shorter
    return pair
