"""How sure a pretrained model is of each claim in its text (Eq. P1), and which text is best (P2).

Eq. 5 is low wherever the model had a choice, even between two true things to say next. So it
counts for a word only as far as nothing else vouches for that word.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from cdec.faithful.editing import token_indices, with_articles
from cdec.faithful.problems import repeated_words
from cdec.models.families import weighs_claims
from cdec.records import Record
from cdec.results import Generation
from cdec.verify import grammar
from cdec.verify.auditing import audit
from cdec.verify.shallow_parse import ShallowParse
from cdec.verify.statistics.corpus import CorpusStatistics, load_statistics
from cdec.verify.statistics.phrasing import slots
from cdec.verify.statistics.slots import RARELY
from cdec.verify.tense import Tense, main_statement
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Code
from cdec.writers.briefing import load_tenses
from cdec.writers.model import ModelWriter
from cdec.writers.writer import Request, Writer

VerdictOn = Callable[[str], Verdict]  # audits a text against one record

# m of Eq. P1: how far a word rests on the model alone.
_VALUE, _IMPLIED, _KIND, _UNBACKED = 0.05, 0.15, 0.3, 2.0
_RELIANCE = {Code.NO_CLAIM: 0.0, Code.VALUE: _VALUE}  # any other backed word is implied
_REPEAT_SUPPORT = 0.1
# The weights of Eq. P2, in nats.
_FIELD_REWARD, _WORD_REWARD = 1.0, 0.7
_COMPLETENESS = 4.0  # times those two, where texts are meant to state everything
_STATEMENT_REWARD, _TENSE_WEIGHT = 3.0, 2.0
_FLAW_COST, _ODDITY_COST = 10.0, 1.0
_OFTEN = 0.2  # of the texts state a field, for it to be rewarded
_LEAST = 1e-6  # confidence, under a logarithm


def claim_confidences(
    verdict: Verdict,
    scores: Sequence[float],
    truth: Mapping[Tense, float],
    statistics: CorpusStatistics,
) -> list[float]:
    """Return Eq. P1 for each word of the verdict, given Eq. 5's `scores` for them.

    `truth` has the probability that each tense is true of the record, if that is known.
    """
    text, statement = ShallowParse(verdict.tokens), main_statement(verdict.document.words)
    # The phrases that say what the subject is. Matching cannot tell a value in the wrong one.
    kinds = [slot for slot in slots(text) if _says_kind(slot.lead.split())]
    repeats, found = _repeats(text), []
    for i, word in enumerate(verdict.tokens):
        kind = next((slot for slot in kinds if slot.start <= i <= slot.head), None)
        support, reliance = 1.0, _RELIANCE.get(word.code, _IMPLIED)
        if not word.supported and not _is_wording(text, i, bool(kind), statistics):
            support, reliance = word.support, _UNBACKED
        elif kind and i == kind.head:
            reliance = _KIND
        if i in repeats:
            support = _REPEAT_SUPPORT
        # A model that has written "an" is sure of "American": its doubt fell on the article.
        score = scores[i] * (scores[i - 1] if i and text.keys[i - 1] == "an" else 1)
        found.append(1.0 if word.punctuation else support * score**reliance)
    if truth and statement:
        for i in (statement.verb, *statement.qualifiers):
            found[i] = truth[statement.tense]
    return found


def _says_kind(lead: Sequence[str]) -> bool:
    return lead[-1] in grammar.ARTICLES and not grammar.COPULAS.isdisjoint(lead)


def _is_wording(text: ShallowParse, i: int, in_kind: bool, statistics: CorpusStatistics) -> bool:
    """Where texts state everything, their common words are how they state it: "came out in".

    So is a participle between two values, as in "a pub serving Thai food".
    """
    word = text.words[i]
    if word.code is not Code.NOT_IN_RECORD or not statistics.slots.states_everything:
        return False
    between = 0 < i < len(text.words) - 1 and text.is_value(i - 1) and text.is_value(i + 1)
    links = between and text.keys[i].endswith("ing")
    return links or (not in_kind and statistics.cooccurrence.is_usual(word.token))


def _repeats(text: ShallowParse) -> set[int]:
    """Find the words that are said again, as in "a football referee referee"."""
    again = {problem.start for problem in repeated_words(text)}
    return {
        i
        for i in filter(text.is_content, range(1, len(text.words)))
        if text.keys[i] == text.keys[i - 1]
        or (i in again and text.words[i].verbatim and text.keys[i] in text.keys[:i])
        if not text.in_one_field([i - 1, i])  # a value may hold any words
    }


def with_claims(model: ModelWriter) -> Writer:
    """Weigh the claims of a model that needs it. An RNN's search weighs its own (Eq. S3)."""
    return ClaimWriter(model) if weighs_claims(model.trained.model.config) else model


