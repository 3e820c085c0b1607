"""The registered models. Each holds a network of `cdec.models`, and says how its flags shape it.

Equation numbers are those of Tian et al. 2019, or with a letter, of docs/method.md.
"""

from dataclasses import dataclass, replace
from typing import Any

from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel, register_model

from cdec import training_flags as flags
from cdec.models.config import SENTENCES, ModelConfig
from cdec.plugins.building import start_training
from cdec.store.checkpoint import WEIGHTS_PREFIX
from cdec.store.migrations import upgrade_weights
from cdec.store.trained import Trained


class CdecModel(BaseFairseqModel):
    """fairseq's view of a `Trained`."""

    family: str  # a key of `FAMILIES`

    def __init__(self, trained: Trained) -> None:
        super().__init__()
        self.network, self.trained = trained.model, trained
        self.updates = 0

    @classmethod
    def configure(cls, config: ModelConfig, cfg: Any) -> ModelConfig:
        """Return a plain model's `config`, changed by the flags that this architecture has."""
        return config

    @classmethod
    def build_model(cls, cfg: Any, task: Any) -> "CdecModel":
        codec = task.corpus.codec
        sizes = len(codec.words), codec.writable, len(codec.fields)
        plain = dict.fromkeys(["confident", "base_lm", "calibrated"], False)
        config = ModelConfig(*sizes, dropout=cfg.dropout, family=cls.family, **plain)  # type: ignore[arg-type]
        return cls(start_training(cls.configure(config, cfg), cfg, task))

    def forward(self, loss: Any, *arguments: Any) -> Any:
        """Losses run inside this call, because data-parallel wrappers watch it."""
        return loss(self.network, *arguments)

    def set_num_updates(self, num_updates: int) -> None:
        self.updates = num_updates

    def upgrade_state_dict(self, state_dict: dict[str, Any]) -> None:
        upgrade_weights(state_dict, WEIGHTS_PREFIX)


def _with_confidence(config: ModelConfig, cfg: flags.ConfidenceFlags, form: str) -> ModelConfig:
    parts = {"base_lm": not cfg.no_base_lm, "calibrated": not cfg.no_calibration}
    return replace(config, confident=True, confidence=cfg.confidence, form=form, **parts)  # type: ignore[arg-type]


@dataclass
class Seq2SeqConfig(flags.TransformerFlags, flags.PretrainedFlags, FairseqDataclass):
    pass


@register_model("seq2seq", dataclass=Seq2SeqConfig)
class Seq2SeqModel(CdecModel):
    """A pretrained encoder-decoder with no confidence; see models/pretrained/seq2seq.py."""

    family = "seq2seq"


@dataclass
class ConfidentSeq2SeqConfig(flags.ConfidenceFlags, Seq2SeqConfig):
    pass


@register_model("confident_seq2seq", dataclass=ConfidentSeq2SeqConfig)
class ConfidentSeq2SeqModel(Seq2SeqModel):
    """The default: a pretrained encoder-decoder with Eq. 5's confidence and Eq. 10's κ.

    Its base LM is the same decoder with the record hidden, and `moved_share` stands for Eq. 6.
    """

    @classmethod
    def configure(cls, config: ModelConfig, cfg: Any) -> ModelConfig:
        return _with_confidence(config, cfg, SENTENCES)


@dataclass
class PointerGeneratorConfig(flags.ModelFlags, FairseqDataclass):
    pass


@register_model("pointer_generator", dataclass=PointerGeneratorConfig)
class PointerGeneratorModel(CdecModel):
    """The paper's baseline, Eq. 1 to 4 with Eq. 8's copying: models/paper/pointer_generator.py."""

    family = "pointer_generator"

    @classmethod
    def configure(cls, config: ModelConfig, cfg: Any) -> ModelConfig:
        width, linearised = cfg.encoder_embed_dim, cfg.linearise
        return replace(config, width=width, word_dropout=cfg.word_dropout, linearised=linearised)


@dataclass
class ConfidentConfig(flags.FormFlags, flags.ConfidenceFlags, PointerGeneratorConfig):
    pass


@register_model("confident_pointer_generator", dataclass=ConfidentConfig)
class ConfidentPointerGeneratorModel(PointerGeneratorModel):
    """The pointer-generator with Eq. 5 to 10.

    In the sentence form it also has the support of Eq. S1 to S3, in models/sentences/.
    """

    @classmethod
    def configure(cls, config: ModelConfig, cfg: Any) -> ModelConfig:
        return _with_confidence(super().configure(config, cfg), cfg, cfg.form)


@dataclass
class BertToRnnConfig(flags.BertToRnnFlags, flags.PretrainedFlags, ConfidentConfig):
    pass


@register_model("confident_bert_to_rnn", dataclass=BertToRnnConfig)
class ConfidentBertToRnnModel(ConfidentPointerGeneratorModel):
    """The same equations with GRUs, over the states of models/pretrained/bert_encoder.py."""

    family = "bert_to_rnn"

    @classmethod
    def configure(cls, config: ModelConfig, cfg: Any) -> ModelConfig:
        return replace(super().configure(config, cfg), copies=not cfg.no_copy)


@dataclass
class BertToBertConfig(flags.CopyFlags, Seq2SeqConfig):
    pass


@register_model("bert_to_bert", dataclass=BertToBertConfig)
class BertToBertModel(CdecModel):
    """The baseline of Rothe et al. 2019, with the copying of models/pretrained/piece_pointer.py."""

    family = "bert_to_bert"

    @classmethod
    def configure(cls, config: ModelConfig, cfg: Any) -> ModelConfig:
        return replace(config, copies_pieces=not cfg.no_copy)


@dataclass
class StructureAwareConfig(flags.RnnFlags, FairseqDataclass):
    pass


@register_model("structure_aware_seq2seq", dataclass=StructureAwareConfig)
class StructureAwareModel(CdecModel):
    """The baseline of Liu et al. 2018, in models/paper/structure_aware.py."""

    family = "structure_aware_seq2seq"

    @classmethod
    def configure(cls, config: ModelConfig, cfg: Any) -> ModelConfig:
        return replace(config, width=cfg.encoder_embed_dim)
