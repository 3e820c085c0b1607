"""The sentence form's base LM, which reads a text as a template and judges its grammar."""

import torch
from torch import Tensor, nn

from cdec.models.confidence import precise
from cdec.text.codec import COPY, END, FIELD
from cdec.text.vocabulary import UNK

_FIELDS = 128  # the most frequent ones have slots of their own, and the others share


class TemplateSymbols(nn.Module):
    """The vocabulary's words, then two slots for each field: inside its value, and at the end.

    A word that can only be copied stands as its slot. So the base LM learns that
    "is a {occupation} ." is a sentence, and that "is a {sport} ." is not.
    """

    def __init__(self, writable: int, width: int) -> None:
        super().__init__()
        self.writable = writable
        self.slots = nn.Parameter(torch.randn(2 * _FIELDS, width) * width**-0.5)
        self.word_bias = nn.Parameter(torch.zeros(writable))
        self.slot_bias = nn.Parameter(torch.zeros(2 * _FIELDS))

    def of(self, source: Tensor, ids: Tensor, preference: Tensor) -> Tensor:
        """(B, N) output ids -> symbols. A word in several fields takes the most preferred."""
        matches = source[:, None, :, COPY] == ids[..., None]  # (B, N, S)
        unit = (matches * (1 + preference[source[..., FIELD]])[:, None]).argmax(-1)
        field = source[..., FIELD].gather(1, unit)
        slot = 2 * field.masked_fill(field >= _FIELDS, UNK) + (source[..., END] == 1).gather(
            1, unit
        )
        return torch.where(ids < self.writable, ids, self.writable + slot)

    def embeddings(self, words: Tensor) -> Tensor:
        """(V + slots, D), for input and output. `words` (V, D) are the model's own embeddings."""
        return torch.cat([words, self.slots])

    def log_probabilities(self, products: Tensor) -> Tensor:
        """From the (…, V + slots) products of states with `embeddings`, which it overwrites."""
        return precise(products).add_(torch.cat([self.word_bias, self.slot_bias])).log_softmax(-1)
