"""Running an RNN: a step at a time, or over whole sequences in float32 even under autocast."""

import torch
from torch import Tensor, nn

from cdec.models.confidence import precise

RnnState = tuple[Tensor, Tensor]  # hidden state and cell, each (N, D); a GRU ignores the cell
Rnn = nn.LSTM | nn.GRU


def take_rows(state: RnnState, rows: Tensor) -> RnnState:
    return state[0].index_select(0, rows), state[1].index_select(0, rows)


def rnn_step(rnn: Rnn, inputs: Tensor, state: RnnState) -> RnnState:
    """One step with the weights that `rnn` uses for whole sequences."""
    weights = rnn.weight_ih_l0, rnn.weight_hh_l0, rnn.bias_ih_l0, rnn.bias_hh_l0
    if isinstance(rnn, nn.GRU):
        return torch.gru_cell(inputs, state[0], *weights), state[1]  # type: ignore[arg-type]
    hidden, cell = torch.lstm_cell(inputs, state, *weights)  # type: ignore[arg-type]
    return hidden, cell


def rnn_run(rnn: Rnn, inputs: Tensor, state: RnnState | None = None) -> Tensor:
    """(N, R, ·) -> (N, R, D), in one fused call.

    Autocast would run cuDNN's RNNs in fp16 even when asked for bf16, with no loss scale to guard
    their gradients; and oneDNN's LSTM raises an error on a CPU without bf16 instructions.
    """
    first = None if state is None else tuple(precise(s[None]).contiguous() for s in state)
    start = first[0] if first and isinstance(rnn, nn.GRU) else first
    with torch.autocast(inputs.device.type, enabled=False):
        hidden: Tensor = rnn(precise(inputs), start)[0]
    return hidden
