"""Joining clauses into the sentences of a template, so that any of them may be empty."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from itertools import groupby, takewhile
from typing import NamedTuple

from cdec.text import inflection
from cdec.verify.grammar import COPULAS, FUNCTION_WORDS, PREPOSITIONS
from cdec.writers.wording.clauses import Clause
from cdec.writers.wording.phrasing.table import KIND, PLACE, VALUE
from cdec.writers.wording.template.rendering import literal, quoted

NAME = "{name}"
THE = '"the"'  # as `its`, for a row that is only a time
_IT = "{{ it }}"
_VERB = re.compile(  # one that says something by itself, and the word after it
    r"It ((?:is|was) [a-z]+(?:ed|ilt|ade|old|own|eld|orn)|t\w+ place"
    r"|(?!is|was|ha[sd]|d[oi]|can)[a-z]+) (\S+)"
)
_SLOT = re.compile(r"(\b[Aa]n? \{value\}|\{value\}|\{name\})")
_POSSESSIVE = re.compile(r"Its (.+?) ((?:is|are|was|were|include[sd]?|reads?) .*)")
_HAS = ("has", "have", "had")
_LONG_SENTENCE = 100  # characters of patterns, after which no further clause is joined on
_MOST_MERGED = 3  # clauses after one verb
_MOST_MODIFIERS = 2  # on either side of the opening's noun


class Form(IntEnum):
    """How a pattern starts. A text has its clauses in this order."""

    KIND = auto()  # It is a {value}.
    VERB = auto()  # It was built in {value}.
    IS = auto()  # It is {value} wide.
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
        is_having = verb in ("has", "had") and following != "not" and not _is_perfect(pattern)
        is_quality = verb in ("is", "was") and not _leads_on(pattern[3:])
        form = Form.HAS if is_having else Form.IS if is_quality else Form.VERB
        return Form.PRICE if self.clause.is_price else form


class Subject(NamedTuple):
    """What a text calls its row. `name`, `it` and `its` are Jinja expressions."""

    name: str  # empty if the row has none
    it: str = '"it"'  # if empty, the name is repeated
    its: str = '"its"'
    row: str = ""  # what a row is
    is_plural: bool = False  # the pronoun is "they"
    is_setting: bool = False  # the name says where the statements hold, as a year does
    has_ended: bool = False  # so the text is in the past
    was_observed: bool = False  # so all but its opening is
    is_several: bool = False  # the name is a plural too


def compose(slots: Sequence[Slot], subject: Subject, capitalise: bool = True) -> str:
    """Return the source of a template that makes each clause whose value is there."""
    slots = sorted(_with_whole_places(_with_whole_date(slots)), key=_place)
    if subject.is_setting:
        slots = [slot for slot in slots if slot.form is not Form.KIND] or slots
    opening, title, slots = _opening(slots, subject)
    if subject.has_ended or subject.was_observed:
        slots = [in_tense(slot, "VBD") for slot in slots]
    sentences = [opening] if opening else []
    settings = [slot for slot in slots if slot.clause.opening.endswith(",")]
    settings *= len(settings) < len(slots)
    lead = "".join(_optional(slot, f"{slot.clause.opening} ") for slot in settings)
    for run in _runs([slot for slot in slots if slot not in settings]):
        sentence = _sentence(run, subject, is_first=not (sentences or subject.its == THE))
        sentences.append(lead + sentence.replace(_IT, title, 1))
        lead, title = "", _IT
    if subject.is_plural and subject.name and sentences[1:]:  # later verbs suit only "they"
        sentences[0] += f"{{% or %}}{_IT}."
    if opening and not subject.name:
        subject = subject._replace(name='"this"')
    return in_template(subject, sentences, capitalise)


def further_sentences(slots: Sequence[Slot], subject: Subject) -> list[str]:
    """Return the source of sentences that are to follow others."""
    runs = _runs(sorted(_with_whole_places(slots), key=_place))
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


def _place(slot: Slot) -> tuple[Form, bool, bool, bool, float]:
    """Put counts first and denials last: "no lid and a price of 9 and 4 doors" is unclear."""
    pattern = slot.clause.pattern
    is_denial = re.search(r" (?:no|not) ", pattern) is not None and not slot.condition
    is_count = pattern.startswith(f"It has {VALUE}")
    form = Form.VERB if slot.form is Form.IS else slot.form
    return form, slot.clause.is_open, not is_count, is_denial, slot.clause.rank or math.inf


def _with_whole_date(slots: Sequence[Slot]) -> list[Slot]:
    """Say a month with its day and its year, and without the day where that is empty."""
    parts = {s.clause.time: s for s in slots if s.clause.time in ("year", "month", "day")}
    if "month" not in parts or len(parts) == 1:
        return list(slots)
    year, month, day = (parts[p].variable if p in parts else "" for p in ("year", "month", "day"))
    clause = parts["month"].clause._replace(filters="")
    vague = f'(({month} | month ~ " " if {month}) ~ {year})' if year else f"({month} | month)"
    whole = [Slot(vague, clause, f"not ({month} and {day})" * bool(day))]
    if day:
        exact = f'{month} | month ~ " " ~ {day}' + f' ~ (", " ~ {year} if {year})' * bool(year)
        on = [
            text.replace(f"in {VALUE}", f"on {VALUE}") for text in (clause.pattern, clause.opening)
        ]
        whole.insert(0, Slot(f"({exact})", clause._replace(pattern=on[0], opening=on[1])))
    return [*whole, *(slot for slot in slots if slot not in parts.values())]


def _with_whole_places(slots: Sequence[Slot]) -> Iterator[Slot]:
    """Make one slot of the places that share a sentence: "in Lisbon, Portugal"."""
    places = [slot for slot in slots if slot.clause.values == PLACE and not slot.condition]
    places.sort(key=lambda slot: slot.clause.rank)
    for slot in slots:
        own = [s for s in places if slot in places and s.clause.pattern == slot.clause.pattern]
        if len(own) < 2:
            yield slot
        elif slot is own[0]:
            whole = f'([{", ".join(map(_value, own))}] | select | join(", ") or {slot.variable})'
            yield Slot(whole, slot.clause._replace(filters=""))


def in_tense(slot: Slot, tag: str) -> Slot:
    """Put a clause's verb in the past, or in the plural."""
    pattern = slot.clause.pattern
    if own := _POSSESSIVE.fullmatch(pattern):
        verb, rest = own[2].split(" ", 1)
        past = {"are": "were", "include": "included"}.get(verb) or inflection.conjugated(verb, tag)
        pattern = f"Its {own[1]} {past if tag == 'VBD' else verb} {rest}"
    elif found := re.match(r"It (\w+)", pattern):
        pattern = f"It {inflection.conjugated(found[1], tag)}{pattern[found.end() :]}"
    return slot._replace(clause=slot.clause._replace(pattern=pattern))


