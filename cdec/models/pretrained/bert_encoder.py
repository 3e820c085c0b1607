"""BERT as the encoder of the RNN decoder."""

from typing import Any

import torch
from torch import Tensor, nn

from cdec.models.config import ModelConfig
from cdec.models.paper.dropout import dropout_mask
from cdec.models.paper.encoder import Structure
from cdec.text.piece_codec import OWNER, PIECE
from cdec.text.vocabulary import PAD, RESERVED


def read_pieces(encoder: Any, source: Tensor) -> tuple[Tensor, Tensor]:
    """(B, P, ·) rows from `ReadsPieces` -> (B, P, D) states, and where there is a piece."""
    real = source[..., PIECE] != PAD
    ids = (source[..., PIECE] - RESERVED).clamp(min=0)
    return encoder(input_ids=ids, attention_mask=real.long()).last_hidden_state, real


class BertEncoder(Structure):
    """A unit's state is the mean of its pieces' states, so the decoder works on whole words."""

    def __init__(self, config: ModelConfig, backbone: Any) -> None:
        super().__init__(config, fields=not config.linearised, positions=not config.linearised)
        self.backbone = backbone
        self.narrow = nn.Linear(backbone.config.hidden_size, config.width)
        # Eq. 6 compares norms, so states start about as long as the decoder's.
        nn.init.normal_(self.narrow.weight, std=0.25 * backbone.config.hidden_size**-0.5)
        self.initialise_structure()
        self._config = config

    def forward(self, source: Tensor, words: Tensor) -> Tensor:
        """(B, P, ·) ids and (B, S, D) embedded words -> (B, S, D)."""
        size = words.shape[1]
        pieces = self.narrow(read_pieces(self.backbone, source)[0])
        units = torch.arange(size, device=source.device)[:, None] + RESERVED
        owned = (source[:, None, :, OWNER] == units).to(pieces.dtype)  # (B, S, P)
        states = torch.bmm(owned / owned.sum(-1, keepdim=True).clamp(min=1), pieces)
        if not self._config.linearised:
            states = self.structure(source[:, :size], states + words)
        return states * dropout_mask(states, self._config.dropout if self.training else 0.0)
