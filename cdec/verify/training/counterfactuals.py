"""Making a true text false, most often by changing its record and leaving its words alone."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from random import Random

from cdec.verify.learned.network import Label
from cdec.verify.training.entries import Field, MadeText, MarkedPhrase, Variants
from cdec.verify.training.labels import (
    ABSENT,
    ANY,
    UNSUPPORTED,
    Answers,
    LabelledSpan,
    LabelledText,
)
from cdec.verify.training.variation import plain_text, to_record, tokenised


class Change(Enum):
    DROPPED = auto()
    REPLACED = auto()  # by one of the field's other values
    SWAPPED = auto()  # with another field's value
    RENAMED = auto()  # the value stays, under the name of a field that means something else


_CHANGES = {Change.DROPPED: 4, Change.REPLACED: 5, Change.SWAPPED: 3, Change.RENAMED: 1}
_WORD = re.compile(r"\w+(?:[.,]\d+)*")


def make_text(entry: MadeText, all_fields: Sequence[Field], random: Random) -> LabelledText:
    """Make one labelled text from an entry. `all_fields` are the corpus's, to take names from."""
    phrases = _choose_text(entry, random)
    fields = dict(enumerate(entry.fields))
    stated = sorted({i for phrase in phrases for i in phrase.fields})
    changes: dict[int, Change] = {}
    # A false choice about a changed value could be true, so no text has both.
    roll = random.random()
    if roll < 0.45:
        for _ in range(1 + (random.random() < 0.1 * len(stated))):
            _change(fields, stated, changes, all_fields, random)
    false_share, claim_share = 0.5 * (roll > 0.75), 0.6 * (random.random() < 0.35)
    if random.random() < 0.3 and all(
        p.fields or len(w.options) == 1 for p in phrases for w in p.words
    ):
        fields = {i: f for i, f in fields.items() if not i or i in stated or _is_kept(f, random)}

    lower = random.random() < 0.15
    if lower:
        fields = {i: f._replace(value=tokenised(f.value)) for i, f in fields.items()}
    record, positions = to_record(fields, random)
    text = ""
    spans: list[LabelledSpan] = []
    wholly_optional = not any(p.words for p in phrases if not p.claim)
    for phrase in phrases:
        if phrase.claim and not (wholly_optional or random.random() < claim_share):
            continue
        picks = [
            random.randrange(1, len(w.options))
            if w.options[1:] and random.random() < false_share
            else 0
            for w in phrase.words
        ]
        facts = [position for i in phrase.fields for position in positions.get(i, ())]
        start = len(text)
        for words, pick in zip(phrase.words, picks, strict=True):
            written = words.options[pick].lstrip("?") if pick else words.options[0]
            written = tokenised(written) if lower else written
            answers, unchanged = _answers(phrase, words, pick, any(picks), changes, fields)
            spans += _spans(written, len(text), answers, unchanged, facts)
            text += written
        if any(changes.get(i) is Change.RENAMED for i in phrase.fields) and _has_relation(phrase):
            spans.append(LabelledSpan(start, len(text), UNSUPPORTED, somewhere=True))
    return LabelledText(record, text, spans)


def _choose_text(entry: MadeText, random: Random) -> list[MarkedPhrase]:
    if random.random() < 0.1 and (plain := plain_text(entry.fields, random)):
        return plain
    first, second = random.choice(entry.texts), random.choice(entry.texts)
    if first is second or random.random() < 0.85:
        return first
    return [*first, MarkedPhrase((Variants((" ",), False),)), *second]


def _is_kept(field: Field, random: Random) -> bool:
    """Unmarked words may rest on a triple's subject or on a list, so only flat fields go."""
    return bool(field.subject) or "." in field.name or random.random() < 0.5


