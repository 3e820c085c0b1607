"""`--threshold` for a model that keeps sentences whole: say less, and never something else."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cache, partial

from cdec.confident.claims import ClaimWriter, VerdictOn
from cdec.faithful.editing import edited, token_indices
from cdec.faithful.plain import PlainWriter
from cdec.faithful.repair import with_faults, without_spans
from cdec.models.families import weighs_claims
from cdec.options import Options
from cdec.records import Record
from cdec.results import Generation
from cdec.text.words import fold
from cdec.verify import grammar
from cdec.verify.auditing import audit
from cdec.verify.names import subject_names
from cdec.verify.shallow_parse import ShallowParse
from cdec.verify.statistics.corpus import load_statistics
from cdec.verify.tense import in_neutral_tense, main_statement
from cdec.verify.verdict import AuditedToken, Verdict
from cdec.verify.verifier import Code
from cdec.writers.briefing import load_tenses
from cdec.writers.model import ModelWriter
from cdec.writers.threshold import NEVER, choose, weakest
from cdec.writers.wording.writer import generation
from cdec.writers.writer import Request


class ThresholdWriter:
    """Gives each record the likeliest text that has no word under the threshold.

    It drops a doubted word's phrase, or takes another of the search's texts that claims no more.
    If the sentence cannot do without the word, the fields that it stated are put in plain patterns.
    """

    def __init__(self, model: ModelWriter) -> None:
        self._model, self._options = model, model.options
        self._statistics = statistics = load_statistics(model.trained.statistics)
        # Such texts have many ways to word a field, and Eq. S3 alone would doubt each of them.
        complete = statistics.slots.states_everything and statistics.is_english
        weighs = complete or weighs_claims(model.trained.model.config)
        self._claims = ClaimWriter(model) if weighs else None
        self._verifier = statistics.verifier
        self._plain: list[PlainWriter] = []
        if statistics.is_english:
            brief = Options(max_words=self._options.max_len_b or None, as_of=self._options.as_of)
            capitalise = model.trained.codec.spelling.capitalise
            tenses = load_tenses(model.trained.tenses)
            plain = partial(PlainWriter, statistics.slots, brief, capitalise, tenses=tenses)
            usual = plain(most_facts=0) if statistics.slots.states_everything else plain()
            self._plain = [usual, plain(last_resort=True)]

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        found = zip(requests, self._model.write(requests), strict=True)
        return [self._texts(request.record, list(candidates)) for request, candidates in found]

    def _texts(self, record: Record, candidates: list[Generation]) -> list[Generation]:
        threshold, nbest = self._options.threshold, self._options.nbest
        verdict_on = cache(partial(audit, self._verifier, record))  # each text is matched once
        if self._claims:
            candidates = self._claims.ranked(record, candidates, verdict_on)
        choices = self._choices(record, candidates, verdict_on)
        best = choose(choices, threshold, self._options.every_threshold)
        if best is None:
            return []
        others = (c for c in candidates if c.text != best.text and weakest(c) >= threshold)
        return [best, *others][:nbest]

    def _choices(
        self, record: Record, candidates: list[Generation], verdict_on: VerdictOn
    ) -> Iterator[Generation]:
        """Yield the best text, and then ever surer ones."""
        if not candidates:
            return
        text, verdict = first = candidates[0], verdict_on(candidates[0].text)
        level = self._level(record, text, verdict)
        yield replace(text, up_to=level)
        others = [(other, verdict_on(other.text)) for other in candidates[1:]]
        while level < 1:
            doubted = {fold(token.token) for token in text.tokens if token.confidence <= level}
            fewer = [other for other in others if _says_no_more(other[1], verdict, doubted)]
            fewer += ((cut, verdict_on(cut.text)) for cut in _cut(record, text, verdict))
            surer = [
                (other, own)
                for other, own in fewer
                if self._level(record, other, own) > level
                and _stays_whole(record, own, verdict)
                and not _moves_negation(own, verdict)
            ]
            if not surer:
                yield from self._plain_text(record, *first)
                return
            # Of equals the first is taken: the model's own wording reads better than a cut.
            text, verdict = max(surer, key=_amount_said)
            level = self._level(record, text, verdict)
            yield text

    def _level(self, record: Record, text: Generation, verdict: Verdict) -> float:
        """Return the highest threshold that a text passes. A bare name passes only 0."""
        if self._statistics.slots.is_flawed(verdict):
            return NEVER
        claims = [word for word in verdict.tokens if word.code is not Code.NO_CLAIM]
        says_more = not all(_are_names(record, claims))
        return weakest(text) if says_more or main_statement(verdict.document.words) else 0.0

    def _plain_text(self, record: Record, text: Generation, verdict: Verdict) -> list[Generation]:
        """Put the fields that a text stated in plain patterns; if none, the usual ones."""
        record = self._statistics.without_blanks(record)
        names = subject_names(record)
        stated = {*verdict.fields_covered} - {name.name for name in names}
        if stated and not record.triples:
            used = [name for name in names if name.name in verdict.fields_covered] or names
            record = record.with_facts(used[:1] + [f for f in record.facts if f.name in stated])
        for writer in self._plain:
            if (draft := writer.word(record).draft).sentences:
                return [replace(generation(record, draft), score=text.score)]
        return []


def _cut(record: Record, text: Generation, verdict: Verdict) -> Iterator[Generation]:
    """Yield the text without its weakest words' phrases, or with a doubted tense neutral."""
    tokens = [text.tokens[i] for i in token_indices(text, verdict.document)]
    least = weakest(text)
    doubted = {i for i, token in enumerate(tokens) if token.confidence == least}
    statement = main_statement(verdict.document.words)
    if statement and statement.verb in doubted:
        after = in_neutral_tense(verdict.document)
    else:
        after = without_spans(record, with_faults(verdict, doubted), recast=True).document
    if after and after.text != text.text:
        yield edited(text, verdict.document, after)


