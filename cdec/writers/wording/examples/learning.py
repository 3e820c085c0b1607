"""Making a template from examples: the one that suits the table best, with what the others add."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.options import Options
from cdec.records import Record
from cdec.text import inflection
from cdec.writers.wording.composing import (
    Slot,
    Subject,
    compose,
    definition,
    further_sentences,
    in_block,
)
from cdec.writers.wording.examples.reading import Lesson, Sentence, claims_of
from cdec.writers.wording.examples.sources import Claim, Source, claim_of, claims, unbacked_runs
from cdec.writers.wording.file import Wording
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.template.rendering import quoted

# What an example's merit loses, in claims: for a row with no opening; for each claim that was cut
# out with an unbacked word; for each such word; and for each format that may not suit other values.
_NO_OPENING, _CUT_CLAIM, _CUT_WORD, _DOUBTFUL_FORMAT = 4, 0.5, 0.1, 0.4
_NO_VALUE = "no example's text states a value of its row; describe each by its cells"
_END = "{% endsentence %}"


class Learned(NamedTuple):
    wording: Wording
    unbacked: list[str]  # the examples' words that no column backs, which are not copied
    unseen: dict[str, list[str]]  # the codes of each column that no example puts in words
    left_out: dict[str, str]  # columns, each with why


def learn_wording(
    given: Wording, options: Options, examples: Sequence[Record], sample: Sequence[Record]
) -> Learned:
    """`given` may explain the table, of which `sample` is the first rows."""
    rows = [*sample, *examples]
    lesson = Lesson(ProposingWriter(given, options, rows), examples, rows)
    meanings = given.meanings.over(lesson.meanings())
    table = ProposingWriter(replace(given, meanings=meanings), options, rows)
    text = _Maker(lesson, table, rows).template()
    stated = {field for own in lesson.parsed for field, _ in claims_of(own)}
    unseen = {
        f: [c for c in lesson.cells[f] if meanings.of(f).decoded(c) is None] for f in lesson.codes
    }
    unbacked = (
        run for own in lesson.parsed for s in own if s.node for run in unbacked_runs(s.node)
    )
    return Learned(
        replace(table.as_template(text), lang=lesson.lang),
        list(dict.fromkeys(unbacked)),
        {field: codes for field, codes in unseen.items() if codes},
        {field: "no example states it" for field in lesson.cells if field not in stated},
    )


class _Maker:
    """`table` gives learned phrases for what the examples' own sentences may leave unsaid."""

    def __init__(self, lesson: Lesson, table: ProposingWriter, rows: Sequence[Record]) -> None:
        self._lesson, self._table = lesson, table
        self._rows = Counter(map(self._claims_held, rows))  # how many rows can make which claims
        self._name = lesson.name, None
        self._subject, self._source = self._subject_and_source()

    def template(self) -> str:
        sentences = self._sentences()
        if not claims_of(sentences) - {self._name}:  # so only learned phrases are left
            slots = list(self._further_slots(()))
            if not slots:
                raise CdecError(_NO_VALUE)
            return compose(slots, self._subject)
        first = next(i for i, sentence in enumerate(sentences) if sentence.node)
        blocks = [
            in_block(self._source.sentence(s.node, s.stop)) if s.node else "" for s in sentences
        ]
        slots = list(self._further_slots(sentences)) if self._lesson.is_english else []
        # What the opening may lose follows it at once, so that the text still starts with the name.
        opened = {self._table.variable(field) for field, _ in claims(sentences[first].node)}
        early = [slot for slot in slots if slot.variable.split(" | ")[0] in opened]
        blocks[first] = self._opening(sentences[first], blocks[first], early, blocks[first + 1 :])
        body = "".join(s.layout + block for s, block in zip(sentences, blocks, strict=True))
        further = further_sentences([slot for slot in slots if slot not in early], self._subject)
        paragraph = re.search(r"</p>|$", body)
        at = paragraph.start() if paragraph else len(body)
        text = body[:at] + "".join(f" {in_block(own)}" for own in further) + body[at:]
        text = re.sub(r"(?<=%\}) {2,}", " ", text).strip()
        return definition(self._subject) * ("{{ it }}" in text) + text

    def _sentences(self) -> list[Sentence]:
        """Take the best example, and then the others' later sentences, for what they add."""
        parsed = self._lesson.parsed
        kept = [[s.without(lambda word: word.is_unbacked) for s in own] for own in parsed]
        ranked = sorted(range(len(kept)), key=lambda i: -self._merit(parsed[i], kept[i]))
        sentences = kept[ranked[0]]
        said = claims_of(sentences)
        if not any(claims_of(own) - {self._name} for own in parsed):
            raise CdecError(_NO_VALUE)
        for sentence in (s for i in ranked[1:] for s in kept[i][1:] if "<" not in s.layout):
            rest = _less(sentence, said - {self._name})
            if claims(rest.node) - said and rest.stands_alone:
                sentences.append(rest._replace(layout=" "))
                said |= claims(rest.node)
        return sentences

    def _merit(self, whole: Sequence[Sentence], kept: Sequence[Sentence]) -> float:
        """Count the claims that an example makes of the sample's rows, less its demerits."""
        opening = next((own for own, old in zip(kept, whole, strict=True) if old.node), None)
        made = sum(
            count
            * (
                len(claims_of(_on(held, kept)))
                - _NO_OPENING * (not opening or not _on(held, [opening])[0].node)
            )
            for held, count in self._rows.items()
        )
        words = [word for sentence in whole if sentence.node for word in sentence.node.words()]
        return (
            made / self._rows.total()
            - _CUT_CLAIM * len(claims_of(whole) - claims_of(kept))
            - _CUT_WORD * sum(word.is_unbacked for word in words)
            - _DOUBTFUL_FORMAT * sum(map(self._lesson.may_not_suit_others, words))
        )

    def _claims_held(self, row: Record) -> frozenset[Claim]:
        held: set[Claim] = {(self._lesson.name, None)}  # another word can stand in for the name
        for fact in (fact for fact in row.facts if not self._table.cells.is_blank(fact)):
            value = self._table.cells.value(fact)
            is_unseen = fact.name in self._lesson.codes and not value.style.column.decoded(
                fact.value
            )
            held |= {(fact.name, bool(value))} | (set() if is_unseen else {(fact.name, None)})
        return frozenset(held)

    def _opening(
        self, sentence: Sentence, block: str, early: Sequence[Slot], later: Sequence[str]
    ) -> str:
        """See that a text names its row, even where its first sentence is left out."""
        lesson, subject = self._lesson, self._subject
        may_go = lesson.name and any(not _on(held, [sentence])[0].node for held in self._rows)
        if may_go and lesson.row and lesson.is_english:
            block = (
                block.removesuffix(_END)
                + f"{{% or %}}{{{{ it }}}} is {{{{ {quoted(lesson.row)} | a }}}}.{_END}"
            )
        elif may_go and " if " not in subject.name:
            subject = subject._replace(its=f"""({subject.name} ~ "'s") | then({subject.its})""")
        block += "".join(f" {in_block(own)}" for own in further_sentences(early, subject))
        if (
            may_go
            and "{% or %}{{ it }}" not in block
            and "{{ it }}" not in next(filter(None, later), "")
        ):
            name = self._table.variable(lesson.name)
            block += (
                f" {{% if {name} and {name} is not said %}}{in_block('{{ it }}.')}{{% endif %}}"
            )
        return block

    def _further_slots(self, sentences: Sequence[Sentence]) -> Iterator[Slot]:
        """Yield learned phrases for what the examples state, but the template may leave unsaid."""
        lesson, table, said = self._lesson, self._table, claims_of(sentences)
        required = table.options.require_fields
        wanted = {claim for own in lesson.parsed for claim in claims_of(own)}
        wanted |= {(field, True) for field, is_yes in wanted if is_yes is False}
        wanted |= {(field, None) for field in required}
        exposed = {c for held in self._rows for c in held & said - claims_of(_on(held, sentences))}
        for field in (f for f in list(lesson.cells) if f not in (lesson.name, lesson.gender)):
            slots, variable = table.slots(field), table.variable(field)
            is_unclear = field in lesson.codes and not all(map(_is_word, lesson.cells[field]))
            for slot, is_yes in zip(slots, [True, False] if slots[1:] else [None], strict=False):
                is_wanted = not wanted.isdisjoint([(field, is_yes), (field, None)])
                if not (is_wanted and (field in required or self._reads_well(field, slot))):
                    continue
                slot = slot._replace(variable=f"{variable} | decoded") if is_unclear else slot
                if (format := lesson.formats.get(field, "")).startswith("{} | round"):
                    slot = slot._replace(variable=format.format(variable))
                tests = [variable] * (slot.clause.is_price and field in lesson.with_zeros)
                if is_yes is None and (field, None) in said:
                    if (field, None) not in exposed and (field not in lesson.codes or is_unclear):
                        continue
                    tests.append(f"{variable} is not said")
                    if field in lesson.codes and not is_unclear:  # not "comes from Japanese"
                        tests.append(f"({variable} | decoded) is not defined")
                elif (field, is_yes) in said:
                    continue
                yield slot._replace(condition=" and ".join(filter(None, [slot.condition, *tests])))

    def _reads_well(self, field: str, slot: Slot) -> bool:
        """A year or a date means what its sentence said, which a learned phrase cannot know."""
        table, clause = self._table, slot.clause
        is_vague = field in ("year", "date", *table.cryptic) or "“" in clause.pattern
        if is_vague or field in table.in_name or table.is_bookkeeping(field):
            return False
        if clause.attested:
            return True
        is_english = all(map(inflection.lemmas, re.findall(r"\b[a-z]{4,}", clause.pattern)))
        is_explained = table.wording.meanings.of(field).unit or clause.pattern.startswith("Its")
        is_bare = " of {value}" in clause.pattern and not is_explained
        return is_english and not (is_bare or slot.condition)

    def _subject_and_source(self) -> tuple[Subject, Source]:
        lesson, table = self._lesson, self._table
        variables = {field: table.variable(field) for field in lesson.cells}
        formats = lesson.formats
        subject = table.table_subject()
        keys = {word.key for word in lesson.words if not word.space}  # which start sentences
        unnamed = f"this {lesson.row or 'one'}" * (
            lesson.is_english and lesson.has_gaps(lesson.name)
        )
        if lesson.name:
            name = formats[lesson.name].format(variables[lesson.name])
            name = '"the " ~ ' * lesson.name_takes_article() + name
            guard = f" if {variables[lesson.name]} is defined else {quoted(unnamed)}" * bool(
                unnamed
            )
            subject = subject._replace(name=name + guard)
        if lesson.has_gendered_pronouns:
            subject = subject._replace(
                is_plural=False,
                **table.gendered(subject.name or quoted(f"this {lesson.row or 'person'}")),
            )
            pronouns = dict.fromkeys(("he", "she"), "it") | dict.fromkeys(
                ("his", "her"), subject.its
            )
        elif "they" in keys and "it" not in keys:
            subject, pronouns = (
                subject._replace(it='"they"', its='"their"', is_plural=True),
                {"they": "it"},
            )
        elif "it" in keys or not subject.it:
            subject, pronouns = (
                subject._replace(it='"it"', its='"its"', is_plural=False),
                {"it": "it"},
            )
        else:  # a person's name is repeated, since "they" would need other verbs
            pronouns = {}
            subject = subject._replace(it="", is_plural=False) if subject.is_plural else subject
        source = Source(
            variables=variables,
            formats=formats,
            pronouns=pronouns if lesson.is_english else {},
            is_english=lesson.is_english,
            lists=lesson.lists,
            with_zeros=lesson.with_zeros,
            units={field: table.wording.meanings.of(field).unit for field in lesson.cells},
            unnamed=unnamed,
        )
        return subject, source


def _less(sentence: Sentence, said: set[Claim]) -> Sentence:
    return sentence.without(lambda word: claim_of(word) in said)


def _on(held: frozenset[Claim], sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return what is left of the sentences for a row that can make only these claims."""
    return [s.without(lambda word: claim_of(word) not in (*held, None)) for s in sentences]


def _is_word(cell: str) -> bool:
    is_known = cell.istitle() or all(map(inflection.lemmas, cell.split()))
    return (len(cell) > 3 and is_known) or cell in ("USA", "UK")
