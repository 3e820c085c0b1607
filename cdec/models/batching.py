"""Padding encoded records and texts into tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor
from torch.nn import functional as F

from cdec.text.vocabulary import BOS, PAD


def pad(rows: Sequence[npt.NDArray[np.integer[Any]]]) -> Tensor:
    """B arrays of shape (length, …) -> (B, longest, …)."""
    batch = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), PAD, np.int64)
    for i, row in enumerate(rows):
        batch[i, : len(row)] = row
    return torch.from_numpy(batch)


def shifted(ids: Tensor) -> Tensor:
    """(N, T) -> (N, T): the start symbol, then all ids but the last."""
    return F.pad(ids[:, :-1], (1, 0), value=BOS)


def move_left(ids: Tensor, kept: Tensor) -> Tensor:
    """Move the `kept` (B, T) rows of (B, T, ·) `ids` to the front, and pad the rest."""
    order = (~kept).to(torch.uint8).argsort(dim=1, stable=True)
    return ids.masked_fill(~kept[..., None], PAD).gather(1, order[..., None].expand_as(ids))
