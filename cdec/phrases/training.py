"""Train a translation system: align, list the phrase pairs once, then tune."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cdec.phrases.alignment import align
from cdec.phrases.bitext import Bitext
from cdec.phrases.decoder import Decoder, DecoderInput
from cdec.phrases.jit import Floats, Ints
from cdec.phrases.language_model import train_language_model
from cdec.phrases.sentences import Sentences, WordIndex
from cdec.phrases.settings import FEATURES, TAU, TUNING_BEAM, WEIGHTS, PhraseSettings
from cdec.phrases.spans import index_spans
from cdec.phrases.table import PhrasePairs
from cdec.phrases.tuning import bleu, maximise, tune_decoder
from cdec.phrases.word_order import distortion_weight, swapped_share

logger = logging.getLogger(__name__)

# The first simplex, in proportion to each feature's range.
_STEPS = {"model1": 0.3, "consistency": 2.0, "bilingual": -0.5, "monolingual": 0.15, "tau": 2.0}


class Parameters(NamedTuple):
    features: Floats  # λ, in the order of `FEATURES`
    tau: float
    weights: Floats  # the decoder's, in the order of `WEIGHTS`
    bleu: float | None  # on the validation data


class HeldOutSet(NamedTuple):
    """Validation or test sentences, encoded for the decoder."""

    inputs: DecoderInput
    references: Sentences


class Trainer:
    """Aligns the training text once, then tunes tables on the first of the `held_out` texts."""

    def __init__(
        self, train: Bitext, held_out: Sequence[Bitext], method: str, longest: int
    ) -> None:
        self.source_words, self.target_words, self.kept = WordIndex(), WordIndex(), train.kept
        source, target = self.source_words.add(train.sources), self.target_words.add(train.targets)
        logger.info("aligning %d sentence pairs", len(train.sources))
        self.alignment = align(source, target)
        logger.info("listing phrase pairs")
        longest = min(longest, max(map(len, train.sources + train.targets)))
        # Numbered together, the phrases of all the texts have the same ids.
        everything = [sentence for text in (train, *held_out) for sentence in text.sources]
        spans = index_spans(self.source_words.add(everything), longest)
        self.pairs = PhrasePairs(self.alignment, spans, index_spans(target, longest), method)
        self.model = train_language_model(target)
        self.held_out, at = [], len(source.words)
        for text in held_out:
            copies, starts = self.target_words.add(text.sources)
            inputs = DecoderInput(spans.ids[at : at + len(copies)], starts, copies)
            self.held_out.append(HeldOutSet(inputs, self.target_words.add(text.targets)))
            at += len(copies)
        self._valid = self.held_out[0]

    def counts(self, settings: PhraseSettings, parameters: Parameters) -> Ints:
        return self.pairs.counts(settings.method, parameters.features, parameters.tau)

    def decoder(
        self, settings: PhraseSettings, parameters: Parameters, held_out: HeldOutSet
    ) -> Decoder:
        table = self.pairs.table(self.counts(settings, parameters), held_out.inputs.ids)
        return Decoder(table, self.model, held_out.inputs, settings.distortion_limit)

    def tune(self, settings: PhraseSettings) -> Parameters:
        """Tune the decoder's weights, then λ and τ, then the decoder's weights again."""
        features = np.array(
            [weight * (name in settings.features) for name, weight in FEATURES.items()]
        )
        tau = TAU if settings.tau is None else settings.tau
        parameters = Parameters(features, tau, np.array(list(WEIGHTS.values())), None)
        if not len(self._valid.references.words) or not settings.tuning_steps:
            weights = WEIGHTS | {"distortion": distortion_weight(swapped_share(self.alignment))}
            return parameters._replace(weights=np.array(list(weights.values())))
        parameters = self.tune_decoder(settings, parameters)
        if settings.method != "viterbi":
            parameters = self._tune_table(settings, parameters)
        return self.tune_decoder(settings, parameters)

    def tune_decoder(self, settings: PhraseSettings, parameters: Parameters) -> Parameters:
        decoder = self.decoder(settings, parameters, self._valid)
        weights, score = tune_decoder(decoder, self._valid.references, parameters.weights)
        logger.info("tuned the decoder's weights: BLEU %.2f", score)
        return parameters._replace(weights=weights, bleu=score)

    def _tune_table(self, settings: PhraseSettings, parameters: Parameters) -> Parameters:
        chosen = {*settings.features, *(["tau"] if settings.tau is None else [])}
        names, start = [*FEATURES, "tau"], np.append(parameters.features, parameters.tau)
        free = [n for n, name in enumerate(names) if name in chosen and name in _STEPS]

        def at(point: Floats) -> Parameters:
            values = start.copy()
            values[free] = point
            return parameters._replace(features=values[:-1], tau=abs(float(values[-1])))

        def measure(point: Floats) -> float:
            trial = at(point)
            decoder = self.decoder(settings, trial, self._valid)
            score = bleu(decoder.translate(trial.weights, TUNING_BEAM), self._valid.references)
            logger.info("τ %.2f, λ %s: BLEU %.2f", trial.tau, trial.features.round(2), score)
            return score

        if not free:
            return parameters
        steps = np.array([_STEPS[names[n]] for n in free])
        return at(maximise(measure, start[free], steps, settings.tuning_steps))
