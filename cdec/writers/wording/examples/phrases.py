"""Finding what a run of words with no comma can do without: a phrase, a bracket or a modifier."""

from collections.abc import Sequence
from itertools import pairwise

from cdec.text import inflection
from cdec.verify.grammar import COPULAS, SCALES
from cdec.writers.wording.examples.tree import Node, Role, is_valued
from cdec.writers.wording.examples.words import POSSESSIVES, Tag, Word, depths, is_unit

_OPENERS = (Tag.PREPOSITION, Tag.PARTICIPLE, Tag.RELATIVE)
_BOUND = ("of", "per", "out", "to", "than", "as", "up", "down", "off", "against", "versus")
_CIRCUMSTANCES = ("in", "on", "at", "by")
_EMPHATIC = ("just", "only")


def parse_phrases(words: Sequence[Word], is_row: bool = False, ending: Node | None = None) -> Node:
    """Parse phrases, of which the first speaks of the row itself if `is_row`.

    `ending` is a series that completes the last of them. A phrase may go if what stands before it
    says something alone.
    """
    chunks = _chunks(words)
    if not ending and (at := _before_circumstances(chunks)):
        items = [chunks[0][at:], *chunks[1:]]
        return Node(
            Role.PART, [*words[:at], Node(Role.SERIES, list(map(parse_phrases, items)), "")]
        )
    root = host = last = Node(Role.PART)
    is_whole = False  # what `last` holds so far
    for number, chunk in enumerate(chunks):
        own_row = not number and (is_row or _says_what_it_is(chunk))
        own_row &= not any(c[0].key == "of" and c[-1].is_name for c in chunks[1:2])  # "a cup of X"
        own = _chunk(chunk, own_row)
        has_value = is_valued(chunk) or (ending is not None and chunk is chunks[-1])
        if number and is_whole and not _is_bound(chunks[number - 1], chunk):
            last = Node(Role.OPTIONAL, [own])
            host.children.append(last)
            # In "with flowers from May", the flowers are from May.
            host = last if chunk[0].key == "with" or chunk[0].tag is not Tag.PREPOSITION else host
            is_whole = has_value or (host is not last and _ends_in_measure(chunks[number - 1]))
        else:
            last.children.append(own)
            is_whole |= has_value or any(word.is_row for word in chunk)
    last.children += [ending] if ending else []
    return root


def lead_length(words: Sequence[Word]) -> int:
    """Count the verbs, adverbs and prepositions that come before a phrase's noun."""
    nouns = (Tag.NOMINAL, Tag.DETERMINER, Tag.MARK)
    return next((i for i, word in enumerate(words) if word.tag in nouns), len(words))


