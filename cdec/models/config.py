"""What is needed, beside the weights, to build a model again."""

from dataclasses import dataclass
from typing import Any

from cdec.models.confidence import Formula, formula_named

PAPER, SENTENCES = FORMS = ("paper", "sentences")  # of confident decoding; see docs/method.md


@dataclass(frozen=True)
class ModelConfig:
    words: int  # rows of the embedding table
    writable: int  # V: the first rows, which double as output embeddings
    fields: int
    width: int = 200
    dropout: float = 0.2
    word_dropout: float = 0.0
    linearised: bool = False
    confident: bool = True
    base_lm: bool = True
    calibrated: bool = True  # has a κ
    confidence: str = "paper"  # the name of its formula; see `register_confidence`
    # The search's defaults. A record of fewer words than `min_len` need not fill it.
    lenpen: float = 1.0
    min_len: int = 1
    reward: float = 3.0  # with `faithful`: nats for a field that every training text states
    first_beam: int | None = None  # with `faithful`: a narrow beam to try before the full one
    precision: str = "fp32"  # on a CPU
    family: str = "pointer_generator"  # the architecture's name, less "confident_"
    form: str = PAPER
    copies: bool = True
    copies_pieces: bool = False  # a Transformer decoder has a `PiecePointer`
    instruction: str = ""  # for a pretrained model that follows one; see `ReadsPieces`
    backbone: dict[str, Any] | None = None  # the pretrained part; see `backbone.describe`

    @property
    def arch(self) -> str:
        return f"confident_{self.family}" if self.confident else self.family

    @property
    def formula(self) -> Formula:
        """Eq. 5, or what was registered in its place."""
        return formula_named(self.confidence)
