"""Finding the record's values in a text: dates, runs of words, then other spellings."""

from collections.abc import Iterator
from typing import NamedTuple

from cdec.verify.rules.annotated import Basis, Case, Finding, Mention, differs
from cdec.verify.rules.clocks import match_clocks
from cdec.verify.rules.facts import Fact
from cdec.verify.rules.field_names import LINKING, STATE_CODES, find_countries
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.quantities import check_quantities
from cdec.verify.rules.variants import loose_number, loose_word
from cdec.verify.values.dates import DATE_SIGNS, Date, find_dates
from cdec.verify.values.terms import Sort, terms_of

_MOST_PIECES = 9
_MOST_PLACES = 200  # tried for one word, so that a huge record stays linear


def match(case: Case) -> None:
    for date in find_dates(case.terms):
        _match_date(case, date)
    match_clocks(case)
    _match_split_numbers(case)
    partial = [run for run in _runs(case) if _mark_run(case, run) and not run.whole]
    _match_countries(case)
    for i, term in enumerate(case.terms):
        if term.content and case.findings[i] is None:
            case.findings[i] = (loose_number if term.sort is Sort.NUMBER else loose_word)(case, i)
    for run in partial:
        _check_edges(case, run)
    check_quantities(case)
    case.mentions.sort(key=lambda mention: mention.start)


def _match_date(case: Case, date: Date) -> None:
    """A date is compared whole, so that one date's day cannot back another's."""
    facts = case.facts.all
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
            case.findings[part.position] = Finding(1.0, Basis.VALUE, "same date", source)
        elif name in other.parts:
            case.findings[part.position] = differs(facts[number], other.parts[name].position)
        if case.key(part.position + 1) in DATE_SIGNS:
            case.findings[part.position + 1] = Finding(1.0, Basis.WORDING)
    if len(same) == len(date.parts):
        equal = frozenset(number for agreed, number, _ in known if agreed == same)
        case.mentions.append(Mention(date.start, date.end, equal, True))


def _match_split_numbers(case: Case) -> None:
    """Some detokenisers leave 70.308 as "70. 308", and 1,200 as "1, 200"."""
    terms = case.terms
    for start, term in enumerate(terms):
        end = start + 1
        while term.key.isdecimal() and case.key(end) in (".", ",") and end < start + _MOST_PIECES:
            end += 2
            if not case.key(end - 1).isdecimal():
                break
            joined = terms_of("".join(t.spelling for t in terms[start:end]), case.lang)
            if len(joined) == 1 and (places := case.facts.places.get(joined[0].key)):
                source = case.facts.all[places[0][0]].source(places[0][1])
                if case.is_open(start):
                    case.mark(start, end, Finding(0.9, Basis.VALUE, "same number", source))
                    case.mentions.append(Mention(start, end, frozenset(n for n, _ in places), True))
                break


class _Run(NamedTuple):
    """Terms of the text, punctuation aside, that follow one another in a value too."""

    terms: list[int]
    places: list[tuple[int, int]]  # each (fact, position) where it starts, the likeliest first
    whole: bool


def _runs(case: Case) -> Iterator[_Run]:
    """The longest at each point, left to right."""
    terms, facts = case.terms, case.facts.all
    live = [i for i, term in enumerate(terms) if term.content or term.sort is Sort.FUNCTION]
    keys = [terms[i].key if case.findings[i] is None else "" for i in live] + [""]
    at = 0
    while at < len(live):
        if keys[at] not in case.facts.places:
            at += 1
            continue
        size, whole, places = _longest(case, keys, at)
        run = live[at : at + size]
        content = [i for i in run if terms[i].content]
        if not content:
            usable = whole and (size > 1 or keys[at] == "1")
        else:  # "the" may begin one value while the words after it make up another
            first = terms[content[0]]
            rivals = len(case.facts.places[first.key]) > len(places) and first.sort is Sort.WORD
            usable = whole or content[0] == run[0] or not rivals
        if usable:
            places.sort(key=lambda place: len(facts[place[0]].value.terms))
            yield _Run(run, places, whole)
        at += 1 if not usable else size if whole else run.index(content[-1]) + 1


def _longest(case: Case, keys: list[str], at: int) -> tuple[int, bool, list[tuple[int, int]]]:
    best = 0, False
    found: list[tuple[int, int]] = []
    for number, position in case.facts.places[keys[at]][:_MOST_PLACES]:
        value = case.facts.all[number].value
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


