"""`--faithful` for a wording: values are true by construction, and own words are checked once.

A branch is one of the sentences that a template can make, with blanks for its values.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from cdec.records import Fact, Record
from cdec.records.blanks import is_blank
from cdec.results import CHECKED, NEEDS_REVIEW, Generation, Token
from cdec.verify.auditing import audit
from cdec.verify.explained import explaining
from cdec.verify.grammar import FUNCTION_WORDS, NEGATIONS, QUALIFIERS
from cdec.verify.verdict import AuditedToken
from cdec.verify.verifier import Code, Verifier
from cdec.writers.wording.template.finishing import Piece, Sentence
from cdec.writers.wording.template.rendering import Draft
from cdec.writers.wording.tokens import source_in, tokens_of
from cdec.writers.wording.writer import Worded, WordingWriter
from cdec.writers.writer import Request

logger = logging.getLogger(__name__)

_TRIALS = 3  # rows that a new branch is tried on, so that one false alarm does not condemn it
_MOST_BRANCHES, _MOST_TRIALS, _MOST_WARNINGS = 20_000, 200, 20  # bounds on memory and on noise
_OWN_WORD = "the template's own word"

Branch = tuple[str | tuple[str], ...]  # own words, and (field,) for each value


class Fault(NamedTuple):
    words: str  # of the template
    reason: str


class _Trial(NamedTuple):
    """What the verifier made of a branch on one row."""

    cells: dict[str, str]
    faults: dict[str, str]  # the reason for each word that it marked
    backing: dict[str, str]  # the field that each other word rests on
    repeated: set[str]  # the fields whose very value an own word states


class Ruling(NamedTuple):
    faults: tuple[Fault, ...] = ()
    backing: tuple[tuple[str, str], ...] = ()


class BranchChecker:
    """Remembers the ruling on each branch. The `sample` gives further rows to try a new one on.

    A ruling holds for rows like those tried. "Red" may have rested on the colour, and "has a pool"
    on a yes, so a row that differs there is tried anew.
    """

    def __init__(
        self, writer: WordingWriter, load: Callable[[], Verifier], sample: Sequence[Record] = ()
    ) -> None:
        self._writer, self._load, self._sample = writer, load, sample
        self._trials: dict[Branch, list[_Trial]] = {}
        self._depends: dict[Branch, dict[str, bool]] = {}  # by field: on its value, or its truth
        self._rulings: dict[Branch, dict[tuple[object, ...], Ruling]] = {}
        self._users: dict[Branch, list[tuple[Record, Draft]]] | None = None
        self._audited: dict[object, dict[Branch, _Trial]] = {}
        self.caveat: str | None = None

    def rule(self, record: Record, draft: Draft) -> list[Ruling]:
        """Return a ruling for each sentence."""
        if self._writer.wording.approved is True:
            return [Ruling()] * len(draft.sentences)
        cells = dict(record.fields)
        rulings = []
        for branch in map(branch_of, draft.sentences):
            ruling = self._rulings.get(branch, {}).get(self._state(branch, cells))
            rulings.append(ruling or self._try(branch, record, draft))
        return rulings

    def _state(self, branch: Branch, cells: Mapping[str, str]) -> tuple[object, ...]:
        return tuple(
            cells.get(field) if by_value else self._truth(field, cells.get(field))
            for field, by_value in self._depends.get(branch, {}).items()
        )

    def _truth(self, field: str, cell: str | None) -> bool | None:
        fact = Fact(field, cell or "", 0, ())
        return None if self._writer.cells.is_blank(fact) else bool(self._writer.cells.value(fact))

    def _try(self, branch: Branch, record: Record, draft: Draft) -> Ruling:
        if len(self._trials) >= _MOST_BRANCHES:
            self._trials, self._depends, self._rulings = {}, {}, {}
        trials = self._trials.setdefault(branch, [])
        rows = [(record, draft)] if trials else self._unlike(branch, record, draft)
        trials += [self._verify(*row)[branch] for row in rows[::-1]]
        del trials[_TRIALS:-_MOST_TRIALS]
        printed = {part[0] for part in branch if isinstance(part, tuple)}
        repeated = {field for trial in trials for field in trial.repeated}
        self._depends[branch] = {
            # If every trial had one value, nothing shows that another would do.
            field: field in repeated or len({trial.cells.get(field) for trial in trials}) == 1
            for trial in trials
            for field in trial.backing.values()
            if field not in printed or field in repeated
        }
        alike = defaultdict(list)
        for trial in trials:
            alike[self._state(branch, trial.cells)].append(trial)
        self._rulings[branch] = {state: _ruling(branch, own) for state, own in alike.items()}
        return self._rulings[branch][self._state(branch, dict(record.fields))]

    def _unlike(self, branch: Branch, record: Record, draft: Draft) -> list[tuple[Record, Draft]]:
        """Choose rows with this branch, beside this one, that share as few values as may be."""
        if self._users is None:
            self._users = defaultdict(list)
            for other in self._sample:
                own = self._writer.word(other).draft
                for used in set(map(branch_of, own.sentences)):
                    self._users[used].append((other, own))
        rows, seen = [(record, draft)], set(record.fields)
        while len(rows) < _TRIALS:
            others = self._users.get(branch, ())
            best = max(others, key=lambda row: len(set(row[0].fields) - seen), default=None)
            if best is None or seen.issuperset(best[0].fields):
                break
            rows.append(best)
            seen.update(best[0].fields)
        return rows

    def _verify(self, record: Record, draft: Draft) -> dict[Branch, _Trial]:
        """Audit a whole text, against its record with the values as they are printed."""
        key = record.fields, draft.text
        if key not in (known := self._audited):
            if len(known) > _MOST_TRIALS:
                known.clear()
            verifier = explaining(self._load(), self._writer.wording.meanings)
            verdict = audit(verifier, _as_printed(record, draft), draft.text)
            self.caveat = self.caveat or verdict.caveat
            known[key] = dict(self._by_branch(record, draft, verdict.tokens, bool(verdict.caveat)))
        return known[key]

    def _by_branch(
        self, record: Record, draft: Draft, words: Sequence[AuditedToken], is_weak: bool
    ) -> Iterator[tuple[Branch, _Trial]]:
        wording, start = self._writer.wording, 0
        phrases = () if isinstance(wording.approved, bool) else wording.approved
        vouched = {w for text in (*phrases, wording.meanings.row) for w in _words(text.lower())}
        # Only someone who chose to have values matched accepts words that nothing judged.
        needs_judging = is_weak and self._writer.options.verifier != "matching"
        for sentence in draft.sentences:
            trial = _Trial(dict(record.fields), {}, {}, set())
            for piece in sentence:
                end = start + len(piece.text)
                for word in (w for w in words if start <= w.char_start < end):
                    own = piece.text[word.char_start - start : word.char_end - start].lower()
                    if piece.facts:
                        if word.code is Code.WRONG_ROLE:
                            trial.faults[f"{{{piece.facts[0].name}}}"] = word.evidence or word.code
                    elif _is_claim(own) and not vouched.issuperset(_words(own)):
                        _note(trial, own, word, needs_judging)
                start = end
            yield branch_of(sentence), trial


class CheckedWording:
    """Gives each of a wording's texts a status. It never cuts a sentence that a user wrote."""

    def __init__(self, writer: WordingWriter, checker: BranchChecker) -> None:
        self._writer, self._checker = writer, checker
        self._reported: set[Fault] = set()

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        return [[self._text(request.record)] for request in requests]

    def _text(self, record: Record) -> Generation:
        worded, rulings = self._word(record, [])
        self._writer.report([worded])
        draft, faults = worded.draft, [fault for ruling in rulings for fault in ruling.faults]
        self._report(faults)
        problems = [f"the template says “{words}”: {reason}" for words, reason in faults]
        problems += [f"{name} is empty, so its sentence is left out" for name in draft.empty]
        problems += self._unmet_demands(record, worded)
        notes = [self._checker.caveat, worded.left_out and f"left out: {', '.join(worded.left_out)}"]
        tokens: list[Token] = []
        for sentence, ruling in zip(draft.sentences, rulings, strict=True):
            backing = _with_facts(ruling.backing, record) if ruling.backing else ()
            for piece in sentence:
                tokens += tokens_of(piece) if piece.facts else _own_tokens(piece, backing, ruling.faults)
        return Generation(
            id=record.id,
            text=draft.text,
            tokens=tuple(tokens),
            score=0.0,
            is_html=draft.is_html,
            status=NEEDS_REVIEW if problems else CHECKED,
            reason="; ".join(filter(None, [*dict.fromkeys(problems), *notes])) or None,
        )

    def doubts(self, record: Record) -> list[str]:
        """Return the fields of a record whose proposed phrases the verifier doubts."""
        self._word(record, doubted := [])
        return doubted

    def _word(self, record: Record, doubted: list[str]) -> tuple[Worded, list[Ruling]]:
        """Word a record. A phrase that cdec proposed gives way, and its field joins `doubted`."""
        for _ in range(3):
            worded = self._writer.word(record, doubted)
            rulings = self._checker.rule(record, worded.draft)
            if not (self._writer.is_proposed and any(ruling.faults for ruling in rulings)):
                break
            for sentence, ruling in zip(worded.draft.sentences, rulings, strict=True):
                doubted += {f for fault in ruling.faults for f in _fields_near(fault, sentence, worded)}
        return worded, rulings

    def _unmet_demands(self, record: Record, worded: Worded) -> Iterator[str]:
        options, draft = self._writer.options, worded.draft
        if not draft.sentences:
            yield "the wording says nothing of this record" if record.fields else "the record is empty"
            return
        if options.named_fields:
            present = {name for name, value in record.fields if not is_blank(value, True)}
            missing = present - {*draft.fields, *worded.implied}
            yield from (f"does not state {name}" for name in options.named_fields if name in missing)
        if self._writer.is_too_long(draft):
            yield f"has {len(draft.text.split())} words, over the limit of {options.max_words}"
        yield from (f"“{found[0]}” is banned" for found in options.banned_in(draft.text))

    def _report(self, faults: Sequence[Fault]) -> None:
        for fault in faults if not self._writer.is_proposed else ():
            if fault._replace(reason="") not in self._reported and len(self._reported) < _MOST_WARNINGS:
                self._reported.add(fault._replace(reason=""))
                logger.warning(
                    "%s says “%s”: %s. Its rows need review; reword it, explain the column under "
                    "[columns], or if it is true, add it to approved = […]",
                    *(self._writer.wording.source, *fault),
                )


