"""The interface between a model and the search."""

from typing import NamedTuple, Protocol

import torch
from torch import Tensor


class WordScores(NamedTuple):
    """What stands behind each chosen output id; all (B, K). `Emitted` describes the parts."""

    confidence: Tensor
    attention: Tensor
    base_probability: Tensor
    copy_share: Tensor
    position: Tensor


class Decoding(Protocol):
    """K prefixes for each of B records. It starts with K = 1 and the empty prefix."""

    def weights(self) -> Tensor:
        """(B, K, X), proportional to the next id's probability. The caller may overwrite it."""

    def advance(self, parents: Tensor, ids: Tensor) -> WordScores:
        """Make prefix k of each record its prefix `parents[k]` and `ids[k]`. Both are (B, K')."""

    def keep(self, records: Tensor) -> None:
        """Drop all records but these, between an `advance` and the next `weights`."""


def record_rows(records: Tensor, count: int, total: int) -> Tensor:
    """(B',) of `count` records -> (B'·K,): the rows of their prefixes, among `total`."""
    return torch.arange(total, device=records.device).view(count, -1)[records].flatten()


def parent_rows(parents: Tensor, total: int) -> Tensor:
    """(B, K') parents -> (B, K') rows among `total`, where row b·K + k is prefix k of record b."""
    b = len(parents)
    return parents + torch.arange(b, device=parents.device)[:, None] * (total // b)