def _opening(slots: Sequence[Slot], subject: Subject) -> tuple[str, str, list[Slot]]:
    """Write "X is a red lamp by Lumo", if the row has a kind.

    Also return what the next sentence calls the row, and the other slots. An event with no name
    gets no opening, and is called "this red alert".
    """
    kinds = [slot for slot in slots if slot.form is Form.KIND]
    ranked = sorted(slots, key=lambda slot: slot.clause.rank or math.inf)
    before = [s for s in ranked if s.clause.opening.endswith(KIND)][:_MOST_MODIFIERS]
    before.sort(key=lambda slot: f" of {VALUE}" in slot.clause.pattern)  # a red oak desk
    after = [s for s in ranked if s.clause.opening.startswith(KIND)]
    leads = [slot.clause.opening.partition(VALUE)[0] for slot in after]
    leads = ["verb" if len(lead) > 2 else lead[-1] for lead in (own.split() for own in leads)]
    after = [slot for i, slot in enumerate(after) if leads[i] not in leads[:i]][:_MOST_MODIFIERS]
    after.sort(
        key=lambda s: (len(s.clause.opening.split()), f" by {VALUE}" not in s.clause.opening)
    )
    if subject.is_setting or not (kinds or (subject.row and (subject.name or before or after))):
        return "", _IT, list(slots)
    noun = literal(subject.row)
    if kinds:
        is_proper = subject.row and not kinds[0].clause.filters  # "an Adelie penguin"
        noun = f"{{{{ {_value(kinds[0])} }}}}" + f" {noun}" * bool(is_proper)
    start = "".join(_optional(s, s.clause.opening.removesuffix(KIND)) for s in before)
    end = "".join(_optional(s, s.clause.opening.removeprefix(KIND)) for s in after)
    others = [slot for slot in slots if slot not in (*kinds[:1], *before)]
    if subject.has_ended and not subject.name and any(s.form is Form.VERB for s in others):
        return "", f"{{% optional %}}this {start}{noun}{{% or %}}{_IT}{{% endoptional %}}", others
    if kinds and not start and noun.endswith("}}"):
        phrase = f"{{{{ {_value(kinds[0])} | a }}}}"
    else:
        phrase = f"{{% filter a %}}{start}{noun}{{% endfilter %}}"
    verb = "was" if subject.has_ended else "are" if subject.is_several else "is"
    opening = f"{_IT} {verb} {phrase}{end}."
    if kinds and (before or after):  # with no kind, they are said in their own words
        spare = [in_tense(s, "VBD") if subject.has_ended else s for s in (*before, *after)]
        opening += "{% or %}" + _sentence(spare, subject, is_first=True)
    return opening, _IT, [slot for slot in others if slot not in after]


