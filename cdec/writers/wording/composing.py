"""Joining clauses into the sentences of a template, so that any of them may be empty."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from itertools import groupby, takewhile
from typing import NamedTuple

from cdec.text import inflection
from cdec.verify.grammar import FUNCTION_WORDS, PREPOSITIONS
from cdec.writers.wording.clauses import Clause
from cdec.writers.wording.phrasing.table import KIND, VALUE
from cdec.writers.wording.template.rendering import literal, quoted

NAME = "{name}"
_SLOT = re.compile(r"(\b[Aa]n? \{value\}|\{value\}|\{name\})")
_POSSESSIVE = re.compile(r"Its (.+?) ((?:is|are|was|were|include[sd]?|reads?) .*)")
_LONG_SENTENCE = 100  # characters of patterns, after which no further clause is joined on
_MOST_MODIFIERS = 2  # on either side of the opening's noun


class Form(IntEnum):
    """How a pattern starts. A text has its clauses in this order."""

    KIND = auto()  # It is a {value}.
    VERB = auto()  # It was built in {value}.
    HAS = auto()  # It has {value} doors.
    OWN = auto()  # Its colour is {value}.
    PRICE = auto()  # It costs {value}.
    OTHER = auto()  # any other sentence, which stays as it is


class Slot(NamedTuple):
    """A clause, with the variable that fills it."""

    variable: str
    clause: Clause
    condition: str = ""  # a Jinja test, such as "pool == false"

    @property
    def form(self) -> Form:
        pattern = self.clause.pattern.removesuffix(".")
        if pattern in (f"It is a {VALUE}", f"It is an {VALUE}"):
            return Form.KIND
        if not pattern.startswith("It "):
            return Form.OWN if _POSSESSIVE.fullmatch(pattern) else Form.OTHER
        _, verb, following, *_ = [*pattern.split(), ""]
        is_having = verb == "has" and following != "not" and not _is_perfect(pattern)
        return Form.PRICE if self.clause.is_price else Form.HAS if is_having else Form.VERB


class Subject(NamedTuple):
    """What a text calls its row. `name`, `it` and `its` are Jinja expressions."""

    name: str  # empty if the row has none
    it: str = '"it"'  # if empty, the name is repeated
    its: str = '"its"'
    row: str = ""  # what a row is
    is_plural: bool = False  # the pronoun is "they"
    is_setting: bool = False  # the name says where the statements hold, as a year does
    has_ended: bool = False  # so the text is in the past


def compose(slots: Sequence[Slot], subject: Subject, capitalise: bool = True) -> str:
    """Return the source of a template that makes each clause whose value is there."""
    slots = sorted(slots, key=_place)
    is_past = subject.has_ended
    if is_past:
        slots = [_in_tense(slot, "VBD") for slot in slots]
    if subject.is_setting:
        slots = [slot for slot in slots if slot.form is not Form.KIND] or slots
    opening, slots = _opening(slots, subject, "was" if is_past else "is")
    sentences = [opening] if opening else []
    for run in _runs(slots, is_past):
        sentences.append(_sentence(run, subject, is_first=not sentences))
    if opening and not subject.name:
        subject = subject._replace(name='"this"')
    return in_template(subject, sentences, capitalise)


def further_sentences(slots: Sequence[Slot], subject: Subject) -> list[str]:
    """Return the source of sentences that are to follow others."""
    runs = _runs(sorted(slots, key=_place), is_past=False)
    return [_sentence(run, subject, is_first=False) for run in runs]


def in_template(subject: Subject, sentences: Sequence[str], capitalise: bool = True) -> str:
    return f"{definition(subject)}{' '.join(in_block(own, capitalise) for own in sentences)}"


def definition(subject: Subject) -> str:
    """Return the line that defines `it`: the name at first, and then the pronoun."""
    name = subject.name or quoted(f"this {subject.row or 'entry'}")
    later = subject.it or ("" if subject.name else '"it"')
    return f"{{% set it = {f'{_grouped(name)} | then({later})' if later else name} %}}\n"


def in_block(sentence: str, capitalise: bool = True) -> str:
    return f"{{% sentence{'' if capitalise else ' false'} %}}{sentence}{{% endsentence %}}"


def fill(pattern: str, value: str, is_number: bool = False, name: str = "it") -> str:
    """Turn a pattern into source. `value` and `name` are expressions."""
    parts = _SLOT.split(pattern)
    for i in range(1, len(parts), 2):
        if parts[i] == NAME:
            parts[i] = f"{{{{ {name} }}}}"
        elif parts[i] != VALUE:
            parts[i] = f"{{{{ {value} | a{' | capitalize' * parts[i][0].isupper()} }}}}"
        elif counted := is_number and _counted(parts[i + 1]):
            zero = ', zero="no"' * parts[i - 1].endswith("has ")
            nouns = f"{quoted(inflection.singular(counted))}, {quoted(counted)}"
            parts[i] = f"{{{{ {value} | count({nouns}{zero}) }}}}"
            parts[i + 1] = parts[i + 1][len(counted) + 1 :]
        else:
            parts[i] = f"{{{{ {value} }}}}"
    return "".join(part if i % 2 else literal(part) for i, part in enumerate(parts))


def in_series(items: Sequence[str], last: str = "and") -> str:
    lines = "".join("\n  " + item.replace("\n", "\n  ") for item in items)
    return f"{{% series{'' if last == 'and' else f' {quoted(last)}'} %}}{lines}\n{{% endseries %}}"


def _counted(words: str) -> str:
    """Return the plural that some words start with, as "parking spaces" of " parking spaces in"."""
    start = re.match(r"(?: [a-z][a-z-]*(?![^\s.,]))*", words)
    nouns = list(
        takewhile(lambda w: w not in FUNCTION_WORDS["en"], start[0].split() if start else ())
    )
    plurals = (i for i, word in enumerate(nouns) if inflection.is_plural(word))
    return " ".join(nouns[: next(plurals, -1) + 1])


def _is_perfect(pattern: str) -> bool:
    """Tell "has covered 9 km" from "has heated seats"."""
    _, verb, word, following, *_ = [*pattern.removesuffix(".").split(), "", ""]
    is_object = following in ("", VALUE) or following in FUNCTION_WORDS["en"]
    return verb != "was" and (word == "been" or (is_object and inflection.is_participle(word)))


def _place(slot: Slot) -> tuple[Form, bool, bool]:
    """Put counts first and denials last: "no lid and a price of 9 and 4 doors" is unclear."""
    pattern = slot.clause.pattern
    is_denial = re.search(r" (?:no|not) ", pattern) is not None and not slot.condition
    return slot.form, not pattern.startswith(f"It has {VALUE}"), is_denial


def _in_tense(slot: Slot, tag: str) -> Slot:
    """Put a clause's verb in the past, or in the plural."""
    pattern = slot.clause.pattern
    if own := _POSSESSIVE.fullmatch(pattern):
        verb, rest = own[2].split(" ", 1)
        past = {"are": "were", "include": "included"}.get(verb) or inflection.conjugated(verb, tag)
        pattern = f"Its {own[1]} {past if tag == 'VBD' else verb} {rest}"
    elif found := re.match(r"It (\w+)", pattern):
        pattern = f"It {inflection.conjugated(found[1], tag)}{pattern[found.end() :]}"
    return slot._replace(clause=slot.clause._replace(pattern=pattern))


