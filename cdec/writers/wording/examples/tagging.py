"""Giving each word of an English sentence its class, from a dictionary and its neighbours."""

import re
from collections.abc import Sequence

from cdec.text import inflection
from cdec.verify.grammar import AUXILIARIES, CARDINALS, COPULAS, DETERMINERS, PREPOSITIONS, word_set
from cdec.writers.wording.examples.words import POSSESSIVES, Tag, Word, depths, is_unit, is_year

_CLOSED = {
    Tag.VERB: AUXILIARIES | word_set("may might cannot"),
    Tag.PARTICIPLE: word_set("be been being having including"),
    Tag.RELATIVE: word_set(
        "which who whom whose that where when while whilst whereas although though because"
    ),
    Tag.PRONOUN: word_set("it he she they there you we them him us"),
    Tag.CONJUNCTION: word_set("and but"),
    Tag.ADVERB: word_set(
        "not never also now just only still then both about around approximately roughly nearly"
    ),
    Tag.DETERMINER: DETERMINERS,
    Tag.PREPOSITION: PREPOSITIONS | word_set("out up down off plus despite versus beyond"),
}
_FINITE = ("VBZ", "VBD")
# How much a word looks like a finite verb. The two lower need the sentence to lack one.
_NO, _MAYBE, _LIKELY, _SURE = range(4)


def tag(words: Sequence[Word]) -> None:
    """Set each word's `tag`. One that may be a verb, but was not taken for one, `is_unclear`."""
    for i, word in enumerate(words):
        word.tag = _closed_class(word, _before(words, i))
    scores = [_verb_score(words, i) for i in range(len(words))]
    main: Word | None = None
    has_verb = False  # since the last comma, conjunction or relative pronoun
    for i, word in enumerate(words):
        if word.tag in (Tag.CONJUNCTION, Tag.RELATIVE) or word.key in (",", ";"):
            has_verb = False
        elif word.tag is Tag.NOMINAL:
            if not has_verb and scores[i] and _is_finite(words, i, scores, main):
                word.tag = Tag.VERB
            elif _is_participle(words, i):
                word.tag = Tag.PARTICIPLE
            else:
                word.is_unclear = not has_verb and bool(scores[i])
        if word.tag is Tag.VERB:
            start = max((j + 1 for j in range(i) if words[j].key in (",", ";")), default=0)
            is_main = i - start in main_verbs(words[start : i + 1])
            # In "the man who left was ill", the main verb is yet to come.
            has_verb, main = is_main or main is not None, word if is_main else main


def main_verbs(words: Sequence[Word]) -> list[int]:
    """Return the indices of the verbs that are in no bracket, and have no relative pronoun."""
    verbs, is_owed = [], False
    for i, (word, depth) in enumerate(zip(words, depths(words), strict=True)):
        verbs += [i] * (word.tag is Tag.VERB and not (depth or is_owed))
        is_owed = word.tag is Tag.RELATIVE or (is_owed and word.tag is not Tag.VERB)
    return verbs


def is_past(verb: Word) -> bool:
    return verb.key.endswith(("was", "were", "ed")) or inflection.is_verb_form(verb.key, "VBD")


def _closed_class(word: Word, before: Word | None) -> Tag:
    key = word.key.replace("’", "'")
    is_glued = before is not None and not word.space and before.text not in '("“'
    if key == "'s" and before and before.tag is Tag.PRONOUN:
        return Tag.VERB
    if not key or is_glued or (before and word.text[0].isupper()):
        return Tag.MARK if key in tuple(",;:()—") else Tag.NOMINAL
    if re.search(r"(?:n't|'ll|'re|'ve)$", key):
        return Tag.VERB
    if key.endswith("ly") and inflection.lemmas(key).keys() == {"ADV"}:
        return Tag.ADVERB
    if key in tuple(",;:()—–"):
        return Tag.MARK
    return next((tag for tag, keys in _CLOSED.items() if key in keys), Tag.NOMINAL)


def _before(words: Sequence[Word], i: int) -> Word | None:
    return next((word for word in reversed(words[:i]) if word.tag is not Tag.ADVERB), None)


def _may_be_verb(words: Sequence[Word], i: int) -> bool:
    word, before = words[i], _before(words, i)
    is_glued = i + 1 < len(words) and words[i + 1].key == "-"
    is_verb = word.may_be("VERB") or _is_unknown_participle(word)
    if word.tag is not Tag.NOMINAL or not is_verb or is_glued:
        return False
    return not before or (
        bool(word.space)
        and word.text.islower()
        and before.tag is not Tag.DETERMINER
        and before.key not in POSSESSIVES
    )


def _is_unknown_participle(word: Word) -> bool:
    return bool(re.fullmatch("[a-z]{3,}(?:ing|ed)", word.key)) and not inflection.lemmas(word.key)


def _takes_object(words: Sequence[Word], i: int) -> bool:
    after = next((word for word in words[i + 1 :] if word.tag is not Tag.ADVERB), None)
    return after is not None and (
        bool(after.field)
        or after.key in CARDINALS
        or after.tag in (Tag.DETERMINER, Tag.PRONOUN)
        or (not after.text[0].islower() and after.tag is Tag.NOMINAL)
    )


