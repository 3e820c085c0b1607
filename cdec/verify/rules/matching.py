"""Finding the record's values in a text: dates, runs of words, then other spellings."""

from collections.abc import Iterator
from typing import NamedTuple

from cdec.verify.rules.annotated import AnnotatedText, Label, Mention, contradicts
from cdec.verify.rules.clocks import match_clocks
from cdec.verify.rules.facts import IndexedFact
from cdec.verify.rules.field_names import LINKING
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.quantities import check_quantities
from cdec.verify.rules.variants import loose_number, loose_word
from cdec.verify.values.dates import DATE_SIGNS, Date, find_dates
from cdec.verify.values.places import find_places, states
from cdec.verify.values.terms import TokenType, terms_of
from cdec.verify.verifier import Code

_MOST_PIECES = 9
_MOST_PLACES = 200  # tried for one word, so that a huge record stays linear


def match_values(text: AnnotatedText) -> None:
    for date in find_dates(text.terms):
        _match_date(text, date)
    match_clocks(text)
    _match_split_numbers(text)
    partial = [run for run in _runs(text) if _mark_run(text, run) and not run.whole]
    _match_countries(text)
    for i, term in enumerate(text.terms):
        if term.content and text.labels[i] is None:
            text.labels[i] = (loose_number if term.type is TokenType.NUMBER else loose_word)(
                text, i
            )
    for run in partial:
        _check_edges(text, run)
    check_quantities(text)
    text.mentions.sort(key=lambda mention: mention.start)


def _match_date(text: AnnotatedText, date: Date) -> None:
    """Compare a date as a whole, so that one date's day cannot back another's."""
    facts = text.facts.all
    known = [
        (date.agreement(other), number, other)
        for number, fact in enumerate(facts)
        for other in fact.value.dates
    ]
    same, number, other = max(known, key=lambda k: len(k[0]), default=(set(), 0, date))
    if len(same) < min(2, len(date.parts) - 1):
        return  # its parts may yet stand in separate fields
    for name, part in date.parts.items():
        if name in same:
            source = facts[number].source(other.parts[name].position)
            text.labels[part.position] = Label(1.0, Code.VALUE, "same date", source)
        elif name in other.parts:
            text.labels[part.position] = contradicts(facts[number], other.parts[name].position)
        if text.key(part.position + 1) in DATE_SIGNS:
            text.labels[part.position + 1] = Label(1.0, Code.NO_CLAIM)
    if len(same) == len(date.parts):
        equal = frozenset(number for agreed, number, _ in known if agreed == same)
        text.mentions.append(Mention(date.start, date.end, equal, True))


def _match_split_numbers(text: AnnotatedText) -> None:
    """Match a number that a detokeniser left in pieces, as "70. 308" or "1, 200"."""
    terms = text.terms
    for start, term in enumerate(terms):
        end = start + 1
        while term.key.isdecimal() and text.key(end) in (".", ",") and end < start + _MOST_PIECES:
            end += 2
            if not text.key(end - 1).isdecimal():
                break
            joined = terms_of("".join(t.spelling for t in terms[start:end]), text.lang)
            if len(joined) == 1 and (places := text.facts.places.get(joined[0].key)):
                source = text.facts.all[places[0][0]].source(places[0][1])
                if text.is_open(start):
                    text.mark(start, end, Label(0.9, Code.VALUE, "same number", source))
                    text.mentions.append(Mention(start, end, frozenset(n for n, _ in places), True))
                break


class _Run(NamedTuple):
    """Terms of the text, punctuation aside, that follow one another in a value too."""

    terms: list[int]
    places: list[tuple[int, int]]  # each (fact, position) where it starts, the likeliest first
    whole: bool


def _runs(text: AnnotatedText) -> Iterator[_Run]:
    """Yield the longest run at each point, left to right."""
    terms, facts = text.terms, text.facts.all
    live = [i for i, term in enumerate(terms) if term.content or term.type is TokenType.FUNCTION]
    keys = [terms[i].key if text.labels[i] is None else "" for i in live] + [""]
    at = 0
    while at < len(live):
        if keys[at] not in text.facts.places:
            at += 1
            continue
        size, whole, places = _longest(text, keys, at)
        run = live[at : at + size]
        content = [i for i in run if terms[i].content]
        if not content:
            usable = whole and (size > 1 or keys[at] == "1")
        else:  # "the" may begin one value while the words after it make up another
            first = terms[content[0]]
            rivals = (
                len(text.facts.places[first.key]) > len(places) and first.type is TokenType.WORD
            )
            usable = whole or content[0] == run[0] or not rivals
        if usable:
            places.sort(key=lambda place: len(facts[place[0]].value.terms))
            yield _Run(run, places, whole)
        at += 1 if not usable else size if whole else run.index(content[-1]) + 1


