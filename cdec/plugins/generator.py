"""The registered generator, through which validation and both generating commands write."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from fairseq.data import Dictionary

from cdec.confident.writing import TrainedWriter
from cdec.errors import CdecError
from cdec.models.batching import pad
from cdec.records import Record
from cdec.results import Generation
from cdec.text.vocabulary import EOS, RESERVED
from cdec.text.words import plain
from cdec.writers.writer import best_texts

GeneratorType = type["ConfidentGenerator"]
_GENERATORS: dict[str, GeneratorType] = {}  # fairseq keeps no register of its own


def register_generator(name: str) -> Callable[[GeneratorType], GeneratorType]:
    """Decorate a subclass of `ConfidentGenerator`, for `--generator NAME`. Override `write`."""

    def register(kind: GeneratorType) -> GeneratorType:
        _GENERATORS[name] = kind
        return kind

    return register


def generator_named(name: str) -> GeneratorType:
    if name not in _GENERATORS:
        raise CdecError(
            f"--generator is {name}; give the --user-dir that registers it, "
            f"or one of {', '.join(_GENERATORS)}"
        )
    return _GENERATORS[name]


@register_generator("cdec_confident")
class ConfidentGenerator(TrainedWriter):
    """Beam search over the calibrated probabilities of Eq. 10, in search/beam.py.

    The default model's texts are then ranked by Eq. P2 (confident/claims.py). The threshold leaves
    out phrases (confident/saying_less.py), or in the paper's form, words.
    """

    eos = EOS
    printable: Dictionary  # the task's, which sets it for fairseq-generate

    def generate(self, _: Sequence[Any], sample: dict[str, Any], **__: Any) -> list[list[Any]]:
        """Return fairseq's hypotheses for the sample's `records`.

        fairseq prints ids through one dictionary, and a copied word has no id there. So every
        word that is to be printed is added to the dictionary first.
        """
        records: list[Record] = sample["records"]
        split = self.model.trained.codec.tokeniser.split
        texts = [split(record.references[0]) if record.references else [] for record in records]
        sample["target"] = pad([self._ids(map(plain, words)) for words in texts])
        sample["net_input"]["src_tokens"] = pad([self._ids(_words(record)) for record in records])
        return [
            [self._hypothesis(generation) for generation in (best, *best.alternatives)]
            for best in best_texts(self, records)
        ]

    def _ids(self, words: Iterable[str]) -> Any:
        # A value such as `</s>` must not become the reserved symbol.
        known = self.printable.indices
        safe = (f"\\{word}" if known.get(word, RESERVED) < RESERVED else word for word in words)
        return np.array([*map(self.printable.add_symbol, safe), EOS])

    def _hypothesis(self, generation: Generation) -> dict[str, Any]:
        kept, logs = generation.kept_tokens, generation.log_probabilities
        return {
            "tokens": torch.from_numpy(self._ids(token.token for token in kept)),
            "score": generation.score,
            "positional_scores": torch.tensor(logs),
            "confidences": torch.tensor([token.confidence for token in kept]),
            "alignment": None,
            "attention": None,
        }


def _words(record: Record) -> list[str]:
    return [word for name, value in record.fields for word in (f"{name}:", *value.split())]
