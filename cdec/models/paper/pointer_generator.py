"""The pointer-generator, with or without the parts that make it confident."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cdec.models import int8
from cdec.models.batching import shifted
from cdec.models.confidence import attention_score, precise
from cdec.models.config import ModelConfig
from cdec.models.paper.dropout import dropout_mask
from cdec.models.paper.encoder import LstmEncoder
from cdec.text.codec import COLUMNS, COPY, WORD
from cdec.text.vocabulary import PAD, RESERVED, UNK

_CERTAIN = 1e3  # a logit


class Memory(NamedTuple):
    """Encoded records."""

    states: Tensor  # (B, S, D): s in Eq. 2
    keys: Tensor  # (B, D, S): sᵀW in Eq. 3
    padding: Tensor  # (B, 1, S): 0, or -inf where there is no word
    words: Tensor  # (B, S): rows of the embedding table
    copies: Tensor  # (B, S): output ids
    hidden: Tensor  # (B, D): the decoder's first state
    cell: Tensor  # (B, D)


class Reading(NamedTuple):
    """What a decoder state takes from its record. The leading shape is the state's."""

    attention: Tensor  # (..., S): α of Eq. 3, which is also β of Eq. 8
    attended: Tensor  # (..., D): a of Eq. 2
    output: Tensor  # (..., D): v of Eq. 2
    gate: Tensor  # (..., 1): the logit of `generate`
    generate: Tensor  # (..., 1): p_gen of Eq. 8
    score: Tensor  # (..., 1): Ã of Eq. 9


class PointerGenerator(nn.Module):
    """Given another `encoder`, it has GRUs, as the paper's BERT-to-RNN does."""

    int8_output = False  # whether the search multiplies by the output embeddings in int8

    def __init__(self, config: ModelConfig, encoder: nn.Module | None = None) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.embedding = nn.Embedding(config.words, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.encoder = encoder or LstmEncoder(config)
        rnn = nn.GRU if encoder else nn.LSTM
        self.bridge = nn.Linear(width, 2 * width)
        self.keys = nn.Linear(width, width, bias=False)
        self.decoder = rnn(2 * width, width, batch_first=True)
        self.gate = nn.Linear(2 * width, 1) if config.copies else None
        self.base_lm = rnn(width, width, batch_first=True) if config.base_lm else None
        self.kappa = nn.Parameter(torch.zeros(())) if config.calibrated else None

    @property
    def output_embeddings(self) -> Tensor:
        """(V, D): Eq. 1 ties them to the input's."""
        return self.embedding.weight[: self.config.writable]

    def output_layer(self, table: Tensor) -> Callable[[Tensor], Tensor]:
        """The product (…, D) -> (…, V) with a table (V, D) of embeddings."""
        if self.int8_output:
            return partial(int8.multiply, packed=int8.pack(table.detach()))
        return lambda outputs: precise(outputs.contiguous() @ table.T)

    def encode(self, source: Tensor) -> Memory:
        """`source` is (B, S, COLUMNS), as `Codec.encode_record` makes its rows."""
        units = source
        if source.shape[-1] > COLUMNS:  # it has a row for each piece, and fewer for the units
            units = source[:, : int((source[..., WORD] != PAD).sum(1).max())]
        words = units[..., WORD]
        real = words != PAD
        if self.training and self.config.word_dropout:
            # Teaches the model to copy by field and position, as it must for unseen words.
            hidden = torch.rand(words.shape, device=words.device) < self.config.word_dropout
            words = words.masked_fill(hidden & (words >= RESERVED), UNK)
        states = self.encoder(source, self.embedding(words))
        mean = (precise(states) * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        hidden, cell = self.bridge(mean.to(states.dtype)).tanh().chunk(2, -1)
        keys = self.keys(states).transpose(1, 2).contiguous()
        padding = torch.zeros_like(real, dtype=keys.dtype).masked_fill_(~real, -torch.inf)
        return Memory(states, keys, padding[:, None], words, units[..., COPY], hidden, cell)

    def input_words(self, memory: Memory, ids: Tensor) -> Tensor:
        """(B, T) output ids -> (B, T) rows of the embedding table."""
        position = ids - self.config.writable
        return torch.where(position < 0, ids, memory.words.gather(1, position.clamp(min=0)))

    def previous_words(self, memory: Memory, target: Tensor) -> Tensor:
        """(B, T) -> (B, T, D): the embedding of the start symbol, then of all ids but the last."""
        embedded: Tensor = self.embedding(self.input_words(memory, shifted(target)))
        return embedded

    def attend(self, memory: Memory, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """(B, K, D) -> attention (B, K, S) and the attended vector (B, K, D): Eq. 3 and 2."""
        attention = precise(torch.baddbmm(memory.padding, hidden, memory.keys)).softmax(-1)
        return attention, torch.bmm(attention.to(memory.states.dtype), memory.states)

    def read(self, hidden: Tensor, attention: Tensor, attended: Tensor) -> Reading:
        if self.gate is None:
            gate = torch.full_like(attention[..., :1], _CERTAIN)
        else:
            gate = precise(self.gate(torch.cat([hidden, attended], -1)))
        generate = gate.sigmoid()
        score = attention_score(attended, hidden, generate)
        return Reading(attention, attended, attended + hidden, gate, generate, score)

    def dropout_masks(self, like: Tensor) -> tuple[Tensor, Tensor]:
        """Two masks shaped as `like`, for the decoder's inputs and outputs.

        Training runs the decoder twice, and both passes must drop the same units. The hidden
        state itself is left alone, or Eq. 6 would see other norms in training than in use.
        """
        rate = self.config.dropout if self.training else 0.0
        return dropout_mask(like, rate), dropout_mask(like, rate)
