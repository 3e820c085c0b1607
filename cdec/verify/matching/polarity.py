"""Finding a negation that the text has and the record lacks, or the reverse."""

from collections.abc import Sequence, Set

from cdec.verify.grammar import CLAUSE_OPENERS, COPULAS, NEGATIONS, NO, PREPOSITIONS, word_set
from cdec.verify.matching.runs import Run
from cdec.verify.matching.text import Kind, MatchedText
from cdec.verify.values.index import Entry, label_stems
from cdec.verify.values.terms import Term, TokenType

_DENIALS = NEGATIONS | word_set("n't 't lack lacks lacking unavailable")
_REJECTIONS = {("rather", "than"), ("instead", "of")}
_SCOPE_ENDS = CLAUSE_OPENERS - word_set("or nor with")
_NO_DENIAL_BEFORE = word_set("only far more less fewer")
_NOTHING = _DENIALS | NO | word_set("0 none n nil")
_REACH = 8  # terms before a word, in which a negation may govern it
_CLOSE = 3
_PROSE = 24  # terms; so long a value shares a word or two with a text by chance


def check_polarity(text: MatchedText, runs: list[Run]) -> None:
    entries = text.index.entries
    for run in runs:
        inside = not _DENIALS.isdisjoint(text.keys[i] for i in run.terms)
        first = next((i for i in run.terms if text.terms[i].type is TokenType.WORD), None)
        if inside or first is None or text.kind(first) > Kind.PART:
            continue
        values = [(entries[n].value.terms, at) for n, at in run.places]
        if len(run.terms) < _CLOSE and all(len(terms) > _PROSE for terms, _ in values):
            continue
        known = [
            any(_denies(terms, j, at) for j in range(max(at - _CLOSE, 0), at))
            for terms, at in values
        ]
        lost = all(known) and not _is_denied(text, first, _REACH)
        added = not any(known) and _is_denied(text, first, _CLOSE)
        if lost or added:
            text.mark(run.terms, text.differing(*run.places[0], Kind.POLARITY))
    stems = {term.stem for term in text.terms}
    for i, match in enumerate(text.matches):
        # A yes-or-no field is stated by the words of its name.
        fields = match.entries if match and match.kind is Kind.FIELD else ()
        named = [n for n in fields if _naming_stems(entries, n, len(fields) == 1) <= stems]
        named = named or [n for n in fields if entries[n].label.replace(" ", "") == text.keys[i]]
        named = [n for n in named if _speaks_of(text, i, entries[n])]
        if len(named) != 1:
            continue
        entry = entries[named[0]]
        if entry.truth is not None:
            agrees = entry.truth != _is_name_denied(text, i, label_stems(entry.name))
            text.matches[i] = text.differing(named[0], 0, Kind.EQUAL if agrees else Kind.POLARITY)
        elif entry.value.text == "0" and _is_denied(text, i, _CLOSE):  # "no parking"
            text.matches[i] = text.differing(named[0], 0, Kind.EQUAL)
        elif entry.value.text == "0" and "0" not in text.keys and not _is_denied(text, i, _REACH):
            text.matches[i] = text.differing(named[0], 0, Kind.POLARITY)
        elif _is_denied(text, i, _CLOSE) and _NOTHING.isdisjoint(t.key for t in entry.value.terms):
            text.matches[i] = text.differing(named[0], 0, Kind.POLARITY)  # "no warranty"


def _speaks_of(text: MatchedText, i: int, entry: Entry) -> bool:
    """Of `available_on_steam`, "available" speaks only just before "Steam", not before "Xbox"."""
    words = entry.label.split()
    if entry.truth is None or PREPOSITIONS.isdisjoint(words[1:-1]):
        return True
    return not label_stems(words[-1]).isdisjoint(t.stem for t in text.terms[i : i + len(words) + 1])


def _naming_stems(entries: Sequence[Entry], n: int, told_apart: bool) -> Set[str]:
    """Return the words of a field's name that a text needs, to speak of that field.

    Once a word has told a yes-or-no field apart, those that it shares with other fields may go:
    beside `has_mac_release`, "on Linux" speaks of `has_linux_release`.
    """
    own = label_stems(entries[n].label)
    if not told_apart or entries[n].truth is None:
        return own
    others = (entry for entry in entries if entry.label != entries[n].label)
    return own.difference(*(label_stems(entry.label) for entry in others))


def _denies(terms: Sequence[Term], j: int, i: int) -> bool:
    """May term `j` deny the later term `i`? "Non" is a prefix, and denies only the next."""
    if terms[j].key == "non":
        return j + 1 == i
    return terms[j].key in _DENIALS or (terms[j].key, terms[j + 1].key) in _REJECTIONS


def _is_name_denied(text: MatchedText, i: int, name: Set[str]) -> bool:
    """Look before and after all the words of a name: "step-free" states `step_free`."""
    first = last = i
    while first > max(i - _CLOSE, 0) and text.terms[first - 1].stem in name:
        first -= 1
    while last + 1 < min(i + _CLOSE, len(text.terms)) and text.terms[last + 1].stem in name:
        last += 1
    return _is_denied(text, first, _REACH, last)


def _is_denied(text: MatchedText, i: int, reach: int, last: int = 0) -> bool:
    after = max(i, last) + 1
    for j in range(i - 1, max(i - reach, 0) - 1, -1):
        if _denies(text.terms, j, i) and text.key(j + 1) not in _NO_DENIAL_BEFORE:
            return True
        if text.keys[j] in _SCOPE_ENDS or text.keys[j] in ".;":
            break
    if text.key(after) == "free" or text.keys[max(i - 2, 0) : i] == ["out", "of"]:
        return True
    answer = text.key(after + 1) if text.key(after) in COPULAS | {":"} else ""  # "NFC: no"
    return reach > _CLOSE and answer in _DENIALS | NO
