"""Filling drafts of a template on some of the table's rows, to see what each says of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cdec.options import Options
from cdec.records import Record
from cdec.writers.wording.composing import definition, in_block
from cdec.writers.wording.covering import covering
from cdec.writers.wording.examples.reading import Lesson, Sentence
from cdec.writers.wording.examples.subjects import source_for
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.template.rendering import Draft
from cdec.writers.wording.writer import TemplateWriter

_ROWS = 40  # from the start of the table, and as many that differ in their empty cells


class Trial:
    """Writes a lesson's sentences as source. `table` knows what it showed of the columns."""

    def __init__(self, lesson: Lesson, table: ProposingWriter, rows: Sequence[Record]) -> None:
        self.lesson, self.table = lesson, table
        self.subject, self.source = source_for(lesson, table, rows)
        gaps = covering(rows, lambda row: [self._filled(row)], _ROWS)
        self._rows = list({row.fields: row for row in (*rows[:_ROWS], *gaps)}.values())

    def block(self, sentence: Sentence) -> str:
        return in_block(self.source.sentence(sentence.node, sentence.stop)) if sentence.node else ""

    def template(self, body: str) -> str:
        """Put before some blocks the definition that they need."""
        body = re.sub(r"(?<=%\}) {2,}", " ", body).strip()
        return definition(self.subject) * ("{{ it }}" in body) + body

    def fields_printed(self, body: str) -> float:
        """Return the mean for a row."""
        return sum(len(draft.fields) for draft in self._drafts(body)) / len(self._rows)

    def silence(self, body: str) -> float:
        """Return the share of the rows for which nothing prints."""
        return sum(not draft.sentences for draft in self._drafts(body)) / len(self._rows)

    def unsaid(self, body: str) -> Counter[str]:
        """Count the rows that have each field, but do not get it printed."""
        pairs = zip(self._rows, self._drafts(body), strict=True)
        return Counter(f for row, own in pairs for f in self._filled(row) if f not in own.fields)

    def _drafts(self, body: str) -> list[Draft]:
        wording = self.table.as_template(self.template(body) or " ")
        writer = TemplateWriter(replace(wording, lang=self.lesson.lang), Options())
        return [writer.word(row).draft for row in self._rows]

    def _filled(self, row: Record) -> tuple[str, ...]:
        return tuple(fact.name for fact in row.facts if not self.table.cells.is_blank(fact))
