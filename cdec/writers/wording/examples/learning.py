"""Making a template from examples: the one that suits the table best, with what the others add."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.options import Options
from cdec.records import Record
from cdec.writers.wording.composing import Form, compose, further_sentences, in_block
from cdec.writers.wording.examples.additions import borrowed, learned_slots, safe_slots
from cdec.writers.wording.examples.formats import DECODED
from cdec.writers.wording.examples.reading import Lesson, Sentence
from cdec.writers.wording.examples.trying import Trial
from cdec.writers.wording.examples.words import Claim, Tag, text_of
from cdec.writers.wording.file import Wording
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.template.rendering import quoted

# What an example's merit loses, in fields stated: for a row with no opening; for a "was" where most
# have "is"; for each sentence with no verb; and for each word that no heading or other example has.
_NO_OPENING, _HAS_ENDED, _NO_VERB, _UNUSUAL_WORD = 4, 4, 1, 0.3
_OR = "{% or %}"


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
    stated = _fields([sentence for own in lesson.parsed for sentence in own])
    if not stated - {lesson.name}:
        raise CdecError("no example's text states a value of its row; describe each by its cells")
    meanings = given.meanings.over(lesson.meanings())
    table = ProposingWriter(replace(given, meanings=meanings), options, rows)
    text = _template(Trial(lesson, table, rows), stated | {*options.require_fields})
    coded = (field for field, format in lesson.formats.items() if format == DECODED)
    unseen = {f: [c for c in lesson.cells[f] if meanings.of(f).decoded(c) is None] for f in coded}
    return Learned(
        replace(table.as_template(text), lang=lesson.lang),
        list(dict.fromkeys(run for own in lesson.parsed for s in own for run in _unbacked_runs(s))),
        {field: codes for field, codes in unseen.items() if codes},
        {field: "no example states it" for field in lesson.cells if field not in stated},
    )


def _claims(sentences: Sequence[Sentence]) -> set[Claim]:
    return {claim for sentence in sentences for claim in sentence.claims}


def _unbacked_runs(sentence: Sentence) -> Iterator[str]:
    for is_own, run in groupby(sentence.words, lambda word: not word.claim):
        words = list(run)
        if is_own and (at := [i for i, word in enumerate(words) if word.is_unbacked]):
            yield text_of(words[at[0] : at[-1] + 1])


def _fields(sentences: Sequence[Sentence]) -> set[str]:
    return {field for field, _ in _claims(sentences)}


def _template(trial: Trial, wanted: set[str]) -> str:
    """Take the best example, and add what it leaves unsaid of the `wanted` fields."""
    lesson = trial.lesson
    kept = [[s.without(lambda word: word.is_unbacked) for s in own] for own in lesson.parsed]
    ranked = sorted(range(len(kept)), key=lambda i: -_merit(trial, kept[i], lesson.unusual[i]))
    base, others = kept[ranked[0]], [sentence for i in ranked[1:] for sentence in kept[i]]
    if not _fields(base) - {lesson.name}:  # so only learned phrases are left
        return compose(learned_slots(trial, wanted), trial.subject)
    first = next(i for i, sentence in enumerate(base) if sentence.opens)
    opened = _fields(lesson.parsed[ranked[0]][first : first + 1])
    blocks = list(map(trial.block, base))
    blocks[first], conditional = _opening(trial, base[first:], others, opened)
    said, further = _claims(base) | conditional, list[str]()

    def body(*more: str) -> str:
        text = "".join(sentence.layout + own for sentence, own in zip(base, blocks, strict=True))
        at = found.start() if (found := re.search("</p>", text)) else len(text)
        return text[:at] + "".join(f" {own}" for own in (*further, *more)) + text[at:]

    missing = trial.unsaid(body())
    for sentence in others:
        rest = borrowed(sentence, lesson, missing, said)
        left = trial.unsaid(body(trial.block(rest))) if rest.node else missing
        if left != missing or any(test for _, test in rest.claims - said):
            further.append(trial.block(rest))
            said, missing = said | rest.claims, left
    printed = wanted & {*lesson.formats, *trial.table.options.require_fields} & missing.keys()
    for fields in (printed & opened, printed - opened) if lesson.is_english else ():
        learned = further_sentences(list(safe_slots(trial, fields, said)), trial.subject)
        if fields <= opened:  # what the opening may lose follows it at once
            blocks[first] += "".join(f" {in_block(own)}" for own in learned)
        else:
            further += map(in_block, learned)
    return trial.template(body())


def _merit(trial: Trial, sentences: Sequence[Sentence], unusual_words: int) -> float:
    """Count the fields that an example's sentences state of a row, less their demerits."""
    opening = "".join(trial.block(sentence) for sentence in sentences if sentence.opens)
    present = [_opens_with(own, "is") for own in trial.lesson.parsed]
    prose = (s for s in sentences if s.node and not s.layout.strip() and trial.lesson.is_english)
    return (
        trial.fields_printed(" ".join(map(trial.block, sentences)))
        + sum(bool(test) for _, test in _claims(sentences)) / 2  # a yes holds for half the rows
        - _NO_OPENING * trial.silence(opening)
        - _HAS_ENDED * (_opens_with(sentences, "was") and 2 * sum(present) > len(present))
        - _NO_VERB * sum(not sentence.has_verb for sentence in prose)
        - _UNUSUAL_WORD * unusual_words
    )


def _opens_with(sentences: Sequence[Sentence], verb: str) -> bool:
    verbs = (w.key for s in sentences if s.opens for w in s.words if w.tag is Tag.VERB)
    return next(verbs, "") == verb


def _opening(
    trial: Trial, base: Sequence[Sentence], others: Sequence[Sentence], fields: set[str]
) -> tuple[str, set[Claim]]:
    """Write the base's opening, which states `fields`, and others for the rows that it fails.

    Return also what they claim under a condition.
    """
    lesson, later = trial.lesson, _claims(base[1:])
    openings = (s.without(lambda w: w.claim in later and not w.is_name) for s in others if s.opens)
    claims = {
        trial.source.sentence(s.node, s.stop): s.claims for s in (base[0], *openings) if s.node
    }
    sources = list(claims)
    if lesson.is_english and lesson.name and lesson.row:
        sources.append(f"{{{{ it }}}} is {{{{ {quoted(lesson.row)} | a }}}}.")
    elif lesson.is_english:
        slots = learned_slots(trial, fields - _fields(base[1:]))
        slots = [slot for slot in slots if slot.clause.time != "year"]  # of what, none can tell
        fluent = [slot for slot in slots if slot.clause.attested and slot.form is not Form.OWN]
        learned = (s for own in (fluent, slots) for s in further_sentences(own, trial.subject))
        sources += [source for source in learned if "{{ it }}" in source]
    chosen, silence = list[str](), 1.0
    for source in sources + ["{{ it }}."] * bool(lesson.name):
        if silence and (own := trial.silence(in_block(_OR.join([*chosen, source])))) < silence:
            chosen, silence = [*chosen, source], own
    conditional = {claim for source in chosen for claim in claims.get(source, ()) if claim[1]}
    return in_block(_OR.join(chosen)) if chosen else "", conditional
