"""Taking out of a training text what its record does not support."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cdec.records import Record
from cdec.support.auditor import Auditor
from cdec.support.case import SENTENCE_ENDS, Basis
from cdec.support.lexicon import grammar, words
from cdec.support.verdict import Verdict, Word, offsets
from cdec.text.words import fold

_MOST_CUTS = 12
_TAILS = grammar.CLAUSE_OPENERS | words(", ; -- best known")
_ENDS = SENTENCE_ENDS | words(", ; )")

Cut = tuple[int, int]  # words from the first to before the second


def clean(auditor: Auditor, record: Record, verdict: Verdict) -> str | None:
    """The text less its unsupported parts, or None if no sound text is left."""
    known_flaw = verdict.flaw
    for _ in range(_MOST_CUTS):
        if not verdict.spans:
            break
        if any(word.basis in (Basis.WRONG, Basis.MISPLACED) for word in verdict.words):
            cuts = _sentence(verdict.words, verdict.spans[-1].start)
        else:
            cuts = _cuts(verdict.words, verdict.spans[-1].start, verdict.spans[-1].end)
        trials = (auditor.audit(record, _without(verdict, cut)) for cut in cuts)
        sound = next((trial for trial in trials if trial.flaw in (None, known_flaw)), None)
        if sound is None:
            return None
        verdict = sound
    return verdict.text if not verdict.spans and verdict.fields_covered else None


def cleaned(auditor: Auditor, record: Record, verdicts: Sequence[Verdict]) -> Record:
    """The record with those of its texts that could be cleaned."""
    texts = (clean(auditor, record, verdict) for verdict in verdicts)
    return replace(record, references=tuple(filter(None, texts)), columns=())


def _cuts(text: Sequence[Word], start: int, end: int) -> Iterator[Cut]:
    """Ways to be rid of a span, the smallest first."""
    keys = [fold(word.token) for word in text] + ["."]
    first = max((i + 1 for i in range(start) if keys[i] in SENTENCE_ENDS), default=0)
    stop = next(i for i in range(end, len(keys)) if keys[i] in SENTENCE_ENDS)
    before = keys[start - 1] if start > first else ""
    after_value = start > first and text[start - 1].source is not None
    opener = keys[start] in _TAILS | grammar.PREPOSITIONS | grammar.COPULAS
    if (before in grammar.INDEFINITE | {"and"} or after_value) and not opener:
        if end < stop and (_is_content(text[end]) or keys[end] == "("):
            yield start, end  # "a [famous] painter", "John [Paul] Smith"
        elif keys[end] in ("and", ",") and end + 1 < stop and text[end + 1].source:
            yield start, end + 1  # "a [poet and] painter"
    if keys[end] in _ENDS | _TAILS | grammar.PREPOSITIONS - {"of"}:
        lead = start if opener else start - 1 - (before in grammar.DETERMINERS)
        if lead > first + 1 and keys[lead] in _TAILS | grammar.PREPOSITIONS:
            lead -= keys[lead - 1] == ","
            if _can_end(text[lead - 1]):
                yield lead, end  # "a painter [from Leeds]"
    opened = [i for i in range(first, start) if keys[i] == "(" and ")" not in keys[i:start]]
    if opened and ")" in keys[end:stop]:
        yield opened[-1], keys.index(")", end) + 1
    for i in range(start, first + 2, -1) if not opened else ():
        clause = keys[i] in _TAILS and keys[i - 1] not in _TAILS
        if clause and _has_verb(keys[first:i]) and _can_end(text[i - 1]):
            yield i, stop  # everything from the nearest clause on
            break
    yield from _sentence(text, start)


def _is_content(word: Word) -> bool:
    return word.evidence is not None and fold(word.token) not in _TAILS | grammar.PREPOSITIONS


def _can_end(word: Word) -> bool:
    """Can a phrase stop on this word? Not on a verb, as in "born [in Leeds]"."""
    if word.basis is Basis.FIELD:
        return not word.token.endswith(("ed", "s", "born"))
    return word.basis is Basis.VALUE or fold(word.token) == ")"


def _has_verb(keys: list[str]) -> bool:
    return not (grammar.COPULAS | {"has"}).isdisjoint(keys[:-1])


def _sentence(text: Sequence[Word], inside: int) -> Iterator[Cut]:
    """A later sentence can go whole. The first cannot: the rest lean on it for their subject."""
    ends = [i + 1 for i, word in enumerate(text) if word.token in SENTENCE_ENDS]
    start = max((end for end in ends if end <= inside), default=0)
    if start:
        yield start, min((end for end in ends if end > inside), default=len(text))


def _without(verdict: Verdict, cut: Cut) -> str:
    places = offsets(verdict.text, verdict.words)
    head = verdict.text[: places[cut[0] - 1][1]] if cut[0] else ""
    tail = verdict.text[places[cut[1] - 1][1] :]
    last, first = head.rpartition(" ")[2], tail.lstrip()[:1].lower()
    if last in ("a", "an") and first.isalpha():
        head = head.removesuffix(last) + ("an" if first in "aeio" else "a")
    return (head + tail).strip()
