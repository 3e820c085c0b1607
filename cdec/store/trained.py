"""A model with all that it needs to read records and write text."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor

from cdec.models.config import ModelConfig
from cdec.models.pointer_generator import PointerGenerator
from cdec.records import ReadOptions
from cdec.text.codec import Codec

FORMAT, VERSION = "cdec-model", 1


@dataclass(frozen=True)
class Trained:
    model: PointerGenerator
    codec: Codec
    reader: ReadOptions

    @property
    def device(self) -> torch.device:
        return self.model.embedding.weight.device

    def header(self) -> dict[str, Any]:
        """The content of a model folder's `config.json`."""
        return {
            "format": FORMAT,
            "format_version": VERSION,
            "arch": self.model.config.arch,
            "model": asdict(self.model.config),
            "reader": self.reader.to_json(),
        }

    @classmethod
    def restore(
        cls, header: Mapping[str, Any], codec: Codec, weights: Mapping[str, Tensor]
    ) -> "Trained":
        config = ModelConfig(**header["model"])
        sizes = len(codec.words), codec.writable, len(codec.fields)
        if (config.words, config.writable, config.fields) != sizes:
            raise ValueError("the vocabulary is another model's")
        with torch.random.fork_rng(devices=[]):  # loading must not move the caller's random numbers
            model = PointerGenerator(config)
        model.load_state_dict(weights)
        return cls(model.eval(), codec, ReadOptions.from_json(header["reader"]))
