"""Telling the words that only link an example's values from those that add a claim."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from cdec.text import inflection
from cdec.verify.calculating import cues
from cdec.verify.grammar import COPULAS, NUMBER_WORDS
from cdec.writers.wording.examples.tree import Node, Role, is_valued
from cdec.writers.wording.examples.witnesses import Witnesses
from cdec.writers.wording.examples.words import Tag, Word, denies, is_unit, is_year

_ADDING = ("with", "including", "plus", "featuring")
_SCALES = ("1", "5", "five", "10", "ten", "100")  # as in "out of 10"
_GRADED = {*cues.COMPARATIVES, *cues.SUPERLATIVES, "best", "worst"}
_NOTHING = Word("", "")  # beyond either end of a sentence


def mark_unbacked(sentence: Node, witnesses: Witnesses, is_english: bool) -> None:
    """Mark the words that must not be copied to other rows."""
    words = sentence.words()
    for i, word in enumerate(words):
        if not is_english:
            word.is_unbacked |= word.key[:1].isdigit() and not witnesses.users(word)
        elif not word.claim:
            word.is_unbacked |= _is_claim(words[:i], word, words[i + 1 :], witnesses)
    for node in _valueless_phrases(sentence) if is_valued(words) else [sentence]:
        before = words[: words.index(node.words()[0])]
        if not (is_english and node is not sentence and _belongs(node, before, witnesses)):
            for word in node.words():
                word.is_unbacked, word.is_spare = word.key[:1].isalnum(), False


def mark_outcomes(words: Sequence[Word], witnesses: Witnesses) -> None:
    """Tie an example's verbs to the outcomes that they may tell of.

    If as many stretches of it are unbacked, those are taken to tell of the outcomes.
    """
    runs = groupby((word for word in words if word.tag is not Tag.MARK), lambda w: w.is_unbacked)
    if len(witnesses.outcomes) > sum(is_cut and len(list(run)) > 1 for is_cut, run in runs):
        for word in (w for w in words if w.is_content and w.tag in (Tag.VERB, Tag.PARTICIPLE)):
            word.condition = word.condition or witnesses.outcome_of(word)


def _is_claim(before: list[Word], word: Word, after: list[Word], witnesses: Witnesses) -> bool:
    """Judge one of the user's own words, by the kind of word that it is."""
    last, following = [_NOTHING, *before][-1], [*after, _NOTHING][0]
    if word.key in cues.MULTIPLIES or word.key in cues.FACTORS:
        return not witnesses.is_heading(word)
    if word.condition or (last.key, word.key) == ("no", "longer"):
        return False
    if denies(word) and following.key != ".":  # only a cell can back a denial
        return not any(own.claim and not own.field for own in _phrase(before, after))
    if not word.is_content:
        is_count = word.key == "one" and following.may_be("NOUN")
        return word.is_spare or (is_count and not witnesses.users(word))  # "just 2 kg"
    if last.is_number and re.fullmatch(r"[ap]\.?m\.?", word.key):
        return True  # another row's hour may be in the other half of the day
    if witnesses.is_heading(word):
        return False
    if word.text[0].isdigit() or word.key.partition("-")[0] in NUMBER_WORDS:
        is_scale = last.key in ("of", "/", "per", "to") and word.key in _SCALES
        is_scale &= any(own.is_number for own in before[-5:])
        return not (is_scale or witnesses.has_number(word, [last, following]))
    if _ends_in_number(before):  # so the word is its unit, or what it counts
        return False
    if word.is_spare:
        return _is_own_quality(word, after, witnesses)
    if _is_predicate(last, word, following):
        return not witnesses.is_shown_apart(word)
    return not witnesses.is_table_wide(word) and _says_more(last, word, following, witnesses)


def _is_predicate(last: Word, word: Word, following: Word) -> bool:
    """Whether an adjective is like that of "was alive", or of an opening "Unmarried, …"."""
    if word.tag is not Tag.NOMINAL or following.field or following.key in ("to", "of"):
        return False
    if last is _NOTHING:
        return inflection.lemmas(word.key).keys() == {"ADJ"}
    return last.key in COPULAS and word.may_be("ADJ") and word.key != "available"


