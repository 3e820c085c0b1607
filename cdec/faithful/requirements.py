"""The checks on a text that only its writer or its editor can ask for."""

from collections.abc import Callable, Iterator, Sequence

from cdec.options import Options
from cdec.records import Record
from cdec.records.blanks import is_blank
from cdec.verify.statistics.slots import Problem
from cdec.verify.statistics.tense import TenseModel
from cdec.verify.tense import main_statement
from cdec.verify.verdict import Verdict
from cdec.writers.wording.statements import Topic

# A demand on a text beyond being faithful. It yields each way in which the text falls short.
Requirement = Callable[[Record, Verdict], Iterator[Problem]]
_ENOUGH_FACTS = 4


def unmet_demands(options: Options, record: Record, verdict: Verdict) -> Iterator[Problem]:
    """Yield each way in which a text falls short of what an editor asked for."""
    present = {name for name, value in record.fields if not is_blank(value, True)}
    for name in options.named_fields:
        if name in present and name not in verdict.fields_covered:
            yield Problem(f"does not state {name}")
    if options.max_words and (count := len(verdict.text.split())) > options.max_words:
        yield Problem(f"has {count} words, over the limit of {options.max_words}")
    for match in options.banned_in(verdict.text):
        words = verdict.document.words_in(*match.span())
        yield Problem(f"“{match[0]}” is banned", words.start, words.stop)


def sure_tense(tenses: TenseModel, year: int | None) -> Requirement:
    """Refuse a tense that the record's dates leave in doubt. No verifier knows today's year."""

    def check(record: Record, verdict: Verdict) -> Iterator[Problem]:
        statement = main_statement(verdict.document.words)
        if statement and not tenses.is_sure(statement.tense, record, year):
            yield Problem(
                f"the record's dates do not settle “{statement.tense}”",
                statement.verb,
                statement.verb + 1,
            )

    return check


def enough_facts(choose: Callable[[Record], Sequence[Topic]]) -> Requirement:
    """Refuse a text that is faithful only because it says little of what `choose` offered."""

    def check(record: Record, verdict: Verdict) -> Iterator[Problem]:
        offered = sum(len(topic.statements) + bool(topic.name) for topic in choose(record))
        places = {(w.source.field, w.source.position) for w in verdict.tokens if w.source}
        stated = max(len(places), len(verdict.fields_covered))
        if stated < min(offered, _ENOUGH_FACTS):
            yield Problem(f"states only {stated} of {offered} facts")

    return check
