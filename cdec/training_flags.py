"""The flags that cdec adds to fairseq's. They stand apart so that `--help` needs no fairseq.

Checkpoints hold these names, so a field is never renamed or removed.
"""

from dataclasses import dataclass, field
from typing import Any, Optional

DEFAULT_ARCH, RNN_ARCH = "confident_seq2seq", "confident_pointer_generator"
ARCHITECTURES = {
    DEFAULT_ARCH: "confident decoding (Tian et al. 2019) on a pretrained T5 or BART; the default",
    RNN_ARCH: "confident decoding on an RNN, for any language, with no download",
    "seq2seq": "the default's network, trained and decoded by plain likelihood",
    "pointer_generator": "the RNN, trained and decoded by plain likelihood",
    "confident_bert_to_rnn": "a BERT encoder and a GRU decoder, with confident decoding",
    "bert_to_bert": "a baseline whose two sides start from BERT (Rothe et al. 2019)",
    "structure_aware_seq2seq": "a baseline with field gates and dual attention (Liu et al. 2018)",
}


def is_confident(arch: str) -> bool:
    return arch.startswith("confident_")


def spelled(name: str) -> str:
    """Return a field's flag as it is typed: `--no-copy` for `no_copy`."""
    return f"--{name.replace('_', '-')}"


def _flag(default: Any, text: str) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass
class RnnFlags:
    encoder_embed_dim: int = _flag(200, "the width of every layer")
    encoder_embed_path: str = _flag("", "word vectors to start from, in GloVe's text format")
    dropout: float = _flag(0.3, "on the inputs and outputs of the RNNs")


@dataclass
class ModelFlags(RnnFlags):
    word_dropout: float = _flag(0.1, "the share of a record's words read as unknown in training")
    linearise: bool = _flag(False, "read the record as one sequence, as the paper does")


@dataclass
class PretrainedFlags:
    pretrained: str = _flag("", "a hub name or a folder (flan-t5-small, or bert-base-uncased)")
    encoder_layers: int = _flag(0, "keep only the encoder's first N layers")
    freeze_layers: int = _flag(0, "do not train the encoder's first N layers")
    train_embeddings: bool = _flag(False, "train the pretrained embeddings too")


@dataclass
class TransformerFlags:
    decoder_layers: int = _flag(0, "keep only the decoder's first N layers")
    dropout: float = _flag(0.0, "every rate in the pretrained model")
    # cdec-train's default follows the corpus. This one serves stock fairseq.
    tune: str = _flag("all", "or decoder, which is the default for T5 on few pairs")


@dataclass
class CopyFlags:
    no_copy: bool = _flag(False, "a BERT system with no copy mechanism, as in the paper")


@dataclass
class BertToRnnFlags(CopyFlags):
    encoder_lr_scale: float = _flag(0.03, "BERT learns at this share of --lr")


@dataclass
class ConfidenceFlags:
    confidence: str = _flag("paper", "Eq. 5, or a formula that a --user-dir registers")
    no_base_lm: bool = _flag(False, "Table 3: confidence is the word's probability")
    no_calibration: bool = _flag(False, "Table 3: κ stays 0")


@dataclass
class FormFlags:
    form: str = _flag("sentences", "skip phrases and keep sentences whole; or paper")


@dataclass
class PhraseFlags:
    skip: str = _flag("phrases", "or words: ignore how a gap's sides join; or nothing")
    skip_below: float = _flag(0.6, "γ of Eq. S4: the support under which a word tends to go")
    skip_sharpness: float = _flag(4.0, "ρ of Eq. S4: how surely the best subsequence is drawn")
    placeholder_below: float = _flag(0.3, "a kept word with less support becomes a placeholder")
    field_dropout: float = _flag(0.1, "the share of a record's values hidden in training")
    keep_unstated: bool = _flag(False, "show a value that texts usually state and this one omits")


@dataclass
class VariationalFlags:
    no_variational: bool = _flag(False, "Table 3: train on whole texts, by Eq. 11")
    # fairseq cannot read `float | None`. These two default to the architecture's own.
    rho: Optional[float] = _flag(None, "ρ of Eq. 14: how sharply confidence decides what is kept")  # noqa: UP045
    gamma: Optional[float] = _flag(None, "γ of Eq. 14: the confidence at which half are kept")  # noqa: UP045
    variational_after: int = _flag(0, "keep every word for the first N updates")


@dataclass
class SamplingFlags:
    num_samples: int = _flag(4, "K of Eq. 18")
    score_lambda: float = _flag(0.25, "λ of Eq. 19")
    sampler: str = _flag("independent", "or gumbel: K samples without replacement")


@dataclass
class TaskFlags:
    faithful: bool = _flag(False, "train on texts repaired to say only what their records say")
    verifier: str = _flag("", "for --faithful: learned (the default), matching, or a folder")
    valid_records: int = _flag(1000, "the most records that a validation decodes")
    valid_beam: int = _flag(8, "the beam size of validation")
    generator: str = _flag("cdec_confident", "or one that a --user-dir registers")
    as_of: int = _flag(0, "the year in which the texts were written; by default, the records tell")
