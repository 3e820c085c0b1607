"""The checks that a text does what was asked of it, beyond being faithful."""

from collections.abc import Callable, Iterator, Sequence

from cdec.faithful.checking import Requirement
from cdec.records import Record
from cdec.records.blanks import is_blank
from cdec.verify.statistics.slots import Problem
from cdec.verify.verdict import Verdict
from cdec.writers.demands import Demands
from cdec.writers.wording.statements import Topic

_ENOUGH_FACTS = 4


def editors_requirement(demands: Demands) -> Requirement:
    def check(record: Record, verdict: Verdict) -> Iterator[Problem]:
        present = {name for name, value in record.fields if not is_blank(value, True)}
        for name in demands.named_fields:
            if name in present and name not in verdict.fields_covered:
                yield Problem(f"does not state {name}")
        if demands.max_words and (count := len(verdict.text.split())) > demands.max_words:
            yield Problem(f"has {count} words, over the limit of {demands.max_words}")
        for match in demands.banned_in(verdict.text):
            words = verdict.document.words_in(*match.span())
            yield Problem(f"“{match[0]}” is banned", words.start, words.stop)

    return check


def enough_facts(choose: Callable[[Record], Sequence[Topic]]) -> Requirement:
    """Refuse a text that is faithful only because it says little of what `choose` offered."""

    def check(record: Record, verdict: Verdict) -> Iterator[Problem]:
        offered = sum(len(topic.statements) + bool(topic.name) for topic in choose(record))
        places = {(w.source.field, w.source.position) for w in verdict.words if w.source}
        stated = max(len(places), len(verdict.fields_covered))
        if stated < min(offered, _ENOUGH_FACTS):
            yield Problem(f"states only {stated} of {offered} facts")

    return check
