"""Making a frozen encoder and output layer cheap on a CPU, while the decoder trains."""

from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from cdec.models import int8

_MOST_RECORDS = 3000  # about 1 GB of Flan-T5-small's states
_NEGLIGIBLE = 1e-4  # of the largest gradient of a logit


def encode_once(encoder: Any) -> None:
    """Make the encoder run in int8, and remember each record's states for the next epoch.

    Each record is read alone, so its states are the same in any batch, and in a resumed run.
    """
    from transformers.modeling_outputs import BaseModelOutput

    int8.quantise(encoder)
    read = encoder.forward

    @lru_cache(_MOST_RECORDS)
    def states(pieces: tuple[int, ...]) -> Any:  # (P, D)
        encoder.eval()  # with dropout, the states would not be the same each time
        return read(input_ids=torch.tensor([pieces])).last_hidden_state[0]

    def forward(input_ids: Tensor, attention_mask: Tensor) -> Any:
        rows = zip(input_ids.tolist(), attention_mask.sum(1).tolist(), strict=True)
        found = [states(tuple(pieces[:length])) for pieces, length in rows]
        return BaseModelOutput(pad_sequence(found, batch_first=True))

    encoder.forward = forward


def cheapen_output(layer: Any) -> None:
    """Make an output layer run in int8, and pass gradients back through its likely words only."""
    int8.quantise(layer)
    layer.forward = partial(_SparseBackward.apply, layer.forward, layer.weight.detach())


class _SparseBackward(torch.autograd.Function):
    """A logit's gradient is its word's probability, which for most words is nearly 0 throughout."""

    @staticmethod
    def forward(ctx: Any, multiply: Any, weight: Tensor, hidden: Tensor) -> Any:
        ctx.weight = weight  # (V, D)
        return multiply(hidden)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        sizes = gradient.flatten(0, -2).abs().amax(0)  # (V,)
        words = (sizes >= _NEGLIGIBLE * sizes.max()).nonzero()[:, 0]
        return None, None, gradient[..., words] @ ctx.weight[words]
