"""Telling which language some words are in."""

from collections.abc import Sequence

from babel import localedata

from cdec.verify.grammar import FUNCTION_WORDS

_MARGIN = 12.0  # nats by which another language must be likelier; a few words say little


def language(words: Sequence[str]) -> str:
    """Choose the list of function words that has the most of these words; English on a tie."""
    lower = {word.lower() for word in words}
    return max(FUNCTION_WORDS, key=lambda lang: len(lower & FUNCTION_WORDS[lang]))


def is_english(words: Sequence[str]) -> bool:
    """Judge a text, or a sample of a corpus, by its words. In doubt, the answer is yes.

    Leave out the record's values, since they may come from any language.
    """
    words = list(filter(str.isalpha, words))
    # English has a function word among every three or four, and others share few of them.
    found = [word for word in map(str.lower, words) if word in FUNCTION_WORDS["en"]]
    is_varied = len(found) < 2 or len(set(found)) > 1  # not just the "a" of Spanish, many times
    if language(words) == "en" and 3 * len(found) >= len(words) and is_varied:
        return True
    import py3langid  # half a second, which most texts need not pay

    scores = dict(py3langid.rank(" ".join(words)))
    return bool(max(scores.values()) - scores["en"] <= _MARGIN)


def locale_for(words: Sequence[str]) -> str:
    """Return the likeliest language of words that are not English, among those that Babel has."""
    import py3langid

    ranked = py3langid.rank(" ".join(filter(str.isalpha, words)))
    return next(str(code) for code, _ in ranked if code != "en" and localedata.exists(code))
