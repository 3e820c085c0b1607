"""The first pass's softmaxes over the vocabulary, held for the second pass in bounded memory."""

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from cdec.models.confidence import precise

# A batch of the paper's size could need 64 records × 4 samples × 100 steps × 2 heads × 50,000
# words, which is 10 GB. Softmaxes beyond this budget are computed again when they are needed.
KEPT_BYTES = 1 << 31


class Softmaxes:
    """H softmaxes for each of N decoder states: Eq. 1, then the base LM's if there is one."""

    def __init__(self, table: Tensor, heads: int, most_states: int) -> None:
        """`table` is the (V, D) output embeddings."""
        self._table = table
        like = precise(table[:0])
        fitting = KEPT_BYTES // (heads * len(table) * like.element_size())
        # On a CPU, the rows that are never written cost nothing.
        self._kept = like.new_empty(min(most_states, fitting), heads, len(table))
        self._used = 0
        self._overflow: list[Tensor] = []  # for each step that did not fit, its outputs

    def add(self, outputs: Tensor) -> Tensor:
        """One step's (n, H, D) outputs -> (n, H, V) logits, for the caller to softmax in place."""
        end = self._used + len(outputs)
        if self._overflow or end > len(self._kept):
            self._overflow.append(outputs)
            logits = self._kept.new_empty(len(outputs), *self._kept.shape[1:])
        else:
            logits, self._used = self._kept[self._used : end], end
        if torch.is_autocast_enabled(logits.device.type):
            logits.copy_(outputs @ self._table.T)
        else:  # in place, since a copy of this size is dear
            torch.mm(outputs.flatten(0, 1), self._table.T, out=logits.flatten(0, 1))
        return logits

    def mean_embeddings(self, table: Tensor) -> Tensor:
        """(N·H, D): Σ_w p_w e_w for each softmax. `table` gets a gradient; p is held fixed."""
        kept = self._kept[: self._used].flatten(0, 1).to(table.dtype) @ table
        # `checkpoint` frees a step's softmax at once, and makes it again for the backward pass.
        again = [
            checkpoint(_mean_embeddings, step, table, use_reentrant=False, preserve_rng_state=False)
            for step in self._overflow
        ]
        return torch.cat([kept, *again]) if again else kept


def _mean_embeddings(outputs: Tensor, table: Tensor) -> Tensor:
    """(n, H, D), (V, D) -> (n·H, D)"""
    return precise(outputs.flatten(0, 1) @ table.detach().T).softmax(-1) @ table
