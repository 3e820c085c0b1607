"""Cutting a sentence at its commas and conjunctions, and telling what each part is."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from cdec.text import inflection
from cdec.verify.grammar import AUXILIARIES, DETERMINERS, PREPOSITIONS, word_set
from cdec.writers.wording.examples.chunks import (
    ADJUNCT_OPENERS,
    ADVERBS,
    RELATIVES,
    opens_with_participle,
)
from cdec.writers.wording.examples.tree import is_valued
from cdec.writers.wording.examples.words import Word, is_unit

PRONOUNS = word_set("it he she they there you we this these")
_JOINERS = word_set(", ; and but — –")


class Kind(Enum):
    CLAUSE = auto()  # it has a subject and a verb
    PREDICATE = auto()
    ADJUNCT = auto()  # "in Peru", "priced at £9", "which …"
    NOUN = auto()


class Segment(NamedTuple):
    joiner: list[Word]
    words: list[Word]
    kind: Kind
    verb: int  # the index of its finite verb, or -1

    @property
    def is_conjoined(self) -> bool:
        return any(word.key in ("and", "but") for word in self.joiner)


def split_segments(words: Sequence[Word]) -> list[Segment]:
    parts: list[tuple[list[Word], list[Word]]] = [([], [])]
    depth = 0
    for i, word in enumerate(words):
        depth += (word.key == "(") - (word.key == ")")
        is_range = word.key in ("–", "and") and not word.space
        is_range |= word.key == "and" and any(w.key == "between" for w in parts[-1][1])
        # "room and board" is one thing, and so is "August 22, 1976".
        is_pair = (
            word.key == "and"
            and 0 < i < len(words) - 1
            and words[i - 1].is_content
            and not is_valued(_until_joiner(words[i + 1 :]))
            and words[i + 1].is_content
            and len(_until_joiner(words[i + 1 :])) == 1
        )
        is_pair |= word.key == "and" and _is_second_measure(words, i)
        is_date = (
            word.key == ","
            and 0 < i < len(words) - 1
            and words[i - 1].is_number
            and words[i + 1].is_number
            and "year" in words[i + 1].field
        )
        if (
            i == 2
            and words[0].key in ("in", "on")
            and words[1].field
            and (word.key == "the" or word.field)
            and not any(w.key == "," for w in words[3:5])
        ):
            parts.append(([], []))  # "In 1966 the Angels won" has no comma
        if word.key == "," and _is_between_compounds(words, i):
            continue
        if word.key in _JOINERS and not (depth > 0 or is_range or is_pair or is_date):
            parts += [([], [])] if parts[-1][1] else []
            parts[-1][0].append(word)
        else:
            parts[-1][1].append(word)
    segments: list[Segment] = []
    for joiner, own in (part for part in parts if part[1]):
        has_subject = any(s.kind in (Kind.CLAUSE, Kind.NOUN, Kind.PREDICATE) for s in segments)
        verb = _finite_verb(own, may_start=has_subject)
        start = next((i for i, word in enumerate(own) if word.key not in ADVERBS), 0)
        if verb == start and own[0].key not in RELATIVES:
            is_past = own[verb].key not in AUXILIARIES and not own[verb].key.endswith("s")
            is_participle = (
                is_past
                and not any(w.key in ("and", "but") for w in joiner)
                and any(s.verb >= 0 for s in segments)
            )
            kind = Kind.ADJUNCT if is_participle else Kind.PREDICATE
        elif own[start].key in ADJUNCT_OPENERS or opens_with_participle(own, start):
            kind = Kind.ADJUNCT
        else:
            kind = Kind.CLAUSE if verb > 0 else Kind.NOUN
        segments.append(
            Segment(joiner, own, kind, verb if kind in (Kind.CLAUSE, Kind.PREDICATE) else -1)
        )
    return [_as_aside(own, segments[i + 1 :]) if i else own for i, own in enumerate(segments)]


def _as_aside(segment: Segment, later: Sequence[Segment]) -> Segment:
    """In "X, ranked 9th, is …", the participle is no verb."""
    is_past = segment.kind is Kind.PREDICATE and inflection.is_participle(segment.words[0].key)
    has_verb_after = (
        later and later[0].kind is Kind.PREDICATE and later[0].words[0].key.endswith("s")
    )
    is_aside = is_past and has_verb_after and not (segment.is_conjoined or later[0].is_conjoined)
    return segment._replace(kind=Kind.ADJUNCT, verb=-1) if is_aside else segment


def _is_second_measure(words: Sequence[Word], i: int) -> bool:
    """Whether an "and" stands as in "a bill 43 mm long and 14 mm deep"."""

    def is_measure(own: Sequence[Word]) -> bool:
        return len(own) == 3 and own[0].is_number and is_unit(own[1]) and own[2].may_be("ADJ")

    has_noun = i > 3 and words[i - 4].may_be("NOUN") and not words[i - 4].key.endswith("s")
    return has_noun and is_measure(words[i - 3 : i]) and is_measure(_until_joiner(words[i + 1 :]))


def _is_between_compounds(words: Sequence[Word], i: int) -> bool:
    """Whether a comma stands as in "a 2-bed, 1-bath flat"."""
    is_inside = 1 < i < len(words) - 4 and words[i - 2].key == words[i + 2].key == "-"
    return is_inside and words[i + 4].key not in _JOINERS


def _until_joiner(words: Sequence[Word]) -> Sequence[Word]:
    return words[: next((i for i, word in enumerate(words) if word.key in _JOINERS), len(words))]


def _finite_verb(words: Sequence[Word], may_start: bool) -> int:
    depth = 0
    for i, word in enumerate(words):
        depth += (word.key == "(") - (word.key == ")")
        before, after = words[i - 1] if i else None, words[i + 1] if i + 1 < len(words) else None
        if word.key in RELATIVES:
            break
        if depth > 0 or (not i and not may_start):
            continue
        if word.key in AUXILIARIES or _is_contraction(word, before):
            return i
        if not (word.may_be("VERB") and after and (word.space or not i)) or after.key == "-":
            continue
        if not i and inflection.lemmas(word.key) == {"VERB": (word.key,)}:
            return i  # "They cover X and come with Y"
        if before and re.sub("['’].*", "", before.key) in PRONOUNS - {"this", "these"}:
            return i
        if before and (
            before.key in DETERMINERS | PREPOSITIONS
            or (before.is_number and "year" not in before.field)
        ):
            continue
        takes_object = (
            after.field
            or after.key in DETERMINERS
            or after.key in ("about", "around", "just", "up", "it")
        )
        if inflection.is_verb_form(word.key, "VBZ"):
            if (
                not word.may_be("NOUN")
                or takes_object
                or (
                    after.key in PREPOSITIONS - {"of"}
                    and not any(w.key in AUXILIARIES for w in words[i:])
                )
            ):
                return i
        elif inflection.is_verb_form(word.key, "VBD") and (
            after.field or word.key not in inflection.lemmas(word.key)["VERB"]
        ):
            is_passive = after.key in PREPOSITIONS and (not before or not before.field)
            is_modifier = after.is_content and after.key != "us"
            if not (is_passive or is_modifier or any(w.key in AUXILIARIES for w in words[i:])):
                return i
        elif (
            before
            and takes_object
            and inflection.is_plural(before.key or before.text)
            and not before.is_number
        ):
            return i  # "Rooms cost £90"
    return -1


def _is_contraction(word: Word, before: Word | None) -> bool:
    is_is = word.key in ("'s", "’s") and before is not None and before.key in PRONOUNS
    return is_is or word.key.replace("’", "'").endswith("n't")
