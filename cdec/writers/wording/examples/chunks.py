"""Cutting a run of words into phrases, and a noun phrase into its modifiers."""

from collections.abc import Sequence

from cdec.text import inflection
from cdec.verify.grammar import AUXILIARIES, COPULAS, DETERMINERS, PREPOSITIONS, word_set
from cdec.writers.wording.examples.tree import is_valued
from cdec.writers.wording.examples.words import Word, is_unit

ADJUNCT_OPENERS = (PREPOSITIONS - {"about", "around", "over", "under"}) | word_set(
    "which who that where when while whose plus including"
)
_LIST_OPENERS = word_set("with including featuring offering plus")
RELATIVES = word_set("which who that where when while whose")
ADVERBS = word_set("also currently now just only still then all both")


def opens_with_participle(words: Sequence[Word], i: int) -> bool:
    """Whether a participle starts a phrase here, unlike the one in "a heated seat"."""
    word, after = words[i], words[i + 1] if i + 1 < len(words) else None
    if not (word.may_be("VERB") and after and after.space) or (i and not word.space):
        return False
    is_form = inflection.is_participle(word.key) or inflection.is_verb_form(word.key, "VBG")
    is_noun = word.key.endswith("ing") and after.key == "of"
    after_determiner = i > 0 and words[i - 1].key in DETERMINERS
    opens = after.field or after.key in PREPOSITIONS | DETERMINERS or after.key in ("just", "up")
    return bool(is_form and opens and not (is_noun or after_determiner))


def list_start(
    words: Sequence[Word], has_verb: bool = False, is_adjunct: bool = False, like: str = ""
) -> int:
    """Return the index of the first item, in a phrase that further items continue."""
    if is_adjunct:
        same = [
            i
            for i, w in enumerate(words)
            if w.key.removesuffix("out") == like.removesuffix("out")
            or (like not in PREPOSITIONS and opens_with_participle(words, i))
        ]
        if same or not has_verb:
            return same[0] if same else 0
        return lead_length(words, True) if words[0].key in COPULAS else 0
    openers = [i + 1 for i, word in enumerate(words[:-1]) if word.key in _LIST_OPENERS]
    relative = next((i for i, word in enumerate(words) if word.key in RELATIVES), None)
    if openers:
        return openers[-1]
    if relative is not None:
        return min(relative + 1 + lead_length(words[relative + 1 :], True), len(words) - 1)
    start = lead_length(words, has_verb)
    while (
        has_verb
        and start < len(words) - 1
        and words[start].key in PREPOSITIONS - {"about", "around"}
    ):
        start += 1
    return min(start, len(words) - 1)


def split_chunks(words: Sequence[Word]) -> list[list[Word]]:
    """Split before each preposition, relative pronoun and participle, but keep those together."""
    chunks: list[list[Word]] = [[]]
    depth = 0
    for i, word in enumerate(words):
        opens = word.key in ADJUNCT_OPENERS | {"out"} or opens_with_participle(words, i)
        # "a hotel 2 km from the centre"
        is_place = (
            word.is_number
            and i
            and (words[i - 1].may_be("NOUN") or words[i - 1].field)
            and any(w.key in ("from", "away") for w in words[i + 2 : i + 3])
        )
        opens |= bool(is_place)
        is_hyphenated = not word.space or (i + 1 < len(words) and words[i + 1].key == "-")
        has_noun = lead_length(chunks[-1], True) < len(chunks[-1]) or is_valued(chunks[-1])
        if (
            opens
            and has_noun
            and not (
                depth or is_hyphenated or (i == len(words) - 1 and word.key not in _LIST_OPENERS)
            )
        ):
            chunks.append([])
        depth += (word.key == "(") - (word.key == ")")
        chunks[-1].append(word)
    joined: list[list[Word]] = []
    for chunk in filter(None, chunks):
        if len(joined) > 1 and _leads_on(joined[-2], joined[-1], chunk):
            joined[-1] += chunk
        else:
            joined.append(chunk)
    return joined


def before_circumstances(chunks: Sequence[Sequence[Word]]) -> int:
    """In "was born in X on Y" either phrase may go. Count the words before them, or return 0."""
    if len(chunks) < 2:
        return 0
    first = chunks[0]
    at = lead_length(first, True) - 1 if is_valued(first) else len(first)
    is_passive = at > 0 and first[at - 1].is_content and inflection.is_participle(first[at - 1].key)
    phrases = [own for own in (first[at:], *chunks[1:]) if own]
    is_plain = all(
        own[0].key in ("in", "on", "by", "for")
        and any(w.field and (not w.is_number or own[0].key == "in") for w in own)
        for own in phrases
    )
    has_object = at == len(first) and first[0].key not in COPULAS
    return at if len(phrases) > 1 and is_plain and (is_passive or has_object) else 0


def _leads_on(before: Sequence[Word], chunk: Sequence[Word], after: Sequence[Word]) -> bool:
    """Whether a phrase with no value belongs to the next, as in "at a price | of £9"."""
    is_verbal = chunk[0].key in RELATIVES or chunk[0].is_content
    is_measure = before[-1].is_number or any(w.is_number for w in before[-3:-1])
    return (
        not is_valued(chunk)
        and (is_verbal or after[0].key == "of" or not is_measure)
        and chunk[0].key != "out"
    )


def lead_length(words: Sequence[Word], has_verb: bool) -> int:
    """Count the verbs, adverbs and prepositions that come before a phrase's noun."""
    for i, word in enumerate(words):
        is_verb = (
            has_verb and not i and (word.may_be("VERB") or word.key in ("'s", "’s"))
        ) or word.key in AUXILIARIES
        is_verb |= i > 0 and words[i - 1].key in RELATIVES and word.may_be("VERB")
        is_order = (
            not (i or word.space) and word.may_be("VERB") and len(words) > 1 and words[1].space
        )
        is_verb |= bool(
            is_order
            and (
                words[1].key in PREPOSITIONS | DETERMINERS
                or (words[1].field and not words[1].is_number and not word.may_be("ADJ"))
            )
        )
        is_link = word.key in PREPOSITIONS | ADJUNCT_OPENERS | ADVERBS | {"out"}
        is_passive = (
            i == len(words) - 1 and i > 0 and word.is_content and inflection.is_participle(word.key)
        )
        if word.flag or not (is_verb or is_link or is_passive or opens_with_participle(words, i)):
            return i
    return len(words)


def group_modifiers(words: Sequence[Word]) -> list[list[Word]]:
    """Group each number with its unit, and words that a hyphen or an apostrophe joins."""
    groups: list[list[Word]] = []
    for i, word in enumerate(words):
        before = groups[-1] if groups else []
        is_measure = (
            bool(before)
            and before[0].is_number
            and not word.field
            and (
                is_unit(word)
                or (
                    len(before) == 1
                    and i < len(words) - 1
                    and "year" not in before[0].field
                    and word.is_content
                    and not word.may_be("ADJ")
                )
            )
        )
        is_label = (
            word.is_number
            and len(before) == 1
            and before[0].is_content
            and (before[0].text.istitle() or not before[0].may_be("ADJ"))
            and i < len(words) - 1
        )
        is_same_flag = bool(before) and word.flag is not None and word.flag == before[-1].flag
        if groups and (not word.space or is_measure or is_label or is_same_flag):
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups
