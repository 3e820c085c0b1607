"""What a field's name means: the words that announce its value, and the kind of that value."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from cdec.verify.grammar import word_set
from cdec.verify.rules.lexicon import relations, wording
from cdec.verify.rules.lexicon.relations import KIND_WORDS, OWN_NAMES, VAGUE, Kind
from cdec.verify.values.stemming import stem, stems
from cdec.verify.values.terms import TokenType, terms_of


class Meaning(NamedTuple):
    own: frozenset[str]  # stems of the name itself
    cues: frozenset[str]  # stems that announce this field's value
    companions: frozenset[str]  # stems that the field backs, the cues among them
    opposed: frozenset[str]  # stems that announce the opposite field
    kind: Kind


def _synonyms() -> dict[str, frozenset[str]]:
    table: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
    for line in wording.SYNONYMS.splitlines():
        group = stems(word_set(line))
        for word in group:
            table[word] |= group
    return dict(table)


SYNONYMS = _synonyms()
LINKING = stems(wording.LINKING)
UNITS = {other: unit for unit in wording.UNITS for other in SYNONYMS.get(stem(unit), {stem(unit)})}
_RELATIONS = [
    (word_set(names), stems(word_set(names)), stems(word_set(companions)))
    for names, companions in (line.split("|") for line in relations.RELATIONS.strip().splitlines())
]
_RELATION_OF = {name: cues for names, cues, _ in reversed(_RELATIONS) for name in names}
_RELATION_WORDS = frozenset().union(*(cues for _, cues, _ in _RELATIONS))
_VAGUE = stems(VAGUE)
_KINDS = {word: kind for kind, names in KIND_WORDS.items() for word in names}
# The known words that a run-together name such as `currentclub` or `geburtsort` may hold.
_PIECES = {*_RELATION_OF, *_KINDS} - {"ground", "state"}


@lru_cache(maxsize=1 << 14)
def meaning_of(field: str, lang: str) -> Meaning:
    terms = terms_of(field.replace("_", "-"), lang)
    own = [term.key for term in terms if term.type is TokenType.WORD]
    parts = [piece for word in own for piece in _pieces(word)]
    named = {stem(word) for word in own + parts}
    cues = named - _VAGUE
    companions = named | {term.stem for term in terms if term.type is TokenType.NUMBER}
    if field.endswith("part_of"):
        cues.add("part")
    for word in named & _RELATION_WORDS:
        for _, names, others in _RELATIONS:
            if word in names:
                cues |= names
                companions |= names | others
    for word in list(companions):
        if word in UNITS or word in named:
            companions |= SYNONYMS.get(word, frozenset())
    opposed: set[str] = set()
    for pair in relations.OPPOSITES:
        for this, that in (pair, pair[::-1]):
            if stem(this) in cues:
                opposed |= _RELATION_OF[that]
    kind = _kind(parts, field)
    return Meaning(
        frozenset(named), frozenset(cues), frozenset(companions), frozenset(opposed - cues), kind
    )


def _pieces(word: str) -> list[str]:
    if word in _KINDS or word in _RELATION_OF:
        return [word]
    if word.endswith("of") and len(word) > 6:
        return [word[:-2]]
    first = [word[:i] for i in range(4, len(word) - 2) if word[:i] in _PIECES]
    last = [word[i:] for i in range(4, len(word) - 3) if word[i:] in _PIECES]
    return first + last + ["ort"] * word.endswith(("sort", "eort")) or [word]


def _kind(parts: list[str], field: str) -> Kind:
    """Tell a field's kind from its last word, as in `club_city`; `leader_name` is a leader."""
    if field in ("article_title", "page_title"):
        return Kind.NAME
    if field.endswith(("_in", "part_of")):
        return Kind.PLACE
    parts = [part for part in parts if part not in ("range", "served")]
    if not parts or parts[-1] not in _KINDS:
        return _KINDS.get(parts[0], Kind.UNKNOWN) if "_of_" in field and parts else Kind.UNKNOWN
    if parts[-1] == "name" and len(parts) > 1 and parts[-2] not in OWN_NAMES:
        return _KINDS.get(parts[-2], Kind.UNKNOWN)
    return _KINDS[parts[-1]]