def checked_wording(
    writer: WordingWriter, load: Callable[[], Verifier], sample: Sequence[Record] = ()
) -> CheckedWording:
    """`load` gives the verifier, which an approved wording does not need."""
    return CheckedWording(writer, BranchChecker(writer, cache(load), sample))


def branch_of(sentence: Sentence) -> Branch:
    return tuple([(p.facts[0].name,) if p.facts else _blurred(p.text) for p in sentence])


@lru_cache(maxsize=1 << 12)
def _blurred(words: str) -> str:
    """Take out what only follows from the values: the article, and the space after a sentence."""
    return re.sub(r"\b([Aa])n\b", r"\1", words).rstrip()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|[$£€¥₹%]", text)


def _is_claim(word: str) -> bool:
    is_link = word in FUNCTION_WORDS["en"] and word not in NEGATIONS | QUALIFIERS
    return bool(_words(word)) and not is_link


def _note(trial: _Trial, own: str, word: AuditedToken, needs_judging: bool) -> None:
    if not word.supported:
        trial.faults[own] = word.evidence or word.code
    elif word.code is Code.UNSURE and needs_judging:
        trial.faults[own] = "the verifier reads only English"
    if field := word.field or (word.source and word.source.field):
        trial.backing[own] = field
        if word.code is Code.VALUE or word.code is Code.CONTRADICTED:
            trial.repeated.add(field)