def _mark_run(case: Case, run: _Run) -> bool:
    """Note the run's terms as found. True if they mention a value, and not just share its words."""
    facts = case.facts.all
    number, position = run.places[0]
    kept = run.terms if run.whole else [i for i in run.terms if case.is_content(i)]
    common = not run.whole and len(kept) == 1 and _is_common(case, kept[0])
    basis = Basis.FIELD if common else Basis.VALUE
    for offset, i in enumerate(run.terms):
        if kept[0] <= i <= kept[-1]:
            source = facts[number].source(position + offset)
            case.findings[i] = Finding(1.0, basis, "in the record", source)
            if case.keys[i].isdecimal() and _changes_zeros(case, i, run, offset):
                case.findings[i] = differs(facts[number], position + offset)
    # "planet" in "Mercury (planet)" describes the value, and does not name it.
    if common or all(position >= facts[n].value.aside for n, position in run.places):
        return False
    mentioned = frozenset(number for number, _ in run.places)
    case.mentions.append(Mention(kept[0], kept[-1] + 1, mentioned, run.whole))
    return True


def _changes_zeros(case: Case, i: int, run: _Run, offset: int) -> bool:
    """In a code, 00123 is not 123. Two digits are more often a padded hour or month."""
    said = case.terms[i].spelling
    for number, position in run.places:
        known = case.facts.all[number].value.terms[position + offset].spelling
        if said == known or not (said + known).isdecimal() or max(len(said), len(known)) < 3:
            return False
    return True


def _is_common(case: Case, i: int) -> bool:
    """Is this lone word of a value being used as an ordinary word, like "city" or "music"?"""
    term = case.terms[i]
    return term.sort is Sort.WORD and (term.stem in LINKING or term.stem in case.facts.companions)


def _check_edges(case: Case, run: _Run) -> None:
    """Where a value is cut short, does another word stand in for the missing one?"""
    number, start = run.places[0]
    fact, end = case.facts.all[number], start + len(run.terms)
    for i, edge, missing in ((run.terms[0] - 1, start, start - 1), (run.terms[-1] + 1, end, end)):
        if edge in fact.value.breaks or not case.is_content(i):
            continue
        term, expected, finding = case.terms[i], fact.value.terms[missing], case.findings[i]
        if term.sort is not expected.sort or term.key == expected.key:
            continue
        if term.sort is Sort.NUMBER:  # the first 5 of "5 out of 5" for "3 out of 5"
            replaces = finding is None or (finding.support == 1 and len(run.terms) > 1)
        else:
            replaces = finding is None and _replaces_name(case, i, fact, missing)
        if replaces:
            case.findings[i] = differs(fact, missing)


def _replaces_name(case: Case, i: int, fact: Fact, missing: int) -> bool:
    if any(term.key == fact.value.terms[missing].key for term in case.terms[max(i - 3, 0) : i + 4]):
        return False  # an added middle name
    if case.is_capitalised(i) and not case.starts_sentence(i):
        return True
    proper = fact.text.split()[fact.value.indices[missing]].istitle()
    verb = case.terms[i].stem in LINKING or case.key(i).endswith(("ed", "ing"))
    return (proper or fact.kind in (Kind.NAME, Kind.PERSON)) and not verb


def _match_state(case: Case, span: range) -> bool:
    """A state that the record gives by its postal code. As a country, CA is not California."""
    code = STATE_CODES.get("_".join(case.keys[span.start : span.stop]), "")
    for number, position in case.facts.places.get(code, ()):
        fact = case.facts.all[number]
        written = fact.text.split()[fact.value.indices[position]]
        if fact.kind is Kind.PLACE and "country" not in fact.name and written.isupper():
            finding = Finding(0.9, Basis.VALUE, f"{written} in full", fact.source(position))
            case.mark(span.start, span.stop, finding)
            return True
    return False


def _match_countries(case: Case) -> None:
    for country in find_countries(case.terms):
        span = range(country.start, country.end)
        if case.key(country.start) == "us" and case.words[case.owners[country.start]] == "us":
            continue
        case.countries.update(span)
        if country.adjective:
            case.peoples.update(span)
        if all(case.findings[i] for i in span) or _match_state(case, span):
            continue
        if country.named and (place := case.facts.countries.get(country.named)):
            fact = case.facts.all[place[0]]
            finding = Finding(
                0.9, Basis.INFERRED, f"follows from {fact.name}", fact.source(place[1])
            )
            case.mark(country.start, country.end, finding)
