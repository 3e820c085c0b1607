"""Is this text fit to publish as it stands? If not, why not, and can a shorter one be?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cdec.faithful.editing import owners_of, with_articles, without
from cdec.faithful.habits import Doubt, stated
from cdec.faithful.knowledge import Knowledge
from cdec.faithful.phrasing import slots
from cdec.records import Record
from cdec.results import Generation, Token
from cdec.support import Verdict
from cdec.support.case import Basis
from cdec.support.cuts import Text, cuts, large_cuts
from cdec.support.lexicon.relations import Kind
from cdec.support.meanings import meaning_of
from cdec.support.terms import Sort, stem, terms_of
from cdec.text.words import fold

CHECKED, NEEDS_REVIEW = "checked", "needs_review"
_SURE = 0.3  # the least probability of a word that the record only implies
_MOST_CUTS = 3


class Finding(NamedTuple):
    generation: Generation  # with its status, and the evidence for each word
    verdict: Verdict
    faults: list[Doubt]  # what is wrong
    doubts: list[Doubt]  # what may be


class Checker:
    """For the texts about one record. No word may have less confidence than `threshold`."""

    def __init__(self, knowledge: Knowledge, record: Record, threshold: float) -> None:
        self._knowledge, self._record, self._threshold = knowledge, record, threshold

    def check(self, generation: Generation) -> Finding:
        habits, record = self._knowledge.habits, self._record
        generation = with_articles(generation) if habits.lang == "en" else generation
        verdict = self._knowledge.auditor.audit(record, generation.text)
        text, owners = Text(verdict.words), owners_of(verdict.words, generation.tokens)
        faults = [Doubt(f"“{s.text}”: {s.reason}", s.start, s.end) for s in verdict.spans]
        faults += _repeats(text)
        faults += map(Doubt, self._as_a_whole(generation, verdict, text))
        doubts = [*habits.oddities(text), *habits.fragments(record, text)]
        doubts += _guesses(text, [generation.tokens[owner] for owner in owners])

        tokens = list(generation.tokens)
        for word, owner in reversed(list(zip(verdict.words, owners, strict=True))):
            if word.evidence:
                tokens[owner] = replace(tokens[owner], evidence=word.evidence, source=word.source)
        reason = "; ".join(dict.fromkeys(doubt.reason for doubt in faults + doubts)) or None
        status = NEEDS_REVIEW if reason else CHECKED
        marked = replace(generation, tokens=tuple(tokens), status=status, reason=reason)
        return Finding(marked, verdict, faults, doubts)

    def shortened(self, found: Finding, cuts_left: int = _MOST_CUTS) -> Finding | None:
        """The text less the phrases in doubt, if that passes."""
        if found.generation.status == CHECKED:
            return found
        placed = [doubt for doubt in found.faults + found.doubts if doubt.end]
        if not placed or not cuts_left:
            return None
        _, start, end = max(placed, key=lambda doubt: doubt.start)
        words = found.verdict.words
        wrong = any(word.basis in (Basis.WRONG, Basis.MISPLACED) for word in words[start:end])
        for cut in (large_cuts if wrong else cuts)(Text(words), start, end):
            shorter = self.check(without(found.generation, words, cut))
            if len(shorter.faults + shorter.doubts) < len(found.faults + found.doubts):
                return self.shortened(shorter, cuts_left - 1)
        return None

    def _as_a_whole(self, generation: Generation, verdict: Verdict, text: Text) -> Iterator[str]:
        record = self._record
        if self._knowledge.habits.is_flawed(verdict):
            yield f"ill-formed: {verdict.flaw}"
        for token in generation.tokens:
            if token.confidence < self._threshold:
                yield f"“{token.token}”: confidence under the threshold"
        names = {n: v for n, v in record.fields if meaning_of(n, "en").kind is Kind.NAME}
        if names and not record.triples and not any(_holds(text, v) for v in names.values()):
            yield f"does not give the whole name, {next(iter(names.values()))}"
        others = dict(record.fields).keys() - names.keys()
        implied = any(word.basis in (Basis.INFERRED, Basis.FIELD) for word in verdict.words)
        if not implied and others.isdisjoint(stated(record, verdict)):
            yield "states no field but the name"


def _repeats(text: Text) -> Iterator[Doubt]:
    """A word twice in a phrase, or one word of a value twice in a sentence."""
    seen: dict[tuple[int, str], int] = {}
    for i in filter(text.is_content, range(len(text.words))):
        key = text.sentence(i).start, stem(text.keys[i])
        if (before := seen.get(key)) is not None and text.keys[i].isalpha():
            one, other = text.words[before].source, text.words[i].source
            same = text.is_value(before) and text.is_value(i) and one == other
            twins = one and other and one.field == other.field and one != other
            if same or (text.run(before, before + 1)[1] > i and not twins):
                yield Doubt(f"“{text.words[i].token}” is said twice", i, i + 1)
        seen[key] = i


def _holds(text: Text, name: str) -> bool:
    """Its first and last words will do, in order. What follows a bracket or a comma may go."""
    words = [fold(word) for word in name.replace(",", " , ").replace("(", " ( ").split()]
    words = words[: next((i for i, word in enumerate(words) if word in ("(", ",") and i), None)]
    keys = [t.key for word in words for t in terms_of(word, "en") if t.sort is not Sort.MARK]
    said = (term.key for word in text.keys for term in terms_of(word, "en"))
    return all(key in said for key in keys[:1] + keys[1:][-1:])


def _guesses(text: Text, tokens: Sequence[Token]) -> Iterator[Doubt]:
    """A phrase's main word that the record does not hold must be one that the model is sure of."""
    for _, _, head in slots(text):
        if not (text.is_value(head) or text.is_verb(head)) and tokens[head].probability < _SURE:
            reason = f"“{text.words[head].token}” is a guess: the record only suggests it"
            yield Doubt(reason, head, head + 1)