def _ruling(branch: Branch, trials: Sequence[_Trial]) -> Ruling:
    """Fault the words that half the trials marked, as runs of neighbours."""
    votes = Counter(word for trial in trials for word in trial.faults)
    reasons = {word: reason for trial in trials for word, reason in trial.faults.items()}
    marked = [word for word, count in votes.items() if 2 * count >= len(trials)]
    printed = {part[0] for part in branch if isinstance(part, tuple)}
    backing = {w: f for t in trials for w, f in t.backing.items() if w not in marked and f not in printed}
    if not marked:
        return Ruling((), tuple(backing.items()))
    text = " ".join(f"{{{part[0]}}}" if isinstance(part, tuple) else part.strip() for part in branch)
    one = "|".join(map(re.escape, sorted(marked, key=len, reverse=True)))
    link = "|".join(map(re.escape, FUNCTION_WORDS["en"]))
    runs = re.finditer(rf"(?<!\w)({one})(?:[ ,-]+(?:(?:{link}) )*(?:{one}))*(?!\w)", text, re.I)
    faults = [Fault(run[0], reasons[run[1].lower()]) for run in runs]
    return Ruling(tuple(faults or [Fault(marked[0], reasons[marked[0]])]), tuple(backing.items()))


def _as_printed(record: Record, draft: Draft) -> Record:
    """A date or an amount that is printed another way is no news to verify."""
    pieces = [p for own in draft.sentences for p in own if p.facts and not p.is_calculated]
    uses = Counter(piece.facts[0].position for piece in pieces)
    printed = {p.facts[0].position: p.text for p in pieces if uses[p.facts[0].position] == 1}
    facts = [
        fact._replace(value=printed[fact.position])
        if fact.position in printed and re.search(r"[\d_]", fact.value) and re.search(r"[^\W\d]{3}", printed[fact.position])
        else fact
        for fact in record.facts
    ]
    return record.with_facts(facts)