def _opening(slots: Sequence[Slot], subject: Subject, verb: str) -> tuple[str, list[Slot]]:
    """Write "X is a red lamp by Lumo", if the row has a kind. Return the other slots too."""
    kinds = [s for s in slots if re.fullmatch(r"It (?:is|was) an? \{value\}\.?", s.clause.pattern)]
    before = [s for s in slots if s.clause.opening.endswith(KIND)][:_MOST_MODIFIERS]
    before.sort(key=lambda slot: f" of {VALUE}" in slot.clause.pattern)  # a red oak desk
    after = [s for s in slots if s.clause.opening.startswith(KIND)]
    after = list({s.clause.opening.split()[-2]: s for s in after[::-1]}.values())[::-1]
    after = sorted(after, key=lambda s: not s.clause.opening.endswith(f"by {VALUE}"))[
        :_MOST_MODIFIERS
    ]
    if subject.is_setting or not (kinds or (subject.row and (subject.name or before or after))):
        return "", list(slots)
    noun = literal(subject.row)
    if kinds:
        is_proper = subject.row and not kinds[0].clause.filters  # "an Adelie penguin"
        noun = f"{{{{ {_value(kinds[0])} }}}}" + f" {noun}" * bool(is_proper)
    start = "".join(_optional(s, s.clause.opening.removesuffix(KIND)) for s in before)
    end = "".join(_optional(s, s.clause.opening.removeprefix(KIND)) for s in after)
    if kinds and not start and noun.endswith("}}"):
        phrase = f"{{{{ {_value(kinds[0])} | a }}}}"
    else:
        phrase = f"{{% filter a %}}{start}{noun}{{% endfilter %}}"
    opening = f"{{{{ it }}}} {verb} {phrase}{end}."
    if kinds and (before or after):  # with no kind, they are said in their own words
        opening += "{% or %}" + _sentence([*before, *after], subject, is_first=True)
    return opening, [s for s in slots if s not in (*kinds[:1], *before, *after)]


