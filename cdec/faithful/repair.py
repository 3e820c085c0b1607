"""Repairing a text, by putting in the record's values or cutting out the faulty phrases.

`--faithful`, `--threshold`, `--clean` and training all repair in this way.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import groupby

from cdec.faithful.cuts import cuts
from cdec.faithful.editing import kept_words
from cdec.records import Record
from cdec.results import Source
from cdec.text import markup
from cdec.text.document import Document
from cdec.verify import grammar
from cdec.verify.auditing import audit
from cdec.verify.grammar import AND, RELATIVES
from cdec.verify.language import is_english
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.names import subject_names
from cdec.verify.shallow_parse import ShallowParse, WordRange
from cdec.verify.values.dates import find_dates
from cdec.verify.values.terms import terms_of
from cdec.verify.verdict import AuditedToken, Span, Verdict
from cdec.verify.verifier import SUPPORTED, Code, Verifier

_MOST_CUTS, _MOST_ROUNDS = 24, 3
_PAUSES = frozenset(",;.()")
_LAST_ARTICLE = re.compile(r"\ban?(?= $)")


def clean(verifier: Verifier, record: Record, verdict: Verdict) -> str | None:
    """Return the text less its faults, or None if no sound, judged text is left."""
    if mended := corrected(verdict):
        again = audit(verifier, record, mended.text)
        verdict = again if is_mended(verdict, again) else verdict
    for _ in range(_MOST_ROUNDS):
        if not (shorter := shortened(record, verdict)):
            break
        if shorter.text == verdict.text:
            return None if verdict.unjudged else verdict.text
        verdict = audit(verifier, record, shorter.text)  # a cut can change what the rest means
    return None


def corrected(verdict: Verdict) -> Document | None:
    """Put the record's values in place of the wrong ones. Return None if it has none of them."""
    text = verdict.text
    runs = groupby(reversed(verdict.tokens), lambda token: token.correction)
    wrong = [(right, list(words)) for right, words in runs if right is not None]
    for value, words in wrong if len(wrong) <= _MOST_CUTS else ():
        right, start, end = value, words[-1].char_start, words[0].char_end
        if not right:  # a unit goes with its space
            is_glued = text[end : end + 1].isalnum()
            text = markup.cut(text, start if is_glued else len(text[:start].rstrip(" ")), end)
            continue
        if words[-1].token[0].isupper() and right.islower():
            right = right.capitalize()
        elif text.islower():
            right = right.lower()
        text = _with_article(text[:start], right) + right + text[end:]
    return Document.from_text(text) if text != verdict.text else None


def _with_article(before: str, word: str) -> str:
    """Fit a last "a" or "an" to the word that will follow it."""
    return _LAST_ARTICLE.sub(lambda old: grammar.article_before(word, old[0]), before)


def is_mended(before: Verdict, after: Verdict) -> bool:
    """Is every word that a correction put in supported, with no fault where there was none?"""
    kept = {new: old for old, new in kept_words(before.document.words, after.document.words)}
    faulty = (i for i, token in enumerate(after.tokens) if not token.supported)
    return all(i in kept and not before.tokens[kept[i]].supported for i in faulty)


def with_faults(verdict: Verdict, faulty: Container[int]) -> Verdict:
    """Mark the words at these indices and no others, for a repair of what another check found."""
    return verdict.with_tokens([_marked(t, i in faulty) for i, t in enumerate(verdict.tokens)])


def shortened(record: Record, verdict: Verdict, recast: bool = False) -> Verdict | None:
    """Return `without_spans`, or None if a span is left or no field is."""
    verdict = without_spans(record, verdict, recast)
    return None if verdict.unsupported_spans or not verdict.fields_covered else verdict


def without_spans(
    record: Record, verdict: Verdict, recast: bool = False, keep_fields: bool = False
) -> Verdict:
    """Cut out each unsupported span that can go. The words that are left keep their verdicts.

    With `recast`, a sentence that loses its main claim may be rebuilt around another. With
    `keep_fields`, no cut may take a word of a value with it.
    """
    known_flaw, stuck = verdict.ill_formed, 0  # from the end, how many spans could not be cut
    needed = _sources(verdict) if keep_fields else set()
    for _ in range(_MOST_CUTS):
        if stuck >= len(verdict.unsupported_spans):
            break
        trials = _trials(record, verdict, verdict.unsupported_spans[-1 - stuck], recast)
        found = (_reuse_word_verdicts(record, verdict, trial) for trial in trials)
        sound = (
            one for one in found if one.ill_formed in (None, known_flaw) and needed <= _sources(one)
        )
        shorter = next(sound, None)
        verdict, stuck = (shorter, 0) if shorter else (verdict, stuck + 1)
    # Remove empty brackets, and punctuation that has nothing left to divide.
    while cut := next(_stray_punctuation(ShallowParse(verdict.tokens)), None):
        verdict = _reuse_word_verdicts(record, verdict, _without(verdict, cut).text)
    return verdict


def _marked(token: AuditedToken, is_faulty: bool) -> AuditedToken:
    if is_faulty != token.supported:
        return token
    support, code = (0.0, Code.NOT_IN_RECORD) if is_faulty else (SUPPORTED, Code.INFERRED)
    return replace(token, support=support, supported=not is_faulty, code=code, field=None)


def _sources(verdict: Verdict) -> set[Source]:
    return {word.source for word in verdict.tokens if word.source and word.supported}


