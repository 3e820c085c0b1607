"""Saying what an example's own sentences leave unsaid: in another's words, or in learned ones."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from cdec.verify.grammar import COPULAS
from cdec.writers.wording.composing import Form, Slot, in_tense
from cdec.writers.wording.examples.formats import DECODED
from cdec.writers.wording.examples.parsing import BACK_REFERENCES
from cdec.writers.wording.examples.reading import Lesson, Sentence
from cdec.writers.wording.examples.tree import Node, Role
from cdec.writers.wording.examples.trying import Trial
from cdec.writers.wording.examples.words import Claim, Condition, Tag, Word

_UNSAID = "{0} is not said"


def borrowed(
    sentence: Sentence, lesson: Lesson, missing: Collection[str], said: Collection[Claim]
) -> Sentence:
    """Cut another example's sentence down to the `missing` fields, each for the rows that miss it.

    `said` are the claims of the template so far. Nothing is left of one that leans on its context.
    """

    def is_known(word: Word) -> bool:
        if not word.claim or word.is_name:
            return False
        field, test = word.claim
        is_printed = field not in missing and (not test or (field, "") in said)
        return is_printed or (bool(test) and word.claim in said)

    def guarded(word: Word) -> Word:
        field, _ = word.claim or ("", "")
        others = [
            f"not ({test})" if test else _UNSAID for own, test in sorted(said) if own == field
        ]
        if word.is_name or not others or (not word.field and (field, "") not in said):
            return word
        own = word.condition or Condition("", (field,))
        return replace(
            word, condition=own._replace(test=" and ".join(filter(None, [own.test, *others])))
        )

    if sentence.opens and sentence.node:
        sentence = sentence._replace(node=_with_pronoun(sentence.node, lesson))
    rest = sentence.without(is_known)
    keys = [word.key for word in rest.words]
    says_kind = any(one in COPULAS and other in ("a", "an") for one, other in pairwise(keys))
    leans = "<" in rest.layout or not BACK_REFERENCES.isdisjoint(set(keys) - {"also"})
    has_news = any(word.claim and not word.is_name for word in rest.words)
    has_verb = rest.has_verb or not sentence.opens
    is_kept = has_news and has_verb and not (says_kind or leans)
    return rest._replace(node=rest.node.changed(guarded) if rest.node and is_kept else None)


def _with_pronoun(opening: Node, lesson: Lesson) -> Node | None:
    """Put "it" for the subject of an opening, if the examples call a row so."""
    opening = opening.changed(lambda word: word)  # a copy
    subject = next((node for node in opening.descendants() if node.role is Role.SUBJECT), None)
    pronouns = {"it", "he", "she"} & {word.key for word in lesson.words if not word.space}
    if not (subject and pronouns):
        return None
    pronoun = Word(min(pronouns), subject.words()[0].space, tag=Tag.PRONOUN)
    subject.role, subject.children = Role.PART, [pronoun]
    return opening


def learned_slots(trial: Trial, fields: Collection[str]) -> list[Slot]:
    """Return the learned phrases for some fields, in the tense that the examples give them."""
    lesson = trial.lesson
    return [
        in_tense(slot, "VBD") if field in lesson.in_past else slot
        for field in list(lesson.cells)
        if field in fields and field != lesson.name
        for slot in trial.table.slots(field)
    ]


def safe_slots(trial: Trial, missing: Collection[str], said: Collection[Claim]) -> Iterator[Slot]:
    """Yield the learned phrases for `missing` fields that can stand beside the user's own words."""
    lesson, table = trial.lesson, trial.table
    reworded = {field for field, test in said if test}
    for field in (
        f for f in list(lesson.cells) if f in missing and f not in (lesson.name, *reworded)
    ):
        variable, format = table.variable(field), lesson.formats.get(field, "")
        value = format.format(variable) if format.startswith("{} | round") else variable
        tests = [variable] * (field in trial.source.with_zeros)
        tests += [_UNSAID.format(variable)] * ((field, "") in said)
        for slot in table.slots(field):
            if field in table.options.require_fields or _is_safe(trial, field, slot):
                yield Slot(value, slot.clause, " and ".join(filter(None, [slot.condition, *tests])))


def _is_safe(trial: Trial, field: str, slot: Slot) -> bool:
    """A learned phrase says what a thing is like. It cannot know what happened to it."""
    lesson, table = trial.lesson, trial.table
    is_other = field in (*lesson.in_past, *table.in_name, lesson.gender)
    if is_other or table.is_bookkeeping(field) or lesson.formats.get(field) == DECODED:
        return False
    own = set(re.findall(r"(?<!\{)\b[a-z]{4,}", slot.clause.pattern))
    is_known = slot.clause.attested or own <= {word.key for word in lesson.words}
    return bool(is_known) and slot.form in (Form.VERB, Form.HAS, Form.PRICE)
