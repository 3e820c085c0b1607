"""What a template from examples calls its row: by name, or by a pronoun that suits each row."""

from collections.abc import Sequence

from cdec.records import Record
from cdec.writers.wording.composing import Subject
from cdec.writers.wording.examples.reading import Lesson
from cdec.writers.wording.examples.sources import Source
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.template.filters import with_article
from cdec.writers.wording.template.rendering import quoted

_GENDERED = ("he", "she", "his", "her", "him")


def source_for(
    lesson: Lesson, table: ProposingWriter, rows: Sequence[Record]
) -> tuple[Subject, Source]:
    """Return the subject of the learned phrases, and the writer of the examples' own sentences."""
    variables = {field: table.variable(field) for field in lesson.cells}
    subject, unnamed = table.table_subject()._replace(name=""), ""
    if lesson.name:
        variable, words = variables[lesson.name], lesson.words
        has_article = any(w.is_name and words[i - 1].key == "the" for i, w in enumerate(words))
        name = '"the " ~ ' * has_article + lesson.formats[lesson.name].format(variable)
        names = [
            cell
            for cell in lesson.cells[lesson.name].elements()
            if not table.is_blank(lesson.name, cell)
        ]
        if lesson.is_english and len(names) < len(rows):
            unnamed = f"this {lesson.row or 'one'}"
            name += f" if {variable} is defined else {quoted(unnamed)}"
        subject = subject._replace(name=name)
    subject, pronouns = _with_pronouns(subject, lesson, table)
    return subject, Source(
        variables=variables,
        formats=lesson.formats,
        units={field: table.wording.meanings.of(field).unit for field in lesson.cells},
        pronouns=pronouns if lesson.is_english else {},
        is_english=lesson.is_english,
        lists=lesson.lists,
        with_zeros={f for f, own in lesson.cells.items() if any(not c.strip("0.") for c in own)},
        with_remarks={
            f for f in lesson.cells for s in table.slots(f) if " is number" in s.condition
        },
        with_articles={
            field
            for field, own in lesson.cells.items()
            for cell in (table.wording.meanings.of(field).decoded(c) or c for c in own)
            if with_article(cell) != cell and lesson.is_english
        },
        unnamed=unnamed,
    )


def _with_pronouns(
    subject: Subject, lesson: Lesson, table: ProposingWriter
) -> tuple[Subject, dict[str, str]]:
    """Give a subject the examples' pronoun. Return the expression for each form of it too."""
    keys = {word.key for word in lesson.words}
    openers = {word.key for word in lesson.words if not word.space}
    if not keys.isdisjoint(_GENDERED):
        someone = subject.name or quoted(f"this {lesson.row or 'person'}")
        if lesson.name and " " not in someone and table.may_be_people:  # a ship has no surname
            someone = f"{someone} | word(-1) if {someone} | wordcount == 2 else {someone}"
        it, its, him = (
            _by_gender(lesson, table, *forms)
            for forms in (
                ("he", "she", someone),
                ("his", "her", '"their"'),
                ("him", "her", '"them"'),
            )
        )
        pronouns = {"he": it, "she": it, "his": its, "her": its, "him": him}
        return subject._replace(it=it, its=its, is_plural=False), pronouns
    if "they" in openers and "it" not in openers:
        return subject._replace(it='"they"', its='"their"', is_plural=True), {"they": '"they"'}
    if "it" in openers or not subject.it:
        return subject._replace(it='"it"', its='"its"', is_plural=False), {"it": '"it"'}
    # A person's name is repeated, since "they" would need other verbs.
    return subject._replace(it="", is_plural=False) if subject.is_plural else subject, {}


def _by_gender(lesson: Lesson, table: ProposingWriter, male: str, female: str, other: str) -> str:
    """Return the expression that chooses a pronoun. Where no column tells, it is `other`."""
    if not lesson.gender:
        return other
    sex = table.variable(lesson.gender)
    is_male, is_female = f'{sex} in ["m", "male"]', f'{sex} in ["f", "female"]'
    return f'"{male}" if {is_male} else "{female}" if {is_female} else ({other})'
