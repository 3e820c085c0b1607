"""Telling whether a text is in English, which is all that the learned verifier knows."""

from cdec.verify.matching.text import Kind, MatchedText

_MARGIN = 12.0  # nats by which another language must be likelier; a few words say little


def is_foreign(text: MatchedText) -> bool:
    """Judge by the text's own words, since names and values may come from any language."""
    own = [
        (word, match.kind)
        for word, match in zip(text.words, text.by_word(), strict=True)
        if word.isalpha() and not match.kind.is_value
    ]
    unknown = [word for word, kind in own if kind is not Kind.LINK]
    # English has a function word among every three or four, and others share few of them.
    if text.lang == "en" and 3 * len(unknown) <= 2 * len(own):
        return False
    import py3langid  # half a second, which most texts need not pay

    scores = dict(py3langid.rank(" ".join(word for word, _ in own)))
    return bool(max(scores.values()) - scores["en"] > _MARGIN)
