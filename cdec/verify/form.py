"""Finding that a text is ill-formed, whatever it claims."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cdec.text.document import SENTENCE_ENDS
from cdec.verify import grammar
from cdec.verify.grammar import word_set
from cdec.verify.matching.text import MatchedText
from cdec.verify.values.terms import is_year
from cdec.verify.verifier import Flaw

_NEEDS_MORE = grammar.ARTICLES | grammar.CONJUNCTIONS | word_set("whose its their")
_NEEDS_MORE_AT_END = _NEEDS_MORE | word_set("who which")
# "is the band that he played for." may end on a preposition; "was born in." may not.
_STRANDING = word_set("that which who whom what where to")
_ADVERBS = word_set("across above below over under inside outside around behind throughout")
_CLOSERS = frozenset(")]\"'”’")
_NO_BRACKET = re.compile(r"^ *\w\)|(?<!\S)[:;]-?[()](?!\w)", re.MULTILINE)  # "a) …", and a smiley
_PAUSES = SENTENCE_ENDS | frozenset(",;)")


def find_flaw(text: MatchedText) -> Flaw | None:
    """Return the first thing wrong with the text's form, if anything is."""
    written = text.document.visible.text.replace("-lrb-", "(").replace("-rrb-", ")")
    written = _NO_BRACKET.sub("", written)
    if any(written.count(left) != written.count(right) for left, right in ("()", "[]")):
        return Flaw.UNPAIRED_BRACKET
    if re.search(r"(?<!\w)\(\s*\)", written):
        return Flaw.BREAKS_OFF
    if any(_breaks_off(text, i) for i, key in enumerate([*text.keys, "."]) if key in _PAUSES and i):
        return Flaw.BREAKS_OFF
    if any(_stutters(text, text.terms_in(line)) for line in _lines(text)):
        return Flaw.REPEATS
    last = next((word for word in reversed(text.words) if word not in _CLOSERS), "")
    # An item of a list, or a heading, needs none.
    own_line = text.sentences and "\n" in text.document.visible.spaces()[text.sentences[-1].start]
    if last[-1:] not in SENTENCE_ENDS and last not in ("''", "-rrb-") and not own_line:
        return Flaw.NO_FULL_STOP
    return None


def _breaks_off(text: MatchedText, pause: int) -> bool:
    i = pause - 1
    key = text.key(i)
    is_grade = text.words[text.word_of[i]].lower() != key  # "a+" has the term "a"
    if text.kind(i).is_value or (len(key) == 1 and (text.is_name(i) or is_grade)):
        return False
    if text.key(pause) not in SENTENCE_ENDS and pause < len(text.terms):
        return key in grammar.ARTICLES
    if key in _NEEDS_MORE_AT_END:
        return True
    is_inches = key == "in" and (text.terms[i - 1].amount is not None or text.key(i - 1) == "sq")
    if is_inches and not is_year(text.terms[i - 1]):
        return False
    if key in grammar.PREPOSITIONS - _ADVERBS or key in grammar.COPULAS:
        return _STRANDING.isdisjoint(term.key for term in text.terms[max(i - 10, 0) : i])
    return False


def _lines(text: MatchedText) -> Iterator[range]:
    """Yield the words of each line. The line after a heading may well begin with its words."""
    spaces = text.document.visible.spaces()
    starts = [s.start for s in text.sentences if not s.start or "\n" in spaces[s.start]]
    return (range(*ends) for ends in pairwise([*starts, len(text.words)]))


def _stutters(text: MatchedText, terms: range) -> bool:
    """Is a word or a phrase said twice running, as in "actor and actor"?"""
    live = [i for i in terms if text.keys[i] not in (",", "and")]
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
        one, other = text.matches[first], text.matches[second]
        # "New York, New York" is two places in the record.
        if not (one and other and one.source != other.source) and key not in ("had", "that"):
            return True
    return False