def _trials(record: Record, verdict: Verdict, span: Span, recast: bool) -> Iterator[str]:
    """Yield texts that lack the span, the best first."""
    text = ShallowParse(verdict.tokens)
    start, end = text.core(span.start, span.end)
    if recast and (text.is_wrong(span.start, span.end) or not start):
        yield from _renamed(record, verdict, end)
    yield from (_without(verdict, cut).text for cut in cuts(text, span.start, span.end))
    if recast:
        yield from _recast(verdict, start)


def _reuse_word_verdicts(record: Record, verdict: Verdict, text: str) -> Verdict:
    """Judge an edited text with no model: a word that was there before keeps its verdict."""
    found = audit(MatchingVerifier(), record, text)
    tokens = list(found.tokens)
    for old, new in kept_words(verdict.document.words, found.document.words):
        start, end = found.document.span(new)
        tokens[new] = replace(verdict.tokens[old], char_start=start, char_end=end)
    left = {token.source.field for token in tokens if token.source}
    covered = left.intersection(verdict.fields_covered + found.fields_covered)
    return replace(found, fields_covered=tuple(covered)).with_tokens(tokens)


def _renamed(record: Record, verdict: Verdict, end: int) -> Iterator[str]:
    """Yield the text with the record's name as its subject, if the fault lies in the name."""
    keys, sources = ShallowParse(verdict.tokens).keys, [word.source for word in verdict.tokens]
    stop = next(i for i, key in enumerate(keys) if key in grammar.COPULAS | {"(", ",", "."})
    fields = {source.field for source in sources[:stop] if source}
    names = subject_names(record)
    plain = not grammar.PREPOSITIONS.intersection(keys[:stop]) and keys[0] not in grammar.ARTICLES
    if end <= stop and plain and not record.triples and any(f.name in fields for f in names):
        yield names[0].value + verdict.text[verdict.document.ends[stop - 1] :]


def _recast(verdict: Verdict, lost: int) -> Iterator[str]:
    """Yield "X (…) is a [lost] …" with a later clause, or else the bracket, as its main one."""
    text = ShallowParse(verdict.tokens)
    keys, stop = text.keys, text.sentence(lost).stop
    verb = next((i for i, key in enumerate(keys) if key in grammar.COPULAS), stop)
    if not 0 < verb <= lost + 1 or text.sentence(lost).start or text.bracket(lost):
        return
    subject = verb - (keys[verb - 1] == ",")
    for i in range(lost + 1, stop):
        if keys[i] in RELATIVES | AND and (text.is_verb(i + 1) or keys[i + 1] in grammar.COPULAS):
            yield _without(verdict, (subject, i + 1)).text  # "X [is a banker who] was mayor"
            return
    inner = text.bracket(subject - 1) if keys[subject - 1] == ")" else None
    participle = next((i for i in inner or () if text.is_verb(i)), None)
    if inner and participle and keys[verb] in ("is", "was") and keys[participle][-1] in "dn":
        ends = verdict.document.ends
        name = verdict.text[: ends[inner.start - 2]].rstrip(" ,")
        said = verdict.text[ends[participle] : ends[inner.stop - 1]]
        terms = [term for key in keys[participle + 1 : inner.stop] for term in terms_of(key, "en")]
        date = next((date for date in find_dates(terms) if date.start == 0), None)
        link = (
            " on" if date and "day" in date.parts else " in" * bool(date or said[1:5].isdecimal())
        )
        rest = verdict.text[ends[stop - 1] :]
        yield f"{name} was {keys[participle]}{link}{said}{rest}"  # "X was founded in 1900"


def _stray_punctuation(text: ShallowParse) -> Iterator[WordRange]:
    keys = text.keys
    for i, (before, key, after) in enumerate(zip(["", *keys], keys, keys[1:], strict=False)):
        idle = key in (",", ";") and (before == "(" or after in _PAUSES)
        if key == "(" and after == ")":
            yield i, i + 2
        elif idle or (key == "," and after in grammar.COPULAS and _ends_subject(text, i)):
            yield i, i + 1


def _ends_subject(text: ShallowParse, comma: int) -> bool:
    """Is this comma all that stands between a subject and its verb?"""
    sentence = text.sentence(comma)
    earlier = (i for i in range(sentence.start, comma) if not text.bracket(i))
    alone = all(text.keys[i] != "," and not text.is_verb(i) for i in earlier)
    return alone and text.main_verbs(sentence) == [comma + 1]


def _without(verdict: Verdict, cut: WordRange) -> Document:
    """Remove the words, and mend the article or the list that stood before them."""
    (start, end), text = cut, ShallowParse(verdict.tokens)
    document = verdict.document.without(start, end)
    follows_article = 0 < start < len(document.words) and document.words[start - 1] in ("a", "an")
    if follows_article and is_english(
        [t.token for t in verdict.tokens if t.code is not Code.VALUE]
    ):
        document = document.with_word(start - 1, grammar.article_before(document.words[start]))
    listed = text.keys[start] in AND | {","}
    joint = next((i for i in range(start, end) if listed and text.keys[i] in AND), None)
    comma = text.run(start - 1, start)[0] - 1
    if joint and text.keys[comma] == "," and _is_list(text, comma) and text.keys[end] not in AND:
        # "a poet, painter [and singer]" becomes "a poet and painter".
        document = document.with_word(comma, verdict.tokens[joint].token, space=" ")
    return document


def _is_list(text: ShallowParse, comma: int) -> bool:
    """Does this comma follow "a …", or another item that does?"""
    before = text.run(comma - 1, comma)[0] - 1
    listed = text.keys[before] == "," and before > 0 and _is_list(text, before)
    return text.is_content(comma - 1) and (text.keys[before] in grammar.INDEFINITE or listed)
