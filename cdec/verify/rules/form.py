"""Finding that a text is ill-formed, whatever it claims."""

from cdec.verify import grammar
from cdec.verify.grammar import SENTENCE_ENDS, word_set
from cdec.verify.rules.annotated import AnnotatedText
from cdec.verify.verifier import Code, Flaw

_NEEDS_MORE = (
    grammar.ARTICLES | grammar.CONJUNCTIONS | word_set("whose its their former ehemaliger")
)
_NEEDS_MORE_AT_END = _NEEDS_MORE | word_set("who which")
# "is the band that he played for." may end on a preposition; "was born in." may not.
_STRANDING = word_set("that which who whom what where to")
_CLOSERS = frozenset(")]\"'”’")
_PAUSES = SENTENCE_ENDS | frozenset(",;)")


def find_flaw(text: AnnotatedText) -> Flaw | None:
    """Return the first thing wrong with the text's form, if anything is."""
    written = text.document.text.replace("-lrb-", "(").replace("-rrb-", ")")
    if any(written.count(left) != written.count(right) for left, right in ("()", "[]")):
        return Flaw.UNPAIRED_BRACKET
    if any(_breaks_off(text, i) for i, key in enumerate([*text.keys, "."]) if key in _PAUSES and i):
        return Flaw.BREAKS_OFF
    if _stutters(text):
        return Flaw.REPEATS
    last = next((word for word in reversed(text.words) if word not in _CLOSERS), "")
    if last[-1:] not in SENTENCE_ENDS and last not in ("''", "-rrb-"):
        return Flaw.NO_FULL_STOP
    return None


def _breaks_off(text: AnnotatedText, pause: int) -> bool:
    i = pause - 1
    key = text.key(i)
    if _is_copied(text, i) or (text.is_capitalised(i) and len(key) == 1):
        return False
    if text.key(pause) not in SENTENCE_ENDS and pause < len(text.terms):
        return key in grammar.ARTICLES
    if key in _NEEDS_MORE_AT_END:
        return True
    if key in grammar.PREPOSITIONS or key in grammar.COPULAS:
        return _STRANDING.isdisjoint(term.key for term in text.terms[max(i - 10, 0) : i])
    return False


def _stutters(text: AnnotatedText) -> bool:
    """Is a word or a phrase said twice running, as in "actor and actor"?"""
    live = [
        i for i, term in enumerate(text.terms)
        if term.key not in (",", "and")
    ]  # fmt: skip
    keys = [text.terms[i].key for i in live]
    last: dict[str, int] = {}
    for at, key in enumerate(keys):
        before = last.get(key)
        last[key] = at
        if before is None or keys[before:at] != keys[at : 2 * at - before]:
            continue
        first, second = live[before], live[at]
        if not any(text.key(i).isalpha() and len(text.key(i)) > 1 for i in live[before:at]):
            continue  # numbers, initials and punctuation may repeat
        one, other = text.labels[first], text.labels[second]
        # "New York, New York" is two places in the record.
        if not (one and other and one.source != other.source) and key not in ("had", "that"):
            return True
    return False


def _is_copied(text: AnnotatedText, i: int) -> bool:
    label = text.labels[i]
    return label is not None and label.code is Code.VALUE