def _optional(slot: Slot, pattern: str) -> str:
    source = _guarded(slot, fill(pattern, _value(slot), slot.clause.is_number))
    return f"{{% optional %}}{source}{{% endoptional %}}"


def _guarded(slot: Slot, source: str) -> str:
    return f"{{% if {slot.condition} %}}{source}{{% endif %}}" if slot.condition else source


def _value(slot: Slot) -> str:
    return slot.variable + slot.clause.filters


def _grouped(expression: str) -> str:
    return expression if re.fullmatch(r'\w+|"[^"]*"', expression) else f"({expression})"


def _runs(slots: Sequence[Slot]) -> Iterator[list[Slot]]:
    """Yield the slots of each sentence."""
    verbs = list(map(_shared_verb, slots))
    places = {
        s: (verbs.index(verb), bool(s.clause.time)) for s, verb in zip(slots, verbs, strict=True)
    }
    slots = sorted(slots, key=places.__getitem__)
    forms = [max(slot.form, Form.VERB) for slot in slots]
    for rare in (Form.IS, Form.HAS, Form.PRICE):  # a short sentence joins the verbs
        sizes = Counter(dict(zip((slot.variable for slot in slots), forms, strict=True)).values())
        if sizes[rare] == 1 and (rare is not Form.PRICE or sizes[Form.VERB] in (1, 2, 4)):
            forms = [Form.VERB if form is rare else form for form in forms]
    for form, group in groupby(
        sorted(zip(forms, slots, strict=True), key=lambda p: p[0]), lambda p: p[0]
    ):
        own = [slot for _, slot in group]
        units = [list(unit) for _, unit in groupby(own, _shared_verb)]
        units = [
            unit[at : at + _MOST_MERGED]
            for unit in units
            for at in range(0, len(unit), _MOST_MERGED)
        ]
        most = {Form.OTHER: 1, Form.HAS: 4}.get(form, 3)
        size = math.ceil(len(units) / math.ceil(len(units) / most))  # four are two and two
        run: list[Slot] = []
        count = 0
        for unit in units:
            run, count = run + unit, count + 1
            length = sum({slot.variable: len(slot.clause.pattern) for slot in run}.values())
            # A whole date or place holds a comma, so a longer series would need semicolons.
            is_full = count == size or (count > 1 and any(s.variable[0] == "(" for s in run))
            if (
                is_full
                or len(unit) == _MOST_MERGED
                or length > _LONG_SENTENCE
                or run[-1].clause.is_open
            ):
                yield run
                run, count = [], 0
        if run:
            yield run


