"""Each kind of network, and all that the rest of cdec needs to know about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from torch import Tensor

from cdec.models.config import SENTENCES, ModelConfig
from cdec.models.paper import objective, structure_aware
from cdec.models.paper.decoding import PointerDecoding
from cdec.models.paper.objective import Loss, Variational
from cdec.models.paper.pointer_generator import PointerGenerator
from cdec.models.paper.sampling import KeepRule
from cdec.models.pretrained import backbone, seq2seq
from cdec.models.pretrained.backbone import BackboneShape
from cdec.models.pretrained.bert_encoder import BertEncoder
from cdec.models.pretrained.decoding import Seq2SeqDecoding
from cdec.models.sentences import objective as sentence_objective
from cdec.models.sentences.decoding import SentenceDecoding
from cdec.models.sentences.network import SentenceGenerator
from cdec.models.step import Decoding
from cdec.text.codec import Codec
from cdec.text.piece_codec import ReadsPieces, WritesPieces
from cdec.text.pieces import Pieces
from cdec.training_flags import is_confident

WritingNetwork = PointerGenerator | seq2seq.Seq2Seq | structure_aware.StructureAware


@dataclass(frozen=True, kw_only=True)
class Family:
    network: Callable[[ModelConfig, Any], WritingNetwork]  # the second is the pretrained module
    likelihood: Callable[[Any, Tensor, Tensor], Loss]
    confident: Callable[[Any, Tensor, Tensor, Variational | None], Loss] | None = None
    decoding: Callable[..., Decoding]  # of the network, the records, and whether to calibrate
    codec: type[ReadsPieces] | None = None  # None: the corpus's own words
    pretrained: str = ""  # the default of --pretrained; empty if it starts from nothing
    shape: BackboneShape | None = None  # of the pretrained part
    pretrained_decoder: bool = False  # it has learned where a phrase may end
    epochs: int  # to train for, at 1,400 pairs
    epoch_decay: float = 0.35  # the power of the corpus's size by which they fall
    whole_text_share: float = 0.0  # of the updates, before any word is skipped
    keep_rule: KeepRule = field(default_factory=KeepRule)  # the default ρ and γ of Eq. 14
    defaults: Mapping[str, Any] = field(default_factory=dict)  # of cdec-train's flags
    sentence_form: "Family | None" = None  # the same family with `--form sentences`

    @property
    def transformer(self) -> bool:
        """Whether the decoder is a pretrained Transformer, which is dear to train and to run."""
        return self.shape in (BackboneShape.ENCODER_DECODER, BackboneShape.TWO_ENCODERS)


_BERT = "google-bert/bert-base-uncased"
_PAPER_POINTER = Family(
    network=lambda config, _: PointerGenerator(config),
    likelihood=objective.likelihood_loss,
    confident=objective.confident_loss,
    decoding=PointerDecoding,
    epochs=24,
)
_SENTENCE_POINTER = Family(
    network=lambda config, _: SentenceGenerator(config),
    likelihood=sentence_objective.likelihood_loss,
    confident=sentence_objective.confident_loss,
    decoding=SentenceDecoding,
    epochs=18,
    epoch_decay=0.5,
    whole_text_share=1 / 8,
    defaults={"word_dropout": 0.3, "dropout": 0.35},
)
_UNDER_BERT: dict[str, Any] = {
    "codec": ReadsPieces,
    "pretrained": _BERT,
    "shape": BackboneShape.ENCODER,
}
_SEQ2SEQ = Family(
    network=seq2seq.Seq2Seq,
    likelihood=seq2seq.likelihood_loss,
    confident=seq2seq.joint_loss,
    decoding=Seq2SeqDecoding,
    codec=WritesPieces,
    pretrained="google/flan-t5-small",
    shape=BackboneShape.ENCODER_DECODER,
    pretrained_decoder=True,
    epochs=2,
    keep_rule=KeepRule(rho=2.0, gamma=0.2),
    defaults={"dropout": 0.0} | {"valid_beam": 1, "valid_records": 200, "batch_size_valid": 32},
)
FAMILIES = {
    "pointer_generator": replace(_PAPER_POINTER, sentence_form=_SENTENCE_POINTER),
    "bert_to_rnn": replace(
        _PAPER_POINTER,
        **_UNDER_BERT,
        network=lambda config, bert: PointerGenerator(config, BertEncoder(config, bert)),
        epochs=6,
        whole_text_share=1 / 3,
        keep_rule=KeepRule(rho=0.75, gamma=1 / 8),
        defaults={"score_lambda": 1 / 64, "dropout": 0.1},  # Table 1
        sentence_form=replace(
            _SENTENCE_POINTER,
            **_UNDER_BERT,
            network=lambda config, bert: SentenceGenerator(config, BertEncoder(config, bert)),
            epochs=4,
            defaults={"word_dropout": 0.3},
        ),
    ),
    "structure_aware_seq2seq": Family(
        network=lambda config, _: structure_aware.StructureAware(config),
        likelihood=structure_aware.likelihood_loss,
        decoding=structure_aware.StructureAwareDecoding,
        epochs=12,
    ),
    "seq2seq": _SEQ2SEQ,
    "bert_to_bert": replace(
        _SEQ2SEQ,
        pretrained=_BERT,
        shape=BackboneShape.TWO_ENCODERS,
        pretrained_decoder=False,
        epochs=3,
    ),
}


def family_named(arch: str, form: str = "") -> Family:
    """Look up an architecture's family. Only a confident one can have the sentence form."""
    family = FAMILIES[arch.removeprefix("confident_")]
    if form == SENTENCES and is_confident(arch) and family.sentence_form:
        return family.sentence_form
    return family


def family_of(config: ModelConfig) -> Family:
    return family_named(config.arch, config.form)


def weighs_claims(config: ModelConfig) -> bool:
    """Whether the model's confidence is Eq. P1, which matches its finished text to the record."""
    return config.form == SENTENCES and family_of(config).transformer


def build(config: ModelConfig, pretrained: Any = None) -> WritingNetwork:
    """Without `pretrained`, that part is built from the configuration and must then be loaded."""
    if config.backbone and pretrained is None:
        pretrained = backbone.rebuild(config.backbone)
    return family_of(config).network(config, pretrained)


def codec_for(config: ModelConfig, words: Codec, pieces: Pieces | None) -> Codec:
    kind = family_of(config).codec
    if kind is None:
        return words
    assert pieces is not None
    return kind.over(words, pieces, config.instruction)
