"""A copy mechanism for a Transformer decoder whose cross-attention starts at random."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cdec.models.confidence import precise

_WIDTH = 128
_CONTINUATION = 4.0  # nats; where the bonus for going on with a value starts


class PiecePointer(nn.Module):
    """Mixes the decoder's distribution with one over the record's pieces, as Eq. 8 does."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, _WIDTH, bias=False)
        self.key = nn.Linear(width, _WIDTH, bias=False)
        self.continuation = nn.Linear(width, 1)
        nn.init.constant_(self.continuation.bias, _CONTINUATION)
        self.gate = nn.Linear(2 * width, 1)

    def forward(
        self, hidden: Tensor, previous: Tensor, states: Tensor, pieces: Tensor, copyable: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Give p_gen (B, T, 1), and the probability of copying each piece (B, T, P).

        The decoder has states `hidden` (B, T, D) after the pieces `previous` (B, T). The record
        has `states` (B, P, D) and `pieces` (B, P), of which those in values are `copyable`.
        """
        logits = precise(self.query(hidden) @ self.key(states).transpose(1, 2)) * _WIDTH**-0.5
        follows = F.pad(pieces[:, None, :-1] == previous[..., None], (1, 0))  # (B, T, P)
        logits = logits + follows * precise(self.continuation(hidden))
        attention = logits.masked_fill(~copyable[:, None], -torch.inf).softmax(-1)
        attended = attention.to(states.dtype) @ states
        generate = precise(self.gate(torch.cat([hidden, attended], -1))).sigmoid()
        return generate, (1 - generate) * attention
