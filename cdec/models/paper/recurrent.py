"""Running an RNN over whole sequences, in float32 even under autocast."""

import torch
from torch import Tensor, nn

from cdec.models.confidence import precise

State = tuple[Tensor, Tensor]  # the hidden state and the cell, each (N, D); a GRU ignores the cell
Rnn = nn.LSTM | nn.GRU


def rnn_run(rnn: Rnn, inputs: Tensor, state: State | None = None) -> Tensor:
    """(N, R, ·) -> (N, R, D), in one fused call.

    Autocast would run cuDNN's RNNs in fp16 even when asked for bf16, with no loss scale to guard
    their gradients; and oneDNN's LSTM raises an error on a CPU without bf16 instructions.
    """
    first = None if state is None else tuple(precise(s[None]).contiguous() for s in state)
    start = first[0] if first and isinstance(rnn, nn.GRU) else first
    with torch.autocast(inputs.device.type, enabled=False):
        hidden: Tensor = rnn(precise(inputs), start)[0]
    return hidden