def _verb_score(words: Sequence[Word], i: int) -> int:
    word, before = words[i], _before(words, i)
    if word.tag is Tag.VERB:
        return _SURE
    if not _may_be_verb(words, i) or (before and before.tag in (Tag.PREPOSITION, Tag.VERB)):
        return _NO
    key, has_object = word.key, _takes_object(words, i)
    if _is_unknown_participle(word):
        return (_LIKELY if has_object else _MAYBE) * bool(before and key.endswith("ed"))
    is_base = key in inflection.lemmas(key)["VERB"]
    if not (is_base or any(inflection.is_verb_form(key, form) for form in _FINITE)):
        return _NO
    if before and (before.tag is Tag.PRONOUN or before.key in ("who", "which", "that")):
        return _SURE
    if before and before.is_number and word.may_be("NOUN") and not is_year(before):
        return _NO
    is_fronted = words[0].tag is Tag.PREPOSITION or words[0].key.endswith(("ed", "ing"))
    commas = [j for j, own in enumerate(words) if own.key == ","]
    if is_fronted and commas and i < commas[0] and word.may_be("NOUN") and not has_object:
        return _NO  # "In mint condition, …"
    if is_unit(word) or (words[i + 1 : i + 2] and words[i + 1].key == "of" and word.may_be("NOUN")):
        return _NO
    if is_base and not (
        before and has_object and inflection.is_verb_form(key, "VBD")
    ):  # "Rooms cost £90", and "Call 3597"
        is_plural = before and (
            before.field or inflection.is_plural(before.key) or before.key == "%"
        )
        is_order = not before or before.tag is Tag.CONJUNCTION or before.key == ";"
        is_plain = has_object or not (word.may_be("NOUN") or word.may_be("ADJ"))
        return _LIKELY if is_plain and (is_plural or is_order) else _MAYBE * bool(is_plural)
    if not before:
        return _NO if inflection.is_verb_form(key, "VBN") or not has_object else _LIKELY
    if not (word.may_be("NOUN") or word.may_be("ADJ") or inflection.is_verb_form(key, "VBN")):
        return _SURE
    return _LIKELY if has_object else _MAYBE


def _is_finite(words: Sequence[Word], i: int, scores: Sequence[int], main: Word | None) -> bool:
    """Decide on a word that may be a verb. `main` is the verb of the main clause so far."""
    word, before = words[i], _before(words, i)
    if scores[i] == _SURE:
        return True
    if not main:
        return not (_has_rival(words, i, scores) or (before and before.tag is Tag.CONJUNCTION))
    if not before or not (before.tag is Tag.CONJUNCTION or before.key == ","):
        return scores[i] == _LIKELY and not _has_rival(words, i, scores)
    if not inflection.is_participle(word.key):
        after = [w.tag for w in words[i + 1 : i + 2]]
        return scores[i] == _LIKELY or (before.key != "," and after == [Tag.PREPOSITION])
    is_passive = main.key in COPULAS and scores[i] != _LIKELY
    return before.key != "," and is_past(main) and not is_passive


def _has_rival(words: Sequence[Word], i: int, scores: Sequence[int]) -> bool:
    """Whether a likelier verb follows for the same subject, as in "X, ranked 9th, is …"."""
    start = max((j + 1 for j in range(i) if words[j].key == ","), default=0)
    is_apposed = words[start].key in ("a", "an") and words[0].tag is not Tag.PREPOSITION
    is_aside, is_near = start > 0 and (start == i or is_apposed), True
    for j in range(i + 1, len(words)):
        is_near &= words[j].tag not in (Tag.CONJUNCTION, Tag.RELATIVE) and words[j].key != ";"
        closes_aside = is_aside and words[j - 1].key == ","
        is_likelier = scores[j] > scores[i] - (not i)  # a first word is seldom an order
        is_enough = scores[j] >= (_MAYBE if start == i else scores[i])
        if (is_near and is_likelier) or (closes_aside and is_enough):
            return True
    return False


def _is_infinitive(before: Word, word: Word, after: Word | None, has_object: bool) -> bool:
    if before.key != "to":
        is_helper = before.tag is Tag.VERB and not before.is_content  # "does", or "can"
        return is_helper and before.key not in COPULAS and not before.key.startswith("ha")
    leads_on = after and after.tag in (Tag.PREPOSITION, Tag.ADVERB) and after.key != "of"
    return has_object or bool(leads_on) or not word.may_be("NOUN")


def _is_participle(words: Sequence[Word], i: int) -> bool:
    """Whether a word is a verb that is not finite, unlike the one in "a heated seat"."""
    word, before = words[i], _before(words, i)
    if not _may_be_verb(words, i):
        return False
    after = words[i + 1] if i + 1 < len(words) else None
    has_object = _takes_object(words, i)
    if before and before.key in COPULAS and inflection.is_verb_form(word.key, "VBN"):
        return after is None or after.tag is not Tag.NOMINAL or has_object
    if word.key in inflection.lemmas(word.key).get("VERB", ()):
        return before is not None and _is_infinitive(before, word, after, has_object)
    is_ing = word.key.endswith("ing")
    if not (is_ing or inflection.is_participle(word.key)):
        return False
    if before and (before.tag is Tag.PREPOSITION or (is_ing and before.is_number)):
        return False
    if after is None or after.tag in (Tag.MARK, Tag.CONJUNCTION):
        return before is not None and (before.tag in (Tag.VERB, Tag.PARTICIPLE))
    is_noun = is_ing and after.key == "of"
    opens = after.tag is not Tag.NOMINAL or has_object or (is_ing and before and before.key == ",")
    return bool(opens) and not is_noun
