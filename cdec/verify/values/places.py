"""Finding the names of countries, nationalities and states among terms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cdec.verify.values.terms import Term, terms_of

Name = tuple[str, ...]  # the keys of its terms

_FEWEST_PEOPLE = 100_000  # a smaller country's name more often means something else: "jersey"
# What countryinfo lacks, as "name,other names=adjectives", with `_` for a space.
_MORE_NAMES = """
    argentina=argentine,argentinian bosnia_and_herzegovina,bosnia= china,prc= denmark=dane
    czech_republic,czechia,czechoslovakia=czechoslovak democratic_republic_of_the_congo,congo=
    ecuador=ecuadorian england=english iceland=icelandic iran,persia=persian kazakhstan=kazakh
    korea=korean kosovo=kosovar kyrgyzstan=kyrgyz luxembourg=luxembourgish myanmar,burma=
    nepal=nepali netherlands,holland= northern_ireland=northern_irish saudi_arabia=saudi
    philippines=filipina,philippine republic_of_macedonia,macedonia= scotland=scots
    slovakia=slovakian slovenia=slovenian soviet_union,ussr=soviet spain=spaniard sweden=swede
    tajikistan=tajik trinidad_and_tobago,trinidad= united_arab_emirates,uae= uzbekistan=uzbek
    united_kingdom,uk,britain= united_states,united_states_of_america,usa,us,america=
    wales=welsh yugoslavia=yugoslav,yugoslavian
"""
# Texts leave the country off the states of these three, and off a few other places.
_FEDERATIONS = {"US": "united_states", "CA": "canada", "AU": "australia"}
_MORE_PARTS = {
    "united_states": "chicago los_angeles",
    "canada": "newfoundland toronto montreal",
    "australia": "sydney melbourne",
    "united_kingdom": "england scotland wales northern_ireland london",
    "england": "london",
}


class Place(NamedTuple):
    country: Name | None  # None for a state or a city
    within: frozenset[Name]  # the country itself, and any that the place lies in
    adjective: bool


class State(NamedTuple):
    name: Name
    code: str  # postal, in lower case
    country: Name


def find_places(terms: Sequence[Term]) -> Iterator[tuple[range, Place]]:
    """Yield the longest name at each point, with the indices of its terms."""
    gazetteer, end = _gazetteer(), 0
    for i, term in enumerate(terms):
        for name, place in gazetteer.get(term.key, ()) if i >= end else ():
            if tuple(t.key for t in terms[i : i + len(name)]) == name:
                end = i + len(name)
                yield range(i, end), place
                break


def words_for(country: Name) -> list[str]:
    """Return the words of a country's names and adjectives."""
    return [word for name, (own, _) in _countries().items() if own == country for word in name]


@cache
def states() -> list[State]:
    import pycountry

    return [
        State(_name(state.name), state.code.partition("-")[2].lower(), _name(country))
        for code, country in _FEDERATIONS.items()
        for state in sorted(pycountry.subdivisions.get(country_code=code), key=lambda s: s.code)
        if state.type in ("State", "Province")
    ]


@cache
def _countries() -> dict[Name, tuple[Name, bool]]:
    """Map each name and adjective to its country, and to whether it is an adjective."""
    from countryinfo import all_countries

    # A territory has its mother country's adjective. The larger of the two keeps it.
    by_adjective = {
        country.demonym(): country.name().removeprefix("The ")
        for country in sorted(all_countries(), key=lambda country: country.population() or 0)
        if country.demonym() and (country.population() or 0) >= _FEWEST_PEOPLE
    }
    entries = [f"{name}={adjectives}" for adjectives, name in by_adjective.items()]
    table = {}
    for entry in [*entries, *_MORE_NAMES.split()]:
        names, adjectives = (side.split(",") for side in entry.split("="))
        country = _name(names[0])
        for adjective in filter(None, adjectives):
            table[_name(adjective)] = table[_name(adjective + "s")] = country, True
        table |= dict.fromkeys(map(_name, names), (country, False))
    return table


@cache
def _gazetteer() -> dict[str, list[tuple[Name, Place]]]:
    """Index all names by their first word, the longest first."""
    within = defaultdict(set)
    for state in states():
        if state.name not in _countries():  # Georgia says nothing about the United States
            within[state.name].add(state.country)
    for whole, parts in _MORE_PARTS.items():
        for part in parts.split():
            within[_name(part)].add(_name(whole))
    table = defaultdict(list)
    for name in sorted({*_countries(), *within}, key=len, reverse=True):
        country, adjective = _countries().get(name, (None, False))
        countries = within.get(country or name, set()) | ({country} if country else set())
        table[name[0]].append((name, Place(country, frozenset(countries), adjective)))
    return dict(table)


def _name(text: str) -> Name:
    words = text.replace("_", " ").split()
    return tuple(term.key for word in words for term in terms_of(word, "en"))
