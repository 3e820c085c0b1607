"""The sentence patterns that a heading allows.

Each is made of the heading's own words and of function words, so none can add a fact. Which of
them is good English depends on the heading's part of speech, and a language model judges that.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from cdec.verify.grammar import PREPOSITIONS, article_before, word_set
from cdec.verify.values.index import implied_units
from cdec.writers.wording.values import Shape

VALUE = "{value}"
_ROOT = re.compile(r"(.*?\S)( (?:of|in|for|per|at|by|on|to|from|with) .*| \(.*|$)")
_COUNT = re.compile(r"(?:num|no\.?|n|nb|number|count)(?: of)? (.+)|(.+) count")
# The value of a field with such a heading is what the subject is.
_KINDS = word_set("type kind category class species occupation profession")
_IRREGULAR = word_set(
    "born built bought drawn held known withdrawn lost made paid sold spent won written"
)
_DATE_PARTS = word_set("year month day min in")  # `start year` holds a date, not a duration
_RELATIONS = word_set("member part")  # "member of team" does not name a member
KIND = f"It is a {VALUE}."


@lru_cache(maxsize=1 << 12)
def candidates(heading: str, shape: Shape, group: str = "") -> tuple[str, ...]:
    """List the patterns for a heading. The first is the plain one, for use with no model."""
    headings = [f"{group} {heading}", heading] if group else [heading]
    forms = [form for words in headings for form in _forms(words.strip() or "value", shape)]
    patterns = dict.fromkeys(f"{form}." for form in forms)
    return tuple(map(_negated, patterns) if shape is Shape.NO else patterns)


def _negated(pattern: str) -> str:
    """Turn a pattern for "yes" into the one for "no"."""
    if VALUE in pattern:
        return pattern
    _, verb, rest = pattern.replace(".", " .").split(" ", 2)
    if verb in ("is", "was", "can") or (verb == "has" and _is_participle(rest.removesuffix(" ."))):
        said = f"It {verb} not {rest}"
    elif verb == "has":
        said = f"It has no {re.sub('^an? ', '', rest)}"
    else:
        said = f"It does not {singular(verb)} {rest}"
    return said.replace(" .", ".").replace("can not", "cannot")


def _forms(heading: str, shape: Shape) -> Iterator[str]:
    if shape is Shape.PROSE:
        yield f"Its {heading} entry reads “{VALUE}”"
        return
    if shape in (Shape.YES, Shape.NO):
        yield from _yes_forms(heading)
    else:
        verbal = list(_verb_forms(heading, shape))
        nominal = list(_noun_forms(heading, shape))
        words = heading.split()
        if verbal and words[0] in _RELATIONS:
            nominal = []
        yield from verbal + nominal if _is_participle(words[0]) else nominal + verbal
    yield f"Its “{heading}” entry is {VALUE}"


def _yes_forms(heading: str) -> Iterator[str]:
    first = heading.split()[0]
    if first in ("is", "has", "was", "can") and first != heading:
        rest = heading.removeprefix(first).strip()
        yield from (f"It {heading}", f"It {first} {_a(rest)}")
        return
    yield f"Its “{heading}” entry is {VALUE}"
    if is_plural(first):  # "pets allowed", "allows pets"
        yield f"It has {heading}"
        if first != heading and not _is_participle(heading.split()[-1]):
            yield f"It {heading}"
    elif is_plural(_head(heading)[0]):  # "heated seats"
        yield f"It has {heading}"
    else:
        yield from (f"It {v} {words}" for v in ("is", "has") for words in (heading, _a(heading)))


def _noun_forms(heading: str, shape: Shape) -> Iterator[str]:
    head, tail = _head(heading)
    if heading.split()[-1] in PREPOSITIONS or (_is_participle(heading) and " " not in heading):
        return
    if shape in (Shape.NUMBER, Shape.YEAR):
        if with_unit := list(_unit_forms(heading)):
            yield from with_unit
            return
        if shape is Shape.YEAR:
            yield f"Its {heading} {'are' if is_plural(head) else 'is'} {VALUE}"
        yield from _number_forms(heading)
    if shape is Shape.AMOUNT and not is_plural(head):
        yield f"It has {_a(heading)} of {VALUE}"
    if shape is Shape.LIST:
        yield f"Its {head if is_plural(head) else _plural(head)}{tail} are {VALUE}"
        yield f"Its {heading} {'include' if is_plural(head) else 'includes'} {VALUE}"
    elif shape is Shape.TEXT and is_plural(head):
        yield f"Its {heading} include {VALUE}"
        yield f"Its {singular(head)}{tail} is {VALUE}"
    else:
        yield f"Its {heading} {'are' if is_plural(head) else 'is'} {VALUE}"
    if shape in (Shape.TEXT, Shape.LIST) and heading.split()[-1] in _KINDS:
        yield f"It is a {VALUE}"


def _unit_forms(heading: str) -> Iterator[str]:
    """Yield patterns if the heading says what a number counts: "price (EUR)", "num doors"."""
    *start, last = heading.split()
    if counted := _COUNT.fullmatch(heading):
        yield f"It has {VALUE} {counted[1] or _plural(counted[2])}"
        yield f"Its {heading} is {VALUE}"
    elif bracketed := re.fullmatch(r"(.+?) ?\((?:in )?(\D[^()]*)\)", heading):
        yield from _measure_forms(bracketed[1], bracketed[2])
    elif implied_units(heading) and last not in _DATE_PARTS:
        yield from _measure_forms(" ".join(start).removesuffix(" in"), last)


def _measure_forms(noun: str, unit: str) -> Iterator[str]:
    amount = f"{VALUE}{'' if unit == '%' else ' '}{unit}"
    if not is_plural(noun):
        yield f"It has {_a(noun)} of {amount}"
    yield f"It has {amount} of {noun}"


def _number_forms(heading: str) -> Iterator[str]:
    *start, last = heading.split()
    counts, measures = f"It has {VALUE} {heading}", f"It has {_a(heading)} of {VALUE}"
    yield from (counts,) if is_plural(_head(heading)[0]) else (measures, counts)
    if start and len(last) <= 4 and "per" not in start and not is_plural(heading):
        yield f"It has {_a(' '.join(start))} of {VALUE} {last}"  # a unit that we do not know
    yield f"Its {heading} figure is {VALUE}"


def _verb_forms(heading: str, shape: Shape) -> Iterator[str]:
    words = heading.split()
    timed = {Shape.DATE: "on", Shape.YEAR: "in"}.get(shape)
    links = [i for i, word in enumerate(words) if word in PREPOSITIONS]
    if words[0] in ("is", "has", "was"):
        yield f"It {heading} {VALUE}"
    elif heading == "instance of":
        yield f"It is a {VALUE}"
    elif words[-1] in PREPOSITIONS and shape is Shape.NUMBER and is_plural(words[0]):
        yield from (f"It has {VALUE} {heading}", f"It {heading} {VALUE}")  # "votes for", "sells at"
    elif words[-1] in PREPOSITIONS:  # "directed by", "part of", "screenplay by"
        yield from _linked_forms(heading)
    elif timed:  # "released", "first elected", "entered service"
        if _is_participle(words[-1]) or not _is_participle(words[0]):
            yield f"It was {heading} {timed} {VALUE}"
        if any(map(_is_participle, words)):
            yield f"It {heading} {timed} {VALUE}"
    elif shape is Shape.NUMBER:
        if _is_participle(words[-1]):  # "games played", "won"
            yield f"It has {words[-1]} {VALUE} {' '.join(words[:-1])}".strip()
            yield f"It was {heading} in {VALUE}"
    elif links and (_is_participle(words[0]) or words[0] in _RELATIONS):
        link, rest = " ".join(words[: links[0] + 1]), " ".join(words[links[0] + 1 :])
        noun = rest.removeprefix("the ")
        noun = _plural(noun) if shape is Shape.LIST else noun
        yield f"It is {_a(link) if words[0] == 'member' else link} the {noun} {VALUE}"
    elif len(words) == 1:  # "follows", "starring", "born"
        if heading.endswith("ing"):
            verb = re.sub(r"([^ls])\1$", r"\1", heading.removesuffix("ing"))
            yield f"It {_plural(verb)} {VALUE}"
        elif is_plural(heading):
            yield f"It {heading} {VALUE}"
        elif _is_participle(heading):
            yield from (f"It was {heading} {VALUE}", f"It {heading} {VALUE}")
            yield f"It was {heading} in {VALUE}"


def _linked_forms(heading: str) -> Iterator[str]:
    *start, link = heading.split()
    if start and not any(map(_is_participle, start)) and start != ["part"]:
        as_kind, as_own = f"It is {_a(heading)} {VALUE}", f"Its {' '.join(start)} is {link} {VALUE}"
        yield from (as_kind, as_own) if link == "of" else (as_own, as_kind)
    for verb in ("was", "is") if link == "by" else ("is", "was"):
        yield f"It {verb} {heading} {VALUE}"
    if start:
        yield f"It {heading} {VALUE}"


def _head(heading: str) -> tuple[str, str]:
    """Split a noun phrase after its main noun: "place" and " of birth"."""
    match = _ROOT.match(heading)
    assert match
    if " " in match[1] and re.search(r" (?:\w+ed|held|active)$", match[1]):  # "language used"
        head, _, last = match[1].rpartition(" ")
        return head, f" {last}{match[2]}"
    return match[1], match[2]


def _is_participle(word: str) -> bool:
    return word in _IRREGULAR or re.fullmatch(r"[\w-]+[^e]ed", word) is not None


def is_plural(noun: str) -> bool:
    return re.search(r"[a-z][^siu]s(?<!species)(?<!series)$|children$|people$", noun) is not None


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def singular(noun: str) -> str:
    noun = noun.replace("children", "child").replace("people", "person")
    return re.sub(r"(?:(?<=ss)|(?<=[cs]h)|(?<=x))es$|s$", "", re.sub("ies$", "y", noun))


def _a(words: str) -> str:
    return f"{article_before(words)} {words}"
