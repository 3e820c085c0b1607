"""`--faithful`: brief the search for each record, then choose among what it found."""

from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

import torch

from cdec.faithful.checking import Checker, Finding
from cdec.faithful.composing import compose
from cdec.faithful.permitting import Permitter
from cdec.records import Record
from cdec.results import NEEDS_REVIEW, Generation
from cdec.search.guide import Brief, Guide, Lexicon
from cdec.search.settings import Settings
from cdec.store.trained import Trained
from cdec.text.codec import EncodedRecord
from cdec.text.vocabulary import RESERVED
from cdec.verify.statistics.corpus import loads

_MOST_SHORTENED = 3


class Faithful:
    def __init__(self, trained: Trained) -> None:
        self._codec = codec = trained.codec
        self._pretrained = trained.model.config.family == "seq2seq"
        self._knowledge = knowledge = loads(trained.evidence)
        # A model of whole words can write only its own; any other, all those of the corpus.
        known = [] if codec.subwords else codec.words.symbols[: codec.writable - RESERVED]
        self._permitter = Permitter(knowledge, [*known, *knowledge.habits.words])
        nothing = codec.encode_record(Record(0, ()))
        self._free = Lexicon(codec.spell(self._permitter.free, nothing))

    def prepared(self, source: EncodedRecord) -> EncodedRecord:
        record = self._knowledge.facts_only(source.record)
        return source if record is source.record else self._codec.encode_record(record)

    def guide(
        self, sources: list[EncodedRecord], reward: float, threshold: float, device: torch.device
    ) -> Guide:
        return Guide(
            self._free, [self._brief(source, reward) for source in sources], threshold, device
        )

    def choose(
        self, source: EncodedRecord, candidates: Iterable[Generation], settings: Settings
    ) -> list[Generation]:
        """The best first. `candidates` come by score, and are checked only as far as needed."""
        checker = Checker(self._knowledge, source.record, settings.threshold, self._pretrained)
        passed: list[Finding] = []
        failed: list[Finding] = []
        for candidate in candidates:
            found = checker.check(candidate)
            (passed if found.passed else failed).append(found)
            if len(passed) == settings.nbest:
                break
        failed.sort(key=lambda found: (len(found.faults), len(found.doubts)))
        chosen = [found.generation for found in passed + failed]
        if not passed and (safe := self._safe(checker, source.record, failed, settings.max_len_b)):
            chosen.insert(0, safe)
        if not chosen:
            reason = "no text meets the limits" if source.units else "the record is empty"
            empty = Generation(id=source.record.id, text="", tokens=(), score=0.0)
            chosen.append(replace(empty, status=NEEDS_REVIEW, reason=reason))
        return chosen[: settings.nbest]

    def _safe(
        self, checker: Checker, record: Record, failed: list[Finding], longest: int | None
    ) -> Generation | None:
        for found in failed[:_MOST_SHORTENED]:
            if shorter := checker.shortened(found):
                reasons = filter(None, (found.generation.reason, shorter.generation.reason))
                return replace(shorter.generation, reason=f"shortened: {'; '.join(reasons)}")
        opening = next(filter(None, map(checker.opening, failed)), ())
        plain = compose(self._knowledge.habits, record, self._codec.spelling.capitalise, opening)
        if plain is None or (longest is not None and len(plain.tokens) > longest):
            return None
        return checker.check_composed(plain)

    def _brief(self, source: EncodedRecord, reward: float) -> Brief:
        facts = self._permitter.facts(source.record)
        words = [*self._codec.present(source), *self._permitter.backed(facts)]
        spelled = dict(zip(words, self._codec.spell(words, source), strict=True))
        rewards = []
        for rate, cues in self._permitter.mentionable(facts):
            # The last id tells words apart; the first may be a mere space.
            ids = [spelled[word][-1] for word in cues if spelled.get(word)]
            rewards.append((reward * rate, ids))
        return Brief(Lexicon(spelled.values()), rewards)


_prepared: WeakKeyDictionary[torch.nn.Module, tuple[str | None, Faithful]] = WeakKeyDictionary()


def faithful_for(trained: Trained) -> Faithful:
    """Preparing takes longer than a batch, so it is done once for a model."""
    evidence, faithful = _prepared.get(trained.model, (None, None))
    if faithful is None or evidence != trained.evidence:
        faithful = Faithful(trained)
        _prepared[trained.model] = trained.evidence, faithful
    return faithful