def _longest(
    text: AnnotatedText, keys: list[str], at: int
) -> tuple[int, bool, list[tuple[int, int]]]:
    best = 0, False
    found: list[tuple[int, int]] = []
    for number, position in text.facts.places[keys[at]][:_MOST_PLACES]:
        value = text.facts.all[number].value
        end = position + 1
        while end < len(value.terms) and keys[at + end - position] == value.terms[end].key:
            end += 1
        if end == position + 1 and position in value.dated and keys[at].isdecimal():
            continue  # the day of a date is not a number of its own
        rank = end - position, position in value.breaks and end in value.breaks
        if rank > best:
            best, found = rank, []
        if rank == best:
            found.append((number, position))
    return *best, found


def _mark_run(text: AnnotatedText, run: _Run) -> bool:
    """Label the run's terms. True if they mention a value, and do not just share its words."""
    facts = text.facts.all
    number, position = run.places[0]
    kept = run.terms if run.whole else [i for i in run.terms if text.is_content(i)]
    common = not run.whole and len(kept) == 1 and _is_common(text, kept[0])
    code = Code.FIELD if common else Code.VALUE
    for offset, i in enumerate(run.terms):
        if kept[0] <= i <= kept[-1]:
            source = facts[number].source(position + offset)
            text.labels[i] = Label(1.0, code, "in the record", source, verbatim=True)
            if text.keys[i].isdecimal() and _changes_zeros(text, i, run, offset):
                text.labels[i] = contradicts(facts[number], position + offset)
    # "planet" in "Mercury (planet)" describes the value, and does not name it.
    if common or all(position >= facts[n].value.aside for n, position in run.places):
        return False
    mentioned = frozenset(number for number, _ in run.places)
    text.mentions.append(Mention(kept[0], kept[-1] + 1, mentioned, run.whole))
    return True


def _changes_zeros(text: AnnotatedText, i: int, run: _Run, offset: int) -> bool:
    """Does the text drop or add leading zeros, as 123 for 00123? Padded hours do not count."""
    said = text.terms[i].spelling
    for number, position in run.places:
        known = text.facts.all[number].value.terms[position + offset].spelling
        if said == known or not (said + known).isdecimal() or max(len(said), len(known)) < 3:
            return False
    return True


def _is_common(text: AnnotatedText, i: int) -> bool:
    """Is this lone word of a value being used as an ordinary word, like "city" or "music"?"""
    term = text.terms[i]
    return term.type is TokenType.WORD and (
        term.stem in LINKING or term.stem in text.facts.companions
    )


def _check_edges(text: AnnotatedText, run: _Run) -> None:
    """Where a value is cut short, mark a word that stands in for the missing one."""
    number, start = run.places[0]
    fact, end = text.facts.all[number], start + len(run.terms)
    for i, edge, missing in ((run.terms[0] - 1, start, start - 1), (run.terms[-1] + 1, end, end)):
        if edge in fact.value.breaks or not text.is_content(i):
            continue
        term, expected, label = text.terms[i], fact.value.terms[missing], text.labels[i]
        if term.type is not expected.type or term.key == expected.key:
            continue
        if term.type is TokenType.NUMBER:  # the first 5 of "5 out of 5" for "3 out of 5"
            replaces = label is None or (label.support == 1 and len(run.terms) > 1)
        else:
            replaces = label is None and _replaces_name(text, i, fact, missing)
        if replaces:
            text.labels[i] = contradicts(fact, missing)


def _replaces_name(text: AnnotatedText, i: int, fact: IndexedFact, missing: int) -> bool:
    if any(term.key == fact.value.terms[missing].key for term in text.terms[max(i - 3, 0) : i + 4]):
        return False  # an added middle name
    if text.is_capitalised(i) and not text.starts_sentence(i):
        return True
    proper = fact.text.split()[fact.value.indices[missing]].istitle()
    verb = text.terms[i].stem in LINKING or text.key(i).endswith(("ed", "ing"))
    return (proper or fact.kind in (Kind.NAME, Kind.PERSON)) and not verb


def _match_state(text: AnnotatedText, span: range) -> bool:
    """Match a state that the record gives by its postal code, unless in a country field."""
    name = tuple(text.keys[span.start : span.stop])
    code = next((state.code for state in states() if state.name == name), "")
    for number, position in text.facts.places.get(code, ()):
        fact = text.facts.all[number]
        written = fact.text.split()[fact.value.indices[position]]
        if fact.kind is Kind.PLACE and "country" not in fact.name and written.isupper():
            label = Label(0.9, Code.VALUE, f"{written} in full", fact.source(position))
            text.mark(span.start, span.stop, label)
            return True
    return False


def _match_countries(text: AnnotatedText) -> None:
    for span, place in find_places(text.terms):
        if text.key(span.start) == "us" and text.words[text.word_of[span.start]] == "us":
            continue
        text.countries.update(span)
        if place.adjective:
            text.peoples.update(span)
        if all(text.labels[i] for i in span) or _match_state(text, span):
            continue
        if place.country in text.facts.countries:
            number, position = text.facts.countries[place.country]
            fact = text.facts.all[number]
            label = Label(0.9, Code.INFERRED, f"follows from {fact.name}", fact.source(position))
            text.mark(span.start, span.stop, label)
