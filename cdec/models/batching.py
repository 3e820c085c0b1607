"""Padding encoded records and texts into tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from cdec.text.codec import Ids
from cdec.text.vocabulary import PAD


def pad(rows: Sequence[Ids]) -> Tensor:
    """B arrays of shape (length, …) -> (B, longest, …)."""
    batch = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), PAD, np.int64)
    for i, row in enumerate(rows):
        batch[i, : len(row)] = row
    return torch.from_numpy(batch)