def _optional(slot: Slot, pattern: str) -> str:
    source = _guarded(slot, fill(pattern, _value(slot), slot.clause.is_number))
    return f"{{% optional %}}{source}{{% endoptional %}}"


def _guarded(slot: Slot, source: str) -> str:
    return f"{{% if {slot.condition} %}}{source}{{% endif %}}" if slot.condition else source


def _value(slot: Slot) -> str:
    return slot.variable + slot.clause.filters


def _grouped(expression: str) -> str:
    return expression if re.fullmatch(r'\w+|"[^"]*"', expression) else f"({expression})"


def _runs(slots: Sequence[Slot], is_past: bool) -> Iterator[list[Slot]]:
    """Yield the slots of each sentence."""

    def form_of(slot: Slot) -> Form:
        is_having = is_past and slot.clause.pattern.startswith("It had ")
        return Form.HAS if is_having else max(slot.form, Form.VERB)

    leads = [" ".join(slot.clause.pattern.split()[:3]) for slot in slots]
    together = (
        leads.index(lead) if s.form is Form.VERB and not s.condition else i
        for i, (s, lead) in enumerate(zip(slots, leads, strict=True))
    )
    slots = [
        slot for _, slot in sorted(zip(together, slots, strict=True), key=lambda pair: pair[0])
    ]
    forms = list(map(form_of, slots))
    for rare in (Form.HAS, Form.PRICE):  # a short sentence joins the verbs
        if forms.count(rare) == 1 and forms.count(Form.VERB) in (1, 2):
            forms[forms.index(rare)] = Form.VERB
    for form, group in groupby(
        sorted(zip(forms, slots, strict=True), key=lambda p: p[0]), lambda p: p[0]
    ):
        own = [slot for _, slot in group]
        total, most = (
            len({slot.variable for slot in own}),
            {Form.OTHER: 1, Form.HAS: 4}.get(form, 3),
        )
        size = -(-total // -(-total // most))  # four clauses are two and two
        run: list[Slot] = []
        for _, twins in groupby(own, lambda slot: slot.variable):  # a yes and its no count as one
            run += twins
            said = {slot.variable: len(slot.clause.pattern) for slot in run}
            if len(said) == size or sum(said.values()) > _LONG_SENTENCE or run[-1].clause.is_open:
                yield run
                run = []
        if run:
            yield run


def _sentence(run: Sequence[Slot], subject: Subject, is_first: bool) -> str:
    patterns = [slot.clause.pattern.removesuffix(".") for slot in run]
    stop = "" if patterns[-1].endswith(("”", "!", "?")) else "."
    if run[0].form is Form.OTHER:
        return "".join(
            _guarded(s, fill(p + stop, _value(s), s.clause.is_number, subject.name or "it"))
            for s, p in zip(run, patterns, strict=True)
        )
    if subject.is_plural and not is_first:
        patterns = [_in_tense(slot, "VBP").clause.pattern.removesuffix(".") for slot in run]
    if all(slot.form is Form.OWN for slot in run):
        lead = "for {{ it }}, " * (is_first and subject.is_setting)
        patterns, last = _possessives(patterns, subject, is_first), ", and"
    else:
        patterns = [_as_predicate(pattern) for pattern in patterns]
        verbs = {pattern.split()[0] for pattern in patterns}
        is_shared = len(verbs) == 1 and verbs <= {"has", "have", "had", "was"}
        is_shared |= verbs == {"is"} and not any(map(_leads_on, patterns))
        is_shared &= len({" ".join(p.split()[:2]) for p in patterns}) > 1 or verbs != {"was"}
        is_shared &= not any(" not " in f"{p} " or _is_perfect(f"It {p}") for p in patterns)
        lead, last = "{{ it }} " + f"{min(verbs)} " * is_shared, "and"
        patterns = [pattern.partition(" ")[2] for pattern in patterns] if is_shared else patterns
    items = [_guarded(s, _filled(p, s, subject)) for s, p in zip(run, patterns, strict=True)]
    items = _merged(items) if last == "and" else items
    return (
        lead + (in_series(items, last) if len(items) > 1 or run[0].condition else items[0]) + stop
    )


def _filled(pattern: str, slot: Slot, subject: Subject) -> str:
    """Fill what is left of a slot's pattern, once its subject and any shared verb are gone."""
    name = subject.name if NAME in slot.clause.pattern and subject.name else "it"
    lead = "has " * slot.clause.pattern.startswith(("It has ", "It have ", "It had "))
    verb, space, rest = pattern.partition(" ")
    if verb == "Its":
        is_word = re.fullmatch(r'"\w+"', subject.its)
        start = (subject.its.strip('"') if is_word else f"{{{{ {subject.its} }}}}") + space
    else:
        start, rest = (verb + space, rest) if verb in ("has", "have", "had") else ("", pattern)
    return start + fill(lead + rest, _value(slot), slot.clause.is_number, name).removeprefix(lead)


def _leads_on(predicate: str) -> bool:
    """Whether "is" goes on with a participle, an article or a preposition, which need it."""
    second = predicate.split()[1]
    return second in FUNCTION_WORDS["en"] or inflection.is_participle(second)


def _merged(items: Sequence[str]) -> list[str]:
    """Say a verb once: "was published by X on Y", and "belongs to A and B"."""
    merged = []
    for lead, group in groupby(items, lambda item: " ".join(item.split()[:2])):
        own, second = list(group), lead.rpartition(" ")[2]
        is_passive = inflection.is_participle(second)
        rests = [item.removeprefix(lead).strip() for item in own]
        rests.sort(key=lambda rest: is_passive and rest.startswith("by "))
        is_distinct = len({rest.split()[0] for rest in rests if rest}) == len(rests)
        is_alike = len({rest.startswith("{{") for rest in rests}) == 1  # not "size M and red"
        if len(own) > 1 and ((second in PREPOSITIONS and is_alike) or (is_passive and is_distinct)):
            own = [f"{lead} {in_series(rests, '' if is_passive else 'and')}"]
        merged += own
    return merged


def _as_predicate(pattern: str) -> str:
    if own := _POSSESSIVE.fullmatch(pattern):
        return f"has the {own[1]} {own[2].partition(' ')[2]}"
    return pattern.removeprefix("It ")


def _possessives(patterns: list[str], subject: Subject, is_first: bool) -> list[str]:
    """Start with "the colour of X" where the name is due, and go on with the pronoun."""
    if subject.is_setting or not subject.its:
        patterns = [patterns[0], *(f"the {p.removeprefix('Its ')}" for p in patterns[1:])]
    own = _POSSESSIVE.fullmatch(patterns[0])
    if own and subject.is_setting:
        return [f"the {own[1]} {own[2]}", *patterns[1:]]
    if own and (is_first or not subject.its):
        words = own[1].split()
        takes_of = len(words) <= 2 and PREPOSITIONS.isdisjoint(words) and not own[1].endswith("ed")
        return [
            f"the {own[1]} of {NAME} {own[2]}" if takes_of else f"{NAME}'s {own[1]} {own[2]}",
            *patterns[1:],
        ]
    return patterns
