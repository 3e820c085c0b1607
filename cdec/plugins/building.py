"""Making the model that a run starts from: at random, pretrained, or from an earlier model."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from cdec.errors import CdecError
from cdec.models.confidence import formula_named
from cdec.models.config import FORMS, SENTENCES, ModelConfig
from cdec.models.families import build, codec_for, family_of, weighs_claims
from cdec.models.paper.pointer_generator import PointerGenerator
from cdec.models.pretrained import backbone
from cdec.models.pretrained.seq2seq import Seq2Seq
from cdec.models.sentences.fitting import MOST_PAIRS
from cdec.models.sentences.network import SentenceGenerator
from cdec.store.folder import load_model
from cdec.store.initialising import load_vectors, transfer
from cdec.store.trained import Trained
from cdec.text.codec import Codec
from cdec.text.piece_codec import ReadsPieces

_NEW_WEIGHTS_RATE = 5.0  # times --lr, which suits pretrained weights
_FIRST_BEAM = 2
# Flan was tuned on lists of facts with instructions, and reads a record best in that form.
_INSTRUCTION = "Based on these bullet points, write a short description."


def start_training(config: ModelConfig, cfg: Any, task: Any) -> Trained:
    """Build the model of `config`. `cfg` holds its architecture's flags."""
    words, family = task.corpus.codec, family_of(config)
    _check(config, cfg, words)
    earlier = _earlier(Path(task.cfg.start_from), config) if task.cfg.start_from else None
    module = pieces = None
    if earlier and isinstance(earlier.codec, ReadsPieces):
        stored = earlier.model.config.backbone or {}
        if family.transformer:
            stored = backbone.with_dropout(stored, cfg.dropout)
        config = replace(config, backbone=stored, instruction=earlier.model.config.instruction)
        pieces = earlier.codec.pieces
    elif family.shape:
        name = cfg.pretrained or family.pretrained
        layers = cfg.encoder_layers, getattr(cfg, "decoder_layers", 0)
        dropout = cfg.dropout if family.transformer else None
        module, pieces, _ = fetched = backbone.fetch(name, family.shape, layers, dropout)
        config = replace(config, backbone=backbone.describe(name, fetched))
        if weighs_claims(config) and "flan" in name.lower():
            config = replace(config, instruction=_INSTRUCTION)
    if config.family == "seq2seq" and "t5" in (config.backbone or {})["config"]["model_type"]:
        first_beam = None if config.confident else _FIRST_BEAM
        config = replace(config, first_beam=first_beam, precision="int8")  # see docs/speed.md
    network = build(config, module).train()
    if isinstance(network, Seq2Seq) and pieces:
        network.learn_pieces(pieces)
    if config.backbone:
        _set_rates(network, cfg)
    fresh = Trained(
        network,
        codec_for(config, words, pieces),
        task.corpus.reader,
        task.learned().statistics,
        task.tenses() if weighs_claims(config) else None,
    )
    if getattr(cfg, "encoder_embed_path", ""):
        load_vectors(fresh, Path(cfg.encoder_embed_path))
    if earlier:
        transfer(earlier, fresh)
    if isinstance(network, SentenceGenerator):
        network.learn_corpus(task.sample_pairs(MOST_PAIRS), words.words.symbols)
    return fresh


def _earlier(path: Path, config: ModelConfig) -> Trained:
    earlier = load_model(path)
    if (old := earlier.model.config).family != config.family:
        raise CdecError(
            f"{path}: is a {old.arch}, whose weights do not fit {config.arch}; give its own --arch"
        )
    if family_of(old) is not family_of(config):
        raise CdecError(
            f"{path}: has --form {old.form}, whose weights do not fit {config.arch} with "
            f"--form {config.form}; give its own --arch and --form"
        )
    return earlier


def _check(config: ModelConfig, cfg: Any, codec: Codec) -> None:
    formula_named(config.confidence)
    if not config.copies and codec.subwords is None:
        raise CdecError("--no-copy can write no rare word; preprocess with --bpe sentencepiece")
    if config.form not in FORMS:
        raise CdecError(f"--form is {config.form}; it must be {' or '.join(FORMS)}")
    whole = config.base_lm and config.calibrated and config.copies
    if config.form == SENTENCES and not family_of(config).transformer and not whole:
        raise CdecError("--no-base-lm, --no-calibration and --no-copy need --form paper")
    if getattr(cfg, "tune", "all") not in ("all", "decoder"):
        raise CdecError(f"--tune is {cfg.tune}; it must be all or decoder")
    if config.width < 2:
        raise CdecError(f"--encoder-embed-dim is {config.width}; it must be at least 2")
    if not (0 <= config.dropout < 1 and 0 <= config.word_dropout < 1):
        raise CdecError("--dropout and --word-dropout must be at least 0 and under 1")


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