def _change(
    fields: dict[int, Field],
    stated: Sequence[int],
    changes: dict[int, Change],
    all_fields: Sequence[Field],
    random: Random,
) -> None:
    """Change one stated field, if a change can be found that surely makes its phrases false."""
    free = [
        i
        for i in stated
        if i not in changes and (fields[i].others or (i and not _is_name(fields[i])))
    ]
    for _ in range(5 if free else 0):
        i, (change,) = random.choice(free), random.choices(list(_CHANGES), list(_CHANGES.values()))
        field, rest = fields[i], {j: f for j, f in fields.items() if j != i}
        # A value that also stands elsewhere may still back its phrases.
        value = field.value.lower()
        alone = len(value) < 6 or not any(
            value in (f.value + f.subject).lower() for f in rest.values()
        )
        if change is Change.REPLACED and field.others:
            fields[i] = field._replace(value=random.choice(field.others))
        elif change is Change.DROPPED and alone and rest and not _takes_subject(field, rest):
            del fields[i]
        elif change is Change.RENAMED and alone and "." not in field.name:
            other = random.choice(all_fields)
            if (
                not can_swap(field, other)
                or "." in other.name
                or _words(other.name) & _words(field.name)
            ):
                continue
            if any(f.name == other.name for f in rest.values()):
                continue
            fields[i] = field._replace(name=other.name)
        elif change is Change.SWAPPED and (
            partners := [
                j for j, f in rest.items() if j not in changes and f.others and can_swap(field, f)
            ]
        ):
            j = random.choice(partners)
            fields[i], fields[j] = (
                field._replace(value=rest[j].value),
                rest[j]._replace(value=field.value),
            )
            changes[j] = change
        else:
            continue
        changes[i] = change
        return


def _is_name(field: Field) -> bool:
    return field.name.lower().endswith(("name", "title")) and not field.subject


def _takes_subject(field: Field, rest: dict[int, Field]) -> bool:
    """Would dropping this triple leave its subject out of the record?"""
    return bool(field.subject) and all(
        field.subject not in (f.subject, f.value) for f in rest.values()
    )


def can_swap(one: Field, other: Field) -> bool:
    """Do the values look alike and share no word, in fields that are not items of one list?"""

    def shape(value: str) -> tuple[bool, bool, bool, int]:
        is_year = bool(re.search(r"\b(1[5-9]|20)\d\d\b", value))
        return value[:1].isupper(), value[:1].isdecimal(), is_year, len(value) // 30

    listed = one.name.rstrip(".0123456789") == other.name.rstrip(".0123456789")
    truth = {one.value.lower(), other.value.lower()} & {"true", "false", "yes", "no", "null"}
    alike = shape(one.value) == shape(other.value)
    return alike and not (listed or truth or _words(one.value) & _words(other.value))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower().replace("_", " ")))


def _has_relation(phrase: MarkedPhrase) -> bool:
    """Does the phrase say more than its value, as "born in" does?"""
    around = _words(" ".join(words.options[0] for words in phrase.words if not words.core))
    return len(phrase.fields) == 1 and any(len(word) > 4 for word in around)


def _answers(
    phrase: MarkedPhrase,
    words: Variants,
    pick: int,
    has_false_choice: bool,
    changes: dict[int, Change],
    fields: dict[int, Field],
) -> tuple[Answers, str]:
    """Return the right answers for some words, and a text whose words are not at fault in them."""
    own = [changes.get(i) for i in phrase.fields]
    if phrase.claim:
        return frozenset({phrase.claim}), ""
    if pick:
        option = words.options[pick]
        label = Label.NOT_IN_RECORD if option.startswith("?") else Label.CONTRADICTED
        return frozenset({Label.GUESSED if option.startswith("??") else label}), words.options[0]
    if has_false_choice and phrase.fields:
        return ANY, ""
    if not any(own):
        label = Label.VALUE if words.core else Label.FIELD if phrase.fields else Label.NO_CLAIM
        return frozenset({label}), ""
    if set(own) == {Change.DROPPED}:
        return UNSUPPORTED if len(own) > 1 else ABSENT, ""
    if len(own) == 1 and words.core and own[0] in (Change.REPLACED, Change.SWAPPED):
        # A vague paraphrase may fit the swapped value too; a name or a number does not.
        exact = any(not word.islower() for word in _WORD.findall(words.options[0]))
        if own[0] is Change.REPLACED or exact:
            return frozenset({Label.CONTRADICTED}), fields[phrase.fields[0]].value
    return ANY, ""


def _spans(
    written: str, start: int, answers: Answers, unchanged: str, facts: Sequence[int]
) -> Iterator[LabelledSpan]:
    """Label a piece of text. Of "4 May 1901" for 4 May 1900, only the year need be marked."""
    whole = LabelledSpan(
        start + len(written) - len(written.lstrip()), start + len(written.rstrip()), answers, facts
    )
    if whole.start >= whole.end:
        return
    yield whole
    innocent = _words(unchanged)
    shared = [word for word in _WORD.finditer(written) if word[0].lower() in innocent]
    for word in shared:
        yield LabelledSpan(start + word.start(), start + word.end(), ANY, facts)
    if shared:
        yield whole._replace(somewhere=True)