class ClaimWriter:
    """Gives a model's words the confidence of Eq. P1, and ranks a pretrained one's texts by P2."""

    def __init__(self, model: ModelWriter) -> None:
        self._model, self._options = model, model.options
        self._statistics = statistics = load_statistics(model.trained.statistics)
        self._verifier, self._slots = statistics.verifier, statistics.slots
        self._ranks = model.options.calibrated and weighs_claims(model.trained.model.config)
        self._tenses = load_tenses(model.trained.tenses)

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        found = zip(requests, self._model.write(requests), strict=True)
        return [
            self.ranked(request.record, candidates, partial(audit, self._verifier, request.record))
            for request, candidates in found
        ]

    def ranked(
        self, record: Record, candidates: Iterable[Generation], verdict_on: VerdictOn
    ) -> list[Generation]:
        """Return one record's candidates with their claims weighed, best first."""
        truth = self._tenses.truth(record, self._options.as_of) if self._tenses else {}
        texts = map(with_articles, candidates) if self._statistics.is_english else candidates
        weighed = [self._weighed(record, text, verdict_on(text.text), truth) for text in texts]
        return sorted(weighed, key=lambda text: -text.score)

    def _weighed(
        self, record: Record, text: Generation, verdict: Verdict, truth: Mapping[Tense, float]
    ) -> Generation:
        owners = token_indices(text, verdict.document)
        scores = [text.tokens[i].confidence for i in owners]
        claims = claim_confidences(verdict, scores, truth, self._statistics)
        confidences = [1.0] * len(text.tokens)
        for i, claim in zip(owners, claims, strict=True):
            confidences[i] = min(confidences[i], claim)
        tokens = (replace(t, confidence=c) for t, c in zip(text.tokens, confidences, strict=True))
        text = replace(text, tokens=tuple(tokens))
        if self._ranks:
            text = replace(text, score=self._merit(record, text, verdict, truth))
        return text

    def _merit(
        self, record: Record, text: Generation, verdict: Verdict, truth: Mapping[Tense, float]
    ) -> float:
        """Eq. P2: the text's likelihood and confidence, with rewards for what it says."""
        logs, parse, rate = text.log_probabilities, ShallowParse(verdict.tokens), self._slots.rate
        merit = sum(logs) * math.pow(len(logs), 1 - (self._options.lenpen or 0))
        merit += sum(math.log(max(token.confidence, _LEAST)) for token in text.tokens)

        sources = (word.source for i, word in enumerate(verdict.tokens) if parse.is_value(i))
        copied = {source for source in sources if source and rate(source.field) >= RARELY}
        fields = sum(rate(field) >= _OFTEN for field in verdict.fields_covered)
        reward = _FIELD_REWARD * fields + _WORD_REWARD * len(copied)
        merit += reward * (_COMPLETENESS if self._slots.states_everything else 1)
        # Or the safest text would always win: one that never says what its subject is.
        if truth and (statement := main_statement(verdict.document.words)):
            doubt = -math.log(max(truth[statement.tense], _LEAST))
            merit += _STATEMENT_REWARD - _TENSE_WEIGHT * doubt

        oddities = [*self._slots.unusual_wording(parse), *self._slots.fragments(record, parse)]
        flawed = self._slots.is_flawed(verdict) or bool(_repeats(parse))
        return merit - _ODDITY_COST * len(oddities) - _FLAW_COST * flawed