def _chunks(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Split before each preposition, participle and relative pronoun that follows a noun."""
    starts = [0]
    for i, (word, depth) in enumerate(zip(words, depths(words), strict=True)):
        has_noun = lead_length(words[starts[-1] : i]) < i - starts[-1]
        is_distance = word.is_number and [w.key for w in words[i + 2 : i + 3]] in (
            ["from"],
            ["away"],
        )
        is_distance = is_distance and words[i + 1].is_content
        follows_noun = i > 0 and words[i - 1].tag in (Tag.NOMINAL, Tag.MARK, Tag.PRONOUN)
        opens = word.tag in _OPENERS and (i < len(words) - 1 or word.key not in _BOUND)
        if (opens or is_distance) and has_noun and follows_noun and not depth:
            starts.append(i)
    return [words[start:end] for start, end in pairwise([*starts, len(words)]) if end]


def _is_bound(before: Sequence[Word], chunk: Sequence[Word]) -> bool:
    """Whether the words before a phrase need it, as in "a score | of 8" and "2 km | from Ely"."""
    if chunk[0].key == "of" and (before[-1].is_name or before[-1].is_row):
        return False
    if chunk[0].key == "as" and before[-1].field:  # "came in 2019 | as a stray"
        return False
    is_distance = chunk[0].key in ("from", "above", "below") and _ends_in_measure(before)
    return chunk[0].key in _BOUND or is_distance or before[-1].key == ":"


def _ends_in_measure(words: Sequence[Word]) -> bool:
    return any(word.is_number for word in words[-3:])


def _says_what_it_is(chunk: Sequence[Word]) -> bool:
    """Whether it is like "is a red lamp", or "are red lamps"."""
    lead, noun = chunk[: lead_length(chunk)], chunk[lead_length(chunk) :]
    verbs = [word.key for word in lead if word.tag is not Tag.ADVERB]
    if not noun or len(verbs) != 1 or verbs[0] not in COPULAS:
        return False
    is_plural = verbs[0] in ("are", "were") and inflection.is_plural(noun[-1].key)
    return noun[0].key in ("a", "an") or (is_plural and not noun[0].is_number)


def _before_circumstances(chunks: Sequence[Sequence[Word]]) -> int:
    """In "was born in X on Y" either phrase may go. Count the words before them, or return 0."""
    at = lead_length(chunks[0]) - 1 if len(chunks) > 1 else 0
    if at < 1 or chunks[0][at - 1].tag is not Tag.PARTICIPLE:
        return 0
    phrases = [chunks[0][at:], *chunks[1:]]
    return at * all(own[0].key in _CIRCUMSTANCES and is_valued(own) for own in phrases)


def _chunk(words: Sequence[Word], is_row: bool) -> Node:
    for word, after in pairwise(words):
        word.is_spare |= word.key in _EMPHATIC or (
            word.tag is Tag.ADVERB and word.is_content and after.is_number
        )
    start = lead_length(words)
    end = next((i for i, w in enumerate(words) if w.key == "(" and i > start), len(words))
    noun = _noun_phrase(words[start:end], is_row)
    return Node(Role.PART, [*words[:start], noun, *_brackets(words[end:])])


def _brackets(words: Sequence[Word]) -> list[Node | Word]:
    """Parse a bracket, with the words that follow it."""
    end = next((i for i, word in enumerate(words) if word.key == ")"), None)
    if end is None:
        return list(words)
    commas = [0, *(i for i in range(end) if words[i].key == ","), end]
    items = [parse_phrases(words[a + 1 : b]) for a, b in pairwise(commas)]
    inside = Node(Role.SERIES, list(items), ",") if items[1:] else items[0]
    return [Node(Role.OPTIONAL, [words[0], inside, words[end]]), _chunk(words[end + 1 :], False)]


def _noun_phrase(words: Sequence[Word], is_row: bool) -> Node:
    """A value before the main noun may go, if that noun is the row's, its name or a value."""
    start = int(len(words) > 1 and words[0].tag is Tag.DETERMINER)
    groups = _groups(words[start:])
    node = Node(
        Role.ARTICLE if start and words[0].key in ("a", "an") else Role.PART, [*words[:start]]
    )
    if not groups or any(
        w.tag not in (Tag.NOMINAL, Tag.ADVERB) and w.key != "," for w in words[start:]
    ):
        return Node(node.role, list(words))
    *modifiers, head = groups
    noun = head[-1]
    is_noun = (
        noun.is_content and not noun.may_be("ADV") and not (is_unit(noun) or noun.key in SCALES)
    )
    noun.is_row = is_row and is_noun and not is_valued(head)
    is_text = bool(noun.field) and not noun.is_number and len(head) == 1
    is_headed = noun.is_row or noun.is_name or (is_text and bool(start or is_row or words[0].field))
    if start and not is_headed and modifiers[1:] and all(map(is_valued, modifiers)):
        items = [Node(Role.PART, list(group)) for group in modifiers]  # one of them will do
        return Node(node.role, [*node.children, Node(Role.SERIES, list(items), ""), *head])
    for group, after in pairwise(groups):
        is_own = group[-1].key in POSSESSIVES or any(word.is_name for word in group)
        is_count = len(group) == 1 and group[0].is_number and not (start or is_row)
        may_go = is_headed and is_valued(group) and not (is_own or is_count)
        node.children += [Node(Role.OPTIONAL, list(group))] if may_go else group
        word = group[0]
        if len(group) == 1 and word.key[:1].isalpha() and not (is_valued(group) or word.is_unclear):
            is_rating = after is head and after[0].is_number and len(after) == 1  # "a perfect 4"
            is_adjective = word.may_be("ADJ") and (is_rating or not word.may_be("NOUN"))
            is_modifier = noun.is_row or (is_valued(words) and bool(start or word.may_be("ADJ")))
            is_modifier |= bool(start) and word.text[0].isupper() and noun.text.islower()
            word.is_spare |= is_adjective or (is_modifier and not after[0].is_number)
    node.children += head
    return node


def _groups(words: Sequence[Word]) -> list[list[Word]]:
    """Group each number with its unit or its label, and words with no space between them."""
    groups: list[list[Word]] = []
    for i, word in enumerate(words):
        before = groups[-1] if groups else []
        is_inside = bool(before) and i < len(words) - 1
        is_measure = bool(before) and before[0].is_number and is_unit(word)
        is_label = is_inside and word.is_number and before[-1].is_content  # "Category 1 storm"
        is_label = is_label and not (before[-1].may_be("ADJ") or before[-1].condition)
        is_same = (
            is_inside and word.condition is not None and word.condition == before[-1].condition
        )
        if before and (not word.space or is_measure or is_label or is_same):
            before.append(word)
        else:
            groups.append([word])
    return groups
