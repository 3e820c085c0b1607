"""Making a wording for a table as its records come: each field's pattern is chosen once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cdec.options import Options
from cdec.phrases.record_table import RecordTable
from cdec.records import Record
from cdec.records.blanks import is_blank
from cdec.results import Generation
from cdec.verify.auditing import audit
from cdec.verify.grammar import AND, COPULAS, FUNCTION_WORDS
from cdec.verify.loading import load_verifier
from cdec.writers.wording.file import ALIKE, Wording
from cdec.writers.wording.judge import Judge
from cdec.writers.wording.patterns import KIND, VALUE, is_plural
from cdec.writers.wording.statements import FLAGS, Statement, Topic, topics
from cdec.writers.wording.values import Shape, shape_of
from cdec.writers.wording.writer import WordingWriter
from cdec.writers.writer import Request

_CLOSE = 3.0  # nats; a pattern further behind the best is no good, whatever the verifier says
_MOSTLY = 0.8
_ROWS_ASKED, _PRONOUN_VOTES = 3, 12  # rows for each set of fields, and sets for a file


class ProposingWriter(WordingWriter):
    """A wording writer that fills in its own wording. `sample` is the table's first records."""

    def __init__(
        self,
        judge: Judge,
        options: Options,
        sample: Sequence[Record],
        phrases: RecordTable | None = None,
    ) -> None:
        name = options.name_field or _naming_field(sample)
        super().__init__(Wording(name=name, yes_or_no=_yes_or_no_fields(sample)), options)
        self._shapes = Counter((n, shape_of(v)) for record in sample for n, v in record.fields)
        self._judge, self._phrases = judge, phrases
        self._sample = list({record.fields: record for record in sample}.values())
        self._counts = _counting_fields(self._sample)
        self.pronouns: dict[str, str] = {}  # by a record's set of fields
        self.examples: dict[tuple[str, str], str] = {}  # the value that each pattern was made for

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        for request in requests:
            self._learn(request.record, self.plan(request.record, any_length=True).topics)
        return super().write(requests)

    def propose(self, records: Sequence[Record]) -> Wording:
        """Return a wording for every field of the records."""
        for record in records:
            self._learn(record, found := self.topics(record))
            self._report((s.field, why) for topic in found for s, why in topic.unsayable)
        shapes = {_field_set(record): record for record in records}
        votes = {self.wording_for(r).pronoun for r in list(shapes.values())[:_PRONOUN_VOTES]}
        pronoun = votes.pop() if len(votes) == 1 else "none"
        return replace(self.wording, pronoun=pronoun, most_facts=0)  # its reader chooses the fields

    def wording_for(self, record: Record) -> Wording:
        if record.triples:
            return super().wording_for(record)
        key = _field_set(record)
        if key not in self.pronouns:
            alike = [other for other in self._sample if _field_set(other) == key] or [record]
            rows = [self.topics(other)[0] for other in alike[:_ROWS_ASKED]]
            self.pronouns[key] = self._judge.pronoun(rows)
        return replace(self.wording, pronoun=self.pronouns[key])

    def objection_to(self, statement: Statement) -> str:
        # Words in a column of counts are a remark, not one of the things counted.
        in_words = statement.shape is Shape.TEXT and not re.search(r"\d", statement.value.text)
        if in_words and statement.field in self._counts:
            return "it is a remark in a column of counts"
        return super().objection_to(statement)

    def _learn(self, record: Record, found: Sequence[Topic]) -> None:
        for topic in found:
            for statement in topic.statements:
                field, shape = statement.field, statement.shape
                if (
                    shape in ALIKE
                    and self._shapes[field, ALIKE[shape]] > self._shapes[field, shape]
                ):
                    shape = ALIKE[shape]  # a price of 1999 is no year
                patterns = self.wording.fields.setdefault(field, {})
                if shape not in patterns:
                    best = self._best_pattern(record, topic, statement._replace(shape=shape))
                    patterns[shape], self.examples[field, shape] = best, statement.value.text

    def _best_pattern(self, record: Record, topic: Topic, statement: Statement) -> str:
        """Take the judge's best pattern, or a close one if only that satisfies the verifier."""
        if statement.is_identifier and statement.field not in self.options.require_fields:
            return ""
        favoured = list(self._patterns_of_texts(statement))
        if topic.name is None and statement.may_be_kind:
            favoured.append(KIND)  # a row without a name is best introduced by its kind
        scores = self._judge.rank(statement, favoured)
        allowed = [p for p in scores if not self.options.banned_in(p.replace(VALUE, ""))]
        close = [p for p in allowed if scores[p] > scores[allowed[0]] - _CLOSE]
        if len(close) > 1:
            verifier = load_verifier(self.options.verifier, self.options.device)
            alone = [topic._replace(statements=[statement])]
            for pattern in close:
                trial = Wording(fields={statement.field: {statement.shape: pattern}})
                text = WordingWriter(trial, Options()).text(record, alone).text
                if not audit(verifier, record, text).unsupported_spans:
                    return pattern
        return close[0] if close else ""

    def _patterns_of_texts(self, statement: Statement) -> Iterator[str]:
        """Yield patterns around the phrases that the table's own texts use for a field."""
        if self._phrases is None or statement.shape in (Shape.YES, Shape.NO, Shape.PROSE):
            return
        for entry in self._phrases.entries:
            if entry.field == statement.field and not entry.value:
                words = [w for w in entry.phrase.split() if w not in AND | COPULAS | {"it"}]
                phrase = " ".join(words)
                if re.fullmatch(r"[\w ]+", phrase) and not FUNCTION_WORDS["en"].issuperset(words):
                    yield from (f"It {verb}{phrase} {VALUE}." for verb in ("", "is ", "was "))


def _field_set(record: Record) -> str:
    return " ".join(sorted(dict(record.fields)))


def _yes_or_no_fields(sample: Sequence[Record]) -> list[str]:
    """Find the fields that hold only 1 and 0, or Y and N. A plural, such as `goals`, is a count."""
    values = defaultdict(set)
    for name, value in (field for record in sample for field in record.fields):
        if not is_blank(value):
            values[name].add(value.lower())
    return [
        name
        for name, own in values.items()
        if {FLAGS.get(value) for value in own} == {Shape.YES, Shape.NO} and not is_plural(name)
    ]


def _counting_fields(sample: Sequence[Record]) -> set[str]:
    """Find the fields with a plural heading, most of whose different values are amounts."""
    shapes: defaultdict[str, dict[str, Shape]] = defaultdict(dict)
    for statement in (s for record in sample for t in topics(record) for s in t.statements):
        if is_plural(statement.heading):
            shapes[statement.field][statement.value.text] = statement.shape
    return {
        field
        for field, own in shapes.items()
        if 2 * sum(shape in (Shape.NUMBER, Shape.AMOUNT) for shape in own.values()) > len(own)
    }


def _naming_field(sample: Sequence[Record]) -> str:
    """Find an early field that tells the rows apart, unless one is called a name already."""
    rows = [topics(r)[0] for r in {r.fields: r for r in sample if not r.triples}.values()]
    if not rows or any(row.name and row.name.name in ("name", "title") for row in rows):
        return ""
    values = {
        (statement.field, statement.value.text)
        for row in rows
        for statement in [s for s in row.statements if not s.is_identifier][:2]
        if statement.shape is Shape.TEXT and not statement.may_be_kind
        if row.name is None or statement.facts[0].position < row.name.position
    }
    counts = Counter(field for field, _ in values)
    in_order = (statement.field for statement in rows[0].statements)
    return next((field for field in in_order if counts[field] >= _MOSTLY * len(rows)), "")
