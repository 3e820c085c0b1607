"""cdec's search behind the interface of fairseq's sequence generators."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from fairseq.data import Dictionary

from cdec.models.batching import pad
from cdec.records import Record
from cdec.results import Generation
from cdec.search.settings import Settings
from cdec.store.trained import Trained
from cdec.text.vocabulary import EOS, RESERVED
from cdec.text.words import plain
from cdec.writers.model import ModelWriter
from cdec.writers.writer import generate


class SequenceGenerator:
    """fairseq prints ids through one dictionary, and a copied word has no id there. So every
    word that is to be printed is added to the dictionary first."""

    eos = EOS

    def __init__(self, task: Any, settings: Settings) -> None:
        self._task = task
        self._settings = settings
        self._printable: Dictionary = task.target_dictionary

    def generate(self, models: Sequence[Any], sample: dict[str, Any], **_: Any) -> list[list[Any]]:
        trained: Trained = self._task.trained(models[0])
        records: list[Record] = self._task.records(sample)
        split = trained.codec.tokeniser.split
        texts = [split(record.references[0]) if record.references else [] for record in records]
        sample["target"] = pad([self._ids(map(plain, words)) for words in texts])
        sample["net_input"]["src_tokens"] = pad([self._ids(_words(record)) for record in records])
        return [
            [self._hypothesis(generation) for generation in (best, *best.alternatives)]
            for best in generate(ModelWriter(trained, self._settings), records)
        ]

    def _ids(self, words: Iterable[str]) -> Any:
        # A value such as `</s>` must not become the reserved symbol.
        known = self._printable.indices
        safe = (f"\\{word}" if known.get(word, RESERVED) < RESERVED else word for word in words)
        return np.array([*map(self._printable.add_symbol, safe), EOS])

    def _hypothesis(self, generation: Generation) -> dict[str, Any]:
        kept, logs = generation._kept()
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
