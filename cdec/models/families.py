"""For each kind of network, its losses and its side of the step interface."""

from collections.abc import Callable
from typing import Any, NamedTuple

from torch import Tensor

from cdec.models import backbone, objective, seq2seq, structure_aware
from cdec.models.bert_encoder import BertEncoder
from cdec.models.config import ModelConfig
from cdec.models.decoding import PointerDecoding
from cdec.models.objective import Loss, Variational
from cdec.models.pointer_generator import PointerGenerator
from cdec.models.seq2seq_decoding import Seq2SeqDecoding
from cdec.models.step import Decoding
from cdec.text.codec import Codec
from cdec.text.piece_codec import ReadsPieces, WritesPieces
from cdec.text.pieces import Pieces

Network = PointerGenerator | seq2seq.Seq2Seq | structure_aware.StructureAware


class Family(NamedTuple):
    network: Callable[[ModelConfig, Any], Network]  # the second is the pretrained module
    likelihood: Callable[[Any, Tensor, Tensor], Loss]
    confident: Callable[[Any, Tensor, Tensor, Variational | None], Loss] | None
    decoding: Callable[[Any, Tensor, bool], Decoding]
    codec: type[ReadsPieces] | None = None


_RNN = objective.likelihood_loss, objective.confident_loss, PointerDecoding
_TRANSFORMER = Family(
    seq2seq.Seq2Seq, seq2seq.likelihood_loss, seq2seq.confident_loss, Seq2SeqDecoding, WritesPieces
)
FAMILIES = {
    "pointer_generator": Family(lambda config, _: PointerGenerator(config), *_RNN),
    "bert_to_rnn": Family(
        lambda config, bert: PointerGenerator(config, BertEncoder(config, bert)), *_RNN, ReadsPieces
    ),
    "structure_aware_seq2seq": Family(
        lambda config, _: structure_aware.StructureAware(config),
        structure_aware.likelihood_loss,
        None,
        structure_aware.StructureAwareDecoding,
    ),
    "seq2seq": _TRANSFORMER,
    "bert_to_bert": _TRANSFORMER,
}


def build(config: ModelConfig, pretrained: Any = None) -> Network:
    """Without `pretrained`, that part is built from the configuration and must then be loaded."""
    if config.backbone and pretrained is None:
        pretrained = backbone.rebuild(config.backbone)
    return FAMILIES[config.family].network(config, pretrained)


def codec_for(config: ModelConfig, words: Codec, pieces: Pieces | None) -> Codec:
    kind = FAMILIES[config.family].codec
    if kind is None:
        return words
    assert pieces is not None
    return kind.over(words, pieces)
