"""The flags that cdec adds to fairseq's. They stand apart so that `--help` needs no fairseq.

Checkpoints hold these names, so a field is never renamed or removed.
"""

from dataclasses import dataclass, field
from typing import Any

ARCHITECTURES = {
    "confident_pointer_generator": "confident decoding (Tian et al. 2019); the default",
    "pointer_generator": "the same network, trained and decoded by plain likelihood",
}


def _flag(default: Any, text: str) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass
class ModelFlags:
    encoder_embed_dim: int = _flag(200, "the width of every layer")
    encoder_embed_path: str = _flag("", "word vectors to start from, in GloVe's text format")
    dropout: float = _flag(0.3, "on the inputs and outputs of the RNNs")
    word_dropout: float = _flag(0.1, "the share of a record's words read as unknown in training")
    linearise: bool = _flag(False, "read the record as one sequence, as the paper does")


@dataclass
class AblationFlags:
    no_base_lm: bool = _flag(False, "Table 3: confidence is the word's probability")
    no_calibration: bool = _flag(False, "Table 3: κ stays 0")


@dataclass
class VariationalFlags:
    no_variational: bool = _flag(False, "Table 3: train on whole texts, by Eq. 11")
    rho: float = _flag(0.5, "ρ of Eq. 14: how sharply confidence decides what is kept")
    gamma: float = _flag(0.0625, "γ of Eq. 14: the confidence at which half the words are kept")
    num_samples: int = _flag(4, "K of Eq. 18")
    score_lambda: float = _flag(0.25, "λ of Eq. 19")
    sampler: str = _flag("independent", "or gumbel: K samples without replacement")


@dataclass
class TaskFlags:
    valid_records: int = _flag(1000, "the most records that a validation decodes")
    valid_beam: int = _flag(8, "the beam size of validation")
