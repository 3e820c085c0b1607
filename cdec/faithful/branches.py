"""Checking a template's own words once for each branch, and not once for each row.

A branch is one of the sentences that a template can make, with blanks for its values.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from cdec.records import Record
from cdec.verify.auditing import audit
from cdec.verify.explained import explaining
from cdec.verify.grammar import FUNCTION_WORDS, NEGATIONS, QUALIFIERS
from cdec.verify.loading import MATCHING
from cdec.verify.verdict import AuditedToken, Verdict
from cdec.verify.verifier import Code, Verifier
from cdec.writers.wording.shapes import FLAGS
from cdec.writers.wording.survey import yes_or_no_fields
from cdec.writers.wording.template.finishing import Sentence
from cdec.writers.wording.template.rendering import Draft
from cdec.writers.wording.writer import WordingWriter

_TRIALS = 3  # rows that a new branch is tried on, so that one false alarm does not condemn it
_MOST_BRANCHES, _MOST_TRIALS = 20_000, 200  # bounds on memory

Branch = tuple[str | tuple[str], ...]  # own words, and (field,) for each value


class Fault(NamedTuple):
    words: str  # of the template
    reason: str


class Ruling(NamedTuple):
    faults: tuple[Fault, ...] = ()
    backing: tuple[tuple[str, str], ...] = ()  # own words, each with the unprinted field behind it
    caveat: str | None = None


class _Trial(NamedTuple):
    """What the verifier made of a branch on one row."""

    record: Record
    faults: dict[str, str]  # the reason for each word that it marked
    backing: dict[str, tuple[str, Code]]  # the field that each word rests on, and how
    caveat: str | None


@dataclass
class History:
    """What is known of one branch."""

    trials: list[_Trial] = field(default_factory=list)
    depends: dict[str, bool] = field(default_factory=dict)  # on a field's value, or on its truth
    rulings: dict[tuple[object, ...], Ruling] = field(default_factory=dict)  # by those fields


class BranchChecker:
    """Remembers the ruling on each branch. The `sample` gives further rows to try a new one on.

    A ruling holds for rows like those tried. "Red" may have rested on the colour, and "has a pool"
    on a yes, so a row that differs there is tried anew. `load` is called when a verifier is needed.
    """

    def __init__(
        self,
        writer: WordingWriter,
        load: Callable[[], Verifier],
        sample: Sequence[Record] = (),
        memory: dict[Branch, History] | None = None,
    ) -> None:
        self.writer, self._sample = writer, sample
        self._verifier = lru_cache(1)(lambda: explaining(load(), writer.wording.meanings))
        self._memory = {} if memory is None else memory
        self._users: dict[Branch, list[tuple[Record, Draft]]] | None = None
        self._verdict = lru_cache(_MOST_TRIALS)(self._audit)  # one text has several branches

    def rule(self, record: Record, draft: Draft) -> list[Ruling]:
        """Return a ruling for each sentence."""
        if self.writer.wording.approved is True:
            return [Ruling()] * len(draft.sentences)
        rulings = []
        for branch in map(branch_of, draft.sentences):
            known = self._memory.get(branch)
            ruling = known and known.rulings.get(self._state(known, record))
            rulings.append(ruling or self._try(branch, record, draft))
        return rulings

    @cached_property
    def _flags(self) -> set[str]:
        """The yes-or-no fields. Finding them loads the phrase table, which only a trial needs."""
        return {*self.writer.wording.yes_or_no, *yes_or_no_fields(self._sample)}

    def _state(self, history: History, record: Record) -> tuple[object, ...]:
        """Return all that a branch's ruling depends on in a row."""
        return tuple([
            _cells(record, name) if by_value else self._truth(record, name)
            for name, by_value in history.depends.items()
        ])  # fmt: skip

    def _truth(self, record: Record, name: str) -> bool | None:
        cells = self.writer.cells
        facts = (fact for fact in record.facts if fact.name == name and not cells.is_blank(fact))
        return next((bool(cells.value(fact)) for fact in facts), None)

    def _try(self, branch: Branch, record: Record, draft: Draft) -> Ruling:
        if len(self._memory) >= _MOST_BRANCHES:
            self._memory.clear()
        history = self._memory.setdefault(branch, History())
        trials, own = history.trials, self._trial(branch, record, draft)
        rests_on_values = any(code is not Code.FIELD for _, code in own.backing.values())
        if not trials and (own.faults or rests_on_values):
            trials += [self._trial(branch, *row) for row in self._unlike(branch, record)]
        trials.append(own)
        del trials[_TRIALS:-_MOST_TRIALS]
        history.depends = _dependences(branch, trials)
        alike = defaultdict(list)
        for trial in trials:
            alike[self._state(history, trial.record)].append(trial)
        history.rulings = {state: _ruling(branch, group) for state, group in alike.items()}
        return history.rulings[self._state(history, record)]

    def _unlike(self, branch: Branch, record: Record) -> Iterator[tuple[Record, Draft]]:
        """Yield other rows with this branch, which share as few values as may be."""
        if self._users is None:
            self._users = defaultdict(list)
            for other in self._sample:
                draft = self.writer.word(other).draft
                for used in set(map(branch_of, draft.sentences)):
                    self._users[used].append((other, draft))
        seen, rows = set(record.fields), self._users.get(branch, [])
        for _ in range(_TRIALS - 1):
            best = max(rows, key=lambda row: len(set(row[0].fields) - seen), default=None)
            if best and not seen.issuperset(best[0].fields):
                seen.update(best[0].fields)
                yield best

    def _audit(self, record: Record, text: str) -> Verdict:
        return audit(self._verifier(), record, text)

    def _trial(self, branch: Branch, record: Record, draft: Draft) -> _Trial:
        """Audit a whole text, and keep what was found in this branch's sentence."""
        verdict = self._verdict(_as_printed(record, draft, self._flags), draft.text)
        wording = self.writer.wording
        at = list(map(branch_of, draft.sentences)).index(branch)
        start = sum(len(piece.text) for sentence in draft.sentences[:at] for piece in sentence)
        phrases = () if isinstance(wording.approved, bool) else wording.approved
        vouched = {
            i
            for phrase in filter(None, (*phrases, wording.meanings.row))
            for found in re.finditer(re.escape(phrase), draft.text, re.IGNORECASE)
            for i in range(*found.span())
        }
        trial = _Trial(record, {}, {}, verdict.caveat)
        for piece in draft.sentences[at]:
            for token in (
                t for t in verdict.tokens if start <= t.char_start < start + len(piece.text)
            ):
                own = piece.text[token.char_start - start : token.char_end - start].lower()
                if piece.facts and token.code is Code.WRONG_ROLE:
                    trial.faults[f"{{{piece.facts[0].name}}}"] = token.evidence or token.code
                elif not piece.facts and is_claim(own) and token.char_start not in vouched:
                    self._note(trial, own, token)
            start += len(piece.text)
        return trial

    def _note(self, trial: _Trial, word: str, token: AuditedToken) -> None:
        # Only someone who chose to have values matched accepts words that nothing judged.
        is_unjudged = token.code is Code.UNSURE and self.writer.options.verifier != MATCHING
        if not token.supported:
            trial.faults[word] = token.evidence or token.code
        elif is_unjudged:
            trial.faults[word] = "the verifier reads only English"
        if name := token.field or (token.source and token.source.field):
            trial.backing[word] = name, token.code