def _fields_near(fault: Fault, sentence: Sentence, worded: Worded) -> list[str]:
    """Return the field whose clause holds some words: the nearest value, or else those unprinted."""
    for i, piece in enumerate(sentence):
        if piece.facts and f"{{{piece.facts[0].name}}}" in fault.words:
            return [piece.facts[0].name]
        if not piece.facts and (at := piece.text.lower().find(fault.words.lower())) >= 0:
            boundary = re.compile(r", | and |; ")
            sides = [(i + 1, piece.text[at:]), (i - 1, piece.text[:at])]
            for j, between in sides:
                if 0 <= j < len(sentence) and sentence[j].facts and not boundary.search(between):
                    return [sentence[j].facts[0].name]
    return [field for field in worded.implied if field not in worded.draft.fields]


def _with_facts(backing: Sequence[tuple[str, str]], record: Record) -> tuple[tuple[str, Fact], ...]:
    facts = {fact.name: fact for fact in record.facts}
    return tuple((word, facts[field]) for word, field in backing if field in facts)


@lru_cache(maxsize=1 << 12)
def _own_tokens(
    piece: Piece, backing: tuple[tuple[str, Fact], ...], faults: tuple[Fault, ...]
) -> tuple[Token, ...]:
    facts = dict(backing)
    reasons = {word: fault.reason for fault in faults for word in _words(fault.words.lower())}

    def with_evidence(token: Token) -> Token:
        if fact := facts.get(word := token.token.lower()):
            evidence = f"refers to the {fact.name} column"
            return replace(token, source=source_in(fact), evidence=evidence, inferred=True)
        return replace(token, evidence=reasons.get(word, _OWN_WORD)) if _is_claim(word) else token

    return tuple(map(with_evidence, tokens_of(piece)))
