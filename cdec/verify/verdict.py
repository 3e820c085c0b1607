"""What an audit concludes about one text, and how the findings add up to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from cdec.records.record import SUBJECT
from cdec.results import Source, Token
from cdec.verify.rules.annotated import SUPPORTED, Basis, Case, Finding
from cdec.verify.rules.form import flaw
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.score import faithfulness
from cdec.verify.values.terms import Sort

_MODEL_SCORES = ("confidence", "probability", "attention", "base_probability")


class Word(NamedTuple):
    token: str
    support: float
    source: Source | None
    evidence: str | None
    basis: Basis
    punctuation: bool
    scored: Token | None  # by a trained model

    @property
    def supported(self) -> bool:
        return self.support >= SUPPORTED

    def to_json(self) -> dict[str, Any]:
        source, scored = self.source, self.scored
        line: dict[str, Any] = {
            "token": self.token,
            "support": self.support,
            "source": source and dict(vars(source)),
            "supported": self.support >= SUPPORTED,
            "evidence": self.evidence,
        }
        if scored:
            line |= {name: getattr(scored, name) for name in _MODEL_SCORES}
        return line


class Span(NamedTuple):
    """Words `start` to `end`, the end excluded."""

    start: int
    end: int
    text: str
    reason: str | None


@dataclass(frozen=True, slots=True)
class Verdict:
    id: str | int
    text: str
    faithfulness: float
    words: tuple[Word, ...]
    spans: tuple[Span, ...]
    fields_covered: tuple[str, ...]
    flaw: str | None
    entailment: float | None
    evidence: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """One line of `cdec-audit --output-format jsonl`."""
        return {
            "id": self.id,
            "text": self.text,
            "faithfulness": round(self.faithfulness, 4),
            "tokens": [word.to_json() for word in self.words],
            "unsupported_spans": [span._asdict() for span in self.spans],
            "fields_covered": list(self.fields_covered),
            "ill_formed": self.flaw,
            "entailment": None if self.entailment is None else round(self.entailment, 4),
            "evidence": list(self.evidence),
        }


def conclude(case: Case, evidence: tuple[str, ...]) -> Verdict:
    words = _words(case)
    spans = _spans(case, words)
    weakest = [min(words[span.start : span.end], key=lambda word: word.support) for span in spans]
    broken = flaw(case)
    score = faithfulness(case, [(word.support, word.basis) for word in weakest], broken is not None)
    return Verdict(
        case.record.id,
        case.text,
        0.0 if broken == "empty" else score,  # or saying nothing would pass any threshold
        words,
        spans,
        _covered(case),
        broken,
        case.entailment,
        evidence,
    )


def _words(case: Case) -> tuple[Word, ...]:
    """A word is as well supported as its weakest term."""
    words: list[Word] = []
    tokens, scored, mark = case.words, case.scored.get, Sort.MARK
    for owner, term, finding in zip(case.owners, case.terms, case.findings, strict=True):
        support, basis, reason, source = finding or Finding(1.0, Basis.WORDING)
        word = Word(tokens[owner], support, source, reason, basis, term.sort is mark, scored(owner))
        if owner == len(words):
            words.append(word)
        elif support < words[owner].support:
            kept = words[owner].source if word.supported else None
            words[owner] = word._replace(source=source or kept)
        elif source and words[owner].supported and not words[owner].source:
            words[owner] = word._replace(support=words[owner].support)
    return tuple(words)


def offsets(text: str, words: Sequence[Word]) -> list[tuple[int, int]]:
    """Where each word starts and ends in the text."""
    places, end = [], 0
    for word in words:
        start = text.index(word.token, end)
        end = start + len(word.token)
        places.append((start, end))
    return places


def _spans(case: Case, words: tuple[Word, ...]) -> tuple[Span, ...]:
    if all(word.support >= SUPPORTED for word in words):
        return ()
    places = offsets(case.text, words)
    spans = []
    for supported, group in groupby(range(len(words)), key=lambda i: words[i].supported):
        if not supported:
            run = list(group)
            text = case.text[places[run[0]][0] : places[run[-1]][1]]
            worst = min((words[i] for i in run), key=lambda word: word.support)
            spans.append(Span(run[0], run[-1] + 1, text, worst.evidence))
    return tuple(spans)


def _covered(case: Case) -> tuple[str, ...]:
    """Fields stated in their own role. A shared value counts once, and so do all the names."""
    stated = {f.source.field for f in case.findings if f and f.basis is Basis.VALUE and f.source}
    if case.record.triples:  # a value that is also another triple's subject is still a value
        for mention in case.mentions:
            finding = case.findings[mention.start]
            if finding and finding.basis is Basis.VALUE:
                stated.update(case.facts.all[n].name for n in mention.facts if mention.whole)
        stated.discard(SUBJECT)
    names = [fact.name for fact in case.facts.all if fact.kind is Kind.NAME and fact.name in stated]
    stated -= set(names) - set(names[:1])
    return tuple(dict.fromkeys(name for name, _ in case.record.fields if name in stated))
