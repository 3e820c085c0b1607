"""Signs that a text is broken, whatever it says."""

from cdec.verify import grammar
from cdec.verify.rules.annotated import SENTENCE_ENDS, Basis, Case
from cdec.verify.rules.lexicon import words
from cdec.verify.values.terms import Sort

_NEEDS_MORE = grammar.ARTICLES | grammar.CONJUNCTIONS | words("whose its their former ehemaliger")
_NEEDS_MORE_AT_END = _NEEDS_MORE | words("who which")
# "is the band that he played for." may end on a preposition; "was born in." may not.
_STRANDING = words("that which who whom what where to")
_CLOSERS = frozenset(")]\"'”’")
_PAUSES = SENTENCE_ENDS | frozenset(",;)")


def flaw(case: Case) -> str | None:
    """The first thing wrong with the text's form, if anything is."""
    terms = case.terms
    if all(term.sort is Sort.MARK for term in terms):
        return "empty"
    keys = [term.key for term in terms]
    written = case.text.replace("-lrb-", "(").replace("-rrb-", ")")
    if any(written.count(left) != written.count(right) for left, right in ("()", "[]")):
        return "unpaired bracket"
    if any(_breaks_off(case, i) for i, key in enumerate([*keys, "."]) if key in _PAUSES and i):
        return "breaks off"
    if _stutters(case):
        return "repeats itself"
    last = next((word for word in reversed(case.words) if word not in _CLOSERS), "")
    if last[-1:] not in SENTENCE_ENDS and last not in ("''", "-rrb-"):
        return "no full stop"
    return None


def _breaks_off(case: Case, pause: int) -> bool:
    i = pause - 1
    key = case.key(i)
    if _is_copied(case, i) or (case.is_capitalised(i) and len(key) == 1):
        return False
    if case.key(pause) not in SENTENCE_ENDS and pause < len(case.terms):
        return key in grammar.ARTICLES
    if key in _NEEDS_MORE_AT_END:
        return True
    if key in grammar.PREPOSITIONS or key in grammar.COPULAS:
        return _STRANDING.isdisjoint(term.key for term in case.terms[max(i - 10, 0) : i])
    return False


def _stutters(case: Case) -> bool:
    """A word or phrase said twice running: "actor and actor", "in the in the"."""
    live = [
        i for i, term in enumerate(case.terms)
        if term.key not in (",", "and")
    ]  # fmt: skip
    keys = [case.terms[i].key for i in live]
    last: dict[str, int] = {}
    for at, key in enumerate(keys):
        before = last.get(key)
        last[key] = at
        if before is None or keys[before:at] != keys[at : 2 * at - before]:
            continue
        first, second = live[before], live[at]
        if not any(case.key(i).isalpha() and len(case.key(i)) > 1 for i in live[before:at]):
            continue  # numbers, initials and punctuation may repeat
        one, other = case.findings[first], case.findings[second]
        # "New York, New York" is two places in the record.
        if not (one and other and one.source != other.source) and key not in ("had", "that"):
            return True
    return False


def _is_copied(case: Case, i: int) -> bool:
    finding = case.findings[i]
    return finding is not None and finding.basis is Basis.VALUE
