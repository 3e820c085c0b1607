"""A model with all that it needs to read records and write text."""

from dataclasses import asdict, dataclass

import torch
from torch import Tensor

from cdec.errors import CdecError
from cdec.models import int8
from cdec.models.config import ModelConfig
from cdec.models.families import WritingNetwork, build, codec_for
from cdec.models.paper.pointer_generator import PointerGenerator
from cdec.models.pretrained.backbone import tied_weights
from cdec.records import ReadOptions
from cdec.store.migrations import FORMAT, VERSION, Header, upgrade_weights
from cdec.text.codec import Codec
from cdec.text.piece_codec import ReadsPieces
from cdec.text.pieces import Pieces

ATTACHMENTS = _TOKENIZER, _STATISTICS, _TENSES = "tokenizer.json", "evidence.json", "tenses.json"


@dataclass(frozen=True)
class Trained:
    model: WritingNetwork
    codec: Codec
    reader: ReadOptions
    statistics: str | None = None  # the corpus's `CorpusStatistics`, as JSON
    tenses: str | None = None  # its `TenseModel`, as JSON, if the model is told its tense

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    def prepare(self, device: torch.device, precision: str | None) -> str:
        """Move the model to `device` to write there. Return `precision`, or if None the default."""
        config = self.model.config
        precision = precision or (config.precision if int8.runs_on(device) else "fp32")
        if precision == "int8":
            if not int8.runs_on(device):
                raise CdecError("int8 needs an x86 CPU; use bf16 or fp32")
            if isinstance(self.model, PointerGenerator):
                self.model.int8_output = True
                if config.backbone:
                    int8.quantise(self.model.encoder)
            else:
                int8.quantise(self.model)
        self.model.to(device)
        return precision

    def attachments(self) -> dict[str, str]:
        """The optional files of a model folder."""
        definition = self.codec.pieces.definition if isinstance(self.codec, ReadsPieces) else None
        texts = {_TOKENIZER: definition, _STATISTICS: self.statistics, _TENSES: self.tenses}
        return {name: text for name, text in texts.items() if text is not None}

    def header(self) -> Header:
        """The content of a model folder's `config.json`."""
        return {
            "format": FORMAT,
            "format_version": VERSION,
            "arch": self.model.config.arch,
            "model": asdict(self.model.config),
            "reader": self.reader.to_json(),
        }

    def weights(self) -> dict[str, Tensor]:
        """A weight with several names stands once, under the first."""
        repeats = _repeats(self.model)
        return {name: w for name, w in self.model.state_dict().items() if name not in repeats}

    @classmethod
    def restore(
        cls, header: Header, codec: Codec, weights: dict[str, Tensor], attachments: dict[str, str]
    ) -> "Trained":
        """Build a model from its stored parts. The header must have been upgraded."""
        config = ModelConfig(**header["model"])
        sizes = len(codec.words), codec.writable, len(codec.fields)
        if (config.words, config.writable, config.fields) != sizes:
            raise ValueError("the vocabulary is another model's")
        pieces = (
            Pieces(attachments[_TOKENIZER], config.backbone["limit"]) if config.backbone else None
        )
        with torch.random.fork_rng(devices=[]):  # loading must not move the caller's random numbers
            model = build(config)
        upgrade_weights(weights)
        model.load_state_dict(weights | {a: weights[b] for a, b in _repeats(model).items()})
        reader = ReadOptions.from_json(header["reader"])
        codec = codec_for(config, codec, pieces)
        return cls(
            model.eval(), codec, reader, attachments.get(_STATISTICS), attachments.get(_TENSES)
        )


def _repeats(model: WritingNetwork) -> dict[str, str]:
    """Each later name of a weight, with its first."""
    return {name: first for first, *later in tied_weights(model) for name in later}