def _says_no_more(other: Verdict, verdict: Verdict, doubted: Set[str]) -> bool:
    """Whether `other` lacks the doubted words, and adds only rewordings of the same fields.

    A word that it uses once more is a new claim too: "Black Sheep is a sheep band".
    """
    unused = Counter(fold(word.token) for word in verdict.tokens)
    for word in other.tokens:
        unused[fold(word.token)] -= 1
        rewords = word.field in verdict.fields_covered
        is_new = unused[fold(word.token)] < 0 and word.code is not Code.NO_CLAIM
        if fold(word.token) in doubted or (is_new and not rewords):
            return False
    return True


def _stays_whole(record: Record, shorter: Verdict, verdict: Verdict) -> bool:
    """Whether a text that says less still has the subject's name and a verb, if the first had."""

    def is_named(text: Verdict) -> bool:
        return any(_are_names(record, text.tokens))

    def has_verb(text: Verdict) -> bool:
        parse = ShallowParse(text.tokens)
        return bool(parse.words and parse.main_verbs(parse.sentence(0)))

    return all(holds(shorter) or not holds(verdict) for holds in (is_named, has_verb))


def _moves_negation(shorter: Verdict, verdict: Verdict) -> bool:
    """Whether a word that both texts have is denied in only one of them."""

    def denials(text: Verdict) -> set[tuple[str, bool]]:
        parse, denied, found = ShallowParse(text.tokens), False, set()
        for i, key in enumerate(parse.keys):
            if key in grammar.NEGATIONS:
                denied = True
            elif parse.is_content(i):
                found.add((key, denied))
                denied = False
        return found

    before = denials(verdict)
    return any((key, not denied) in before for key, denied in denials(shorter) - before)


def _are_names(record: Record, words: Sequence[AuditedToken]) -> list[bool]:
    """For each word, whether it comes from a field that names the subject."""
    fields = {name.name for name in subject_names(record)}
    return [bool(word.source and word.source.field in fields) for word in words]


def _amount_said(option: tuple[Generation, Verdict]) -> tuple[int, int]:
    verdict = option[1]
    claims = {word.token for word in verdict.tokens if word.code is not Code.NO_CLAIM}
    return len(verdict.fields_covered), len(claims)
