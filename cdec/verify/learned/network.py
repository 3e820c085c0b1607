"""The network that labels each word of a window, and points to the fact that it is about.

Shapes: B windows of T tokens, W words and S passages; D units, H heads and C labels.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from cdec.verify.learned.encoder import Encoder
from cdec.verify.learned.windows import HINTS, Window

_POINTER_UNITS = 64
# Adam moves each weight about as fast. These few must travel much further than the rest.
_GAIN = 5.0
_MASKED = -1e4


class Label(IntEnum):
    NO_CLAIM = 0
    FIELD = 1  # words a fact's relation: "was born in"
    VALUE = 2  # states its value, in any words
    PRAISE = 3  # which no record could back or refute
    NOT_IN_RECORD = 4
    CONTRADICTED = 5
    GUESSED = 6  # a unit, a currency or a kind of thing that the record leaves open


class Batch(NamedTuple):
    """`Window`s, padded with zeros."""

    ids: Tensor  # (B, T)
    hints: Tensor  # (B, T)
    word_spans: Tensor  # (B, W, 2)
    passage_spans: Tensor  # (B, S, 2)
    links: Tensor  # (B, W, S)
    lengths: Tensor  # (B,)

    @classmethod
    def of(cls, windows: Sequence[Window]) -> "Batch":
        arrays = (padded([window[i] for window in windows]) for i in range(5))  # type: ignore[misc]
        return cls(*arrays, torch.tensor([len(window.ids) for window in windows]))  # type: ignore[call-arg]


def padded(arrays: Sequence[NDArray[np.generic]]) -> Tensor:
    """Stack arrays of unequal shapes. Every dimension gets at least one row."""
    shape = np.max([array.shape for array in arrays], axis=0).clip(1)
    stacked = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked)


class Network(nn.Module):
    def __init__(self, encoder: Encoder, heads: int) -> None:
        super().__init__()
        units = encoder.words.shape[1]
        self.encoder = encoder
        self.hints = nn.Parameter(torch.zeros(HINTS, units))
        # For each head, how much a word and the fact that it matches attend to each other.
        self.link_attention = nn.Parameter(torch.zeros(len(encoder.adapted), heads, 1, 1))
        self.labeller = nn.Linear(units, len(Label))
        self.word_key = nn.Linear(units, _POINTER_UNITS)
        self.passage_key = nn.Linear(units, _POINTER_UNITS)
        self.link_pointer = nn.Parameter(torch.tensor(0.5))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return log-probabilities: of each word's label (B, W, C), and its passage (B, W, S)."""
        at = torch.arange(batch.ids.shape[1], device=batch.ids.device)
        words, passages = (
            ((spans[..., :1] <= at) & (at < spans[..., 1:])).float()
            for spans in (batch.word_spans, batch.passage_spans)
        )  # (B, W, T), (B, S, T)
        linked = words.transpose(1, 2) @ batch.links.float() @ passages  # (B, T, T)
        linked = (linked + linked.transpose(1, 2)).clamp(max=1)[:, None]
        padding = (_MASKED * (at >= batch.lengths[:, None])).to(linked.dtype)[:, None, None]
        strengths = (_GAIN * self.link_attention).to(linked.dtype)
        biases = (torch.addcmul(padding, strength, linked) for strength in strengths)
        hints = F.one_hot(batch.hints.long(), HINTS).float() @ (_GAIN * self.hints)
        states = self.encoder(batch.ids.long(), hints, padding, biases)  # (B, T, D)
        by_word, by_passage = (
            (own / own.sum(-1, keepdim=True).clamp(min=1)) @ states for own in (words, passages)
        )
        scores = self.word_key(by_word) @ self.passage_key(by_passage).transpose(1, 2)
        scores = scores.float() / _POINTER_UNITS**0.5 + _GAIN * self.link_pointer * batch.links
        scores = scores.masked_fill(passages.sum(-1)[:, None] == 0, _MASKED)
        return self.labeller(by_word).float().log_softmax(-1), scores.log_softmax(-1)
