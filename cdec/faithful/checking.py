"""Is this text fit to publish as it stands? If not, why not, and can a shorter one be?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cdec.faithful.cuts import cuts
from cdec.faithful.editing import token_indices, with_articles, without
from cdec.records import Record
from cdec.results import CHECKED, NEEDS_REVIEW, Generation, Source, Token
from cdec.verify.grammar import COPULAS, PREPOSITIONS, QUALIFIERS
from cdec.verify.rules.facts import FactIndex, IndexedFact
from cdec.verify.rules.field_names import meaning_of
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.shallow_parse import ShallowParse
from cdec.verify.statistics.corpus import CorpusStatistics
from cdec.verify.statistics.phrasing import slots
from cdec.verify.statistics.slots import Problem, SlotStatistics, stated
from cdec.verify.values.stemming import stem
from cdec.verify.values.terms import is_year, terms_of
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Code

_SURE = 0.3  # the least probability of a phrase's main word, if it is no value
_SURER = 0.7  # the same, for any word whose support is under _FAINT
_FAINT = 0.72  # the corpus gives this to a word that comes with a value under 40% of the time
_FORCED = 0.05  # under this, a word is there only because the search allowed nothing better
_CLEAR = 0.5  # for what the subject is to need no review, if it is no value
_MOST_CUTS = 3


class Finding(NamedTuple):
    generation: Generation  # with its status, and the evidence for each word
    verdict: Verdict
    faults: list[Problem]  # what is wrong
    doubts: list[Problem]  # what may be

    @property
    def passed(self) -> bool:
        """No other text need be tried; this one may still want a reader's eye."""
        return not (self.faults or self.doubts)


class Checker:
    """For the texts about one record. No word may have less confidence than `threshold`.

    A `pretrained` writer knows where a phrase ends better than a small corpus does.
    """

    def __init__(
        self,
        knowledge: CorpusStatistics,
        record: Record,
        threshold: float,
        pretrained: bool = False,
    ) -> None:
        self._pretrained = pretrained
        self._knowledge, self._record, self._threshold = knowledge, record, threshold
        self._names = [fact for fact in FactIndex(record, "en").all if fact.kind is Kind.NAME]

    def check(self, generation: Generation) -> Finding:
        habits, record = self._knowledge.habits, self._record
        generation = with_articles(generation) if habits.is_english else generation
        verdict = self._knowledge.auditor.audit(record, generation.text)
        text, owners = ShallowParse(verdict.words), token_indices(generation, verdict.document)
        faults = [Problem(s.description, s.start, s.end) for s in verdict.spans]
        faults += [*_repeats(text), *_reused_amounts(record, text), *_unqualified(record, text)]
        faults += map(Problem, self._as_a_whole(generation, verdict, text))
        doubts = list(habits.oddities(text))
        doubts += () if self._pretrained else habits.fragments(record, text)
        scored = [generation.tokens[owner] for owner in owners]
        doubts += _guesses(text, scored)

        tokens = list(generation.tokens)
        for word, owner in reversed(list(zip(verdict.words, owners, strict=True))):
            if word.reason.message:
                tokens[owner] = replace(
                    tokens[owner], evidence=word.reason.message, source=word.source
                )
        reasons = [doubt.message for doubt in faults + doubts] or _hesitations(habits, text, scored)
        reason = "; ".join(dict.fromkeys(reasons)) or None
        status = NEEDS_REVIEW if reason else CHECKED
        marked = replace(generation, tokens=tuple(tokens), status=status, reason=reason)
        return Finding(marked, verdict, faults, doubts)

    def check_composed(self, generation: Generation) -> Generation:
        """Only faults count: a composed sentence is not meant to read like the corpus's."""
        found = self.check(generation)
        faults = list(dict.fromkeys(fault.message for fault in found.faults))
        status = NEEDS_REVIEW if faults else generation.status
        reason = "; ".join(filter(None, [generation.reason, *faults]))
        return replace(found.generation, status=status, reason=reason)

    def shortened(self, found: Finding, cuts_left: int = _MOST_CUTS) -> Finding | None:
        """The text less the phrases in doubt, if that passes."""
        if found.passed:
            return found
        placed = [doubt for doubt in found.faults + found.doubts if doubt.end]
        if not placed or not cuts_left:
            return None
        _, start, end = max(placed, key=lambda doubt: doubt.start)
        words = found.verdict.words
        for cut in cuts(ShallowParse(words), start, end):
            shorter = self.check(without(found.generation, found.verdict.document, cut))
            if len(shorter.faults + shorter.doubts) < len(found.faults + found.doubts):
                return self.shortened(shorter, cuts_left - 1)
        return None

    def opening(self, found: Finding) -> Sequence[Token]:
        """The subject and the bracket after it, if nothing is wrong with them."""
        text, tokens = ShallowParse(found.verdict.words), found.generation.tokens
        end = text.keys.index(")") + 1 if ")" in text.keys else 0
        if not end or text.keys[end] not in COPULAS or not COPULAS.isdisjoint(text.keys[:end]):
            return ()
        start = tokens[: token_indices(found.generation, found.verdict.document)[end]]
        named = any(_holds(ShallowParse(text.words[:end]), name) for name in self._names)
        sound = all(doubt.start >= end for doubt in found.faults + found.doubts if doubt.end)
        sure = all(token.confidence >= self._threshold for token in start)
        return start if named and sound and sure else ()

    def _as_a_whole(
        self, generation: Generation, verdict: Verdict, text: ShallowParse
    ) -> Iterator[str]:
        record, names = self._record, self._names
        if self._knowledge.habits.is_flawed(verdict):
            yield f"ill-formed: {verdict.flaw}"
        for token in generation.tokens:
            if token.confidence < self._threshold:
                yield f"“{token.token}”: confidence under the threshold"
        if names and not record.triples and not any(_holds(text, name) for name in names):
            yield f"does not give the whole name, {names[0].text}"
        if not names and self._knowledge.habits.names_subjects:
            yield "the record has no name"
        others = dict(record.fields).keys() - {name.name for name in names}
        implied = any(word.reason.code in (Code.INFERRED, Code.FIELD) for word in verdict.words)
        if not implied and others.isdisjoint(stated(record, verdict)):
            yield "states no field but the name"


