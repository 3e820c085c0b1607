"""Wording a table with nothing given, from what its first rows show of each column."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from cdec.options import Options
from cdec.records import Fact, Record
from cdec.records.meanings import Meanings, headings_of
from cdec.records.shops import shop_of
from cdec.text.inflection import is_plural, lemmas
from cdec.writers.wording import composing
from cdec.writers.wording.clauses import (
    IS_KIND,
    Clause,
    as_figure,
    heading_of,
    is_identifier,
    is_to_come,
    names_kind,
    option_clause,
    says_it_ended,
)
from cdec.writers.wording.composing import Slot, Subject, compose
from cdec.writers.wording.file import NAME, Wording
from cdec.writers.wording.naming import naming_field
from cdec.writers.wording.phrasing import table as roles
from cdec.writers.wording.phrasing.headings import is_currency
from cdec.writers.wording.phrasing.table import ANY_THING, PERSON, THE, Theme, phrase_table, role_of
from cdec.writers.wording.planning import FieldWriter, gender_in
from cdec.writers.wording.shapes import ALIKE, NUMBERS, Shape
from cdec.writers.wording.statements import Reader, Statement, Topic
from cdec.writers.wording.survey import (
    MOSTLY,
    columns_of,
    evident_codes,
    evident_formats,
    fields_in_name,
    has_items,
    is_inverted,
    is_time,
    is_timed,
    kind_fields,
    theme_of,
    yes_or_no_fields,
)
from cdec.writers.wording.template.variables import Cells, variable_for

_TURNED = ' | list | reverse | join(" ")'  # "Doig, Peter" as "Peter Doig"
_ENOUGH_CLEAR = 3  # columns, beside which cryptic ones can be spared


class ProposingWriter(FieldWriter):
    """`sample` is the table's first records. `wording` may explain the table."""

    _is_understood = True  # it is known what a row is, so a heading may call for a verb

    def __init__(self, wording: Wording, options: Options, sample: Sequence[Record]) -> None:
        self._sample = sample = list({r.fields: r for r in sample if not r.triples}.values())
        wording = replace(wording, yes_or_no=[*wording.yes_or_no, *yes_or_no_fields(sample)])
        # Only rows under one header share a class, and a set of columns to choose from.
        self._is_table = (
            len({headings_of(r) for r in sample if not (r.references and options.examples)}) == 1
        )
        self._shop = shop_of(headings_of(sample[0])) if sample and sample[0].rows else None
        reader = Reader(Cells(wording.meanings, yes_or_no=wording.yes_or_no))
        rows = [reader.topics(record)[0] for record in sample]
        self._theme = theme_of(rows) if self._is_table and not self._shop else ""
        theme = phrase_table().themes.get(self._theme)
        name = options.name_field or wording.name or naming_field(rows, self._theme)
        meanings = wording.meanings.over(evident_formats(rows))
        if not options.examples:  # which show how their writer spells a code
            meanings = meanings.over(evident_codes(rows))
        wording = replace(wording, meanings=meanings)
        super().__init__(replace(wording, name=name), options)
        self._rows = [self.reader.topics(record)[0] for record in sample]
        self._columns = columns_of(self._rows)
        columns = self._columns.items()
        self._shapes = {
            field: Counter(s.shape for s in own).most_common(1)[0][0] for field, own in columns
        }
        self._lists = {field for field, own in columns if has_items(own)}
        self._kinds = set(kind_fields(self._rows, self._theme))
        self._whole = Topic(
            next((row.name for row in self._rows if row.name), None),
            [self._typical(own) for own in self._columns.values()],
        )
        self._class = THE if self._shop else super().class_of(self._whole)
        self._class = theme.of if theme and theme.of != ANY_THING else self._class
        names = {row.name.value for row in self._rows if row.name}
        self.in_name = fields_in_name(self._rows) - self._kinds
        common = [name for name in names if lemmas(name.split()[-1])]
        if not self._class and 2 * len(common) > len(names) >= 5:
            self._class = ANY_THING  # few people's names end in a common word
        self._find_time(theme, names)
        texts = {self.name_field: [*names]} | {f: [s.text for s in own] for f, own in columns}
        self._inverted = {  # for each column of inverted names, whether a comma has no other use
            field: all(is_inverted(text) for text in own if "," in text)
            for field, own in texts.items()
            if sum(map(is_inverted, own)) >= max(_ENOUGH_CLEAR, len(own) / 4)
        }
        self._first_part, self._last_part = self._parts_of_name()
        self._currency = next(
            (f for f, own in columns if f == "currency" and all(is_currency(s.text) for s in own)),
            "",
        )
        said = [s for s in self._whole.statements if not is_identifier(s)]
        self.cryptic = [statement.field for statement in said if self._is_cryptic(statement)]
        is_thing = self.name_field or self._class == PERSON or self._kinds
        self._is_understood = bool(
            self._theme
            or self.wording.meanings.row
            or not self._is_table
            or (is_thing and 2 * len(self.cryptic) <= len(said))
        )
        self._spares_cryptic = len(said) - len(self.cryptic) >= _ENOUGH_CLEAR
        if theme and not options.examples and self._may_call_rows(theme.row, names):
            self.wording = replace(
                self.wording, meanings=wording.meanings.over(Meanings(theme.row))
            )

    def _find_time(self, theme: Theme | None, names: Collection[str]) -> None:
        """Find the columns that date a row, and so the tense."""
        said = [s for s in self._whole.statements if not is_identifier(s)]
        self._times = {heading_of(s).meaning: s for s in said if is_time(s)}
        self._dates = [s for s in said if s.shape in (Shape.DATE, Shape.YEAR)]
        # A year is that of an observation if a name recurs or is a person's, all rows have the
        # same one, or it starts a row with no name. Otherwise it may be when the thing was made.
        years = [statement.text for statement in self._columns.get("year", ())]
        recurs = 0 < len(names) < MOSTLY * len(self._rows) or len(set(years)) == 1 < len(years) // 2
        is_first = not names and any(map(is_time, said[:1]))
        tense = theme.tense if theme else "present"
        unworded = self._times.keys() & {"year", "date"} - set(theme.signs if theme else ())
        is_observed = recurs or is_first or self._class == PERSON or "date" in unworded
        is_observed |= tense != "present"
        self._is_observed = bool(unworded) and is_observed and self._class != THE
        tense = "observed" if self._is_observed and tense == "present" else tense
        first = [*self._times.values(), *self._dates * (tense == "dated")][:1]
        has_gone = any(not any(map(is_to_come, self._columns[s.field])) for s in first)
        self._tense = tense if tense == "past" or has_gone else "present"
        is_thing = names or self._class == PERSON or self._kinds or self.wording.meanings.row
        self._is_series = self._tense == "observed" and not (is_thing or self.options.examples)

    def _may_call_rows(self, noun: str, names: Collection[str]) -> bool:
        """Whether a theme's noun is sure to be right, and adds something to the names."""
        if not (noun and names):
            return bool(noun) and not self._is_series
        clauses = (self.clause(s, self._class) for s in self._whole.statements if self.is_wanted(s))
        return (
            role_of(self.name_field, self._theme)[1] > 0.9  # a `region` is no country
            and (self._class != PERSON or self._tense == "present")
            and any(roles.KIND in clause.opening for clause in clauses)
            and 2 * sum(noun.split()[-1] in name.lower() for name in names) <= len(names)
        )

    def propose(self, doubted: Sequence[str] = ()) -> tuple[Wording, dict[str, str]]:
        """Return one template for all the rows, and the columns that it leaves out, with why."""
        left_out = {s.field: why for row in self._rows for s, why in row.unsayable}
        chosen = []
        for statement in self._whole.statements:
            left_out.pop(statement.field, None)
            is_required = statement.field in self.options.require_fields
            if not is_required and (objection := self.objection_to(statement)):
                left_out[statement.field] = objection
            elif self.is_wanted(statement):
                chosen.append(statement)
        if most := self.wording.most_facts:
            ranked = [
                s
                for s in self.in_order_of_merit(chosen)
                if s.field not in self.options.require_fields
            ]
            extra = {s.field for s in ranked[max(0, most - len(chosen) + len(ranked)) :]}
            left_out |= dict.fromkeys(extra, f"a text states at most {most} fields")
            chosen = [statement for statement in chosen if statement.field not in extra]
        subject, gender = self.table_subject(), gender_in(self._whole)
        if gender and "he" in subject.it.split('"') and len(chosen) > 2:
            chosen = [statement for statement in chosen if statement is not gender]
        slots = [slot for s in chosen for slot in self.slots(s.field, s.field in doubted)]
        if (
            self._may_lose_opening(chosen)
            and subject.name
            and " if " not in subject.name + subject.its
        ):
            subject = subject._replace(
                its=f"""({subject.name} ~ "'s") | then({subject.its or '"its"'})"""
            )
        text = compose(slots, subject)
        if ends := [self.variable(s.field) for s in self._whole.statements if says_it_ended(s)]:
            start, _, present = text.partition("\n")
            past = compose(slots, subject._replace(has_ended=True)).partition("\n")[2]
            test = f"{{% if {' or '.join(ends)} %}}"
            text = "\n".join([start, test, past, "{% else %}", present, "{% endif %}"])
        return self.as_template(text), left_out

    def _may_lose_opening(self, chosen: Sequence[Statement]) -> bool:
        """Whether some row has values only for the clauses that start with "Its"."""
        usual = (s for s in chosen if not self.clause(s, self._class).pattern.startswith("Its"))
        fields = {(statement.field, statement.shape in NUMBERS) for statement in usual}
        own = ({(s.field, s.shape in NUMBERS) for s in row.statements} for row in self._rows)
        return any(map(fields.isdisjoint, own))

    def as_template(self, text: str) -> Wording:
        letters = [field for field in self.wording.yes_or_no if "f" in self._spellings(field)]
        return replace(self.wording, text=text, name="", yes_or_no=letters)

    @property
    def name_field(self) -> str:
        return self._whole.name.name if self._whole.name else ""

    @property
    def may_be_people(self) -> bool:
        return self._class in (PERSON, "")

    @property
    def gender_field(self) -> str:
        return gender.field if (gender := gender_in(self._whole)) else ""

    def is_bookkeeping(self, field: str) -> bool:
        return any(map(is_identifier, self._columns.get(field, ())[:1]))

    def is_blank(self, field: str, cell: str) -> bool:
        return self.cells.is_blank(Fact(field, cell, 0, ()))

    def slots(self, field: str, is_plain: bool = False) -> list[Slot]:
        """Return what says a column in a template: one slot, or one each for yes and for no."""
        if field not in self._columns:
            return []
        own, variable = self._columns[field], self.variable(field)
        typical = self._typical(own)
        if typical.shape in (Shape.YES, Shape.NO):
            yes, no = (
                self.clause(typical._replace(shape=s), self._class, is_plain)
                for s in (Shape.YES, Shape.NO)
            )
            return [Slot(variable, yes, variable), Slot(variable, no, f"{variable} == false")]
        clause = self.clause(typical, self._class, is_plain)
        if field in self._inverted:  # one filter must suit every row
            turned = _TURNED * (self._inverted[field] and clause.values == roles.WHO)
            clause = clause._replace(filters=clause.filters.removesuffix(_TURNED) + turned)
        has_remarks = typical.shape in NUMBERS and any(s.shape is Shape.TEXT for s in own)
        return [Slot(variable, clause, f"{variable} is number" * has_remarks)]

    def variable(self, field: str) -> str:
        headings = headings_of(self._sample[0]) if self._sample else ()
        written = (s.header for s in self._columns.get(field, ()) if s.header in headings)
        return variable_for(next(written, field), headings)

    def table_subject(self) -> Subject:
        """Return the subject of any row, in terms of the table's own variables."""
        subject = self.subject(self._whole, self._class)
        if not self._inverted.get(self.name_field):
            subject = subject._replace(name=subject.name.replace(_TURNED, ""))
        names = {"name": self.variable(self._whole.name.name) if self._whole.name else ""}
        names |= {key: self.variable(field) for key, field in self._parts().items()}
        name = re.sub(
            r'"[^"]*"|\b\w*name\b', lambda part: names.get(part[0], part[0]), subject.name
        )
        if name and not all(row.name for row in self._rows):
            unnamed = "this person" if self._class == PERSON else "this one"
            name = f'{name} if {names["name"]} is defined else "{unnamed}"'
        is_gendered = subject.it in ('"he"', '"she"')
        return subject._replace(
            name=name, **self.gendered(name or '"this person"') if is_gendered else {}
        )

    def gendered(self, name: str) -> dict[str, Any]:
        """Return a person's "it" and "its" as expressions. With no gender, `name` is repeated."""
        if not (gender := gender_in(self._whole)):
            return {"it": name, "its": '"their"'}
        sex = self.variable(gender.field)
        choice = (
            f'"{{}}" if {sex} in ["m", "male"] else "{{}}" if {sex} in ["f", "female"] else {{}}'
        )
        return {
            "it": choice.format("he", "she", f"({name})"),
            "its": choice.format("his", "her", '"their"'),
        }

    def topics(self, record: Record) -> list[Topic]:
        return [
            topic._replace(
                statements=[
                    self._in_column(s)
                    for s in topic.statements
                    if not topic.name or self.is_wanted(s)
                ]
            )
            for topic in super().topics(record)
        ]

    def is_wanted(self, statement: Statement) -> bool:
        return statement.field not in (self._first_part, self._last_part, self._currency)

    def objection_to(self, statement: Statement) -> str:
        if statement.field in self.in_name:
            return "the name says it"
        if "date" in self._times and heading_of(statement).meaning in self._times.keys() - {"date"}:
            return "the row has a date"
        if statement.field in self.cryptic and self._spares_cryptic:
            return "its heading is cryptic"
        in_words = statement.shape is Shape.TEXT and not re.search(r"\d", statement.text)
        if (
            in_words
            and self._shapes.get(statement.field) in NUMBERS
            and is_plural(heading_of(statement).meaning)
        ):
            return "it is a remark in a column of counts"
        return super().objection_to(statement)

    def is_kind(self, statement: Statement) -> bool:
        is_text = statement.shape in (Shape.TEXT, Shape.LIST, Shape.AMOUNT)
        return (
            is_text and statement.field in self._kinds
            if statement.field in self._columns
            else names_kind(statement)
        )

    def class_of(self, topic: Topic) -> str:
        return self._class if self._is_table else super().class_of(topic)

    def clause(self, statement: Statement, of: str, is_plain: bool = False) -> Clause:
        meaning = heading_of(statement).meaning
        clause = super().clause(statement, self._theme or of, is_plain)
        if is_plain:
            return clause
        if meaning in self._times and is_time(statement):
            return self._time_clause(statement, clause)
        may_change = meaning in phrase_table().themes[roles.DATED_ROW].signs
        if may_change and self._dates and not (self._is_observed or self._theme):
            return super().clause(statement, roles.DATED_ROW)  # it may be the age on that date
        if self._is_series and clause.values == roles.PLACE:
            return clause._replace(opening=f"in {roles.VALUE},")
        if self._is_series:
            literal, plain = (
                super().clause(statement, roles.LITERAL),
                super().clause(statement, of, True),
            )
            return as_figure(clause) or as_figure(literal) or plain
        if not (self._is_understood or clause.is_price or clause.pattern == IS_KIND):
            # A winner's country is not where a race is, and a skull's head does not head it.
            is_text = statement.shape in (Shape.TEXT, Shape.LIST)
            clause = super().clause(statement, roles.LITERAL, is_plain=is_text)
        if clause.values in (roles.PLACE, roles.WHO) and statement.shape is Shape.TEXT:
            turns = clause.values == roles.WHO and statement.field in self._inverted
            filters = _TURNED * (turns and is_inverted(statement.text))
            return clause._replace(filters=" | title" * statement.text.islower() + filters)
        if self._shop and self._shop.is_option(statement.field):
            return option_clause(statement, clause)
        if self._currency and clause.is_price and statement.shape is Shape.NUMBER:
            return clause._replace(filters=f" | currency({self._currency}){clause.filters}")
        return clause

    def _time_clause(self, statement: Statement, usual: Clause) -> Clause:
        """Word the row's own date, or a part of it. A month gets the words of a year."""
        part = heading_of(statement).meaning
        if part == "month" and not self._times.keys().isdisjoint(("year", "day")):
            statement = statement._replace(header="year", shape=Shape.YEAR)
        elif part in ("month", "day"):
            return usual._replace(filters=" | month" * (part == "month"), time=part)
        of = roles.DATED_ROW if self._is_observed else self._theme or self._class
        clause = super().clause(statement, of)
        if len(self._dates) > 1 and clause.opening.endswith(","):  # "In 1990, she was born in 1950"
            clause = clause._replace(opening="")
        return clause._replace(filters=" | month" * (part == "month"), time=part)

    def subject(self, topic: Topic, of: str, is_one_of_several: bool = False) -> Subject:
        subject = super().subject(topic, of, is_one_of_several)
        if self._tense != "present":
            is_over = self._tense != "observed" and not (topic.name and of == PERSON)
            subject = subject._replace(has_ended=subject.has_ended or is_over, was_observed=True)
        if self._is_series:
            subject = subject._replace(its=composing.THE)
        if topic.name and self.wording.subject == NAME and not is_one_of_several:
            names = [row.name.value for row in self._rows[:20] if row.name] or [topic.name.value]
            name = "name | title" if all(map(str.islower, names)) else "name"
            turns = (
                of == PERSON and topic.name.name in self._inverted and is_inverted(topic.name.value)
            )
            ends_in_article = re.fullmatch(r"[^,]+, (?:The|An?)", topic.name.value) is not None
            name += _TURNED * (turns or ends_in_article)
            last = topic.name.value.split()[-1]
            if of == THE and topic is not self._whole and lemmas(last) and is_plural(last):
                subject = subject._replace(it='"they"', its='"their"', row="", is_several=True)
            has_article = any(re.match(r"(?i)(?:the|an?) ", one) for one in names)
            name = '(first_name ~ " " if first_name) ~ ' * bool(self._first_part) + name
            name += ' ~ (" " ~ last_name if last_name)' * bool(self._last_part)
            subject = subject._replace(
                name=f'"the " ~ {name}' if of == THE and not has_article else name
            )
        return subject

    def variables(self, record: Record, topic: Topic) -> dict[str, Any]:
        others = self._parts() | ({self._currency: self._currency} if self._currency else {})
        return super().variables(record, topic) | self.cells.variables(record, others)

    def _parts(self) -> dict[str, str]:
        parts = {"first_name": self._first_part, "last_name": self._last_part}
        return {variable: field for variable, field in parts.items() if field}

    def _parts_of_name(self) -> tuple[str, str]:
        """Find the columns that stand before and after the name: a make, or a family name."""
        name, columns = self.name_field, self._columns
        if name and role_of(name)[0] == roles.FIRST:
            return "", next((field for field in columns if role_of(field)[0] == roles.LAST), "")
        makes = (field for field in ("make", "brand", "manufacturer") if field in columns)
        make = next(makes, "") if name == "model" and not self._kinds else ""
        is_apart = make and not any(
            row.name and columns[make][0].text in row.name.value for row in self._rows
        )
        return make if is_apart else "", ""

    def _in_column(self, statement: Statement) -> Statement:
        """A price of 1999 is no year."""
        usual = self._shapes.get(statement.field)
        if (
            statement.field in self._lists
            and statement.shape is Shape.TEXT
            and "," in statement.text
        ):
            return statement._replace(shape=Shape.LIST)
        if statement.shape is Shape.YEAR and usual is Shape.YEAR and not is_timed(statement):
            usual = Shape.NUMBER
        return (
            statement._replace(shape=usual)
            if usual and ALIKE.get(statement.shape) is usual
            else statement
        )

    def _typical(self, own: Sequence[Statement]) -> Statement:
        lists = [s for s in map(self._in_column, own) if s.shape is Shape.LIST]
        return self._in_column((lists or [s for s in own if s.shape is self._shapes[s.field]])[0])

    def _is_cryptic(self, statement: Statement) -> bool:
        """Whether its heading is no English, or fits no sentence without a guess at its sense."""
        is_count_of_days = statement.shape is Shape.NUMBER and statement.field.endswith("_at")
        clause = self.clause(statement, self._class)
        is_odd = not clause.attested and phrase_table().is_cryptic(heading_of(statement).meaning)
        is_day = clause.time == "day" and "month" in self._times
        return is_count_of_days or is_odd or ("” entry is" in clause.pattern and not is_day)

    def _spellings(self, field: str) -> set[str]:
        return {
            value.lower()
            for record in self._sample
            for name, value in record.fields
            if name == field
        }
