"""Training a translation system: align, list the phrase pairs once, then tune."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cdec.phrases.alignment import align
from cdec.phrases.bitext import Bitext
from cdec.phrases.compiled import Ints, Reals
from cdec.phrases.decoder import Decoder, Inputs
from cdec.phrases.language_model import train_language_model
from cdec.phrases.sentences import Sentences, Vocabulary
from cdec.phrases.settings import FEATURES, TAU, TUNING_BEAM, WEIGHTS, Settings
from cdec.phrases.spans import number_spans
from cdec.phrases.table import Pairs
from cdec.phrases.tuning import bleu, climb, tune_decoder

logger = logging.getLogger(__name__)

# The first simplex, in proportion to each feature's range.
_STEPS = {"model1": 0.3, "consistency": 2.0, "bilingual": -0.5, "monolingual": 0.15, "tau": 2.0}


class Tuned(NamedTuple):
    features: Reals  # λ, in the order of `FEATURES`
    tau: float
    weights: Reals  # the decoder's, in the order of `WEIGHTS`
    bleu: float | None  # on the validation data


class Held(NamedTuple):
    """Sentences that a `Trainer` can translate."""

    inputs: Inputs
    references: Sentences


class Trainer:
    """Holds all that tuning does not change. It tunes on the first of the `held` texts."""

    def __init__(self, train: Bitext, held: Sequence[Bitext], method: str, longest: int) -> None:
        self.source_words, self.target_words, self.kept = Vocabulary(), Vocabulary(), train.kept
        source, target = self.source_words.add(train.sources), self.target_words.add(train.targets)
        logger.info("aligning %d sentence pairs", len(train.sources))
        self.alignment = align(source, target)
        logger.info("listing phrase pairs")
        longest = min(longest, max(map(len, train.sources + train.targets)))
        # Numbered together, the phrases of all the texts have the same ids.
        everything = [sentence for text in (train, *held) for sentence in text.sources]
        spans = number_spans(self.source_words.add(everything), longest)
        self.pairs = Pairs(self.alignment, spans, number_spans(target, longest), method)
        self.model = train_language_model(target)
        self.held, at = [], len(source.words)
        for text in held:
            copies, starts = self.target_words.add(text.sources)
            inputs = Inputs(spans.ids[at : at + len(copies)], starts, copies)
            self.held.append(Held(inputs, self.target_words.add(text.targets)))
            at += len(copies)
        self._valid = self.held[0]

    def counts(self, settings: Settings, tuned: Tuned) -> Ints:
        return self.pairs.counts(settings.method, tuned.features, tuned.tau)

    def decoder(self, settings: Settings, tuned: Tuned, held: Held) -> Decoder:
        table = self.pairs.table(self.counts(settings, tuned), held.inputs.ids)
        return Decoder(table, self.model, held.inputs, settings.distortion_limit)

    def tune(self, settings: Settings) -> Tuned:
        """The decoder's weights; then λ and τ under them; then the decoder's again."""
        features = np.array(
            [weight * (name in settings.features) for name, weight in FEATURES.items()]
        )
        tau = TAU if settings.tau is None else settings.tau
        tuned = Tuned(features, tau, np.array(list(WEIGHTS.values())), None)
        if not len(self._valid.references.words) or not settings.tuning_steps:
            return tuned
        tuned = self.tune_decoder(settings, tuned)
        if settings.method != "viterbi":
            tuned = self._tune_table(settings, tuned)
        return self.tune_decoder(settings, tuned)

    def tune_decoder(self, settings: Settings, tuned: Tuned) -> Tuned:
        decoder = self.decoder(settings, tuned, self._valid)
        weights, score = tune_decoder(decoder, self._valid.references, tuned.weights)
        logger.info("tuned the decoder's weights: BLEU %.2f", score)
        return tuned._replace(weights=weights, bleu=score)

    def _tune_table(self, settings: Settings, tuned: Tuned) -> Tuned:
        chosen = {*settings.features, *(["tau"] if settings.tau is None else [])}
        names, start = [*FEATURES, "tau"], np.append(tuned.features, tuned.tau)
        free = [n for n, name in enumerate(names) if name in chosen and name in _STEPS]

        def at(point: Reals) -> Tuned:
            values = start.copy()
            values[free] = point
            return tuned._replace(features=values[:-1], tau=abs(float(values[-1])))

        def measure(point: Reals) -> float:
            trial = at(point)
            decoder = self.decoder(settings, trial, self._valid)
            score = bleu(decoder.translate(trial.weights, TUNING_BEAM), self._valid.references)
            logger.info("τ %.2f, λ %s: BLEU %.2f", trial.tau, trial.features.round(2), score)
            return score

        if not free:
            return tuned
        steps = np.array([_STEPS[names[n]] for n in free])
        return at(climb(measure, start[free], steps, settings.tuning_steps))