def _repeats(text: ShallowParse) -> Iterator[Problem]:
    """A word twice in a phrase, or one word of a value twice in a sentence."""
    seen: dict[tuple[int, str], int] = {}
    for i in filter(text.is_content, range(len(text.words))):
        key = text.sentence(i).start, stem(text.keys[i])
        telling = text.keys[i].isalpha() or is_year(terms_of(text.keys[i], "en")[0])
        if telling and (before := seen.get(key)) is not None:
            one, other = text.words[before].source, text.words[i].source
            same = text.is_value(before) and text.is_value(i) and one == other
            twins = one and other and one.field == other.field and one != other
            if same or (text.run(before, before + 1)[1] > i and not twins):
                yield Problem(f"“{text.words[i].token}” is said twice", i, i + 1)
        seen[key] = i


def _reused_amounts(record: Record, text: ShallowParse) -> Iterator[Problem]:
    """A model with no price to give may give the weight again, in a later sentence."""
    first: dict[Source, int] = {}
    for i, word in enumerate(text.words):
        if word.source and text.is_value(i) and word.token[0].isdecimal() and not record.triples:
            later = first.setdefault(word.source, i) < text.sentence(i).start
            if later and not word.source.index:  # not the 12 of a name such as "Halo 12"
                yield Problem(f"“{word.token}” is said twice", i, i + 1)


def _holds(text: ShallowParse, name: IndexedFact) -> bool:
    """All its words in order, up to a bracket or a comma; others may stand between them."""
    said = (term.key for word in text.keys for term in terms_of(word, "en"))
    end = min(
        at for at in name.value.breaks | {len(name.value.terms)} if at or not name.value.terms
    )
    return all(term.key in said for term in name.value.terms[:end])


def _unqualified(record: Record, text: ShallowParse) -> Iterator[Problem]:
    """`£20` is not `less than £20`, and `Italian` is not `not Italian`."""
    for i, word in enumerate(text.words):
        if word.source and word.source.index and text.is_value(i) and not text.is_value(i - 1):
            field, index = word.source.field, word.source.index
            values = (value.lower().split() for name, value in record.fields if name == field)
            before = next((chunks[:index] for chunks in values if index < len(chunks)), [])
            before = before[:-1] if before[-1:] in (["than"], ["to"]) else before
            said = {key.rstrip(".") for key in text.keys[max(0, i - 4) : i]}
            if before and before[-1].rstrip(".") in QUALIFIERS and QUALIFIERS.isdisjoint(said):
                yield Problem(f"“{word.token}” lacks the “{before[-1]}” of {field}", i, i + 1)


def _guesses(text: ShallowParse, tokens: Sequence[Token]) -> Iterator[Problem]:
    """Where the record only suggests a word, the model must be sure of it."""
    heads = {slot.head for slot in slots(text)}
    for i, (word, token) in enumerate(zip(text.words, tokens, strict=True)):
        main = i in heads and not (text.is_value(i) or text.is_verb(i))
        faint = word.reason.code is Code.INFERRED and word.support < _FAINT
        if token.probability < (_SURER if faint else _SURE if main else 0):
            yield Problem(f"“{word.token}” is a guess: the record only suggests it", i, i + 1)
        elif i and token.probability < _FORCED:
            yield Problem(f"the model would hardly have written “{word.token}”", i, i + 1)


def _hesitations(
    habits: SlotStatistics, text: ShallowParse, tokens: Sequence[Token]
) -> Iterator[str]:
    """About what the text says that its subject is. These ask for a reader, not another text."""
    head = next((slot.head for slot in slots(text) if slot.lead in ("is a", "ist ein")), None)
    if head is None or text.is_verb(head) or text.keys[head] in PREPOSITIONS:
        return
    word, source = tokens[head].token, text.words[head].source
    if tokens[head].probability < (_SURE if text.is_value(head) else _CLEAR):
        yield f"the model is unsure of “{word}”"
    elif source and text.is_value(head) and habits.is_english:
        named = meaning_of(source.field, "en").kind is Kind.CLASS
        if not (named or habits.is_kind(text.keys[head])):
            yield f"“{word}”, from {source.field}, may not be a kind of thing"
