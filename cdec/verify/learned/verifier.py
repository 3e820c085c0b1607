"""The learned verifier: running the network over windows, for the texts that it can read."""

from collections.abc import Iterator, Sequence

import torch

from cdec.verify.assessing import assess
from cdec.verify.language import is_english
from cdec.verify.learned.folder import Model
from cdec.verify.learned.judging import Prediction, judge
from cdec.verify.learned.network import Batch
from cdec.verify.learned.windows import Sizes, Window
from cdec.verify.matching.text import MatchedText
from cdec.verify.matching_verifier import ONLY_VALUES, MatchingVerifier
from cdec.verify.statistics.cooccurrence import CooccurrenceModel
from cdec.verify.verifier import Assessment, Pair

_GPU_BATCH = 64


class LearnedVerifier:
    """A `strict` one vouches for less, as suits texts that can be written again."""

    evidence = ("matching", "learned")

    def __init__(
        self, model: Model, strict: bool = False, corpus: CooccurrenceModel | None = None
    ) -> None:
        self._model, self._strict, self._sizes = model, strict, Sizes()
        caveat = f"{ONLY_VALUES}: the verifier does not know this text's language"
        self._for_other_languages = MatchingVerifier(strict, corpus, caveat)

    def verify(self, pairs: Sequence[Pair]) -> list[Assessment]:
        texts = {
            i: pair.match for i, pair in enumerate(pairs) if is_english(pair.match.own_words())
        }
        calibration = self._model.calibration
        predictions = dict(zip(texts, self.predict(list(texts.values())), strict=True))
        return [
            assess(texts[i], *judge(texts[i], predictions[i], calibration, self._strict))
            if i in texts
            else self._for_other_languages.verify([pair])[0]
            for i, pair in enumerate(pairs)
        ]

    def predict(self, texts: Sequence[MatchedText]) -> list[list[Prediction]]:
        """Return the network's prediction for each word of each text."""
        windows = [list(self._model.windows.windows(text, self._sizes)) for text in texts]
        found = self._run([window for own in windows for window in own])
        return [[word for _ in own for word in next(found)] for own in windows]

    def _run(self, windows: Sequence[Window]) -> Iterator[list[Prediction]]:
        # A CPU takes one window at a time, so none is padded, and no verdict depends on the
        # other texts in its batch.
        size = _GPU_BATCH if self._model.network.hints.is_cuda else 1
        for start in range(0, len(windows), size):
            yield from self._run_batch(windows[start : start + size])

    def _run_batch(self, windows: Sequence[Window]) -> list[list[Prediction]]:
        device = self._model.network.hints.device
        with torch.inference_mode(), torch.autocast(device.type, enabled=False):
            outputs = self._model.network(
                Batch(*(tensor.to(device) for tensor in Batch.of(windows)))
            )
        labels, pointers = (output.exp().cpu().numpy() for output in outputs)
        return [
            [
                Prediction(labels[b, w], window.entries, pointers[b, w, : len(window.entries)])
                for w in range(len(window.words))
            ]
            for b, window in enumerate(windows)
        ]
