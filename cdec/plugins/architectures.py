"""The registered models: thin holders of a network and its codec."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel, register_model

from cdec import training_flags as flags
from cdec.errors import CdecError
from cdec.models import backbone
from cdec.models.config import FORMS, PAPER, SENTENCES, ModelConfig
from cdec.models.families import Network, build, codec_for, family_of
from cdec.models.pointer_generator import PointerGenerator
from cdec.models.sentences.fitting import MOST_PAIRS
from cdec.models.sentences.network import SentenceGenerator
from cdec.models.seq2seq import Seq2Seq
from cdec.store.folder import load_model
from cdec.store.initialising import load_vectors, transfer
from cdec.store.trained import Trained
from cdec.text.codec import Codec
from cdec.text.piece_codec import ReadsPieces

_NEW_WEIGHTS_RATE = 5.0  # times --lr, which suits pretrained weights
_FIRST_BEAM = 2


@dataclass
class PointerGeneratorConfig(flags.ModelFlags, FairseqDataclass):
    pass


@dataclass
class ConfidentConfig(flags.FormFlags, flags.AblationFlags, PointerGeneratorConfig):
    pass


@dataclass
class StructureAwareConfig(flags.RnnFlags, FairseqDataclass):
    pass


@dataclass
class BertToRnnConfig(flags.BertToRnnFlags, flags.PretrainedFlags, ConfidentConfig):
    pass


@dataclass
class Seq2SeqConfig(flags.TransformerFlags, flags.PretrainedFlags, FairseqDataclass):
    pass


@dataclass
class BertToBertConfig(flags.CopyFlags, Seq2SeqConfig):
    pass


@dataclass
class ConfidentSeq2SeqConfig(flags.AblationFlags, Seq2SeqConfig):
    pass


class FairseqModel(BaseFairseqModel):
    """Holds a network and its codec. Each architecture is a subclass that sets `arch`."""

    arch: str

    def __init__(self, network: Network, codec: Codec) -> None:
        super().__init__()
        self.network, self.codec = network, codec
        self.updates = 0

    @classmethod
    def build_model(cls, cfg: Any, task: Any) -> "FairseqModel":
        config, words = _config(cls.arch, cfg, task.corpus.codec), task.corpus.codec
        earlier = load_model(Path(task.start_from)) if task.start_from else None
        if earlier and earlier.model.config.family != config.family:
            raise CdecError(
                f"{task.start_from}: is a {earlier.model.config.arch}, whose weights do not fit "
                f"{cls.arch}; give its own --arch"
            )
        if earlier and earlier.model.config.form != config.form:
            raise CdecError(
                f"{task.start_from}: has --form {earlier.model.config.form}, whose weights do not "
                f"fit {cls.arch} with --form {config.form}; give its own --arch and --form"
            )
        family, module, pieces = family_of(config), None, None
        if earlier and isinstance(earlier.codec, ReadsPieces):
            stored = earlier.model.config.backbone or {}
            if family.transformer:
                stored = backbone.with_dropout(stored, cfg.dropout)
            config = replace(config, backbone=stored)
            pieces = earlier.codec.pieces
        elif family.shape:
            name = cfg.pretrained or family.pretrained
            layers = cfg.encoder_layers, getattr(cfg, "decoder_layers", 0)
            dropout = cfg.dropout if family.transformer else None
            module, pieces, _ = fetched = backbone.fetch(name, family.shape, layers, dropout)
            config = replace(config, backbone=backbone.describe(name, fetched))
        if cls.arch == "seq2seq" and "t5" in (config.backbone or {})["config"]["model_type"]:
            config = replace(config, first_beam=_FIRST_BEAM, precision="int8")  # see docs/speed.md
        network = build(config, module)
        if isinstance(network, Seq2Seq) and pieces:
            network.learn_pieces(pieces)
        if config.backbone:
            _set_rates(network, cfg)
        fresh = Trained(network, codec_for(config, words, pieces), task.corpus.reader)
        if getattr(cfg, "encoder_embed_path", "") and not task.restoring:
            load_vectors(fresh, Path(cfg.encoder_embed_path))
        if earlier:
            transfer(earlier, fresh)
        if isinstance(network, SentenceGenerator) and not task.restoring:
            network.learn_corpus(task.sample_pairs(MOST_PAIRS), words.words.symbols)
        return cls(network.train(), fresh.codec)

    def forward(self, loss: Any, *arguments: Any) -> Any:
        """Losses run inside this call, because data-parallel wrappers watch it."""
        return loss(self.network, *arguments)

    def upgrade_state_dict_named(self, state_dict: dict[str, Any], name: str) -> None:
        """A BERT-to-BERT of cdec 0.1 has no pointer, though its stored flags do not say so."""
        network = self.network
        if isinstance(network, Seq2Seq) and "network.pointer.gate.weight" not in state_dict:
            network.pointer, network.config = None, replace(network.config, copies_pieces=False)
        super().upgrade_state_dict_named(state_dict, name)

    def set_num_updates(self, num_updates: int) -> None:
        self.updates = num_updates


for _arch, _flags in {
    "pointer_generator": PointerGeneratorConfig,
    "confident_pointer_generator": ConfidentConfig,
    "structure_aware_seq2seq": StructureAwareConfig,
    "confident_bert_to_rnn": BertToRnnConfig,
    "bert_to_bert": BertToBertConfig,
    "seq2seq": Seq2SeqConfig,
    "confident_seq2seq": ConfidentSeq2SeqConfig,
}.items():
    register_model(_arch, dataclass=_flags)(type(_arch, (FairseqModel,), {"arch": _arch}))


def _config(arch: str, cfg: Any, codec: Codec) -> ModelConfig:
    """Describe the model that the flags ask for. `cfg` has only the flags of this `arch`."""
    confident = flags.is_confident(arch)
    config = ModelConfig(
        words=len(codec.words),
        writable=codec.writable,
        fields=len(codec.fields),
        width=getattr(cfg, "encoder_embed_dim", ModelConfig.width),
        dropout=cfg.dropout,
        word_dropout=getattr(cfg, "word_dropout", 0.0),
        linearised=getattr(cfg, "linearise", False),
        confident=confident,
        base_lm=confident and not cfg.no_base_lm,
        calibrated=confident and not cfg.no_calibration,
        family=arch.removeprefix("confident_"),
        form=getattr(cfg, "form", PAPER),
    )
    if hasattr(cfg, "no_copy"):
        if family_of(config).transformer:
            config = replace(config, copies_pieces=not cfg.no_copy)
        else:
            config = replace(config, copies=not cfg.no_copy)
    if not config.copies and codec.subwords is None:
        raise CdecError("--no-copy can write no rare word; preprocess with --bpe sentencepiece")
    if config.form not in FORMS:
        raise CdecError(f"--form is {config.form}; it must be {' or '.join(FORMS)}")
    if config.form == SENTENCES and not (config.base_lm and config.calibrated and config.copies):
        raise CdecError("--no-base-lm, --no-calibration and --no-copy need --form paper")
    if getattr(cfg, "tune", "all") not in ("all", "decoder"):
        raise CdecError(f"--tune is {cfg.tune}; it must be all or decoder")
    if config.width < 2:
        raise CdecError(f"--encoder-embed-dim is {config.width}; it must be at least 2")
    if not (0 <= config.dropout < 1 and 0 <= config.word_dropout < 1):
        raise CdecError("--dropout and --word-dropout must be at least 0 and under 1")
    return config


def _set_rates(network: Any, cfg: Any) -> None:
    under_rnn = isinstance(network, PointerGenerator)
    module = network.encoder.backbone if under_rnn else network.backbone
    backbone.freeze(module, cfg.freeze_layers, embeddings=not cfg.train_embeddings)
    if getattr(cfg, "tune", "") == "decoder":
        trained_anyway = set(module.get_decoder().parameters())  # the two sides share embeddings
        for weight in set(module.get_encoder().parameters()) - trained_anyway:
            weight.requires_grad_(False)
        for weight in module.parameters():
            weight.lr_by_size = True  # T5's weights differ twentyfold in size
    if isinstance(network, Seq2Seq) and network.pointer:
        for weight in network.pointer.parameters():
            weight.lr_scale = _NEW_WEIGHTS_RATE  # type: ignore[attr-defined]
    if under_rnn:
        if not cfg.encoder_lr_scale >= 0:
            raise CdecError("--encoder-lr-scale must be at least 0")
        for weight in module.parameters():
            weight.lr_scale = cfg.encoder_lr_scale  # for `FusedAdam`