def branch_of(sentence: Sentence) -> Branch:
    return tuple([(p.facts[0].name,) if p.facts else _blurred(p.text) for p in sentence])


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+|[$£€¥₹%]", text.lower())


def is_claim(word: str) -> bool:
    is_link = word in FUNCTION_WORDS["en"] and word not in NEGATIONS | QUALIFIERS
    return bool(words_in(word)) and not is_link


@lru_cache(maxsize=1 << 12)
def _blurred(words: str) -> str:
    """Take out what only follows from the values: the article, and the space after a sentence."""
    return re.sub(r"\b([Aa])n\b", r"\1", words).rstrip()


def _cells(record: Record, name: str) -> tuple[str, ...]:
    return tuple([value for own, value in record.fields if own == name])


def _printed(branch: Branch) -> set[str]:
    return {part[0] for part in branch if isinstance(part, tuple)}


def _dependences(branch: Branch, trials: Sequence[_Trial]) -> dict[str, bool]:
    """Find the fields that a branch's words rest on, each with whether its very value matters."""
    depends: dict[str, bool] = {}
    for name, code in (pair for trial in trials for pair in trial.backing.values()):
        # If every trial had one value, nothing shows that another would do.
        is_untried = len({_cells(trial.record, name) for trial in trials}) == 1
        is_of_value = code is not Code.FIELD and (is_untried or name not in _printed(branch))
        by_value = is_of_value or code in (Code.VALUE, Code.CONTRADICTED)
        if by_value or name not in _printed(branch):
            depends[name] = by_value or depends.get(name, False)
    return depends


def _ruling(branch: Branch, trials: Sequence[_Trial]) -> Ruling:
    """Fault the words that half the trials marked, as runs of neighbours."""
    votes = Counter(word for trial in trials for word in trial.faults)
    reasons = {word: reason for trial in trials for word, reason in trial.faults.items()}
    marked = sorted((w for w, count in votes.items() if 2 * count >= len(trials)), key=len)[::-1]
    backing = {
        word: name
        for trial in trials
        for word, (name, _) in trial.backing.items()
        if word not in marked and name not in _printed(branch)
    }
    faults = []
    if marked:
        text = " ".join(f"{{{p[0]}}}" if isinstance(p, tuple) else p.strip() for p in branch)
        one, link = ("|".join(map(re.escape, own)) for own in (marked, FUNCTION_WORDS["en"]))
        runs = re.finditer(rf"(?<!\w)({one})(?:[ -]+(?:(?:{link}) )*(?:{one}))*(?!\w)", text, re.I)
        faults = [Fault(run[0], reasons.get(run[1].lower(), reasons[marked[0]])) for run in runs]
        faults = faults or [Fault(marked[0], reasons[marked[0]])]
    return Ruling(tuple(faults), tuple(backing.items()), trials[0].caveat)


def _as_printed(record: Record, draft: Draft, yes_or_no: Collection[str]) -> Record:
    """Give the record its numbers, dates and codes as the text has them. They are no news."""
    pieces = [p for own in draft.sentences for p in own if p.facts and not p.is_calculated]
    uses = Counter(piece.facts[0] for piece in pieces)
    printed = {
        piece.facts[0]: piece.text
        for piece in pieces
        if uses[piece.facts[0]] == 1 and re.search(r"[\d_]", piece.facts[0].value)
    }
    flags = (fact for fact in record.facts if fact.name in yes_or_no and fact not in printed)
    printed |= {fact: FLAGS.get(fact.value.lower(), fact.value) for fact in flags}
    return record.with_facts([f._replace(value=printed.get(f, f.value)) for f in record.facts])