def _sentence(run: Sequence[Slot], subject: Subject, is_first: bool) -> str:
    patterns = [slot.clause.pattern.removesuffix(".") for slot in run]
    is_quoted = run[-1].clause.is_open and patterns[-1].endswith("”")
    stop = "" if is_quoted or patterns[-1].endswith(("!", "?")) else "."
    if run[0].form is Form.OTHER:
        return "".join(
            _guarded(s, fill(p + stop, _value(s), s.clause.is_number, subject.name or "it"))
            for s, p in zip(run, patterns, strict=True)
        )
    if subject.is_several or (subject.is_plural and not is_first):
        patterns = [in_tense(slot, "VBP").clause.pattern.removesuffix(".") for slot in run]
    if all(slot.form is Form.OWN for slot in run):
        lead = "for {{ it }}, " * (is_first and subject.is_setting)
        patterns, last, is_shared = _possessives(patterns, subject, is_first), ", and", True
    else:
        patterns = [_as_predicate(pattern) for pattern in patterns]
        verbs = {pattern.split()[0] for pattern in patterns}
        is_shared = len(verbs) == 1 and verbs <= {*_HAS, *COPULAS}
        if verbs.isdisjoint(_HAS):  # "is red and round"; "was built and sold"
            seconds = {pattern.split()[1] for pattern in patterns if " " in pattern}
            is_passive = len(seconds) == len(patterns) > 1 and all(
                map(inflection.is_participle, seconds)
            )
            is_shared &= not any(map(_leads_on, patterns)) or (is_passive and "is" not in verbs)
        is_shared &= not any(" not " in f"{p} " or _is_perfect(f"It {p}") for p in patterns)
        lead, last = "{{ it }} " + f"{min(verbs)} " * is_shared, "and"
        patterns = [pattern.partition(" ")[2] for pattern in patterns] if is_shared else patterns
    items = [_guarded(s, _filled(p, s, subject)) for s, p in zip(run, patterns, strict=True)]
    items = _merged(items, run) if not is_shared else items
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
        start, rest = (verb + space, rest) if verb in _HAS else ("", pattern)
    return start + fill(lead + rest, _value(slot), slot.clause.is_number, name).removeprefix(lead)


def _leads_on(predicate: str) -> bool:
    """Whether "is" goes on with a participle, an article or a preposition, which need it."""
    second, *others = predicate.split()[1:] or [""]
    is_linked = second in FUNCTION_WORDS["en"] or not PREPOSITIONS.isdisjoint(others)
    return is_linked or inflection.is_participle(second)


def _shared_verb(slot: Slot) -> tuple[str, bool]:
    """Return the verb that a clause may share with others, and whether a preposition follows it.

    Failing that, return its variable, which a yes shares with its no.
    """
    found = _VERB.match(slot.clause.pattern)
    if not found or slot.clause.is_open or (slot.condition and not slot.clause.time):
        return slot.variable, False
    return found[1], found[2] in PREPOSITIONS


def _merged(items: Sequence[str], run: Sequence[Slot]) -> list[str]:
    """Say a verb once: "was published by X on Y", and "includes a lid and no cord"."""
    merged = []
    pairs = zip(items, run, strict=True)
    for (verb, leads_on), group in groupby(pairs, lambda pair: _shared_verb(pair[1])):
        own = [item for item, _ in group]
        plain = [item.split(" ") for item in own if not item.startswith("{%")]
        if len(plain) > 1:
            size = len(verb.split())
            if leads_on and {(w[size], w[size + 1]) for w in plain} == {(plain[0][size], "the")}:
                size, leads_on = size + 1, False  # "belongs to the A and the B"
            rests = in_series([" ".join(w[size:]) for w in plain], "" if leads_on else "and")
            own = [f"{' '.join(plain[0][:size])} {rests}", *own[len(plain) :]]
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
