"""The registered models: thin holders of a `PointerGenerator`."""

from dataclasses import dataclass, replace
from typing import Any

from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel, register_model

from cdec.errors import CdecError
from cdec.models.config import ModelConfig
from cdec.models.pointer_generator import PointerGenerator
from cdec.text.codec import Codec
from cdec.training_flags import AblationFlags, ModelFlags


@dataclass
class PointerGeneratorConfig(ModelFlags, FairseqDataclass):
    pass


@dataclass
class ConfidentConfig(AblationFlags, PointerGeneratorConfig):
    pass


@register_model("pointer_generator", dataclass=PointerGeneratorConfig)
class PointerGeneratorModel(BaseFairseqModel):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.network = PointerGenerator(config)

    @classmethod
    def build_model(cls, cfg: PointerGeneratorConfig, task: Any) -> "PointerGeneratorModel":
        return cls(_plain(cfg, task.corpus.codec))

    def forward(self, loss: Any, *arguments: Any) -> Any:
        """Losses run inside this call, because data-parallel wrappers watch it."""
        return loss(self.network, *arguments)


@register_model("confident_pointer_generator", dataclass=ConfidentConfig)
class ConfidentPointerGeneratorModel(PointerGeneratorModel):
    @classmethod
    def build_model(cls, cfg: Any, task: Any) -> PointerGeneratorModel:
        parts = {"base_lm": not cfg.no_base_lm, "calibrated": not cfg.no_calibration}
        return cls(replace(_plain(cfg, task.corpus.codec), confident=True, **parts))


def _plain(cfg: PointerGeneratorConfig, codec: Codec) -> ModelConfig:
    if cfg.encoder_embed_dim < 2:
        raise CdecError(f"--encoder-embed-dim is {cfg.encoder_embed_dim}; it must be at least 2")
    if not (0 <= cfg.dropout < 1 and 0 <= cfg.word_dropout < 1):
        raise CdecError("--dropout and --word-dropout must be at least 0 and under 1")
    return ModelConfig(
        words=len(codec.words),
        writable=codec.writable,
        fields=len(codec.fields),
        width=cfg.encoder_embed_dim,
        dropout=cfg.dropout,
        word_dropout=cfg.word_dropout,
        linearised=cfg.linearise,
        confident=False,
        base_lm=False,
        calibrated=False,
    )