def _is_own_quality(modifier: Word, after: Sequence[Word], witnesses: Witnesses) -> bool:
    """Whether a modifier may be true of this row alone."""
    if witnesses.is_usual(modifier):
        return False
    if not witnesses.is_table_wide(modifier):
        is_noun = modifier.may_be("NOUN") and not modifier.may_be("ADJ")
        return bool(witnesses.others) or not (is_noun and modifier.text.islower())
    is_of_row = any(word.is_row for word in after[:2]) and not modifier.may_be("NOUN")
    is_rivalled = any(witnesses.has_rival(modifier, noun) for noun in after[:1])
    return is_rivalled or (is_of_row and not witnesses.is_shown_apart(modifier))


def _says_more(last: Word, word: Word, following: Word, witnesses: Witnesses) -> bool:
    """Judge a word that the sentence needs, and that no other example bears out."""
    if word.text[0].isupper() and not is_unit(word):
        return last is not _NOTHING or not inflection.lemmas(word.key)
    if word.tag in (Tag.VERB, Tag.PARTICIPLE) or witnesses.is_usual(word):
        return False
    theirs = [own for other in witnesses.others for own in other.words]
    if word.is_row:
        return any(own.is_row for own in theirs)
    classes = inflection.lemmas(word.key).keys()
    is_judgement = bool(classes) and classes.isdisjoint(("NOUN", "VERB"))
    is_judgement |= "ADJ" in classes and last.tag is Tag.DETERMINER and following.is_number
    if word.key in _GRADED or (is_judgement and word.tag is not Tag.ADVERB):
        return True
    # A noun may reword a text that the other examples copy, as "nurse" does `rn`.
    is_copied = any(own.field in witnesses.unstated and not own.is_number for own in theirs)
    is_alone = last.key in ("a", "an") and not (following.claim or following.key == "of")
    return witnesses.is_echo(word) or (is_copied and is_alone and not witnesses.users(word))


def _belongs(phrase: Node, before: Sequence[Word], witnesses: Witnesses) -> bool:
    """Whether a phrase with no value goes with the one before it, as "per night" does."""
    words = phrase.words()
    first, content = words[0], [word for word in words if word.is_content]
    if not content or any(word.is_row for word in words):
        return not any(word.is_unbacked for word in content) or bool(before)  # "A quantity, …"
    if phrase.role is not Role.OPTIONAL or first.tag is Tag.CONJUNCTION:
        return False
    if any(map(witnesses.is_heading, content)):
        return True
    if first.tag is Tag.MARK or first.key in _ADDING:
        return False
    is_shared = all(map(witnesses.is_shown_apart, content))
    if _ends_in_number(before) or _ends_in_number(before[:-1]):  # it may say what was measured
        return first.tag is Tag.PREPOSITION or is_shared
    return is_shared and first.tag is not Tag.RELATIVE


def _phrase(before: Sequence[Word], after: Sequence[Word]) -> Iterator[Word]:
    for side in (before[::-1], after):
        yield from takewhile(lambda word: word.tag not in (Tag.MARK, Tag.CONJUNCTION), side)


def _ends_in_number(words: Sequence[Word]) -> bool:
    """A unit may follow the number."""
    own = (w for w in reversed(words) if w.field or (w.space and not is_unit(w)))
    last = next(own, _NOTHING)
    return last.is_number and not is_year(last)


def _valueless_phrases(node: Node) -> Iterator[Node]:
    """Yield each phrase that may go, and holds no value."""
    for child in (child for child in node.children if isinstance(child, Node)):
        may_go = child.role is Role.OPTIONAL or node.role is Role.SERIES
        if may_go and child.words() and not is_valued(child.words()):
            yield child
        else:
            yield from _valueless_phrases(child)
